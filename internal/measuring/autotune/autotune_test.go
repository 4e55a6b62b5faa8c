package autotune

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

func wantWinner(t *testing.T, o Outcome, want string) {
	t.Helper()
	if o.Err != nil || !o.Complete || o.Best().String() != want {
		t.Fatalf("the winner is %s (complete: %v, error: %v), want %s", o.Best(), o.Complete, o.Err, want)
	}
}

func TestEveryKindOfVariant(t *testing.T) {
	p := newProject(t)
	const keys = `
		params = { TILE = [32, 128, 2048], MODE = [0, 1, 2, 3, 4, 5] }
		block = ["TILE"]
		require = ["MODE == 0 || TILE == 128"]`
	o := p.bench(keys)
	wantWinner(t, o, "128 (MODE=0 TILE=128)")
	if authors, winner := o.Times(); authors != 196 || winner != 100 || o.Points != 7 || o.Evaluated != 7 {
		t.Errorf("%v µs became %v µs, in %d of %d points", authors, winner, o.Evaluated, o.Points)
	}
	want := map[int64]measurements.Cause{
		doesNotCompile: measurements.NotCompiled,
		doesNotLaunch:  measurements.NotLaunched,
		differs:        measurements.WrongOutput,
		faults:         measurements.Faulted,
		hangs:          measurements.TooSlow,
	}
	for _, timing := range o.Timings {
		mode := timing.Variant.Params.Values()["MODE"]
		cause := measurements.CauseOf(timing.Rejected)
		needsCode := cause == measurements.NotRejected || cause.ShowsWrong()
		if cause != want[mode] || needsCode != (timing.Variant.Code != "") {
			t.Errorf("mode %d: %+v", mode, timing)
		}
		if mode == doesNotCompile && !strings.Contains(timing.Rejected, "mode 1 is refused") {
			t.Errorf("the compiler's message is not in %q", timing.Rejected)
		}
	}
	if pick := p.tune(); pick.Basis != tuner.Measured || pick.Params != o.WinnerVariant.Params {
		t.Errorf("tune picks %+v", pick)
	}

	p.takeLoads()
	again := p.bench(keys)
	if loads := p.takeLoads(); !again.Reused || len(loads) > 0 || again.Best() != o.Best() {
		t.Errorf("a second run has loaded %v, and found %s", loads, again.Best())
	}

	// The author's variant stays as it is, so only a look at the others shows that the results are stale.
	testenv.Write(t, p.dir, "twice.cu", strings.Replace(source, "MODE != 1", "true", 1))
	edited := p.bench(strings.Replace(keys, ", 2, 3, 4, 5", "", 1))
	isRejected := func(timing tuner.Timing) bool { return timing.Rejected != "" }
	if len(edited.Warnings) != 1 || len(edited.Timings) != 3 || slices.ContainsFunc(edited.Timings, isRejected) {
		t.Errorf("after an edit: %v, %+v", edited.Warnings, edited.Timings)
	}
}

func TestOnlyTheWholeTimeoutShowsAHang(t *testing.T) {
	p := newProject(t)
	p.opts.Limit = 2 * time.Second
	o := p.bench("params = { TILE = [32], MODE = [0, 5] }\nblock = [32]")
	wantWinner(t, o, "32 (MODE=0 TILE=32)")
	if hung := o.Timings[1]; measurements.CauseOf(hung.Rejected) != measurements.Hung || hung.Variant.Code == "" {
		t.Errorf("got %+v", hung)
	}
}

const largeSpace = `
	params = { TILE = [32, 64, 96, 128, 160, 192, 224, 256], MODE = [0, 10, 11, 12, 13, 14, 15, 16, 17, 18] }
	block = ["TILE"]`

func candidatesOf(o Outcome) (all []tuner.Candidate) {
	for _, timing := range o.Timings {
		all = append(all, timing.Candidate())
	}
	return all
}

func TestSearchResumes(t *testing.T) {
	p := newProject(t)
	p.opts.Evaluations = 6
	p.opts.Seed = 7

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	interrupted := p.opts
	interrupted.Progress = func(progress Progress) {
		if progress.Evaluated == 3 {
			interrupt()
		}
	}
	if _, err := Run(ctx, p.rules(largeSpace), interrupted); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	saved := testenv.Must(tuner.ReadMeasurements(p.opts.File))[0]
	if saved.Complete || len(saved.Timings) != 3 {
		t.Fatalf("the file has %+v", saved)
	}

	var counts []int
	p.opts.Progress = func(progress Progress) { counts = append(counts, progress.Evaluated) }
	first := p.bench(largeSpace)
	if !slices.Equal(counts, []int{0, 4, 5, 6}) || !first.Complete || first.Points != 80 {
		t.Fatalf("the progress was %v, to %+v", counts, first)
	}
	if first.Timings[0].Candidate() != first.Authors {
		t.Errorf("the search began with %s", first.Timings[0].Candidate())
	}

	p.opts.Evaluations = 12
	more := p.bench(largeSpace)
	if !slices.Equal(candidatesOf(more)[:6], candidatesOf(first)) || len(more.Timings) != 12 || more.Reused {
		t.Errorf("after %v came %v", candidatesOf(first), candidatesOf(more))
	}
	if winner := more.TimingOf(more.Best()); winner.Samples < 25 {
		t.Errorf("the winner has not raced: %+v", winner)
	}
}

