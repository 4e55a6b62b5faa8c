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
		config.Rules = append(config.Rules, newStarterRule(f, cppname.Legal(name)))
	}
	return execute("launchfit.toml.tmpl", config)
}

// A starterConfig is the data of launchfit.toml.tmpl.
type starterConfig struct {
	// Devices is the items of a TOML array.
	Devices string
	Rules   []starterRule
}

// A starterRule is the rule that is proposed for one family. An empty field is left out of the file.
type starterRule struct {
	ID string
	// Match is the kernels' quoted name, if it is not the ID.
	Match string

	// Exactly one of RequiredBlock, Dependence and Problem is set.
	RequiredBlock string
	// Dependence says why the kernels seem to be correct at one block only.
	Dependence string
	Problem    string

	// Limits is a sentence about the architectures that cannot launch a block of the usual maximum size.
	Limits         string
	Tile           string
	WarpPerElement bool
	DynamicSmem    bool
	Cooperative    bool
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

// exampleProblems holds a problem with one, two and three axes, for the user to correct.
var exampleProblems = [...]string{"1000000", "1920, 1080", "128, 128, 128"}

func newStarterRule(f *family, id string) starterRule {
	rule := starterRule{ID: id}
	if id != f.name {
		rule.Match = tomlfile.Quote(f.name)
	}
	if block := f.kernels[0].RequiredBlock; !block.IsZero() {
		rule.RequiredBlock = list(block)
		return rule
	}

	profile := f.profile()
	rule.Limits = f.describeLimits()
	rule.DynamicSmem = profile.DynamicSmem
	rule.Cooperative = profile.SyncsGrid
	axes := max(profile.GridRank, 1)
	switch {
	case profile.ShapeBound != "":
		rule.Dependence = profile.ShapeBound
	case profile.FixedGrid:
		rule.Problem = "4096" + strings.Repeat(", 16", axes-1)
		rule.Tile = "1" + strings.Repeat(", 1", axes-1)
	case profile.WarpEach && axes == 1:
		rule.Problem = "4096"
		rule.WarpPerElement = true
	default:
		rule.Problem = exampleProblems[axes-1]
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

// profile returns that of the first kernel that depends on its block, or else of the last one with
// PTX. It is zero if none has PTX.
func (f *family) profile() behavior.Profile {
	var profile behavior.Profile
	for _, k := range f.kernels {
		if k.Behavior != nil && profile.ShapeBound == "" {
			profile = *k.Behavior
		}
	}
	return profile
}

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
