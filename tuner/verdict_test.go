package tuner_test

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// These are what a proof can find on an axis.
var (
	guarded = behavior.Axis{
		Layout: behavior.GlobalIndex, Extent: behavior.CoveringExtent, ElementsPerThread: 1, Limit: "it has no loop",
	}
	unguarded = behavior.Axis{
		Layout: behavior.GlobalIndex, Extent: behavior.ExactExtent, ElementsPerThread: 1, Limit: "a store is unchecked",
	}
	looping     = behavior.Axis{Layout: behavior.GlobalIndex, Extent: behavior.AnyExtent, ElementsPerThread: 1}
	blockPerRow = behavior.Axis{Layout: behavior.BlockStrided, Limit: "it has no loop", ElementsPerThread: 1}
	loopsOnRows = behavior.Axis{Layout: behavior.BlockStrided, Extent: behavior.AnyExtent, ElementsPerThread: 1}
	oneThread   = behavior.Axis{Layout: behavior.OneThread, ElementsPerThread: 1}
)

// A change alters a made-up kernel.
type change func(*occupancy.Kernel)

// proven returns a kernel "k" for sm_90 with a proof for each rank. It has no use for the axes that are left out.
func proven(axes ...behavior.Axis) occupancy.Kernel {
	proof := behavior.Proof{Holds: true}
	copy(proof.Axes[:], axes)
	for axis := max(len(axes), 1); axis < 3; axis++ {
		proof.Axes[axis].Unread = true
	}
	k := kernel("k", 90, 32)
	k.ParamSizes = []int{}
	k.Behavior = &behavior.Profile{Proofs: [3]behavior.Proof{proof, proof, proof}, GridRank: len(axes)}
	for axis := len(axes); axis < 3; axis++ {
		k.Behavior.IgnoresAxis[axis] = true
	}
	return k
}

func with(k occupancy.Kernel, changes ...change) occupancy.Kernel {
	for _, apply := range changes {
		apply(&k)
	}
	return k
}

func inProofs(edit func(*behavior.Proof)) change {
	return func(k *occupancy.Kernel) {
		for rank := range k.Behavior.Proofs {
			edit(&k.Behavior.Proofs[rank])
		}
	}
}

func provenUpTo(rank int) change {
	return func(k *occupancy.Kernel) {
		for i := rank; i < 3; i++ {
			k.Behavior.Proofs[i] = behavior.Proof{Obstacle: "a store depends on threadIdx"}
		}
	}
}

func perThread(elements float64) change {
	return inProofs(func(p *behavior.Proof) { p.Axes[0].ElementsPerThread = elements })
}

func minExtent(threads int64) change {
	return inProofs(func(p *behavior.Proof) { p.Axes[0].MinExtent = threads })
}

func minThreads(threads int64) change {
	return inProofs(func(p *behavior.Proof) { p.MinThreads = threads })
}

var wholeWarps = inProofs(func(p *behavior.Proof) { p.WholeWarps = true })

func signs(k *occupancy.Kernel) { k.Behavior.ShapeBound = "it tests blockDim" }

// tuneKernel tunes one kernel for an H100. An empty rule leaves it without one.
func tuneKernel(t *testing.T, k occupancy.Kernel, rule string) (*tuner.Result, tuner.Pick) {
	t.Helper()
	if rule != "" {
		rule = "[kernel.k]\n" + strings.ReplaceAll(rule, "; ", "\n")
	}
	r := testenv.Must(tune([]occupancy.Kernel{k}, rule, lookup("h100")))
	if len(r.Picks) != 1 {
		t.Fatalf("%s: failures %+v", rule, r.Failures)
	}
	return r, r.Picks[0]
}

const (
	line  = "problem = [1000000]"
	plane = "problem = [1000, 750]"
)

// A verdictCase has the verdict on a kernel under a rule, and a part of its reason.
type verdictCase struct {
	kernel                occupancy.Kernel
	rule, verdict, reason string
}

func checkVerdicts(t *testing.T, cases map[string]verdictCase) {
	t.Helper()
	for name, c := range cases {
		_, p := tuneKernel(t, c.kernel, c.rule)
		if p.Resizable != c.verdict || !strings.Contains(p.ResizableReason, c.reason) {
			t.Errorf("%s: %s (%s), want %s (%s)", name, p.Resizable, p.ResizableReason, c.verdict, c.reason)
		}
	}
}

func verdict(k occupancy.Kernel, rule, want, reason string) verdictCase {
	return verdictCase{kernel: k, rule: rule, verdict: want, reason: reason}
}

