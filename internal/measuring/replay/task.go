package replay

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/measuring/race"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/internal/output/starter"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

// A task is the replay of one kernel.
type task struct {
	*run
	kernel *recording.Kernel
	// code has the kernel as this GPU loads it, and no other with its symbol.
	code *input.Loaded
	// configured is the user's rule that frees the kernel's block. If it is nil, the rules come from replayed.
	configured *plan.Binding
	replayed   *starter.Replayed

	deadline time.Time
	// progress is told the share of this task that is done.
	progress func(done float64)
	// baseline is zero until the snapshot is loaded.
	baseline worker.Baseline
}

func (t *task) own() occupancy.Launch { return t.kernel.Snapshot.Config.ForOccupancy() }

func (t *task) hasMemory(kind recording.MemoryKind) bool {
	return slices.ContainsFunc(t.kernel.Snapshot.Allocations, func(a recording.Allocation) bool {
		return a.Kind == kind
	})
}

func (t *task) name() string {
	if t.configured != nil {
		return t.configured.Name
	}
	return t.replayed.Name()
}

// measure returns a notReplayable if the kernel turns out to be so.
func (t *task) measure(ctx context.Context) (Outcome, error) {
	approaches, obstacle, err := t.approaches()
	if err != nil {
		return Outcome{}, err
	}
	fixed, _, err := t.approachFor(t.replayed.Fixed(obstacle))
	if err != nil {
		return Outcome{}, err
	}

	// An earlier run has stored an approach only if it worked, so that one is resumed.
	for i, a := range approaches {
		if earlier := t.file.Earlier(a.subject); t.works(a, &earlier) {
			earlier.Complete = earlier.Complete && !t.hasNewBlocks(a, &earlier)
			if earlier.Complete || t.isOutOfTime() {
				return t.conclude(a, earlier, earlier.Complete), nil
			}
			approaches = approaches[i:]
			break
		}
	}
	if earlier := t.file.Earlier(fixed.subject); t.configured == nil && earlier.Complete {
		return t.concludeFixed(earlier, obstacle, true), nil
	}
	if t.isOutOfTime() {
		return t.unmeasured(fixed), nil
	}

	t.progress(0)
	if err := t.load(ctx); err != nil {
		return Outcome{}, err
	}
	return t.try(ctx, approaches, fixed, obstacle)
}

func (t *task) isOutOfTime() bool { return time.Now().After(t.deadline) }

func (t *task) unmeasured(fixed *approach) Outcome {
	m := fixed.subject
	m.Rule = t.name()
	return Outcome{Measurement: m, Kernel: t.kernel, Name: m.Rule}
}

// try races the blocks of the first approach that works. If none does, it times the program's block alone.
func (t *task) try(ctx context.Context, approaches []*approach, fixed *approach, obstacle string) (Outcome, error) {
	failed := fixed.subject
	for _, a := range approaches {
		m, triedAll, err := t.verify(ctx, a)
		if err != nil {
			return Outcome{}, err
		}
		if t.works(a, &m) {
			m, err = t.race(ctx, a, m, triedAll)
			return t.conclude(a, m, false), err
		}
		if !triedAll {
			return t.unmeasured(fixed), nil
		}
		for _, timing := range m.Timings {
			isWanted := timing.Rejected != "" || timing.Block == t.own().Block
			if isWanted && failed.Timing(timing.Block) == nil {
				failed.Timings = append(failed.Timings, timing)
			}
		}
	}
	// The rejections are entered too, so that the measurement keeps them.
	for _, timing := range failed.Timings {
		if timing.Rejected != "" {
			fixed.launches = append(fixed.launches, occupancy.Launch{Block: timing.Block})
		}
	}
	m, err := t.race(ctx, fixed, failed, true)
	return t.concludeFixed(m, obstacle, false), err
}

// works reports whether a measurement is worth keeping for an approach: another block is right, or the rule is the
// user's, for which tune must know the wrong ones.
func (t *task) works(a *approach, m *tuner.Measurement) bool {
	if a.draft == nil {
		return len(m.Timings) > 0
	}
	return slices.ContainsFunc(a.launches[1:], func(l occupancy.Launch) bool {
		// A small grid often stays as it is when it is scaled. Such a launch speaks only for the kept grid.
		isTelling := a.grid != Scaled || a.judgement.Verdict.IsProven() || l.Grid != t.own().Grid
		timing := m.Timing(l.Block)
		return isTelling && timing != nil && timing.Rejected == ""
	})
}

