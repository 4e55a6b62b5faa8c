// Package bench times the launchable blocks of kernels on the GPU at hand. It needs the CUDA driver
// and nothing else.
//
// [Run] times the trials that [tuner.Trials] prepares, and keeps the results in a file that
// [tuner.Tune] can then prefer to its model. [SelfTest] checks that model against the GPU.
package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"time"

	"github.com/launchfit/launchfit/bench/internal/worker"
	"github.com/launchfit/launchfit/internal/basics/atomicfile"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// Options adjust Run. File is required, and so is Worker unless every trial has a command.
type Options struct {
	// File is where the results go. Those that it has already are kept, and unfinished ones resumed.
	File string
	// Worker returns a command that calls [Serve]. It runs the kernels.
	Worker func() *exec.Cmd
	// GPU is the driver's number for the GPU.
	GPU int
	// Flush empties the L2 cache before each timed launch.
	Flush bool
	// Exhaustive gives every block every round, where otherwise clear losers are dropped.
	Exhaustive bool
	// Again ignores the results that the file has for this GPU. A complete one stays until its successor is complete.
	Again bool
	// Budget bounds the whole run, and Limit one launch or command. Zero gives the defaults.
	Budget, Limit time.Duration
	// Progress, if set, is told the rule that is being timed and the share of the run that is done.
	Progress func(rule string, done float64)
}

// The defaults of Options.
const (
	DefaultBudget       = 10 * time.Minute
	DefaultLimit        = 10 * time.Second
	DefaultCommandLimit = 5 * time.Minute
)

const kernelRounds, commandRounds = 25, 7

// An Outcome is what became of one trial.
type Outcome struct {
	tuner.Measurement
	// Model and MaxOccupancy are the blocks that the winner is compared with. The latter may be zero.
	Model, MaxOccupancy occupancy.Dim3
	// Reused says that the file had the complete result already.
	Reused  bool
	Warning string
	// Err says why the trial could not be timed. Others go on without it.
	Err error
}

// Speedup returns how many times as long a block takes as the winner, or 0 if either has no time.
func (o *Outcome) Speedup(over occupancy.Dim3) float64 {
	if other, winner := o.Timing(over), o.Timing(o.Winner); other != nil && winner != nil {
		return other.Median / winner.Median
	}
	return 0
}

// Serve is the worker's side: it runs kernels as in asks, until in ends.
func Serve(in io.Reader, out io.Writer) error { return worker.Serve(&worker.GPU{}, in, out) }

// Run times the trials. If ctx ends, it returns the outcomes so far with the context's error, and
// the file holds every block that was finished.
func Run(ctx context.Context, trials []tuner.Trial, opts Options) ([]Outcome, error) {
	s := session{Options: opts, client: worker.Client{Start: opts.Worker, Limit: cmp.Or(opts.Limit, DefaultLimit)}}
	defer s.client.Close()
	end := time.Now().Add(cmp.Or(opts.Budget, DefaultBudget))
	if err := s.reload(); err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for i := range trials {
		progress := func(done float64) {
			if opts.Progress != nil {
				opts.Progress(trials[i].Subject.Rule, (float64(i)+done)/float64(len(trials)))
			}
		}
		// Most trials need far less than an equal share, so each may take several.
		share := time.Until(end) / time.Duration(max((len(trials)-i+2)/3, min(len(trials)-i, 2)))
		o, err := s.measure(ctx, &trials[i], time.Now().Add(share), progress)
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return outcomes, err
		}
		outcomes = append(outcomes, o)
	}
	return outcomes, nil
}

type session struct {
	Options
	client worker.Client
	stored []tuner.Measurement
	// read describes the file as it was when stored came from it, or went to it.
	read fs.FileInfo
}

// reload reads the file if another run has changed it.
func (s *session) reload() error {
	info, err := os.Stat(s.File)
	if errors.Is(err, fs.ErrNotExist) || err == nil && s.read != nil && os.SameFile(info, s.read) && info.ModTime().Equal(s.read.ModTime()) {
		return nil
	}
	s.read = info
	s.stored, err = tuner.ReadMeasurements(s.File)
	return err
}

func (s *session) save(m tuner.Measurement) error {
	err := s.reload()
	finished := func(old tuner.Measurement) bool { return old.Complete && old.SamePlace(&m) && old.StaleFor(&m) == "" }
	if s.Again && !m.Complete && slices.ContainsFunc(s.stored, finished) {
		return err
	}
	if err == nil {
		s.stored = append(slices.DeleteFunc(s.stored, func(old tuner.Measurement) bool { return old.SamePlace(&m) }), m)
		err = atomicfile.Write(s.File, tuner.FormatMeasurements(s.stored))
	}
	if err == nil {
		s.read, err = os.Stat(s.File)
	}
	return err
}

