package main

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

// checkLaunches judges the program's own launches: the listed ones, or else those of its sites. The rules are
// left to the comparison itself.
func (m *compareCommand) checkLaunches(p *project, listed []input.Launch) (*check.Report, error) {
	matched, err := plan.New((*config.File)(p.config), p.program)
	if err != nil {
		return nil, err
	}
	return check.Run(matched, p.devices, check.Options{
		Listed:     listed,
		NoRules:    true,
		Sites:      m.findsLaunches(),
		AllTargets: m.loaded.readAllTargets,
		WithPTX:    func([]string) (*input.Program, error) { return matched.Program, nil },
	})
}

func (m *compareCommand) findsLaunches() bool { return m.launchesPath == "" && !m.noFind }

// printLaunchCounts says for each device how the program's own launches fare. The matrix has each kernel's limit.
func (m *compareCommand) printLaunchCounts(r *check.Report) {
	for _, d := range r.Devices {
		name := words.Printable(d.Device.String())
		if m.launchesPath != "" {
			m.printf("%s: %s\n", name, launchSummary(d.Launches))
		} else if r.HostLaunches.FilesRead > 0 {
			m.printf("%s: %s\n", name, siteSummary(d))
		}
		m.printMargins(d)
	}
}

// withFailingLaunches returns the comparison with a failure for each launch that fails, for the reports that are
// read apart from the terminal.
func withFailingLaunches(c *tuner.Comparison, troubles []*trouble) *tuner.Comparison {
	result := *c.Result
	result.Failures = slices.Clone(result.Failures)
	for _, t := range troubles {
		if t.Verdict != occupancy.Fails {
			continue
		}
		failure := tuner.Failure{
			Device:    t.Device,
			Name:      displayName(t.Launch),
			Kernel:    t.Kernel,
			Launch:    t.Given.Launch,
			Diagnosis: t.diagnosis(),
		}
		if failure.Kernel == nil {
			failure.Kernel = &occupancy.Kernel{Name: failure.Name} // Without one, the headline would speak of a rule.
		}
		if len(t.sites) > 0 {
			failure.Reason = fmt.Sprintf("%s (%s)", failure.Reason, placesOf(t.sites))
		}
		result.Failures = append(result.Failures, failure)
	}
	return &tuner.Comparison{Result: &result, Rows: c.Rows}
}

// judgeLaunches returns the failure that the launches of a report give, if any.
func judgeLaunches(r *check.Report, strict bool) error {
	return failureOf(max(check.OutcomeOfLaunches(r.Launches()), check.OutcomeOfSites(r.Found())), strict)
}
