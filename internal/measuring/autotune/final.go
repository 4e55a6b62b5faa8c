package autotune

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/measuring/race"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/tuner"
)

const (
	// finalists is how many of the fastest points race each other, and cappedFinalists how many are tried with caps.
	finalists       = 8
	cappedFinalists = 3
	// leastGainOfCap is the share of its time that a cap must save. Each is one more thing for a build to get right.
	leastGainOfCap = 0.02
)

// decide sets the winner, and reports whether there was time for all that it should rest on. The best of many brief
// timings is likely to be a lucky one, so the best few are timed again, in turns.
func (t *task) decide(ctx context.Context) (finished bool, err error) {
	var winner tuner.Candidate
	for winner.Block.IsZero() {
		// If the race rejects all of these, the next best get their turn.
		entrants := t.fastest(finalists)
		if len(entrants) == 0 {
			return true, nil
		}
		if first := t.timingOf(t.first); first.Rejected == "" {
			entrants = withFirst(first.Candidate(), entrants)
		}
		winner, finished, err = t.race(ctx, entrants, 0)
		if err != nil {
			return false, err
		}
	}
	t.setWinner(winner)
	if !t.triesCaps() {
		return finished, nil
	}

	bases := withFirst(winner, t.fastest(cappedFinalists))
	winner, err = t.withAdoptedCap(ctx, winner)
	t.setWinner(winner)
	if err != nil || !finished {
		return false, err
	}
	capped, triedAll, err := t.evaluateCaps(ctx, bases)
	if err != nil || len(capped) == 0 {
		return triedAll, err
	}
	winner, finished, err = t.race(ctx, withFirst(winner, capped), leastGainOfCap)
	if err == nil {
		t.setWinner(winner)
	}
	return triedAll && finished, err
}

func withFirst(first tuner.Candidate, others []tuner.Candidate) []tuner.Candidate {
	others = slices.DeleteFunc(others, func(c tuner.Candidate) bool { return c == first })
	return append([]tuner.Candidate{first}, others...)
}

// fastest returns up to count of the points that have a time, the fastest first.
func (t *task) fastest(count int) []tuner.Candidate {
	var timed []tuner.Timing
	for _, point := range t.evaluatedPoints() {
		if timing := t.timingOf(point); timing.Rejected == "" {
			timed = append(timed, timing)
		}
	}
	slices.SortStableFunc(timed, func(a, b tuner.Timing) int { return cmp.Compare(a.Median, b.Median) })
	var candidates []tuner.Candidate
	for _, timing := range timed[:min(count, len(timed))] {
		candidates = append(candidates, timing.Candidate())
	}
	return candidates
}

// race times candidates that have a timing against each other. The first wins unless another saves leastGain of its
// time, beyond the noise. The winner is zero if all turn out to be wrong.
func (t *task) race(
	ctx context.Context, entrants []tuner.Candidate, leastGain float64,
) (winner tuner.Candidate, finished bool, err error) {
	// A data race may give the right output at times, so the winner is verified again.
	const confirmations = 3
	compiled, err := t.compileAllAgain(ctx, entrants)
	if err != nil {
		return winner, false, err
	}
	var trial tuner.Trial
	var earlier tuner.Measurement
	runner := runner{task: t, candidates: map[tuner.Candidate]*candidate{}}
	for i, c := range compiled {
		if c.Candidate != entrants[i] || c.obstacle != "" {
			return winner, false, fmt.Errorf("the code of %s has changed since it was timed; use --again", entrants[i])
		}
		defer t.remove(ctx, c)
		if err := t.add(ctx, c); err != nil {
			return winner, false, fmt.Errorf("%s: %w", c.Candidate, err)
		}
		runner.candidates[c.Candidate] = c
		trial.Launches = append(trial.Launches, c.Launch)
		trial.Variants = append(trial.Variants, c.Variant)
		earlier.Timings = append(earlier.Timings, t.timings[keyOf(c.Candidate)])
	}

	r := race.New(&trial, &earlier)
	r.Runner = runner
	r.Rounds = race.KernelRounds
	r.Confirmations = confirmations
	r.LeastGain = leastGain
	r.Exhaustive = t.Exhaustive
	r.Deadline = t.deadline
	r.AfterLaunch = func(float64, bool) error { return nil }
	finished, err = r.Run(ctx)
	for _, timing := range r.Timings() {
		t.keep(timing)
	}
	return r.Winner(), finished, err
}

func (t *task) compileAllAgain(ctx context.Context, timed []tuner.Candidate) ([]*candidate, error) {
	compiled := make([]*candidate, len(timed))
	return compiled, parallel.For(len(timed), func(i int) (err error) {
		compiled[i], err = t.compileAgain(ctx, timed[i])
		return err
	})
}

// A runner runs the candidates of a race in the worker.
type runner struct {
	*task
	candidates map[tuner.Candidate]*candidate
}

func (r runner) Verify(ctx context.Context, e race.Entry) (race.Verification, error) {
	difference, roughTime, err := r.client.Verify(ctx, r.candidates[e.Candidate].launch())
	if difference != "" && e.Candidate == r.reference.Candidate {
		return race.Verification{}, r.referenceError(difference)
	}
	return race.Verification{Difference: difference, RoughTime: roughTime}, r.blame(e, err)
}

func (r runner) Time(ctx context.Context, e race.Entry, expected float64) (float64, error) {
	sample, err := r.client.Time(ctx, r.candidates[e.Candidate].launch(), expected)
	return sample, r.blame(e, err)
}

// blame leaves a fault with the candidate, unless that is the reference.
func (r runner) blame(e race.Entry, err error) error {
	if fault, ok := errors.AsType[worker.Fault](err); ok && e.Candidate == r.reference.Candidate {
		return r.referenceError(string(fault))
	}
	return err
}
