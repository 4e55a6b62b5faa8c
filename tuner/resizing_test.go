package tuner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

func TestAnUnguardedKernelGetsABlockThatDivides(t *testing.T) {
	clusters := func(k *occupancy.Kernel) { k.Cluster = dim{4, 1, 1} }
	for _, c := range []struct {
		kernel occupancy.Kernel
		rule   string
	}{
		{kernel: proven(unguarded, unguarded), rule: plane},
		{kernel: with(proven(unguarded, unguarded), clusters), rule: plane},
		{kernel: proven(unguarded, unguarded), rule: plane + "; tile = ['block_x * 4']"},
		{kernel: proven(unguarded, unguarded), rule: plane + "; dynamic_smem = '64 / (threads / 32)'"},
	} {
		r, p := tuneKernel(t, c.kernel, c.rule)
		covered := dim{p.Grid[0] * p.Tile[0], p.Grid[1] * p.Tile[1], 1}
		if covered != (dim{1000, 750, 1}) || p.Block.Size() < 64 || len(r.Advisories) > 0 {
			t.Errorf("%s: %s blocks of %s, advisories %q", c.rule, p.Grid, p.Block, r.Advisories)
		}
	}

	if _, p := tuneKernel(t, proven(unguarded, unguarded), "problem = [1920, 1080]"); p.Block.Size()%32 != 0 {
		t.Errorf("round blocks divide the problem, and the pick is %s", p.Block)
	}
	// The only round block that divides this is 32.
	if _, p := tuneKernel(t, proven(unguarded), "problem = [8280992]"); p.Block[0] < 100 {
		t.Errorf("an odd block is much faster, and the pick is %s", p.Block)
	}

	r, p := tuneKernel(t, proven(unguarded), "problem = [6186]") // That is 6 times a prime above 1,024.
	if p.Block[0] != 6 || !mentions(r.Advisories, "a bounds check in the kernel") {
		t.Errorf("block %s, advisories %q", p.Block, r.Advisories)
	}
	r, p = tuneKernel(t, proven(unguarded, unguarded), plane+"; block = {y = 8}")
	if 1000%p.Block[0] != 0 || !mentions(r.Advisories, "divides the problem") {
		t.Errorf("block %s, advisories %q", p.Block, r.Advisories)
	}
}

func TestWhereNoBlockDividesThePickIsThatOfAnUnprovenKernel(t *testing.T) {
	const rule = "problem = [1001]; require = ['threads % 32 == 0']"
	r, p := tuneKernel(t, proven(unguarded), rule)
	_, unproven := tuneKernel(t, with(proven(unguarded), provenUpTo(0)), rule)
	if p.Block != unproven.Block || p.Resizable != "unknown" || !strings.Contains(p.ResizableReason, "divides") {
		t.Errorf("%s is %s (%s), want %s", p.Block, p.Resizable, p.ResizableReason, unproven.Block)
	}
	if len(r.Warnings) > 0 || !mentions(r.Advisories, "rule k: no block") {
		t.Errorf("warnings %q, advisories %q", r.Warnings, r.Advisories)
	}
}

func TestAProofBeatsTheSigns(t *testing.T) {
	for _, rule := range []string{"", line} {
		if r, p := tuneKernel(t, with(proven(guarded), signs), rule); p.Block.IsZero() || len(r.Warnings) > 0 {
			t.Errorf("%q: block %s, warnings %q", rule, p.Block, r.Warnings)
		}
		if r, _ := tuneKernel(t, with(proven(blockPerRow), signs), rule); !mentions(r.Warnings, "tests blockDim") {
			t.Errorf("%q, which the proof does not cover: warnings %q", rule, r.Warnings)
		}
	}
}

func named(symbol string, cc devices.CC) change {
	return func(k *occupancy.Kernel) {
		k.Symbol = symbol
		k.Target.CC = cc
	}
}

func TestTheWorstKernelOfARuleDecides(t *testing.T) {
	kernels := []occupancy.Kernel{proven(unguarded), with(proven(guarded), provenUpTo(0), named("other", 90))}
	r := testenv.Must(tune(kernels, "[kernel.all]\nmatch = '*'\nproblem = [1000]", lookup("h100")))
	if p := r.Picks[0]; p.Resizable != "unknown" || !strings.Contains(p.ResizableReason, "in other") ||
		1000%p.Block[0] != 0 {
		t.Errorf("%s is %s (%s)", p.Block, p.Resizable, p.ResizableReason)
	}

	// The code for sm_86 was compiled as compute_80, so the two devices share a block.
	newer := with(proven(guarded), provenUpTo(0), named("k", 86))
	newer.Virtual = 80
	kernels = []occupancy.Kernel{with(proven(guarded), named("k", 80)), newer, proven(guarded)}
	var got []string
	for _, p := range testenv.Must(tune(kernels, "[kernel.k]\n"+line, lookup("a100", "3090", "h100"))).Picks {
		got = append(got, p.Resizable)
	}
	if want := []string{"unknown", "unknown", "yes"}; !slices.Equal(got, want) {
		t.Errorf("verdicts %q, want %q", got, want)
	}
}

func TestRulesThatShareABlockKeepEachOthersLimits(t *testing.T) {
	kernels := []occupancy.Kernel{proven(guarded), with(proven(unguarded), named("j", 90))}
	config := "[kernel.k]\n" + line + "\n[kernel.j]\nproblem = [999]\nsame_block_as = 'k'"
	picks := testenv.Must(tune(kernels, config, lookup("h100"))).Picks
	j, k := picks[0], picks[1]
	if j.Resizable != "if-divisible" || k.Resizable != "yes" || 999%k.Block[0] != 0 || j.Block != k.Block {
		t.Errorf("j is %s at %s, and k %s at %s", j.Resizable, j.Block, k.Resizable, k.Block)
	}
}

