package autotune

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/measuring/race"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/recording"
)

// A task is the measurement of one rule.
type task struct {
	*run
	given *Rule
	// recorded is the kernel whose snapshot has the arguments. It is nil if the rule's bench table has them.
	recorded *recording.Kernel

	start, deadline time.Time
	// progress is told the share of this task that is done.
	progress func(Progress)

	// rule is the given one, with the recorded problem if it has none. recipe is that of the author's variant.
	rule   *config.Rule
	recipe variants.Recipe
	// reference gives the output that is taken to be right, and referenceElapsed is how long it takes to verify.
	reference        *candidate
	referenceElapsed time.Duration
	// points is the space. first is the index of the point that stays unless another is faster beyond the noise.
	points []variants.Point
	first  int

	results
	outcome Outcome
}

func newTask(r *run, rule *Rule, budget time.Duration) *task {
	t := &task{run: r, given: rule, rule: rule.Rule, start: time.Now(), results: newResults()}
	t.deadline = t.start.Add(budget)
	var snapshot *recording.Snapshot
	if len(rule.Recorded) > 0 {
		t.recorded = rule.Recorded[0]
		snapshot = t.recorded.Snapshot
	}
	// findSubject replaces this once the author's variant has compiled.
	subject := variants.SubjectWithoutCode(rule.Rule, rule.Device())
	t.outcome.Measurement = race.NewMeasurement(subject, race.Method(r.Flush, r.Exhaustive, snapshot))
	t.outcome.ChoosesBlock = !rule.Exact
	return t
}

// measure fills in the outcome.
func (t *task) measure(ctx context.Context) error {
	t.report()
	if err := t.plan(ctx); err != nil {
		return err
	}
	if err := t.resume(ctx); err != nil || t.outcome.Reused {
		return err
	}
	if err := t.load(ctx); err != nil {
		return err
	}

	reachedEnd, err := t.search(ctx)
	if err == nil {
		var raced bool
		raced, err = t.decide(ctx)
		t.outcome.Complete = err == nil && reachedEnd && raced
	}
	t.save()
	return err
}

// plan does all that needs no GPU: it finds the subject, the reference and the points.
func (t *task) plan(ctx context.Context) error {
	if err := t.given.Check(); err != nil {
		return err
	}
	if t.given.Source == nil && !t.given.Loads() {
		return t.given.Errorf("match", "the input has no code of the kernel that loads on %s", t.given.Device())
	}
	var err error
	t.recipe, err = variants.RecipeFor(&t.given.Placement)
	if err != nil {
		return err
	}
	if err := t.fitToRecording(); err != nil {
		return err
	}
	space, err := variants.List(t.rule, t.recipe.Device, t.blocksToTry(), t.Seed)
	if err != nil {
		return err
	}
	if err := t.findSubject(ctx); err != nil {
		return err
	}
	if err := t.findReference(ctx); err != nil {
		return err
	}
	return t.choosePoints(space)
}

// findSubject ties the measurement to the code of the author's variant, as tune does.
func (t *task) findSubject(ctx context.Context) error {
	authors, err := t.maker.Build(ctx, t.recipe)
	if _, isRejected := errors.AsType[*variants.Rejection](err); isRejected {
		return nil
	}
	if err != nil {
		return err
	}
	subject, err := authors.Subject()
	t.outcome.Measurement = race.NewMeasurement(subject, t.outcome.Method)
	return err
}

// planned returns how many points are to have a timing in the end.
func (t *task) planned() int {
	if t.Evaluations == 0 {
		return len(t.points)
	}
	return min(t.Evaluations, len(t.points))
}

func (t *task) report() {
	p := Progress{Rule: t.rule.Name, Evaluated: len(t.evaluated), Planned: t.planned(), Best: t.best}
	if p.Planned > 0 {
		byCount := float64(p.Evaluated) / float64(p.Planned)
		byTime := float64(time.Since(t.start)) / float64(max(t.deadline.Sub(t.start), 1))
		p.Done = min(max(byCount, byTime), 1)
	}
	t.progress(p)
}

func (t *task) warnf(format string, args ...any) {
	t.outcome.Warnings = append(t.outcome.Warnings, fmt.Sprintf(format, args...))
}
