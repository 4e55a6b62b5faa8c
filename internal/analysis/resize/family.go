package resize

import (
	"iter"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// A Family is the launches that a rule allows. It keeps what it learns about them, so it must not be used concurrently.
type Family struct {
	Rule *config.Rule
	// Blocks yields the blocks that the rule's block key allows, and that suit the rules that share its block.
	Blocks iter.Seq[occupancy.Dim3]
	// Rank counts the leading axes on which those blocks may be longer than 1.
	Rank int
	// Named marks the axes on which a block key asks for more than one thread.
	Named [3]bool

	// given is the block that the rule fixes, or zero.
	given   occupancy.Dim3
	surveys []*survey
}

// IfFree returns the family that a rule with a given block would have without it. One block alone would make any
// verdict vacuous. given is zero for a rule that is free already, and has no block key.
func IfFree(r *config.Rule, given occupancy.Dim3) *Family {
	rank := max(r.Rank, 1)
	if !given.IsZero() {
		rank = max(rank, given.Rank())
	}
	most := occupancy.Dim3{1, 1, 1}
	copy(most[:rank], config.AxisLimit[:])
	return &Family{Rule: r, Blocks: blocksUpTo(most), Rank: rank, given: given}
}

// blocksUpTo yields every block that a GPU could take and that is no longer than most on any axis.
func blocksUpTo(most occupancy.Dim3) iter.Seq[occupancy.Dim3] {
	return func(yield func(occupancy.Dim3) bool) {
		for z := int64(1); z <= most[2]; z++ {
			for y := int64(1); y <= most[1] && y*z <= devices.MaxThreadsPerBlock; y++ {
				for x := int64(1); x <= most[0] && x*y*z <= devices.MaxThreadsPerBlock; x++ {
					if !yield(occupancy.Dim3{x, y, z}) {
						return
					}
				}
			}
		}
	}
}

// A survey sums up the launches of a family that meet some conditions.
type survey struct {
	within Conditions
	// count is how many there are. If it is 0, the other fields mean nothing.
	count int
	// first is any one of them.
	first config.Shape

	// These mark the axes on which the block, the tile, and the tile over the block are not the same for all.
	blockVaries, tileVaries, ratioVaries [3]bool
	// These are the least values among them, on each axis by itself.
	leastBlock, leastTile occupancy.Dim3
	leastThreads          int64
	// largestTile is the greatest tile among them, on each axis by itself.
	largestTile occupancy.Dim3
	// hasPartialWarps is true if some block is no multiple of 32 on x.
	hasPartialWarps bool
}

// survey looks at every launch, since the search may pick any of them. Few conditions occur, so each is done once.
func (f *Family) survey(within Conditions) *survey {
	for _, s := range f.surveys {
		if s.within == within {
			return s
		}
	}
	s := &survey{within: within}
	var vars config.Variables
	for block := range f.Blocks {
		if !within.AdmitBlock(block) {
			continue
		}
		// The search cannot pick a block at which an expression fails.
		shape, objection, err := f.Rule.ShapeOf(block, &vars)
		if err == nil && !objection.Exists() {
			s.add(&shape)
		}
	}
	f.surveys = append(f.surveys, s)
	return s
}

func (s *survey) add(shape *config.Shape) {
	if s.count == 0 {
		s.first = *shape
		s.leastBlock = shape.Block
		s.leastTile = shape.Tile
		s.leastThreads = shape.Block.Size()
	}
	s.count++
	s.leastThreads = min(s.leastThreads, shape.Block[0]*shape.Block[1]*shape.Block[2])
	s.hasPartialWarps = s.hasPartialWarps || shape.Block[0]%devices.WarpSize != 0
	for axis, threads := range &shape.Block {
		tile := shape.Tile[axis]
		s.leastBlock[axis] = min(s.leastBlock[axis], threads)
		s.leastTile[axis] = min(s.leastTile[axis], tile)
		s.largestTile[axis] = max(s.largestTile[axis], tile)
		if threads != s.first.Block[axis] {
			s.blockVaries[axis] = true
		}
		if tile != s.first.Tile[axis] {
			s.tileVaries[axis] = true
		}
		if tile*s.first.Block[axis] != s.first.Tile[axis]*threads {
			s.ratioVaries[axis] = true
		}
	}
}

// unmet returns those of the conditions that some launch does not meet.
func (s *survey) unmet(c Conditions) Conditions {
	unmet := Conditions{wholeWarps: c.wholeWarps && s.hasPartialWarps}
	if s.leastThreads < c.minThreads {
		unmet.minThreads = c.minThreads
	}
	for axis, least := range c.minBlock {
		if s.leastBlock[axis] < least {
			unmet.minBlock[axis] = least
		}
	}
	return unmet
}

// ratio returns the elements of the tile for each thread on an axis, where that does not vary.
func (s *survey) ratio(axis int) float64 {
	return float64(s.first.Tile[axis]) / float64(s.first.Block[axis])
}
