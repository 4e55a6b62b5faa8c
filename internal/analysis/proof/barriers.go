package proof

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// mostPairs bounds the pairs of accesses, times the barriers that each is compared with.
const mostPairs = 1 << 25

// checkBarriers panics with an obstacle unless the kernel's barriers do just one thing: they keep the
// threads that fill shared memory apart from those that read it.
func (j *judge) checkBarriers() {
	var barriers, shared, global []*trace.Event
	for _, e := range j.Events {
		switch {
		case e.Kind == trace.Barrier:
			barriers = append(barriers, e)
		case e.Space == ptx.Shared:
			shared = append(shared, e)
		case e.Space == ptx.Global && e.Operands[0].Op != term.Constant:
			global = append(global, e)
		}
	}
	for _, barrier := range barriers {
		// With nothing to separate, one barrier only waits for the threads that have not exited.
		if len(shared) > 0 || barrier.Operands[0] != barriers[0].Operands[0] {
			j.checkAllReach(barrier)
		}
	}
	if len(barriers) == 0 {
		global = nil
	}
	if (len(shared)*len(shared)+len(global)*len(global))*max(len(barriers), 1) > mostPairs {
		panic(term.ErrTooLarge)
	}
	j.forConflicts(shared, func(a, b *trace.Event) {
		if a.Kind != b.Kind && !j.areSeparated(a, b, barriers) {
			stopAt(b, "no barrier separates a write to shared memory from another access")
		}
	})
	j.checkFills(barriers)
	j.forConflicts(global, func(a, b *trace.Event) {
		isOrdered := slices.ContainsFunc(barriers, func(barrier *trace.Event) bool {
			return mayStandBetween(a, b, barrier)
		})
		if isOrdered && !j.isOwnElement(a, b) {
			stopAt(b, "the threads of a block may pass data through global memory across a barrier")
		}
	})
}

// checkAllReach panics with an obstacle unless a barrier is reached by all the threads of a block, or by none.
func (j *judge) checkAllReach(barrier *trace.Event) {
	deps := j.grid.depsOf(barrier)
	for _, d := range j.grid.dimensions {
		if d.scope != blocksOfGrid && deps&(d.indexDep|d.totalDep|anyShape) != 0 {
			stopAt(barrier, "not every thread of a block is sure to reach a barrier")
		}
	}
}

// forConflicts visits each pair of accesses whose order may matter, the earlier first. An access may
// conflict with itself, in another thread.
func (j *judge) forConflicts(accesses []*trace.Event, visit func(a, b *trace.Event)) {
	buffers := make([]*term.Term, len(accesses))
	for i, e := range accesses {
		buffers[i] = j.bufferOf(e.Operands[0])
	}
	for i, b := range accesses {
		for n, a := range accesses[:i+1] {
			if !j.commute(a, b) && mayOverlap(buffers[n], buffers[i]) {
				visit(a, b)
			}
		}
	}
}

// commute reports whether two accesses leave the same behind in either order.
func (k *kernel) commute(a, b *trace.Event) bool {
	if a.Kind == trace.Load && b.Kind == trace.Load {
		return true
	}
	onlyAdds := func(e *trace.Event) bool {
		return e.Adds && !slices.ContainsFunc(e.Results, func(x *term.Term) bool { return k.isRead[x] })
	}
	return onlyAdds(a) && onlyAdds(b)
}

// mayOverlap compares two results of bufferOf.
func mayOverlap(a, b *term.Term) bool { return a == nil || b == nil || a == b }

// bufferOf returns the parameter or the variable that an address points into, or nil if that is not sure.
func (k *kernel) bufferOf(address *term.Term) (buffer *term.Term) {
	for c, part := range address.Monomials() {
		if c != 1 {
			continue
		}
		if part.ClosedForm != nil {
			if !k.mayHoldPointer(part.ClosedForm) {
				continue
			}
			part = k.bufferOf(part.ClosedForm)
		} else if !k.mayHoldPointer(part) {
			continue
		}
		if buffer != nil || !k.Pointers[part] {
			return nil
		}
		buffer = part
	}
	return buffer
}

// mayHoldPointer reports whether a term may be, or be added to, the start of a buffer.
func (k *kernel) mayHoldPointer(x *term.Term) bool {
	for c, part := range x.Monomials() {
		isNumber := part.NonNegative() || part.Op == term.Product || k.Narrow[part]
		if c == 1 && !isNumber {
			return true
		}
	}
	return false
}

