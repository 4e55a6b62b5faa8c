package tryfix_test

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/analysis/tryfix"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/compiler"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

const theFix = "-DBOUNDS=__launch_bounds__(1024)"

var (
	nano      = devices.Generic(testenv.Must(devices.ArchOf(53)))
	fullBlock = occupancy.Launch{Block: occupancy.Dim3{1024, 1, 1}, Grid: occupancy.Dim3{1, 1, 1}}
)

func source(t *testing.T, name string) string {
	return testenv.Path(t, "internal/analysis/tryfix/testdata/"+name)
}

// build compiles the test's kernels, and returns the one under test with what nvcc printed. Separately compiled code
// is linked, and its object is read beside the result for its PTX.
func build(t *testing.T, flags ...string) (*occupancy.Kernel, string) {
	t.Helper()
	dir := t.TempDir()
	log := testenv.Nvcc(t, dir, append(flags, "-Xptxas=-v", "-c", source(t, "kernels.cu"))...)
	paths := []string{filepath.Join(dir, "kernels.o")}
	if slices.Contains(flags, "-rdc=true") {
		objects := []string{"kernels.o"}
		if slices.Contains(flags, "-DWORK=elsewhere") || slices.Contains(flags, "-DWORK=with_small_callee") {
			testenv.Nvcc(t, dir, "-arch=sm_53", "-dc", source(t, "elsewhere.cu"))
			objects = append(objects, "elsewhere.o")
			paths = append(paths, filepath.Join(dir, "elsewhere.o"))
		}
		testenv.Nvcc(t, dir, append(objects, "-arch=sm_53", "-dlink", "-o", "linked.o")...)
		paths = append(paths, filepath.Join(dir, "linked.o"))
	}
	program := testenv.Must(input.Read(paths, input.Options{KeepCode: true}))
	kernels, _ := program.On(nano).KernelsOf("kernel")
	if len(kernels) != 1 {
		t.Fatalf("the device loads %d kernels", len(kernels))
	}
	return kernels[0], log
}

func try(t *testing.T, k *occupancy.Kernel, launch occupancy.Launch) *tryfix.Result {
	t.Helper()
	if verdict := occupancy.Evaluate(&nano, k, &launch); !resize.SmallerBlockMends(verdict) {
		t.Fatalf("the launch needs no fix: %+v", verdict)
	}
	return tryfix.New(testenv.Must(compiler.FindPtxas(t.Context()))).Try(t.Context(), &nano, k, launch)
}

var spillLine = regexp.MustCompile(`(\d+) bytes spill stores, (\d+) bytes spill loads`)

func spillsIn(log string) compiler.Spills {
	var spills compiler.Spills
	for _, match := range spillLine.FindAllStringSubmatch(log, -1) {
		spills.Stores += testenv.Must(strconv.Atoi(match[1]))
		spills.Loads += testenv.Must(strconv.Atoi(match[2]))
	}
	return spills
}

func TestTheResultIsThatOfARebuild(t *testing.T) {
	for name, c := range map[string]struct {
		flags     []string
		oldBounds string
		caveat    string
	}{
		"inlined":                  {flags: []string{"-DWORK=moments"}},
		"with a callee":            {flags: []string{"-DWORK=nearby"}},
		"separate":                 {flags: []string{"-DWORK=moments", "-rdc=true"}},
		"separate, a callee":       {flags: []string{"-DWORK=nearby", "-rdc=true"}, caveat: "device link"},
		"a small callee elsewhere": {flags: []string{"-DWORK=with_small_callee", "-rdc=true"}, caveat: "device link"},
		"old bounds":               {flags: []string{"-DWORK=moments"}, oldBounds: `__launch_bounds__(128\,2)`},
	} {
		t.Run(name, func(t *testing.T) {
			flags := slices.Clip(append(c.flags, "-arch=sm_53"))
			k, _ := build(t, append(flags, "-DBOUNDS="+c.oldBounds)...)
			rebuilt, log := build(t, append(flags, theFix)...)
			r := try(t, k, fullBlock)
			if r.Outcome != tryfix.Works || r.Registers.Max != rebuilt.Registers.Max || r.Spills != spillsIn(log) {
				t.Errorf("got %+v; a rebuild has %s registers and %+v", r, rebuilt.Registers, spillsIn(log))
			}
			caveats := strings.Join(r.Caveats[1:], "; ") // The first is always there.
			if r.Spills.Stores == 0 || !strings.Contains(caveats, c.caveat) || (c.caveat == "" && caveats != "") {
				t.Errorf("spills %+v, caveats %q", r.Spills, caveats)
			}
		})
	}
}

