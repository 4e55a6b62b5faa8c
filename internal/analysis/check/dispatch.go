package check

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/symbol"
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
			case l.Site.Adapts && l.Cause > occupancy.BadGrid:
				l.doubt(OpenChoice, l.Reason+"; the program asks for the limits before it chooses this launch")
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

// dependsOnPolicy reports whether a failure is one that the tuning for another architecture would cause.
func dependsOnPolicy(cause occupancy.Cause) bool {
	return cause == occupancy.OverLaunchBounds || cause == occupancy.TooMuchSmem
}