// commonLoop returns the innermost loop around both events, or nil.
func commonLoop(a, b *trace.Event) *trace.Loop {
	l := a.Loop
	for !l.Contains(b.Loop) {
		l = l.Parent
	}
	return l
}

// areSeparated reports whether a barrier is sure to come between two accesses, and in a loop also between
// the second and the next iteration's first.
func (j *judge) areSeparated(a, b *trace.Event, barriers []*trace.Event) bool {
	goesWith := func(barrier, e *trace.Event) bool {
		if !barrier.Loop.Contains(e.Loop) {
			return false
		}
		// Outside a loop, a test that was made in it stands for its last iteration only.
		when := e.When
		for l := e.Loop; l != barrier.Loop; l = l.Parent {
			when = l.Entry
		}
		return j.Table.Implies(when, barrier.When)
	}
	loop := commonLoop(a, b)
	between, around := false, loop == nil
	for _, barrier := range barriers {
		switch {
		case barrier.Time < a.Time:
			around = around || barrier.Loop == loop && goesWith(barrier, a)
		case barrier.Time < b.Time:
			between = between || goesWith(barrier, a) || goesWith(barrier, b)
		default:
			around = around || barrier.Loop == loop && goesWith(barrier, b)
		}
	}
	return between && around
}

// mayStandBetween reports whether a thread may meet a barrier between two accesses, in either order.
func mayStandBetween(a, b, barrier *trace.Event) bool {
	// An access in a loop with the barrier comes both before and after it.
	before := a.Time < barrier.Time || commonLoop(a, barrier) != nil
	after := barrier.Time < b.Time || commonLoop(b, barrier) != nil
	return before && after
}

// isOwnElement reports whether two accesses can meet only within one thread. That is so if both go to the
// thread's own element of one array, or to elements that lie whole strides of the grid from it.
func (j *judge) isOwnElement(a, b *trace.Event) bool {
	first, second := j.grid.base.Rewrite(a.Operands[0]), j.grid.base.Rewrite(b.Operands[0])
	for _, d := range j.grid.dimensions {
		if d.scope == blocksOfGrid {
			continue
		}
		first, second = j.withoutStrides(first, d), j.withoutStrides(second, d)
		if first == nil || second == nil {
			return false
		}
	}
	if first.Time != 0 {
		return false // It may be another element each time.
	}
	if !j.hasPitches(first) {
		return false
	}
	// The fields of one element are all the thread's own.
	distance := j.Table.Sub(first, second)
	size := int64(slopeOf(first, j.grid.dimensions[0]))
	isField := func(address *term.Term) bool { return address.Offset() >= 0 && address.Offset() < size }
	return first == second || distance.Op == term.Constant && isField(first) && isField(second)
}

// hasPitches reports whether an address moves by another distance on each axis, as with rows and planes. In
// a[x + y], a whole diagonal of threads has one element.
func (j *judge) hasPitches(address *term.Term) bool {
	const shortestRow = 32
	t := j.Table
	var pitches []*term.Term
	for _, d := range j.grid.dimensions {
		pitch := t.Sub(j.grid.substitute(address, d, facts{d.index: t.Plus(d.index, 1)}), address)
		isLike := func(other *term.Term) bool {
			if pitch.Op != term.Constant || other.Op != term.Constant {
				return pitch == other
			}
			a, b := max(pitch.Value, -pitch.Value), max(other.Value, -other.Value)
			return max(a, b) < shortestRow*min(a, b)
		}
		if slices.ContainsFunc(pitches, isLike) {
			return false
		}
		pitches = append(pitches, pitch)
	}
	return true
}

// withoutStrides returns an address less the multiples of a dimension's total that it has in place of the
// index. It returns nil unless the address is linear in the index.
func (j *judge) withoutStrides(address *term.Term, d *dimension) *term.Term {
	t := j.Table
	rest, size := t.Constant(address.Offset()), int64(0)
	var strides []int64
	for c, part := range address.Monomials() {
		if slices.Contains(part.Factors(), d.unit) {
			strides = append(strides, c)
			continue
		}
		for _, factor := range part.Factors() {
			if factor != d.index && factor.Deps&d.indexDep != 0 {
				return nil
			}
		}
		if part == d.index {
			size = c
		}
		rest = t.Add(rest, t.Scale(c, part))
	}
	isPartial := func(stride int64) bool { return size == 0 || d.total != d.unit || stride%size != 0 }
	if rest.Deps&d.indexDep == 0 || slices.ContainsFunc(strides, isPartial) {
		return nil
	}
	return rest
}
