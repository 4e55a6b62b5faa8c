package tuner

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// This file holds the picks to the blocks that the program has already. Their author may know what the model
// does not, and a user who is made slower once will not trust another pick.

// launchSites holds, by symbol, the sites that show their whole block.
type launchSites map[string][]*code.Site

func sitesWithBlocks(sites []code.Site) launchSites {
	bySymbol := launchSites{}
	for i := range sites {
		if site := &sites[i]; code.IsKnown(site.Block) && !site.HasPlaceholder() {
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

// coveredBy returns the problem that a site's grid covers under a rule, or zero if that is unknown.
func coveredBy(site *code.Site, r *config.Rule) (problem occupancy.Dim3) {
	if r.Grid != config.Cover || !code.IsKnown(site.Grid) {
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
			blocks = append(blocks, site.Block)
		}
	}
	return distinct(blocks)
}

// distinct sorts blocks in place, and returns each once.
func distinct(blocks []occupancy.Dim3) []occupancy.Dim3 {
	slices.SortFunc(blocks, func(a, b occupancy.Dim3) int { return slices.Compare(a[:], b[:]) })
	return slices.Compact(blocks)
}

// A codeBlockChoice says what became of the code's block. It is zero if the model did not choose.
type codeBlockChoice struct {
	outcome CodeBlockOutcome
	reason  string
}

// weighCodeBlock puts first in a ranking the block that should be picked, given those of the code.
func (s *search) weighCodeBlock(sharing []*placement, ranking []ranked) ([]ranked, codeBlockChoice, error) {
	if ranking[0].measured || s.blockIsGiven() {
		return ranking, codeBlockChoice{}, nil
	}
	var blocks []occupancy.Dim3
	for _, at := range sharing {
		blocks = append(blocks, at.codeBlocks...)
	}
	blocks = distinct(blocks)
	if len(blocks) == 0 {
		return ranking, codeBlockChoice{outcome: CodeBlockUnknown}, nil
	}
	isForbidden := func(block occupancy.Dim3) bool { return !s.axes.has(block) }
	candidates, err := s.list(s.allowedOf(slices.Values(slices.DeleteFunc(slices.Clone(blocks), isForbidden))))
	if err != nil {
		return nil, codeBlockChoice{}, err
	}
	usable := s.score(candidates, sharing, byModel)
	if len(usable) == 0 {
		return ranking, whyUnusable(blocks[0], candidates, sharing), nil
	}

	own := slices.MinFunc(usable, compareScores)
	pick, choice := chooseAgainst(own, ranking, sharing)
	others := slices.DeleteFunc(ranking, func(r ranked) bool { return r.block() == pick.block() })
	return slices.Insert(others, 0, pick), choice, nil
}

// chooseAgainst returns the code's own candidate, unless one of the ranking gains more on it than the model's error.
func chooseAgainst(own ranked, ranking []ranked, sharing []*placement) (ranked, codeBlockChoice) {
	lacksEvidence := func(at *placement) bool { return at.Assumed && !at.judgement.Verdict.IsProven() }
	if slices.ContainsFunc(sharing, lacksEvidence) {
		return own, codeBlockChoice{outcome: CodeBlockKept, reason: "the code's block; no other is proven"}
	}

	ownEstimates := make([]cost.Estimate, len(sharing))
	margin := 0.0
	for i, at := range sharing {
		ownEstimates[i] = at.estimateOf(own.allowed)
		margin += at.model.Margin()
	}
	best, bestGain := own, margin
	for _, other := range ranking {
		if other.score >= own.score {
			continue // A gain is never more than the difference of the scores.
		}
		gain := 0.0
		for i, at := range sharing {
			gain += at.model.Gain(&ownEstimates[i], new(at.estimateOf(other.allowed)))
		}
		if gain > bestGain {
			best = other
			bestGain = gain
		}
	}
	if best.allowed == own.allowed {
		return own, codeBlockChoice{outcome: CodeBlockKept, reason: "the code's block; no other is clearly faster"}
	}
	reason := fmt.Sprintf("predicted to beat the code's %s by more than the model's error", own.block())
	return best, codeBlockChoice{outcome: CodeBlockSlower, reason: reason}
}

// whyUnusable explains why none of the code's blocks can be picked. allowed holds those that the rules allow.
func whyUnusable(first occupancy.Dim3, allowed []allowed, sharing []*placement) codeBlockChoice {
	if first.Size() > devices.MaxThreadsPerBlock {
		return codeBlockChoice{outcome: CodeBlockFails, reason: fmt.Sprintf("the code's %s fails on any GPU", first)}
	}
	if len(allowed) == 0 {
		reason := fmt.Sprintf("the rule does not allow the code's %s", first)
		return codeBlockChoice{outcome: CodeBlockExcluded, reason: reason}
	}
	own := &allowed[0]
	for _, at := range sharing {
		switch _, result := at.Launch(own.shapeAt(at)); result.Verdict {
		case occupancy.Fails:
			reason := fmt.Sprintf("the code's %s fails on %s", own.block(), at.Device().CC)
			return codeBlockChoice{outcome: CodeBlockFails, reason: reason}
		case occupancy.Unknown:
			reason := fmt.Sprintf("the code's %s may fail on %s", own.block(), at.Device().CC)
			return codeBlockChoice{outcome: CodeBlockFails, reason: reason}
		}
	}
	reason := fmt.Sprintf("the code's %s is not among the blocks that are proven or verified", own.block())
	return codeBlockChoice{outcome: CodeBlockExcluded, reason: reason}
}