func TestBoundsDoNotReachAnotherFile(t *testing.T) {
	k, _ := build(t, "-arch=sm_53", "-DWORK=elsewhere", "-rdc=true")
	r := try(t, k, fullBlock)
	if r.Outcome != tryfix.Fails || !r.OwnCodeOnly || !strings.Contains(r.Reason, "keeps its "+k.Registers.String()) {
		t.Errorf("got %+v", r)
	}
	fixes := r.Rewrite(occupancy.Explain(&nano, k, &fullBlock).Fixes)
	if last := fixes[len(fixes)-1]; !strings.HasPrefix(last, "__launch_bounds__(1024) alone does not work") {
		t.Errorf("the fixes are %q", fixes)
	}

	k.Behavior.Source.LinkInputs = nil
	if r := try(t, k, fullBlock); r.Outcome != tryfix.Unknown || !strings.Contains(r.Reason, "-maxrregcount=32") {
		t.Errorf("without the other file, got %+v", r)
	}

	rebuild := exec.CommandContext(t.Context(), "nvcc", "-arch=sm_53", "-DWORK=elsewhere", theFix, "-rdc=true",
		"-dlink",
		"-L", testenv.Toolkit(t, "lib"), source(t, "kernels.cu"), source(t, "elsewhere.cu"))
	rebuild.Dir = t.TempDir()
	if out, err := rebuild.CombinedOutput(); err == nil ||
		!strings.Contains(string(out), "regcount of "+k.Registers.String()) {
		t.Errorf("the real link does not refuse %s registers: %v\n%s", k.Registers, err, out)
	}
}

func TestACompilerMayRefuseTheBounds(t *testing.T) {
	k, _ := build(t, "-arch=sm_53", "-DWORK=nearby", "-rdc=true")
	// nvcc calls a private copy of the function. The original is visible to other files, so it gets no bounds.
	ptx := k.Behavior.Source
	ptx.Text = []byte(strings.Replace(string(ptx.Text), "$1,", ",", 1))
	r := try(t, k, fullBlock)
	if r.Outcome != tryfix.Fails || r.HasUsage() || !strings.Contains(r.Reason, "max regcount of 32 calls function") {
		t.Errorf("got %+v", r)
	}
}

func TestALaunchMayFailForAnotherCauseToo(t *testing.T) {
	k, _ := build(t, "-arch=sm_53", "-DWORK=moments")
	cooperative := fullBlock
	cooperative.Cooperative = true
	if r := try(t, k, cooperative); r.Outcome != tryfix.Fails || !strings.Contains(r.Reason, "no cooperative launch") {
		t.Errorf("got %+v", r)
	}
}

func TestFlagsThatTheBinaryHidesAreNoticed(t *testing.T) {
	k, _ := build(t, "-arch=sm_53", "-DWORK=moments", "-maxrregcount=48")
	if r := try(t, k, fullBlock); len(r.Caveats) != 2 || !strings.Contains(r.Caveats[1], "where the input has 48") {
		t.Errorf("got %+v", r)
	}
}

func TestWithoutUsablePTXNothingIsTried(t *testing.T) {
	for want, flags := range map[string][]string{
		"there is no PTX":                    nil,
		"compute_80, which is newer than sm": {"-gencode=arch=compute_80,code=compute_80"},
	} {
		k, _ := build(t, append(flags, "-gencode=arch=compute_53,code=sm_53", "-DWORK=moments")...)
		r := try(t, k, fullBlock)
		if r.Outcome != tryfix.NotTried || !strings.Contains(r.Reason, want) ||
			!strings.Contains(r.Reason, "code=compute_53") {
			t.Errorf("got %+v, want %q", r, want)
		}
	}
}