func TestSeedRepeatsASearch(t *testing.T) {
	p := newProject(t)
	p.opts.Evaluations = 4
	p.opts.Again = true
	first := candidatesOf(p.bench(largeSpace))
	second := candidatesOf(p.bench(largeSpace))
	p.opts.Seed++
	other := candidatesOf(p.bench(largeSpace))
	if !slices.Equal(first, second) || slices.Equal(first, other) {
		t.Errorf("got %v and %v, and with another seed %v", first, second, other)
	}
}

func TestCapMustWinClearly(t *testing.T) {
	p := newProject(t)
	const keys = "params = { TILE = [128], MODE = [%d] }\nblock = [128]\nmax_registers = %s"

	o := p.bench(fmt.Sprintf(keys, gainsLittleByCap, "'search'"))
	wantWinner(t, o, "128 (MODE=7 TILE=128)")
	if !slices.ContainsFunc(o.Timings, func(timing tuner.Timing) bool { return timing.Median == 99 }) {
		t.Errorf("no cap was faster: %+v", o.Timings)
	}

	// The compiler needs fewer registers than either of these, so both give the same code.
	o = p.bench(fmt.Sprintf(keys, gainsByCap, "[250, 255]"))
	wantWinner(t, o, "128 (MODE=6 TILE=128)")
	if len(o.Timings) > 2 {
		t.Errorf("the same code was timed again: %v", candidatesOf(o))
	}

	o = p.bench(fmt.Sprintf(keys, gainsByCap, "[40]"))
	wantWinner(t, o, "128 (MODE=6 TILE=128 max_registers=40)")
	if pick := p.tune(); pick.MaxRegisters != 40 || o.Evaluated != 1 {
		t.Errorf("after %d evaluations, tune picks %+v", o.Evaluated, pick)
	}
	if again := p.bench(fmt.Sprintf(keys, gainsByCap, "[40]")); !again.Reused || again.Best() != o.Best() {
		t.Errorf("a second run gives %+v", again)
	}
}

func TestACapThatTheInputHasIsKept(t *testing.T) {
	p := newProject(t)
	rule := strings.NewReplacer(`source = "twice.cu"`, "", "TILE", "128").Replace(ruleHead)
	testenv.Write(t, p.dir, "launchfit.toml", rule+"block = [128]\nmax_registers = [40]")
	benchBuild := func(flags ...string) Outcome {
		flags = append(flags, "-fatbin", "-arch=sm_87", "-DTILE=128", fmt.Sprint("-DMODE=", gainsByCap), "twice.cu")
		testenv.Nvcc(t, p.dir, flags...)
		paths := []string{filepath.Join(p.dir, "twice.fatbin")}
		program := testenv.Must(input.Read(paths, input.Options{KeepCode: true}))
		return testenv.Must(Run(t.Context(), WithTables((*config.File)(p.config()), program, p.gpu), p.opts))[0]
	}
	wantWinner(t, benchBuild(), "128 (max_registers=40)")
	wantWinner(t, benchBuild("-Xptxas=-maxrregcount=40"), "128 (max_registers=40)")
	p.opts.Again = true
	wantWinner(t, benchBuild("-Xptxas=-maxrregcount=40"), "128 (max_registers=40)")
}

func TestFixedCapHoldsForEveryVariant(t *testing.T) {
	p := newProject(t)
	o := p.bench("params = { TILE = [64, 128] }\nblock = ['TILE']\nmax_registers = 48")
	wantWinner(t, o, "128 (TILE=128 max_registers=48)")
	if len(o.Timings) != 2 || o.Authors.String() != "64 (TILE=64 max_registers=48)" {
		t.Errorf("got %v", candidatesOf(o))
	}
}

func TestAuthorsVariantStaysInATie(t *testing.T) {
	p := newProject(t)
	wantWinner(t, p.bench("params = { TILE = [128], MODE = [11, 10, 12] }\nblock = [128]"), "128 (MODE=11 TILE=128)")
}