// verify finds the right blocks of an approach, as far as no earlier run has. It reports whether there was time.
func (t *task) verify(ctx context.Context, a *approach) (m tuner.Measurement, triedAll bool, err error) {
	m = t.file.Earlier(a.subject)
	if !t.works(a, &m) {
		m = a.subject // What the file has is of another approach with the same subject.
	}
	m.Complete = false
	s := newScreen(&a.launches[0], t.Exhaustive)
	if t.baseline.WritesVariables && !a.judgement.Verdict.IsProven() {
		s.forbidAddedThreads()
	}
	launches := map[occupancy.Dim3]*occupancy.Launch{}
	for i := range a.launches {
		l := &a.launches[i]
		launches[l.Block] = l
		if known := m.Timing(l.Block); known != nil && known.Rejected == "" {
			s.wasRight(l)
		} else if known != nil {
			s.wasWrong(l)
		}
	}
	// A race of no rounds only verifies.
	r := t.newRace(a, &m, s)
	r.Skips = func(c tuner.Candidate) bool { return s.skips(launches[c.Block]) }
	triedAll, err = t.runSaving(ctx, r, a, &m)
	return m, triedAll, err
}

// race times the blocks that a measurement has as right, and saves it with its winner.
func (t *task) race(ctx context.Context, a *approach, m tuner.Measurement, triedAll bool) (tuner.Measurement, error) {
	const (
		slowRounds        = 7
		confirmations     = 8
		slowConfirmations = 1
	)
	r := t.newRace(a, &m, newScreen(&a.launches[0], t.Exhaustive))
	r.Skips = func(tuner.Candidate) bool { return true }
	r.Rounds, r.Confirmations = race.KernelRounds, confirmations
	if t.isSlow() {
		r.Rounds, r.Confirmations = slowRounds, slowConfirmations
	}
	finished, err := t.runSaving(ctx, r, a, &m)
	if err != nil {
		return m, err
	}
	m.Winner = r.Winner().Block
	if winner := m.Timing(m.Winner); winner != nil && winner.Rejected != "" {
		m.Winner = t.own().Block // It came to be distrusted in the race.
	}
	m.Complete = finished && triedAll
	return m, t.file.Save(m)
}

func (t *task) newRace(a *approach, earlier *tuner.Measurement, s *screen) *race.Race {
	r := race.New(&tuner.Trial{Launches: a.launches}, earlier)
	wasRight := map[occupancy.Dim3]bool{}
	for _, timing := range earlier.Timings {
		wasRight[timing.Block] = timing.Rejected == ""
	}
	r.Runner = runner{task: t, screen: s, wasRight: wasRight}
	r.Exhaustive = t.Exhaustive
	r.Deadline = t.deadline
	return r
}

// runSaving runs a race, and keeps its timings in m. It saves them now and then, and when it is interrupted.
func (t *task) runSaving(ctx context.Context, r *race.Race, a *approach, m *tuner.Measurement) (bool, error) {
	const saveInterval = time.Second
	lastSaved := time.Now()
	save := func() error {
		lastSaved = time.Now()
		m.Timings = r.Timings()
		t.distrust(a, m)
		// An earlier run that was out of time has left a winner, which stays for as long as it is right.
		if winner := m.Timing(m.Winner); winner == nil || winner.Rejected != "" {
			m.Winner = occupancy.Dim3{}
		}
		// A result that has stopped working must still replace the stored one, which has its blocks as right.
		if stored := t.file.Earlier(a.subject); !t.works(a, m) && !t.works(a, &stored) {
			return nil
		}
		return t.file.Save(*m)
	}
	r.AfterLaunch = func(done float64, faulted bool) error {
		t.progress(done)
		if faulted || time.Since(lastSaved) > saveInterval {
			return save()
		}
		return nil
	}
	finished, err := r.Run(ctx)
	if ctx.Err() != nil {
		return false, cmp.Or(save(), ctx.Err())
	}
	return finished, cmp.Or(err, save())
}
