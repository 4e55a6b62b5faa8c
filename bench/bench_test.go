package bench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/bench/internal/worker"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// The blocks at which fakeGPU misbehaves. At any other, a launch takes a microsecond for each thread.
const faults, crashes, hangs, differs = 1, 2, 3, 4

type fakeGPU struct{ hasReference bool }

func (g *fakeGPU) Load(job *worker.Job) error {
	if g.hasReference = false; string(job.Code) != "code" {
		return errors.New("CUDA_ERROR_INVALID_IMAGE")
	}
	return nil
}

func (g *fakeGPU) Verify(l *occupancy.Launch) (difference string, microseconds float64, err error) {
	if g.hasReference && l.Block[0] == differs {
		difference = "argument 1 differs"
	}
	g.hasReference = true
	microseconds, err = g.Time(l, 0)
	return difference, microseconds, err
}

func (g *fakeGPU) Time(l *occupancy.Launch, _ float64) (float64, error) {
	fmt.Print("a kernel's printf, with no end of line")
	switch l.Block[0] {
	case faults:
		return 0, errors.New("CUDA_ERROR_ILLEGAL_ADDRESS")
	case crashes:
		os.Exit(3)
	case hangs:
		time.Sleep(time.Hour)
	}
	return float64(l.Block[0]), nil
}

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != "worker" {
		m.Run()
	} else if err := worker.Serve(&fakeGPU{}, os.Stdin, os.Stdout); err != nil {
		panic(err)
	}
}

func options(t *testing.T) Options {
	self := testenv.Must(os.Executable())
	return Options{File: filepath.Join(t.TempDir(), tuner.MeasurementsName), Limit: time.Minute, Worker: func() *exec.Cmd { return exec.Command(self, "worker") }}
}

// kernelTrial has its first block as the reference.
func kernelTrial(threads ...int64) tuner.Trial {
	t := trialOf(threads...)
	t.Code, t.Reference = []byte("code"), t.Launches[0]
	return t
}

func runOne(t *testing.T, trial tuner.Trial, opts Options) Outcome {
	t.Helper()
	outcomes, err := Run(t.Context(), []tuner.Trial{trial}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes[0]
}

// interrupt runs a trial until a number of launches are done, and returns what the file then has.
func interrupt(t *testing.T, trial tuner.Trial, opts Options, launches int) tuner.Measurement {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	opts.Progress = func(string, float64) {
		if launches--; launches < 0 {
			cancel()
		}
	}
	if _, err := Run(ctx, []tuner.Trial{trial}, opts); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	return testenv.Must(tuner.ReadMeasurements(opts.File))[0]
}

func TestAFaultACrashAndAHangEachCostOneBlock(t *testing.T) {
	opts := options(t)
	opts.Limit = 2 * time.Second
	o := runOne(t, kernelTrial(256, faults, 128, crashes, hangs, differs, 64), opts)
	if o.Err != nil || !o.Complete || o.Winner != row(64) || o.Speedup(o.Model) != 4 || o.Speedup(row(faults)) != 0 {
		t.Fatalf("%+v", o)
	}
	for threads, want := range map[int64]string{
		faults: "CUDA_ERROR_ILLEGAL_ADDRESS", crashes: "it crashed the worker", hangs: "it did not finish within 2s", differs: "argument 1 differs", 128: "", 256: "",
	} {
		if got := o.Timing(row(threads)).Rejected; got != want {
			t.Errorf("%d threads: %q, want %q", threads, got, want)
		}
	}
	if stored := testenv.Must(tuner.ReadMeasurements(opts.File)); !reflect.DeepEqual(stored, []tuner.Measurement{o.Measurement}) {
		t.Errorf("the file has %+v", stored)
	}
}

func TestATrialThatCannotBeTimedStopsNoOther(t *testing.T) {
	trials := []tuner.Trial{kernelTrial(faults, 64), kernelTrial(differs, 64), kernelTrial(64), trialOf(64), kernelTrial(64)}
	trials[2].Code, trials[4].Subject.Rule = []byte("junk"), "sound"
	opts := options(t)
	outcomes := testenv.Must(Run(t.Context(), trials, opts))
	for i, want := range []string{
		"the kernel does not run at its reference block: CUDA_ERROR_ILLEGAL_ADDRESS", "two runs at the reference block disagree",
		"cannot load the kernel and its arguments: CUDA_ERROR_INVALID_IMAGE", "there is no code of blur", "<nil>",
	} {
		if got := fmt.Sprint(outcomes[i].Err); !strings.HasPrefix(got, want) {
			t.Errorf("trial %d: %s; want %s", i, got, want)
		}
	}
	if stored := testenv.Must(tuner.ReadMeasurements(opts.File)); len(stored) != 1 || stored[0].Rule != "sound" {
		t.Errorf("the file has %+v", stored)
	}
}

func TestWhenAResultIsReused(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*tuner.Trial, *Options)
		reused bool
		winner int64
	}{
		"no change":        {func(*tuner.Trial, *Options) {}, true, 64},
		"a loser is gone":  {func(t *tuner.Trial, _ *Options) { *t = kernelTrial(256, 64) }, true, 64},
		"a winner is gone": {func(t *tuner.Trial, _ *Options) { *t = kernelTrial(256, 128) }, false, 128},
		"a new block":      {func(t *tuner.Trial, _ *Options) { *t = kernelTrial(256, 128, 64, 32) }, false, 32},
		"new code":         {func(t *tuner.Trial, _ *Options) { t.Subject.Code = "new" }, false, 64},
		"again":            {func(_ *tuner.Trial, o *Options) { o.Again = true }, false, 64},
		"flushed":          {func(_ *tuner.Trial, o *Options) { o.Flush = true }, false, 64},
		"exhaustive":       {func(_ *tuner.Trial, o *Options) { o.Exhaustive = true }, false, 64},
	} {
		trial, opts := kernelTrial(256, 128, 64), options(t)
		runOne(t, trial, opts)
		c.change(&trial, &opts)
		o := runOne(t, trial, opts)
		if stored := testenv.Must(tuner.ReadMeasurements(opts.File)); o.Reused != c.reused || o.Winner != row(c.winner) || len(stored) != 1 || stored[0].Winner != o.Winner {
			t.Errorf("%s: %+v, and the file has %+v", name, o, stored)
		}
	}
}

