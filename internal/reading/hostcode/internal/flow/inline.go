package flow

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// Callees are followed in place if they are this small and this near. Those that are given an address in the
// frame are worth more, since the frame would otherwise be lost.
const (
	largestInlined, largestInlinedForFrame = 192, 4096
	// Once a function has used up its steps for that, it is only such as dim3's constructor.
	largestInlinedLate = 96
	deepestInline      = 4
)

func (r *run) mayInline(c *Call) bool {
	f := r.image.FunctionAt(c.Callee)
	if f == nil || f.Start != c.Callee || r.inlineDepth == 0 || c.entry.node != frame || r.state.foreign {
		return false
	}
	limit := uint64(largestInlined)
	if slices.ContainsFunc(c.arguments, Value.InFrame) || r.get(r.processor.ResultAddress).InFrame() {
		limit = largestInlinedForFrame
	}
	if r.steps > r.effort.InlineSteps {
		limit = min(limit, largestInlinedLate)
	}
	return f.End-f.Start <= limit && !slices.ContainsFunc(r.Callees(f), r.model.Knows)
}

// inline follows a callee in place. It leaves the state nil if that does not return.
func (r *run) inline(c *Call) {
	f := r.image.FunctionAt(c.Callee)
	b := r.bodies[f]
	if b == nil {
		b = r.newBody(f)
		r.cached += len(b.instructions)
	}
	delete(r.bodies, f) // A recursive call must not change the graph that is being walked.
	top := int64(c.entry.bits)
	// The callee only saves these, and on its stack they would look like arguments.
	for _, register := range r.processor.Preserved {
		if register < lift.FirstVector {
			r.state.registers[register] = Value{}
		}
	}
	r.state.registers[r.processor.StackPointer] = c.entry
	r.inlineDepth--
	r.frameTops = append(r.frameTops, top)
	r.state = r.walk(b, r.state).returned()
	r.frameTops = r.frameTops[:len(r.frameTops)-1]
	r.inlineDepth++
	r.bodies[f] = b
	if r.state == nil {
		return
	}
	r.replace(span{vectorSpan(lift.EndOfRegisters).start, top})
	r.state.escaped = slices.DeleteFunc(slices.Clone(r.state.escaped), func(s span) bool { return s.end <= top })
}
