package buildlog

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

const notInLink = "Kernels that the device link does not report are taken to be unused, or compiled as a whole program."

// modules settles which reports count, and groups them.
func (c *compilerOutput) modules() []code.Module {
	kernels := c.preferLinked()
	for _, k := range kernels {
		if c.unknownStack[k.Symbol] {
			k.Stack = occupancy.NotShown
		}
	}
	modules := code.GroupByTargets(kernels)
	for i := range modules {
		modules[i].MayHidePTX = true
	}
	return modules
}

// A place is a kernel on one architecture.
type place struct {
	symbol string
	cc     devices.CC
}

func (r *record) place() place { return place{r.Symbol, r.Target.CC} }

// preferLinked returns the kernels with each ptxas report replaced by the linker's, where there is one.
func (c *compilerOutput) preferLinked() []*occupancy.Kernel {
	c.endUnit()
	lastLink := -1
	for i, r := range c.records {
		if r.linked {
			lastLink = i
		}
	}
	linked := map[place]*record{}
	if lastLink >= 0 {
		linked = c.completeLinks()
	}
	var kernels []*occupancy.Kernel
	for i, r := range c.records {
		if r.Kernel == nil {
			continue
		}
		switch final := linked[r.place()]; {
		case !r.linked && final != nil && code.CouldLinkTo(r.Kernel, final.Kernel):
			continue
		case r.linked, r.Stage != occupancy.Final:
		case i > lastLink && c.separateAt > lastLink:
			code.MarkUnlinked(r.Kernel)
		case lastLink >= 0:
			code.Assume(r.Kernel, notInLink)
		}
		kernels = append(kernels, r.Kernel)
	}
	return kernels
}

// completeLinks pairs the linker's reports with ptxas's, and returns them. A report that cannot be
// placed loses its kernel.
func (c *compilerOutput) completeLinks() map[place]*record {
	compiled, linked := map[place]*record{}, map[place]*record{}
	pending := map[string][]*record{} // What ptxas has compiled since a symbol's last link.
	for _, r := range c.records {
		before := pending[r.Symbol]
		if !r.linked {
			pending[r.Symbol], compiled[r.place()] = append(before, r), r
			continue
		}
		delete(pending, r.Symbol)
		// nvlink does not name the target of a link for only one.
		if r.Target.CC == 0 && len(before) > 0 {
			if slices.ContainsFunc(before, func(b *record) bool { return b.Target.CC != before[0].Target.CC }) {
				// The figures could be for any of these. All that is sure is that they were not final.
				for _, b := range before {
					code.MarkUnlinked(b.Kernel)
				}
				r.Kernel = nil
				continue
			}
			r.Target = before[0].Target
		}
		r.completeFrom(compiled[r.place()])
		linked[r.place()] = r
	}
	return linked
}

// completeFrom finishes a linker's report with what only ptxas tells. compiled may be nil.
func (r *record) completeFrom(compiled *record) {
	r.StaticSmem = occupancy.Range{Min: code.OwnSmem(r.StaticSmem.Min, r.Target.CC), Max: code.OwnSmem(r.StaticSmem.Max, r.Target.CC)}
	if compiled == nil {
		return
	}
	r.Target, r.SpillStores, r.SpillLoads = compiled.Target, compiled.SpillStores, compiled.SpillLoads
	// nvlink 13.2 can repeat the previous kernel's barriers for a kernel that has none.
	if compiled.Barriers == occupancy.Exactly(0) {
		r.Barriers.Min = 0
	}
}
