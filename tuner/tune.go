// Package tuner picks launch configurations: for each rule of a launchfit.toml and each device, a
// block and grid that launch and are likely to be fast.
//
// [ReadConfig] reads the rules, [Tune] does the work, and the subpackage render turns its [Result]
// into headers or TOML. [Compare] sets several devices side by side. [Trials] prepares rules for
// package bench to time, and each [Measurement] that comes back can be given to Tune in [Options].
package tuner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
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
func Tune(p *input.Program, targets []devices.Device, opts Options) (*Result, error) {
	t, jobs, err := prepare(p, targets, opts)
	if err != nil {
		return nil, err
	}
	outcomes, err := t.runAll(jobs)
	if err != nil {
		return nil, err
	}
	return t.gather(outcomes), nil
}

type tuning struct {
	Options
	result *Result
	// all has every device, and loaded those that have code. The result's first failures are the others'.
	all, loaded  []*input.Loaded
	withoutCode  int
	wantCommon   bool
	measurements map[string][]*Measurement // By rule.
}

func prepare(p *input.Program, targets []devices.Device, opts Options) (*tuning, []job, error) {
	if len(targets) == 0 {
		return nil, nil, errors.New("no device to tune for")
	}
	if opts.Config == nil {
		opts.Config = &Config{}
	}
	p, ruled, err := opts.Config.bind(p)
	if err != nil {
		return nil, nil, err
	}
	return newTuning(p, targets, opts), append(ruleJobs(ruled), assumedJobs(p, ruled)...), nil
}

func newTuning(p *input.Program, targets []devices.Device, opts Options) *tuning {
	r := &Result{Devices: slices.Clone(targets)}
	t := &tuning{Options: opts, result: r, all: make([]*input.Loaded, len(targets))}
	t.measurements = map[string][]*Measurement{}
	for i, m := range opts.Measurements {
		t.measurements[m.Rule] = append(t.measurements[m.Rule], &opts.Measurements[i])
	}
	parallel.Each(len(targets), func(i int) { t.all[i] = p.On(targets[i]) })
	for _, l := range t.all {
		if l.Missing > 0 && l.Missing == l.Modules {
			r.Failures = append(r.Failures, Failure{Device: &l.Device, Diagnosis: occupancy.Diagnosis{Error: l.Error, Reason: l.Reason, Fixes: l.Fixes}})
			continue
		}
		if t.loaded = append(t.loaded, l); l.Missing > 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("on %s, %s; %s", l.Device, l.Reason, l.Fixes[0]))
		}
	}
	t.withoutCode = len(r.Failures)
	return t
}

func (t *tuning) runAll(jobs []job) ([]outcome, error) {
	outcomes := make([]outcome, len(jobs))
	return outcomes, parallel.For(len(jobs), func(i int) error { return t.run(jobs[i], &outcomes[i]) })
}

// gather orders the jobs' outcomes by device.
func (t *tuning) gather(outcomes []outcome) *Result {
	r, total := t.result, 0
	for _, o := range outcomes {
		total += len(o.picks)
		r.Failures, r.Warnings = append(r.Failures, o.failures...), append(r.Warnings, o.warnings...)
	}
	r.Picks = make([]Pick, 0, total)
	for _, l := range t.loaded {
		for _, o := range outcomes {
			for i := range o.picks {
				if o.picks[i].Device == &l.Device {
					r.Picks = append(r.Picks, o.picks[i])
				}
			}
		}
	}
	return r
}

// An outcome is one job's part of the result.
type outcome struct {
	picks    []Pick
	failures []Failure
	warnings words.Set
	common   occupancy.Dim3
}

func (t *tuning) run(j job, out *outcome) error {
	sites := make([]site, 0, len(t.loaded)*len(j))
	for _, l := range t.loaded {
		for i := range j {
			switch at := newSite(&j[i], l); {
			case at.missing == nil && len(at.kernels) > 0:
				if !j[i].assumed {
					out.warnings.Add(at.attach(t.measurements[j[i].name]))
				}
				sites = append(sites, at)
			case !j[i].assumed:
				out.failures = append(out.failures, noCode(&at))
			}
		}
	}
	out.picks = make([]Pick, 0, len(sites))
	if withhold(j, sites, out) {
		return nil
	}
	s, err := newSearch(j, sites)
	if err != nil {
		return err
	}
	for i := 0; i < len(sites) && !j[0].assumed; i++ {
		out.warnings.Add(s.doubts(&sites[i])...)
	}
	groups := sharingGroups(sites)
	for _, group := range groups {
		if err := t.solve(s, group, out); err != nil {
			return err
		}
	}
	if t.wantCommon && len(sites) == len(t.all)*len(j) && len(out.failures) == 0 {
		var ranking []ranked
		if ranking, err = s.rank(slices.Concat(groups...)); len(ranking) > 0 {
			out.common = ranking[0].candidate[0].block
		}
	}
	return err
}

// solve picks one block for a group of sites, or finds out which of its devices stand in the way.
func (t *tuning) solve(s *search, group []*site, out *outcome) error {
	ranking, err := s.rank(group)
	switch {
	case err != nil:
		return err
	case len(ranking) > 0:
		for _, at := range group {
			out.picks = append(out.picks, t.pick(s, at, ranking))
		}
		return nil
	}
	if perDevice := byDevice(group); len(perDevice) > 1 && !s.job[0].assumed {
		before := len(out.failures)
		for _, sites := range perDevice {
			if err := t.solve(s, sites, out); err != nil {
				return err
			}
		}
		if len(out.failures) == before {
			out.failures = append(out.failures, cannotShare(group))
		}
		return nil
	}
	failure, err := s.explainFailure(group)
	if !s.job[0].assumed {
		out.failures = append(out.failures, failure)
		return err
	}
	for _, at := range group {
		out.picks = append(out.picks, limitsOnly(at, "no block is sure to launch"))
	}
	out.warnings = append(out.warnings, fmt.Sprintf("%s: no suggestion on %s, where %s", symbol.Short(failure.Name), failure.Device, failure.Reason))
	return err
}

// byDevice splits sites, which are ordered by device.
func byDevice(sites []*site) [][]*site {
	var parts [][]*site
	for i, at := range sites {
		if i == 0 || at.loaded != sites[i-1].loaded {
			parts = append(parts, nil)
		}
		parts[len(parts)-1] = append(parts[len(parts)-1], at)
	}
	return parts
}
