package tuner

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// This file decides whether a pick stays at a block that the program has already. Its author may know what the model
// does not, and a user who is made slower once will not trust another pick.

// A codeBlockChoice says what became of the code's block. It is zero if the model did not choose.
type codeBlockChoice struct {
	outcome CodeBlockOutcome
	reason  string
}

func choose(outcome CodeBlockOutcome, format string, args ...any) codeBlockChoice {
	return codeBlockChoice{outcome: outcome, reason: fmt.Sprintf(format, args...)}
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
	blocks = sortedDistinct(blocks)
	if len(blocks) == 0 {
		return ranking, codeBlockChoice{outcome: CodeBlockUnknown}, nil
	}
	candidates, err := s.listCodeBlocks(blocks, sharing)
	if err != nil {
		return nil, codeBlockChoice{}, err
	}
	usable := slices.DeleteFunc(s.score(candidates, sharing, byModel), func(r ranked) bool {
		return r.block() != ranking[0].block() && reductionAtRisk(sharing, r.block()) != nil
	})
	rivals := slices.DeleteFunc(slices.Clone(ranking), func(r ranked) bool {
		return slices.ContainsFunc(sharing, func(at *placement) bool { return at.mayOverrunSites(r.block()) })
	})

	pick := ranking[0]
	var choice codeBlockChoice
	if len(usable) > 0 {
		pick, choice = chooseAgainst(slices.MinFunc(usable, compareScores), rivals, sharing)
	} else {
		choice = whyUnusable(blocks[0], candidates, sharing)
		if len(rivals) > 0 {
			pick = slices.MinFunc(rivals, compareScores)
		}
	}
	others := slices.DeleteFunc(ranking, func(r ranked) bool { return r.block() == pick.block() })
	return slices.Insert(others, 0, pick), choice, nil
}

// listCodeBlocks returns a candidate for each of the code's blocks that the rules allow. The search leaves out the
// axes that a kernel ignores, but without a rule or a proof only the code's block is known to be correct.
func (s *search) listCodeBlocks(blocks []occupancy.Dim3, sharing []*placement) ([]allowed, error) {
	isForbidden := func(block occupancy.Dim3) bool {
		return config.FailsOnAnyGPU(block) || !s.axes.has(block) && !lackEvidence(sharing)
	}
	return s.list(s.allowedOf(slices.Values(slices.DeleteFunc(slices.Clone(blocks), isForbidden))))
}

// lackEvidence reports whether some of the placements have neither a rule nor a proof that frees their block.
func lackEvidence(sharing []*placement) bool {
	return slices.ContainsFunc(sharing, func(at *placement) bool {
		return at.Assumed && !at.judgement.Verdict.IsProven()
	})
}

// reductionAtRisk returns a kernel with a barrier to which a block would be new, if that block is not a power of two
// threads. The usual tree reduction is wrong at such a size, however well it suits another kernel.
func reductionAtRisk(sharing []*placement, block occupancy.Dim3) *occupancy.Kernel {
	if bits.OnesCount64(uint64(block.Size())) == 1 {
		return nil
	}
	for _, at := range sharing {
		for _, k := range at.Kernels {
			if cost.HasBarrier(k) && !at.authorGave(k, block) {
				return k
			}
		}
	}
	return nil
}

// chooseAgainst returns the code's own candidate, unless a rival gains more on it than the model's error.
func chooseAgainst(own ranked, rivals []ranked, sharing []*placement) (ranked, codeBlockChoice) {
	kept := "the code's block"
	if slices.ContainsFunc(sharing, func(at *placement) bool { return !at.isOnlyCodeBlock(own.block()) }) {
		kept = "one of the code's blocks"
	}
	if lackEvidence(sharing) {
		return own, choose(CodeBlockKept, "%s; no other is proven", kept)
	}

	ownEstimates := make([]cost.Estimate, len(sharing))
	margin := 0.0
	for i, at := range sharing {
		ownEstimates[i] = at.estimateOf(own.allowed)
		margin += at.model.Margin()
	}
	best, bestGain := own, margin
	for _, rival := range rivals {
		if rival.score >= own.score {
			continue // A gain is never more than the difference of the scores.
		}
		gain := 0.0
		for i, at := range sharing {
			gain += at.model.Gain(&ownEstimates[i], new(at.estimateOf(rival.allowed)))
		}
		if gain > bestGain {
			best = rival
			bestGain = gain
		}
	}
	switch {
	case best.allowed != own.allowed:
		return best, choose(CodeBlockSlower,
			"predicted to beat the code's %s by more than the model's error", own.block())
	case sharing[0].Assumed && sharing[0].judgement.Limits.MustDivide():
		return own, choose(CodeBlockKept, "%s; no other that divides its problem is clearly faster", kept)
	}
	return own, choose(CodeBlockKept, "%s; no other is clearly faster", kept)
}

// whyUnusable explains why none of the code's blocks can be picked. candidates holds those that the rules allow.
func whyUnusable(first occupancy.Dim3, candidates []allowed, sharing []*placement) codeBlockChoice {
	switch {
	case len(candidates) > 0:
	case config.FailsOnAnyGPU(first):
		return choose(CodeBlockFails, "the code's %s fails on any GPU", first)
	case sharing[0].Assumed:
		return choose(CodeBlockExcluded, "the proof does not cover the code's %s", first)
	default:
		return choose(CodeBlockExcluded, "the rule does not allow the code's %s", first)
	}
	own := &candidates[0]
	for _, at := range sharing {
		switch _, result := at.Launch(own.shapeAt(at)); result.Verdict {
		case occupancy.Fails:
			return choose(CodeBlockFails, "the code's %s fails on %s", own.block(), at.Device().CC)
		case occupancy.Unknown:
			return choose(CodeBlockFails, "the code's %s may fail on %s", own.block(), at.Device().CC)
		}
	}
	if k := reductionAtRisk(sharing, own.block()); k != nil {
		return choose(CodeBlockExcluded, "the code's %s is another kernel's, and %s may need a power of two",
			own.block(), symbol.Short(k.Name))
	}
	return choose(CodeBlockExcluded, "the code's %s is not among the blocks that are proven or verified", own.block())
}

// forRule returns a group's choice as it holds for one of its rules, since the block that is kept may be another's.
func (c codeBlockChoice) forRule(at *placement, picked occupancy.Dim3) codeBlockChoice {
	if c.outcome != CodeBlockKept || len(at.codeBlocks) == 0 || slices.Contains(at.codeBlocks, picked) {
		return c
	}
	return choose(CodeBlockExcluded, "the code's %s gives way to that of a rule with the same block", at.codeBlocks[0])
}

// adviseOnSites says where the code's launch of a kept block fails for its dynamic shared memory. A kernel without a
// rule is tuned as if it needed none.
func (out *outcome) adviseOnSites(at *placement, shape *config.Shape) {
	if !at.Assumed {
		return
	}
	for _, site := range at.sites {
		if site.Block != shape.Block || site.DynamicSmem <= 0 {
			continue
		}
		launch, _ := at.Launch(shape)
		launch.DynamicSmem = site.DynamicSmem
		launch.SmemOptIn = site.SmemOptIn != code.NeverOptsIn
		if at.Evaluate(&launch).Verdict == occupancy.Fails {
			out.advisories.Add(fmt.Sprintf("%s: the code's launch at %s fails on %s for its dynamic shared memory, "+
				"which a suggestion leaves out; launchfit check says more",
				symbol.Short(at.Name), shape.Block, at.Device()))
		}
	}
}
