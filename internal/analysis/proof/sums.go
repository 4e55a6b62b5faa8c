package proof

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// liftSums recognises sums that each block keeps in shared memory, as for a histogram: it clears them, its
// threads add to them with atomics, and it adds each to global memory with another. However the threads are
// grouped, the same amounts then reach the same places.
//
// A block's own sum does depend on the block. So it is taken out of the atomics that pass it on, and stays
// in k.perBlock for any other use of it to run into.
func (k *kernel) liftSums() {
	var adds []*trace.Event
	for _, e := range k.Events {
		if e.Space == ptx.Shared && e.Kind == trace.Atomic {
			adds = append(adds, e)
			k.perBlock = append(k.perBlock, e.Results...)
		}
	}
	if len(adds) == 0 {
		return
	}
	k.hasSharedAtomics = true
	holdsSums := map[*term.Term]bool{}
	for _, add := range adds {
		holdsSums[k.bufferOf(add.Operands[0])] = true
	}
	touchesSums := func(e *trace.Event) bool {
		buffer := k.bufferOf(e.Operands[0])
		return buffer == nil || holdsSums[nil] || holdsSums[buffer]
	}
	var clears, loads []*trace.Event
	for _, e := range k.Events {
		switch {
		case e.Space != ptx.Shared || e.Kind == trace.Atomic || !touchesSums(e):
		case e.Kind == trace.Store:
			clears = append(clears, e)
		default:
			loads = append(loads, e)
			k.perBlock = append(k.perBlock, e.Results...)
		}
	}

	kind := adds[0].Type
	isOtherAdd := func(e *trace.Event) bool { return !e.Adds || !sameNumbers(e.Type, kind) }
	isNoClear := func(e *trace.Event) bool { return !isZero(e.Operands[len(e.Operands)-1]) }
	if slices.ContainsFunc(adds, isOtherAdd) || slices.ContainsFunc(clears, isNoClear) ||
		!comeInTurn(clears, adds) || !comeInTurn(adds, loads) {
		return
	}
	onlyGrow := !slices.ContainsFunc(adds, func(e *trace.Event) bool { return !e.Operands[1].NonNegative() })
	for _, e := range k.Events {
		if e.Space != ptx.Global || e.Kind != trace.Atomic || isOtherAdd(e) {
			continue
		}
		i := slices.IndexFunc(loads, func(load *trace.Event) bool {
			return len(load.Results) == 1 && load.Results[0] == e.Operands[1] && load.Type.Bits == kind.Bits
		})
		if i >= 0 {
			k.liftFlush(e, loads[i], onlyGrow)
		}
	}
}

// liftFlush makes an atomic that adds a block's sum to global memory depend on where the sum is kept, and
// not on its value.
func (k *kernel) liftFlush(flush, load *trace.Event, onlyGrows bool) {
	t, sum := k.Table, load.Results[0]
	// Adding zero changes nothing, so it does not matter whether the atomic is skipped for it.
	notZero := []*term.Term{t.Not(t.Equal(sum, t.Constant(0)))}
	if onlyGrows {
		notZero = append(notZero, t.Less(t.Constant(0), sum))
	}
	for _, condition := range notZero {
		test, outcome := soleTest(condition)
		flush.When = t.Assume(flush.When, map[*term.Term]bool{test: outcome})
	}
	flush.Operands[1] = t.Apply("the sum at", load.Operands[0])
	k.perBlock = append(k.perBlock, flush.Results...)
	k.flushes = append(k.flushes, flush)
}

// sameNumbers reports whether adding works alike in two types.
func sameNumbers(a, b ptx.Type) bool {
	return a == b || a.IsInteger() && b.IsInteger() && a.Bits == b.Bits
}

func isZero(x *term.Term) bool {
	if x.Op == term.Apply && (x.Name == trace.FloatLiteral || x.Name == trace.Vector) {
		return !slices.ContainsFunc(x.Args, func(part *term.Term) bool { return !isZero(part) })
	}
	return x.Op == term.Constant && x.Value == 0
}

// comeInTurn reports whether a thread is done with the first events before it starts on the second.
func comeInTurn(first, second []*trace.Event) bool {
	if len(first) == 0 || len(second) == 0 {
		return false
	}
	last, next := first[len(first)-1], second[0]
	return last.Time < next.Time && commonLoop(last, next) == nil
}
