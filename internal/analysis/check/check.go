// Package check says whether a program loads on some devices and whether its launches succeed there,
// and holds the policy on what counts as a failure. It prints nothing.
package check

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/tryfix"
	"github.com/launchfit/launchfit/internal/project/table"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// Options say which launches to judge. With the zero Options, they are those of the rules that fix their block.
type Options struct {
	// Listed are the launches of a list or a profile. They take the place of the rules'.
	Listed []input.Launch
	// Exact judges the rules that fix their block even beside Listed.
	Exact bool
	// NoRules leaves the rules' own launches to the caller.
	NoRules bool
	// Sites also judges the launch sites that the program was read with.
	Sites bool
	// Table gives every rule's launch, or is nil.
	Table *table.File
	// AllTargets reads the program again, with the resource usage of every architecture. Run calls it at most once,
	// and only if a site's block is over its kernel's launch bounds. It may be nil.
	AllTargets func() (*input.Program, error)
	// WithPTX reads the program again, with what its PTX shows of some kernels. That is slow, so Run calls it at most
	// once, and only if a launch fails that a smaller block would mend. It is nil if the program cannot be read again.
	WithPTX func(symbols []string) (*input.Program, error)
}

// A Report is the result of a check.
type Report struct {
	Devices []Device
	// Warnings are about the inputs.
	Warnings []string
	// HostLaunches has the sites, and the inputs whose launches were not read.
	HostLaunches code.HostLaunches
}

// A Device is one device's part of a report.
type Device struct {
	*input.Loaded
	// Launches are those of lists and rules, and Found those of sites.
	Launches, Found []*Launch
	// NotLaunched counts the places that the config rules out on this device. They are not in Found.
	NotLaunched int
	// Limits is empty unless sites were looked for, and Margins unless the code is from a newer toolkit than
	// the device has.
	Limits  []*Limit
	Margins []*Margin
}

// A Launch is the verdict on one launch on one device.
type Launch struct {
	Device *devices.Device
	// Name is the kernel as the list spells it, or the rule's name.
	Name string
	// Given is the launch that was judged. A listed one is shared by all devices.
	Given *input.Launch
	input.Finding
	// Site is where the host code makes the launch, or nil. Given has stand-ins for what it leaves open.
	Site *code.Site
	Gap  Gap
	// Tried is what [Report.TryFixes] made of the launch's fix, or nil.
	Tried *tryfix.Result

	// rule is the one that gave the launch, or nil for a listed or a found one.
	rule *plan.Binding
	// kernels are all those that the launch may mean.
	kernels []*occupancy.Kernel
}

// Run checks a plan's program on each device. The error is for faults in the rules or the table, and for a list
// that is too long for so many devices.
func Run(p *plan.Plan, targets []devices.Device, opts Options) (*Report, error) {
	report := &Report{Warnings: p.Program.Warnings(), HostLaunches: p.Program.HostLaunches()}
	var memory verdictMemory
	for _, target := range targets {
		d := Device{Loaded: p.Program.On(target)}
		if err := d.addListed(p, opts.Listed, &memory); err != nil {
			return nil, err
		}
		ruled, err := launchesOfRules(p, d.Loaded, opts)
		if err != nil {
			return nil, err
		}
		for _, r := range ruled {
			l, err := d.judgeRule(r, opts.Table)
			if err != nil {
				return nil, err
			}
			d.add(l)
		}
		if opts.Sites {
			d.addSites(p, report.HostLaunches.Sites)
		}
		if d.NewerToolkit.Known() {
			d.Margins = d.margins()
		}
		report.Devices = append(report.Devices, d)
	}
	report.excuseBlocksOfOtherGPUs(opts.AllTargets)
	if opts.WithPTX != nil {
		report.preferSmallerBlocks(p, opts.WithPTX)
	}
	return report, nil
}

func (d *Device) add(l *Launch) {
	l.Device = &d.Device
	d.Launches = append(d.Launches, l)
}

func (d *Device) addSites(p *plan.Plan, sites []code.Site) {
	ruledOut := map[code.Place]bool{}
	for i := range sites {
		if p.NotOn(sites[i].Symbol, &d.Device) {
			ruledOut[sites[i].Place()] = true
			continue
		}
		l := JudgeSite(d.Loaded, &sites[i])
		l.Device = &d.Device
		d.Found = append(d.Found, l)
	}
	for _, l := range d.Found {
		delete(ruledOut, l.Site.Place()) // It can launch another kernel too.
	}
	d.NotLaunched = len(ruledOut)
	d.Limits = slices.Concat(d.limitsOfOpenSites(), d.limitsWithoutSites(p))
}

func (d *Device) kernelsOf(symbols []string) []*occupancy.Kernel {
	var all []*occupancy.Kernel
	for _, symbol := range symbols {
		kernels, _ := d.KernelsOf(symbol)
		all = append(all, kernels...)
	}
	return all
}

func launchesOfRules(p *plan.Plan, l *input.Loaded, opts Options) ([]plan.Launch, error) {
	switch {
	case opts.NoRules:
	case opts.Table != nil:
		return launchesOfTable(p, opts.Table, &l.Device)
	case opts.Listed == nil || opts.Exact:
		return p.ExactLaunches(l)
	}
	return nil, nil
}

// launchesOfTable returns the table's launch for each rule, sorted by name.
func launchesOfTable(p *plan.Plan, t *table.File, d *devices.Device) ([]plan.Launch, error) {
	var launches []plan.Launch
	for _, group := range p.Groups {
		for i := range group {
			if len(group[i].SymbolsOn(d)) == 0 {
				continue
			}
			launch, err := t.Launch(group[i].Rule, d)
			if err != nil {
				return nil, err
			}
			launches = append(launches, plan.Launch{Binding: &group[i], Launch: launch})
		}
	}
	slices.SortFunc(launches, func(a, b plan.Launch) int { return cmp.Compare(a.Name, b.Name) })
	return launches, nil
}

// Kernel judges one launch of a kernel that is known only by its numbers.
func Kernel(d *devices.Device, k *occupancy.Kernel, launch occupancy.Launch) *Launch {
	return &Launch{
		Device: d,
		Name:   k.Name,
		Given:  &input.Launch{Launch: launch},
		Finding: input.Finding{
			Result:     occupancy.Evaluate(d, k, &launch),
			Diagnosis:  occupancy.Explain(d, k, &launch),
			Kernel:     k,
			MaxThreads: occupancy.MaxThreads(&d.Arch, k),
		},
	}
}

// Launches returns the listed launches and those of rules, for all the devices.
func (r *Report) Launches() []*Launch {
	var lists [][]*Launch
	for _, d := range r.Devices {
		lists = append(lists, d.Launches)
	}
	return slices.Concat(lists...) // There may be millions, for which append would allocate many times.
}

// Found returns the launches of sites, for all the devices.
func (r *Report) Found() []*Launch {
	var all []*Launch
	for _, d := range r.Devices {
		all = append(all, d.Found...)
	}
	return all
}

// WorstFirst returns launches that fail, then those that may, and then the rest.
func WorstFirst(launches []*Launch) []*Launch {
	sorted := make([]*Launch, 0, len(launches))
	for _, verdict := range []occupancy.Verdict{occupancy.Fails, occupancy.Unknown, occupancy.OK} {
		for _, l := range launches {
			if l.Verdict == verdict {
				sorted = append(sorted, l)
			}
		}
	}
	return sorted
}
