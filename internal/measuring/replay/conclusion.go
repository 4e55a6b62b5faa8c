package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/tuner"
)

// conclude returns the outcome of an approach that has worked, and makes its rule the one to write or to add.
func (t *task) conclude(a *approach, m tuner.Measurement, reused bool) Outcome {
	o := t.outcomeOf(m, reused)
	right, wrong := o.Blocks()
	o.Proven = a.judgement.Verdict.IsProven() && len(wrong) == 0 && !a.needsList
	if a.judgement.Verdict.IsProven() && len(wrong) > 0 {
		o.Remarks = append(o.Remarks, "so this launch breaks an assumption of the proof: "+
			"its grid may cover less than its bounds checks let through, or it has a data race")
	}
	if len(right) > 1 {
		o.Grid = a.grid
	}
	if a.draft == nil {
		listed := t.configured.Verified
		if listed != nil && !m.Winner.IsZero() && !slices.Contains(listed, m.Winner) {
			o.Remarks = append(o.Remarks, fmt.Sprintf("for tune to pick %s, add it to the verified list", m.Winner))
		}
		return o
	}

	// A measurement goes stale with the next build, so the rule itself must keep to what was seen to be right.
	rule := a.draft
	if !o.Proven {
		rule = rule.WithVerified(right, t.evidence(&o)...)
	}
	switch {
	case isLibrary(t.kernel):
		o.Remarks = append(o.Remarks, "its library chooses its block, so it gets no rule")
	case t.program.replayed[t.kernel] == nil:
		o.Remarks = append(o.Remarks, "other kernels have the same symbol, so no rule can free this one alone")
	case t.Config == nil:
		t.replayed.Adopt(rule)
	default:
		o.RuleToAdd = rule.Lines()
	}
	return o
}

// evidence returns the sentences that stand above a rule with verified blocks.
func (t *task) evidence(o *Outcome) []string {
	sentences := []string{
		fmt.Sprintf("On %s, each verified block left the same memory as the program's %s.", o.GPU, o.Own()),
		"That is equal output on one recorded input, and no proof. After a change to the kernel, record it again.",
	}
	if _, wrong := o.Blocks(); len(wrong) > 0 {
		sentences = append(sentences, fmt.Sprintf("The kernel was wrong at %s.", someBlocks(wrong)))
	}
	if len(t.replayed.OtherGrids()) > 0 {
		sentences = append(sentences, fmt.Sprintf("Of the program's grids, only %s was replayed.", t.own().Grid))
	}
	return sentences
}

func someBlocks(timings []tuner.Timing) string {
	const shown = 4
	var blocks []string
	for _, t := range timings {
		blocks = append(blocks, t.Block.String())
	}
	return words.Some(blocks, shown)
}

// concludeFixed returns the outcome of a kernel that keeps the program's block. obstacle says why no other was tried.
func (t *task) concludeFixed(m tuner.Measurement, obstacle string, reused bool) Outcome {
	o := t.outcomeOf(m, reused)
	o.Name = t.name()
	if _, wrong := o.Blocks(); len(wrong) > 0 {
		obstacle = "on a recorded input the kernel was wrong at " + someBlocks(wrong)
	} else {
		obstacle = cmp.Or(obstacle, "no other block was tried")
		o.Remarks = append(o.Remarks, obstacle)
	}
	t.replayed.Adopt(t.replayed.Fixed(obstacle))
	return o
}

func (t *task) outcomeOf(m tuner.Measurement, reused bool) Outcome {
	o := Outcome{Measurement: m, Kernel: t.kernel, Name: m.Rule, Reused: reused}
	if t.baseline.Varies {
		o.Remarks = append(o.Remarks, fmt.Sprintf(
			"its own output varies from run to run, so there numbers may differ by %g%%", 100*worker.SnapshotTolerance))
	}
	if t.hasMemory(recording.PinnedMemory) {
		o.Remarks = append(o.Remarks, "its pinned memory was replayed in device memory, so its times may differ")
	}
	return o
}
