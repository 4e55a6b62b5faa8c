package variants

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

var (
	nano = testenv.Must(devices.Lookup("jetson-nano"))
	h100 = testenv.Must(devices.Lookup("sm_90"))
)

func ruleOf(keys string) *config.Rule {
	return testenv.Must(config.Parse("launchfit.toml", "[kernel.k]\nsource = 'k.cu'\n"+keys)).Rules()[0]
}

const tiled = `params = { TILE = [32, 16, 8, 64], UNROLL = [4, 1, 16] }
block = ["TILE", "TILE"]
require = ["UNROLL <= TILE"]
`

func TestASpaceHasWhatTheRuleAllowsAndCanLaunch(t *testing.T) {
	space := testenv.Must(List(ruleOf(tiled+`dynamic_smem = "TILE * UNROLL * 128"`), &nano, nil, 1))
	const want = "[{[32 4] 32x32} {[32 1] 32x32} {[16 4] 16x16} {[16 1] 16x16} {[16 16] 16x16} {[8 4] 8x8} {[8 1] 8x8}]"
	if got := fmt.Sprint(space.Points); got != want || space.IsSample {
		t.Error(got, space.IsSample)
	}
}

func TestAnOpenBlockJoinsTheSpace(t *testing.T) {
	rule := ruleOf(`params = { ROWS = [2, 4] }` + "\n" + `block = { x = [32, 64], y = "ROWS" }` +
		"\nrequire = 'threads <= 128'")
	blocks := []occupancy.Dim3{{32, 2, 1}, {32, 4, 1}, {64, 2, 1}, {64, 4, 1}, {16, 2, 1}}
	points := testenv.Must(List(rule, &nano, blocks, 1)).Points
	if got := fmt.Sprint(points); got != "[{[2] 32x2} {[2] 64x2} {[4] 32x4}]" {
		t.Error(got)
	}
}

func TestAnEmptySpaceNamesWhatEmptiedIt(t *testing.T) {
	const params = "params = { A = [1, 2, 4], B = [8, 16] }\n"
	for keys, want := range map[string]string{
		`block = [32]` + "\n" + `require = ["A > 1", "A * B == 8", "B > 0"]`: `require = "A * B == 8"`,
		`block = [32]` + "\n" + `require = ["A * B == 8", "A > 4"]`:          `require = "A > 4"`,
		`block = ["B"]` + "\n" + `require = ["A > 1", "threads > 16"]`:       `require = "threads > 16"`,
		`block = [32]` + "\n" + `dynamic_smem = "A - B"`:                     `dynamic_smem = "A - B"`,
		`block = ["B * 256"]`: "can launch on Jetson Nano",
		`block = [32]` + "\n" + `require = ["B / (A - 1) > 0"]`: "division by zero with A=1 B=8",
	} {
		if _, err := List(ruleOf(params+keys), &nano, nil, 1); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %s", keys, err, want)
		}
	}
}

func TestALaterConditionIsGuardedByAnEarlierOne(t *testing.T) {
	rule := ruleOf("params = { A = [1, 0], B = [1] }\nblock = [32]\nrequire = ['A * B > 0', '8 / A > 0']")
	if got := fmt.Sprint(testenv.Must(List(rule, &nano, nil, 1)).Points); got != "[{[1 1] 32}]" {
		t.Error(got)
	}
}

func TestAHugeSpaceIsSampled(t *testing.T) {
	var params []string
	for i := range 20 {
		params = append(params, fmt.Sprintf("P%02d = [1, 2, 3, 4, 5, 6, 7, 8]", i))
	}
	rule := ruleOf("params = { " + strings.Join(params, ", ") + " }\nblock = ['32 * P00']\nrequire = 'P00 <= P19'")
	space := testenv.Must(List(rule, &nano, nil, 1))
	if !space.IsSample || len(space.Points) != MaxPoints || !slices.Equal(space.Points[0].Values, rule.Values) {
		t.Fatalf("%d points, from %v", len(space.Points), space.Points[0])
	}
	seen := map[[20]int64]bool{}
	firstValues := map[int64]bool{}
	for _, p := range space.Points {
		if seen[[20]int64(p.Values)] || p.Values[0] > p.Values[19] || p.Block[0] != 32*p.Values[0] {
			t.Fatalf("%v is repeated or not allowed", p)
		}
		seen[[20]int64(p.Values)] = true
		firstValues[p.Values[0]] = true
	}
	if len(firstValues) != 8 {
		t.Errorf("the first parameter has only %v", firstValues)
	}
}

func TestNearestStartsWithTheAuthorsValues(t *testing.T) {
	var got []string
	for at := range Nearest(ruleOf(tiled), []devices.Device{nano}) {
		got = append(got, fmt.Sprint(at.Values))
	}
	if want := "[[32 4] [16 4] [32 1] [32 16] [8 4] [16 1] [16 16] [8 1]]"; fmt.Sprint(got) != want {
		t.Errorf("%v, want %s", got, want)
	}
}

func TestEveryCombinationComesOnceAndInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := rapid.SliceOfNDistinct(rapid.Int64Range(-3, 70), 1, 4, rapid.ID)
		rule := &config.Rule{}
		combinations := 1
		for _, v := range rapid.SliceOfN(values, 0, 4).Draw(t, "values") {
			rule.Params = append(rule.Params, config.Param{Values: v})
			combinations *= len(v)
		}
		seen := map[string]bool{}
		farthest := 0.0
		all := slices.Collect(byDistance(rule, MaxPoints))
		for _, v := range all {
			if seen[fmt.Sprint(v)] || Distance(rule, v) < farthest {
				t.Fatalf("%v is repeated or out of order", v)
			}
			seen[fmt.Sprint(v)] = true
			farthest = Distance(rule, v)
		}
		if len(seen) != combinations {
			t.Fatalf("%d of %d combinations", len(seen), combinations)
		}
		limit := rapid.IntRange(1, combinations).Draw(t, "limit")
		if first := slices.Collect(byDistance(rule, limit)); !slices.EqualFunc(first, all[:limit], slices.Equal) {
			t.Fatalf("%v are not the first of %v", first, all)
		}
	})
}

func TestCapsAreThoseAtWhichOccupancyChanges(t *testing.T) {
	launch := &occupancy.Launch{Block: occupancy.Dim3{256, 1, 1}, Grid: occupancy.Dim3{1, 1, 1}}
	for _, c := range []struct {
		caps      config.Caps
		device    devices.Device
		registers int
		want      string
	}{
		{config.Caps{Search: true}, h100, 70, "[255 64 48 40 32]"},
		{config.Caps{Search: true}, h100, 30, "[255]"},
		{config.Caps{Search: true}, nano, 128, "[80 64 48 40 32]"},
		{config.Caps{Listed: []int{32, 100, 200}}, nano, 70, "[100 32]"},
		{config.Caps{Fixed: 40}, h100, 70, "[]"},
	} {
		k := &occupancy.Kernel{Registers: occupancy.Exactly(c.registers)}
		if got := fmt.Sprint(CapsToTime(c.caps, &c.device, k, launch)); got != c.want {
			t.Errorf("%+v at %d registers on %s: %s", c.caps, c.registers, c.device, got)
		}
	}
}

func TestAMeasuredVariantMustStillBeAllowed(t *testing.T) {
	rule := ruleOf(tiled + "max_registers = [32, 40]")
	for _, c := range []struct {
		params map[string]int64
		want   bool
	}{
		{map[string]int64{"TILE": 16, "UNROLL": 1}, true},
		{map[string]int64{"TILE": 16, "UNROLL": 1, "max_registers": 40}, true},
		{map[string]int64{"TILE": 16, "UNROLL": 1, "max_registers": 48}, false},
		{map[string]int64{"TILE": 8, "UNROLL": 16}, false},
		{map[string]int64{"TILE": 4, "UNROLL": 1}, false},
		{map[string]int64{"TILE": 16}, false},
		{map[string]int64{"TILE": 16, "UNROLL": 1, "PAD": 1}, false},
	} {
		at, maxRegisters, ok := FromParams(rule, c.params)
		back := Recipe{Rule: at, MaxRegisters: maxRegisters}
		if ok != c.want || ok && fmt.Sprint(back.Params()) != fmt.Sprint(c.params) {
			t.Errorf("%v: %t", c.params, ok)
		}
	}
}

func TestBadRulesNameTheirKey(t *testing.T) {
	const source = "source = 'k.cu'\n"
	for keys, want := range map[string]string{
		"params = { A = [1] }":                                        "params: the rule needs a source",
		"flags = ['-O3']":                                             "flags: the rule needs a source",
		source + "params = { 'A;rm' = [1] }":                          "a macro's name has only",
		source + "params = { threads = [1] }":                         "try THREADS",
		source + "params = { A = [] }":                                "list from 1 to",
		source + "params = { A = ['float'] }":                         "expected a whole number",
		source + "params = { TILE = [1] }\nblock = ['TIEL']":          "TILE",
		source + "params = { A = [0, 1] }\nblock = ['A']":             "with A=0, the author's own values",
		source + "params = { A = [1] }\nblock = ['threads']":          "threads",
		"max_registers = 'auto'":                                      `is not "search"`,
		"max_registers = [32, 300]":                                   "255",
		source + "same_block_as = 'other'\n[kernel.other]":            "cannot share its block",
		"same_block_as = 'other'\n[kernel.other]\nmax_registers = 32": "cannot share its block",
	} {
		if _, err := config.Parse("launchfit.toml", "[kernel.k]\n"+keys); err == nil ||
			!strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v; want %s", keys, err, want)
		}
	}
}

func TestArgumentsFollowTheParameters(t *testing.T) {
	rule := ruleOf(tiled +
		"problem = [100]\nbench = { args = [{ type = 'int', value = 'ceil_div(problem_x, TILE)' }] }")
	at, _, _ := rule.At([]int64{8, 1})
	if own, other := rule.Workload.Args[0].Bits, testenv.Must(at.Arguments())[0].Bits; own != 4 || other != 13 {
		t.Error(own, other)
	}
}
