package autotune

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/occupancy"
)

// mostStandIns bounds the compilations in search of a variant that can stand in for the author's.
const mostStandIns = 256

// referenceBlock returns the block at which the author's variant is known to be right.
func (t *task) referenceBlock() occupancy.Dim3 {
	switch {
	case t.recorded == nil:
		return t.rule.Workload.Reference
	case t.rule.Exact:
		return t.rule.ExactBlock()
	}
	return t.recorded.Snapshot.Config.Block
}

// fitToRecording gives a rule without a problem the one that the recorded grid covers.
func (t *task) fitToRecording() error {
	if t.recorded == nil || t.rule.Rank > 0 {
		return nil
	}
	own := &t.recorded.Snapshot.Config
	if t.rule.Tile != nil && own.Block != t.referenceBlock() {
		return t.rule.Errorf("tile", "the recorded block %s is not the author's, so its grid does not show the "+
			"problem; give the rule one", own.Block)
	}
	shape, _, err := t.given.LaunchAnyway(own.Block)
	if err != nil {
		return err
	}
	fitted := *t.rule
	fitted.Rank = max(own.Block.Rank(), own.Grid.Rank(), 1)
	for axis, blocks := range own.Grid {
		if t.given.GridCountsClusters {
			blocks *= t.given.Cluster[axis]
		}
		fitted.Problem[axis] = blocks * shape.Tile[axis]
	}
	t.rule = &fitted
	return nil
}

// findReference compiles the author's variant. On a GPU where that cannot run, the nearest one that can stands in.
func (t *task) findReference(ctx context.Context) error {
	authors, err := t.compileToLaunch(ctx, t.rule, t.referenceBlock())
	if err != nil {
		return err
	}
	if authors.obstacle == "" {
		t.reference = authors
		t.outcome.Authors = authors.Candidate
		return nil
	}
	if authors.kernel != nil && authors.Launch.Block.IsZero() {
		// The arguments do not suit the kernel, which no other values are likely to mend.
		return t.rule.Errorf("bench", "%s", detailOf(authors))
	}

	var rules []*config.Rule
	for rule, err := range variants.Nearest(t.rule, []devices.Device{*t.recipe.Device}) {
		if err != nil {
			return err
		}
		rules = append(rules, rule)
		if len(rules) == mostStandIns {
			break
		}
	}
	return t.findStandIn(ctx, authors, rules)
}

// findStandIn makes the first of the rules that can run the reference.
func (t *task) findStandIn(ctx context.Context, authors *candidate, rules []*config.Rule) error {
	// If none can, the error is about the first that compiles, or else about the author's.
	example := authors
	for start := 0; start < len(rules); start += runtime.GOMAXPROCS(0) {
		batch := make([]*candidate, min(runtime.GOMAXPROCS(0), len(rules)-start))
		err := parallel.For(len(batch), func(i int) (err error) {
			rule := rules[start+i]
			block := t.referenceBlock()
			if rule.Exact {
				block = rule.ExactBlock()
			}
			batch[i], err = t.compileToLaunch(ctx, rule, block)
			return err
		})
		if err != nil {
			return err
		}
		for _, c := range batch {
			if c.obstacle == "" {
				t.reference = c
				t.warnf("%s stands in for the author's variant, since %s", c.Candidate, authors.obstacle)
				return nil
			}
			if !compiles(example) && compiles(c) {
				example = c
			}
		}
	}
	tried := words.Number(max(len(rules), 1))
	if !compiles(example) {
		return t.rule.Errorf("source", "no variant compiles for %s (%s tried); at %s, %s",
			t.recipe.Target, tried, example.Candidate, detailOf(example))
	}
	return t.rule.Errorf("block", "no variant launches on %s (%s tried); at %s, %s",
		t.recipe.Device, tried, example.Candidate, detailOf(example))
}

func compiles(c *candidate) bool { return measurements.CauseOf(c.obstacle) != measurements.NotCompiled }

// detailOf returns a candidate's obstacle without the words that say of which kind it is.
func detailOf(c *candidate) string {
	_, detail, _ := strings.Cut(c.obstacle, ": ")
	return detail
}

// load gives the worker the arguments, and checks that the reference gives the output that is expected of the others.
func (t *task) load(ctx context.Context) error {
	job := &worker.Job{GPU: t.GPU, Flush: t.Flush}
	loadJob := t.loadTable
	if t.recorded != nil {
		loadJob = t.loadSnapshot
	}
	if err := loadJob(ctx, job); err != nil {
		return err
	}
	if err := t.add(ctx, t.reference); err != nil {
		return fmt.Errorf("%s: %w", t.reference.Candidate, err)
	}
	defer t.remove(ctx, t.reference)
	start := time.Now()
	difference, _, err := t.client.Verify(ctx, t.reference.launch())
	t.referenceElapsed = time.Since(start)
	if fault, ok := errors.AsType[worker.Fault](err); ok {
		return t.referenceError(string(fault))
	}
	if difference != "" {
		return t.referenceError(difference)
	}
	return err
}

func (t *task) loadTable(ctx context.Context, job *worker.Job) (err error) {
	if t.reference.code.Code == nil {
		return fmt.Errorf("there is no code of %s that can be loaded on its own; build a cubin for this GPU",
			t.reference.kernel.Name)
	}
	job.Code = t.reference.code.Code
	job.Symbol = t.reference.code.Symbol
	job.Reference = t.reference.Launch
	job.Workload, err = t.sharedWorkload()
	if err != nil {
		return err
	}
	warning, err := t.client.Load(ctx, job)
	if warning != "" {
		t.warnf("%s", warning)
	}
	return err
}

// loadSnapshot makes the program's own launch the job's reference. That the author's variant agrees with it shows that
// the rule describes this launch.
func (t *task) loadSnapshot(ctx context.Context, job *worker.Job) error {
	k := t.recorded
	job.Symbol = k.Symbol
	job.Snapshot = &worker.Snapshot{Snapshot: *k.Snapshot, Dir: t.given.recordingDir, Code: k.Code}
	job.Reference = k.Snapshot.Config.ForOccupancy()
	own, derived := &job.Reference, &t.reference.Launch
	if t.rule.Grid == config.Cover && own.Block == derived.Block && own.Grid != derived.Grid {
		t.warnf("the rule gives a grid of %s, and the program launched %s", derived.Grid, own.Grid)
	}
	_, err := t.client.LoadSnapshot(ctx, job)
	return err
}

// referenceError is for a reference that would be rejected. No other variant can then be judged.
func (t *task) referenceError(reason string) error {
	if t.recorded != nil {
		return fmt.Errorf("%s does not give the recorded launch's result (%s); "+
			"the rule needs the program's own source, flags, problem, tile and dynamic_smem",
			t.reference.Candidate, reason)
	}
	return fmt.Errorf("two runs of the reference, %s, disagree (%s); "+
		"raise tolerance, or set compare = false for that argument", t.reference.Candidate, reason)
}
