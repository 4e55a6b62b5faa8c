package resize

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// A Proposal is what the proofs of some kernels ask of a rule that leaves their block free.
type Proposal struct {
	// Tile and Require are the items of the rule's TOML arrays, or "" where the rule does not need the key.
	Tile, Require string
	// Conditions are what Require says, and more. The proofs say nothing of a block that does not meet them.
	Conditions
	// Varies marks the axes on which the block may be longer than 1.
	Varies [3]bool
}

// Propose returns what a free rule needs for launches with rank axes. A rule without a problem leaves the grid to
// the program, and so needs another proof. [JudgeFree] says whether the rule is then proven.
func Propose(kernels []*occupancy.Kernel, rank int, hasProblem bool) Proposal {
	rankOfProof := anyRank
	if hasProblem {
		rankOfProof = rank
	}
	var p Proposal
	for _, k := range withoutLoggedCopies(kernels) {
		if k.Behavior == nil || !k.Behavior.Proofs[rankOfProof-1].Holds {
			continue
		}
		proof := &k.Behavior.Proofs[rankOfProof-1]
		p.add(conditionsOf(proof, rankOfProof))
		if tile := provenTile(proof, rank); tile != nil {
			p.Tile = strings.Join(tile, ", ")
		}
	}
	p.Require = quoteAll(p.Requirements())
	for axis := range rank {
		p.Varies[axis] = !p.oneThread[axis]
	}
	return p
}

// JudgeFree judges a rule that allows any block with rank axes, as far as its expressions do.
func JudgeFree(r *config.Rule, rank int, kernels []*occupancy.Kernel) Judgement {
	most := occupancy.Dim3{1, 1, 1}
	copy(most[:rank], config.AxisLimit[:])
	family := Family{Rule: r, Blocks: blocksUpTo(most), Rank: rank}
	return family.Judge(kernels)
}

// RankOf returns the fewest axes with which a launch is sure to do all that the kernels do.
func RankOf(kernels []*occupancy.Kernel) int {
	rank := 1
	for _, k := range kernels {
		if k.Behavior != nil {
			rank = max(rank, problemRank(k.Behavior))
		}
	}
	return rank
}

// problemRank returns the fewest axes with which a launch is sure to do all that the kernel does.
func problemRank(p *behavior.Profile) int {
	proof := &p.Proofs[anyRank-1]
	rank := anyRank
	for proof.Holds && rank > 1 && proof.Axes[rank-1].Unread {
		rank--
	}
	return rank
}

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
