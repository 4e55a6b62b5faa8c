package replay

import (
	"slices"

	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A Result says what became of each chosen kernel of a recording.
type Result struct {
	// Outcomes are in the order of the time that the kernels took in the program.
	Outcomes []Outcome
	Skipped  []Skipped
	// Library holds the kernels of NVIDIA's libraries, Thrust and CUB, which choose their own blocks.
	Library []*recording.Kernel
	// Config is the text of a new launchfit.toml. It is nil if there is one already, or no kernel gets a rule.
	Config   []byte
	Warnings []string
}

// Skipped is a kernel that cannot be replayed.
type Skipped struct {
	Kernel *recording.Kernel
	// Reason is a clause.
	Reason string
}

// A Grid says what grid the blocks of an outcome were launched with. Its values are promised, in JSON.
type Grid string

// The kinds of grid.
const (
	// Scaled covers the program's elements, and a few more where the block does not divide them.
	Scaled Grid = "scaled"
	// Kept is the program's grid, whatever the block.
	Kept Grid = "kept"
	// Stride has at most as many blocks as the GPU holds at once, and the kernel loops.
	Stride Grid = "stride"
)

// An Outcome is what the replay of one kernel has shown. Its measurement has no timings if the budget ran out before.
type Outcome struct {
	tuner.Measurement
	Kernel *recording.Kernel
	// Name is what a report calls the outcome. It differs from the measurement's Rule where that was made up only
	// to store the result, and is in no config.
	Name string
	// Grid is empty if only the program's block is left.
	Grid Grid
	// Proven is true if the PTX proves that the blocks give the same results, and none was found wrong.
	Proven bool
	// Reused says that the file had the complete result already.
	Reused bool
	// Remarks holds a clause for each further thing that the user should know of the kernel.
	Remarks []string
	// RuleToAdd holds the lines of the rule that the measurement is for, if the user's config lacks it.
	RuleToAdd []string
}

// Own returns the program's block.
func (o *Outcome) Own() occupancy.Dim3 { return o.Kernel.Snapshot.Config.Block }

// Times returns the microseconds of a launch with the program's block and with the winner, or zeros without a winner.
func (o *Outcome) Times() (own, winner float64) {
	ownTiming, winnerTiming := o.Timing(o.Own()), o.TimingOf(o.Best())
	if ownTiming == nil || winnerTiming == nil {
		return 0, 0
	}
	return ownTiming.Median, winnerTiming.Median
}

// Launch returns what the program's run shows of the configuration that was replayed.
func (o *Outcome) Launch() recording.Launch {
	replayed := o.Kernel.Snapshot.Config
	i := slices.IndexFunc(o.Kernel.Launches, func(l *recording.Launch) bool { return l.Config == replayed })
	if i < 0 {
		return recording.Launch{Config: replayed}
	}
	return *o.Kernel.Launches[i]
}

// A Total sums up the launches that were replayed, each as often as the program made it.
type Total struct {
	// Own and Winners are microseconds, with the program's blocks and with the winners.
	Own, Winners float64
	// Recorded is the microseconds that the same launches took in the program.
	Recorded float64
}

// Total returns the sums over the kernels that have a winner.
func (r *Result) Total() Total {
	var total Total
	for i := range r.Outcomes {
		own, winner := r.Outcomes[i].Times()
		if own == 0 {
			continue
		}
		launch := r.Outcomes[i].Launch()
		count := float64(max(launch.Count, 1)) // A launch that has a snapshot has run.
		total.Own += count * own
		total.Winners += count * winner
		total.Recorded += launch.TotalTime()
	}
	return total
}

// Blocks returns the blocks that gave the recorded launch's memory, and the timings of those that did not.
func (o *Outcome) Blocks() (right []occupancy.Dim3, wrong []tuner.Timing) {
	for _, t := range o.Timings {
		if t.Rejected == "" {
			right = append(right, t.Block)
		} else {
			wrong = append(wrong, t)
		}
	}
	return right, wrong
}
