package resize

import (
	"cmp"
	"fmt"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// Conditions are what proofs need of a block. The zero Conditions admit every block.
type Conditions struct {
	// oneThread marks the axes on which the block must be 1.
	oneThread [3]bool
	// wholeWarps is true if the block must be a multiple of 32 on x.
	wholeWarps bool
	// minBlock is the fewest threads on each axis, and minThreads the fewest in all. Both are 0 where any will do.
	minBlock   occupancy.Dim3
	minThreads int64
}

// conditionsOf returns those of a proof for launches with rank axes.
func conditionsOf(p *behavior.Proof, rank int) Conditions {
	c := Conditions{wholeWarps: p.WholeWarps}
	if p.MinThreads > 1 {
		c.minThreads = p.MinThreads
	}
	for axis, a := range p.Axes {
		c.oneThread[axis] = axis < rank && a.Layout == behavior.OneThread
		if a.MinBlock > 1 {
			c.minBlock[axis] = a.MinBlock
		}
	}
	return c
}

// AdmitBlock reports whether a block meets the conditions.
func (c *Conditions) AdmitBlock(block occupancy.Dim3) bool {
	for axis, threads := range block {
		if threads < c.minBlock[axis] {
			return false
		}
		if c.oneThread[axis] && threads != 1 {
			return false
		}
	}
	if c.wholeWarps && block[0]%devices.WarpSize != 0 {
		return false
	}
	return c.minThreads == 0 || block.Size() >= c.minThreads
}

func (c *Conditions) add(other Conditions) {
	c.wholeWarps = c.wholeWarps || other.wholeWarps
	c.minThreads = max(c.minThreads, other.minThreads)
	for axis := range c.minBlock {
		c.oneThread[axis] = c.oneThread[axis] || other.oneThread[axis]
		c.minBlock[axis] = max(c.minBlock[axis], other.minBlock[axis])
	}
}

// Requirements returns the conditions as expressions for a rule's require key. It leaves out the axes that
// must be 1, which need no key.
func (c *Conditions) Requirements() []string {
	var expressions []string
	if c.wholeWarps {
		expressions = append(expressions, "block_x % 32 == 0")
	}
	for axis, least := range c.minBlock {
		followsFromWarps := axis == 0 && c.wholeWarps && least <= devices.WarpSize
		if least > 0 && !followsFromWarps {
			expressions = append(expressions, fmt.Sprintf("block_%s >= %d", config.AxisNames[axis], least))
		}
	}
	if c.minThreads > 0 {
		expressions = append(expressions, fmt.Sprintf("threads >= %d", c.minThreads))
	}
	return expressions
}

// Limits are what proofs need of a launch. The zero Limits admit every launch.
type Limits struct {
	Conditions
	// Divides marks the axes on which the grid must cover the problem exactly.
	Divides [3]bool
	// MaxBlocks is the most blocks on an axis of the grid, or 0 without a limit.
	MaxBlocks int64
}

// MustDivide reports whether the grid must cover the problem exactly on any axis.
func (l *Limits) MustDivide() bool { return l.Divides != [3]bool{} }

// Admit reports whether a launch is within the limits. problem is zero if it is unknown, and then it is up to
// the user that the block divides it.
func (l *Limits) Admit(shape *config.Shape, grid, problem occupancy.Dim3) bool {
	for axis, blocks := range grid {
		if l.MaxBlocks > 0 && blocks > l.MaxBlocks {
			return false
		}
		if l.Divides[axis] && problem[axis] > 0 && blocks*shape.Tile[axis] != problem[axis] {
			return false
		}
	}
	return l.AdmitBlock(shape.Block)
}

func (l *Limits) add(other Limits) {
	l.Conditions.add(other.Conditions)
	for axis := range l.Divides {
		l.Divides[axis] = l.Divides[axis] || other.Divides[axis]
	}
	if l.MaxBlocks > 0 && other.MaxBlocks > 0 {
		l.MaxBlocks = min(l.MaxBlocks, other.MaxBlocks)
	} else {
		l.MaxBlocks = cmp.Or(l.MaxBlocks, other.MaxBlocks)
	}
}
