package tuner_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

// tuneExample tunes the Nano example, whose host code launches gain at 256 threads and the other kernels at 32x32.
func tuneExample(t *testing.T, config string, findLaunches bool) *tuner.Result {
	t.Helper()
	paths := []string{testenv.Path(t, "examples/nano/filters.o")}
	program := testenv.Must(input.Read(paths, input.Options{FindLaunches: findLaunches}))
	options := tuner.Options{Config: testenv.Must(tuner.ParseConfig("launchfit.toml", config))}
	return testenv.Must(tuner.Tune(program, lookup("nano"), options))
}

func pickNamed(t *testing.T, r *tuner.Result, name string) tuner.Pick {
	t.Helper()
	for _, p := range r.Picks {
		if p.Name == name {
			return p
		}
	}
	t.Fatalf("%s has no pick; the failures are %v", name, r.Failures)
	return tuner.Pick{}
}

func TestWhatBecomesOfTheCodesBlock(t *testing.T) {
	const gain = "[kernel.gain]\nproblem = [2073600]\n"
	for _, c := range []struct {
		kernel, config string
		outcome        tuner.CodeBlockOutcome
		reason         string
	}{
		{"median", "", tuner.CodeBlockFails, "the code's 32x32 fails on sm_53; best of"},
		{"blur", "", tuner.CodeBlockKept, "no other is proven"},
		{"gain", gain + "code_blocks = [[32]]", tuner.CodeBlockSlower, "predicted to beat the code's 32 by more"},
		{"gain", gain + "code_blocks = [[2048]]", tuner.CodeBlockFails, "the code's 2048 fails on any GPU"},
		{"gain", gain + "block = { x = [64, 128] }", tuner.CodeBlockExcluded, "does not allow the code's"},
		{"gain", gain + "block = [64]", "", "the rule fixes the block"},
	} {
		p := pickNamed(t, tuneExample(t, c.config, true), c.kernel)
		if p.CodeBlock != c.outcome || !strings.Contains(p.Reason, c.reason) {
			t.Errorf("%s with %q: %q, because %s", c.kernel, c.config, p.CodeBlock, p.Reason)
		}
	}
	if p := pickNamed(t, tuneExample(t, gain, false), "gain"); p.CodeBlock != tuner.CodeBlockUnknown {
		t.Errorf("without the host code, the outcome is %q", p.CodeBlock)
	}
}

func TestASmallPredictedGainLeavesTheCodesBlock(t *testing.T) {
	kernels := []occupancy.Kernel{kernel("scale", 90, 16)}
	const rule = "[kernel.scale]\nproblem = [50000000]\n"
	best := testenv.Must(tune(kernels, rule, lookup("h100"))).Picks[0].Block
	var kept, replaced int
	for threads := int64(32); threads <= 1024; threads += 32 {
		p := testenv.Must(tune(kernels, fmt.Sprintf("%scode_blocks = [[%d]]", rule, threads), lookup("h100"))).Picks[0]
		switch isOwn := p.Block == (dim{threads, 1, 1}); {
		case isOwn != (p.CodeBlock == tuner.CodeBlockKept):
			t.Errorf("from %d threads, the pick is %s and the outcome %q", threads, p.Block, p.CodeBlock)
		case !isOwn:
			replaced++
		case p.Block != best:
			kept++
		}
	}
	if kept == 0 || replaced == 0 {
		t.Errorf("%d blocks besides the best are kept, and %d are replaced", kept, replaced)
	}
}

// A program that launches the pick shows it as the code's block, and tune --verify must still pass.
func TestLaunchingThePickChangesNoGeneratedFile(t *testing.T) {
	const rule = "[kernel.gain]\nproblem = [2073600]\ncode_blocks = [[%d]]"
	for _, threads := range []int{32, 96, 256, 1024} {
		before := tuneExample(t, fmt.Sprintf(rule, threads), false)
		after := tuneExample(t, fmt.Sprintf(rule, pickNamed(t, before, "gain").Block[0]), false)
		isSame := func(a, b []byte) bool { return string(a) == string(b) }
		if !maps.EqualFunc(testenv.Must(render.Headers(before, "")), testenv.Must(render.Headers(after, "")), isSame) {
			t.Errorf("the headers change once the code launches the pick, and not %d threads", threads)
		}
	}
}

func TestASuggestionHasTheAxesOfTheCodesBlock(t *testing.T) {
	header := string(testenv.Must(render.Headers(tuneExample(t, "", true), ""))["launch_config_sm53.h"])
	for _, want := range []string{"suggested_block = 1024;", "suggested_block_x = 32;", "suggested_block_y = 32;"} {
		if !strings.Contains(header, want) {
			t.Errorf("the header lacks %q:\n%s", want, header)
		}
	}
	if names := strings.Count(header, "suggested_block_y"); names != strings.Count(header, "suggested_block =") {
		t.Errorf("only %d suggestions have their axes:\n%s", names, header)
	}
	if strings.Contains(header, "required_block") {
		t.Errorf("a suggestion passes for a required block:\n%s", header)
	}
}