func TestSpentBudgetLeavesTheAuthorsVariant(t *testing.T) {
	p := newProject(t)
	p.opts.Budget = time.Nanosecond
	if o := p.bench(largeSpace); o.Err != nil || o.Complete || o.Evaluated != 1 || o.Best() != o.Authors {
		t.Errorf("got %+v", o)
	}
}

func TestAnotherVariantStandsIn(t *testing.T) {
	for _, params := range []string{"TILE = [2048, 256, 128], MODE = [0]", "TILE = [256, 128], MODE = [1, 0]"} {
		p := newProject(t)
		o := p.bench("params = { " + params + " }\nblock = ['TILE']\nbench.reference = [1024]\n" +
			"dynamic_smem = 'TILE * 100'")
		wantWinner(t, o, "128 (MODE=0 TILE=128)")
		if len(o.Warnings) != 1 || !strings.HasPrefix(o.Warnings[0], "256 (MODE=0 TILE=256) stands in") {
			t.Errorf("%s: the warnings are %q", params, o.Warnings)
		}
		if pick := p.tune(); pick.Basis != tuner.Measured || pick.Block != o.Winner {
			t.Errorf("%s: tune picks %+v", params, pick)
		}
	}
}

func TestRulesThatCannotBeTimed(t *testing.T) {
	p := newProject(t)
	for keys, want := range map[string]string{
		"params = { TILE = [32, 64], MODE = [1] }\nblock = [32]":          "no variant compiles for sm_87 (2 tried)",
		"params = { TILE = [32], MODE = [2] }\nblock = [32]":              "no variant launches",
		"params = { TILE = [32], MODE = [4] }\nblock = [32]":              "does not run at its reference block",
		"params = { TILE = [32] }\nblock = [32]\nrequire = ['TILE > 32']": `get past require = "TILE > 32"`,
	} {
		if o := p.bench(keys); o.Err == nil || !strings.Contains(o.Err.Error(), want) {
			t.Errorf("%s: got %v, want %s", keys, o.Err, want)
		}
	}
}

func TestOpenBlock(t *testing.T) {
	p := newProject(t)
	// The kernel is right wherever the block is at least as long as the tile.
	o := p.bench("params = { TILE = [64] }\ntile = ['TILE']\nblock.x = [32, 64, 128, 256]\nbench.reference = [64]")
	wantWinner(t, o, "128 (TILE=64)")
	wrong := o.TimingOf(tuner.Candidate{Block: occupancy.Dim3{32, 1, 1}, Variant: o.WinnerVariant})
	if o.Authors.Block[0] != 64 || wrong == nil || measurements.CauseOf(wrong.Rejected) != measurements.WrongOutput {
		t.Errorf("got %+v", o)
	}
	if pick := p.tune(); pick.Block != o.Winner {
		t.Errorf("tune picks %s", pick.Block)
	}
}

func TestThinnedBlocks(t *testing.T) {
	var narrow []int64
	for n := range int64(20) {
		narrow = append(narrow, 100+n)
	}
	one := []int64{1}
	for _, c := range []struct {
		axes        [3][]int64
		least, most int
	}{
		{axes: [3][]int64{nil, one, one}, least: 10, most: 10},
		{axes: [3][]int64{nil, nil, one}, least: 30, most: smallSpace},
		{axes: [3][]int64{{3, 5}, {7}, one}, least: 2, most: 2},
		{axes: [3][]int64{narrow, one, one}, least: 2, most: shortAxis},
	} {
		if blocks := thinnedBlocks(c.axes, [3]bool{}); len(blocks) < c.least || len(blocks) > c.most {
			t.Errorf("%v gives %v", c.axes, blocks)
		}
	}
}

// The kernels that the search is judged on must keep spaces that are too large to sweep in passing.
func TestSpacesOfTheSuite(t *testing.T) {
	p := newProject(t)
	c := testenv.Must(tuner.ReadConfig(testenv.Path(t, "bench/suite/variants/launchfit.toml")))
	sizes := map[string]int{}
	for _, rule := range WithTables((*config.File)(c), input.NewProgram(nil), p.gpu) {
		task := newTask(&run{maker: variants.NewMaker(t.Context())}, rule, time.Hour)
		if err := task.plan(t.Context()); err != nil || task.outcome.Warnings != nil {
			t.Fatalf("%s: %v, %v", rule.Name, err, task.outcome.Warnings)
		}
		sizes[rule.Name] = len(task.points)
	}
	if want := map[string]int{"gemm": 1224, "convolution": 1080}; !maps.Equal(sizes, want) {
		t.Errorf("got %v, want %v", sizes, want)
	}
}
