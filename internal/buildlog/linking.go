package buildlog

import (
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/code"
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
	compiled, linked := map[place]*record{}, map[place]*record{}
	if slices.ContainsFunc(c.records, func(r *record) bool { return r.linked }) {
		c.nameLinkTargets()
		for _, r := range c.records {
			if r.linked {
				linked[r.place()] = r
			} else {
				compiled[r.place()] = r
			}
		}
	}
	var kernels []*occupancy.Kernel
	for _, r := range c.records {
		switch final := linked[r.place()]; {
		case r.linked:
			r.completeFrom(compiled[r.place()])
		// Linking never lowers registers, so a higher count is a twin's, compiled as a whole program.
		case final != nil && r.Registers.Min <= final.Registers.Max:
			continue
		case r.Stage != occupancy.Final:
		case len(linked) > 0:
			code.Assume(r.Kernel, notInLink)
		case c.separate || strings.HasPrefix(r.Symbol, "__nv_static_"):
			code.MarkUnlinked(r.Kernel)
		}
		kernels = append(kernels, r.Kernel)
	}
	return kernels
}

// nameLinkTargets finds the architecture of links for one target, which nvlink does not name.
func (c *compilerOutput) nameLinkTargets() {
	all := map[devices.CC]bool{}
	pending := map[string][]*record{} // What ptxas has compiled since a symbol's last link.
	var only devices.CC
	for _, r := range c.records {
		if r.Target.CC != 0 {
			all[r.Target.CC], only = true, r.Target.CC
		}
	}
	c.records = slices.DeleteFunc(c.records, func(r *record) (drop bool) {
		before := pending[r.Symbol]
		if !r.linked {
			pending[r.Symbol] = append(before, r)
			return false
		}
		delete(pending, r.Symbol)
		switch {
		case r.Target.CC != 0:
		case len(all) == 1:
			r.Target.CC = only
		case slices.ContainsFunc(before, func(b *record) bool { return b.Target.CC != before[0].Target.CC }):
			// The figures could be for any of these targets. All that is sure is that they were not final.
			for _, b := range before {
				code.MarkUnlinked(b.Kernel)
			}
			return true
		case len(before) > 0:
			r.Target = before[0].Target
		}
		return false
	})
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
