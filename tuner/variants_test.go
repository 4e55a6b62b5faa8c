package tuner_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

// hungrySource needs over 32 registers, so that 1,024 threads do not launch on a Nano. With CAP, it must keep to 32.
const hungrySource = `
#ifndef TILE
#define TILE 32
#endif
#if CAP
#define BOUNDS __launch_bounds__(1024)
#else
#define BOUNDS
#endif
extern "C" __global__ void BOUNDS mix(float* out, const float* in, int n) {
  static_assert(TILE != 24, "24 is no tile");
  int i = (blockIdx.y * TILE + threadIdx.y) * n + blockIdx.x * TILE + threadIdx.x;
  float sums[40] = {};
#pragma unroll 1
  for (int k = 0; k < n; k++) {
#pragma unroll
    for (int j = 0; j < 40; j++) sums[j] = sums[j] * in[k] + j;
  }
  float total = TILE == 8 ? EIGHT : 0;
#pragma unroll
  for (int j = 0; j < 40; j++) total = total * total + sums[j];
  out[i] = total;
}
`

// A workshop is a folder with that source.
type workshop struct {
	*testing.T
	dir     string
	program *input.Program
}

func newWorkshop(t *testing.T) *workshop {
	testenv.Tool(t, "nvcc")
	t.Setenv("LAUNCHFIT_CACHE", t.TempDir())
	w := &workshop{T: t, dir: t.TempDir(), program: input.NewProgram(nil)}
	w.writeSource(1)
	return w
}

// writeSource sets a number that only the code for a tile of 8 has.
func (w *workshop) writeSource(eight int) {
	testenv.Write(w, w.dir, "mix.cu", strings.ReplaceAll(hungrySource, "EIGHT", fmt.Sprint(eight)))
}

// readInput makes a build of the source the program.
func (w *workshop) readInput(flags ...string) {
	testenv.Nvcc(w.T, w.dir, append(flags, "-fatbin", "mix.cu")...)
	w.program = testenv.Must(input.Read([]string{filepath.Join(w.dir, "mix.fatbin")}, input.Options{KeepCode: true}))
}

func (w *workshop) config(keys string) *tuner.Config {
	return testenv.Must(tuner.ParseConfig(filepath.Join(w.dir, "launchfit.toml"), "[kernel.mix]\n"+keys))
}

// tune returns the picks, the failures, the warnings and any error as text.
func (w *workshop) tune(keys, device string, measured ...tuner.Measurement) string {
	r, err := tuner.Tune(w.program, lookup(device), tuner.Options{Config: w.config(keys), Measurements: measured})
	if err != nil {
		return err.Error()
	}
	var text strings.Builder
	for _, p := range r.Picks {
		fmt.Fprintf(&text, "%s %v cap=%d %s: %s %q\n",
			p.Block, p.Params.Values(), p.MaxRegisters, p.Basis, p.Reason, p.Assumptions)
	}
	for _, f := range r.Failures {
		fmt.Fprintln(&text, "fails:", f.Reason)
	}
	fmt.Fprintln(&text, r.Warnings, r.Advisories)
	return text.String()
}

func (w *workshop) expect(got string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			w.Errorf("%q is not in\n%s", part, got)
		}
	}
}

// measure returns a measurement on a device in which each variant is faster than the one before.
func (w *workshop) measure(keys string, d devices.Device, timed ...map[string]int64) tuner.Measurement {
	binding := &testenv.Must(plan.New((*config.File)(w.config(keys)), w.program)).Groups[0][0]
	recipe := testenv.Must(variants.RecipeFor(new(binding.On(w.program.On(d)))))
	maker := variants.NewMaker(w.Context())
	s := testenv.Must(testenv.Must(maker.Build(w.Context(), recipe)).Subject())
	m := tuner.Measurement{
		Rule: s.Rule, GPU: s.GPU, Arch: s.Arch, SMs: s.SMs, Code: s.Code, Figures: s.ResourceUsage,
		Problem: s.Problem, Setup: s.Setup, Complete: true,
	}
	for i, params := range timed {
		rule, maxRegisters, _ := variants.FromParams(binding.Rule, params)
		m.Winner = rule.ExactBlock()
		m.WinnerVariant.Params = tuner.NewParams(params)
		m.WinnerVariant.Code = testenv.Must(maker.Build(w.Context(), recipe.With(rule, maxRegisters))).Hash
		m.Timings = append(m.Timings, tuner.Timing{
			Block: m.Winner, Variant: m.WinnerVariant, Samples: 5, Median: 100 - float64(i),
		})
	}
	return m
}

func tiles(values string) string {
	return "source = 'mix.cu'\nblock = ['TILE', 'TILE']\nparams = { " + values + " }\n"
}

func tile(size int64) map[string]int64 { return map[string]int64{"TILE": size} }

