package proof

import (
	"math"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
)

// A guard is what the bounds checks before an event say about one dimension.
type guard struct {
	// literal is the first index that checks against literals stop on their own, or 0 if they do not.
	literal int64
	// slope is how fast the index that is checked against a run-time size grows, or 0 if such checks do not
	// stop large indexes on their own.
	slope float64
}

// guardOf finds the bounds checks in a condition of the view. A bounds check is a test that every large
// enough index has the same outcome of. It guards an event that cannot happen with that outcome.
func (v *view) guardOf(when *term.Term, d *dimension) (g guard) {
	var others term.Deps
	for _, other := range v.dimensions {
		if other != d {
			others |= other.indexDep
		}
		others |= other.totalDep
	}
	byLiteral, bySize := map[*term.Term]bool{}, map[*term.Term]bool{}
	for _, test := range term.Tests(when) {
		// In y*width + x < n, an x beyond the width passes as the start of the next row.
		if test.Deps&d.indexDep == 0 || test.Deps&others != 0 {
			continue
		}
		excess, outcome := v.excessIn(test, d)
		if excess == nil {
			continue
		}
		if first, isLiteral := firstReaching(excess, 0, d); isLiteral {
			byLiteral[test] = outcome
			g.literal = max(g.literal, first, 1)
		} else {
			bySize[test] = outcome
			g.slope = max(g.slope, slopeOf(excess, d))
		}
	}
	if v.Table.Assume(when, byLiteral) != v.Table.False {
		g.literal = 0
	}
	// For an index beyond the problem, the checks against literals may go either way.
	if v.Table.Assume(when, bySize) != v.Table.False {
		g.slope = 0
	}
	return g
}

// excessIn returns a term that grows with the index, and the outcome that the test has wherever that term is
// not negative. The term is nil if the test is no bounds check.
func (v *view) excessIn(test *term.Term, d *dimension) (excess *term.Term, outcome bool) {
	t := v.Table
	if test.Op == term.Equal {
		for _, sides := range [][2]int{{0, 1}, {1, 0}} {
			if difference := t.Sub(test.Args[sides[0]], test.Args[sides[1]]); slopeOf(difference, d) > 0 {
				return t.Plus(difference, -1), false
			}
		}
		return nil, false
	}
	for side, passes := range []bool{true, false} {
		// n - i wraps around where i passes n, so an unsigned test needs the index on its smaller side alone.
		if test.Op == term.LessUnsigned && test.Args[1-side].Deps&d.indexDep != 0 {
			continue
		}
		if excess := t.NegativeWhere(test, passes); excess != nil && slopeOf(excess, d) > 0 {
			return excess, !passes
		}
	}
	return nil, false
}

// slopeOf returns how fast a term grows with the index, or 0 unless it is sure never to shrink. A factor or
// a divisor that is known only at run time is taken to be a positive size, and counts as 1.
func slopeOf(x *term.Term, d *dimension) (slope float64) {
	for c, part := range x.Monomials() {
		if part.Deps&d.indexDep == 0 {
			continue
		}
		growth := float64(c)
		for _, factor := range part.Factors() {
			if factor.Deps&d.indexDep != 0 {
				growth *= slopeOfFactor(factor, d)
			} else if len(part.Factors()) > 1 && !isSize(factor) {
				return 0
			}
		}
		if growth <= 0 {
			return 0
		}
		slope += growth
	}
	return slope
}

func slopeOfFactor(x *term.Term, d *dimension) float64 {
	switch {
	case x == d.index:
		return 1
	case x.Op == term.Floor:
		return slopeOf(x.Args[0], d) / float64(x.Value)
	case x.Op == term.Divide && x.Args[1].Op == term.Constant && x.Args[1].Value > 0:
		return slopeOf(x.Args[0], d) / float64(x.Args[1].Value)
	case x.Op == term.Divide && isSize(x.Args[1]):
		return slopeOf(x.Args[0], d)
	}
	return 0
}

// isSize reports whether a term is made of the kernel's parameters alone.
func isSize(x *term.Term) bool { return x.Op != term.Constant && x.Deps == 0 && x.Time == 0 }

// firstReaching returns the least index at which a growing term is at least value. It fails unless the term
// has nothing in it but the index and literals.
func firstReaching(x *term.Term, value int64, d *dimension) (index int64, isLiteral bool) {
	switch {
	case value > math.MaxInt32<<10 || value < math.MinInt32<<10:
		return math.MaxInt64, x.Deps == d.indexDep
	case x == d.index:
		return value, true
	case x.Op == term.Floor && x.Value < 1<<20:
		return firstReaching(x.Args[0], value*x.Value, d)
	case x.Op == term.Sum && len(x.Args) == 1 && x.Coefficients[0] > 0:
		return firstReaching(x.Args[0], int64(math.Ceil(float64(value-x.Value)/float64(x.Coefficients[0]))), d)
	}
	return 0, false
}

// isOfLastThread reports whether just the last thread of a block has an event, which is the same whichever
// thread that is.
func (v *view) isOfLastThread(e *trace.Event, d *dimension) bool {
	t := v.Table
	isLast, outcome := soleTest(t.Equal(d.index, t.Plus(d.total, -1)))
	when := v.base.Rewrite(e.When)
	deps := t.Assume(when, map[*term.Term]bool{isLast: outcome}).Deps
	for _, operand := range e.Operands {
		deps |= v.base.Rewrite(operand).Deps
	}
	return d.scope == threadsOfBlock && deps&(d.indexDep|d.totalDep) == 0 &&
		t.Assume(when, map[*term.Term]bool{isLast: !outcome}) == t.False
}

// isClamped reports whether an address stops growing with the index, as that of a[min(i, n-1)] does.
func isClamped(address *term.Term, d *dimension) bool {
	unclamped := term.Find(address, func(x *term.Term) bool {
		isClamp := x.Op == term.Apply && isMin[x.Name] && len(x.Args) == 2 &&
			(x.Args[0].Deps&d.indexDep == 0 || x.Args[1].Deps&d.indexDep == 0)
		return isClamp || x.Deps&d.indexDep == 0 || x == d.index || x.Op == term.Carried || x.Op == term.Counter
	})
	for _, x := range unclamped {
		if x.Deps&d.indexDep != 0 && x.Op != term.Apply {
			return false
		}
	}
	return true
}

var isMin = map[string]bool{"min.s32": true, "min.u32": true, "min.s64": true, "min.u64": true}