func TestVerdictsWithoutAProof(t *testing.T) {
	noPTX := func(k *occupancy.Kernel) { k.Behavior = nil }
	required := func(k *occupancy.Kernel) { k.RequiredBlock = dim{64, 1, 1} }
	otherArch := func(k *occupancy.Kernel) { k.Behavior.OtherArch = 80 }
	checkVerdicts(t, map[string]verdictCase{
		"a log":          verdict(kernel("k", 90, 32), line, "unknown", "pass the binary"),
		"a cubin":        verdict(with(proven(guarded), noPTX), line, "unknown", "arch=compute_90,code=compute_90"),
		"an obstacle":    verdict(with(proven(guarded), provenUpTo(0)), line, "unknown", "unproven: a store depends"),
		"signs":          verdict(with(proven(guarded), provenUpTo(0), signs), line, "no", "tests blockDim"),
		"beaten signs":   verdict(with(proven(guarded), signs), line, "yes", "proven"),
		"required block": verdict(with(proven(guarded), required), line, "no", "compiled for a block of 64"),
		"borrowed PTX":   verdict(with(proven(guarded), otherArch), line, "yes", "another architecture, compute_80"),
	})
}

func TestWhichRanksProofIsUsed(t *testing.T) {
	clusters := func(k *occupancy.Kernel) { k.Cluster = dim{1, 2, 1} }
	oneAxis := provenUpTo(1)
	checkVerdicts(t, map[string]verdictCase{
		"the problem's": verdict(with(proven(guarded, guarded), oneAxis), plane, "unknown", "depends"),
		"the block's": verdict(with(proven(guarded), oneAxis),
			line+"; block = {y = [1, 2]}", "unknown", "depends"),
		"the tile's": verdict(with(proven(guarded), oneAxis),
			line+"; tile = ['block_x', 2]", "unknown", "depends"),
		"the cluster's":     verdict(with(proven(guarded), oneAxis, clusters), line, "unknown", "depends"),
		"no rule, 1-D":      verdict(proven(guarded), "", "yes", ""),
		"no rule, 1-D only": verdict(with(proven(guarded), oneAxis), "", "unknown", "give the rule a 1-D problem"),
		"a 1-D problem":     verdict(with(proven(guarded), oneAxis), line, "yes", ""),
		"no rule, 2-D grid": verdict(with(proven(guarded, guarded), oneAxis), "", "unknown", "depends"),
	})
}

func TestTilesMustSuitTheProof(t *testing.T) {
	const fourEach = line + "; tile = ['block_x * 4']"
	checkVerdicts(t, map[string]verdictCase{
		"rows, plain":    verdict(proven(blockPerRow), line, "unknown", "tile = [1] would be proven"),
		"rows, no rule":  verdict(proven(blockPerRow), "", "unknown", "tile = [1] would be proven"),
		"rows":           verdict(proven(blockPerRow), line+"; tile = [1]", "yes", ""),
		"constant tile":  verdict(proven(guarded), line+"; tile = [256]", "unknown", "without a tile"),
		"a halo":         verdict(proven(guarded), line+"; tile = ['block_x - 2']", "unknown", "without a tile"),
		"swapped tile":   verdict(proven(guarded, guarded), plane+"; tile = ['block_y', 'block_x']", "unknown", "tile"),
		"tile follows x": verdict(proven(guarded), plane+"; tile = ['block_x', 'block_x']", "unknown", "constant"),
		"four each":      verdict(with(proven(guarded), perThread(4)), fourEach, "yes", ""),
		"one each":       verdict(proven(guarded), fourEach, "unknown", "seems larger"),
		"a loop":         verdict(proven(looping), fourEach, "yes", ""),
		"a warp each": verdict(with(proven(guarded), perThread(1.0/32), wholeWarps),
			line+"; tile = ['warps']", "yes", "block_x % 32 == 0"),
		"a warp each, plain": verdict(with(proven(guarded), perThread(1.0/32)), line, "if-divisible", "every 32"),
		"y is asked for":     verdict(proven(guarded), plane+"; block = {y = [1, 2]}", "unknown", "1 on y"),
		"y is required": verdict(proven(guarded),
			plane+"; require = ['block_y > 1']; block = {y = 2}", "unknown", "y"),
		"one thread in all": verdict(proven(oneThread), line, "unknown", "1 on x"),
	})
}

func TestALoopOverRowsTakesAnyTile(t *testing.T) {
	const rows = "problem = [4097]" // The largest block leaves a grid of 5.
	needing := func(blocks int64) occupancy.Kernel { return with(proven(loopsOnRows), minExtent(blocks)) }
	checkVerdicts(t, map[string]verdictCase{
		"plain":             verdict(proven(loopsOnRows), rows, "yes", ""),
		"no rule":           verdict(proven(loopsOnRows), "", "yes", ""),
		"enough blocks":     verdict(needing(5), rows, "yes", ""),
		"too few blocks":    verdict(needing(6), rows, "unknown", "tile = [1] would be proven"),
		"a constant tile":   verdict(needing(6), rows+"; tile = [1]", "yes", ""),
		"an unknown grid":   verdict(needing(2), "", "unknown", "tile = [1]"),
		"a grid cut to fit": verdict(needing(2), rows+"; grid = 'stride'", "unknown", "needs 2 blocks"),
	})
}

