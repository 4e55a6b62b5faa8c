package worker

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/launchfit/launchfit/internal/project/recording"
)

// replayError explains the failure of a snapshot's own launch.
func replayError(err error) error {
	explained := jobError("the recorded launch fails when it is replayed", err)
	if fault, ok := errors.AsType[Fault](err); ok && strings.Contains(string(fault), "ILLEGAL_ADDRESS") {
		return fmt.Errorf("%w; it may use memory that a snapshot lacks, such as that of malloc or new in a kernel",
			explained)
	}
	return explained
}

// A Baseline is what is known of a snapshot's own launch.
type Baseline struct {
	// Microseconds is roughly the time of the launch.
	Microseconds float64
	// Elapsed is the longest that it took to restore the memory, run the launch and compare.
	Elapsed time.Duration
	// Varies is true if some of its output is the same from run to run only within SnapshotTolerance.
	Varies bool
	// WritesVariables is true if it changes a variable of its module. Those have no guard zones.
	WritesVariables bool
	writesGuards    bool
}

// LoadSnapshot is Load for a job with a snapshot. It also checks that the recorded launch changes memory and repeats
// itself, since no other launch could be judged otherwise. The error is a clause that says why the launch cannot be
// replayed, unless it is the context's or a [recording.ErrDamaged].
func (c *Client) LoadSnapshot(ctx context.Context, job *Job) (Baseline, error) {
	baseline, err := c.loadAndCheck(ctx, job)
	isFinal := ctx.Err() != nil || errors.Is(err, recording.ErrDamaged)
	wentWrong := err != nil || baseline.writesGuards
	if isFinal || !wentWrong || !job.Snapshot.hasAmbiguousParam() {
		return baseline, err
	}
	// A parameter that was taken for the start of one allocation may be the end of the one before.
	job.Snapshot.Findings = findings{JoinsNeighbours: true}
	return c.loadAndCheck(ctx, job)
}

func (c *Client) loadAndCheck(ctx context.Context, job *Job) (Baseline, error) {
	warning, err := c.Load(ctx, job)
	if err != nil {
		return Baseline{}, err
	}
	if warning != "" {
		return Baseline{}, errors.New("the recorded launch changes no memory, so a wrong block would not be noticed")
	}
	baseline, err := c.repeat(ctx)
	if err != nil {
		return Baseline{}, err
	}

	const launchesOfRerun = 3
	answer, err := c.ask(ctx, request{Rerun: true}, launchesOfRerun*c.Limit)
	// A kernel may fault or hang on its own output. The next worker then never gives it that.
	_, faulted := errors.AsType[Fault](err)
	job.Snapshot.Findings.NeedsReset = faulted || answer.Findings.NeedsReset
	if faulted {
		return baseline, nil
	}
	return baseline, err
}

// repeat runs the recorded launch several times more, and fewer if it is slow.
func (c *Client) repeat(ctx context.Context) (Baseline, error) {
	const (
		leastRuns = 2
		mostRuns  = 8
		enough    = time.Second
	)
	var baseline Baseline
	start := time.Now()
	for run := 0; run < leastRuns || run < mostRuns && time.Since(start) < enough; run++ {
		asked := time.Now()
		answer, err := c.ask(ctx, request{Repeat: true}, c.Limit)
		if err != nil {
			return Baseline{}, replayError(err)
		}
		if answer.Difference != "" {
			return Baseline{}, fmt.Errorf("the recorded launch does not repeat its own result: %s", answer.Difference)
		}
		c.job.Snapshot.Findings = answer.Findings
		baseline = Baseline{
			Microseconds:    answer.Microseconds,
			Elapsed:         max(baseline.Elapsed, time.Since(asked)),
			Varies:          len(answer.Findings.Varying) > 0,
			WritesVariables: answer.WritesVariables,
			writesGuards:    answer.WritesGuards,
		}
	}
	return baseline, nil
}
