package tuner_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

type dim = occupancy.Dim3

func lookup(names ...string) []devices.Device {
	var all []devices.Device
	for _, name := range names {
		all = append(all, testenv.Must(devices.Lookup(name)))
	}
	return all
}

func kernel(symbol string, cc devices.CC, registers int) occupancy.Kernel {
	return occupancy.Kernel{Symbol: symbol, Target: devices.Target{CC: cc}, Registers: occupancy.Exactly(registers)}
}

func tune(kernels []occupancy.Kernel, config string, targets []devices.Device) (*tuner.Result, error) {
	c, err := tuner.ParseConfig("launchfit.toml", config)
	if err != nil {
		return nil, err
	}
	return tuner.Tune(input.NewProgram(kernels), targets, tuner.Options{Config: c})
}

// A drawnRule is a rule in TOML, and its meaning written independently in Go.
type drawnRule struct {
	text        string
	problem     dim
	allows      func(dim) bool
	smemPer     int64
	optIn       bool
	grid        string
	tileFactorX int64
}

func drawRule(t *rapid.T) drawnRule {
	r := drawnRule{problem: dim{1, 1, 1}}
	r.optIn = rapid.Bool().Draw(t, "opt-in")
	r.tileFactorX = rapid.Int64Range(1, 4).Draw(t, "tile")
	r.smemPer = rapid.SampledFrom([]int64{0, 4, 100, 3000}).Draw(t, "smem")
	r.grid = rapid.SampledFrom([]string{"cover", "cover", "stride", "cooperative"}).Draw(t, "grid")
	var sizes, axes []string
	allowed := [3]func(int64) bool{}
	rank := rapid.IntRange(1, 3).Draw(t, "rank")
	for axis := range allowed {
		if allowed[axis] = func(n int64) bool { return n == 1 || axis < rank }; axis >= rank {
			continue
		}
		r.problem[axis] = rapid.SampledFrom([]int64{1, 7, 100, 1080, 5_000_000}).Draw(t, "problem")
		sizes = append(sizes, fmt.Sprint(r.problem[axis]))
		a, b := rapid.Int64Range(1, 64).Draw(t, "a"), rapid.Int64Range(1, 40).Draw(t, "b")
		switch rapid.IntRange(0, 2).Draw(t, "form") {
		case 1:
			axes = append(axes, fmt.Sprintf("%c = [%d, %d]", "xyz"[axis], a, b))
			allowed[axis] = func(n int64) bool { return n == a || n == b }
		case 2:
			axes = append(axes, fmt.Sprintf("%c = {min = %d, max = 900, step = %d}", "xyz"[axis], a, b))
			allowed[axis] = func(n int64) bool { return n >= a && n <= 900 && (n-a)%b == 0 }
		}
	}
	least := rapid.Int64Range(1, 1024).Draw(t, "least")
	modulus := rapid.SampledFrom([]int64{1, 1, 32, 37}).Draw(t, "modulus")
	r.allows = func(b dim) bool {
		return allowed[0](b[0]) && allowed[1](b[1]) && allowed[2](b[2]) && b.Size() >= least && b.Size()%modulus == 0
	}
	r.text = fmt.Sprintf(`[kernel.k]
problem = [%s]
block = {%s}
require = ["threads >= %d", "threads %% %d == 0"]
dynamic_smem = "threads * %d"
smem_opt_in = %t
grid = %q
tile = ["block_x * %d"]`,
		strings.Join(sizes, ", "), strings.Join(axes, ", "), least, modulus, r.smemPer, r.optIn, r.grid, r.tileFactorX)
	return r
}

// leastLaunch has the smallest grid that the rule accepts for a block.
func (r drawnRule) leastLaunch(block dim) occupancy.Launch {
	l := occupancy.Launch{
		Block:       block,
		Grid:        dim{1, 1, 1},
		DynamicSmem: block.Size() * r.smemPer,
		SmemOptIn:   r.optIn,
		Cooperative: r.grid == "cooperative",
	}
	if r.grid == "cover" {
		for axis, tile := range (dim{block[0] * r.tileFactorX, block[1], block[2]}) {
			l.Grid[axis] = (r.problem[axis] + tile - 1) / tile
		}
	}
	return l
}

