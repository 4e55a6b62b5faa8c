package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// Starter returns a launchfit.toml with a commented-out rule for each of the program's own kernels.
// deviceNames are the targets as the user wrote them. Without any, the program's architectures stand in.
func Starter(p *input.Program, targets []devices.Device, deviceNames []string) []byte {
	if len(targets) == 0 {
		for _, target := range p.Targets() {
			arch, err := devices.ArchOf(target.CC)
			if err == nil && !slices.Contains(deviceNames, arch.CC.String()) {
				targets = append(targets, devices.Generic(arch))
				deviceNames = append(deviceNames, arch.CC.String())
			}
		}
	}
	config := starterConfig{Devices: quoteDevices(deviceNames)}

	families := familiesOf(p, targets)
	familiesNamed := map[string]int{}
	for _, f := range families {
		familiesNamed[f.unqualifiedName()]++
	}
	for _, f := range families {
		name := f.unqualifiedName()
		if familiesNamed[name] > 1 {
			name = f.name
		}
		rule := newStarterRule(f, cppname.Legal(name))
		if rule.NoPTX && config.HowToGetPTX == "" {
			config.HowToGetPTX = resize.HowToGetPTX(resize.LackingPTX(f.kernels))
		}
		config.Rules = append(config.Rules, rule)
	}
	return execute("launchfit.toml.tmpl", config)
}

// A starterConfig is the data of launchfit.toml.tmpl.
type starterConfig struct {
	// Devices is the items of a TOML array.
	Devices string
	// HowToGetPTX is a clause about some kernel that has no PTX, or "" if all have.
	HowToGetPTX string
	Rules       []starterRule
}

// A starterRule is the rule that is proposed for one family. An empty field is left out of the file.
type starterRule struct {
	ID string
	// Match is the kernels' quoted name, if it is not the ID.
	Match string

	// Exactly one of RequiredBlock, NoPTX, WhyFixed and Problem is set.
	RequiredBlock string
	// NoPTX is true if the input does not show whether the kernels depend on their block.
	NoPTX bool
	// WhyFixed says why the kernels are not offered a free block.
	WhyFixed string
	// Problem, Tile and Require are the items of the arrays of a rule that is proven.
	Problem, Tile, Require string
	// Divisible names the axes on which the block must divide that problem.
	Divisible string

	// Limits is a sentence about the architectures that cannot launch a block of the usual maximum size.
	Limits      string
	DynamicSmem bool
	Cooperative bool
}

// quoteDevices returns the items of a TOML array. Each of lists may hold several names, with commas between.
func quoteDevices(lists []string) string {
	var quoted []string
	for _, names := range lists {
		for name := range strings.SplitSeq(names, ",") {
			quoted = append(quoted, tomlfile.Quote(strings.TrimSpace(name)))
		}
	}
	return strings.Join(quoted, ", ")
}

func newStarterRule(f *family, id string) starterRule {
	rule := starterRule{ID: id}
	if id != f.name {
		rule.Match = tomlfile.Quote(f.name)
	}
	if block := f.kernels[0].RequiredBlock; !block.IsZero() {
		rule.RequiredBlock = list(block)
		return rule
	}

	rule.Limits = f.describeLimits()
	rule.DynamicSmem = slices.ContainsFunc(f.kernels, func(k *occupancy.Kernel) bool {
		return k.Behavior != nil && k.Behavior.DynamicSmem
	})
	proposal := resize.Propose(f.kernels)
	rule.Cooperative = proposal.Cooperative
	switch {
	case proposal.Verdict.IsProven():
		rule.Problem = proposal.Problem
		rule.Tile = proposal.Tile
		rule.Require = proposal.Require
		if proposal.Verdict == resize.IfDivisible {
			rule.Divisible = resize.AxisList(proposal.Limits.Divides)
		}
	case proposal.Verdict == resize.Unknown && resize.LackingPTX(f.kernels) != nil:
		rule.NoPTX = true
	default:
		rule.WhyFixed = words.Printable(proposal.Reason)
	}
	return rule
}

// A family is the kernels that one rule would match: a template's instances, overloads, and kernels
// with the same symbol.
type family struct {
	// name is their C++ name, with namespaces and without template arguments.
	name    string
	kernels []*occupancy.Kernel
	// maxThreads holds the largest block at which they all launch, for each architecture.
	maxThreads map[devices.CC]int
}

// familiesOf returns the families of the program's own kernels, in the order of their names.
func familiesOf(p *input.Program, targets []devices.Device) []*family {
	byName := map[string]*family{}
	bySymbol := map[string]*family{}
	for _, k := range p.Kernels() {
		if k.Name == "" || symbol.IsLibrary(k.Name) {
			continue
		}
		if f := bySymbol[k.Symbol]; f != nil && f.kernels[0].Name == k.Name {
			f.kernels = append(f.kernels, k) // This is the same kernel, compiled for another architecture.
			continue
		}
		name := symbol.WithoutTemplates(symbol.Stable(k.Name), "")
		f := byName[name]
		if f == nil {
			f = &family{name: name, maxThreads: map[devices.CC]int{}}
			byName[name] = f
		}
		f.kernels = append(f.kernels, k)
		bySymbol[k.Symbol] = f
	}
	for _, d := range targets {
		for _, k := range p.On(d).Kernels {
			if f := bySymbol[k.Symbol]; f != nil {
				soFar := cmp.Or(f.maxThreads[d.CC], devices.MaxThreadsPerBlock)
				f.maxThreads[d.CC] = min(soFar, occupancy.MaxThreads(&d.Arch, k).Min)
			}
		}
	}
	return slices.SortedFunc(maps.Values(byName), func(a, b *family) int { return cmp.Compare(a.name, b.name) })
}

func (f *family) unqualifiedName() string { return f.name[strings.LastIndexByte(f.name, ':')+1:] }

// describeLimits returns a sentence such as "At most 384 threads on sm_53.", or "" if every
// architecture can launch a block of the usual maximum size.
func (f *family) describeLimits() string {
	archsByLimit := map[int][]devices.CC{}
	for cc, threads := range f.maxThreads {
		if threads < devices.MaxThreadsPerBlock {
			archsByLimit[threads] = append(archsByLimit[threads], cc)
		}
	}
	if len(archsByLimit) == 0 {
		return ""
	}
	var limits []string
	for _, threads := range slices.Sorted(maps.Keys(archsByLimit)) {
		archs := archsByLimit[threads]
		slices.Sort(archs)
		limits = append(limits, fmt.Sprintf("%d threads on %s", threads, words.And(words.Strings(archs))))
	}
	return "At most " + strings.Join(limits, "; ") + "."
}
