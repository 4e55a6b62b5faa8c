package occupancy_test

import (
	"math"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
)

type (
	dim    = occupancy.Dim3
	kernel = occupancy.Kernel
	launch = occupancy.Launch
)

func lookup(name string) *devices.Device { return new(testenv.Must(devices.Lookup(name))) }

func launchOf(x, y int64) launch { return launch{Block: dim{x, y, 1}, Grid: dim{1, 1, 1}} }

func TestEachCauseIsNamedAndHasAFix(t *testing.T) {
	one, warp, regs, anyRegs := dim{1, 1, 1}, dim{32, 1, 1}, occupancy.Exactly, occupancy.Range{Max: 255}
	for _, c := range []struct {
		device   string
		kernel   kernel
		launch   launch
		want     string // The verdict, or for a failure its error.
		firstFix string
	}{
		{"nano", kernel{Registers: regs(32)}, launchOf(32, 32), "ok", ""},
		{"nano", kernel{Registers: regs(33)}, launchOf(32, 32), "LaunchOutOfResources", "__launch_bounds__(1024)"},
		{"tx2", kernel{Registers: regs(35)}, launchOf(1024, 1), "LaunchOutOfResources", "-maxrregcount=32"},
		{"3090", kernel{Registers: regs(80)}, launchOf(800, 1), "LaunchOutOfResources", "72 registers"},
		{"sm_30", kernel{Registers: regs(64)}, launchOf(32, 1), "LaunchOutOfResources", "63 registers"},
		{"3090", kernel{}, launchOf(33, 32), "InvalidConfiguration", "at most 1024"},
		{"3090", kernel{Toolkit: devices.Version{Major: 13}}, launchOf(33, 32), "InvalidValue", "at most 1024"},
		{"3090", kernel{}, launchOf(math.MaxInt64, 4), "InvalidConfiguration", "at most 1024"},
		{"3090", kernel{}, launchOf(-4, -8), "InvalidConfiguration", "at least 1"},
		{"3090", kernel{}, launch{Block: dim{1, 1, 65}, Grid: one}, "InvalidConfiguration", "block.z to 64"},
		{"3090", kernel{}, launch{Block: warp, Grid: dim{0, 1, 1}}, "InvalidConfiguration", "skip the launch"},
		{"3090", kernel{}, launch{Block: warp, Grid: dim{1, 1, 65536}}, "InvalidConfiguration", "grid.x"},
		{"3090", kernel{}, launch{Block: warp, Grid: dim{1 << 31, 1, 1}}, "InvalidConfiguration", "2,147,483,647"},
		{"3090", kernel{LaunchBounds: 128}, launchOf(43, 3), "InvalidValue", "__launch_bounds__(129)"},
		{"h100", kernel{RequiredBlock: dim{64, 2, 1}}, launchOf(128, 1), "InvalidValue", "64x2"},
		{"3090", kernel{StaticSmem: regs(1)}, launch{Block: warp, Grid: one, DynamicSmem: 49152}, "InvalidValue",
			"opt in"},
		{"nano", kernel{}, launch{Block: warp, Grid: one, DynamicSmem: 49153, SmemOptIn: true}, "InvalidValue",
			"at most 49,152"},
		{"3090", kernel{}, launch{Block: warp, Grid: one, DynamicSmem: 101376, SmemOptIn: true}, "ok", ""},
		{"3090", kernel{}, launch{Block: warp, Grid: one, DynamicSmem: math.MaxInt64}, "InvalidValue",
			"at most 101,376"},
		{"3090", kernel{StaticSmem: regs(49920)}, launch{Block: warp, Grid: one, SmemOptIn: true}, "InvalidValue",
			"768 bytes less"},
		{"3090", kernel{}, launch{Block: warp, Grid: dim{4, 1, 1}, Cluster: dim{2, 1, 1}}, "InvalidClusterSize",
			"without a cluster"},
		{"h100", kernel{Cluster: dim{2, 1, 1}}, launch{Block: warp, Grid: dim{3, 1, 1}}, "InvalidClusterSize",
			"up to 4"},
		{"h100", kernel{NeedsCluster: true}, launchOf(32, 1), "InvalidClusterSize", "give a cluster"},
		{"h100", kernel{}, launch{Block: warp, Grid: dim{16, 1, 1}, Cluster: dim{16, 1, 1}}, "InvalidClusterSize",
			"opt in"},
		{"h100", kernel{}, launch{Block: warp, Grid: dim{16, 1, 1}, Cluster: dim{16, 1, 1}, ClusterOptIn: true}, "ok",
			""},
		{"5090", kernel{}, launch{Block: warp, Grid: dim{16, 1, 1}, Cluster: dim{16, 1, 1}, ClusterOptIn: true},
			"unknown", "at most 8"},
		{"nano", kernel{}, launch{Block: warp, Grid: one, Cooperative: true}, "NotSupported", "split"},
		{"agx-orin", kernel{}, launch{Block: warp, Grid: dim{128, 1, 1}, Cooperative: true}, "ok", ""},
		{"agx-orin", kernel{}, launch{Block: warp, Grid: dim{129, 1, 1}, Cooperative: true}, "unknown",
			"16 times the SM count"},
		{"agx-orin@16", kernel{}, launch{Block: warp, Grid: dim{256, 1, 1}, Cooperative: true}, "ok", ""},
		{"agx-orin", kernel{}, launch{Block: warp, Grid: dim{257, 1, 1}, Cooperative: true},
			"CooperativeLaunchTooLarge", "16 times"},
		{"3090", kernel{Registers: anyRegs, Stage: occupancy.Uncompiled}, launchOf(256, 1), "ok", ""},
		{"3090", kernel{Registers: anyRegs, Stage: occupancy.Uncompiled}, launchOf(257, 1), "unknown", "code=sm_86"},
		{"nano", kernel{Registers: anyRegs, LaunchBounds: 1024}, launchOf(1024, 1), "ok", ""},
		{"nano", kernel{Registers: occupancy.Range{Min: 40, Max: 255}}, launchOf(1024, 1), "LaunchOutOfResources",
			"(1024)"},
	} {
		d := lookup(c.device)
		diagnosis := occupancy.Explain(d, &c.kernel, &c.launch)
		got := strings.TrimPrefix(diagnosis.Error, "cudaError")
		if verdict := occupancy.Evaluate(d, &c.kernel, &c.launch).Verdict; verdict != occupancy.Fails {
			got += verdict.String()
		}
		if got != c.want || c.firstFix != "" && !strings.Contains(diagnosis.Fixes[0], c.firstFix) {
			t.Errorf("%s, %+v: got %s, %+v; want %s and a fix with %q", c.device, c.launch, got, diagnosis, c.want,
				c.firstFix)
		}
	}
}

