// Package tuner picks launch configurations: for each rule of a launchfit.toml and each device, a
// block and grid that launch and are likely to be fast.
//
// [ReadConfig] reads the rules, [Tune] does the work, and the subpackage render turns its [Result]
// into headers or TOML. [Compare] sets several devices side by side. [Trials] prepares rules for
// package bench to time, and each [Measurement] that comes back can be given to Tune in [Options].
package tuner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/variants"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// Options adjust Tune. The zero Options have no rules.
type Options struct {
	Config *Config
	// Measurements are preferred to the model where they hold.
	Measurements []Measurement
	// Explain fills in each pick's Estimates.
	Explain bool
}

// Tune picks a configuration for every kernel of the program on every device. A rule that cannot be
// met is a [Failure] in the result. The error is for faults in the rules themselves.
//
// The variants of a rule with a source or max_registers are compiled with this machine's CUDA toolkit. A source needs
// no kernel in the program, which may be empty. Without one, the program must have been read with KeepCode.
func Tune(p *input.Program, targets []devices.Device, opts Options) (*Result, error) {
	t, err := prepare(p, targets, opts)
	if err != nil {
		return nil, err
	}
	return t.run()
}

// Bootstrap tunes the config's rules before there is any code, for kernels of modest needs. Sources that
// include the generated headers can be compiled against its result once, to learn their resource usage.
func Bootstrap(c *Config, targets []devices.Device) (*Result, error) {
	standIns := plan.WithStandIns(c.file(), targets)
	rules := map[string]*config.Rule{}
	for _, group := range standIns.Groups {
		if b := &group[0]; b.HasVariants() {
			b.Rule = firstToTry(b.Rule, targets)
			rules[b.Name] = b.Rule
		}
	}
	result, err := newTuning(standIns.Program, standIns.Groups, targets, Options{}).run()
	if err != nil {
		return nil, err
	}
	// There is no code that could be proven, so there is nothing to advise.
	result.Advisories = nil
	for i := range result.Picks {
		p := &result.Picks[i]
		p.ResizableReason = "unproven: there is no code yet"
		if r := rules[p.Name]; r != nil {
			p.setVariant(r, r.Caps.Fixed)
		}
		unchecked := uncheckedCaveat(p.Kernels[0])
		p.Caveats = slices.DeleteFunc(slices.Clone(p.Caveats), func(caveat string) bool { return caveat == unchecked })
	}
	return result, nil
}

// firstToTry returns a rule at the nearest values that can launch on all of the devices, or else as it is.
func firstToTry(r *config.Rule, targets []devices.Device) *config.Rule {
	for at, err := range variants.Nearest(r, targets) {
		if err == nil {
			return at
		}
	}
	return r
}

// A tuning is one run of the search, over every group of rules and every device.
type tuning struct {
	groups  []plan.Group
	targets []devices.Device
	// all is the program on each target, and withCode those of them that load any of it.
	all, withCode []*input.Loaded
	// ofDevices has the failures and warnings that concern whole devices.
	ofDevices outcome
	// outcomes has one for each group, once the tuning has run.
	outcomes []outcome

	// sites gives the code's own blocks, and the problems of rules that state none.
	sites launchSites

	// maker is nil if nothing may be compiled. Each rule is then tuned with its kernels as they are.
	maker *variants.Maker

	measurementsByRule map[string][]*Measurement
	explain            bool
	// wantCommon asks for each group's best block for all the devices together.
	wantCommon bool
}

func prepare(p *input.Program, targets []devices.Device, opts Options) (*tuning, error) {
	if len(targets) == 0 {
		return nil, errors.New("no device to tune for")
	}
	if opts.Config == nil {
		opts.Config = &Config{}
	}
	matched, err := plan.New(opts.Config.file(), p)
	if err != nil {
		return nil, err
	}
	t := newTuning(matched.Program, slices.Concat(matched.Groups, matched.WithoutRule()), targets, opts)
	t.maker = variants.NewMaker(context.Background())
	return t, nil
}

func newTuning(p *input.Program, groups []plan.Group, targets []devices.Device, opts Options) *tuning {
	t := &tuning{
		groups:             groups,
		targets:            targets,
		all:                make([]*input.Loaded, len(targets)),
		measurementsByRule: map[string][]*Measurement{},
		explain:            opts.Explain,
		sites:              newLaunchSites(p.HostLaunches().Sites),
	}
	for i, m := range opts.Measurements {
		t.measurementsByRule[m.Rule] = append(t.measurementsByRule[m.Rule], &opts.Measurements[i])
	}
	parallel.Each(len(targets), func(i int) { t.all[i] = p.On(targets[i]) })
	for _, l := range t.all {
		if l.Missing > 0 && l.Missing == l.Modules {
			diagnosis := occupancy.Diagnosis{Error: l.Error, Reason: l.Reason, Fixes: l.Fixes}
			t.ofDevices.failures = append(t.ofDevices.failures, Failure{Device: &l.Device, Diagnosis: diagnosis})
			continue
		}
		t.withCode = append(t.withCode, l)
		if l.Missing > 0 {
			t.ofDevices.warnings.Add(fmt.Sprintf("on %s, %s; %s", l.Device, l.Reason, l.Fixes[0]))
		}
	}
	return t
}

// run tunes the groups on every core, and orders their picks by device.
func (t *tuning) run() (*Result, error) {
	t.outcomes = make([]outcome, len(t.groups))
	err := parallel.For(len(t.groups), func(i int) error {
		// Such a rule shares its block with no other, so it is its whole group.
		if first := &t.groups[i][0]; first.HasVariants() && t.maker != nil {
			return t.tuneVariants(first, &t.outcomes[i])
		}
		return t.tuneBlocks(t.groups[i], &t.outcomes[i])
	})
	if err != nil {
		return nil, err
	}
	r := &Result{
		Devices:  slices.Clone(t.targets),
		Failures: slices.Clone(t.ofDevices.failures),
		Warnings: slices.Clone(t.ofDevices.warnings),
	}
	if t.maker != nil {
		r.Compiled, r.FromCache = t.maker.Counts()
		r.SourceFiles = t.maker.Files()
	}
	r.NotLaunched = t.notLaunched()
	total := 0
	var unproven []string
	for _, o := range t.outcomes {
		total += len(o.picks)
		r.Failures = append(r.Failures, o.failures...)
		r.Warnings = append(r.Warnings, o.warnings...)
		r.Advisories = append(r.Advisories, o.advisories...)
		unproven = append(unproven, o.unproven...)
	}
	if len(unproven) > 0 {
		slices.Sort(unproven)
		r.Advisories = append(r.Advisories, unprovenAdvisory(unproven))
	}
	r.Picks = make([]Pick, 0, total)
	for _, l := range t.withCode {
		for _, o := range t.outcomes {
			for i := range o.picks {
				if o.picks[i].Device == &l.Device {
					r.Picks = append(r.Picks, o.picks[i])
				}
			}
		}
	}
	return r, nil
}
