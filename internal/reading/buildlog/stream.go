package buildlog

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// usage is a "Used N registers" line, or the bounds of several.
type usage struct {
	registers, smem, barriers occupancy.Range
	stack                     int // Only linkers give it here.
}

var anyUsage = usage{code.AnyRegisters, code.AnyStaticSmem, unshownBarriers, occupancy.NotShown}

func span(a, b occupancy.Range) occupancy.Range {
	return occupancy.Range{Min: min(a.Min, b.Min), Max: max(a.Max, b.Max)}
}

func (u usage) or(other usage) usage {
	if u.stack != other.stack {
		u.stack = occupancy.NotShown
	}
	return usage{span(u.registers, other.registers), span(u.smem, other.smem), span(u.barriers, other.barriers), u.stack}
}

// frame is a "bytes stack frame" line.
type frame struct{ stack, spillStores, spillLoads int }

func (r *record) setFigures(u usage, f *frame) {
	r.Registers, r.StaticSmem, r.Barriers, r.Stage = u.registers, u.smem, u.barriers, occupancy.Final
	if !u.registers.Exact() || !u.smem.Exact() {
		r.Stage = occupancy.Garbled
	}
	if r.linked {
		r.Stack = u.stack
	} else if f != nil {
		r.Stack, r.SpillStores, r.SpillLoads = f.stack, f.spillStores, f.spillLoads
	}
}

func (r *record) loseFigures() { r.setFigures(anyUsage, nil) }

// A stream pairs kernels with their figures. The line with the figures names no kernel, so where
// parallel compilers leave several kernels waiting at once, each gets the bounds of every line that
// could be its own, and never a guess.
type stream struct {
	target devices.Target
	// announced holds kernels whose "Function properties" line has not come yet, by symbol.
	announced map[string][]*record

	// waiting holds the kernels that are ready for figures, and used the lines seen since the first
	// of them. The batch closes when the two are equally long.
	waiting []waiter
	used    []usage
	// closed is the last batch, kept in case a surplus line shows that it had more members.
	closed     []waiter
	closedUsed []usage

	// described holds the functions, kernels or not, whose stack line is due.
	described []*record
	framesDue int
	// stray is the last described function if it was never announced: a device function, or a kernel
	// in a paste that starts in mid-block.
	stray     string
	lastFrame *frame
}

type waiter struct {
	*record
	since int // The first line of used that can be its own.
}

func (s *stream) announce(r *record) {
	s.announced[r.Symbol] = append(s.announced[r.Symbol], r)
	s.stray, s.lastFrame = "", nil
}

// describe handles "Function properties for symbol".
func (s *stream) describe(symbol string) {
	records := s.announced[symbol]
	delete(s.announced, symbol)
	s.stray, s.lastFrame = "", nil
	if records == nil {
		s.stray = symbol
	}
	for _, r := range records {
		s.waiting = append(s.waiting, waiter{r, len(s.used)})
	}
	s.described = append(s.described, records...)
	s.framesDue++
}

func (s *stream) setFrame(f frame) {
	if s.framesDue == 1 {
		s.lastFrame = &f
		if len(s.described) == 1 && len(s.waiting) == 1 {
			r := s.described[0]
			r.Stack, r.SpillStores, r.SpillLoads = f.stack, f.spillStores, f.spillLoads
		}
	}
	s.framesDue, s.described = max(s.framesDue-1, 0), s.described[:0]
}

// use handles a line of figures. If no announced kernel can own it, it returns the symbol, perhaps
// empty, of the kernel that does.
func (s *stream) use(u usage) (symbol string, orphan bool) {
	s.described = s.described[:0]
	if len(s.waiting) == 0 {
		if symbol, s.stray = s.stray, ""; symbol != "" {
			return symbol, true
		}
		// Old compilers print no properties, and grep drops them.
		for _, records := range s.announced {
			for _, r := range records {
				s.waiting = append(s.waiting, waiter{r, 0})
			}
		}
		clear(s.announced)
	}
	if len(s.waiting) == 0 {
		if len(s.closed) > 0 {
			assign(s.closed, append(s.closedUsed, u))
			s.closed = nil
		}
		return "", true
	}
	s.stray, s.used = "", append(s.used, u)
	if len(s.used) == len(s.waiting) {
		assign(s.waiting, s.used)
		s.closed, s.closedUsed, s.waiting, s.used = s.waiting, s.used, nil, nil
	}
	return "", false
}

// assign gives each waiter the bounds of the lines from its start on. A batch that never closes is
// never assigned: any of its kernels may be the one whose line is lost.
func assign(waiters []waiter, used []usage) {
	next := len(used) - 1
	bounds := used[next]
	for _, w := range slices.Backward(waiters) {
		for ; next >= w.since; next-- {
			bounds = bounds.or(used[next])
		}
		w.setFigures(bounds, nil)
	}
}
