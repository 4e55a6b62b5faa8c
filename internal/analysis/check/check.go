// Package check says whether a program loads on some devices and whether its launches succeed there,
// and holds the policy on what counts as a failure. It prints nothing.
package check

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/project/table"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// Options say which launches to judge. With the zero Options, they are those of the rules that fix their block.
type Options struct {
	// Listed are the launches of a list or a profile. They take the place of the rules'.
	Listed []input.Launch
	// Exact judges the rules that fix their block even beside Listed.
	Exact bool
	// Table gives every rule's launch, or is nil.
	Table *table.File
	// WithPTX reads the program again, with what its PTX shows. That is slow, so it is called at most once, and
	// only if a launch fails that a smaller block would mend. It is nil if the program cannot be read again.
	WithPTX func() (*input.Program, error)
}

// A Report is the result of a check.
type Report struct {
	Devices []Device
	// Warnings are about the inputs.
	Warnings []string
}

// A Device is one device's part of a report.
type Device struct {
	*input.Loaded
	Launches []*Launch
}

// A Launch is the verdict on one launch on one device.
type Launch struct {
	Device *devices.Device
	// Name is the kernel as the list spells it, or the rule's name.
	Name string
	// Given is the launch that was judged.
	Given input.Launch
	input.Finding

	// rule is the one that gave the launch, or nil for a listed one.
	rule *plan.Binding
}

// Run checks a plan's program on each device. The error is for faults in the rules or the table.
func Run(p *plan.Plan, targets []devices.Device, opts Options) (*Report, error) {
	report := &Report{Warnings: p.Program.Warnings()}
	for _, target := range targets {
		d := Device{Loaded: p.Program.On(target)}
		for _, listed := range opts.Listed {
			d.add(&Launch{Name: listed.Kernel, Given: listed, Finding: d.Check(listed)})
		}
		ruled, err := launchesOfRules(p, d.Loaded, opts)
		if err != nil {
			return nil, err
		}
		for _, r := range ruled {
			d.add(&Launch{
				Name:    r.Name,
				Given:   input.Launch{Kernel: r.Match, Launch: r.Launch},
				Finding: d.CheckSymbols(r.SymbolsOn(&d.Device), r.Launch),
				rule:    r.Binding,
			})
		}
		report.Devices = append(report.Devices, d)
	}
	if opts.WithPTX != nil {
		report.preferSmallerBlocks(p, opts.WithPTX)
	}
	return report, nil
}

func (d *Device) add(l *Launch) {
	l.Device = &d.Device
	d.Launches = append(d.Launches, l)
}

func launchesOfRules(p *plan.Plan, l *input.Loaded, opts Options) ([]plan.Launch, error) {
	switch {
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
			if !group[i].AppliesOn(d) {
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
		Given:  input.Launch{Launch: launch},
		Finding: input.Finding{
			Result:     occupancy.Evaluate(d, k, &launch),
			Diagnosis:  occupancy.Explain(d, k, &launch),
			Kernel:     k,
			MaxThreads: occupancy.MaxThreads(&d.Arch, k),
		},
	}
}

// Launches returns the launches of all the devices.
func (r *Report) Launches() []*Launch {
	var all []*Launch
	for _, d := range r.Devices {
		all = append(all, d.Launches...)
	}
	return all
}

// WorstFirst returns launches that fail, then those that may, and then the rest.
func WorstFirst(launches []*Launch) []*Launch {
	return slices.SortedStableFunc(slices.Values(launches), func(a, b *Launch) int {
		return cmp.Compare(b.Verdict, a.Verdict)
	})
}