func TestPicksMeetTheirRuleAndLaunchAndNoneIsMissed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d, r := rapid.SampledFrom(devices.Products()).Draw(t, "device"), drawRule(t)
		sameSymbol := make([]occupancy.Kernel, rapid.IntRange(1, 2).Draw(t, "sameSymbol"))
		for i := range sameSymbol {
			sameSymbol[i] = kernel("k", d.CC, rapid.IntRange(8, d.MaxRegsPerThread).Draw(t, "registers"))
			sameSymbol[i].StaticSmem = occupancy.Exactly(rapid.SampledFrom([]int{0, 1000, 40000}).Draw(t, "static"))
			sameSymbol[i].LaunchBounds = rapid.SampledFrom([]int{0, 0, 200}).Draw(t, "bounds")
		}
		launches := func(l occupancy.Launch) bool {
			return !slices.ContainsFunc(sameSymbol, func(k occupancy.Kernel) bool {
				return occupancy.Evaluate(&d, &k, &l).Verdict != occupancy.OK
			})
		}
		result, err := tune(sameSymbol, r.text, []devices.Device{d})
		if err != nil || len(result.Picks)+len(result.Failures) != 1 {
			t.Fatalf("%+v, %v", result, err)
		}
		if len(result.Picks) == 1 {
			p := result.Picks[0]
			want := r.leastLaunch(p.Block)
			gridIsRight := p.Grid == want.Grid
			switch {
			case r.grid == "cover":
			case d.SMs == 0:
				gridIsRight = p.Grid.IsZero()
			default:
				want.Grid, gridIsRight = p.Grid, true
			}
			want.SmemOptIn = p.SmemOptIn
			smemIsRight := p.DynamicSmem == want.DynamicSmem && (r.optIn || !p.SmemOptIn)
			if !r.allows(p.Block) || !gridIsRight || !smemIsRight || !launches(want) {
				t.Fatalf("%s\ngave %+v", r.text, p)
			}
			return
		}
		for z := int64(1); z <= 64; z++ {
			for y := int64(1); y*z <= 1024; y++ {
				for x := int64(1); x*y*z <= 1024; x++ {
					if block := (dim{x, y, z}); r.allows(block) && launches(r.leastLaunch(block)) {
						t.Fatalf("%s\ngave %+v, but %s launches", r.text, result.Failures, block)
					}
				}
			}
		}
		if f := result.Failures[0]; f.Reason == "" || len(f.Fixes) == 0 {
			t.Fatalf("%s\nfails without a reason and a fix: %+v", r.text, f)
		}
	})
}

func TestWhatSharesABlock(t *testing.T) {
	const small = "[kernel.k]\nproblem = [9000]\n"
	ptx := occupancy.Kernel{
		Symbol: "k", Target: devices.Target{CC: 53, PTX: true}, Registers: occupancy.Range{Max: 255},
	}
	for name, c := range map[string]struct {
		kernels []occupancy.Kernel
		config  string
		devices []string
	}{
		"products of one architecture": {[]occupancy.Kernel{kernel("k", 86, 32)}, small, []string{"a2", "3090"}},
		"devices that load one cubin":  {[]occupancy.Kernel{kernel("k", 86, 32)}, small, []string{"a2", "4090"}},
		"a cubin and its PTX":          {[]occupancy.Kernel{kernel("k", 53, 32), ptx}, small, []string{"nano", "4090"}},
		"same_block_as": {[]occupancy.Kernel{kernel("k", 53, 16), kernel("j", 53, 255)},
			"[kernel.k]\nproblem = [900, 900]\n[kernel.j]\nsame_block_as = 'k'", []string{"nano"}},
	} {
		r := testenv.Must(tune(c.kernels, c.config, lookup(c.devices...)))
		if len(r.Picks) != 2 || r.Picks[0].Block != r.Picks[1].Block {
			t.Errorf("%s: %+v", name, r)
		}
	}
}

func TestAnExactBlockIsNeverChanged(t *testing.T) {
	kernels := []occupancy.Kernel{kernel("k", 53, 68), kernel("k", 72, 64)}
	r := testenv.Must(tune(kernels, "[kernel.k]\nblock = [32, 32]", lookup("nano", "xavier")))
	if len(r.Picks) != 1 || r.Picks[0].Block != (dim{32, 32, 1}) ||
		len(r.Failures) != 1 || r.Failures[0].Device.CC != 53 ||
		!strings.HasPrefix(r.Failures[0].Fixes[0], "add __launch_bounds__(1024)") {
		t.Errorf("%+v", r)
	}
}

