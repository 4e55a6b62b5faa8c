package proof

import (
	"math"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
)

// steepestIndex is the most that an index is multiplied by in a bounds check. Beyond it, it is being hashed.
const steepestIndex = 4096

// slopeOf returns how fast a term grows with the index, or 0 unless it is sure never to shrink. A factor or
// a divisor that is known only at run time is taken to be a positive size, and counts as 1.
func slopeOf(x *term.Term, d *dimension) (slope float64) {
	for c, part := range x.Monomials() {
		if part.Deps&d.indexDep == 0 {
			continue
		}
		growth, power := float64(c), 0
		for _, factor := range part.Factors() {
			if factor.Deps&d.indexDep != 0 {
				power++
				growth *= slopeOfFactor(factor, d)
			} else if len(part.Factors()) > 1 && !isSize(factor) {
				return 0
			}
		}
		// A power of the index wraps around long before the index does.
		if growth <= 0 || c > steepestIndex || power > 1 {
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
	case x.Op == term.Apply && strings.HasPrefix(x.Name, "max.s") && len(x.Args) == 2:
		return max(slopeOf(x.Args[0], d), slopeOf(x.Args[1], d))
	case x.Op == term.Divide && x.Name == "u" && x.Args[0].Subtracts():
		return 0 // It may start out wrapped around.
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
