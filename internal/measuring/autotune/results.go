package autotune

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A key tells candidates apart before they are compiled.
type key struct {
	block  occupancy.Dim3
	params tuner.Params
}

func keyOf(c tuner.Candidate) key { return key{block: c.Block, params: c.Variant.Params} }

// results are a task's timings, with those of earlier runs.
type results struct {
	// timings also has those of caps, and those that the rule has ceased to allow, which still show tune what is wrong.
	timings map[key]tuner.Timing
	// order has their keys, the oldest first.
	order []key
	// evaluated has the key of each point that has a timing.
	evaluated map[int]key
	// best is the lowest time of the allowed candidates in microseconds, or 0.
	best float64

	nextSave time.Time
	// saveErr is why the last save failed.
	saveErr error
}

func newResults() results { return results{timings: map[key]tuner.Timing{}, evaluated: map[int]key{}} }

func (r *results) isEvaluated(point int) bool {
	_, ok := r.evaluated[point]
	return ok
}

func (r *results) hasTiming(c *candidate) bool {
	_, ok := r.timings[keyOf(c.Candidate)]
	return ok
}

func (r *results) evaluatedPoints() []int { return slices.Sorted(maps.Keys(r.evaluated)) }

func (r *results) timingOf(point int) tuner.Timing { return r.timings[r.evaluated[point]] }

// keep adds a timing, or replaces that of the same candidate.
func (r *results) keep(timing tuner.Timing) {
	k := keyOf(timing.Candidate())
	if _, isKnown := r.timings[k]; !isKnown {
		r.order = append(r.order, k)
	}
	r.timings[k] = timing
}

func (r *results) noteTime(timing tuner.Timing) {
	if timing.Rejected == "" {
		r.best = min(cmp.Or(r.best, timing.Median), timing.Median)
	}
}

// record keeps a new timing. It saves now and then, and at once after what has cost a worker to find.
func (t *task) record(timing tuner.Timing) error {
	t.keep(timing)
	t.noteTime(timing)
	cause := measurements.CauseOf(timing.Rejected)
	costsWorker := cause == measurements.TooSlow || cause == measurements.Hung || cause == measurements.Faulted
	if costsWorker || time.Now().After(t.nextSave) {
		t.save()
	}
	t.report()
	return t.saveErr
}

func (t *task) setWinner(c tuner.Candidate) {
	t.outcome.Winner = c.Block
	t.outcome.WinnerVariant = c.Variant
}

// summarise brings the outcome up to date.
func (t *task) summarise() {
	o := &t.outcome
	o.Points = len(t.points)
	o.Evaluated = len(t.evaluated)
	o.Timings = nil
	for _, k := range t.order {
		timing := t.timings[k]
		// Without parameters or code, the rejection of what never ran would read as that of the input's own code.
		neverRan := timing.Rejected != "" && !measurements.CauseOf(timing.Rejected).ShowsWrong()
		if !neverRan || timing.Variant != (tuner.Variant{}) {
			o.Timings = append(o.Timings, timing)
		}
	}
	if t.timings[keyOf(o.Best())].Samples == 0 {
		t.setWinner(tuner.Candidate{})
	}
}

// save writes the results as they stand to the file, and sets saveErr.
func (t *task) save() {
	const (
		leastInterval = time.Second
		// A large file is saved less often, so that saving takes at most a twentieth of the time.
		workPerSave = 20
	)
	start := time.Now()
	t.summarise()
	if len(t.outcome.Timings) > 0 {
		t.saveErr = t.file.Save(t.outcome.Measurement)
	}
	t.nextSave = time.Now().Add(max(leastInterval, workPerSave*time.Since(start)))
}