func TestAKernelsOwnBlockAndClusterAreKept(t *testing.T) {
	k := kernel("k", 90, 32)
	k.RequiredBlock, k.Cluster = dim{24, 3, 1}, dim{4, 1, 1}
	r := testenv.Must(tune([]occupancy.Kernel{k}, "[kernel.k]\nproblem = [100, 6]", lookup("h100")))
	if len(r.Picks) != 1 || r.Picks[0].Block != k.RequiredBlock || r.Picks[0].Grid != (dim{8, 2, 1}) {
		t.Errorf("%+v", r)
	}
}

func TestBadConfigsNameFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ config, want string }{
		{"[kernel.blur]\nblok = [32]", ":2: kernel.blur.blok: unknown key; did you mean block?"},
		{"\n[kernel.bulr]", `:2: kernel.bulr.match: no kernel matches "bulr"; did you mean blur?`},
		{"[kernels.blur]", "did you mean kernel?"},
		{"[kernel.blur]\nverified = [32, 8]", ":2: kernel.blur.verified: expected a list of blocks"},
		{"[kernel.blur]\ncode_blocks = [32, 8]", ":2: kernel.blur.code_blocks: expected a list of blocks"},
		{"[kernel.blur]\nverified = []", "lists no block that the rule allows"},
		{"[kernel.blur]\nblock = [8]\nverified = [[4]]", "lists no block that the rule allows"},
		{"[kernel.blur]\nblock = [32, 0]", ":2: kernel.blur.block: 0 is not from 1"},
		{"[kernel.blur]\nblock = '32x8'", `:2: kernel.blur.block: expected a whole number, found "32x8"`},
		{"[kernel.blur]\nproblem = [1, 2, 3, 4]", ":2: kernel.blur.problem: expected one to three values"},
		{"[kernel.blur]\nblock = {x = {min = 9, max = 3}}", ":2: kernel.blur.block.x: this allows no value"},
		{"[kernel.blur]\n\ndynamic_smem = 'threads *'", ":3: kernel.blur.dynamic_smem: "},
		{
			"[kernel.blur]\ndynamic_smem = '9 / (block_y - 1)'",
			":2: kernel.blur.dynamic_smem: \"9 / (block_y - 1)\": division by zero at block",
		},
		{"[kernel.blur]\ndynamic_smem = 'threads << 62'", "overflows"},
		{"[kernel.blur]\ndynamic_smem = '-threads'", "no usable size"},
		{"[kernel.blur]\nrequire = 'problem_x % threads < 1'", "no problem to refer to"},
		{"[kernel.blur]\ngrid = 'strided'", `"strided" is not "cover"`},
		{"[kernel.blur]\nsame_block_as = 'blue'", "did you mean blur?"},
		{"namespace = 'my lib'", ":1: namespace: "},
		{"version = 2", "a newer launchfit"},
		{"a = " + strings.Repeat("[", 9999), "nest deeper"},
	} {
		_, err := tune([]occupancy.Kernel{kernel("blur", 53, 20)}, c.config, lookup("nano"))
		if err == nil || !strings.HasPrefix(err.Error(), "launchfit.toml:") ||
			!strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: %v; want %q", c.config, err, c.want)
		}
	}
}

func FuzzConfig(f *testing.F) {
	f.Add("[kernel.k]\nproblem = [100, 7]\nblock = {x = [16], y = {min = 2, step = 2}}\n" +
		"tile = ['block_x - 2']\ngrid = 'stride'\n[kernel.j]\nmatch = '*'\nsame_block_as = 'k'")
	targets := lookup("h100")
	f.Fuzz(func(t *testing.T, config string) {
		r, err := tune([]occupancy.Kernel{kernel("k", 90, 68)}, config, targets)
		if err == nil && len(r.Picks)+len(r.Failures) == 0 {
			t.Error("neither a pick nor a failure")
		}
	})
}

func TestRulesThatSayNothingOfAKernelsBlockGiveItNone(t *testing.T) {
	kernels := []occupancy.Kernel{kernel("fixed", 53, 16), kernel("free", 53, 16), kernel("bounded", 53, 16)}
	kernels[2].LaunchBounds = occupancy.NotShown
	const config = "[kernel.all]\nmatch = 'f*'\nproblem = [999]\n" +
		"[kernel.fixed]\nblock = {x = 16, y = 16}\n" +
		"[kernel.bounded]\nlaunch_bounds = 64"
	r := testenv.Must(tune(kernels, config, lookup("nano")))
	all, bounded := r.Picks[0], r.Picks[2]
	if len(all.Kernels) != 1 || all.Kernels[0].Symbol != "free" ||
		bounded.Basis != tuner.Assumed || bounded.MaxThreads != 64 {
		t.Errorf("%+v", r)
	}
}
