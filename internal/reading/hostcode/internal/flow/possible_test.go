package flow

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func drawOutcome(t *rapid.T) outcome {
	return outcome{
		condition: rapid.SampledFrom(conditions).Draw(t, "condition"),
		bound:     numbers.Draw(t, "bound"),
		passes:    rapid.Bool().Draw(t, "passes"),
	}
}

func TestCanAllHoldAgreesWithTryingEveryByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		outcomes := rapid.SliceOfN(rapid.Custom(drawOutcome), 0, 6).Draw(t, "outcomes")
		want := false
		for n := range uint64(256) {
			differs := func(o outcome) bool { return meets(o.condition, n, o.bound, 1) != o.passes }
			want = want || !slices.ContainsFunc(outcomes, differs)
		}
		if got := canAllHold(outcomes, 1); got != want {
			t.Errorf("got %t, want %t", got, want)
		}
	})
}

// A path that is wrongly taken for impossible would lose its launch.
func TestTheOutcomesOfOneNumberCanAllHold(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := numbers.Draw(t, "n")
		size := sizes.Draw(t, "size")
		outcomes := rapid.SliceOfN(rapid.Custom(drawOutcome), 1, 20).Draw(t, "outcomes")
		for i, o := range outcomes {
			outcomes[i].passes = meets(o.condition, n, o.bound, size)
		}
		if !canAllHold(outcomes, size) {
			t.Errorf("%#x has all of %+v", n, outcomes)
		}
	})
}
