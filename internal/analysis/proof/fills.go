package proof

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
)

// A fill is a store to shared memory, with the bytes that all the threads together write by it.
type fill struct {
	*trace.Event
	// address is in terms of the element, which is the index of dimension. That is nil unless there is just one.
	address   *term.Term
	dimension *dimension
	// low and high delimit the bytes. They are nil if that is not known.
	low, high *term.Term
	// firstOn holds the dimensions on which it depends, if on all of them only the thread with index 0 stores.
	firstOn []*dimension
}

// noteFill records a store to shared memory that makes sense in a view, with what it needs of each dimension.
func (j *judge) noteFill(v *view, i int, needs []need) {
	t, e := v.Table, v.Events[i]
	f := fill{Event: e, address: v.base.Rewrite(e.Operands[0])}
	var last *term.Term // The last element.
	dimensions := 0
	for n, d := range v.dimensions {
		if d.scope != threadsOfBlock || v.depsOf(e)&d.indexDep == 0 {
			continue
		}
		dimensions++
		f.dimension = d
		if needs[n].least == 1 {
			f.firstOn = append(f.firstOn, d)
		}
		if needs[n].least > 0 {
			last = t.Constant(needs[n].least - 1)
		} else if loop := v.stridedLoopOf(i, d); loop != nil {
			if loop.body.addresses[e] == nil {
				return // It is a further copy of a store that is recorded.
			}
			f.address = loop.body.addresses[e]
			last = t.Plus(t.Sub(d.index, loop.excess), -1)
		}
	}
	if len(f.firstOn) < dimensions {
		f.firstOn = nil
	}
	switch {
	case dimensions == 0 && f.address.Time == 0:
		f.low, f.high = f.address, t.Plus(f.address, e.Bytes)
	case dimensions > 1:
		f.dimension = nil
	case dimensions == 1 && last != nil:
		f.delimit(v, last)
	}
	j.fills = append(j.fills, f)
}

// delimit sets the range of a fill whose address is a literal times its element, plus something constant.
func (f *fill) delimit(v *view, last *term.Term) {
	t, d := v.Table, f.dimension
	size := literalMultiple(f.address, d)
	low := t.Sub(f.address, t.Scale(size, d.index))
	if size >= 0 && (low.Deps|last.Deps)&(d.indexDep|d.totalDep) == 0 && low.Time == 0 {
		f.low, f.high = low, t.Plus(t.Add(low, t.Scale(size, last)), f.Bytes)
	}
}

// literalMultiple returns the coefficient of a dimension's index in a term.
func literalMultiple(x *term.Term, d *dimension) int64 {
	for c, part := range x.Monomials() {
		if part == d.index {
			return c
		}
	}
	return 0
}

// checkFills panics with an obstacle if two stores to shared memory may overwrite each other in an order that
// depends on which thread has which element.
func (j *judge) checkFills(barriers []*trace.Event) {
	for i := range j.fills {
		b := &j.fills[i]
		for n := range j.fills[:i] {
			a := &j.fills[n]
			mayMeet := mayOverlap(j.bufferOf(a.Operands[0]), j.bufferOf(b.Operands[0])) &&
				!j.isBelow(a, b) && !j.isBelow(b, a) && !j.excludeEachOther(a.Event, b.Event)
			if mayMeet && !j.areOfOneThread(a, b) && !j.areSeparated(a.Event, b.Event, barriers) {
				stopAt(b.Event, "two stores in shared memory may overwrite each other, with no barrier between them")
			}
		}
	}
}

func (j *judge) isBelow(a, b *fill) bool {
	return a.high != nil && b.low != nil && j.Table.Sub(b.low, a.high).NonNegative()
}

// excludeEachOther reports whether two events are in opposite arms of a branch that the whole grid takes alike.
func (j *judge) excludeEachOther(a, b *trace.Event) bool {
	t := j.Table
	uniformPart := func(when *term.Term) *term.Term {
		for _, test := range term.Tests(when) {
			if test.Deps != 0 || test.Time != 0 {
				ifPasses := t.Assume(when, map[*term.Term]bool{test: true})
				when = t.Or(ifPasses, t.Assume(when, map[*term.Term]bool{test: false}))
			}
		}
		return when
	}
	return t.And(uniformPart(a.When), uniformPart(b.When)) == t.False
}

// areOfOneThread reports whether two fills can meet only within one thread, which keeps them in order.
func (j *judge) areOfOneThread(a, b *fill) bool {
	if a.firstOn != nil && slices.Equal(a.firstOn, b.firstOn) {
		return true
	}
	if a.dimension == nil || a.dimension != b.dimension {
		return false
	}
	distance := j.Table.Sub(b.address, a.address)
	span := max(a.Bytes, distance.Value+b.Bytes) - min(0, distance.Value)
	return distance.Op == term.Constant && span <= literalMultiple(a.address, a.dimension)
}
