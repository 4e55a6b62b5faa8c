package main

import (
	"slices"
	"strings"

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

// cell is the table's cell for a pick's blocks: "32x8", or "256, 64, ..." for more than two.
func (c codeBlocks) cell(p *tuner.Pick) string {
	const mostShown = 2
	var cells []string
	for _, block := range c.of(p) {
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
