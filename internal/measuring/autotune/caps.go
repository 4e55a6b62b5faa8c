package autotune

import (
	"context"
	"slices"
	"time"

	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

func (t *task) triesCaps() bool { return t.rule.Caps.Exist() && t.rule.Caps.Fixed == 0 }

// evaluateCaps gives a timing to each cap that is worth one for some candidates, and returns those that have a time.
// It reports whether there was time for all.
func (t *task) evaluateCaps(
	ctx context.Context, uncapped []tuner.Candidate,
) (timed []tuner.Candidate, triedAll bool, err error) {
	for _, base := range uncapped {
		capped, err := t.compileCaps(ctx, base)
		if err != nil {
			return nil, false, err
		}
		for _, c := range capped {
			if !t.hasTiming(c) && time.Now().After(t.deadline) {
				return timed, false, nil
			}
			timing, err := t.evaluateOnce(ctx, c)
			if err != nil {
				return nil, false, err
			}
			if timing.Rejected == "" {
				timed = append(timed, timing.Candidate())
			}
		}
	}
	return timed, true, nil
}

// withAdoptedCap names the cap of a winner that is the input's own code, if that was built with one. Without the name,
// tune would tell the next build to drop the cap, and so to run code that was never timed.
func (t *task) withAdoptedCap(ctx context.Context, winner tuner.Candidate) (tuner.Candidate, error) {
	own, err := t.compileAgain(ctx, winner)
	if err != nil || own.obstacle != "" {
		return winner, err
	}
	adopted := own.recipe.AdoptedCap(own.kernel)
	if adopted == 0 {
		return winner, nil
	}
	capped, err := t.compile(ctx, own.recipe.With(own.recipe.Rule, adopted), own.Block)
	if err != nil {
		return winner, err
	}
	timing, err := t.evaluateOnce(ctx, capped)
	if err != nil || timing.Rejected != "" {
		return winner, err
	}
	return timing.Candidate(), nil
}

// evaluateOnce returns a candidate's timing, and makes it first if there is none.
func (t *task) evaluateOnce(ctx context.Context, c *candidate) (tuner.Timing, error) {
	if t.hasTiming(c) {
		return t.timings[keyOf(c.Candidate)], nil
	}
	timing, err := t.evaluate(ctx, c)
	if err != nil {
		return timing, err
	}
	return timing, t.record(timing)
}

// compileCaps returns a candidate with each of the caps that are worth timing, but for those that change nothing.
func (t *task) compileCaps(ctx context.Context, timed tuner.Candidate) ([]*candidate, error) {
	base, err := t.compileAgain(ctx, timed)
	if err != nil || base.obstacle != "" {
		return nil, err
	}
	caps := variants.CapsToTime(t.rule.Caps, t.recipe.Device, base.kernel, &base.Launch)
	capped := make([]*candidate, len(caps))
	err = parallel.For(len(caps), func(i int) (err error) {
		capped[i], err = t.compile(ctx, base.recipe.With(base.recipe.Rule, caps[i]), base.Block)
		return err
	})
	if err != nil {
		return nil, err
	}
	seen := []*occupancy.Kernel{base.kernel}
	return slices.DeleteFunc(capped, func(c *candidate) bool {
		if c.obstacle != "" {
			return false
		}
		isSeen := slices.ContainsFunc(seen, func(k *occupancy.Kernel) bool {
			return k.CodeHash == c.kernel.CodeHash && k.Registers == c.kernel.Registers
		})
		seen = append(seen, c.kernel)
		return isSeen
	}), nil
}
