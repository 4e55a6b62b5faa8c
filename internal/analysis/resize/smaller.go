package resize

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy"
)

// SmallerBlockMends reports whether a launch is sure to fail for a cause that a smaller block removes.
// Launch bounds remove the same ones.
func SmallerBlockMends(r occupancy.Result) bool {
	isTooLarge := r.Cause == occupancy.TooManyRegisters || r.Cause == occupancy.OverLaunchBounds
	return r.Verdict == occupancy.Fails && isTooLarge
}

// PreferSmallerBlock returns the fixes of a failing launch with a smaller block first, if all the kernels that
// take that block are proven to give the same results at one. Launch bounds, which come first otherwise, can
// make a kernel spill. A grid of one block is taken to be unknown, as it is in a list without grids.
func PreferSmallerBlock(
	fixes []string, d *devices.Device, kernels []*occupancy.Kernel, launch occupancy.Launch,
) []string {
	s := shrinking{device: d, kernels: withoutLoggedCopies(kernels), failing: launch}
	if !s.gatherProofs() {
		return fixes
	}
	best, found := s.best(s.isRound)
	if !found {
		best, found = s.best(func(occupancy.Dim3) bool { return true })
	}
	if !found {
		return fixes
	}
	// This takes the place of the fix that gives a limit and leaves correctness to the user.
	others := slices.DeleteFunc(slices.Clone(fixes), func(fix string) bool {
		return strings.HasPrefix(fix, "use at most ")
	})
	return append([]string{s.describe(best)}, others...)
}

// A shrinking is the search for a block that takes the place of a failing one. Unlike a rule's search it knows the
// author's own block, so it may keep to any condition that this block meets.
type shrinking struct {
	device  *devices.Device
	kernels []*occupancy.Kernel
	failing occupancy.Launch

	// limits.Divides marks the axes on which the grid must keep its threads exactly.
	limits Limits
	// isGlobal marks the axes with a global index, where a smaller block needs a larger grid.
	isGlobal [3]bool
}

func (s *shrinking) gridIsKnown() bool { return s.failing.Grid.Size() > 1 }

// extent returns the threads of the failing launch on an axis.
func (s *shrinking) extent(axis int) int64 { return s.failing.Grid[axis] * s.failing.Block[axis] }

// gatherProofs sets the limits, and reports whether every kernel has a proof that covers the failing launch.
func (s *shrinking) gatherProofs() bool {
	for i, k := range s.kernels {
		if k.Behavior == nil || !k.RequiredBlock.IsZero() {
			return false
		}
		rank := max(s.failing.Block.Rank(), s.failing.Grid.Rank())
		if !s.gridIsKnown() {
			rank = anyRank
		}
		proof := &k.Behavior.Proofs[rank-1]
		if !proof.Holds {
			return false
		}
		limits := Limits{Conditions: conditionsOf(proof, rank), MaxBlocks: proof.MaxBlocks}
		var isGlobal [3]bool
		for axis, a := range proof.Axes[:rank] {
			isGlobal[axis] = a.Layout == behavior.GlobalIndex
			limits.Divides[axis] = isGlobal[axis] && s.needsSameExtent(axis, a)
		}
		if i > 0 && isGlobal != s.isGlobal {
			return false // No one grid suits them all.
		}
		s.isGlobal = isGlobal
		s.limits.add(limits)
	}
	return len(s.kernels) > 0 && s.admits(&s.failing)
}

// needsSameExtent reports whether a few more threads on an axis could change the results. Where the grid is
// unknown, only a block that divides the failing one is sure to keep them the same.
func (s *shrinking) needsSameExtent(axis int, a behavior.Axis) bool {
	return a.Extent == behavior.ExactExtent || s.extent(axis) < a.MinExtent || !s.gridIsKnown()
}

func (s *shrinking) admits(l *occupancy.Launch) bool {
	for axis, blocks := range l.Grid {
		if s.limits.MaxBlocks > 0 && blocks > s.limits.MaxBlocks {
			return false
		}
		if s.limits.Divides[axis] && blocks*l.Block[axis] != s.extent(axis) {
			return false
		}
	}
	return s.limits.AdmitBlock(l.Block)
}

// isRound reports whether a block has sizes that people would write, wherever there is a choice.
func (s *shrinking) isRound(block occupancy.Dim3) bool {
	for axis, threads := range block {
		isUsual := bits.OnesCount64(uint64(threads)) == 1 || threads%devices.WarpSize == 0
		if !isUsual && !s.limits.Divides[axis] {
			return false
		}
	}
	return s.limits.MustDivide() || block.Size()%devices.WarpSize == 0
}

// launchOf returns the failing launch with another block, and the grid that does the same work.
func (s *shrinking) launchOf(block occupancy.Dim3) (l occupancy.Launch, tile occupancy.Dim3) {
	l = s.failing
	l.Block = block
	tile = occupancy.Dim3{1, 1, 1}
	for axis, threads := range block {
		if s.isGlobal[axis] {
			l.Grid[axis] = (s.extent(axis)-1)/threads + 1
			tile[axis] = threads
		}
	}
	return l, tile
}

// best returns the launch that the cost model prefers, among those with a wanted block that are proven and succeed.
func (s *shrinking) best(wanted func(occupancy.Dim3) bool) (best occupancy.Launch, found bool) {
	problem := cost.Problem{Rank: s.failing.Block.Rank()}
	if s.gridIsKnown() {
		_, tile := s.launchOf(s.failing.Block)
		for axis, blocks := range s.failing.Grid {
			problem.Size[axis] = blocks * tile[axis]
		}
	}
	mostDemanding := slices.MaxFunc(s.kernels, func(a, b *occupancy.Kernel) int {
		return a.Registers.Max - b.Registers.Max
	})
	model := cost.New(cost.Fitted(), s.device, mostDemanding, problem)

	leastScore := math.Inf(1)
	for block := range blocksUpTo(s.failing.Block) {
		launch, tile := s.launchOf(block)
		if !wanted(block) || !s.admits(&launch) || !s.succeeds(&launch) {
			continue
		}
		resident := occupancy.Evaluate(s.device, mostDemanding, &launch).BlocksPerSM
		estimate := model.Estimate(cost.Launch{Launch: &launch, Tile: &tile, BlocksPerSM: resident})
		if score := model.Score(&estimate); !found || score < leastScore {
			best = launch
			leastScore = score
			found = true
		}
	}
	return best, found
}

func (s *shrinking) succeeds(l *occupancy.Launch) bool {
	return !slices.ContainsFunc(s.kernels, func(k *occupancy.Kernel) bool {
		return occupancy.Evaluate(s.device, k, l).Verdict != occupancy.OK
	})
}

func (s *shrinking) describe(l occupancy.Launch) string {
	var grid string
	switch {
	case l.Grid == s.failing.Grid:
		grid = "keep the grid"
	case s.gridIsKnown():
		grid = fmt.Sprintf("let the grid follow (%s in place of %s)", l.Grid, s.failing.Grid)
	default:
		grid = "let the grid follow, so that it has as many threads on " + AxisList(s.isGlobal) + " as before"
	}
	return fmt.Sprintf("use a block of %s, and %s; the kernel is proven to give the same results%s",
		l.Block, grid, otherArchProviso(s.kernels))
}
