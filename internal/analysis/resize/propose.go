package resize

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// A Proposal is a rule that leaves the block free, and the judgement on it.
type Proposal struct {
	// These are the items of the rule's TOML arrays, or "" where the rule does not need the key. Problem is an
	// example with the right rank.
	Problem, Tile, Require string
	// Cooperative is true if the kernels need a cooperative launch.
	Cooperative bool
	Judgement
}

// exampleProblems holds a problem with one, two and three axes, for the user to correct.
var exampleProblems = [...]string{"1000000", "1920, 1080", "128, 128, 128"}

// Propose returns the rule that the proofs of some kernels ask for. There must be at least one kernel. The rule
// may be offered only if its verdict is a proven one.
func Propose(kernels []*occupancy.Kernel) Proposal {
	kernels = withoutLoggedCopies(kernels)
	var p Proposal
	rank := 1
	for _, k := range kernels {
		if k.Behavior != nil {
			rank = max(rank, problemRank(k.Behavior))
			p.Cooperative = p.Cooperative || k.Behavior.SyncsGrid
		}
	}
	p.Problem = exampleProblems[rank-1]

	var needed Conditions
	for _, k := range kernels {
		if k.Behavior == nil || !k.Behavior.Proofs[rank-1].Holds {
			continue
		}
		proof := &k.Behavior.Proofs[rank-1]
		needed.add(conditionsOf(proof, rank))
		if tile := provenTile(proof, rank); tile != nil {
			p.Tile = strings.Join(tile, ", ")
			p.Problem = "4096" + strings.Repeat(", 16", rank-1)
		}
	}
	p.Require = quoteAll(needed.Requirements())
	p.Judgement = p.judge(kernels)
	return p
}

// judge reads the proposal as tune would, so that what is offered is what tune proves.
func (p *Proposal) judge(kernels []*occupancy.Kernel) Judgement {
	text := fmt.Sprintf("[kernel.k]\nproblem = [%s]\nrequire = [%s]\n", p.Problem, p.Require)
	if p.Tile != "" {
		text += fmt.Sprintf("tile = [%s]\n", p.Tile)
	}
	if p.Cooperative {
		text += fmt.Sprintf("grid = %q\n", config.Cooperative)
	}
	file, err := config.Parse("the proposed rule", text)
	if err != nil {
		return Judgement{Verdict: Unknown, Reason: unprovenMark + err.Error()}
	}
	return IfFree(file.Rules()[0], occupancy.Dim3{}).Judge(kernels)
}

// problemRank returns the fewest axes with which a launch is sure to do all that the kernel does.
func problemRank(p *behavior.Profile) int {
	proof := &p.Proofs[anyRank-1]
	rank := anyRank
	for proof.Holds && rank > 1 && isUnread(proof.Axes[rank-1]) {
		rank--
	}
	return rank
}

// isUnread reports whether a kernel uses none of threadIdx, blockDim, blockIdx and gridDim on one of the last
// axes of a proof. The prover sets nothing but Limit there, and on any other ElementsPerThread is positive.
func isUnread(a behavior.Axis) bool { return a.ElementsPerThread == 0 }

// provenTile returns the TOML items of the tile that suits a proof, or nil if that is the block itself.
func provenTile(p *behavior.Proof, rank int) []string {
	var tile []string
	needed := 0
	for axis, a := range p.Axes[:rank] {
		item := strconv.Quote("block_" + config.AxisNames[axis])
		isPerWarp := axis == 0 && p.WholeWarps && math.Round(1/a.ElementsPerThread) == devices.WarpSize
		switch {
		case a.Layout == behavior.OneThread:
			item = "1"
		case a.Layout == behavior.BlockStrided:
			item = "1"
			needed = axis + 1
		case isPerWarp:
			item = `"block_x / 32"`
			needed = axis + 1
		}
		tile = append(tile, item)
	}
	if needed == 0 {
		return nil
	}
	return slices.Clip(tile[:needed])
}

// quoteAll returns expressions as the items of a TOML array.
func quoteAll(expressions []string) string {
	quoted := make([]string, len(expressions))
	for i, e := range expressions {
		quoted[i] = strconv.Quote(e)
	}
	return strings.Join(quoted, ", ")
}
