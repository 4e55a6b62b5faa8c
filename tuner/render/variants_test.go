package render_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

// withVariants has blur with a tile of 16 and a cap on sm_53, and with one of 32 and no cap on sm_86. sum may have a
// cap, and has no source.
func withVariants() *tuner.Result {
	r := tuned(rules, "nano", "3090")
	for i := range r.Picks {
		p := &r.Picks[i]
		p.MayCapRegisters = p.Name == "blur" || p.Name == "sum"
		if p.Name != "blur" {
			continue
		}
		values := map[string]int64{"TILE": 32, "SHIFT": -1, "SEED": 1 << 40, "size": 2, "class": 3, "class_": 4}
		kernel := *p.Kernels[0]
		kernel.Registers = occupancy.Exactly(40)
		if p.Device.CC == 53 {
			values["TILE"] = 16
			values["SEED"] = 1
			p.MaxRegisters = 48
		}
		tile := values["TILE"]
		kernel.StaticSmem = occupancy.Exactly(int(4*tile*tile + 4))
		p.Kernels = []*occupancy.Kernel{&kernel}
		p.Params = tuner.NewParams(values)
		p.FromSource = true
		p.Block = occupancy.Dim3{tile, tile, 1}
		p.Tile = p.Block
	}
	return r
}

func variantsDir(t *testing.T) string {
	dir := t.TempDir()
	writeHeaders(t, dir, withVariants(), "")
	writeHeaders(t, filepath.Join(dir, "other"), withVariants(), "acme::gpu")
	return dir
}

func TestHostGetsTheVariantOfTheLoadedCode(t *testing.T) { runCpp(t, variantsDir(t), "variants.cpp") }

func TestParametersCompileAsMacrosInAnyOrder(t *testing.T) {
	source := testenv.Path(t, "tuner/render/testdata/variants.cu")
	for _, order := range []string{"-DMACROS_FIRST", "-DMACROS_LAST"} {
		t.Run("nvcc"+order, func(t *testing.T) {
			testenv.Nvcc(t, variantsDir(t), "-std=c++14", "-Werror=all-warnings", "-Xcompiler=-Wall,-Wextra,-Werror",
				"-gencode=arch=compute_53,code=sm_53", "-gencode=arch=compute_86,code=sm_86", "-I.", "-c", order,
				source)
		})
		t.Run("clang"+order, func(t *testing.T) {
			for _, pass := range []string{"--cuda-host-only", "--cuda-device-only"} {
				testenv.Run(t, variantsDir(t), "clang++", "-xcuda", "-nocudainc", "-nocudalib", "--cuda-gpu-arch=sm_86",
					"-std=c++14", "-Wall", "-Wextra", "-Werror", "-Wno-unknown-cuda-version", "-fsyntax-only",
					"-I.", pass, order, source)
			}
		})
	}
}

func TestHostCodeIsWarnedOffParametersThatDiffer(t *testing.T) {
	dir := variantsDir(t)
	testenv.Write(t, dir, "host.cpp", `#include "launch_config.h"
int shift() { return launchfit::blur::params::SHIFT; }
int tile() { return launchfit::blur::params::TILE; }`)
	out := testenv.Run(t, dir, "g++", "-fsyntax-only", "host.cpp")
	if !strings.Contains(out, "host.cpp:3") || strings.Contains(out, "host.cpp:2") {
		t.Errorf("g++ says:\n%s", out)
	}
}

func TestTOMLHasTheVariant(t *testing.T) {
	var table struct {
		Nano   map[string]map[string]any `toml:"sm_53"`
		Ampere map[string]map[string]any `toml:"sm_86"`
	}
	testenv.Must(toml.Decode(string(testenv.Must(render.TOML(withVariants()))), &table))
	nano := table.Nano["blur"]
	got := fmt.Sprintln(nano["params"], nano["max_registers"], nano["kernels"], table.Ampere["blur"]["max_registers"])
	const want = "map[SEED:1 SHIFT:-1 TILE:16 class:3 class_:4 size:2] 48 [map[name:blur static_smem:1028]] <nil>\n"
	if got != want {
		t.Errorf("got %s", got)
	}
}

func TestParametersMustNotShareAMacro(t *testing.T) {
	r := tuned("[kernel.a]\nmatch = 'sum'\nblock = [64]\n[kernel.a_b]\nmatch = 'sum'\nblock = [64]", "nano")
	r.Picks[0].Params = tuner.NewParams(map[string]int64{"b_C": 1})
	r.Picks[1].Params = tuner.NewParams(map[string]int64{"C": 1})
	if _, err := render.Headers(r, ""); err == nil || !strings.Contains(err.Error(), "LAUNCHFIT_PARAM_a_b_C") {
		t.Errorf("got %v", err)
	}
}