func TestResultsOfOtherGPUsAreKept(t *testing.T) {
	trial, opts := kernelTrial(256, 64), options(t)
	runOne(t, trial, opts)
	trial.Subject.SMs++
	if o := runOne(t, trial, opts); o.Reused || len(testenv.Must(tuner.ReadMeasurements(opts.File))) != 2 {
		t.Errorf("%+v", o)
	}
}

func TestAnInterruptedRunResumes(t *testing.T) {
	trial, opts := kernelTrial(256, faults, 128, 64), options(t)
	if m := interrupt(t, trial, opts, 3); m.Complete || len(m.Timings) != 3 {
		t.Fatalf("%+v", m)
	}
	workers, start := 0, opts.Worker
	opts.Worker = func() *exec.Cmd { workers++; return start() }
	// Running the faulty block again would cost a second worker.
	if o := runOne(t, trial, opts); !o.Complete || o.Winner != row(64) || o.Timing(row(faults)).Rejected == "" || workers != 1 {
		t.Errorf("%d workers: %+v", workers, o)
	}
}

func TestAnInterruptLosesNoWinner(t *testing.T) {
	trial, opts := kernelTrial(256, 64), options(t)
	finished := runOne(t, trial, opts).Measurement
	opts.Again = true
	if m := interrupt(t, trial, opts, 1); !reflect.DeepEqual(m, finished) {
		t.Errorf("when measuring again: %+v", m)
	}
	opts.Again = false
	if m := interrupt(t, kernelTrial(256, 64, 128, 512), opts, 1); m.Complete || m.Winner != row(64) {
		t.Errorf("when measuring more blocks: %+v", m)
	}
}

func TestASpentBudgetLeavesTrialsUnfinished(t *testing.T) {
	opts := options(t)
	opts.Budget = time.Nanosecond
	if o := runOne(t, kernelTrial(256, 64), opts); o.Complete || o.Err != nil || o.Timing(row(64)) != nil {
		t.Errorf("%+v", o)
	}
}

func TestAFileThatCannotBeReadIsNotOverwritten(t *testing.T) {
	const conflict = "<<<<<<< HEAD\n"
	opts := options(t)
	testenv.Write(t, filepath.Dir(opts.File), tuner.MeasurementsName, conflict)
	if _, err := Run(t.Context(), []tuner.Trial{kernelTrial(64)}, opts); err == nil || string(testenv.Read(t, opts.File)) != conflict {
		t.Error(err)
	}
}
