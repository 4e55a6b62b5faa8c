package bench

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/tuner"
)

func runOne(t *testing.T, trial tuner.Trial, opts Options) Outcome {
	t.Helper()
	outcomes, err := Run(t.Context(), []tuner.Trial{trial}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return outcomes[0]
}

func stored(opts Options) []tuner.Measurement { return testenv.Must(tuner.ReadMeasurements(opts.File)) }

// interrupt runs a trial until a number of launches are done, and returns what the file then has.
func interrupt(t *testing.T, trial tuner.Trial, opts Options, launches int) tuner.Measurement {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	// Progress is called once before the first launch, and then after each.
	opts.Progress = func(string, float64) {
		if launches == 0 {
			cancel()
		}
		launches--
	}
	if _, err := Run(ctx, []tuner.Trial{trial}, opts); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	return stored(opts)[0]
}

func TestWrongOutputAFaultACrashAndAHangEachCostOneBlock(t *testing.T) {
	opts := options(t)
	opts.Limit = 2 * time.Second
	o := runOne(t, kernelTrial(256, faults, spoilsInput, 128, crashes, hangs, differs, 64), opts)
	if o.Err != nil || o.Warning != "" || !o.Complete || o.Winner != row(64) {
		t.Fatalf("%+v", o)
	}
	if o.Timing(o.Winner).Median != 64 || o.Speedup(o.Model) != 4 || o.Speedup(row(faults)) != 0 {
		t.Errorf("%+v", o)
	}
	for threads, want := range map[int64]string{
		faults:      "CUDA_ERROR_ILLEGAL_ADDRESS",
		crashes:     "it crashed the worker",
		hangs:       "it did not finish within 2s",
		differs:     "argument 1 differs from the reference's in 1 place",
		spoilsInput: "argument 2 differs from the reference's in 1 place",
		128:         "",
		256:         "",
	} {
		if got := o.Timing(row(threads)).Rejected; got != want {
			t.Errorf("%d threads: %q, want %q", threads, got, want)
		}
	}
	if all := stored(opts); !reflect.DeepEqual(all, []tuner.Measurement{o.Measurement}) {
		t.Errorf("the file has %+v", all)
	}
}

func TestTheBenchTableReachesTheWorker(t *testing.T) {
	// At this block one element is -1, where the reference has between 2 and 4.
	for name, adjust := range map[string]func(*tuner.Workload){
		"abs_tolerance": func(w *tuner.Workload) { w.AbsTolerance = 5 },
		"tolerance":     func(w *tuner.Workload) { w.Tolerance = 1.5 },
		"compare":       func(w *tuner.Workload) { w.Args[0].Unchecked = true },
	} {
		trial := kernelTrial(256, differs)
		adjust(&trial.Workload)
		o := runOne(t, trial, options(t))
		warned := strings.Contains(o.Warning, "wrong output cannot be noticed")
		if o.Winner != row(differs) || warned != (name == "compare") {
			t.Errorf("%s: %+v", name, o)
		}
	}
}

func TestATrialThatCannotBeTimedStopsNoOther(t *testing.T) {
	junk := kernelTrial(64)
	junk.Code = []byte("junk")
	sound := kernelTrial(64)
	sound.Subject.Rule = "sound"
	opts := options(t)
	trials := []tuner.Trial{kernelTrial(faults, 64), kernelTrial(neverRepeats, 64), junk, trialOf(64), sound}
	outcomes := testenv.Must(Run(t.Context(), trials, opts))
	for i, want := range []string{
		"the kernel does not run at its reference block: CUDA_ERROR_ILLEGAL_ADDRESS",
		"two runs at the reference block disagree (argument 1 differs",
		"cannot load the kernel and its arguments: CUDA_ERROR_INVALID_IMAGE",
		"there is no code of blur",
		"<nil>",
	} {
		if got := fmt.Sprint(outcomes[i].Err); !strings.HasPrefix(got, want) {
			t.Errorf("trial %d: %s; want %s", i, got, want)
		}
	}
	if all := stored(opts); len(all) != 1 || all[0].Rule != "sound" {
		t.Errorf("the file has %+v", all)
	}
}

func TestWhenAResultIsReused(t *testing.T) {
	same := kernelTrial(256, 128, 64)
	newCode := same
	newCode.Subject.Code = "new"
	for name, c := range map[string]struct {
		trial                    tuner.Trial
		again, flush, exhaustive bool

		reused bool
		winner int64
	}{
		"no change":        {trial: same, reused: true, winner: 64},
		"a loser is gone":  {trial: kernelTrial(256, 64), reused: true, winner: 64},
		"a winner is gone": {trial: kernelTrial(256, 128), winner: 128},
		"a new block":      {trial: kernelTrial(256, 128, 64, 32), winner: 32},
		"new code":         {trial: newCode, winner: 64},
		"again":            {trial: same, again: true, winner: 64},
		"flushed":          {trial: same, flush: true, winner: 64},
		"exhaustive":       {trial: same, exhaustive: true, winner: 64},
	} {
		opts := options(t)
		runOne(t, same, opts)
		opts.Again = c.again
		opts.Flush = c.flush
		opts.Exhaustive = c.exhaustive
		o := runOne(t, c.trial, opts)
		if o.Reused != c.reused || o.Winner != row(c.winner) {
			t.Errorf("%s: %+v", name, o)
		}
		if all := stored(opts); len(all) != 1 || all[0].Winner != o.Winner {
			t.Errorf("%s: the file has %+v", name, all)
		}
	}
}

func TestResultsOfOtherGPUsAreKept(t *testing.T) {
	trial := kernelTrial(256, 64)
	opts := options(t)
	runOne(t, trial, opts)
	trial.Subject.SMs++
	if o := runOne(t, trial, opts); o.Reused || len(stored(opts)) != 2 {
		t.Errorf("%+v", o)
	}
}

func TestAnInterruptedRunResumes(t *testing.T) {
	trial := kernelTrial(256, faults, differs, 128, 64)
	opts := options(t)
	if m := interrupt(t, trial, opts, 4); m.Complete || len(m.Timings) != 4 || !m.Winner.IsZero() {
		t.Fatalf("%+v", m)
	}
	takeLoads(t, opts)
	o := runOne(t, trial, opts)
	if !o.Complete || o.Winner != row(64) {
		t.Fatalf("%+v", o)
	}
	if o.Timing(row(faults)).Rejected == "" || o.Timing(row(differs)).Rejected == "" {
		t.Errorf("a rejection is lost: %+v", o)
	}
	// Running the faulty block again would cost a second worker.
	if loads := takeLoads(t, opts); loads != "code" {
		t.Errorf("the workers loaded %s", loads)
	}
}

func TestAnInterruptLosesNoWinner(t *testing.T) {
	trial := kernelTrial(256, 64)
	opts := options(t)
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
	_, err := Run(t.Context(), []tuner.Trial{kernelTrial(64)}, opts)
	if err == nil || string(testenv.Read(t, opts.File)) != conflict {
		t.Error(err)
	}
}
