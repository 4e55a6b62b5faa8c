package tuner

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// launchSites holds the places where the program launches each kernel, by its symbol. Their blocks and grids may be
// known only at run time.
type launchSites map[string][]*code.Site

func newLaunchSites(sites []code.Site) launchSites {
	bySymbol := launchSites{}
	for i := range sites {
		if site := &sites[i]; !site.HasPlaceholder() {
			bySymbol[site.Symbol] = append(bySymbol[site.Symbol], site)
		}
	}
	return bySymbol
}

// of returns the sites of a rule's kernels. If some of them cover exactly its problem, the rest are another rule's.
func (all launchSites) of(b *plan.Binding) []*code.Site {
	var sites, covering []*code.Site
	for _, symbol := range b.Symbols {
		for _, site := range all[symbol] {
			sites = append(sites, site)
			if b.Rank > 0 && coveredBy(site, b.Rule) == b.Problem {
				covering = append(covering, site)
			}
		}
	}
	if len(covering) > 0 {
		return covering
	}
	return sites
}

func showsBlock(site *code.Site) bool { return code.IsKnown(site.Block) }

// coveredBy returns the problem that a site's grid covers under a rule, or zero if that is unknown.
func coveredBy(site *code.Site, r *config.Rule) (problem occupancy.Dim3) {
	if r.Grid != config.Cover || !showsBlock(site) || !code.IsKnown(site.Grid) {
		return occupancy.Dim3{}
	}
	shape, objection, err := r.ShapeOf(site.Block, new(config.Variables))
	if err != nil || objection.Exists() {
		return occupancy.Dim3{}
	}
	for axis, blocks := range site.Grid {
		problem[axis] = blocks * shape.Tile[axis]
	}
	return problem
}

// codeBlocksOf returns the blocks that the author gave a rule's kernels. The rule's own list comes before the sites,
// since a program that launches the picks no longer shows them.
func codeBlocksOf(r *config.Rule, sites []*code.Site) []occupancy.Dim3 {
	blocks := slices.Clone(r.CodeBlocks)
	if blocks == nil {
		for _, site := range sites {
			if showsBlock(site) {
				blocks = append(blocks, site.Block)
			}
		}
	}
	return sortedDistinct(blocks)
}

// sortedDistinct sorts blocks in place, and returns each once.
func sortedDistinct(blocks []occupancy.Dim3) []occupancy.Dim3 {
	slices.SortFunc(blocks, func(a, b occupancy.Dim3) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(blocks)
}

// authorGave reports whether the author gave a block to this one of the rule's kernels.
func (at *placement) authorGave(k *occupancy.Kernel, block occupancy.Dim3) bool {
	if at.CodeBlocks != nil {
		return slices.Contains(at.CodeBlocks, block)
	}
	return slices.ContainsFunc(at.sites, func(site *code.Site) bool {
		return site.Symbol == k.Symbol && site.Block == block
	})
}

// isOnlyCodeBlock reports whether every launch of the rule's kernels has this block.
func (at *placement) isOnlyCodeBlock(block occupancy.Dim3) bool {
	isOpen := func(site *code.Site) bool { return !showsBlock(site) }
	if at.CodeBlocks == nil && slices.ContainsFunc(at.sites, isOpen) {
		return false
	}
	return slices.Equal(at.codeBlocks, []occupancy.Dim3{block})
}

// mayOverrunSites reports whether a kernel that has neither a rule nor a bounds check may, at a block, get threads
// beyond what its sites cover. Where a site does not show its grid, only a divisor of its block is safe.
func (at *placement) mayOverrunSites(block occupancy.Dim3) bool {
	if !at.Assumed {
		return false
	}
	for _, site := range at.sites {
		for axis, mustDivide := range at.judgement.Limits.Divides {
			if !mustDivide || !showsBlock(site) {
				continue
			}
			blocks := max(site.Grid[axis], 1) // That is also for code.AtRunTime.
			if blocks*site.Block[axis]%block[axis] != 0 {
				return true
			}
		}
	}
	return false
}
