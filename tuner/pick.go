package tuner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
)

const anyBlockWillDo = "Kernels without a rule are taken to be correct at any 1-D block, with no dynamic shared memory; launchfit init starts a config with rules."

// limitsOnly returns a pick with no block.
func limitsOnly(at *site, reason string) Pick {
	p := Pick{Device: at.device(), Name: at.member.name, Kernels: at.kernels, Basis: Assumed, MaxThreads: at.maxThreads(), Reason: reason}
	assumptions := words.Set(slices.Clip(at.kernels[0].Assumptions))
	for _, k := range at.kernels[1:] {
		assumptions.Add(k.Assumptions...)
	}
	p.Assumptions = slices.Clip(assumptions)
	return p
}

// pick returns the best of a ranking as it applies at one site.
func (t *tuning) pick(s *search, at *site, ranking []ranked) Pick {
	m, sh := at.member, s.shapeAt(ranking[0].candidate, at)
	launch, result := at.launchOf(sh)

	p := limitsOnly(at, reason(s, at, ranking))
	p.Block, p.Tile, p.DynamicSmem, p.Cluster = sh.block, sh.tile, sh.dynamicSmem, at.cluster
	p.GridKind, p.Rank = m.grid, m.rank
	p.BlocksPerSM, p.Occupancy, p.Limiter = result.BlocksPerSM, result.Occupancy, result.Limiter
	if m.grid == Cover && m.rank > 0 || m.grid != Cover && p.Device.SMs > 0 {
		p.Grid = launch.Grid
	}
	if launch.SmemOptIn {
		launch.SmemOptIn = false
		p.SmemOptIn = at.worst(&launch).Verdict != occupancy.OK
	}
	switch {
	case m.assumed:
		p.Assumptions = append(p.Assumptions, anyBlockWillDo)
	case ranking[0].measured && at.measured != nil:
		p.Basis, p.Reason = Measured, fmt.Sprintf("timed on %s", at.measured.GPU)
		if at.codeUnchecked {
			p.Assumptions = append(p.Assumptions, "A log shows no code, so measurements are taken to hold while a kernel's figures are the same.")
		}
	default:
		p.Basis = FromRule
	}
	if len(ranking) > 1 && p.Basis != Measured {
		p.Caveats = caveatsOf(at)
	}
	if t.Explain {
		p.Estimates = s.explain(at, ranking)
	}
	return p
}

func reason(s *search, at *site, ranking []ranked) string {
	switch m := at.member; {
	case m.exact:
		return "the rule fixes the block"
	case !at.kernels[0].RequiredBlock.IsZero():
		return "the kernel was compiled for this block"
	case m.leader != nil:
		return "the same block as " + m.leader.name
	case len(ranking) == 1 && len(s.usual) <= 1:
		return "the only block that the rule allows"
	case len(ranking) == 1:
		return "the only block tried that launches"
	}
	return bottleneck(s.termsOf(ranking[0].candidate, at), len(ranking))
}

// withhold gives limits alone to a kernel without a rule whose block is not ours to suggest, and
// reports whether it did.
func withhold(j job, sites []site, out *outcome) bool {
	if !j[0].assumed {
		return false
	}
	library, why := symbol.IsLibrary(j[0].name), ""
	for i := range sites {
		if k := sites[i].shapeBound(); k != nil {
			why = k.Behavior.ShapeBound
		} else if sites[i].ignoring(0) != nil {
			why = cmp.Or(why, "it never reads threadIdx.x")
		}
	}
	if !library && why == "" {
		return false
	}
	reason := "Thrust and CUB choose their own blocks"
	if !library {
		reason = "it depends on its block"
		out.warnings.Add(fmt.Sprintf("%s: no suggestion, because %s; give its block in a rule", symbol.Short(j[0].name), why))
	}
	for i := range sites {
		p := limitsOnly(&sites[i], reason)
		p.Library = library
		out.picks = append(out.picks, p)
	}
	return true
}

// caveatsOf returns what the model's choice rests on. They do not bear on whether it launches, so they are no assumptions.
func caveatsOf(at *site) (caveats []string) {
	if at.device().Tegra() {
		caveats = extrapolated
	}
	for _, k := range at.kernels {
		if k.Behavior != nil && k.Behavior.Opaque != "" {
			return append(slices.Clip(caveats), fmt.Sprintf("Where a kernel's PTX cannot be followed because %s, its pick rests on its figures alone, and may be a block at which it is wrong.", k.Behavior.Opaque))
		}
	}
	return caveats
}

var extrapolated = []string{"Speed on a Jetson is extrapolated from an H100; launchfit bench measures it on the device."}
