package autotune

import (
	"cmp"
	"context"
	"os/exec"
	"time"

	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/measuring/race"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/tuner"
)

// Options adjust Run. bench.Options documents the fields that it has too.
type Options struct {
	File                     string
	Worker                   func() *exec.Cmd
	GPU                      int
	Flush, Exhaustive, Again bool
	// Budget bounds the whole run, and Limit one launch, which must be positive.
	Budget, Limit time.Duration

	// Evaluations is the most points of each rule to evaluate, with those of earlier runs and those that fail.
	// Zero leaves it to the budget.
	Evaluations int
	// Seed fixes the random choices of the search.
	Seed uint64
	// Progress, if set, is called after each evaluation.
	Progress func(Progress)
}

// Progress says how far a run is.
type Progress struct {
	Rule string
	// Done is the share of the whole run.
	Done float64
	// Evaluated counts the rule's points so far, and Planned those that the run is to reach if there is time.
	Evaluated, Planned int
	// Best is the rule's lowest time so far in microseconds, or 0.
	Best float64
}

// An Outcome is what became of one rule.
type Outcome struct {
	tuner.Measurement
	// Authors is the author's own variant at its block. It is zero if that cannot run on the GPU.
	Authors tuner.Candidate
	// Points is the size of the rule's space, or of a sample of it. Evaluated counts those that have a timing.
	// Caps on registers that were tried on the best of them are not counted.
	Points, Evaluated int
	IsSample          bool
	// ChoosesBlock is true if the block is searched too, and does not follow from the parameters.
	ChoosesBlock bool
	// Reused says that the file had the complete result already.
	Reused   bool
	Warnings []string
	// Err says why the rule could not be timed. Others go on without it.
	Err error
}

// Times returns the microseconds of the author's variant and of the winner. Each is 0 if it has none.
func (o *Outcome) Times() (authors, winner float64) {
	medianOf := func(c tuner.Candidate) float64 {
		if timing := o.TimingOf(c); timing != nil {
			return timing.Median
		}
		return 0
	}
	return medianOf(o.Authors), medianOf(o.Best())
}

// A run is what the tasks of one call of Run share.
type run struct {
	Options
	maker  *variants.Maker
	file   *race.File
	client *worker.Client
}

// Run measures the rules. If ctx ends, the file holds every evaluation that was finished, and the error is the
// context's.
func Run(ctx context.Context, rules []*Rule, opts Options) ([]Outcome, error) {
	end := time.Now().Add(opts.Budget)
	file, err := race.OpenFile(opts.File, opts.Again)
	if err != nil {
		return nil, err
	}
	r := &run{
		Options: opts,
		maker:   variants.NewMaker(ctx),
		file:    file,
		client:  &worker.Client{Start: opts.Worker, Limit: opts.Limit},
	}
	defer r.client.Close()

	var outcomes []Outcome
	for i, rule := range rules {
		// A search takes all the time that it gets, so the rules that are left get equal shares.
		t := newTask(r, rule, time.Until(end)/time.Duration(len(rules)-i))
		t.progress = func(p Progress) {
			p.Done = (float64(i) + p.Done) / float64(len(rules))
			if opts.Progress != nil {
				opts.Progress(p)
			}
		}
		t.outcome.Err = t.measure(ctx)
		if err := cmp.Or(ctx.Err(), t.saveErr); err != nil {
			return nil, err
		}
		outcomes = append(outcomes, t.outcome)
	}
	return outcomes, nil
}
