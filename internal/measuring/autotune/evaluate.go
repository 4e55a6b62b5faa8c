package autotune

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/launchfit/launchfit/internal/measuring/race"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/tuner"
)

// farSlower is how many times as long as the best a launch may take before it is stopped.
const farSlower = 50

// margins holds the share by which a candidate may trail the best and get another sample: after its first run, which
// has no warm-up, and after each sample. The final race tells the close ones apart.
var margins = []float64{0.5, 0.2, 0.1, 0.05, 0.05}

// add loads a candidate's code, unless it is the input's own. A worker.Fault says that it does not load.
func (t *task) add(ctx context.Context, c *candidate) error {
	if key := c.launch().Variant; key != "" {
		return t.client.AddVariant(ctx, key, c.code)
	}
	return nil
}

func (t *task) remove(ctx context.Context, c *candidate) {
	t.client.RemoveVariant(ctx, c.launch().Variant)
}

// evaluate verifies a candidate and times it briefly. The error is for what is not the candidate's fault.
func (t *task) evaluate(ctx context.Context, c *candidate) (tuner.Timing, error) {
	if c.obstacle != "" {
		return withoutVerdict(c, c.obstacle), nil
	}
	defer t.remove(ctx, c)
	err := t.add(ctx, c)
	if fault, ok := errors.AsType[worker.Fault](err); ok {
		return withoutVerdict(c, string(fault)), nil
	}
	if err != nil {
		return tuner.Timing{}, err
	}

	launch := c.launch()
	launch.Limit = t.limitFor(c)
	reason, roughTime, err := t.client.Verify(ctx, launch)
	var samples []float64
	if err == nil && reason == "" {
		samples, err = t.sample(ctx, c, roughTime)
	}
	if fault, ok := errors.AsType[worker.Fault](err); ok {
		reason = string(fault)
	} else if err != nil {
		return tuner.Timing{}, err
	}

	switch {
	case reason == "":
		return race.TimingOf(c.Candidate, samples), nil
	case c.Candidate == t.reference.Candidate:
		return tuner.Timing{}, t.referenceError(reason)
	case measurements.CauseOf(reason) == measurements.Hung && t.mayBeOnlySlow(c, launch.Limit):
		return withoutVerdict(c, measurements.WasStopped+launch.Limit.String()), nil
	}
	return tuner.Timing{Block: c.Block, Variant: c.Variant, Rejected: reason}, nil
}

// withoutVerdict returns the rejection of a candidate that is not known to be right or wrong. It has no code, by
// which tune knows that it says nothing about the other variants.
func withoutVerdict(c *candidate, reason string) tuner.Timing {
	return tuner.Timing{Block: c.Block, Variant: tuner.Variant{Params: c.Variant.Params}, Rejected: reason}
}

// canBeStopped reports whether a candidate can be recorded without a verdict. With neither parameters nor code it
// would be taken for the input's own code.
func canBeStopped(c *candidate) bool { return c.Variant.Params != tuner.Params{} }

// limitFor returns the time that a candidate's first run may take.
func (t *task) limitFor(c *candidate) time.Duration {
	const (
		least = 2 * time.Second
		// Verifying also restores and compares the buffers, and may run the reference again.
		slack = 4
	)
	if t.Exhaustive || t.best == 0 || !canBeStopped(c) {
		return t.Limit
	}
	needed := farSlower*microseconds(t.best) + slack*t.referenceElapsed
	return min(t.Limit, max(least, needed.Round(time.Second)))
}

// mayBeOnlySlow reports whether a candidate that has not finished within a limit may have done so in the end. Only one
// that had all of --timeout, and that far longer than the best needs, is taken to hang.
func (t *task) mayBeOnlySlow(c *candidate, limit time.Duration) bool {
	return canBeStopped(c) && (limit < t.Limit || limit < farSlower*microseconds(t.best))
}

// sample times a candidate for as long as it may be among the best. It returns at least one time.
func (t *task) sample(ctx context.Context, c *candidate, roughTime float64) ([]float64, error) {
	// A short launch gets one sample in any case, which costs nothing beside its compilation.
	const shortMicroseconds = 5000
	var samples []float64
	fastest := roughTime
	for _, margin := range margins {
		isCheapFirst := len(samples) == 0 && roughTime < shortMicroseconds
		trailsBest := t.best > 0 && fastest > t.best*(1+margin)
		if trailsBest && !isCheapFirst && !t.Exhaustive {
			break
		}
		sample, err := t.client.Time(ctx, c.launch(), fastest)
		if err != nil {
			return nil, err
		}
		samples = append(samples, sample)
		fastest = slices.Min(samples)
	}
	if samples == nil {
		return []float64{roughTime}, nil
	}
	return samples, nil
}
