package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

var compareFormats = []string{"table", "markdown", "csv", "json"}

type compareCommand struct {
	*console
	projectFlags
	format, htmlPath string
	all, strict      bool
}

func newCompareCommand(c *console) *cobra.Command {
	m := &compareCommand{console: c}
	cmd := &cobra.Command{
		Use:   "compare INPUT... -d DEVICE...",
		Short: "Show each kernel's pick and limits on several GPUs",
		Long: `Show each kernel's pick, occupancy, thread limit and limiting resource on several GPUs, and the
best one block that launches on all of them.`,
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
	flags.BoolVar(&m.all, "all", false, "also show Thrust's and CUB's kernels")
	flags.BoolVar(&m.strict, "strict", false, "also fail on unknowns and assumptions")
	mustRegister(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(compareFormats, cobra.ShellCompDirectiveNoFileComp)))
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
	p, err := m.load(m.console, paths)
	if err != nil {
		return err
	}
	c, err := tuner.Compare(p.program, p.devices, p.tuning)
	if err != nil {
		return err
	}
	c.Rows = slices.DeleteFunc(c.Rows, func(r tuner.Row) bool { return r.Library && !m.all })
	m.printFailures(c.Failures, m.format == "table")
	if err := m.print(c); err != nil {
		return err
	}
	m.warn(c.Warnings...)
	m.printAssumptions(c.Picks)
	if m.htmlPath != "" {
		if err := m.writePage(m.htmlPath, func() ([]byte, error) { return report.Comparison(c) }); err != nil {
			return err
		}
	}
	return judgePicks(p, c.Result, m.strict, "")
}

func (m *compareCommand) print(c *tuner.Comparison) error {
	switch m.format {
	case "markdown":
		m.printf("%s", report.Markdown(c))
	case "csv":
		return report.CSV(m.out, c)
	case "json":
		return m.printJSON(list("devices", c.Devices, newDeviceJSON),
			list("kernels", c.Rows, func(r tuner.Row) rowJSON { return newRowJSON(c.Devices, r) }), list("failures", c.Failures, newFailureJSON),
			value("warnings", sentences(c.Warnings)))
	default:
		m.printMatrix(c)
	}
	return nil
}

// printMatrix puts devices side by side where they fit, and otherwise under each other.
func (m *compareCommand) printMatrix(c *tuner.Comparison) {
	columns := []termtable.Column{termtable.Name("KERNEL")}
	for _, d := range c.Devices {
		columns = append(columns, termtable.Text(words.Printable(d.ID)))
	}
	wide := termtable.New(append(columns, termtable.Text("ON ALL"))...)
	tall := termtable.New(termtable.Name("KERNEL"), termtable.Name("DEVICE"), termtable.Text("BLOCK"), termtable.Number("OCCUPANCY"),
		termtable.Number("MAX THREADS"), termtable.Extra("LIMITED BY"))
	for _, r := range c.Rows {
		cells, name := []any{shortName(r.Name)}, shortName(r.Name)
		for i, cell := range r.Cells {
			s := report.Summarise(cell)
			cells = append(cells, s)
			tall.Add(name, c.Devices[i].ID, s.Block, s.Occupancy, s.MaxThreads, s.Limiter)
			name = ""
		}
		wide.Add(append(cells, report.CommonBlock(r))...)
		tall.Add("", "on all", report.CommonBlock(r), "", "", "")
	}
	if wide.Fits(termtable.Width(m.stdout)) {
		m.printTable(wide)
		m.printf("Each cell: block, occupancy (its limiting resource), most threads in a block.\n")
	} else {
		m.printTable(tall)
	}
}

type rowJSON struct {
	Kernel  string          `json:"kernel"`
	Common  *occupancy.Dim3 `json:"common_block"`
	Devices []cellJSON      `json:"devices"`
}

type cellJSON struct {
	Device  string `json:"device"`
	Verdict string `json:"verdict"`
	*pickJSON
	Failure *diagnosisJSON `json:"failure,omitempty"`
}

func newRowJSON(targets []devices.Device, r tuner.Row) rowJSON {
	j := rowJSON{Kernel: r.Name, Common: orNull(r.Common)}
	for i, c := range r.Cells {
		cell := cellJSON{Device: targets[i].ID, Verdict: report.Summarise(c).Verdict}
		if c.Pick != nil {
			cell.pickJSON = new(newPickJSON(*c.Pick))
		} else if c.Failure != nil {
			cell.Failure = new(newDiagnosisJSON(c.Failure.Diagnosis))
		}
		j.Devices = append(j.Devices, cell)
	}
	return j
}
