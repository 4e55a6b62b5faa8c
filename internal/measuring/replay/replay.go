package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/measuring/race"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/recording"
)

// Options adjust Run. bench.Options documents the fields that it has too.
type Options struct {
	// Device is the GPU with the number GPU.
	Device devices.Device
	// Config holds the user's rules. It is nil if there is no config.
	Config *config.File
	// Only names the rules or the kernels to replay. Nil stands for all but the libraries' kernels.
	Only []string
	// Except holds kernels that are measured in another way.
	Except []*recording.Kernel

	File                     string
	Worker                   func() *exec.Cmd
	GPU                      int
	Flush, Exhaustive, Again bool
	// Budget must be positive. Limit is zero to let each kernel's own time set it.
	Budget, Limit time.Duration
	Progress      func(rule string, done float64)
}

// A run is what the tasks of one call of Run share.
type run struct {
	Options
	recording *recording.Recording
	*program
	file   *race.File
	client *worker.Client
}

// Run replays the kernels, those that took the most time first. If ctx ends, the file holds every block that was
// finished, and the error is the context's.
func Run(ctx context.Context, rec *recording.Recording, opts Options) (*Result, error) {
	end := time.Now().Add(opts.Budget)
	r := &run{Options: opts, recording: rec, client: &worker.Client{Start: opts.Worker}}
	defer r.client.Close()
	var err error
	r.file, err = race.OpenFile(opts.File, opts.Again)
	if err != nil {
		return nil, err
	}
	r.program, err = readProgram(rec, opts.Device, opts.Config)
	if err != nil {
		return nil, err
	}

	result := &Result{Warnings: r.warnings}
	tasks, err := r.listTasks(result)
	if err != nil {
		return nil, err
	}
	for i, t := range tasks {
		t.progress = func(done float64) {
			if opts.Progress != nil {
				opts.Progress(t.name(), (float64(i)+done)/float64(len(tasks)))
			}
		}
		t.deadline = time.Now().Add(shareOfBudget(time.Until(end), tasks[i:]))
		outcome, err := t.measure(ctx)
		if obstacle, ok := errors.AsType[notReplayable](err); ok && ctx.Err() == nil {
			result.Skipped = append(result.Skipped, Skipped{Kernel: t.kernel, Reason: string(obstacle)})
			t.replayed.Abandon()
			continue
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		result.Outcomes = append(result.Outcomes, outcome)
	}
	if opts.Config == nil && r.starter != nil && len(r.starter.Rules) > 0 {
		result.Config = r.starter.Text()
	}
	return result, nil
}

// A notReplayable is a clause that says why a kernel cannot be replayed. The other kernels go on without it.
type notReplayable string

func (n notReplayable) Error() string { return string(n) }

// listTasks returns a task for each chosen kernel that can be replayed as far as is known without the GPU. It adds the
// other chosen kernels to the result.
func (r *run) listTasks(result *Result) ([]*task, error) {
	if err := r.checkNames(); err != nil {
		return nil, err
	}
	var tasks []*task
	for _, k := range r.recording.ByTime() {
		if slices.Contains(r.Except, k) {
			continue
		}
		// This comes before the choice, so that a rule's measurement is of the same kernel whichever are chosen.
		configured := r.claimRule(k)
		switch {
		case r.Only != nil && !slices.ContainsFunc(r.Only, func(name string) bool { return r.isNamed(k, name) }):
			continue
		case r.Only == nil && isLibrary(k):
			result.Library = append(result.Library, k)
			continue
		}
		t, err := r.newTask(k, configured)
		if obstacle, ok := errors.AsType[notReplayable](err); ok {
			result.Skipped = append(result.Skipped, Skipped{Kernel: k, Reason: string(obstacle)})
			continue
		}
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

func isLibrary(k *recording.Kernel) bool {
	return k.Library != "" || symbol.IsLibrary(symbol.BriefNameOf(k.Symbol))
}

// checkNames refuses a name in Only that means no kernel.
func (r *run) checkNames() error {
	for _, name := range r.Only {
		if slices.ContainsFunc(r.recording.Kernels, func(k *recording.Kernel) bool { return r.isNamed(k, name) }) {
			continue
		}
		var names []string
		for _, k := range r.recording.Kernels {
			names = append(names, r.ruleNames(k)...)
			names = append(names, symbol.BriefNameOf(k.Symbol))
		}
		return fmt.Errorf("--rule: %q is no rule or kernel of the recording; did you mean %s?",
			name, words.Or(words.Nearest(name, names)))
	}
	return nil
}

// shareOfBudget returns the time that the first of the tasks may take. A kernel that took most of the program's time
// may take most of what is left.
func shareOfBudget(timeLeft time.Duration, tasks []*task) time.Duration {
	const mostByWeight = 0.8
	share := race.ShareOfBudget(timeLeft, len(tasks))
	total := 0.0
	for _, t := range tasks {
		total += t.kernel.TotalTime()
	}
	if total == 0 {
		return share
	}
	return max(share, time.Duration(mostByWeight*tasks[0].kernel.TotalTime()/total*float64(timeLeft)))
}
