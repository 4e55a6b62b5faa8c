package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

const starterGuide = `
# A rule tells launchfit at which blocks a kernel is correct, which only you know. For each kernel
# that you launch, uncomment its table and one of these:
#
#   block = [32, 32]         Correct at this block only. It is checked, and never changed.
#   problem = [1920, 1080]   Correct at any block. Give the threads wanted on each axis.
#
# These narrow the search:
#
#   block = { x = [16, 32, 64], y = { min = 2, max = 32, step = 2 } }
#   require = ["pow2(threads)"]
#   dynamic_smem = "(block_x + 2) * (block_y + 2) * 4"
#   tile = [1]               A block covers one element, such as a row, and not one for each thread.
#   grid = "stride"          The kernel loops over the problem. Also "cover" and "cooperative".
#   launch_bounds = 256      What __launch_bounds__ says, since a log does not show it.
`

// A family is the kernels that one rule would match: a template's instances, overloads and twins.
type family struct {
	name    string
	kernels []*occupancy.Kernel
	// limits holds the largest safe block on each architecture.
	limits map[devices.CC]int
}

// Starter returns a launchfit.toml with a commented-out rule for each of the program's own kernels.
// deviceNames are the targets as the user wrote them. Without any, the program's architectures stand in.
func Starter(p *input.Program, targets []devices.Device, deviceNames []string) []byte {
	if len(targets) == 0 {
		for _, t := range p.Targets() {
			if a, err := devices.ArchOf(t.CC); err == nil && !slices.Contains(deviceNames, a.CC.String()) {
				targets, deviceNames = append(targets, devices.Generic(a)), append(deviceNames, a.CC.String())
			}
		}
	}
	var quoted []string
	for _, list := range deviceNames {
		for name := range strings.SplitSeq(list, ",") {
			quoted = append(quoted, tomlfile.Quote(strings.TrimSpace(name)))
		}
	}
	out := page{marker: "#"}
	out.comment("Rules for launchfit. `launchfit devices` lists the names of GPUs.")
	out.printf("version = 1\ndevices = [%s]\n%s", strings.Join(quoted, ", "), starterGuide)

	families := familiesOf(p, targets)
	shortNames := map[string]int{}
	for _, f := range families {
		shortNames[f.shortName()]++
	}
	for _, f := range families {
		name := f.shortName()
		if shortNames[name] > 1 {
			name = f.name
		}
		out.writeStarterRule(f, name)
	}
	return out.Bytes()
}

func familiesOf(p *input.Program, targets []devices.Device) []*family {
	byName, bySymbol := map[string]*family{}, map[string]*family{}
	for _, k := range p.Kernels() {
		if k.Name == "" || symbol.IsLibrary(k.Name) {
			continue
		}
		name := symbol.WithoutTemplates(symbol.Stable(k.Name), "")
		if byName[name] == nil {
			byName[name] = &family{name: name, limits: map[devices.CC]int{}}
		}
		bySymbol[k.Symbol] = byName[name]
		byName[name].kernels = append(byName[name].kernels, k)
	}
	for _, d := range targets {
		for _, k := range p.On(d).Kernels {
			if f := bySymbol[k.Symbol]; f != nil {
				f.limits[d.CC] = min(cmp.Or(f.limits[d.CC], devices.MaxThreadsPerBlock), occupancy.MaxThreads(&d.Arch, k).Min)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *family) int { return cmp.Compare(a.name, b.name) })
}

func (f *family) shortName() string { return f.name[strings.LastIndexByte(f.name, ':')+1:] }

func (p *page) writeStarterRule(f *family, name string) {
	id := cppname.Legal(name)
	p.printf("\n# [kernel.%s]\n", id)
	if id != f.name {
		p.printf("# match = %s\n", tomlfile.Quote(f.name))
	}
	remark := f.limitsRemark()
	if block := f.kernels[0].RequiredBlock; !block.IsZero() {
		p.printf("# block = [%d, %d, %d]  # The kernel was compiled for this block.\n", block[0], block[1], block[2])
		return
	}
	var b behavior.Profile
	for _, k := range f.kernels {
		if k.Behavior != nil && b.ShapeBound == "" {
			b = *k.Behavior
		}
	}
	rank := max(b.GridRank, 1)
	switch {
	case b.ShapeBound != "":
		p.printf("# block = []  # Fill in the block that your code launches: %s.%s\n", b.ShapeBound, strings.TrimPrefix(remark, "  #"))
	case b.FixedGrid:
		p.printf("# problem = [4096%s]%s\n", strings.Repeat(", 16", rank-1), remark)
		p.printf("# tile = [1%s]  # What one block covers, which does not seem to grow with its size.\n", strings.Repeat(", 1", rank-1))
	case b.WarpEach && rank == 1:
		p.printf("# problem = [4096]%s\n# tile = [\"warps\"]  # It seems to have a warp for each element.\n# require = [\"threads %% 32 == 0\"]\n", remark)
	default:
		p.printf("# problem = [%s]%s\n", []string{"1000000", "1920, 1080", "128, 128, 128"}[rank-1], remark)
	}
	if b.DynamicSmem {
		p.printf("# dynamic_smem = \"threads * 4\"  # Correct this to the bytes that the kernel needs.\n")
	}
	if b.SyncsGrid {
		p.printf("# grid = \"cooperative\"\n")
	}
}

// limitsRemark returns a comment with the blocks that are smaller than usual, or "".
func (f *family) limitsRemark() string {
	archs := map[int][]string{}
	for _, cc := range slices.Sorted(maps.Keys(f.limits)) {
		if f.limits[cc] < devices.MaxThreadsPerBlock {
			archs[f.limits[cc]] = append(archs[f.limits[cc]], cc.String())
		}
	}
	var limits []string
	for _, threads := range slices.Sorted(maps.Keys(archs)) {
		limits = append(limits, fmt.Sprintf("%d threads on %s", threads, words.And(archs[threads])))
	}
	if len(limits) == 0 {
		return ""
	}
	return "  # At most " + strings.Join(limits, "; ") + "."
}
