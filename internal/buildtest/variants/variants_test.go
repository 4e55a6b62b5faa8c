package variants

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/buildtest"
	"github.com/launchfit/launchfit/occupancy/input"
)

func TestMain(m *testing.M) { buildtest.Main(m) }

var nanoAndOrin = []string{"-d", "jetson-nano", "-d", "agx-orin"}

func TestTileIsKeptOnAnOrinAndReducedOnANano(t *testing.T) {
	dir := buildtest.CopyExample(t, "tiled")
	t.Setenv("LAUNCHFIT_CACHE", t.TempDir())
	tune := func(args ...string) string {
		return testenv.Run(t, dir, "launchfit", slices.Concat([]string{"tune"}, nanoAndOrin, args)...)
	}
	if out := tune(); !strings.Contains(out, " compiled, 0 from the cache") {
		t.Errorf("the first run says:\n%s", out)
	}
	if out := tune(); !strings.Contains(out, "variants: 0 compiled") {
		t.Errorf("the second run says:\n%s", out)
	}

	var result struct {
		Configs []struct {
			Arch   string
			Params map[string]int
		}
	}
	out := tune("--json", "--quiet")
	if err := json.Unmarshal([]byte(out), &result); err != nil {
		t.Fatalf("%v:\n%s", err, out)
	}
	if got := fmt.Sprint(result.Configs); got != "[{sm_53 map[TILE:16]} {sm_87 map[TILE:32]}]" {
		t.Errorf("the picks are %s", got)
	}

	for format, want := range map[string]string{"markdown": "| 16x16 (TILE=16) ", "csv": ",TILE=16,\n"} {
		compare := append([]string{"compare", "--format", format, "--html", "page.html"}, nanoAndOrin...)
		if out := testenv.Run(t, dir, "launchfit", compare...); !strings.Contains(out, want) {
			t.Errorf("the %s lacks %q:\n%s", format, want, out)
		}
	}
	if page := testenv.Read(t, filepath.Join(dir, "page.html")); !strings.Contains(string(page), "(TILE=16)") {
		t.Error("the page lacks the variant")
	}
}

func TestTiledExample(t *testing.T) {
	buildtest.With(t, func(t *testing.T, c buildtest.CMake) {
		dir := buildtest.CopyExample(t, "tiled")
		c.Configure(t, dir)
		c.Build(t, dir)
		c.ExpectIdle(t, dir)

		check := slices.Concat(
			[]string{"check", "build/tiled", "--picks", "build/launchfit/tiled/include/launch_config.toml"},
			nanoAndOrin)
		testenv.Run(t, dir, "launchfit", check...)
		smem := map[string]int{}
		program := testenv.Must(input.Read([]string{filepath.Join(dir, "build/tiled")}, input.Options{}))
		for _, k := range program.Kernels() {
			if !k.Target.PTX {
				smem[k.Target.String()] = k.StaticSmem.Max
			}
		}
		const halo = 6
		if smem["sm_53"] != 4*(16+halo)*(16+halo) || smem["sm_87"] != 4*(32+halo)*(32+halo) {
			t.Errorf("the cubins' shared memory is %v", smem)
		}

		buildtest.Edit(t, dir, "main.cu", "#define TILE launchfit::median::params::TILE", "#define TILE 8")
		c.ExpectFailure(t, dir, "fix: build the kernel with the header's params")
	}, buildtest.NewWithNinja)
}

func TestCMakeCompilesVariantsAsTheTarget(t *testing.T) {
	buildtest.With(t, func(t *testing.T, c buildtest.CMake) {
		const table = "launchfit/app/include/launch_config.toml"
		dir := buildtest.Unpack(t, "variants")
		c.Configure(t, dir)
		// The target's nvcc wins over this one.
		testenv.Run(t, dir, "env", "LAUNCHFIT_NVCC=/no/nvcc", c.Program, "--build", "build")
		buildtest.ExpectGenerated(t, dir, table, `kernels = [{ name = "rows<256>", static_smem = 3072 }]`)
		buildtest.ExpectGenerated(t, dir, "launchfit/app/include/launch_config_sm53.h", "max_registers = 32;")
		c.ExpectIdle(t, dir)

		testenv.Write(t, dir, "only_here.h", "#undef ROWS\n#define ROWS 2\n")
		c.ExpectFailure(t, dir, "it has 3,072 bytes of static shared memory, and with the picked params it has 2,048")
	}, buildtest.OldWithNinja)
}
