package term_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
)

func TestNormalFormsKeepTheirValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		for _, x := range slices.Concat(p.numbers, p.conditions) {
			for i, at := range p.points {
				got := at.evaluate(x.term)
				if got != x.values[i] {
					t.Fatalf("%s is %d at point %d, and its normal form %d", x.text, x.values[i], i, got)
				}
				if x.term.NonNegative() && got < 0 {
					t.Fatalf("%s is said never to be negative, but is %d at point %d", x.text, got, i)
				}
			}
		}
	})
}

// This is the proof's change of variables, in which the grid's total also has a name.
func TestRewritingKeepsValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		table := p.table
		thread, block, size, blocks := p.atoms[0], p.atoms[1], p.atoms[2], p.atoms[3]
		global, total := table.Index("global", 0), table.Index("total", 0)
		table.NameProduct(blocks, size, total)
		threadsPerUnit := rapid.SampledFrom([]int64{1, 32}).Draw(t, "threads per unit")
		start := table.Scale(threadsPerUnit, table.Mul(block, size))
		r := table.NewRewriter(func(x *term.Term) *term.Term {
			if x == thread {
				return table.Sub(global, start)
			}
			return nil
		})
		for i, at := range p.points {
			at[global] = at[block]*at[size]*threadsPerUnit + at[thread]
			at[total] = at[blocks] * at[size]
			for _, x := range slices.Concat(p.numbers, p.conditions) {
				if got := at.evaluate(r.Rewrite(x.term)); got != x.values[i] {
					t.Fatalf("%s is %d at point %d, and rewritten %d", x.text, x.values[i], i, got)
				}
			}
		}
	})
}

func TestReasoningAboutConditions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		c, known := p.pick(p.conditions), p.pick(p.conditions)
		within := p.table.Within(c.term, known.term)
		implies := p.table.Implies(known.term, c.term)
		for i, at := range p.points {
			if known.values[i] == 1 && at.evaluate(within) != c.values[i] {
				t.Fatalf("%s within %s differs from it at point %d", c.text, known.text, i)
			}
			if implies && known.values[i] > c.values[i] {
				t.Fatalf("%s is said to imply %s, but does not at point %d", known.text, c.text, i)
			}
			outcomes := map[*term.Term]bool{}
			for _, test := range term.Tests(known.term) {
				outcomes[test] = at.evaluate(test) != 0
			}
			if at.evaluate(p.table.Assume(c.term, outcomes)) != c.values[i] {
				t.Fatalf("%s changes when the tests of %s are settled as at point %d", c.text, known.text, i)
			}
		}
	})
}

func TestNegativeWhereFollowsItsTest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		passes := rapid.Bool().Draw(t, "passes")
		for _, test := range p.table.All() {
			excess := p.table.NegativeWhere(test, passes)
			if excess == nil {
				continue
			}
			for i, at := range p.points {
				wraps := test.Op == term.LessUnsigned && min(at.evaluate(test.Args[0]), at.evaluate(test.Args[1])) < 0
				hasOutcome := (at.evaluate(test) == 1) == passes
				if !wraps && hasOutcome != (at.evaluate(excess) < 0) {
					t.Fatalf("a test is %d at point %d, and its excess %d", at.evaluate(test), i, at.evaluate(excess))
				}
			}
		}
	})
}

// Nothing would cancel unless equal polynomials and equal conditions were one term.
func TestEqualExpressionsAreOneTerm(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := drawProgram(t)
		table := p.table
		linear := func() *term.Term {
			atom := rapid.SampledFrom(p.atoms).Draw(t, "atom")
			return table.Plus(table.Scale(p.literal(), atom), p.literal())
		}
		a, b, c := linear(), linear(), linear()
		u, v := p.pick(p.conditions).term, p.pick(p.conditions).term
		for law, sides := range map[string][2]*term.Term{
			"a + b - a = b":       {table.Sub(table.Add(a, b), a), b},
			"a * b = b * a":       {table.Mul(a, b), table.Mul(b, a)},
			"(ab)c = a(bc)":       {table.Mul(table.Mul(a, b), c), table.Mul(a, table.Mul(b, c))},
			"a(b + c) = ab + ac":  {table.Mul(a, table.Add(b, c)), table.Add(table.Mul(a, b), table.Mul(a, c))},
			"!(u & v) = !u | !v":  {table.Not(table.And(u, v)), table.Or(table.Not(u), table.Not(v))},
			"u & v | u & !v = u ": {table.Or(table.And(u, v), table.And(u, table.Not(v))), u},
		} {
			if sides[0] != sides[1] {
				t.Errorf("the sides of %s are two terms", law)
			}
		}
	})
}
