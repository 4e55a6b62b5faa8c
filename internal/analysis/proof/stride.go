package proof

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
)

// mostCopies is the furthest that a loop may be unrolled.
const mostCopies = 16

// A stride is a loop that may be `for (i = index; i < n; i += total)` over one dimension. If it is, its
// threads together run its body once for each element below n, whatever the total.
type stride struct {
	*view
	d    *dimension
	loop *trace.Loop
	// excess is negative for the elements that are in range, with the index standing for the element.
	// step is what it grows by from a thread's element to its next.
	excess, step *term.Term
	// copies counts the copies of the body in one iteration.
	copies int
	// iteration stands for the loop's counter. Where it does not cancel, it counts as the total does.
	iteration *term.Term
	// since is when the first copy of the body starts. Older terms are the same in all of them.
	since int
	// body is what every copy must come to, once the first has been seen.
	body *body
}

// newStride reads the range and the step off the condition on which a loop repeats, or returns nil. They
// are a conjecture until the loop has been verified.
func (v *view) newStride(loop *trace.Loop, d *dimension) *stride {
	t := v.Table
	counter := v.base.Rewrite(loop.Counter)
	zero, one := t.Constant(0), t.Constant(1)
	for _, test := range term.Tests(v.base.Rewrite(loop.Repeat)) {
		for _, passes := range []bool{true, false} {
			tested := t.NegativeWhere(test, passes)
			if tested == nil || tested.Deps&d.indexDep == 0 || tested.Deps&d.totalDep == 0 {
				continue
			}
			s := &stride{view: v, d: d, loop: loop, since: loop.Time, iteration: t.Index("iteration", d.totalDep)}
			s.excess = v.substitute(tested, d, facts{counter: zero, d.unit: zero})
			s.step = t.Sub(v.substitute(s.excess, d, facts{d.index: t.Add(d.index, d.total)}), s.excess)
			isFixedRange := s.excess.Time < loop.Time && s.excess.Deps&d.totalDep == 0
			if !isFixedRange || slopeOf(s.excess, d) == 0 || s.step.Deps != d.totalDep {
				continue
			}
			inSecond := v.substitute(tested, d, facts{counter: one})
			advance := t.Sub(inSecond, v.substitute(tested, d, facts{counter: zero}))
			for s.copies = 1; s.copies <= mostCopies; s.copies++ {
				if advance == t.Scale(int64(s.copies), s.step) {
					return s
				}
			}
		}
	}
	return nil
}

// facts holds what some terms are known to equal.
type facts = map[*term.Term]*term.Term

// A moment is a point in a thread's progress through its elements.
type moment struct {
	// done counts the elements that the thread has had before the current one.
	done *term.Term
	// inRange says whether the current one is taken to be below n, or beyond.
	inRange bool
	facts   facts
	// events are those of the copy of the body that handles it, if there is one.
	events []*trace.Event
	// writesBefore is filled in as they are rewritten, and tells apart the results of equal loads.
	writesBefore map[*trace.Event]*term.Term
}

// at returns a rewriter after which the dimension's index stands for the current element.
func (s *stride) at(m moment) *term.Rewriter {
	t := s.Table
	start := t.Sub(s.d.index, t.Mul(m.done, s.d.total))
	origins := map[*term.Term]*trace.Event{}
	for _, e := range m.events {
		for _, result := range e.Results {
			origins[result] = e
		}
	}
	var r *term.Rewriter
	r = t.NewRewriter(func(x *term.Term) *term.Term {
		switch {
		case x == s.d.index:
			return start
		case m.facts[x] != nil:
			return r.Rewrite(m.facts[x])
		case s.values[x] != nil:
			return r.Rewrite(s.values[x])
		case x == s.loop.Counter:
			return s.iteration
		case origins[x] != nil:
			return s.resultInBody(r, x, m.writesBefore[origins[x]])
		}
		plain := s.base.Rewrite(x)
		switch {
		case x.Time < s.since && plain.Deps&(s.d.indexDep|s.d.totalDep) == 0:
			return plain
		case (x.Op == term.Less || x.Op == term.LessUnsigned) && !mayWrap(plain):
			return s.decide(r.Rebuild(x), m.inRange)
		}
		return nil
	})
	return r
}

