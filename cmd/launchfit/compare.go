package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/tuner"
)

var compareFormats = []string{"table", "markdown", "csv", "json"}

type compareCommand struct {
	*console
	projectFlags
	format       string
	htmlPath     string
	launchesPath string
	noFind       bool
	all          bool
	strict       bool
}

func newCompareCommand(c *console) *cobra.Command {
	m := &compareCommand{console: c}
	cmd := &cobra.Command{
		Use:   "compare INPUT... -d DEVICE...",
		Short: "Show each kernel's pick and limits on several GPUs",
		Long: `Show each kernel's pick, occupancy, thread limit and limiting resource on several GPUs, and the
best one block that launches on all of them. The program's own launches are judged as check judges
them: those in its host code, or those of --launches.`,
		Example: `  launchfit compare app -d jetson-nano -d agx-orin -d rtx-4090
  launchfit compare app -d jetson-nano,agx-orin --html report.html`,
		RunE: func(_ *cobra.Command, args []string) error { return m.run(args) },
	}
	m.addProjectFlags(cmd)
	m.addMeasurementsFlag(cmd)
	c.addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.StringVar(&m.format, "format", "table", words.Or(compareFormats))
	flags.StringVar(&m.htmlPath, "html", "", "also write a page with a matrix and charts to `FILE`")
	flags.StringVar(&m.launchesPath, "launches", "", launchListUsage)
	flags.BoolVar(&m.noFind, "no-find", false, noFindUsage)
	flags.BoolVar(&m.all, "all", false, "also show Thrust's and CUB's kernels")
	flags.BoolVar(&m.strict, "strict", false, "also fail on unknowns and assumptions")
	completeFormats := cobra.FixedCompletions(compareFormats, cobra.ShellCompDirectiveNoFileComp)
	mustRegister(cmd.RegisterFlagCompletionFunc("format", completeFormats))
	return cmd
}

func (m *compareCommand) run(paths []string) error {
	switch {
	case !slices.Contains(compareFormats, m.format):
		return fmt.Errorf("--format: %q is not %s", m.format, words.Or(compareFormats))
	case m.json && m.format != "table" && m.format != "json":
		return errors.New("--json and --format both want standard output")
	case m.json:
		m.format = "json"
	}
	listed, err := m.readLaunchList(m.launchesPath, paths)
	if err != nil {
		return err
	}
	m.findLaunches = m.findsLaunches()
	m.rereads = m.findLaunches
	defer m.loaded.close()
	p, err := m.load(m.console, paths)
	if err != nil {
		return err
	}
	c, err := tuner.Compare(p.program, p.devices, p.tuning)
	if err != nil {
		return err
	}
	launches, err := m.checkLaunches(p, listed)
	if err != nil {
		return err
	}
	c.Rows = slices.DeleteFunc(c.Rows, func(r tuner.Row) bool { return r.Library && !m.all })
	if err := m.report(paths, p, c, launches); err != nil {
		return err
	}
	return cmp.Or(judgePicks(p, c.Result, m.strict, ""), judgeLaunches(launches, m.strict))
}

// report prints the failures, the results and the notes, and writes the page of --html.
func (m *compareCommand) report(paths []string, p *project, c *tuner.Comparison, launches *check.Report) error {
	troubles := troublesOf(launches.Devices, false)
	m.printFailures(c.Failures, m.format == "table")
	if m.format == "table" {
		printTroubles(m.out, troubles)
	} else {
		printTroubles(m.stderr, troubles)
	}
	matrix := report.NewMatrix(c, (*config.File)(p.config).Rules(), launches.Devices)
	if err := m.print(c, matrix, launches); err != nil {
		return err
	}
	m.warn(allWarnings(c.Result)...)
	m.printAssumptions(c.Picks)
	m.noteUnchecked(launches)

	// Markdown and the page repeat the warnings, so they come after them.
	context := m.reportContext(paths)
	context.Config = m.configName()
	for i := range c.Failures {
		context.Findings = append(context.Findings, findingOfFailure(&c.Failures[i]))
	}
	m.addLaunches(context, launches, troubles)
	if m.format == "markdown" {
		m.printf("%s", report.Markdown(matrix, context))
	}
	if m.htmlPath == "" {
		return nil
	}
	return m.writePage(m.htmlPath, func() ([]byte, error) { return report.Page(matrix, context) })
}

// print writes the results in every format but Markdown.
func (m *compareCommand) print(c *tuner.Comparison, matrix *report.Matrix, launches *check.Report) error {
	switch m.format {
	case "csv":
		return report.CSV(m.out, matrix)
	case "json":
		blocks := codeBlocksOf(launches.HostLaunches.Sites)
		fields := []field{
			list("devices", c.Devices, newDeviceJSON),
			list("kernels", matrix.Rows, func(r report.Row) rowJSON { return newRowJSON(c.Devices, &r, blocks) }),
			list("failures", c.Failures, newFailureJSON),
			value("warnings", sentences(allWarnings(c.Result))),
		}
		return m.printJSON(append(fields, launchFields(launches)...)...)
	case "table":
		m.printMatrix(matrix.Folded())
		m.printLaunchCounts(launches)
	}
	return nil
}
