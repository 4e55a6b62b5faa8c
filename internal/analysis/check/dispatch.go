package check

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// excuseBlocksOfOtherGPUs takes back the failures of sites that choose their block by the GPU's architecture. Such
// host code holds the blocks of all architectures, while each cubin's launch bounds admit only its own.
func (r *Report) excuseBlocksOfOtherGPUs(allTargets func() (*input.Program, error)) {
	var suspects []*Launch
	for _, d := range r.Devices {
		hasAnotherBlock := map[string]bool{}
		for _, l := range d.Found {
			if l.Verdict != occupancy.Fails {
				hasAnotherBlock[l.Site.Symbol] = true
			}
		}
		for _, l := range d.Found {
			switch {
			case l.Verdict != occupancy.Fails || l.Kernel == nil:
			case l.Site.Tested&limitsByCause[l.Cause] != 0:
				l.doubt(OpenChoice, l.Reason+"; the program asks for that limit before it chooses this launch")
			case l.Cause == occupancy.BadBlock && mayBeCrossed(l, d.Found):
				l.doubt(OpenChoice, l.Reason+"; its axes are chosen one by one, and may never come together")
			case symbol.IsLibrary(l.Kernel.Name) && dependsOnPolicy(l.Cause):
				l.doubt(OpenChoice, l.Reason+"; Thrust and CUB choose among their blocks by the GPU")
			case l.Cause == occupancy.OverLaunchBounds && hasAnotherBlock[l.Site.Symbol]:
				suspects = append(suspects, l)
			}
		}
	}
	if len(suspects) == 0 || allTargets == nil {
		return
	}
	program, err := allTargets()
	if err != nil {
		return // Without evidence from the other architectures, the failures stand.
	}
	bySymbol := map[string][]*occupancy.Kernel{}
	for _, k := range program.Kernels() {
		bySymbol[k.Symbol] = append(bySymbol[k.Symbol], k)
	}
	for _, l := range suspects {
		others := bySymbol[l.Site.Symbol]
		at := slices.IndexFunc(others, func(k *occupancy.Kernel) bool {
			return k.Target.CC != l.Kernel.Target.CC && int64(k.LaunchBounds) >= l.Given.Block.Size()
		})
		if at >= 0 {
			l.doubt(OpenChoice, fmt.Sprintf(
				"%s; the program has other blocks for it, and this one suits its bounds on %s",
				l.Reason, others[at].Target.CC))
		}
	}
}

var limitsByCause = map[occupancy.Cause]code.Limits{
	occupancy.TooManyRegisters: code.ThreadLimit,
	occupancy.OverLaunchBounds: code.ThreadLimit,
	occupancy.TooMuchSmem:      code.SmemLimit,
}

// mayBeCrossed reports whether a block becomes valid by another choice on either of two axes. Two tests in the
// host code may then be one and the same, as when a field is read twice.
func mayBeCrossed(l *Launch, all []*Launch) bool {
	mendedBy := map[int]bool{}
	for _, other := range all {
		isSamePlace := other.Site.Address == l.Site.Address && other.Site.Source == l.Site.Source
		if !isSamePlace || !BlockIsKnown(other.Site) || other.Cause == occupancy.BadBlock {
			continue
		}
		for axis := range l.Site.Block {
			changed := l.Site.Block
			changed[axis] = other.Site.Block[axis]
			if changed == other.Site.Block {
				mendedBy[axis] = true
			}
		}
	}
	return len(mendedBy) > 1
}

// dependsOnPolicy reports whether a failure is one that the tuning for another architecture would cause.
func dependsOnPolicy(cause occupancy.Cause) bool {
	return cause == occupancy.OverLaunchBounds || cause == occupancy.TooMuchSmem
}