func TestGridsMustSuitTheProof(t *testing.T) {
	const stride = "; grid = 'stride'"
	checkVerdicts(t, map[string]verdictCase{
		"unguarded y":        verdict(proven(guarded, unguarded), plane, "if-divisible", "on y, because a store"),
		"unguarded, no rule": verdict(proven(unguarded), "", "if-divisible", "on x"),
		"a row for each y":   verdict(proven(guarded, unguarded), plane+"; block = {y = 1}", "yes", ""),
		"y fixed, divides":   verdict(proven(guarded, unguarded), plane+"; block = {y = 5}", "if-divisible", "on y"),
		"y fixed, does not":  verdict(proven(guarded, unguarded), plane+"; block = {y = 8}", "unknown", "not divide"),
		"literal, covered":   verdict(with(proven(guarded), minExtent(1000)), line, "yes", ""),
		"literal, beyond":    verdict(with(proven(guarded), minExtent(1<<30)), line, "if-divisible", "lets"),
		"literal, no rule":   verdict(with(proven(guarded), minExtent(1000)), "", "if-divisible", "lets"),
		"stride":             verdict(proven(looping), line+stride, "yes", ""),
		"stride, no loop":    verdict(proven(guarded), line+stride, "unknown", "it has no loop"),
		"stride, no problem": verdict(proven(guarded), "grid = 'stride'", "unknown", "it has no loop"),
		"stride on x only":   verdict(proven(looping, guarded), plane+stride, "unknown", "loop on y"),
		"stride, one row":    verdict(proven(looping, guarded), "problem = [9000, 1]"+stride, "yes", ""),
		"stride, literal":    verdict(with(proven(looping), minExtent(64)), line+stride, "unknown", "needs 64"),
		"cooperative":        verdict(proven(guarded), line+"; grid = 'cooperative'", "unknown", "it has no loop"),
	})
}

func TestOnlyConditionsThatEverySaneBlockMeetsAreImposed(t *testing.T) {
	image := func() occupancy.Kernel { return with(proven(guarded, guarded), wholeWarps) }
	checkVerdicts(t, map[string]verdictCase{
		"warps in 1-D":      verdict(with(proven(guarded), wholeWarps), line, "yes", "block_x % 32 == 0"),
		"warps in 2-D":      verdict(image(), plane, "unknown", `require = ["block_x % 32 == 0"]`),
		"warps, 2-D kernel": verdict(image(), "", "unknown", "require"),
		"warps, required":   verdict(image(), plane+"; require = ['block_x % 32 == 0']", "yes", ""),
		"warps, listed":     verdict(image(), plane+"; block = {x = [32, 64]}", "yes", ""),
		"no whole warp":     verdict(with(proven(guarded), wholeWarps), "block = {x = [16, 48]}", "unknown", "needs"),
		"32 threads":        verdict(with(proven(guarded, guarded), minThreads(32)), plane, "yes", ""),
		"64 threads":        verdict(with(proven(guarded), minThreads(64)), line, "unknown", `["threads >= 64"]`),
		"64 threads, signs": verdict(with(proven(guarded), minThreads(64), signs), line, "no", `["threads >= 64"]`),
		"64, required":      verdict(with(proven(guarded), minThreads(64)), "require = ['warps > 3']", "yes", ""),
	})

	_, p := tuneKernel(t, with(proven(guarded), wholeWarps), "problem = [40]; block = {x = [8, 40, 96]}")
	if p.Block != (dim{96, 1, 1}) {
		t.Errorf("a kernel that needs whole warps got %s", p.Block)
	}
	fewBlocks := inProofs(func(p *behavior.Proof) { p.MaxBlocks = 1000 })
	if _, p := tuneKernel(t, with(proven(guarded), fewBlocks), line); p.Grid[0] > 1000 || p.Resizable != "yes" {
		t.Errorf("a kernel for at most 1,000 blocks got %s, and is %s", p.Grid, p.Resizable)
	}
}

func TestAnExactRuleIsJudgedAsIfItWereFree(t *testing.T) {
	checkVerdicts(t, map[string]verdictCase{
		"guarded":        verdict(proven(guarded), line+"; block = [256]", "yes", ""),
		"rows":           verdict(proven(blockPerRow), line+"; block = [256]", "unknown", "tile = [1]"),
		"divides":        verdict(proven(unguarded), line+"; block = [250]", "if-divisible", ""),
		"does not":       verdict(proven(unguarded), line+"; block = [256]", "unknown", "256 does not divide"),
		"outside":        verdict(with(proven(guarded), wholeWarps), "block = [48]", "unknown", "needs"),
		"y, and ignored": verdict(proven(guarded), "block = [32, 8]", "unknown", "1 on y"),
	})
}
