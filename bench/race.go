package bench

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/launchfit/launchfit/bench/internal/worker"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A runner runs one trial's launches. A worker.Fault is held against the launch; any other error ends the trial.
type runner interface {
	// verify says how a launch's output differs from the reference's, and roughly how long it takes.
	verify(ctx context.Context, l *occupancy.Launch) (difference string, rough float64, err error)
	time(ctx context.Context, l *occupancy.Launch, rough float64) (float64, error)
}

// An entrant is a launch in a race.
type entrant struct {
	launch  *occupancy.Launch
	timing  tuner.Timing
	rough   float64 // Is 0 until the launch is verified.
	samples []float64
	// baseline marks a block that the result is compared with, which therefore gets enough samples.
	baseline, out bool
}

func (e *entrant) reject(reason string) {
	e.timing, e.samples, e.out = tuner.Timing{Block: e.launch.Block, Rejected: reason}, nil, true
}

func (e *entrant) record(samples ...float64) {
	s := summarise(samples)
	e.timing.Samples, e.timing.Median, e.timing.Low, e.timing.High = len(samples), s.median, s.low, s.high
}

// A race times launches in shuffled rounds, and drops those that are clearly slower as it goes.
type race struct {
	runner
	entrants   []*entrant // The first is the model's pick.
	rounds     int
	exhaustive bool
	deadline   time.Time
	// step is called after each launch with the share of the work that is done. urgent says that a
	// finding has just cost a worker, and is worth saving at once.
	step func(done float64, urgent bool) error
}

// The share by which a launch may trail the leader after one, two, three and more rounds. Samples of
// one launch differ by about a percent, and the rough time of its verification by more.
var margins = []float64{0.10, 0.05, 0.03, 0.02}

const (
	roughMargin, roughSlack = 0.5, 10 // A share, and microseconds.
	finalists               = 8
	baselineSamples         = 5
	// worthwhile is the least gain for which the model's pick is given up.
	worthwhile = 0.003
)

func newRace(t *tuner.Trial, earlier *tuner.Measurement) *race {
	r := &race{}
	for i := range t.Launches {
		block := t.Launches[i].Block
		e := &entrant{launch: &t.Launches[i], timing: tuner.Timing{Block: block}, baseline: i == 0 || block == t.MaxOccupancy || block == t.Flat}
		if known := earlier.Timing(block); known != nil {
			e.timing, e.rough, e.out = *known, known.Median, known.Rejected != ""
		}
		r.entrants = append(r.entrants, e)
	}
	return r
}

// run reports whether the race ended before its deadline.
func (r *race) run(ctx context.Context) (complete bool, err error) {
	const verifyShare = 0.6
	stopVerifying := time.Now().Add(time.Duration(verifyShare * float64(time.Until(r.deadline))))
	complete = true
	for i, e := range r.entrants {
		if e.rough > 0 || e.out {
			continue
		}
		if time.Now().After(stopVerifying) && !e.baseline {
			complete, e.out = false, true
			continue
		}
		difference, rough, err := r.verify(ctx, e.launch)
		if e.rough = rough; err == nil && difference == "" {
			e.record(rough)
		} else if err == nil {
			e.reject(difference)
		}
		if err := r.settle(e, err, verifyShare*float64(i+1)/float64(len(r.entrants))); err != nil {
			return false, err
		}
	}
	r.dropByRoughTime()

	shuffle := rand.New(rand.NewPCG(1, 1))
	for round := range r.rounds {
		field := slices.DeleteFunc(slices.Clone(r.entrants), func(e *entrant) bool { return e.out })
		shuffle.Shuffle(len(field), func(i, j int) { field[i], field[j] = field[j], field[i] })
		for _, e := range field {
			if time.Now().After(r.deadline) {
				return false, nil
			}
			sample, err := r.time(ctx, e.launch, e.timing.Median)
			if err == nil {
				e.samples = append(e.samples, sample)
				e.record(e.samples...)
			}
			if err := r.settle(e, err, verifyShare+(1-verifyShare)*float64(round)/float64(r.rounds)); err != nil {
				return false, err
			}
		}
		r.dropLosers(round)
	}
	return complete, nil
}

// settle turns a fault into a rejection, and reports progress.
func (r *race) settle(e *entrant, err error, done float64) error {
	fault, faulted := errors.AsType[worker.Fault](err)
	if faulted {
		if field := r.standings(); len(field) > 0 && field[0] == e {
			r.readmit()
		}
		e.reject(string(fault))
	} else if err != nil {
		return err
	}
	return r.step(done, faulted)
}

// readmit brings back those that were dropped, for when the leader that they lost to has faulted.
func (r *race) readmit() {
	for _, e := range r.entrants {
		e.out = e.out && e.timing.Samples == 0
	}
}

// standings returns the entrants that are still in, fastest first.
func (r *race) standings() []*entrant {
	field := slices.DeleteFunc(slices.Clone(r.entrants), func(e *entrant) bool { return e.out || e.timing.Samples == 0 })
	slices.SortStableFunc(field, func(a, b *entrant) int { return cmp.Compare(a.timing.Median, b.timing.Median) })
	return field
}

func (r *race) dropByRoughTime() {
	field := r.standings()
	for _, e := range field {
		e.out = !r.exhaustive && !e.baseline && e.rough > field[0].rough*(1+roughMargin)+roughSlack
	}
}

func (r *race) dropLosers(round int) {
	if r.exhaustive {
		return
	}
	field := r.standings()
	for place, e := range field {
		// Its best sample is held against the leader's usual one, so one disturbed sample drops nobody for long.
		trails := e.timing.Low > field[0].timing.Median*(1+margins[min(round, len(margins)-1)])
		crowdedOut := round >= 1 && place >= finalists<<max(3-round, 0) && e != r.entrants[0]
		e.out = (trails || crowdedOut) && (!e.baseline || len(e.samples) >= baselineSamples)
	}
}

// winner returns the fastest launch, or the model's pick if that is no slower beyond the noise.
func (r *race) winner() occupancy.Dim3 {
	field := r.standings()
	if len(field) == 0 {
		return occupancy.Dim3{}
	}
	best, model := field[0], r.entrants[0]
	withinNoise := best.timing.Median > model.timing.Median*(1-worthwhile) ||
		!clearlyFaster(best.samples, model.samples) && best.timing.High > model.timing.Low*(1-margins[0])
	if model.timing.Samples > 0 && withinNoise {
		return model.launch.Block
	}
	return best.launch.Block
}

func (r *race) timings() []tuner.Timing {
	var all []tuner.Timing
	for _, e := range r.entrants {
		if e.timing.Samples > 0 || e.timing.Rejected != "" {
			all = append(all, e.timing)
		}
	}
	slices.SortFunc(all, func(a, b tuner.Timing) int { return slices.Compare(a.Block[:], b.Block[:]) })
	return all
}
