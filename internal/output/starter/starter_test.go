package starter_test

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/output/starter"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

var h100 = []devices.Device{testenv.Must(devices.Lookup("h100"))}

func programOf(symbols ...string) *input.Program {
	var kernels []occupancy.Kernel
	for _, symbol := range symbols {
		kernels = append(kernels, occupancy.Kernel{
			Symbol:    symbol,
			Target:    devices.Target{CC: 90},
			Registers: occupancy.Exactly(32),
		})
	}
	return input.NewProgram(kernels)
}

func siteOf(symbol string, threads int64) code.Site {
	return code.Site{Symbol: symbol, Block: [3]int64{threads, 1, 1}, Grid: [3]int64{code.AtRunTime, 1, 1}}
}

// write returns the starter's text, and its rules as tune reads them.
func write(t *testing.T, p *input.Program, sites ...code.Site) (string, *plan.Plan) {
	t.Helper()
	text := string(starter.New(p, sites, h100, []string{"h100"}).Text())
	file, err := config.Parse("launchfit.toml", text)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	matched, err := plan.New(file, p)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return text, matched
}

func TestARuleHasWhatItsLaunchNeeds(t *testing.T) {
	for _, c := range []struct {
		change       func(*code.Site)
		want, absent string
	}{
		{change: func(s *code.Site) { s.DynamicSmem = 60000 }, want: "\ndynamic_smem = 60000\nsmem_opt_in = true\n"},
		{change: func(s *code.Site) { s.DynamicSmem = 4096 }, want: "\ndynamic_smem = 4096\n", absent: "\nsmem_opt_in"},
		{
			change: func(s *code.Site) {
				s.DynamicSmem = 60000
				s.SmemOptIn = code.NeverOptsIn
			},
			want:   "# This fails on",
			absent: "\nsmem_opt_in",
		},
		{change: func(s *code.Site) { s.DynamicSmem = code.AtRunTime }, want: "\n# dynamic_smem = "},
		{change: func(s *code.Site) { s.Cooperative = true }, want: "\ngrid = \"cooperative\"\n"},
		{change: func(s *code.Site) { s.Cluster = [3]int64{2, 1, 1} }, want: "clusters of 2, which a rule cannot"},
		{change: func(s *code.Site) { s.Grid = [3]int64{10, 3, 1} }, want: "\nproblem = [2560, 3]"},
		{change: func(s *code.Site) { s.Grid = [3]int64{0, 3, 1} }, want: "\nblock = [256]", absent: "\nproblem"},
		{change: func(s *code.Site) { s.Block[1] = 0 }, want: "\n# block = []"},
		{change: func(s *code.Site) { s.Block[0] = 1<<32 - 1 }, want: "\n# block = []"},
	} {
		site := siteOf("k", 256)
		c.change(&site)
		text, _ := write(t, programOf("k"), site)
		if !strings.Contains(text, c.want) || (c.absent != "" && strings.Contains(text, c.absent)) {
			t.Errorf("%+v: want %q and no %q in\n%s", site, c.want, c.absent, text)
		}
	}
}

func TestEachRuleMatchesItsOwnKernelWhateverTheNames(t *testing.T) {
	symbols := []string{
		"_ZN1a1kEv", "_ZN1b1kEv", "a_k", // a::k, b::k, and what the first one's rule would be called.
		"_Z1tILi1EEvv", "_Z1tILin1EEvv", // t<1> and t<-1>
		"class", "x\"]\n[kernel.injected]\nblock = [1]\n#", "{{.Devices}}",
	}
	var sites []code.Site
	for i, symbol := range symbols {
		site := siteOf(symbol, int64(i+1))
		site.Function = "f\nversion = 2\x00\xff"
		sites = append(sites, site)
	}
	text, matched := write(t, programOf(symbols...), sites...)
	if len(matched.Groups) != len(symbols) {
		t.Fatalf("there are %d rules:\n%s", len(matched.Groups), text)
	}
	if !strings.Contains(text, "[kernel.t_1]\n") || !strings.Contains(text, "[kernel.t_minus1]\n") {
		t.Errorf("the names do not tell t<1> from t<-1>:\n%s", text)
	}
	for _, group := range matched.Groups {
		rule := group[0]
		if want := symbols[rule.ExactBlock()[0]-1]; len(rule.Symbols) != 1 || rule.Symbols[0] != want {
			t.Errorf("%s matches %q, want %q", rule.Name, rule.Symbols, want)
		}
	}
}

func TestTheOrderOfSitesChangesNothing(t *testing.T) {
	p := programOf("k")
	small, large := siteOf("k", 64), siteOf("k", 256)
	first, _ := write(t, p, small, large, small)
	second, _ := write(t, p, large, small)
	if first != second {
		t.Errorf("%s\ndiffers from\n%s", first, second)
	}
}

func TestADeviceThatLacksTheKernelIsLeftOut(t *testing.T) {
	p := testenv.Must(input.Read([]string{testenv.Write(t, t.TempDir(), "kernels.txt", lacksOnPascal)},
		input.Options{}))
	text := string(starter.New(p, []code.Site{siteOf("newer", 64)}, nil, nil).Text())
	if !strings.Contains(text, "\nnot_on = [\"sm_61\"]") {
		t.Errorf("got\n%s", text)
	}
}

// lacksOnPascal is cuobjdump's output for one module.
const lacksOnPascal = `
Fatbin elf code:
================
arch = sm_61

Resource usage:
 Function both:
  REG:8 STACK:0 SHARED:0 LOCAL:0

Fatbin elf code:
================
arch = sm_80

Resource usage:
 Function both:
  REG:8 STACK:0 SHARED:0 LOCAL:0
 Function newer:
  REG:8 STACK:0 SHARED:0 LOCAL:0
`
