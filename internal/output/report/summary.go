// Package report writes comparisons and timings for people to read: as Markdown, CSV, and
// self-contained HTML pages.
//
// [NewMatrix] turns a comparison into text once, and every format lays that out. The page's table needs no script.
// Its charts are drawn by charts.js, from the curves in curve.go, and only for the kernels that a reader opens:
// a library has thousands.
package report

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A Summary is one kernel on one device. Fields that do not apply are zero.
type Summary struct {
	// Verdict is one of the four below.
	Verdict string
	// Block is the picked block, or words or a dash in its place.
	Block string
	// Mark qualifies the block of a kernel without a rule: "unproven", "if-divisible" or "in code".
	Mark string
	// Variant is the parameters and the cap that the kernel must be built with, as variantOf spells them.
	Variant string
	// Worst and Best are the block's occupancy, from 0 to 1. They differ where resource usage is not final.
	Worst, Best float64
	// Limiter is the resource that limits occupancy.
	Limiter string

	// HasLimit is true if the fields below it are known.
	HasLimit bool
	// Threads is the largest block that launches.
	Threads   occupancy.Range
	Registers occupancy.Range
	// ThreadsLimitedBy is what may keep Threads below 1,024.
	ThreadsLimitedBy string

	// FailingBlock is that of a launch of the program's own that fails on the device.
	FailingBlock string
	// loadsNothing is true if the device loads none of the program, which is no fault of this kernel.
	loadsNothing bool
}

// These are the values of Summary.Verdict. JSON and CSV show them, so they must stay.
const (
	verdictOK     = "ok"
	verdictLimits = "limits" // No block is picked, and only the limits are known.
	verdictFails  = "fails"
	verdictAbsent = "absent" // The device has no code of the kernel, or never launches it.
)

const (
	// inCode marks a block that the program launches, where launchfit suggests none.
	inCode        = "in code"
	inCodeMayFail = "in code, may fail"
	// mayFail stands in for the block of a rule whose launch is not sure to succeed.
	mayFail = "may fail"
	// noCode stands in for the block where the device does not load the kernel.
	noCode = "no code"

	// These are two of the values of ThreadsLimitedBy.
	byRegisters = "registers"
	bySmem      = "shared memory"
)

// Summarise returns the summary of one cell.
func Summarise(c tuner.Cell) Summary {
	switch {
	case c.Failure != nil:
		return summariseFailure(c.Failure)
	case c.NotOn:
		return Summary{Verdict: verdictAbsent, Block: "not launched"}
	case c.Pick == nil:
		return Summary{Verdict: verdictAbsent, Block: noCode}
	}
	p := c.Pick
	s := Summary{Verdict: verdictLimits, Block: "-"}
	s.setLimit(p.Device, p.Kernels, p.ThreadLimit)
	if !p.Block.IsZero() {
		s.Verdict = verdictOK
		s.Block = p.Block.String()
		s.Mark = markOf(p)
		s.Variant = variantOf(p)
		s.setOccupancy(p.Device, p.Kernels, launchOf(p))
	}
	return s
}

func launchOf(p *tuner.Pick) occupancy.Launch {
	return occupancy.Launch{Block: p.Block, DynamicSmem: p.DynamicSmem, SmemOptIn: p.SmemOptIn}
}

// markOf returns the doubt about a suggestion. A rule's pick rests on the rule, and has none.
func markOf(p *tuner.Pick) string {
	if p.Basis != tuner.Assumed {
		return ""
	}
	switch resize.Verdict(p.Resizable) {
	case resize.Unknown:
		if p.CodeBlock == tuner.CodeBlockKept {
			return inCode
		}
		return "unproven"
	case resize.IfDivisible:
		return p.Resizable
	}
	return ""
}

func summariseFailure(f *tuner.Failure) Summary {
	s := Summary{Verdict: verdictFails, Block: "fails"}
	if f.Kernel == nil {
		// A failure that names no rule is that of the whole program. A CUDA error with no kernel is one of loading.
		s.loadsNothing = f.Name == ""
		if s.loadsNothing || f.Error != "" {
			s.Block = noCode
		}
		return s
	}
	s.setLimit(f.Device, []*occupancy.Kernel{f.Kernel}, f.ThreadLimit)
	if occupancy.Evaluate(f.Device, f.Kernel, &f.Launch).Verdict == occupancy.Unknown {
		s.Block = mayFail
	}
	if verdict, part := judgeGeometry(f.Device, f.Kernel, f.Launch); verdict != occupancy.OK {
		s.Block += " on its " + part
	}
	return s
}

// setLimit records the thread limit of some kernels, their most registers, and what sets the limit.
func (s *Summary) setLimit(d *devices.Device, kernels []*occupancy.Kernel, limit occupancy.Range) {
	s.HasLimit = true
	s.Threads = limit
	for _, k := range kernels {
		registers := usageOf(k).registersOn(d)
		s.Registers.Min = max(s.Registers.Min, registers.Min)
		s.Registers.Max = max(s.Registers.Max, registers.Max)
	}
	if limit.Min >= devices.MaxThreadsPerBlock {
		return
	}
	s.ThreadsLimitedBy = bySmem
	for _, k := range kernels {
		switch {
		case occupancy.MaxThreads(&d.Arch, k).Min > limit.Min:
		case k.RequiredBlock.Size() == int64(limit.Min) && limit.Min > 0:
			s.ThreadsLimitedBy = "its required block"
		case k.LaunchBounds == limit.Min && limit.Min > 0:
			s.ThreadsLimitedBy = "launch bounds"
		default:
			s.ThreadsLimitedBy = byRegisters
		}
	}
}

// setOccupancy records the occupancy of the least favoured of some kernels, at both ends of their resource usage.
func (s *Summary) setOccupancy(d *devices.Device, kernels []*occupancy.Kernel, l occupancy.Launch) {
	var worst, best occupancy.Result
	for i, k := range kernels {
		atMost, atLeast := usageOf(k).evaluate(d, l)
		if i == 0 || atMost.BlocksPerSM < worst.BlocksPerSM {
			worst = atMost
		}
		if i == 0 || atLeast.BlocksPerSM < best.BlocksPerSM {
			best = atLeast
		}
	}
	s.Worst = worst.Occupancy
	s.Best = best.Occupancy
	s.Limiter = worst.Limiter.String()
	if best.Limiter != worst.Limiter {
		s.Limiter += " or " + best.Limiter.String()
	}
}

// IsLimited reports whether a block of 1,024 threads is sure to fail.
func (s Summary) IsLimited() bool { return s.HasLimit && s.Threads.Max < devices.MaxThreadsPerBlock }

// IsLimitedByDevice is IsLimited, unless the limit is one that the kernel's author wrote down and so knows.
func (s Summary) IsLimitedByDevice() bool {
	return s.IsLimited() && (s.ThreadsLimitedBy == byRegisters || s.ThreadsLimitedBy == bySmem)
}

// MayBeLimited reports whether a block of 1,024 threads may fail, depending on resource usage that is not final.
func (s Summary) MayBeLimited() bool {
	return s.HasLimit && !s.IsLimited() && s.Threads.Min < devices.MaxThreadsPerBlock
}

// Fails reports whether the rule cannot be met, or one of the program's own launches fails.
func (s Summary) Fails() bool {
	ruleFails := s.Verdict == verdictFails && !s.loadsNothing
	return ruleFails || s.FailingBlock != ""
}