func TestOneAdvisoryNamesEveryRuleThatFreesAnUnprovenKernel(t *testing.T) {
	kernels := []occupancy.Kernel{proven(guarded), kernel("exact", 90, 32), kernel("no_rule", 90, 32)}
	config := "[kernel.k]\n[kernel.exact]\nblock = [64]\n"
	for i := range 5 {
		kernels = append(kernels, kernel(fmt.Sprint("u", i), 90, 32))
		config += fmt.Sprintf("[kernel.u%d]\n", i)
	}
	r := testenv.Must(tune(kernels, config, lookup("h100")))
	if len(r.Warnings) > 0 || len(r.Advisories) != 1 || !mentions(r.Advisories, "rules u0, u1, u2, u3 and u4 free") {
		t.Errorf("warnings %q, advisories %q", r.Warnings, r.Advisories)
	}
}

// benchOf returns a trial of the kernel under a rule, and a function that tunes it with some timings. The first of
// them is the winner.
func benchOf(k occupancy.Kernel, rule string) (tuner.Trial, func(...tuner.Timing) *tuner.Result) {
	config := testenv.Must(tuner.ParseConfig("launchfit.toml", "[kernel.k]\n"+rule+"\nbench = {command = 'true'}"))
	program := input.NewProgram([]occupancy.Kernel{k})
	trial := testenv.Must(tuner.Trials(program, lookup("h100")[0], config))[0]
	return trial, func(timings ...tuner.Timing) *tuner.Result {
		m := trial.Subject
		m.Timings = timings
		m.Winner = timings[0].Block
		options := tuner.Options{Config: config, Measurements: []tuner.Measurement{m}}
		return testenv.Must(tuner.Tune(program, lookup("h100"), options))
	}
}

func timedAt(threads int64, median float64) tuner.Timing {
	return tuner.Timing{Block: dim{threads, 1, 1}, Samples: 9, Median: median}
}

func rejectedAt(threads int64) tuner.Timing {
	return tuner.Timing{Block: dim{threads, 1, 1}, Rejected: "it differs"}
}

func TestBenchTriesOnlyBlocksThatDivide(t *testing.T) {
	trial, tuneWith := benchOf(proven(unguarded), "problem = [750000]")
	for _, l := range trial.Launches {
		if l.Grid[0]*l.Block[0] != 750000 {
			t.Errorf("a trial has %s blocks of %s", l.Grid, l.Block)
		}
	}
	if _, p := tuneKernel(t, proven(unguarded), "problem = [750000]"); trial.Launches[0].Block != p.Block {
		t.Errorf("the trial starts with %s, and the model picks %s", trial.Launches[0].Block, p.Block)
	}

	p := tuneWith(timedAt(256, 1), timedAt(250, 2), rejectedAt(512)).Picks[0]
	if p.Block[0] != 250 || p.Resizable != "if-divisible" {
		t.Errorf("with a winner that does not divide, %s is %s", p.Block, p.Resizable)
	}
}

func TestWhatBenchFoundCountsAsEvidence(t *testing.T) {
	_, tuneWith := benchOf(kernel("k", 90, 32), line)
	if r := tuneWith(timedAt(256, 1), timedAt(128, 2)); len(r.Advisories) > 0 || r.Picks[0].Resizable != "unknown" {
		t.Errorf("a verified pick is %s, with advisories %q", r.Picks[0].Resizable, r.Advisories)
	}
	_, tuneWith = benchOf(proven(guarded), line)
	if p := tuneWith(timedAt(256, 1), rejectedAt(128)).Picks[0]; p.Resizable != "no" {
		t.Errorf("a kernel that was wrong within its proof is %s", p.Resizable)
	}
}

func TestASmallerBlockIsTheFirstFixOfAProvenKernel(t *testing.T) {
	hungry := func(k *occupancy.Kernel) { k.Registers = occupancy.Exactly(200) }
	bounded := func(k *occupancy.Kernel) { k.LaunchBounds = 96 }
	const square = "problem = [1024, 768]\nblock = [32, 32]"
	const addBounds = "add __launch_bounds__"
	for name, c := range map[string]struct {
		kernel     occupancy.Kernel
		rule, want string
	}{
		"guarded":     {kernel: with(proven(guarded, guarded), hungry), rule: square, want: "in place of 32x24"},
		"bounds":      {kernel: with(proven(guarded, guarded), bounded), rule: square, want: "use a block of"},
		"no grid":     {kernel: with(proven(guarded), hungry), rule: "block = [1024]", want: "as many threads on x"},
		"rows":        {kernel: with(proven(blockPerRow), hungry), rule: "block = [1024]", want: "keep the grid"},
		"unproven":    {kernel: with(proven(guarded, guarded), hungry, provenUpTo(1)), rule: square, want: addBounds},
		"outside":     {kernel: with(proven(guarded), hungry), rule: square, want: addBounds},
		"none inside": {kernel: with(proven(guarded, guarded), hungry, minThreads(512)), rule: square, want: addBounds},
		"divides": {
			kernel: with(proven(unguarded), hungry), rule: "problem = [3027]\nblock = [1009]",
			want: "use a block of 3, and let the grid follow (1009 in place of 3)",
		},
	} {
		r := testenv.Must(tune([]occupancy.Kernel{c.kernel}, "[kernel.k]\n"+c.rule, lookup("h100")))
		if fixes := r.Failures[0].Fixes; len(fixes) != 2 || !strings.Contains(fixes[0], c.want) {
			t.Errorf("%s: fixes %q, want %q first", name, fixes, c.want)
		}
	}
}