// mayWrap reports whether a condition is an unsigned test that subtracts from the index. It may then fail
// for small indexes as well as for large ones.
func mayWrap(c *term.Term) bool {
	if c.Op != term.Choice || c.Args[0].Op != term.LessUnsigned {
		return false
	}
	return slices.ContainsFunc(c.Args[0].Args, func(side *term.Term) bool { return side.Subtracts() && side.Deps != 0 })
}

// soleTest returns the one test of a condition, and the outcome for which the condition holds.
func soleTest(c *term.Term) (test *term.Term, outcome bool) {
	if c.Op != term.Choice || c.Args[1].Op != term.Truth || c.Args[2].Op != term.Truth {
		return nil, false
	}
	return c.Args[0], c.Args[1].Value == 1
}

// decide settles a range check of an earlier element if the current one is in range, or of a later
// element if it is not. It returns any other condition as it is.
func (s *stride) decide(c *term.Term, inRange bool) *term.Term {
	t := s.Table
	test, _ := soleTest(c)
	if test == nil {
		return c
	}
	for _, passes := range []bool{true, false} {
		excess := t.NegativeWhere(test, passes)
		if excess == nil {
			break
		}
		distance := t.Sub(excess, s.excess)
		if inRange {
			distance = t.Scale(-1, distance)
		}
		isWholeSteps := s.substitute(distance, s.d, facts{s.d.unit: t.Constant(0)}) == t.Constant(0)
		if distance.NonNegative() && isWholeSteps {
			return t.Assume(c, map[*term.Term]bool{test: passes == inRange})
		}
	}
	return c
}

// verifyLoop reports whether the loop runs the body once for each of a thread's elements after the first
// few. If counted is true, their number is known to be a positive multiple of the copies.
func (s *stride) verifyLoop(first int, known facts, counted bool) bool {
	t := s.Table
	events := s.Events[s.loop.First : s.loop.End-1]
	if len(events) == 0 || len(events)%s.copies != 0 {
		return false
	}
	done := t.Plus(t.Scale(int64(s.copies), s.iteration), int64(first))
	next := moment{done: t.Plus(done, int64(s.copies)), inRange: true, facts: known}
	if s.at(next).Rewrite(s.loop.Repeat) != t.True {
		return false // It may end before its elements do.
	}
	next.inRange = false
	startsInRange := s.at(next).Rewrite(s.loop.Repeat) == t.False && (counted || s.entersInRange())

	for n, ofCopy := range slices.Collect(slices.Chunk(events, len(events)/s.copies)) {
		m := moment{done: t.Plus(done, int64(n)), facts: known, events: ofCopy}
		isInRange := startsInRange && (n == 0 || counted)
		if !s.isBody(m) || !isInRange && !s.checksRange(m) {
			return false
		}
	}
	return true
}

// entersInRange reports whether only threads with an element enter the loop.
func (s *stride) entersInRange() bool {
	return s.at(moment{done: s.Table.Constant(0)}).Rewrite(s.loop.Entry) == s.Table.False || s.isAlwaysInRange()
}

// isAlwaysInRange reports whether every threadIdx is an element. The compiler then leaves out the first check.
func (s *stride) isAlwaysInRange() bool {
	first, isLiteral := firstReaching(s.excess, 0, s.d)
	return s.d.scope == threadsOfBlock && isLiteral && first >= devices.MaxThreadsPerBlock
}

// checksRange reports whether none of a moment's events happens for an element beyond the range.
func (s *stride) checksRange(m moment) bool {
	m.inRange = false
	r := s.at(m)
	return !slices.ContainsFunc(m.events, func(e *trace.Event) bool { return r.Rewrite(e.When) != s.Table.False })
}