func (s *session) method(t *tuner.Trial) string {
	how, search := "warm", " race"
	switch {
	case t.Workload.Figure != "":
		how = "figure"
	case len(t.Workload.Command) > 0:
		how = "command"
	case s.Flush:
		how = "flushed"
	}
	if s.Exhaustive {
		search = " sweep"
	}
	return how + search
}

// earlier returns what the file has for a subject, or a measurement with no timings.
func (s *session) earlier(subject *tuner.Measurement) *tuner.Measurement {
	for i := range s.stored {
		if m := &s.stored[i]; !s.Again && m.SamePlace(subject) && m.StaleFor(subject) == "" && m.Method == subject.Method {
			return m
		}
	}
	return subject
}

// settles reports whether a measurement leaves nothing to time. The rule may since have come to
// allow more blocks, or to forbid the winner.
func settles(m *tuner.Measurement, t *tuner.Trial) bool {
	winnerAllowed := m.Winner.IsZero()
	for _, l := range t.Launches {
		if m.Timing(l.Block) == nil {
			return false
		}
		winnerAllowed = winnerAllowed || l.Block == m.Winner
	}
	return m.Complete && winnerAllowed
}

// neverWorked reports whether a command has failed at every block so far. With no reference to show
// that it can work at all, that says more about the command than about the blocks.
func neverWorked(t *tuner.Trial, m *tuner.Measurement) bool {
	return len(t.Workload.Command) > 0 && !slices.ContainsFunc(m.Timings, func(t tuner.Timing) bool { return t.Samples > 0 })
}

// measure times one trial. Its error is about the file; the trial's own is in the outcome.
func (s *session) measure(ctx context.Context, t *tuner.Trial, deadline time.Time, progress func(float64)) (o Outcome, saveErr error) {
	o = Outcome{Measurement: t.Subject, Model: t.Launches[0].Block, MaxOccupancy: t.MaxOccupancy}
	o.Method = s.method(t)
	earlier := s.earlier(&o.Measurement)
	if settles(earlier, t) {
		o.Measurement, o.Reused = *earlier, true
		return o, nil
	}
	if time.Now().After(deadline) {
		o.Measurement = *earlier
		return o, nil
	}
	r := newRace(t, earlier)
	r.exhaustive, r.deadline = s.Exhaustive, deadline
	progress(0)
	if o.Warning, o.Err = s.equip(ctx, r, t); o.Err != nil {
		return o, nil
	}
	saved, hadWinner := time.Now(), !earlier.Winner.IsZero()
	save := func() error {
		// An interrupt must not take away a winner that the file has.
		if o.Timings = r.timings(); hadWinner {
			o.Winner = r.winner()
		}
		if !neverWorked(t, &o.Measurement) {
			saveErr = s.save(o.Measurement)
		}
		saved = time.Now()
		return saveErr
	}
	r.step = func(done float64, urgent bool) error {
		const saveEvery = time.Second
		if progress(done); urgent || time.Since(saved) > saveEvery {
			return save()
		}
		return nil
	}
	if o.Complete, o.Err = r.run(ctx); o.Err == nil {
		o.Winner = r.winner()
	} else if ctx.Err() == nil {
		return o, saveErr // Its verdicts may rest on a bad reference.
	}
	if saveErr = save(); o.Err == nil && len(o.Timings) > 0 && neverWorked(t, &o.Measurement) {
		o.Err = errors.New("the command failed at every block that was tried, so nothing is recorded")
	}
	return o, saveErr
}

// equip gives a race its runner.
func (s *session) equip(ctx context.Context, r *race, t *tuner.Trial) (warning string, err error) {
	if len(t.Workload.Command) > 0 {
		r.runner, r.rounds = commandRunner{t, s.GPU, cmp.Or(s.Limit, DefaultCommandLimit)}, commandRounds
		return "", nil
	}
	if t.Code == nil {
		return "", fmt.Errorf("there is no code of %s that can be loaded on its own; build a cubin for this GPU", t.Kernel.Name)
	}
	runner := kernelRunner{&s.client, t.Reference.Block}
	r.runner, r.rounds = runner, kernelRounds
	warning, err = s.client.Load(ctx, &worker.Job{GPU: s.GPU, Code: t.Code, Symbol: t.Kernel.Symbol, Workload: t.Workload, Reference: t.Reference, Flush: s.Flush})
	if err == nil {
		_, _, err = runner.verify(ctx, &t.Reference) // Shows whether the output repeats at all.
	}
	return warning, err
}
