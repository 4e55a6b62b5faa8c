package flow

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// IsPossible reports whether the branches on the way agree with its choices, and with each other. Nothing can be
// settled after it.
func (w *Way) IsPossible() bool {
	if w.decided == 0 {
		return true
	}
	w.onlyLooks = true
	outcomes := map[subject][]outcome{}
	isConsistent := func(q question, passes bool) bool {
		bound, isNumber := q.node.b.Number()
		if !isNumber {
			return true
		}
		s := subject{q.in, q.node.a, q.node.size}
		if s.size <= 4 {
			s.value = withoutMask(s.value)
		}
		outcomes[s] = append(outcomes[s], outcome{q.node.condition, bound, passes})
		return canAllHold(outcomes[s], s.size)
	}
	for q, option := range w.chosen {
		if q.node != nil && !isConsistent(q, option == 1) {
			return false
		}
	}
	seen := map[guardsIn]bool{}
	for i := 0; i < len(w.guards); i++ { //nolint:intrange // Evaluating a guard may add more.
		for g := w.guards[i]; g.guard != nil && !seen[g]; g.guard = g.before {
			seen[g] = true
			q := question{in: g.in, node: g.test}
			passes, isKnown := w.evaluate(Value{node: g.test}, g.in).isNonZero()
			if isKnown && passes != g.passes || !isKnown && !isConsistent(q, g.passes) {
				return false
			}
			w.known[q] = evaluated{Value: boolean(g.passes)}
		}
	}
	return true
}

// A subject is some bytes of an unknown value that are compared with constants.
type subject struct {
	in    *context
	value Value
	size  uint8
}

// An outcome is how one such comparison has turned out.
type outcome struct {
	condition lift.Condition
	bound     uint64
	passes    bool
}

// canAllHold reports whether some number has all the outcomes, as none has n > 3 and n < 4. If one does, then so
// does one at the edge of a range.
func canAllHold(outcomes []outcome, size uint8) bool {
	const mostCompared = 16
	if len(outcomes) > mostCompared {
		return true
	}
	signBit := lowBytes(size)>>1 + 1
	edges := []uint64{0, signBit}
	for _, o := range outcomes {
		edges = append(edges, o.bound, o.bound+signBit)
	}
	for _, edge := range edges {
		for _, n := range []uint64{edge - 1, edge, edge + 1} {
			differs := func(o outcome) bool {
				holds, _ := compare(o.condition, Constant(n), Constant(o.bound), size)
				return holds != o.passes
			}
			if !slices.ContainsFunc(outcomes, differs) {
				return true
			}
		}
	}
	return false
}

// TestedMarks returns the marks of the values that the branches and the choices on the way test.
func (w *Way) TestedMarks() (marks Marks) {
	for q := range w.chosen {
		if q.node != nil {
			marks |= q.node.marks
		}
	}
	for _, g := range w.guards {
		for ; g.guard != nil; g.guard = g.before {
			marks |= g.test.marks
		}
	}
	return marks
}
