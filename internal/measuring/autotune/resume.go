package autotune

import (
	"context"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/tuner"
)

// resume takes over the results that the file has for the task, and finds out whether they leave anything to do.
func (t *task) resume(ctx context.Context) error {
	earlier := t.file.Earlier(t.outcome.Measurement)
	if len(earlier.Timings) == 0 {
		return nil
	}
	t.adopt(earlier.Timings)
	if _, isAllowed := t.pointOf(earlier.Best()); isAllowed {
		t.setWinner(earlier.Best())
	}
	changed, err := t.findChangedCode(ctx)
	if err != nil {
		return err
	}
	if changed != nil {
		t.warnf("the code of %s has changed, so the earlier results are dropped", changed)
		t.results = newResults()
		t.setWinner(tuner.Candidate{})
		return nil
	}

	t.summarise()
	if !earlier.Complete || t.remaining() > 0 || t.outcome.Winner.IsZero() {
		return nil
	}
	hasNewCaps, err := t.hasNewCaps(ctx)
	t.outcome.Reused = err == nil && !hasNewCaps
	t.outcome.Complete = t.outcome.Reused
	return err
}

// pointOf returns a candidate's values and block, and reports whether the rule allows the candidate.
func (t *task) pointOf(c tuner.Candidate) (p variants.Point, isAllowed bool) {
	rule, _, ok := variants.FromParams(t.rule, c.Variant.Params.Values())
	if !ok || c.Block.IsZero() || !rule.AxesAllow(c.Block) {
		return p, false
	}
	_, objection, err := rule.ShapeOf(c.Block, new(config.Variables))
	return variants.Point{Values: rule.Values, Block: c.Block}, err == nil && !objection.Exists()
}

// adopt keeps timings, and gives each point the first of those that are of it. The later ones are of its caps.
func (t *task) adopt(timings []tuner.Timing) {
	indexOf := make(map[string]int, len(t.points))
	for i, p := range t.points {
		indexOf[fmt.Sprint(p)] = i
	}
	for _, timing := range timings {
		t.keep(timing)
		p, isAllowed := t.pointOf(timing.Candidate())
		if !isAllowed {
			continue
		}
		name := fmt.Sprint(p)
		if _, isListed := indexOf[name]; !isListed && t.outcome.IsSample {
			// Another seed gives another sample of the space.
			indexOf[name] = len(t.points)
			t.points = append(t.points, p)
		}
		if point, isListed := indexOf[name]; isListed && !t.isEvaluated(point) {
			t.evaluated[point] = keyOf(timing.Candidate())
			t.noteTime(timing)
		}
	}
}

// findChangedCode returns a candidate that compiles to something else than when it was timed, or nil. A measurement's
// subject covers only the author's variant, and an edit may have changed only others. Compiling all again would take as
// long as the search, so this looks at those that decide the result: the best, and some of each kind of rejection.
func (t *task) findChangedCode(ctx context.Context) (*tuner.Candidate, error) {
	const perCause = 4
	decisive := t.fastest(finalists)
	if !t.outcome.Winner.IsZero() {
		decisive = withFirst(t.outcome.Best(), decisive)
	}
	counts := map[measurements.Cause]int{}
	for _, point := range t.evaluatedPoints() {
		timing := t.timingOf(point)
		cause := measurements.CauseOf(timing.Rejected)
		isRefused := cause == measurements.NotCompiled && timing.Rejected != compilesTooLong
		if (isRefused || cause.ShowsWrong()) && counts[cause] < perCause {
			counts[cause]++
			decisive = append(decisive, timing.Candidate())
		}
	}
	compiled, err := t.compileAllAgain(ctx, decisive)
	if err != nil {
		return nil, err
	}
	for i, c := range compiled {
		if c.Candidate != decisive[i] {
			return &decisive[i], nil
		}
	}
	return nil, nil
}

// hasNewCaps reports whether the rule has come to allow caps for the winner that have no timing.
func (t *task) hasNewCaps(ctx context.Context) (bool, error) {
	if !t.triesCaps() {
		return false, nil
	}
	winner, _ := t.pointOf(t.outcome.Best())
	point := slices.IndexFunc(t.points, func(p variants.Point) bool {
		return p.Block == winner.Block && slices.Equal(p.Values, winner.Values)
	})
	if !t.isEvaluated(point) {
		return true, nil
	}
	uncapped := t.timingOf(point)
	capped, err := t.compileCaps(ctx, uncapped.Candidate())
	return slices.ContainsFunc(capped, func(c *candidate) bool { return !t.hasTiming(c) }), err
}
