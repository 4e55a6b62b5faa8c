package proof

import (
	"fmt"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// describe names an event for a message.
func describe(e *trace.Event) string {
	where := ""
	if e.Space == ptx.Shared {
		where = " in shared memory"
	}
	switch e.Name {
	case "vprintf":
		return "a printf"
	case "__assertfail", "trap":
		return "an assertion"
	}
	return [...]string{
		trace.Load: "a load", trace.Store: "a store", trace.Atomic: "an atomic", trace.Barrier: "a barrier",
		trace.Warp: "a warp operation", trace.Repeat: "a loop's condition",
	}[e.Kind] + where
}

func (d *dimension) name() string {
	if d.axis == allAxes {
		return "the block's axes"
	}
	return axisNames[d.axis]
}

// explainShape says what an event depends on that no dimension of the view accounts for.
func (j *judge) explainShape(v *view, e *trace.Event, deps term.Deps) string {
	if deps&anyShape == 0 {
		return fmt.Sprintf("%s depends on %s", describe(e), foreignRegister(e))
	}
	if v != j.grid {
		return describe(e) + " depends on which block it is in, or on the block's shape"
	}
	var axes []string
	for axis, name := range axisNames {
		if deps&shapeDep(axis) != 0 && j.family.layouts[axis] == behavior.GlobalIndex {
			axes = append(axes, name)
		}
	}
	return fmt.Sprintf("%s depends on the block, and not only on the global index, on %s",
		describe(e), words.And(axes))
}

// foreignRegister names a special register in an event that the launch does not settle.
func foreignRegister(e *trace.Event) string {
	for _, x := range e.Terms() {
		found := term.Find(x, func(part *term.Term) bool { return part.Op == term.Atom && part.Deps == trace.Foreign })
		if len(found) > 0 {
			return found[0].Name
		}
	}
	return "a special register that the launch does not settle"
}

// explainThreads says why an event does not come out the same for every number of threads in a block.
func explainThreads(e *trace.Event, d *dimension, deps term.Deps) string {
	suffix := ""
	if d.axis != allAxes {
		suffix = "." + axisNames[d.axis]
	}
	switch {
	case deps&d.totalDep != 0:
		return fmt.Sprintf("%s depends on blockDim%s, other than as the step of a loop", describe(e), suffix)
	case deps&d.indexDep != 0:
		return fmt.Sprintf("%s depends on threadIdx%s, outside both the global index and a block-strided loop",
			describe(e), suffix)
	}
	return fmt.Sprintf("%s is repeated for each threadIdx%s", describe(e), suffix)
}