func TestWithoutAGPUThePickIsTheNearestVariantThatLaunches(t *testing.T) {
	w := newWorkshop(t)
	usual := tiles("TILE = [32, 8, 64, 24, 16]")
	w.expect(w.tune(usual, "agx-orin"), "32x32 map[TILE:32] cap=0 rule: the author's values")
	w.expect(w.tune(usual, "nano"), "16x16 map[TILE:16] cap=0 rule: the nearest values that launch")

	// Launch bounds are a nearer change than a quarter of the tile, but they make the kernel spill.
	w.expect(w.tune(tiles("TILE = [32, 8], CAP = [0, 1]"), "nano"), "8x8 map[CAP:0 TILE:8]")
	w.expect(w.tune(tiles("TILE = [32], CAP = [0, 1]"), "nano"),
		"map[CAP:1 TILE:32]", "no variant launches without new spills")
	w.expect(w.tune(tiles("TILE = [32]")+"max_registers = 'search'", "nano"), "cap=32", "launches only once")

	w.expect(w.tune(tiles("TILE = [32, 64]"), "nano"), "fails: no variant launches; with TILE=32, 32x32 threads at")
	w.expect(w.tune(tiles("TILE = [24]"), "nano"), "no variant compiles", "mix.cu:11", "24 is no tile")
	w.expect(w.tune(usual+"require = 'TILE > 99'", "nano"), `get past require = "TILE > 99"`)
	w.expect(w.tune(usual+"match = 'mox'", "agx-orin"), "did you mean mix?")
}

func TestAPickSaysWhatItRestsOn(t *testing.T) {
	w := newWorkshop(t)
	misspelt := "source = 'mix.cu'\nblock = ['TIEL', 'TIEL']\nparams = { TIEL = [32, 16], UNROL = [1, 2] }\n"
	w.expect(w.tune(misspelt, "nano"), "TIEL=16 changes the block but not the code", "uses the parameter UNROL;")
	w.expect(w.tune(tiles("TILE = [32, 16], CAP = [0]"), "nano"), "16x16", "\n[] []\n")

	capped := tiles("TILE = [32]") + "max_registers = 32"
	w.expect(w.tune(capped, "nano"), "cap=32", "launches only once")
	w.expect(w.tune(capped, "agx-orin"), "cap=32 rule: the author's values []")
}

func TestAPickIsHeldAgainstTheInputsOwnCode(t *testing.T) {
	w := newWorkshop(t)
	w.readInput("-gencode=arch=compute_53,code=[sm_53,compute_53]")
	w.expect(w.tune(tiles("TILE = [32]"), "agx-orin"), "only if the driver gives it at most 64 registers")
	w.expect(w.tune(tiles("TILE = [32]")+"flags = ['-DCAP=1']", "nano"), "too many for the pick 32x32")
	w.expect(w.tune(tiles("TILE = [32, 16]"), "nano"), "16x16", "\n[] []\n")
}

func TestDevicesWithOneVariantHaveACommonBlock(t *testing.T) {
	w := newWorkshop(t)
	rule := w.config("source = 'mix.cu'\nblock = { x = [1024, 33] }\nproblem = [1000000]")
	c := testenv.Must(tuner.Compare(w.program, lookup("nano", "agx-orin", "h100"), tuner.Options{Config: rule}))
	row := c.Rows[0]
	if row.Cells[2].Pick.Block != (dim{1024, 1, 1}) || row.Common != (dim{33, 1, 1}) {
		t.Errorf("the H100 gets %s, and all get %s", row.Cells[2].Pick.Block, row.Common)
	}
}

func TestAMeasuredVariantHoldsUntilItsCodeChanges(t *testing.T) {
	w := newWorkshop(t)
	usual := tiles("TILE = [32, 16, 8]")
	m := w.measure(usual, lookup("agx-orin")[0], tile(32), tile(16), tile(8))
	w.expect(w.tune(usual, "agx-orin", m), "8x8 map[TILE:8] cap=0 measured")
	w.expect(w.tune(tiles("TILE = [32, 16, 4]"), "agx-orin", m), "16x16 map[TILE:16] cap=0 measured")

	// A variant that did not compile there says nothing about the others. One that was wrong does.
	m.Timings[1] = tuner.Timing{
		Block: dim{16, 16, 1}, Variant: tuner.Variant{Params: tuner.NewParams(tile(16))}, Rejected: "no",
	}
	w.expect(w.tune(usual, "nano", m), "16x16 map[TILE:16]")
	m.Timings[1].Variant.Code = "ran"
	w.expect(w.tune(usual, "nano", m), "8x8 map[TILE:8] cap=0 rule: the nearest values that bench verified")

	w.writeSource(2)
	w.expect(w.tune(usual, "agx-orin", m), "32x32 map[TILE:32] cap=0 rule", "the code of 8x8 (TILE=8) has changed")
}

func TestACapFromPTXOutlastsItsOwnAdoption(t *testing.T) {
	w := newWorkshop(t)
	const rule = "block = [32, 8]\nmax_registers = 'search'\n"
	w.readInput("-arch=sm_87")
	w.expect(w.tune(rule, "agx-orin"), "cap=0 rule")
	m := w.measure(rule, lookup("agx-orin")[0], nil, map[string]int64{"max_registers": 40})
	w.expect(w.tune(rule, "agx-orin", m), "cap=40 measured")

	w.readInput("-arch=sm_87", "-Xptxas=-maxrregcount=40")
	w.expect(w.tune(rule, "agx-orin", m), "cap=40 measured")

	w.readInput("-gencode=arch=compute_87,code=sm_87")
	w.expect(w.tune(rule, "agx-orin"), "a cap needs the kernel's PTX")
}
