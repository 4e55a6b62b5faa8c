package tuner

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/words"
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
	return fmt.Sprintf("best estimate of %d blocks", len(ranking))
}