const kernelsWithSites = `
#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)
#define GUARDED(name) __global__ void name(float* p, int n) { if (INDEX < n) p[INDEX] *= 2; }
GUARDED(warmed_up) GUARDED(too_deep) GUARDED(with_rows) GUARDED(usual) GUARDED(wider)
__global__ void unproven_rows(float* p) { atomicAdd(p, blockDim.x + INDEX); }
__global__ void unguarded(float* p) { p[INDEX] = 1; }
__global__ void unguarded_open(float* p) { p[INDEX] = 2; }
extern __shared__ float s[];
__global__ void greedy(float* p) { s[threadIdx.x] = p[INDEX]; __syncthreads(); p[INDEX] = s[0]; }
__global__ void pair_copy(float* p) { s[threadIdx.x] = p[INDEX]; __syncthreads(); p[INDEX] = s[0]; }
__global__ void pair_tree(float* p) {
  s[threadIdx.x] = p[INDEX];
  for (int k = blockDim.x / 2; k > 0; k /= 2) {
    __syncthreads();
    if (threadIdx.x < k) s[threadIdx.x] += s[threadIdx.x + k];
  }
  if (threadIdx.x == 0) p[blockIdx.x] = s[0];
}
void launch(float* p, int n, int threads) {
  warmed_up<<<1, 1>>>(p, 0);
  warmed_up<<<n / threads, threads>>>(p, n);
  too_deep<<<n, dim3(1, 1, 128)>>>(p, n);
  with_rows<<<n, dim3(32, 8)>>>(p, n);
  usual<<<n, 256>>>(p, n);
  wider<<<n, 1024>>>(p, n);
  unproven_rows<<<n, dim3(32, 8)>>>(p);
  unguarded<<<3 * 100003, 32>>>(p);
  unguarded_open<<<n, 32>>>(p);
  greedy<<<n, 256, 200000>>>(p);
  pair_copy<<<n, 192, 768>>>(p);
  pair_tree<<<n, threads, 4 * threads>>>(p);
}
`

func TestTheCodesBlockAtOddSites(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-c", "-arch=sm_80", testenv.Write(t, dir, "k.cu", kernelsWithSites))
	program := testenv.Must(input.Read([]string{dir + "/k.o"}, input.Options{FindLaunches: true, KeepCode: true}))
	tuneWith := func(config string) *tuner.Result {
		options := tuner.Options{Config: testenv.Must(tuner.ParseConfig("launchfit.toml", config))}
		return testenv.Must(tuner.Tune(program, lookup("a100"), options))
	}
	const (
		pair   = "[kernel.pair]\nmatch = 'pair_*'\ndynamic_smem = 'threads * 4'"
		tied   = "[kernel.usual]\n[kernel.wider]\nsame_block_as = 'usual'"
		capped = "[kernel.usual]\nmax_registers = [32]"
	)
	is := func(want dim) func(dim) bool { return func(block dim) bool { return block == want } }
	fillsWarp := func(block dim) bool { return block[0] >= 32 }
	isPowerOfTwo := func(block dim) bool { return block[0]&(block[0]-1) == 0 }
	for _, c := range []struct {
		name, config string
		isRight      func(dim) bool
		outcome      tuner.CodeBlockOutcome
		reason       string
	}{
		{"warmed_up", "", fillsWarp, tuner.CodeBlockSlower, "the code's 1 "},
		{"too_deep", "", fillsWarp, tuner.CodeBlockFails, "fails on any GPU"},
		{"with_rows", "", fillsWarp, tuner.CodeBlockExcluded, "the proof does not cover the code's 32x8"},
		{"unproven_rows", "", is(dim{32, 8, 1}), tuner.CodeBlockKept, "the code's block; no other is proven"},
		{"unguarded", "", is(dim{96, 1, 1}), tuner.CodeBlockSlower, "the code's 32 "},
		{"unguarded_open", "", is(dim{32, 1, 1}), tuner.CodeBlockKept, "no other that divides"},
		{"pair", pair, isPowerOfTwo, tuner.CodeBlockExcluded, "pair_tree may need a power of two"},
		{"usual", tied, is(dim{256, 1, 1}), tuner.CodeBlockKept, "one of the code's blocks"},
		{"wider", tied, is(dim{256, 1, 1}), tuner.CodeBlockExcluded, "the same block as usual"},
		{"usual", capped, is(dim{256, 1, 1}), tuner.CodeBlockKept, "the code's block"},
	} {
		p := pickNamed(t, tuneWith(c.config), c.name)
		if !c.isRight(p.Block) || p.CodeBlock != c.outcome || !strings.Contains(p.Reason, c.reason) {
			t.Errorf("%s with %q: %s is %q, because %s", c.name, c.config, p.Block, p.CodeBlock, p.Reason)
		}
	}
	if advice := tuneWith("").Advisories; len(advice) != 1 || !mentions(advice, "greedy: the code's launch at 256") {
		t.Errorf("a launch with too much dynamic shared memory gives the advice %q", advice)
	}
}

func TestAnyKernelWithABarrierKeepsItsRuleToAPowerOfTwo(t *testing.T) {
	kernels := []occupancy.Kernel{kernel("step_plain", 90, 40), kernel("step_sum", 90, 16)}
	const rule = "[kernel.step]\nmatch = 'step_*'\nproblem = [50000000]\nblock = { x = [32, 384] }"
	for barriers, want := range []int64{384, 32} {
		kernels[1].Barriers = occupancy.Exactly(barriers)
		if p := testenv.Must(tune(kernels, rule, lookup("h100"))).Picks[0]; p.Block[0] != want {
			t.Errorf("with %d barriers, the pick is %s", barriers, p.Block)
		}
	}
}

func TestBenchTimesTheCodesBlock(t *testing.T) {
	const rule = "[kernel.scale]\nproblem = [999, 999]\ncode_blocks = [[10, 10]]\nbench = { command = ['./app'] }"
	program := input.NewProgram([]occupancy.Kernel{kernel("scale", 90, 16)})
	config := testenv.Must(tuner.ParseConfig("launchfit.toml", rule))
	launches := testenv.Must(tuner.Trials(program, lookup("h100")[0], config))[0].Launches
	if !slices.ContainsFunc(launches, func(l occupancy.Launch) bool { return l.Block == dim{10, 10, 1} }) {
		t.Errorf("10x10 is not among %d launches", len(launches))
	}
}
