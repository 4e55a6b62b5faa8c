package main

import (
	"fmt"
	"strconv"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
)

// mostDiagnostics keeps a long list of failures from burying the table. JSON has them all.
const mostDiagnostics = 20

// print writes the report as JSON or as text, and its assumptions to standard error.
func (k *checkCommand) print(r *check.Report) error {
	if k.json {
		err := k.printJSON(list("images", r.Devices, newImageJSON), list("launches", r.Launches(), newLaunchJSON))
		if err != nil {
			return err
		}
	} else {
		k.printText(r.Devices)
	}
	// Under --strict an assumption fails the check, so even --quiet shows it.
	if !k.quiet || k.strict {
		k.noteAssumptions(r)
	}
	return nil
}

func (k *checkCommand) printText(checked []check.Device) {
	k.printDiagnostics(checked)
	if k.quiet {
		return
	}
	for i, c := range checked {
		if i > 0 && len(c.Launches) > 0 {
			k.printf("\n")
		}
		k.printDevice(c)
	}
}

func (k *checkCommand) noteAssumptions(r *check.Report) {
	for _, c := range r.Devices {
		if c.Verdict < devices.LoadUnknown {
			k.assume(c.Assumptions...)
		}
	}
	for _, l := range r.Launches() {
		k.assume(l.Assumptions...)
	}
}

// printDiagnostics explains the code that may not load, and then the launches that may fail, worst first.
func (k *checkCommand) printDiagnostics(checked []check.Device) {
	var troubled []*check.Launch
	for _, c := range checked {
		mayNotLoad := c.Verdict >= devices.LoadUnknown && c.Modules > 0
		isCertain := c.Missing > 0
		if mayNotLoad && (isCertain || !k.quiet) {
			k.printf("%s", diagnostic(loadHeadline(c), loadDiagnosis(c)))
		}
		for _, l := range c.Launches {
			if l.Verdict != occupancy.OK && !isExplainedByLoading(l, c) {
				troubled = append(troubled, l)
			}
		}
	}
	printed := map[string]bool{}
	for _, l := range check.WorstFirst(troubled) {
		text := diagnostic(launchHeadline(displayName(l), l.Verdict, l.Device), l.Diagnosis)
		if !printed[text] && len(printed) < mostDiagnostics {
			k.printf("%s", text)
		}
		printed[text] = true
	}
	if len(printed) > mostDiagnostics {
		k.printf("%s more; --json gives the reason for each.\n\n", words.Number(len(printed)-mostDiagnostics))
	}
}

// isExplainedByLoading reports whether the launch's diagnostic would only repeat that the code does not load.
func isExplainedByLoading(l *check.Launch, c check.Device) bool {
	nothingLoads := l.Kernel == nil && c.Missing >= c.Modules
	return nothingLoads || l.Reason == c.Reason
}

func loadHeadline(c check.Device) string {
	switch {
	case c.Verdict == devices.LoadUnknown:
		return fmt.Sprintf("the code may not load on %s", c.Device)
	case c.Missing < c.Modules:
		return fmt.Sprintf("part of the code does not load on %s", c.Device)
	}
	return fmt.Sprintf("the code does not load on %s", c.Device)
}

func loadDiagnosis(c check.Device) occupancy.Diagnosis {
	return occupancy.Diagnosis{Error: c.Error, Reason: c.Reason, Fixes: c.Fixes}
}

func displayName(l *check.Launch) string {
	if l.Kernel != nil {
		return shortName(l.Kernel.Name)
	}
	return shortName(symbol.NameOf(l.Name))
}

// printDevice says what one device loads, and lists its launches.
func (k *checkCommand) printDevice(c check.Device) {
	k.printf("%s: %s\n", words.Printable(c.Device.String()), loadSummary(c))
	if len(c.Launches) == 0 {
		return
	}
	k.printTable(launchTable(c.Launches))

	count := map[occupancy.Verdict]int{}
	for _, l := range c.Launches {
		count[l.Verdict]++
	}
	k.printf("%s: %d failing, %d unknown, %d ok\n",
		words.Count(len(c.Launches), "launch"), count[occupancy.Fails], count[occupancy.Unknown], count[occupancy.OK])
}

func launchTable(launches []*check.Launch) *termtable.Table {
	table := termtable.New(
		termtable.Text("VERDICT"),
		termtable.Name("KERNEL"),
		termtable.Text("BLOCK"),
		termtable.ExtraNumber("REGS"),
		termtable.Number("MAX THREADS"),
		termtable.ExtraNumber("DYN SMEM"),
		termtable.ExtraNumber("BLOCKS/SM"),
		termtable.ExtraNumber("TIMES"),
		termtable.Extra("ERROR"),
	)
	for _, l := range check.WorstFirst(launches) {
		var registers, maxThreads, blocksPerSM, times string
		if l.Kernel != nil {
			registers = rangeCell(l.Kernel.Registers)
			maxThreads = rangeCell(l.MaxThreads)
			blocksPerSM = strconv.Itoa(l.BlocksPerSM)
		}
		if l.Given.Count > 1 {
			times = strconv.Itoa(l.Given.Count)
		}
		dynamicSmem := nonZero(l.Given.DynamicSmem)
		table.Add(l.Verdict, displayName(l), l.Given.Block,
			registers, maxThreads, dynamicSmem, blocksPerSM, times, l.Error)
	}
	return table
}

func loadSummary(c check.Device) string {
	targets := words.And(words.Strings(c.Targets))
	switch {
	case c.Modules == 0:
		return "judged by the profile alone"
	case c.Verdict == devices.LoadOK:
		return "loads " + targets
	case c.Verdict == devices.LoadUnknown && c.Missing == 0 && len(c.Targets) > 0:
		return "may not load the code, and is judged as if it loads " + targets
	case c.Verdict == devices.LoadJIT:
		return "loads " + targets + "; the driver compiles the PTX at first use"
	case c.Verdict == devices.LoadUnknown:
		return "may not load the code"
	case c.Missing < c.Modules:
		return fmt.Sprintf("loads %s of %s", words.Number(c.Modules-c.Missing), words.Count(c.Modules, "module"))
	}
	return "does not load the code"
}
