package proof_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/behavior"
)

// The words of a claim, by the values that they stand for.
var (
	axisWords   = []string{"x", "y", "z"}
	layoutWords = []string{behavior.OneThread: "single", behavior.GlobalIndex: "global",
		behavior.BlockStrided: "strided"}
	extentWords = []string{behavior.ExactExtent: "exact", behavior.CoveringExtent: "covering",
		behavior.AnyExtent: "any"}
)

// A claim is a proof for launches with some number of axes. testdata/README.md says how tests spell one.
type claim struct {
	behavior.Proof
	rank int
}

// parseClaim reads what String writes.
func parseClaim(text string) (claim, error) {
	c := claim{Proof: behavior.Proof{Holds: true}}
	for clause := range strings.SplitSeq(text, ", ") {
		if !c.addClause(clause) {
			return c, fmt.Errorf("%q is no part of a proof", clause)
		}
	}
	return c, nil
}

func (c *claim) addClause(clause string) (understood bool) {
	if clause == "whole warps" {
		c.WholeWarps = true
		return true
	}
	words := strings.Fields(clause)
	if len(words) != 3 {
		return false
	}
	if axis := slices.Index(axisWords, words[0]); axis >= 0 {
		layout := slices.Index(layoutWords, words[1])
		extent := slices.Index(extentWords, words[2])
		c.Axes[axis] = behavior.Axis{Layout: behavior.Layout(layout), Extent: behavior.Extent(extent),
			ElementsPerThread: 1}
		c.rank = axis + 1
		return layout >= 0 && extent >= 0
	}

	number, err := strconv.ParseFloat(words[2], 64)
	name, axisWord, _ := strings.Cut(words[0], ".")
	axis := slices.Index(axisWords, axisWord)
	switch {
	case name == "threads":
		c.MinThreads = int64(number)
	case name == "blocks":
		c.MaxBlocks = int64(number)
	case axis < 0:
		return false
	case name == "block":
		c.Axes[axis].MinBlock = int64(number)
	case name == "extent":
		c.Axes[axis].MinExtent = int64(number)
	case name == "elements":
		c.Axes[axis].ElementsPerThread = number
	default:
		return false
	}
	return err == nil
}

func (c claim) String() string {
	if !c.Holds {
		return "no proof: " + c.Obstacle
	}
	var clauses []string
	add := func(applies bool, format string, args ...any) {
		if applies {
			clauses = append(clauses, fmt.Sprintf(format, args...))
		}
	}
	for i, axis := range c.Axes[:c.rank] {
		add(true, "%s %s %s", axisWords[i], layoutWords[axis.Layout], extentWords[axis.Extent])
	}
	add(c.WholeWarps, "whole warps")
	add(c.MinThreads > 0, "threads >= %d", c.MinThreads)
	add(c.MaxBlocks > 0, "blocks <= %d", c.MaxBlocks)
	for i, axis := range c.Axes[:c.rank] {
		add(axis.MinBlock > 0, "block.%s >= %d", axisWords[i], axis.MinBlock)
		add(axis.MinExtent > 0, "extent.%s >= %d", axisWords[i], axis.MinExtent)
		hasSlope := axis.Extent == behavior.CoveringExtent && axis.ElementsPerThread != 1
		add(hasSlope, "elements.%s = %g", axisWords[i], axis.ElementsPerThread)
	}
	return strings.Join(clauses, ", ")
}

// followsFrom reports whether the claim allows no launch that a true one does not.
func (c claim) followsFrom(truth claim) bool {
	if !c.Holds || !truth.Holds {
		return !c.Holds
	}
	lacksWarps := truth.WholeWarps && !c.WholeWarps
	lacksMaxBlocks := truth.MaxBlocks > 0 && c.MaxBlocks == 0
	if lacksWarps || lacksMaxBlocks || c.MinThreads < truth.MinThreads {
		return false
	}
	for i, axis := range c.Axes[:c.rank] {
		limit := truth.Axes[i]
		if axis.Layout != limit.Layout || axis.Extent > limit.Extent || axis.MinBlock < limit.MinBlock {
			return false
		}
		if axis.Extent == limit.Extent && axis.MinExtent < limit.MinExtent {
			return false
		}
	}
	return true
}
