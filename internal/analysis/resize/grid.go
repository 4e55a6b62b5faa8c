package resize

import (
	"cmp"
	"fmt"

	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/project/config"
)

// examineGrid judges a kernel whose proof covers the family's blocks and tiles. What is left is whether the
// threads that one grid has and another lacks make a difference.
func (c *comparison) examineGrid(limits Limits) finding {
	found := finding{verdict: Yes, limits: limits}
	overrun := ""
	for axis := range c.rank {
		needsExact, why := c.extentNeeds(axis)
		if why == "" {
			continue
		}
		if !needsExact {
			return c.outsideProof(why)
		}

		tile, isFixed := c.fixedTile(axis)
		unit := tile * max(c.kernel.Cluster[axis], 1)
		problem := c.Rule.Problem[axis]
		switch {
		case unit == 1 && !c.launches.blockVaries[axis]:
			// It divides every problem.
		case isFixed && problem%unit != 0:
			overrun = fmt.Sprintf("%s, and the rule's %s does not divide the problem's %s on %s",
				why, words.Number(unit), words.Number(problem), config.AxisNames[axis])
		default:
			found.verdict = IfDivisible
			found.why = cmp.Or(found.why, why)
			found.limits.Divides[axis] = true
		}
	}
	if overrun != "" {
		unproven := c.outsideProof(overrun)
		unproven.limits = found.limits // The other axes can still be kept from overrunning.
		unproven.overruns = true
		return unproven
	}
	return found
}

// fixedTile returns the tile on an axis, if the search has no choice there.
func (c *comparison) fixedTile(axis int) (tile int64, isFixed bool) {
	if c.given.IsZero() {
		return c.launches.first.Tile[axis], !c.launches.blockVaries[axis]
	}
	shape, objection, err := c.Rule.ShapeOf(c.given, new(config.Variables))
	return shape.Tile[axis], err == nil && !objection.Exists()
}

// extentNeeds says why the family's grids may give different results on an axis, or returns "" if they cannot.
// needsExact is true if those that cover the problem exactly agree.
func (c *comparison) extentNeeds(axis int) (needsExact bool, why string) {
	if c.isCutToFit(axis) {
		return false, c.whyNotStrided(axis)
	}
	a := &c.proof.Axes[axis]
	name := config.AxisNames[axis]
	if a.Layout != behavior.GlobalIndex {
		// whyTilesDiffer has found that every grid has the same blocks, or that their number does not matter.
		return false, ""
	}
	if a.Extent == behavior.ExactExtent {
		return true, cmp.Or(a.Limit, "there is no bounds check on "+name)
	}

	ratio := c.launches.ratio(axis)
	if a.Extent == behavior.CoveringExtent && a.ElementsPerThread < ratio {
		if ratio > 1 {
			return false, fmt.Sprintf("the tile seems larger than what the threads cover on %s: "+
				"it has %g elements for each thread, and the bounds check %g", name, ratio, a.ElementsPerThread)
		}
		return true, fmt.Sprintf("the bounds check on %s counts one element for every %g threads",
			name, 1/a.ElementsPerThread)
	}
	// Every grid has at least one thread, and at least those that cover the problem.
	leastExtent := max(float64(c.Rule.Problem[axis])/ratio, 1)
	if leastExtent < float64(a.MinExtent) {
		return true, fmt.Sprintf("the bounds check on %s lets %s through, whatever the problem",
			name, words.Count(a.MinExtent, "thread"))
	}
	return false, ""
}

// isCutToFit reports whether the grid may have fewer blocks on an axis than would cover the problem, because it
// has only those that the GPU holds at once.
func (c *comparison) isCutToFit(axis int) bool {
	if c.Rule.Grid == config.Cover {
		return false
	}
	if c.Rule.Rank == 0 {
		return axis == 0 // The generated launch() takes one size.
	}
	return c.Rule.Problem[axis] > c.launches.leastTile[axis]
}

// whyNotStrided says why the kernel may not do all of its work with any grid on an axis, or returns "".
func (c *comparison) whyNotStrided(axis int) string {
	a := &c.proof.Axes[axis]
	name := config.AxisNames[axis]
	if a.Extent != behavior.AnyExtent {
		return fmt.Sprintf("grid = %q needs a grid-stride loop on %s, and %s",
			c.Rule.Grid, name, cmp.Or(a.Limit, "there is none"))
	}
	// The SM count is known only at run time, so the grid may be one block.
	leastExtent, unit := int64(1), "block"
	if a.Layout == behavior.GlobalIndex {
		leastExtent, unit = c.launches.leastBlock[axis], "thread"
	}
	if leastExtent < a.MinExtent {
		return fmt.Sprintf("a bounds check on %s needs %s, and grid = %q may have fewer",
			name, words.Count(a.MinExtent, unit), c.Rule.Grid)
	}
	return ""
}
