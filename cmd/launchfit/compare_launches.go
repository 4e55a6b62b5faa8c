package main

import (
	"fmt"

	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy/input"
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
		if count := m.launchCount(r, d); count != "" {
			m.printf("%s\n", count)
		}
		m.printMargins(d)
	}
}

// launchCount sums up the program's own launches on one device. It is empty if none were read.
func (m *compareCommand) launchCount(r *check.Report, d check.Device) string {
	name := words.Printable(d.Device.String())
	switch {
	case m.launchesPath != "":
		return name + ": " + launchSummary(d.Launches, "launch")
	case r.HostLaunches.FilesRead > 0:
		return name + ": " + siteSummary(d)
	}
	return ""
}

// addLaunches gives a report all that the terminal says of the program's own launches.
func (m *compareCommand) addLaunches(context *report.Context, r *check.Report, troubles []*trouble) {
	context.LaunchList = inputName(m.launchesPath)
	for _, t := range troubles {
		context.Findings = append(context.Findings, t.finding())
	}
	for _, d := range r.Devices {
		if count := m.launchCount(r, d); count != "" {
			context.LaunchCounts = append(context.LaunchCounts, count)
		}
		for _, margin := range d.Margins {
			context.Warnings = append(context.Warnings, fmt.Sprintf(
				"%s launches at %s on %s, but fails if CUDA %s gives it %s than its %s",
				shortName(foldedName(margin.Kernel, margin.Instances)), margin.Block, d.Device, d.Device.CUDA,
				words.Count(margin.BreaksWith(), "more register"), margin.Kernel.Registers))
		}
	}
}

// judgeLaunches returns the failure that the launches of a report give, if any.
func judgeLaunches(r *check.Report, strict bool) error {
	return failureOf(max(check.OutcomeOfLaunches(r.Launches()), check.OutcomeOfSites(r.Found())), strict)
}
