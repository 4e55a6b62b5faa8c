package starter

import (
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// freeRule returns a rule that leaves the block free, if a proof covers both that rule and the code's own launch.
// Otherwise it returns nil, and a clause that says what stands in the way.
func (u *usage) freeRule() (r *Rule, obstacle string) {
	if resize.LackingPTX(u.compiled) != nil && u.compiled[0].RequiredBlock.IsZero() {
		return nil, "there is no PTX to prove another"
	}
	d := draft{usage: u, rank: u.rank()}
	d.proposal = resize.Propose(u.compiled, d.rank, code.IsKnown(u.block) && code.IsKnown(u.grid))
	d.findProblem()
	judgement := d.judge()
	if !judgement.Verdict.IsProven() {
		return nil, judgement.Reason
	}
	if obstacle := d.obstacleInLaunch(); obstacle != "" {
		return nil, obstacle
	}
	// A recording shows the grid of one input. A block that only divides that one would overrun the next.
	if judgement.Verdict == resize.IfDivisible && (d.problem == nil || u.isRecorded()) {
		if obstacle := d.keepToDivisors(judgement.Limits.Divides); obstacle != "" {
			return nil, obstacle
		}
		judgement = d.judge()
		if !judgement.Verdict.IsProven() {
			return nil, judgement.Reason
		}
	}

	r = d.rule()
	r.suffix = u.suffix("free")
	if code.IsKnown(u.block) {
		r.codeBlocks = []occupancy.Dim3{u.block}
	}
	r.notes.Add("The block is free: " + judgement.Reason + ".")
	for _, failure := range u.failures(u.sites) {
		if !resize.SmallerBlockMends(failure.Result) && failure.Cause != occupancy.BadBlock {
			return nil, "another block would not mend the launch"
		}
		r.notes.Add(fmt.Sprintf("The code's block of %s fails on %s. The pick of this rule mends that, "+
			"once the code launches it.", spell(u.block), failure.Device))
	}
	return r, ""
}

// rank counts the axes of the launch. Where the grid is open, they are those that the kernel reads.
func (u *usage) rank() int {
	rank := 1
	for axis := range u.block {
		isUsed := u.block[axis] > 1 || u.grid[axis] > 1
		mayBeUsed := u.block[axis] == open || u.grid[axis] == open
		if isUsed || (mayBeUsed && axis < resize.RankOf(u.compiled)) {
			rank = axis + 1
		}
	}
	return rank
}

// A draft is a free rule in the making.
type draft struct {
	*usage
	rank     int
	proposal resize.Proposal
	// problem is nil if the code does not show it.
	problem []int64
	// divisors holds quoted conditions that keep the block to the divisors of the code's own.
	divisors []string
}

// findProblem takes the problem from a constant grid. The tile is an expression, so the rule itself applies it.
func (d *draft) findProblem() {
	parsed, err := d.rule().Parse()
	if err != nil || !code.IsKnown(d.block) {
		return
	}
	shape, objection, err := parsed.ShapeOf(d.block, new(config.Variables))
	if err == nil && !objection.Exists() {
		d.problem = d.usage.problem(shape.Tile, d.rank)
	}
}

func (d *draft) judge() resize.Judgement {
	parsed, err := d.rule().Parse()
	if err != nil {
		return resize.Judgement{Verdict: resize.Unknown, Reason: err.Error()}
	}
	return resize.JudgeFree(parsed, d.rank, d.compiled)
}

// obstacleInLaunch says why a proven kernel must keep the block of this launch, or returns "".
func (d *draft) obstacleInLaunch() string {
	// An open axis is taken to be 1 only where the proof needs that: more threads would repeat each other's work.
	assumed := d.block
	for axis, threads := range assumed {
		if threads == open && d.proposal.Varies[axis] {
			assumed[axis] = config.AxisLimit[axis]
		} else if threads == open {
			assumed[axis] = 1
		}
	}
	switch {
	case d.usesDynamicSmem():
		return "the kernel is proven, but the dynamic shared memory that it needs may depend on its block"
	case !d.cluster.IsZero():
		return "the kernel is proven, but the launch has clusters"
	case d.cooperative && d.rank > 1 && d.problem == nil:
		return fmt.Sprintf("the kernel is proven, but its cooperative grid needs a %d-D problem", d.rank)
	case d.block.Size() == 1:
		return "the code launches one thread in a block"
	case !d.proposal.AdmitBlock(assumed):
		return "the kernel's proof does not cover the code's block"
	case !code.IsKnown(d.block) && d.needsOwnBlock():
		return fmt.Sprintf("the kernel is proven only under require = [%s], which that block must meet too",
			d.proposal.Require)
	}
	return ""
}

// needsOwnBlock reports whether the proof has a condition that a usual block might not meet.
func (d *draft) needsOwnBlock() bool {
	if d.proposal.Require == "" {
		return false
	}
	unconditional := *d
	unconditional.proposal.Require = ""
	return !unconditional.judge().Verdict.IsProven()
}

// keepToDivisors serves a kernel without a bounds check whose problem may change. A block that divides the code's
// own can have exactly the code's threads in its grid, whatever the problem. It returns an obstacle, or "".
func (d *draft) keepToDivisors(axes [3]bool) (obstacle string) {
	for axis, mustDivide := range axes {
		switch {
		case !mustDivide || !d.proposal.Varies[axis]:
		case d.block[axis] == 1 && d.problem == nil:
			d.proposal.Varies[axis] = false
		case d.block[axis] == open:
			return fmt.Sprintf("no bounds check is found on %s, so another is proven only if you give "+
				"the exact %d-D problem, for it to divide", resize.AxisList(axes), d.rank)
		default:
			d.divisors = append(d.divisors, fmt.Sprintf(`"%d %% block_%s == 0"`, d.block[axis], config.AxisNames[axis]))
		}
	}
	return ""
}

func (d *draft) rule() *Rule {
	r := &Rule{}
	if d.problem != nil {
		r.set("problem", array(d.problem), "What the code's grid covers.")
	} else {
		r.set("block", anyBlock(d.proposal.Varies[:d.rank]), "")
	}
	if d.proposal.Tile != "" {
		r.set("tile", "["+d.proposal.Tile+"]", "The elements that one block covers, such as rows.")
	}
	conditions := slices.Clone(d.divisors)
	remark := "The proof needs this."
	switch {
	case len(conditions) > 0 && d.problem != nil:
		remark = "It divides the code's block, to suit other inputs. Larger ones are safe only for this problem."
	case len(conditions) > 0:
		remark = "It divides the code's block. Keep the grid's threads exactly as they are."
	}
	if d.proposal.Require != "" {
		conditions = append(conditions, d.proposal.Require)
	}
	if len(conditions) > 0 {
		r.set("require", "["+strings.Join(conditions, ", ")+"]", remark)
	}
	d.setLaunchKeys(r)
	return r
}

// anyBlock returns the TOML table that leaves some axes free. Without a problem, it gives the rule its rank.
func anyBlock(varies []bool) string {
	var items []string
	for axis, name := range config.AxisNames[:len(varies)] {
		if varies[axis] {
			items = append(items, name+" = { min = 1 }")
		} else {
			items = append(items, name+" = 1")
		}
	}
	return "{ " + strings.Join(items, ", ") + " }"
}
