package tuner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

const (
	anyBlockWillDo = "Kernels without a rule are taken to need no dynamic shared memory and, where that is " +
		"unproven, to be correct at the suggested block; launchfit init starts a config with rules."
	logShowsNoCode = "A log shows no code, so measurements are taken to hold while a kernel's resource usage " +
		"is the same."
)

var extrapolated = []string{
	"Speed on a Jetson is extrapolated from an H100; launchfit bench measures it on the device.",
}

// limitsOnly returns a pick with no block.
func limitsOnly(at *placement, reason string) Pick {
	assumptions := words.Set(slices.Clip(at.Kernels[0].Assumptions))
	for _, k := range at.Kernels[1:] {
		assumptions.Add(k.Assumptions...)
	}
	verdict, why := at.resizable()
	return Pick{
		Resizable:       string(verdict),
		ResizableReason: why,

		Device:      at.Device(),
		Name:        at.Name,
		Kernels:     at.Kernels,
		Basis:       Assumed,
		MaxThreads:  at.MaxThreads(),
		ThreadLimit: at.ThreadLimit(occupancy.Dim3{1, 1, 1}),
		Reason:      reason,
		Assumptions: slices.Clip(assumptions),
	}
}

// pick returns the best of a ranking as it applies at one placement.
func (s *search) pick(at *placement, ranking []ranked, choice codeBlockChoice) Pick {
	p := limitsOnly(at, s.reason(at, ranking, choice))
	p.CodeBlock = choice.outcome
	p.setLaunch(at, ranking[0].shapeAt(at))
	switch {
	case at.Assumed:
		p.Assumptions = append(p.Assumptions, anyBlockWillDo)
	case ranking[0].measured && at.measured != nil:
		p.Basis = Measured
		p.Reason = "timed on " + at.measured.GPU
		if at.codeUnchecked {
			p.Assumptions = append(p.Assumptions, logShowsNoCode)
		}
	default:
		p.Basis = FromRule
	}
	if len(ranking) > 1 && p.Basis != Measured {
		p.Caveats = caveatsOf(at)
	}
	wasChecked := p.Basis == Measured || at.Verified != nil
	if k := resize.LackingPTX(at.Kernels); k != nil && !wasChecked && s.leavesChoice() {
		p.Caveats = append(slices.Clip(p.Caveats), uncheckedCaveat(k))
	}
	return p
}

// uncheckedCaveat says that launchfit could not look at a kernel's code.
func uncheckedCaveat(k *occupancy.Kernel) string {
	return "Without PTX, nothing was checked of whether a kernel is correct at its pick; " + resize.HowToGetPTX(k) + "."
}

func (p *Pick) setLaunch(at *placement, shape *config.Shape) {
	launch, result := at.Launch(shape)
	p.Block = shape.Block
	p.ThreadLimit = at.ThreadLimit(shape.Block)
	p.Tile = shape.Tile
	p.DynamicSmem = shape.DynamicSmem
	p.Cluster = at.Cluster
	p.GridCountsClusters = at.GridCountsClusters
	p.GridKind = GridKind(at.Grid)
	p.Rank = at.Rank
	p.BlocksPerSM = result.BlocksPerSM
	p.Occupancy = result.Occupancy
	p.Limiter = result.Limiter

	gridIsKnown := at.Rank > 0
	if at.Grid != config.Cover {
		gridIsKnown = p.Device.SMs > 0
	}
	if gridIsKnown {
		p.Grid = launch.Grid
	}
	// A rule may allow the opt-in where this block does not need it.
	if launch.SmemOptIn {
		launch.SmemOptIn = false
		p.SmemOptIn = at.Evaluate(&launch).Verdict != occupancy.OK
	}
}

// reason says why the first of the ranking was picked.
func (s *search) reason(at *placement, ranking []ranked, choice codeBlockChoice) string {
	switch {
	case at.Exact:
		return "the rule fixes the block"
	case !at.Kernels[0].RequiredBlock.IsZero():
		return "the kernel was compiled for this block"
	case at.SameBlockAs != nil:
		return "the same block as " + at.SameBlockAs.Name
	case choice.outcome == CodeBlockKept, choice.outcome == CodeBlockSlower:
		return choice.reason
	case choice.reason != "":
		return choice.reason + "; " + s.reason(at, ranking, codeBlockChoice{})
	case at.rejections != nil && !s.blockIsGiven():
		return "verified by bench, which rejected other blocks on " + words.And(at.rejections.gpus)
	case len(ranking) == 1 && len(s.usual) <= 1:
		return "the only block that the rule allows"
	case len(ranking) == 1 && at.mustDivide():
		return "the only block tried that divides and launches"
	case len(ranking) == 1:
		return "the only block tried that launches"
	}
	among := ""
	if at.mustDivide() {
		among = " that divide"
	}
	terms := at.estimateOf(ranking[0].allowed).Usual
	return fmt.Sprintf("best of %d%s; bound by %s", len(ranking), among, bottleneck(terms))
}

// leaveToLibrary gives only its limits to a kernel of Thrust or CUB.
func (out *outcome) leaveToLibrary(s *search, sets [][]*placement) {
	for _, sharing := range sets {
		s.judge(sharing)
		for _, at := range sharing {
			p := limitsOnly(at, "Thrust and CUB choose their own blocks")
			p.Library = true
			out.picks = append(out.picks, p)
		}
	}
}

// withholdSuggestion leaves only its limits to a kernel without a rule that seems to depend on its block on any
// device, and reports whether it did.
func (out *outcome) withholdSuggestion(name string, placements []placement) bool {
	dependence := ""
	for i := range placements {
		if k := placements[i].judgement.Dependent; k != nil {
			dependence = k.Behavior.ShapeBound
		} else if placements[i].kernelIgnoring(0) != nil {
			dependence = cmp.Or(dependence, "it never reads threadIdx.x")
		}
	}
	if dependence == "" {
		return false
	}
	*out = outcome{picks: out.picks[:0]}
	advice := "give its block in a rule"
	if slices.ContainsFunc(placements[0].sites, showsBlock) {
		advice = "keep the block that the host code launches it with"
	}
	out.warnings.Add(fmt.Sprintf("%s: no suggestion, because %s; %s", symbol.Short(name), dependence, advice))
	for i := range placements {
		p := limitsOnly(&placements[i], "it depends on its block")
		if p.Resizable != string(resize.No) {
			p.Resizable = string(resize.No)
			p.ResizableReason = dependence
		}
		out.picks = append(out.picks, p)
	}
	return true
}

// caveatsOf returns what the model's choice rests on. They do not bear on whether it launches, so they
// are no assumptions.
func caveatsOf(at *placement) (caveats []string) {
	if at.Device().Tegra() {
		caveats = extrapolated
	}
	if k := at.kernelThat(func(k *occupancy.Kernel) bool { return k.Behavior.Opaque != "" }); k != nil {
		return append(slices.Clip(caveats), fmt.Sprintf("Where a kernel's work cannot be counted because %s, the "+
			"speed of its pick is judged by its resource usage alone.", k.Behavior.Opaque))
	}
	return caveats
}
