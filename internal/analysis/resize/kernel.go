package resize

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// anyRank is the rank of the proof to use where the program computes the grid, which may then have any axes. A
// proof for fewer says nothing of the code that runs where blockIdx.y is not 0.
const anyRank = 3

// A finding is the verdict on one kernel.
type finding struct {
	verdict Verdict
	// why is a clause that says why the verdict is no better. It is empty for Yes.
	why      string
	limits   Limits
	overruns bool
}

// A comparison sets one kernel's proof against a family.
type comparison struct {
	*Family
	kernel *occupancy.Kernel
	proof  *behavior.Proof
	// rank counts the axes that the proof is for.
	rank int
	// launches are those of the family that the search keeps to.
	launches *survey
}

// examine judges one kernel.
func (f *Family) examine(k *occupancy.Kernel) finding {
	if !k.RequiredBlock.IsZero() {
		return finding{verdict: No, why: "the kernel was compiled for a block of " + k.RequiredBlock.String()}
	}
	if k.Behavior == nil {
		return finding{verdict: Unknown, why: "there is no PTX to check; " + HowToGetPTX(k)}
	}
	rank := max(f.Rank, f.Rule.Rank, len(f.Rule.Tile), clusterRank(k))
	if f.Rule.Rank == 0 {
		rank = anyRank
	}
	c := comparison{Family: f, kernel: k, proof: &k.Behavior.Proofs[rank-1], rank: rank}
	if !c.proof.Holds {
		return c.withoutProof()
	}

	needed := conditionsOf(c.proof, rank)
	c.launches = f.survey(c.imposable(needed))
	if why := cmp.Or(c.whyBlocksDiffer(needed), c.whyTilesDiffer()); why != "" {
		return c.outsideProof(why)
	}
	return c.examineGrid(Limits{Conditions: needed, MaxBlocks: c.proof.MaxBlocks})
}

// clusterRank counts the axes on which a kernel's clusters make the grid longer than 1.
func clusterRank(k *occupancy.Kernel) int {
	if k.Cluster.IsZero() {
		return 1
	}
	return k.Cluster.Rank()
}

// withoutProof is the finding on a kernel that has no proof.
func (c *comparison) withoutProof() finding {
	p := c.kernel.Behavior
	if p.ShapeBound != "" {
		return finding{verdict: No, why: p.ShapeBound}
	}
	why := cmp.Or(c.proof.Obstacle, p.Opaque, "its PTX was not analysed")
	if p.GridRank == 0 || p.GridRank >= c.rank {
		return finding{verdict: Unknown, why: why}
	}

	// The kernel seems to be meant for fewer axes, as with a cooperative group's rank. That is a guess of the
	// speed profile, so it chooses the reason and never the verdict.
	likely := &p.Proofs[p.GridRank-1]
	if likely.Holds {
		why += fmt.Sprintf("; there is a proof for %d-D launches, so if the program's block and grid are such, "+
			"give the rule a %[1]d-D problem", p.GridRank)
	}
	return finding{verdict: Unknown, why: cmp.Or(likely.Obstacle, why)}
}

// outsideProof is the finding on a kernel whose proof does not hold for the family.
func (c *comparison) outsideProof(why string) finding {
	if signs := c.kernel.Behavior.ShapeBound; signs != "" {
		return finding{verdict: No, why: signs + "; " + why}
	}
	return finding{verdict: Unknown, why: why}
}

// imposable returns the conditions that the search may keep to unasked. Results are proven equal only among the
// blocks that meet the conditions, and the author's own block is unknown. So these are the conditions that
// every sane block meets.
func (c *comparison) imposable(needed Conditions) Conditions {
	imposed := Conditions{oneThread: needed.oneThread}
	if needed.minThreads <= devices.WarpSize {
		imposed.minThreads = needed.minThreads
	}
	if c.blockHasOneAxis(needed) {
		imposed.wholeWarps = needed.wholeWarps
		if needed.minBlock[0] <= devices.WarpSize {
			imposed.minBlock[0] = needed.minBlock[0]
		}
	}
	return imposed
}

// blockHasOneAxis reports whether the author's block is 1 on y and z, going by the proof and the rule.
func (c *comparison) blockHasOneAxis(needed Conditions) bool {
	for axis := 1; axis < c.rank; axis++ {
		ruleSaysOne := c.given.IsZero() && slices.Equal(c.Rule.Axes[axis], []int64{1})
		isBeyondProblem := c.Rule.Rank > 0 && axis >= max(c.Rule.Rank, c.Rank)
		if !needed.oneThread[axis] && !ruleSaysOne && !isBeyondProblem {
			return false
		}
	}
	return true
}

// whyBlocksDiffer says why the family's blocks do not all lie within the proof, or returns "".
func (c *comparison) whyBlocksDiffer(needed Conditions) string {
	for axis, name := range config.AxisNames {
		if needed.oneThread[axis] && (c.Named[axis] || c.given[axis] > 1) {
			return fmt.Sprintf("the proof needs a block of 1 on %s, and the rule asks for more", name)
		}
	}
	if needed.oneThread[0] && c.launches.count <= 1 {
		return "the proof needs a block of 1 on x"
	}
	givenIsOutside := !c.given.IsZero() && !needed.AdmitBlock(c.given)
	if c.launches.count == 0 || givenIsOutside {
		if expressions := needed.Requirements(); len(expressions) > 0 {
			return fmt.Sprintf("the proof needs %s, which the rule does not allow", words.And(expressions))
		}
		return "the rule allows no block that the proof covers"
	}
	if unmet := c.launches.unmet(needed); unmet != (Conditions{}) {
		return fmt.Sprintf("require = [%s] would prove it, if the program's own block meets that",
			quoteAll(unmet.Requirements()))
	}
	return ""
}

// whyTilesDiffer says why the family's tiles do not suit the way in which the kernel divides its work, or returns "".
func (c *comparison) whyTilesDiffer() string {
	for axis, a := range c.proof.Axes[:c.rank] {
		name := config.AxisNames[axis]
		if a.Layout == behavior.GlobalIndex && c.launches.ratioVaries[axis] {
			return fmt.Sprintf("the kernel has a global index on %s, so its tile must grow with the block; %s",
				name, c.tileAdvice())
		}
		if a.Layout != behavior.GlobalIndex && c.launches.tileVaries[axis] && !c.loopsOverBlocks(axis) {
			return fmt.Sprintf("a block does the same work on %s whatever its size, so its tile must be constant; %s",
				name, c.tileAdvice())
		}
	}
	return ""
}

// loopsOverBlocks reports whether the kernel does the same work with as many blocks on an axis as any of the
// family's grids has, as with a grid-stride loop over rows. The axis must have no global index.
func (c *comparison) loopsOverBlocks(axis int) bool {
	a := &c.proof.Axes[axis]
	fewestBlocks := int64(1)
	if problem := c.Rule.Problem[axis]; problem > 0 {
		fewestBlocks = (problem-1)/c.launches.largestTile[axis] + 1
	}
	return a.Extent == behavior.AnyExtent && fewestBlocks >= a.MinExtent
}

func (c *comparison) tileAdvice() string {
	tile := provenTile(c.proof, c.rank)
	if tile == nil {
		return "a rule without a tile would be proven"
	}
	return fmt.Sprintf("tile = [%s] would be proven", strings.Join(tile, ", "))
}
