package tuner_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

// starterRules returns each rule of the starter config, without the comments above it.
func starterRules(p *input.Program) []string {
	var rules []string
	for paragraph := range strings.SplitSeq(string(render.Starter(p, nil, nil)), "\n\n") {
		if start := ruleStart.FindStringIndex(paragraph); start != nil {
			rules = append(rules, paragraph[start[0]:])
		}
	}
	return rules
}

var ruleStart = regexp.MustCompile(`(?m)^(# )?\[kernel\.`)

// checkOfferedRulesAreProven tunes with the starter's rules that leave the block free, and returns their number.
func checkOfferedRulesAreProven(t *testing.T, p *input.Program) int {
	t.Helper()
	var offered []string
	for _, rule := range starterRules(p) {
		if strings.Contains(rule, "\nblock = {") {
			offered = append(offered, rule)
		}
	}
	config := testenv.Must(tuner.ParseConfig("launchfit.toml", strings.Join(offered, "\n")))
	r := testenv.Must(tuner.Tune(p, lookup("h100"), tuner.Options{Config: config}))
	for _, pick := range r.Picks {
		isProven := pick.Resizable == "yes" || pick.Resizable == "if-divisible"
		if pick.Basis == tuner.FromRule && !isProven {
			t.Errorf("%s is offered, and is %s (%s)", pick.Name, pick.Resizable, pick.ResizableReason)
		}
	}
	if len(r.Failures) > 0 || len(r.Advisories) > 0 {
		t.Errorf("failures %+v, advisories %q", r.Failures, r.Advisories)
	}
	return len(offered)
}

func TestTheStarterOffersWhatTheProofNeeds(t *testing.T) {
	syncs := func(k *occupancy.Kernel) { k.Behavior.SyncsGrid = true }
	for want, k := range map[string]occupancy.Kernel{
		"\nblock = { x = { min = 1 } }": with(proven(guarded), signs),
		"\ntile = [1]":                  proven(blockPerRow),
		`tile = ["block_x", 1]`:         proven(guarded, blockPerRow),
		`tile = ["block_x / 32"]`:       with(proven(guarded), wholeWarps, perThread(1.0/32)),
		`grid = "cooperative"`:          with(proven(looping), syncs),
	} {
		p := input.NewProgram([]occupancy.Kernel{k})
		if rule := starterRules(p)[0]; !strings.Contains(rule, want) || checkOfferedRulesAreProven(t, p) != 1 {
			t.Errorf("the rule lacks %q:\n%s", want, rule)
		}
	}
}

func TestTheStarterPresumesNothingWithoutAProof(t *testing.T) {
	for want, k := range map[string]occupancy.Kernel{
		"unproven: a store depends on threadIdx": with(proven(guarded, guarded), provenUpTo(1)),
		"it tests blockDim":                      with(proven(guarded), provenUpTo(0), signs),
		"the exact 2-D problem":                  proven(guarded, unguarded),
		`["block_x % 32 == 0", "threads >=`:      with(proven(guarded, guarded), wholeWarps, minThreads(64)),
		"\n# problem = []":                       kernel("k", 90, 32),
	} {
		rule := starterRules(input.NewProgram([]occupancy.Kernel{k}))[0]
		if !strings.Contains(rule, "\n# block = []") || !strings.Contains(rule, want) {
			t.Errorf("the rule lacks %q:\n%s", want, rule)
		}
	}
}

func TestEveryRuleThatIsOfferedForTheSuiteIsProven(t *testing.T) {
	for _, suite := range []string{"fitting", "heldout"} {
		p := inspect(t, testenv.Path(t, "bench/suite/"+suite+"/recorded"))
		if offered := checkOfferedRulesAreProven(t, p); offered < 50 {
			t.Errorf("%s: only %d rules leave the block free", suite, offered)
		}
	}
}

func TestTheStarterKnowsTheIdiomsOfRealProjects(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_80", testenv.Path(t, "testdata/kernels/idioms.cu"))
	p := inspect(t, dir+"/idioms.ptx")
	checkOfferedRulesAreProven(t, p)
	starter := strings.Join(starterRules(p), "\n")
	for _, want := range []string{
		"give the rule a 1-D problem",
		"the exact 2-D problem",
		`tile = ["block_x / 32"]`,
		`grid = "cooperative"`,
	} {
		if !strings.Contains(starter, want) {
			t.Errorf("the starter lacks %q", want)
		}
	}
	for _, rule := range starterRules(p) {
		if strings.HasPrefix(rule, "[kernel.bound_") && strings.Contains(rule, "\nblock = {") {
			t.Errorf("a kernel that depends on its block is offered another:\n%s", rule)
		}
	}
}

// otherAxes has kernels that are proven for 1-D launches, and do more than such a launch shows.
const otherAxes = `
#define GRID_STRIDE(i, n) for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
extern "C" __global__ void one_axis(float *out, int n) { GRID_STRIDE(i, n) out[i] *= 2; }
extern "C" __global__ void batches(float *out, int n) { GRID_STRIDE(i, n) out[blockIdx.y * n + i] *= 2; }
extern "C" __global__ void later_batches_differ(float *out, int n) {
    GRID_STRIDE(i, n) out[blockIdx.y * n + i] = blockIdx.y ? threadIdx.x : 0;
}
extern "C" __global__ void channels(float *out, int n) {
    GRID_STRIDE(i, n) out[(i * blockDim.z + threadIdx.z) * blockDim.y + threadIdx.y] = 1;
}`

func TestNoAxisThatAKernelReadsIsPresumedAway(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/axes.cu", []byte(otherAxes), 0o600); err != nil {
		t.Fatal(err)
	}
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_80", "axes.cu")
	p := inspect(t, dir+"/axes.ptx")

	starter := strings.Join(starterRules(p), "\n")
	for _, want := range []string{
		"one_axis]\nblock = { x = { min = 1 } }",
		"batches]\nblock = { x = { min = 1 }, y = 1 }",
		"later_batches_differ]\n# block = []",
		"channels]\n# block = []",
	} {
		if !strings.Contains(starter, want) {
			t.Errorf("the starter lacks %q:\n%s", want, starter)
		}
	}
	for _, pick := range testenv.Must(tuner.Tune(p, lookup("h100"), tuner.Options{})).Picks {
		isFree := pick.Name == "one_axis" || pick.Name == "batches"
		if (pick.Resizable == "yes") != isFree {
			t.Errorf("without a rule, %s is %s (%s)", pick.Name, pick.Resizable, pick.ResizableReason)
		}
	}
}
