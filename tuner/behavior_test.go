package tuner_test

import (
	"math/bits"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

const shapesPTX = "testdata/binaries/shapes.ptx"

func inspect(t *testing.T, path string) *input.Program {
	t.Helper()
	return testenv.Must(input.Read([]string{path}, input.Options{}))
}

func tuneFile(t *testing.T, path, config, device string) (*tuner.Result, map[string]tuner.Pick) {
	t.Helper()
	options := tuner.Options{Config: testenv.Must(tuner.ParseConfig("launchfit.toml", config)), Explain: true}
	r := testenv.Must(tuner.Tune(inspect(t, path), lookup(device), options))
	picks := map[string]tuner.Pick{}
	for _, p := range r.Picks {
		picks[p.Name] = p
	}
	return r, picks
}

func mentions(lines []string, text string) bool {
	return slices.ContainsFunc(lines, func(line string) bool { return strings.Contains(line, text) })
}

func checkOnlyFreeKernelsGetBlocks(t *testing.T, path string, kernels int) {
	t.Helper()
	r, picks := tuneFile(t, path, "", "a100")
	if len(picks) != kernels {
		t.Fatalf("%d picks", len(picks))
	}
	for name, p := range picks {
		bound := strings.HasPrefix(name, "bound_")
		if p.Block.IsZero() != bound || mentions(r.Warnings, name+": no suggestion") != bound || p.MaxThreads == 0 {
			t.Errorf("%s: block %s, at most %d threads, warnings %q", name, p.Block, p.MaxThreads, r.Warnings)
		}
	}
}

func TestKernelsThatDependOnTheirBlockGetNoSuggestion(t *testing.T) {
	checkOnlyFreeKernelsGetBlocks(t, testenv.Path(t, shapesPTX), 18)
}

func TestACubinIsJudgedByThePTXBesideIt(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-c", "-arch=sm_80", testenv.Path(t, "testdata/kernels/shapes.cu"))
	checkOnlyFreeKernelsGetBlocks(t, dir+"/shapes.o", 18)
}

func TestADebugBuildIsStillChecked(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-ptx", "-G", "-arch=sm_80", testenv.Path(t, "testdata/kernels/shapes.cu"))
	checkOnlyFreeKernelsGetBlocks(t, dir+"/shapes.ptx", 18)
}

func TestACallToAnotherModuleHidesNothing(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-ptx", "-rdc=true", "-arch=sm_80", testenv.Write(t, dir, "k.cu", `
extern __device__ float curve(float);
__global__ void literal(float* p) { p[blockIdx.x * 128 + threadIdx.x] = curve(*p); }
__global__ void rows(float* p, int w) { p[blockIdx.y * w + blockIdx.x * blockDim.x + threadIdx.x] = curve(*p); }`))
	_, picks := tuneFile(t, dir+"/k.ptx", "[kernel.rows]\nproblem = [1920, 1080]", "a100")
	if literal, rows := picks["literal"].Block, picks["rows"].Block; !literal.IsZero() || rows[1] != 1 {
		t.Errorf("blocks %s and %s", literal, rows)
	}
}

func TestIdiomsOfRealProjects(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_80", testenv.Path(t, "testdata/kernels/idioms.cu"))
	path := dir + "/idioms.ptx"
	checkOnlyFreeKernelsGetBlocks(t, path, 23)

	const wide = "problem = [4096]\n"
	const withSquare = "same_block_as = 'square'\n[kernel.square]\nmatch = 'bound_tile_that*'\nblock = [16, 16]"
	for _, c := range []struct{ kernel, keys, want string }{
		{"free_dynamic_tile", wide, "set dynamic_smem"},
		{"free_dynamic_tile", wide + `dynamic_smem = "threads * 4"`, ""},
		{"free_few_coefficients", wide, ""},
		{"free_grid_sync", wide, `set grid = "cooperative"`},
		{"free_grid_sync", wide + `grid = "cooperative"`, ""},
		{"free_sum_of_own_slots", wide, "set tile"},
		{"free_sum_of_own_slots", wide + `tile = [1]`, ""},
		{"bound_row_for_each_warp", wide + `require = "pow2(threads)"`, "depend on its block"},
		{"bound_row_for_each_warp", wide + `require = "threads <= 128"`, ""},
		{"bound_row_for_each_warp", wide + `block = { x = [64, 128] }`, ""},
		{"free_few_coefficients", withSquare, "ignores threadIdx.y"},
	} {
		rule := "[kernel.k]\nmatch = '" + c.kernel + "'\n" + c.keys
		r, _ := tuneFile(t, path, rule, "a100")
		got := slices.DeleteFunc(r.Warnings, func(w string) bool { return !strings.HasPrefix(w, "rule k: ") })
		if c.want == "" && len(got) > 0 || c.want != "" && !mentions(got, c.want) {
			t.Errorf("%s\nwarnings %q, want %q", rule, got, c.want)
		}
	}
}

func TestNoKernelOfTheSuiteIsWronglyHeldFixed(t *testing.T) {
	// Its rule says that this one needs a multiple of 64 threads.
	held := map[string][]string{"heldout": {"attend_to_cache"}}
	for _, suite := range []string{"fitting", "heldout"} {
		dir := testenv.Path(t, "bench/suite/"+suite)
		_, picks := tuneFile(t, dir+"/recorded", "", "h100")
		for name, p := range picks {
			if p.Block.IsZero() != slices.Contains(held[suite], name) {
				t.Errorf("%s got the block %s", name, p.Block)
			}
		}
		r, _ := tuneFile(t, dir+"/recorded", string(testenv.Read(t, dir+"/launchfit.toml")), "h100")
		if len(r.Picks) < 25 || len(r.Warnings) > 0 {
			t.Errorf("%s: %d picks, warnings %q", suite, len(r.Picks), r.Warnings)
		}
	}
}

func TestRulesAndWhatPTXShows(t *testing.T) {
	r, picks := tuneFile(t, testenv.Path(t, shapesPTX), `
[kernel.free_ignores_y]
problem = [8, 4000]
[kernel.told]
match = "free_stream"
problem = [8, 4000]
block = [8, 4]
[kernel.free_column_major]
problem = [4000, 4000]
[kernel.free_warp_sums]
problem = [10000]
[kernel.bound_literal_stride]
problem = [100000]
[kernel.bound_fixed_tile]
block = [16, 16]
`, "a100")
	if b := picks["free_ignores_y"].Block; b[1] != 1 {
		t.Errorf("a kernel that ignores y got %s", b)
	}
	if b := picks["told"].Block; b != (dim{8, 4, 1}) {
		t.Errorf("a rule that asks for y got %s", b)
	}
	if b := picks["free_column_major"].Block; b[1] < 8*b[0] {
		t.Errorf("a kernel that runs down columns got %s", b)
	}
	if b := picks["free_warp_sums"].Block; bits.OnesCount64(uint64(b.Size())) != 1 {
		t.Errorf("a kernel with a barrier got %s", b)
	}
	if !mentions(r.Warnings, "rule bound_literal_stride: the kernel seems to depend") ||
		mentions(r.Warnings, "bound_fixed_tile") {
		t.Errorf("warnings: %q", r.Warnings)
	}
	if p := picks["free_not_inlined"]; !mentions(p.Caveats, "not inlined") {
		t.Errorf("caveats: %q", p.Caveats)
	}
	p := picks["free_column_major"]
	if e := p.Estimates; len(e) != 5 || e[0].Block != p.Block || e[0].Total > e[4].Total || e[0].Total < e[0].Memory {
		t.Errorf("estimates: %+v", e)
	}
}

func TestALogBesideItsBinaryDoesNotHideThePTX(t *testing.T) {
	const rule = "[kernel.add_column_major]\nproblem = [4000, 4000]"
	_, picks := tuneFile(t, testenv.Path(t, "bench/suite/fitting/recorded"), rule, "h100")
	if b := picks["add_column_major"].Block; b[1] < 8*b[0] {
		t.Errorf("a kernel that runs down columns got %s", b)
	}
}

func TestPicksDoNotDependOnNames(t *testing.T) {
	const rule = "[kernel.k]\nproblem = [4000, 4000]\nmatch = "
	text := string(testenv.Read(t, testenv.Path(t, shapesPTX)))
	renamed := strings.ReplaceAll(text, "free_column_major", "row_major_reduce")
	_, before := tuneFile(t, testenv.Path(t, shapesPTX), rule+`"free_column_major"`, "a100")
	_, after := tuneFile(t, testenv.Write(t, t.TempDir(), "k.ptx", renamed), rule+`"row_major_reduce"`, "a100")
	if !slices.Equal(before["k"].Estimates, after["k"].Estimates) {
		t.Errorf("%v became %v", before["k"].Block, after["k"].Block)
	}
}

func TestNonsenseInABodyCostsOnlyTheAnalysis(t *testing.T) {
	garbled := strings.NewReplacer("mad.lo.s32", "?? ,, [", "ld.global.f32", "@ ;;", "bra ", "bra nowhere,").
		Replace(string(testenv.Read(t, testenv.Path(t, shapesPTX))))
	path := testenv.Write(t, t.TempDir(), "k.ptx", garbled)
	_, picks := tuneFile(t, path, "[kernel.free_stream]\nproblem = [9999]", "a100")
	if len(picks) != 18 || picks["free_stream"].Block.IsZero() {
		t.Errorf("picks: %v", picks)
	}
}

func TestOnlyAJetsonsSpeedIsCalledExtrapolated(t *testing.T) {
	for device, want := range map[string]bool{"agx-orin": true, "h100": false} {
		_, picks := tuneFile(t, testenv.Path(t, shapesPTX), "", device)
		if got := picks["free_stream"].Caveats; mentions(got, "extrapolated") != want {
			t.Errorf("%s: %q", device, got)
		}
	}
}

func TestALoopThatAdvancesByNaNStillGetsAPick(t *testing.T) {
	path := testenv.Write(t, t.TempDir(), "k.ptx", `.version 6.5
.target sm_53
.entry k() {
mad.lo.s32 %r1, %ctaid.x, %ntid.x, %tid.x;
L: add.f32 %f1, %f1, 0f7FC00000;
setp.lt.f32 %p1, %f1, 0f42C80000;
@%p1 bra L;
}`)
	if _, picks := tuneFile(t, path, "", "h100"); picks["k"].Block.IsZero() {
		t.Errorf("%+v", picks)
	}
}

func TestAKernelWithItsOwnBlockHidesNoOther(t *testing.T) {
	const body = "{ mov.u32 %r1, %tid.x; }\n"
	text := ".version 6.5\n.target sm_53\n.entry a() .reqntid 64 " + body + ".entry b() " + body
	path := testenv.Write(t, t.TempDir(), "k.ptx", text)
	r, _ := tuneFile(t, path, "[kernel.k]\nmatch = '*'", "h100")
	if !mentions(r.Warnings, "b seems to depend on its block") {
		t.Errorf("warnings: %q", r.Warnings)
	}
}
