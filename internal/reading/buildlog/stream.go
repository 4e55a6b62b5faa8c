package buildlog

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// A kernelReport is what one run of a tool says about one kernel.
type kernelReport struct {
	*occupancy.Kernel
	from tool
	// dropped marks a linker's report that could be for any of several architectures.
	dropped bool
}

func (r *kernelReport) setUsage(u usage) {
	r.Registers = u.registers
	r.StaticSmem = u.smem
	r.Barriers = u.barriers
	r.Stage = occupancy.Final
	if !u.registers.Exact() || !u.smem.Exact() {
		r.Stage = occupancy.Garbled
	}
	if r.from == linker {
		r.Stack = u.stack
	}
}

func (r *kernelReport) setFrame(f frame) {
	r.Stack = f.stack
	r.SpillStores = f.spillStores
	r.SpillLoads = f.spillLoads
}

// A stream pairs kernels with their usage lines and frame lines, neither of which names a kernel.
//
// From one compiler, a usage line belongs to the kernel before it. Parallel compilers can leave several
// kernels waiting at once. Those form a batch, and each gets a range that covers every usage line that
// could be its own.
type stream struct {
	target devices.Target
	// entered holds, by symbol, the kernels that have had their entry line but not their properties line.
	entered map[string][]*kernelReport

	// open is the batch that still lacks usage lines.
	open batch
	// closed is the batch before it, kept in case a surplus usage line shows that it had more members.
	closed batch

	// framesDue counts the functions, kernels or not, that have had their properties line but not their
	// frame line. awaitingFrame holds the kernels among them since the last frame line or usage line.
	framesDue     int
	awaitingFrame []*kernelReport

	// withoutEntry is the symbol of the last properties line, if that function had no entry line. It is
	// a device function, or a kernel in an excerpt that starts in the middle of its report.
	withoutEntry string
	// lastFrame is the frame of the last properties line's function, or nil if that is not certain.
	lastFrame *frame
}

// A batch is the kernels that wait for usage lines at the same time, and the lines that have come since
// the first of them began to wait. It closes when it has as many lines as kernels. A batch that never
// closes keeps unknownUsage, since any of its kernels may be the one whose line is lost.
type batch struct {
	kernels []waitingKernel
	lines   []usage
}

type waitingKernel struct {
	*kernelReport
	// firstLine is the index of the batch's first line that came after the kernel, and so can be its own.
	firstLine int
}

func (b *batch) add(reports []*kernelReport) {
	for _, r := range reports {
		b.kernels = append(b.kernels, waitingKernel{kernelReport: r, firstLine: len(b.lines)})
	}
}

// assign gives each kernel the union of the lines from its firstLine on. It goes backwards, so that one
// running union serves all kernels.
func (b *batch) assign() {
	next := len(b.lines) - 1
	union := b.lines[next]
	for _, k := range slices.Backward(b.kernels) {
		for ; next >= k.firstLine; next-- {
			union = union.union(b.lines[next])
		}
		k.setUsage(union)
	}
}

func (s *stream) onEntry(r *kernelReport) {
	s.entered[r.Symbol] = append(s.entered[r.Symbol], r)
	s.withoutEntry = ""
	s.lastFrame = nil
}

func (s *stream) onProperties(symbol string) {
	reports := s.entered[symbol]
	delete(s.entered, symbol)
	s.withoutEntry = ""
	if reports == nil {
		s.withoutEntry = symbol
	}
	s.open.add(reports)

	s.lastFrame = nil
	s.awaitingFrame = append(s.awaitingFrame, reports...)
	s.framesDue++
}

// onFrame uses a frame line only if just one function can own it.
func (s *stream) onFrame(f frame) {
	if s.framesDue == 1 {
		s.lastFrame = &f
		if len(s.awaitingFrame) == 1 && len(s.open.kernels) == 1 {
			s.awaitingFrame[0].setFrame(f)
		}
	}
	s.framesDue = max(s.framesDue-1, 0)
	s.awaitingFrame = s.awaitingFrame[:0]
}

// onUsage takes a usage line. If no kernel that the stream knows can own it, the line is unowned, and
// symbol is that of the kernel that does own it, or "" if the log does not say.
func (s *stream) onUsage(u usage) (symbol string, unowned bool) {
	s.awaitingFrame = s.awaitingFrame[:0]
	withoutEntry := s.withoutEntry
	s.withoutEntry = ""

	if len(s.open.kernels) == 0 {
		if withoutEntry != "" {
			return withoutEntry, true // Only kernels have usage lines, so that function was one.
		}
		// Old compilers print no properties line, and grep drops it.
		for _, reports := range s.entered {
			s.open.add(reports)
		}
		clear(s.entered)
	}
	if len(s.open.kernels) == 0 {
		// The last batch had a member that the log does not name, so this line may be any member's.
		if len(s.closed.kernels) > 0 {
			s.closed.lines = append(s.closed.lines, u)
			s.closed.assign()
			s.closed = batch{}
		}
		return "", true
	}

	s.open.lines = append(s.open.lines, u)
	if len(s.open.lines) == len(s.open.kernels) {
		s.open.assign()
		s.closed = s.open
		s.open = batch{}
	}
	return "", false
}
