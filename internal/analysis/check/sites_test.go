package check

import (
	"slices"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

const open = code.AtRunTime

func kernel(symbol string, cc devices.CC, registers int) occupancy.Kernel {
	return occupancy.Kernel{Symbol: symbol, Target: devices.Target{CC: cc}, Registers: occupancy.Exactly(registers)}
}

// site returns a launch with a 1-D block, and a grid that is known only at run time.
func site(symbol string, threads int64) code.Site {
	return code.Site{Symbol: symbol, Block: [3]int64{threads, 1, 1}, Grid: [3]int64{open, 1, 1}}
}

// judge returns a report on some sites of a program with these kernels.
func judge(device string, kernels []occupancy.Kernel, sites ...code.Site) *Report {
	p := testenv.Must(plan.New(&config.File{}, input.NewProgram(kernels)))
	d := Device{Loaded: p.Program.On(testenv.Must(devices.Lookup(device)))}
	d.addSites(p, sites)
	r := &Report{Devices: []Device{d}}
	r.excuseBlocksOfOtherGPUs(func() (*input.Program, error) { return p.Program, nil })
	return r
}

func TestVerdictOnASite(t *testing.T) {
	clustered := kernel("clustered", 90, 32)
	clustered.Cluster = occupancy.Dim3{4, 1, 1}
	required := kernel("required", 90, 32)
	required.RequiredBlock = occupancy.Dim3{16, 16, 1}
	kernels := []occupancy.Kernel{kernel("k", 90, 128), clustered, required} // k takes up to 512 threads.

	type size = [3]int64
	const fails, unknown, ok = occupancy.Fails, occupancy.Unknown, occupancy.OK
	for name, test := range map[string]struct {
		change  func(*code.Site)
		verdict occupancy.Verdict
		gap     Gap
	}{
		"open grid":        {func(*code.Site) {}, ok, NoGap},
		"large block":      {func(s *code.Site) { s.Block[0] = 1024 }, fails, NoGap},
		"large grid axis":  {func(s *code.Site) { s.Grid[1] = 70000 }, fails, NoGap},
		"open block axis":  {func(s *code.Site) { s.Block[1] = open }, unknown, OpenSize},
		"known axes fail":  {func(s *code.Site) { s.Block = size{1024, open, 1} }, fails, NoGap},
		"empty block":      {func(s *code.Site) { s.Block[0] = 0 }, unknown, OpenSize},
		"empty grid":       {func(s *code.Site) { s.Grid[0] = 0 }, unknown, OpenSize},
		"clamped grid":     {func(s *code.Site) { s.Grid[0] = 1<<32 - 1 }, unknown, OpenSize},
		"open smem":        {func(s *code.Site) { s.DynamicSmem = open }, unknown, OpenSize},
		"needs no opt-in":  {func(s *code.Site) { s.DynamicSmem = 48 << 10 }, ok, NoGap},
		"may opt in":       {func(s *code.Site) { s.DynamicSmem = 64 << 10 }, unknown, OpenOptIn},
		"beyond an opt-in": {func(s *code.Site) { s.DynamicSmem = 256 << 10 }, fails, NoGap},
		"opts in": {func(s *code.Site) {
			s.DynamicSmem = 64 << 10
			s.SmemOptIn = code.OptsIn
		}, ok, NoGap},
		"never opts in": {func(s *code.Site) {
			s.DynamicSmem = 64 << 10
			s.SmemOptIn = code.NeverOptsIn
		}, fails, NoGap},
		"cooperative":           {func(s *code.Site) { s.Cooperative = true }, ok, NoGap},
		"open cluster":          {func(s *code.Site) { s.Cluster = size{open, 1, 1} }, unknown, OpenSize},
		"open grid of clusters": {func(s *code.Site) { s.Symbol = "clustered" }, ok, NoGap},
		"open required block": {func(s *code.Site) {
			s.Symbol = "required"
			s.Block = size{16, open, 1}
		}, unknown, OpenSize},
		"kernel not in the code": {func(s *code.Site) { *s = site("other", 2048) }, unknown, OpenKernel},
		"open kernel":            {func(s *code.Site) { *s = site("", 1024) }, unknown, OpenKernel},
		"block of no GPU":        {func(s *code.Site) { *s = site("", 2048) }, fails, NoGap},
	} {
		s := site("k", 256)
		test.change(&s)
		r := judge("h100", kernels, s)
		if got := r.Found()[0]; got.Verdict != test.verdict || got.Gap != test.gap {
			t.Errorf("%s: %s with gap %d (%s), want %s with gap %d",
				name, got.Verdict, got.Gap, got.Reason, test.verdict, test.gap)
		}
		if passes := r.Outcome().Passes(true); passes != (test.verdict != fails) {
			t.Errorf("%s: passing --strict is %t", name, passes)
		}
	}
}

func TestSourceTellsKernelsWithOneSymbolApart(t *testing.T) {
	light, heavy := kernel("k", 53, 16), kernel("k", 53, 64)
	light.Source = "light.o"
	heavy.Source = "heavy.o"
	for source, want := range map[string]occupancy.Verdict{
		"light.o": occupancy.OK, "heavy.o": occupancy.Fails, "main.o": occupancy.Unknown,
	} {
		s := site("k", 1024)
		s.Source = source
		if got := judge("nano", []occupancy.Kernel{light, heavy}, s).Found()[0]; got.Verdict != want {
			t.Errorf("from %s: %s, want %s", source, got.Verdict, want)
		}
	}
}

func TestBlockForAnotherArchitectureIsNoFailure(t *testing.T) {
	bounded := func(cc devices.CC, threads int) occupancy.Kernel {
		k := kernel("k", cc, 16)
		k.LaunchBounds = threads
		return k
	}
	differing := []occupancy.Kernel{bounded(53, 128), bounded(86, 512)}
	same := []occupancy.Kernel{bounded(53, 128), bounded(86, 128)}
	for name, test := range map[string]struct {
		report *Report
		want   occupancy.Verdict
	}{
		"a block for each":    {judge("nano", differing, site("k", 512), site("k", 128)), occupancy.Unknown},
		"one block for both":  {judge("nano", differing, site("k", 512)), occupancy.Fails},
		"over all the bounds": {judge("nano", same, site("k", 512), site("k", 128)), occupancy.Fails},
	} {
		if got := test.report.Found()[0].Verdict; got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

// The symbols of t<1>, t<2>, t<3> and cub::sort.
const (
	first    = "_Z1tILi1EEvv"
	second   = "_Z1tILi2EEvv"
	third    = "_Z1tILi3EEvv"
	ofCUB    = "_ZN3cub4sortEv"
	nanoArch = 53
)

func TestLimitsNameOnlyKernelsBelowAFullBlock(t *testing.T) {
	kernels := []occupancy.Kernel{
		kernel(first, nanoArch, 32), kernel(second, nanoArch, 40), kernel(third, nanoArch, 64),
		kernel(ofCUB, nanoArch, 64),
	}
	withoutSites := judge("nano", kernels).Devices[0].Limits
	if len(withoutSites) != 1 || withoutSites[0].Instances != 2 || withoutSites[0].MaxThreads != 512 {
		t.Errorf("without sites: %+v", withoutSites)
	}
	withSites := judge("nano", kernels, site(first, open), site(second, open), site(third, 256)).Devices[0].Limits
	if len(withSites) != 1 || withSites[0].Kernel.Symbol != second || withSites[0].MaxThreads != 768 {
		t.Errorf("with sites: %+v", withSites)
	}
	beside := judge("nano", kernels, site(first, 256), site(third, 256)).Devices[0].Limits
	if len(beside) != 1 || beside[0].Kernel.Symbol != second || beside[0].Site != nil {
		t.Errorf("beside the sites of other kernels: %+v", beside)
	}
}

func TestMarginsFoldTheInstancesOfATemplate(t *testing.T) {
	bounded := kernel("bounded", nanoArch, 32)
	bounded.LaunchBounds = 1024
	kernels := []occupancy.Kernel{
		kernel(first, nanoArch, 24), kernel(second, nanoArch, 25), kernel(third, nanoArch, 30),
		kernel("failing", nanoArch, 33), bounded,
	}
	var sites []code.Site
	for _, k := range slices.Concat(kernels, kernels) {
		sites = append(sites, site(k.Symbol, 1024))
	}
	margins := judge("nano", kernels, sites...).Devices[0].margins()
	if len(margins) != 1 || margins[0].Instances != 2 || margins[0].BreaksWith() != 3 {
		t.Errorf("%+v", margins)
	}
}
