package starter

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// fixedRule returns the rule that keeps the code's own block, or that leaves it for the user to fill in.
// obstacle is a clause that says why the block is not free.
func (u *usage) fixedRule(obstacle string) *Rule {
	r := &Rule{}
	if code.IsKnown(u.block) {
		r.suffix = u.suffix(u.block.String())
		r.set("block", array(u.block[:u.block.Rank()]), "It stays as it is: "+obstacle+".")
		u.setFixedProblem(r)
	} else {
		r.suffix = u.suffix("open")
		r.commentedOut = true
		u.leaveBlockOpen(r, obstacle)
	}
	u.setLaunchKeys(r)

	if !u.cluster.IsZero() {
		r.notes.Add(fmt.Sprintf("The launch has clusters of %s, which a rule cannot state; only check judges them.",
			spell(u.cluster)))
	}
	for _, failure := range u.failures(u.sites) {
		r.notes.Add(fmt.Sprintf("This fails on %s: %s.", failure.Device, failure.Reason))
		if failure.Cause == occupancy.CooperativeTooLarge {
			r.notes.Add("This rule cuts the grid to what fits, which is correct only if the kernel loops.")
		}
	}
	return r
}

// setFixedProblem states the code's grid, if that is constant.
func (u *usage) setFixedProblem(r *Rule) {
	rank := max(u.block.Rank(), u.grid.Rank())
	tile := u.block
	// Such a kernel has a block for each row or the like, and not a literal block size in its index.
	countsBlocks := u.shows(func(p *behavior.Profile) bool { return p.FixedGrid && p.ShapeBound == "" })
	if countsBlocks {
		tile = occupancy.Dim3{1, 1, 1}
	}
	problem := u.problem(tile, rank)
	switch {
	case problem == nil:
	case countsBlocks:
		r.set("problem", array(problem), "The code's grid.")
		r.set("tile", array(slices.Repeat([]int64{1}, rank)), "")
	default:
		r.set("problem", array(problem), "The code's grid times its block.")
	}
}

func (u *usage) leaveBlockOpen(r *Rule, obstacle string) {
	known := ""
	if slices.Max(u.block[:]) > 1 {
		known = fmt.Sprintf(" The code shows only %s.", spell(u.block))
	}
	if resize.LackingPTX(u.compiled) == nil {
		r.leaveGap("block", "[]", "Fill in the block that your code launches: "+obstacle+"."+known+u.describeLimits())
		return
	}
	r.leaveGap("block", "[]", "Keep one of these two. Either the block that your code launches, which is always safe,")
	r.leaveGap("problem", "[]",
		"or the threads wanted on each axis, if you know that any block is correct."+known+u.describeLimits())
}
