package tuner_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

var commentMarks = regexp.MustCompile(`(?m)^# `)

// starterRules returns each rule of the starter config, uncommented.
func starterRules(p *input.Program) []string {
	_, rules, _ := strings.Cut(string(render.Starter(p, nil, nil)), "\n\n# [kernel.")
	return strings.Split(commentMarks.ReplaceAllString("[kernel."+rules, ""), "\n\n")
}

// checkOfferedRulesAreProven tunes with the starter's rules that leave the block free, and returns their number.
func checkOfferedRulesAreProven(t *testing.T, p *input.Program) int {
	t.Helper()
	var offered []string
	for _, rule := range starterRules(p) {
		if !strings.Contains(rule, "\nblock = ") {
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
		"problem = [1000000]":               with(proven(guarded), signs),
		"problem = [1920, 1080]  # No":      proven(guarded, unguarded),
		"problem = [4096]\ntile = [1]":      proven(blockPerRow),
		`tile = ["block_x", 1]`:             proven(guarded, blockPerRow),
		`tile = ["block_x / 32"]`:           with(proven(guarded), wholeWarps, perThread(1.0/32)),
		`["block_x % 32 == 0", "threads >=`: with(proven(guarded, guarded), wholeWarps, minThreads(64)),
		`grid = "cooperative"`:              with(proven(looping), syncs),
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
		"\nproblem = []":                         kernel("k", 90, 32),
	} {
		rule := starterRules(input.NewProgram([]occupancy.Kernel{k}))[0]
		if !strings.Contains(rule, "\nblock = []") || !strings.Contains(rule, want) {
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
		"free_rank_in_a_group]\nproblem = [1000000]",
		"free_blocks_numbered_across]\nproblem = [1000000]",
		"free_first_warp_loads]\nproblem = [1920, 1080]",
		`tile = ["block_x / 32"]`,
		`grid = "cooperative"`,
	} {
		if !strings.Contains(starter, want) {
			t.Errorf("the starter lacks %q", want)
		}
	}
	for _, rule := range starterRules(p) {
		if strings.HasPrefix(rule, "[kernel.bound_") && !strings.Contains(rule, "\nblock = []") {
			t.Errorf("a kernel that depends on its block is offered another:\n%s", rule)
		}
	}
}
