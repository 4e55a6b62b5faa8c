package proof

import (
	"iter"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/reading/ptx"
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
		v.Table.Spend(1)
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
		} else if !v.boundsLongSteps(excess, d) {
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

// boundsLongSteps reports whether a check is against the size at which some loop ends that takes long steps
// from the index. In `for (i = G; i < n; i += 4096)`, n is not where the threads end: the step is.
func (v *view) boundsLongSteps(excess *term.Term, d *dimension) bool {
	for tested, counter := range v.loopsFromIndex(d) {
		if takesLongSteps(tested, counter) && hasSameSize(excess, tested, d) {
			return true
		}
	}
	return false
}

// takesLiteralSteps reports whether some loop is like `for (k = threadIdx.x; k < 256; k += 128)`. The threads
// beyond its step pass the check against 256, and handle elements a second time.
func (v *view) takesLiteralSteps(d *dimension) bool {
	for tested, counter := range v.loopsFromIndex(d) {
		for c, part := range tested.Monomials() {
			if part == counter && c > mostCopies {
				return true
			}
		}
	}
	return false
}

// loopsFromIndex yields, for each loop that starts at the index, the term that its end is tested on and its counter.
func (v *view) loopsFromIndex(d *dimension) iter.Seq2[*term.Term, *term.Term] {
	return func(yield func(tested, counter *term.Term) bool) {
		for _, loop := range v.Loops {
			for _, test := range term.Tests(v.base.Rewrite(loop.Repeat)) {
				for _, passes := range []bool{true, false} {
					tested := v.Table.NegativeWhere(test, passes)
					if tested != nil && startsAtIndex(tested, d) && !yield(tested, v.base.Rewrite(loop.Counter)) {
						return
					}
				}
			}
		}
	}
}

// startsAtIndex looks through the choice by which an unrolled loop starts where its remainder has ended.
func startsAtIndex(x *term.Term, d *dimension) bool {
	for c, part := range x.Monomials() {
		if c > 0 && (slopeOf(part, d) > 0 || part.Op == term.Select && startsAtIndex(part.Args[1], d)) {
			return true
		}
	}
	return false
}

// takesLongSteps reports whether a term moves by more with a counter than unrolling a step of 1 explains.
func takesLongSteps(x, counter *term.Term) bool {
	for c, part := range x.Monomials() {
		if slices.Contains(part.Factors(), counter) && (part != counter || c > mostCopies) {
			return true
		}
	}
	return false
}

// hasSameSize reports whether every run-time size that a check subtracts, a loop's test subtracts too.
func hasSameSize(excess, tested *term.Term, d *dimension) bool {
	subtracted := map[*term.Term]bool{}
	for c, part := range tested.Monomials() {
		subtracted[part] = c < 0
	}
	for c, part := range excess.Monomials() {
		if c < 0 && part.Deps&d.indexDep == 0 && !subtracted[part] {
			return false
		}
	}
	return true
}

// isOfLastThread reports whether just the last thread of a block has an event, which is the same whichever
// thread that is.
func (v *view) isOfLastThread(e *trace.Event, d *dimension) bool {
	t := v.Table
	isLast, outcome := soleTest(t.Equal(d.index, t.Plus(d.total, -1)))
	when := v.base.Rewrite(e.When)
	deps := t.Assume(when, map[*term.Term]bool{isLast: outcome}).Deps | v.depsOfLoops(e.Loop)
	for _, operand := range e.Operands {
		deps |= v.base.Rewrite(operand).Deps
	}
	return d.scope == threadsOfBlock && e.Space != ptx.Local && !e.MayBeLocal &&
		deps&(d.indexDep|d.totalDep) == 0 &&
		t.Assume(when, map[*term.Term]bool{isLast: !outcome}) == t.False
}

// isClamped reports whether an address stops growing with the index, as that of a[min(i, n-1)] does.
func isClamped(address *term.Term, d *dimension) bool {
	stops := func(limit, x *term.Term) bool { return limit.Deps&d.indexDep == 0 && slopeOf(x, d) > 0 }
	unclamped := term.Find(address, func(x *term.Term) bool {
		isClamp := x.Op == term.Apply && isMin[x.Name] && len(x.Args) == 2 &&
			(stops(x.Args[0], x.Args[1]) || stops(x.Args[1], x.Args[0]))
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

// isPeriodic reports whether an address has the index in it only as a remainder.
func (v *view) isPeriodic(address *term.Term, d *dimension) bool {
	t := v.Table
	isWhole := func(x *term.Term) bool { return x == d.index || x.Op == term.Carried || x.Op == term.Counter }
	parts := term.Find(address, func(x *term.Term) bool {
		isRemainder := x.Op == term.Mask && x.NonNegative() || strings.HasPrefix(x.Name, "rem.")
		return isRemainder || x.Deps&d.indexDep == 0 || isWhole(x)
	})
	parts = slices.DeleteFunc(parts, func(x *term.Term) bool { return x.Deps&d.indexDep == 0 || !isWhole(x) })
	if len(parts) != 1 || parts[0] != d.index {
		return len(parts) == 0
	}
	// A signed remainder is compiled as i - 32 * (i / 32).
	const period = 1024
	further := t.Add(d.index, t.Scale(period, t.Index("periods", 0)))
	return v.substitute(address, d, facts{d.index: further}) == address
}