func drawDevice(t *rapid.T) *devices.Device {
	return new(devices.Generic(rapid.SampledFrom(devices.Archs()).Draw(t, "arch")))
}

func TestAVerdictOnRangesHoldsForEveryFigureInThem(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDevice(t)
		draw := func(label string, most int) (occupancy.Range, occupancy.Range) {
			low := rapid.IntRange(0, most).Draw(t, label+" min")
			high := rapid.IntRange(low, most).Draw(t, label+" max")
			return occupancy.Range{Min: low, Max: high}, occupancy.Exactly(rapid.IntRange(low, high).Draw(t, label))
		}
		var vague, actual kernel
		vague.Registers, actual.Registers = draw("registers", d.MaxRegsPerThread)
		vague.StaticSmem, actual.StaticSmem = draw("smem", d.SmemPerBlock)
		l := launchOf(32, rapid.Int64Range(1, 32).Draw(t, "warps"))
		l.DynamicSmem = rapid.Int64Range(0, 50_000).Draw(t, "dynamic")
		if v := occupancy.Evaluate(d, &vague, &l).Verdict; v != occupancy.Unknown &&
			v != occupancy.Evaluate(d, &actual, &l).Verdict {
			t.Fatalf("the ranges give %s, and a kernel within them does not", v)
		}
	})
}

func TestLimitsAndHeadroomAreTight(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := drawDevice(t)
		registers := rapid.IntRange(1, d.MaxRegsPerThread).Draw(t, "registers")
		threads := rapid.IntRange(1, 1024).Draw(t, "threads")
		blocks := func(registers, threads, smem int) int {
			l := launchOf(int64(threads), 1)
			l.DynamicSmem = int64(smem)
			return occupancy.Evaluate(d, &kernel{Registers: occupancy.Exactly(registers)}, &l).BlocksPerSM
		}
		k := kernel{Registers: occupancy.Exactly(registers)}
		if most := occupancy.MaxThreads(&d.Arch, &k).Min; blocks(registers, most, 0) == 0 ||
			blocks(registers, most+1, 0) > 0 {
			t.Errorf("MaxThreads is %d", most)
		}
		if most := occupancy.MaxRegisters(&d.Arch, threads); blocks(most, threads, 0) == 0 ||
			blocks(most+1, threads, 0) > 0 {
			t.Errorf("MaxRegisters is %d", most)
		}
		now, h := blocks(registers, threads, 0), occupancy.HeadroomOf(d, &k, new(launchOf(int64(threads), 1)))
		most := registers + h.Registers
		registersAreTight := blocks(most, threads, 0) == now && blocks(most+1, threads, 0) != now
		smemIsTight := blocks(registers, threads, h.Smem) == now && blocks(registers, threads, h.Smem+1) != now
		fewer := h.RegistersForMore
		fewerAreTight := fewer <= 0 || blocks(fewer, threads, 0) > now && blocks(fewer+1, threads, 0) <= now
		if now > 0 && (!registersAreTight || !smemIsTight || !fewerAreTight) {
			t.Errorf("the headroom is %+v", h)
		}
	})
}

func TestEvaluateAllocatesNothing(t *testing.T) {
	cases := seededCases(200)
	allocations := testing.AllocsPerRun(10, func() {
		for i := range cases {
			sink = occupancy.Evaluate(cases[i].device, &cases[i].kernel, &cases[i].launch)
		}
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}
