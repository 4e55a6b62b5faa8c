package main

import (
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/tuner"
)

// codeBlocks holds, by symbol, the blocks with which the host code launches each kernel.
type codeBlocks map[string][][3]int64

func codeBlocksOf(sites []code.Site) codeBlocks {
	blocks := codeBlocks{}
	for _, site := range sites {
		blocks[site.Symbol] = append(blocks[site.Symbol], site.Block)
	}
	return blocks
}

// of returns the distinct blocks of a pick's kernels, sorted. Where the code has several and the pick is one of
// them, that one is first.
func (c codeBlocks) of(p *tuner.Pick) [][3]int64 {
	var blocks [][3]int64
	for _, k := range p.Kernels {
		blocks = append(blocks, c[k.Symbol]...)
	}
	slices.SortFunc(blocks, func(a, b [3]int64) int { return slices.Compare(a[:], b[:]) })
	blocks = slices.Compact(blocks)
	picked := [3]int64(p.Block)
	if own := slices.Index(blocks, picked); own > 0 {
		blocks = slices.Insert(slices.Delete(blocks, own, own+1), 0, picked)
	}
	return blocks
}

// ownBlocks returns the blocks of a pick's kernels in the host code. Once that calls the generated launch, it shows
// none, or the picks of other devices. The rule's code_blocks then stand in, since the pick was weighed against those.
func (t *tuneCommand) ownBlocks(p *tuner.Pick) [][3]int64 {
	blocks := t.codeBlocks.of(p)
	isOpen := func(block [3]int64) bool { return !code.IsKnown(block) }
	listed := t.listedBlocks[p.Name]
	if p.Basis == tuner.Assumed || listed == nil || (blocks != nil && !slices.ContainsFunc(blocks, isOpen)) {
		return blocks
	}
	return listed
}

// listedBlocksOf returns the code_blocks of each rule that has some, by the rule's name.
func listedBlocksOf(file *config.File) map[string][][3]int64 {
	blocks := map[string][][3]int64{}
	for _, r := range file.Rules() {
		for _, block := range r.CodeBlocks {
			blocks[r.Name] = append(blocks[r.Name], block)
		}
	}
	return blocks
}

// inCodeCell is the table's cell for some blocks: "32x8", or "256, 64, ..." for more than two.
func inCodeCell(blocks [][3]int64) string {
	const mostShown = 2
	var cells []string
	for _, block := range blocks {
		if len(cells) == mostShown {
			cells = append(cells, "...")
			break
		}
		cells = append(cells, sizeCell(block))
	}
	return strings.Join(cells, ", ")
}

// pickJSON is newPickJSON with the code's blocks.
func (c codeBlocks) pickJSON(p tuner.Pick) pickJSON {
	j := newPickJSON(p)
	for _, block := range c.of(&p) {
		j.CodeBlocks = append(j.CodeBlocks, axesJSON(block))
	}
	return j
}
