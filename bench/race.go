package bench

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/launchfit/launchfit/bench/internal/worker"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A candidateLaunch is a candidate with the grid and the dynamic shared memory that its rule gives it.
type candidateLaunch struct {
	tuner.Candidate
	launch occupancy.Launch
}

// A runner runs one trial's candidates. Its times are in microseconds, or in the unit that a command
// prints. A worker.Fault is held against the candidate; any other error ends the trial.
type runner interface {
	verify(ctx context.Context, c candidateLaunch) (verification, error)
	// time takes one sample, given roughly what it will be.
	time(ctx context.Context, c candidateLaunch, expected float64) (float64, error)
}

// A verification is the result of a candidate's first run.
type verification struct {
	// difference says how the output differs from the reference's. It is empty if they agree.
	difference string
	// roughTime comes from one run with no warm-up.
	roughTime float64
}

// An entrant is a candidate in a race.
type entrant struct {
	candidateLaunch
	// baseline marks a candidate that the winner is compared with, which therefore gets enough samples.
	baseline bool

	// roughTime is 0 until the candidate is verified.
	roughTime float64
	// samples are those of this run's rounds.
	samples []float64
	// timing sums up the samples. Before the first, it holds the rough time or an earlier run's result.
	timing tuner.Timing
	// out is true if the entrant gets no more samples: it was rejected, is too slow, or was never verified.
	out bool
}

func (e *entrant) reject(reason string) {
	e.timing = tuner.Timing{Block: e.Block, Variant: e.Variant, Rejected: reason}
	e.samples = nil
	e.out = true
}

// setTiming replaces the timing with that of the given samples.
func (e *entrant) setTiming(samples ...float64) {
	s := summarise(samples)
	e.timing = tuner.Timing{
		Block:   e.Block,
		Variant: e.Variant,
		Samples: len(samples),
		Median:  s.median,
		Low:     s.low,
		High:    s.high,
	}
}

// hasTime reports whether the candidate is known to be correct, and has at least a rough time.
func (e *entrant) hasTime() bool { return e.timing.Samples > 0 }

// A race verifies candidates, times them in shuffled rounds, and drops those that are clearly slower as it goes.
type race struct {
	runner runner
	// The first of the entrants is the model's pick.
	entrants []*entrant
	rounds   int
	// exhaustive drops nobody for being slow.
	exhaustive bool
	deadline   time.Time
	// afterLaunch is told the share of the race that is done, and whether the launch faulted. An error ends the race.
	afterLaunch func(done float64, faulted bool) error
}

// verifyShare is the share of a race's time, and of its progress, that verification gets.
const verifyShare = 0.6

// newRace returns a race that does not verify again what an earlier measurement has timed or rejected.
func newRace(t *tuner.Trial, earlier *tuner.Measurement) *race {
	baselines := []tuner.Candidate{t.Candidate(0), {Block: t.MaxOccupancy}, {Block: t.Flat}}
	r := &race{}
	for i, launch := range t.Launches {
		candidate := t.Candidate(i)
		e := &entrant{
			candidateLaunch: candidateLaunch{Candidate: candidate, launch: launch},
			baseline:        slices.Contains(baselines, candidate),
		}
		if known := earlier.TimingOf(candidate); known != nil {
			e.timing = *known
			e.roughTime = known.Median
			e.out = known.Rejected != ""
		}
		r.entrants = append(r.entrants, e)
	}
	return r
}

// run reports whether the race ended before its deadline.
func (r *race) run(ctx context.Context) (complete bool, err error) {
	verifiedAll, err := r.verifyEntrants(ctx)
	if err != nil {
		return false, err
	}
	r.dropByRoughTime()

	// Shuffling spreads a drift in the GPU's clock over all entrants. The seed makes a run repeatable.
	shuffler := rand.New(rand.NewPCG(1, 1))
	for round := range r.rounds {
		field := r.stillIn()
		shuffler.Shuffle(len(field), func(i, j int) { field[i], field[j] = field[j], field[i] })
		done := verifyShare + (1-verifyShare)*float64(round)/float64(r.rounds)
		for _, e := range field {
			if time.Now().After(r.deadline) {
				return false, nil
			}
			launchErr := r.takeSample(ctx, e)
			if err := r.finishLaunch(e, launchErr, done); err != nil {
				return false, err
			}
		}
		r.dropLosers(round)
	}
	return verifiedAll, nil
}

// verifyEntrants reports whether there was time for all of them. Baselines are verified in any case.
func (r *race) verifyEntrants(ctx context.Context) (verifiedAll bool, err error) {
	stop := time.Now().Add(time.Duration(verifyShare * float64(time.Until(r.deadline))))
	verifiedAll = true
	for i, e := range r.entrants {
		if e.roughTime > 0 || e.out {
			continue
		}
		if time.Now().After(stop) && !e.baseline {
			e.out = true
			verifiedAll = false
			continue
		}
		launchErr := r.verify(ctx, e)
		done := verifyShare * float64(i+1) / float64(len(r.entrants))
		if err := r.finishLaunch(e, launchErr, done); err != nil {
			return false, err
		}
	}
	return verifiedAll, nil
}

func (r *race) verify(ctx context.Context, e *entrant) error {
	v, err := r.runner.verify(ctx, e.candidateLaunch)
	if err != nil {
		return err
	}
	if v.difference != "" {
		e.reject(v.difference)
		return nil
	}
	e.roughTime = v.roughTime
	e.setTiming(v.roughTime)
	return nil
}

func (r *race) takeSample(ctx context.Context, e *entrant) error {
	sample, err := r.runner.time(ctx, e.candidateLaunch, e.timing.Median)
	if err != nil {
		return err
	}
	e.samples = append(e.samples, sample)
	e.setTiming(e.samples...)
	return nil
}

// finishLaunch turns a fault into a rejection, and reports progress. It returns any other error.
func (r *race) finishLaunch(e *entrant, launchErr error, done float64) error {
	fault, faulted := errors.AsType[worker.Fault](launchErr)
	if launchErr != nil && !faulted {
		return launchErr
	}
	if faulted {
		if e == r.leader() {
			r.readmitLosers()
		}
		e.reject(string(fault))
	}
	return r.afterLaunch(done, faulted)
}
