package check

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// An Outcome sums up a result, for a build that is to stop on it. Larger values are worse.
type Outcome int

// The outcomes.
const (
	Sound    Outcome = iota // Everything launches, and nothing was taken on trust.
	Warned                  // There are warnings.
	Doubtful                // The result rests on unknowns or assumptions.
	Failing                 // Something will fail on a device.
)

// Passes is the policy of --strict. Without it only a certain failure stops a build, and with it any doubt does.
func (o Outcome) Passes(strict bool) bool { return o == Sound || !strict && o != Failing }

// Outcome sums up the report.
func (r *Report) Outcome() Outcome {
	outcome := max(OutcomeOfLaunches(r.Launches()), OutcomeOfSites(r.Found()))
	for _, d := range r.Devices {
		if d.Missing > 0 {
			return Failing
		}
		if d.Verdict == devices.LoadUnknown || len(d.Assumptions) > 0 {
			outcome = max(outcome, Doubtful)
		}
	}
	if len(r.Warnings) > 0 {
		return max(outcome, Warned)
	}
	return outcome
}

// OutcomeOfLaunches sums up the verdicts on some launches.
func OutcomeOfLaunches(launches []*Launch) Outcome {
	outcome := Sound
	for _, l := range launches {
		if l.Verdict == occupancy.Fails {
			return Failing
		}
		if l.Verdict == occupancy.Unknown || len(l.Assumptions) > 0 {
			outcome = Doubtful
		}
	}
	return outcome
}

// OutcomeOfSites sums up the verdicts on some sites. The user did not ask about any one of them, so neither a gap
// nor what is assumed about a passing site is a doubt.
func OutcomeOfSites(found []*Launch) Outcome {
	outcome := Sound
	for _, l := range found {
		if l.Verdict == occupancy.Fails {
			return Failing
		}
		if l.Verdict == occupancy.Unknown && l.Gap == NoGap {
			outcome = Doubtful
		}
	}
	return outcome
}

// OutcomeOfPicks sums up a tuning result, with the warnings about its inputs. Its advisories do not count.
func OutcomeOfPicks(r *tuner.Result, inputWarnings []string) Outcome {
	// Thrust's and CUB's kernels get no block, so what is assumed about them harms nothing.
	restsOnAssumptions := func(p tuner.Pick) bool { return len(p.Assumptions) > 0 && !p.Library }
	switch {
	case len(r.Failures) > 0:
		return Failing
	case slices.ContainsFunc(r.Picks, restsOnAssumptions):
		return Doubtful
	case len(r.Warnings) > 0 || len(inputWarnings) > 0:
		return Warned
	}
	return Sound
}
