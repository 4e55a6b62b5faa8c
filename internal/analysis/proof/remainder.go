package proof

import (
	"maps"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
)

// A remainder is the code that a compiler puts before a loop that it has unrolled. It divides to count the
// thread's elements, and runs the body until the rest are a multiple of the copies.
//
// It is verified case by case. With the count given up to a multiple of the copies, all the tests of the count
// become constants, and what is left must be the body, once for each element in turn.
type remainder struct {
	*stride
	events []*trace.Event
	// quotient is the division. In a thread with several elements, it is their number less shortfall.
	quotient  *term.Term
	shortfall int64
	// single and several hold what the division's operands come to in a thread with one element, or more.
	single, several facts
}

// verifyWithRemainder reports whether the loop and the events before it together run the body once for each
// element. It returns the first of those events. taken holds the loops that other events belong to.
func (s *stride) verifyWithRemainder(taken []*stridedLoop) (first int, verified bool) {
	for _, quotient := range s.Divisions {
		r := &remainder{stride: s, quotient: quotient, single: facts{}, several: facts{}}
		if quotient.Time >= s.loop.Time || !r.countsElements() {
			continue
		}
		first = s.loop.First
		for first > 0 && taken[first-1] == nil && r.dependsOnCount(s.Events[first-1]) {
			first--
		}
		r.events = s.Events[first:s.loop.First]
		if len(r.events) > 0 && r.verifyCases() {
			return first, true
		}
	}
	return 0, false
}

func (r *remainder) dependsOnCount(e *trace.Event) bool {
	return len(term.Find(e.When, func(x *term.Term) bool { return x == r.quotient })) > 0
}

// countsElements reports whether the quotient counts the thread's elements, and sets shortfall.
func (r *remainder) countsElements() bool {
	t := r.Table
	dividend, divisor := r.quotient.Args[0], r.quotient.Args[1]
	if r.base.Rewrite(divisor) != r.step {
		return false
	}
	r.splitOnSecondElement(dividend)
	// The compiler tests for a quotient of 0 without it.
	if test, outcome := soleTest(t.LessUnsigned(dividend, divisor)); test != nil {
		passes := t.Equal(r.quotient, t.Constant(0))
		if !outcome {
			passes = t.Not(passes)
		}
		r.single[test] = passes
		r.several[test] = passes
	}
	dividendWhere := func(known facts) *term.Term {
		return r.at(moment{done: t.Constant(0), inRange: true, facts: known}).Rewrite(dividend)
	}
	// This over the step counts the elements after the first.
	beyondFirst := t.Sub(t.Constant(-1), r.excess)
	givesZero := []*term.Term{beyondFirst, t.Constant(0), t.Plus(r.step, -1)}
	givesCount := []*term.Term{beyondFirst, t.Sub(beyondFirst, r.step)}
	r.shortfall = 1 + int64(slices.Index(givesCount, dividendWhere(r.several)))
	return r.shortfall > 0 && slices.Contains(givesZero, dividendWhere(r.single))
}

// splitOnSecondElement settles the parts of the dividend that ask whether there is a second element.
// Compilers write that as a test, or as the larger of that element and n.
func (r *remainder) splitOnSecondElement(dividend *term.Term) {
	t := r.Table
	ofSecond := t.Add(r.excess, r.step)
	isMax := func(x *term.Term) bool {
		return x.Op == term.Apply && strings.HasPrefix(x.Name, "max.") && len(x.Args) == 2
	}
	isTest := func(x *term.Term) bool { return x.Op == term.Less || x.Op == term.LessUnsigned }
	for _, x := range term.Find(dividend, func(x *term.Term) bool { return isMax(x) || isTest(x) }) {
		if isMax(x) {
			for side, element := range x.Args {
				if n := x.Args[1-side]; r.base.Rewrite(t.Sub(element, n)) == ofSecond {
					r.single[x] = element
					r.several[x] = n
				}
			}
			continue
		}
		test, outcome := soleTest(r.base.Rewrite(x))
		if test != nil && t.NegativeWhere(test, outcome) == ofSecond {
			r.single[x] = t.False
			r.several[x] = t.True
		} else if test != nil && t.NegativeWhere(test, !outcome) == ofSecond {
			r.single[x] = t.True
			r.several[x] = t.False
		}
	}
}

// verifyCases goes through every count that is too small for the loop, and every remainder of a larger one.
func (r *remainder) verifyCases() bool {
	t := r.Table
	isIdleBeyond := r.checksRange(moment{done: t.Constant(0), events: r.events}) || r.isAlwaysInRange()
	if !isIdleBeyond || !r.entersInRange() {
		return false
	}
	r.body = nil
	r.since = r.events[0].Time
	if l := r.events[0].Loop; l != r.loop.Parent && l != nil {
		r.since = l.Time
	}
	for count := 1; count < r.copies; count++ {
		known := maps.Clone(r.several)
		known[r.quotient] = t.Constant(int64(count) - r.shortfall)
		if count == 1 {
			known = maps.Clone(r.single)
			known[r.quotient] = t.Constant(0)
		}
		if !r.runsBody(count, known) || r.atStart(known).Rewrite(r.loop.Entry) != t.False {
			return false
		}
	}
	inLoop := t.Scale(int64(r.copies), t.Plus(t.Index("further iterations", r.d.totalDep), 1))
	for count := range r.copies {
		known := maps.Clone(r.several)
		known[r.quotient] = t.Plus(inLoop, int64(count)-r.shortfall)
		if !r.runsBody(count, known) || !r.verifyLoop(count, known, true) {
			return false
		}
	}
	return true
}

func (r *remainder) atStart(known facts) *term.Rewriter {
	return r.at(moment{done: r.Table.Constant(0), inRange: true, facts: known})
}

// runsBody reports whether the remainder runs the body for a thread's first elements, and does nothing else.
// If it is a loop, known gains the last value of its counter.
func (r *remainder) runsBody(count int, known facts) bool {
	t := r.Table
	start := r.atStart(known)
	live := slices.DeleteFunc(slices.Clone(r.events), func(e *trace.Event) bool {
		return start.Rewrite(e.When) == t.False
	})
	if count == 0 || len(live) == 0 {
		return count == 0 && len(live) == 0
	}

	// The compiler lays the remainder out as a loop, or as one copy after another.
	loop := live[0].Loop
	isLoop := loop != r.loop.Parent
	if slices.ContainsFunc(live, func(e *trace.Event) bool { return e.Loop != loop }) {
		return false
	}
	if isLoop && (loop == nil || loop.Parent != r.loop.Parent || loop.End-loop.First != len(live)) ||
		!isLoop && len(live)%count != 0 {
		return false
	}
	for n := range count {
		m := moment{done: t.Constant(int64(n)), facts: known}
		if isLoop {
			known[loop.Counter] = m.done
			m.events = live[:len(live)-1]
			repeats := r.atStart(known).Rewrite(loop.Repeat)
			if repeats.Op != term.Truth || (repeats == t.True) == (n == count-1) {
				return false
			}
		} else {
			m.events = live[n*len(live)/count : (n+1)*len(live)/count]
		}
		if !r.isBody(m) {
			return false
		}
	}
	return true
}
