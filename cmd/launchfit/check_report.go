package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/names"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
)

// print writes the report as JSON or as text, and its assumptions to standard error.
func (k *checkCommand) print(r *check.Report) error {
	if k.json {
		images := []field{list("images", r.Devices, newImageJSON)}
		if err := k.printJSON(append(images, launchFields(r)...)...); err != nil {
			return err
		}
	} else {
		k.printText(r)
	}
	// Under --strict an assumption fails the check, so even --quiet shows it.
	if !k.quiet || k.strict {
		k.noteAssumptions(r)
	}
	if !k.quiet {
		k.noteUnchecked(r)
	}
	// A site that launches a pick is open too, and has just been checked as that pick.
	if !k.quiet && k.options.Table == nil {
		k.suggestRecording(r)
	}
	return nil
}

func (k *checkCommand) printText(r *check.Report) {
	checked := r.Devices
	k.printDiagnostics(checked)
	if k.quiet {
		return
	}
	// An architecture list has no launches to look for.
	wasSearched := r.HostLaunches.FilesRead+len(r.HostLaunches.Unread) > 0
	for i, c := range checked {
		if i > 0 && len(c.Launches)+len(c.Found)+len(checked[i-1].Limits) > 0 {
			k.printf("\n")
		}
		k.printDevice(c)
		if hasBothTables(c) {
			k.printf("\nThe launches in the host code:\n")
		}
		if k.options.Sites && wasSearched {
			k.printSites(c)
		}
		k.printLimits(c)
		k.printMargins(c)
	}
}

// hasBothTables reports whether the config's blocks are listed beside the host code's, so that each needs a heading.
func hasBothTables(c check.Device) bool { return len(c.Launches) > 0 && len(c.Found) > 0 }

func (k *checkCommand) noteAssumptions(r *check.Report) {
	for _, c := range r.Devices {
		if c.Verdict < devices.LoadUnknown || c.Estimate {
			k.assume(c.Assumptions...)
		}
	}
	for _, l := range slices.Concat(r.Launches(), r.Found()) {
		k.assume(l.Assumptions...)
	}
}

// printDiagnostics explains the code that may not load, and then the launches that may fail, worst first.
func (k *checkCommand) printDiagnostics(checked []check.Device) {
	for _, c := range checked {
		// Where the only doubt is the toolkit, the margins and one note say more.
		mayNotLoad := c.Verdict >= devices.LoadUnknown && c.Modules > 0 && !c.Estimate
		isCertain := c.Missing > 0
		if mayNotLoad && (isCertain || !k.quiet) {
			k.printf("%s", diagnostic(loadHeadline(c), loadDiagnosis(c)))
		}
	}
	printTroubles(k.out, troublesOf(checked, k.quiet))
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

// displayName is a launch's kernel for a headline.
func displayName(l *check.Launch) string { return shortName(launchedKernel(l).Name) }

// launchedKernel is a launch's kernel for a table.
func launchedKernel(l *check.Launch) names.Kernel {
	if l.Kernel != nil {
		return kernelCell(l.Kernel)
	}
	if l.Site != nil {
		return siteKernel(l.Site)
	}
	return names.Kernel{Name: symbol.NameOf(l.Name)}
}

// printDevice says what one device loads, and lists its launches.
func (k *checkCommand) printDevice(c check.Device) {
	k.printf("%s: %s\n", words.Printable(c.Device.String()), loadSummary(c))
	if len(c.Launches) == 0 {
		return
	}
	if hasBothTables(c) {
		k.printf("\nThe config's blocks:\n")
	}
	// A table takes several times the memory of its verdicts, and nobody reads further.
	const mostLaunches = 10_000
	shown := check.WorstFirst(c.Launches)[:min(len(c.Launches), mostLaunches)]
	k.printTable(launchTable(shown))
	if left := len(c.Launches) - len(shown); left > 0 {
		k.printf("and %s more; --json has them all\n", words.Number(left))
	}
	k.printf("%s\n", launchSummary(c.Launches, "launch"))
}

// launchSummary counts the verdicts. noun is what to call one of the launches.
func launchSummary(launches []*check.Launch, noun string) string {
	count := map[occupancy.Verdict]int{}
	for _, l := range launches {
		count[l.Verdict]++
	}
	return fmt.Sprintf("%s: %d failing, %d unknown, %d ok",
		words.Count(len(launches), noun), count[occupancy.Fails], count[occupancy.Unknown], count[occupancy.OK])
}

func launchTable(launches []*check.Launch) *termtable.Table {
	table := termtable.New(
		termtable.Text("VERDICT"),
		termtable.Kernel("KERNEL"),
		termtable.Text("BLOCK"),
		termtable.Extra("GRID"),
		termtable.ExtraNumber("REGS"),
		termtable.Number("MAX THREADS"),
		termtable.ExtraNumber("DYN SMEM"),
		termtable.ExtraNumber("BLOCKS/SM"),
		termtable.ExtraNumber("TIMES"),
		termtable.Text("LOCAL MEMORY"),
		termtable.Extra("ERROR"),
	)
	showsGrids := differOnlyInGrids(launches)
	for _, l := range check.WorstFirst(launches) {
		var grid, registers, maxThreads, blocksPerSM, times string
		if showsGrids {
			grid = dimCell(l.Given.Grid)
		}
		if l.Kernel != nil {
			registers = rangeCell(l.Kernel.Registers)
			maxThreads = rangeCell(l.MaxThreads)
			blocksPerSM = strconv.Itoa(l.BlocksPerSM)
		}
		if l.Given.Count > 1 {
			times = strconv.Itoa(l.Given.Count)
		}
		dynamicSmem := nonZero(l.Given.DynamicSmem)
		table.Add(l.Verdict, launchedKernel(l), l.Given.Block, grid,
			registers, maxThreads, dynamicSmem, blocksPerSM, times, localMemoryCell(l), l.Error)
	}
	return table
}

// differOnlyInGrids reports whether some launches would have rows that look alike without their grids.
func differOnlyInGrids(launches []*check.Launch) bool {
	type row struct {
		kernel string
		block  occupancy.Dim3
	}
	grids := map[row]occupancy.Dim3{}
	for _, l := range launches {
		key := row{kernel: l.Name, block: l.Given.Block}
		if grid, seen := grids[key]; seen && grid != l.Given.Grid {
			return true
		}
		grids[key] = l.Given.Grid
	}
	return false
}

func loadSummary(c check.Device) string {
	targets := words.And(words.Strings(c.Targets))
	switch {
	case c.Modules == 0:
		return "judged by the profile alone"
	case c.Verdict == devices.LoadOK:
		return "loads " + targets
	case c.Estimate && c.Missing == 0:
		return fmt.Sprintf("judged by the %s code from CUDA %s", targets, c.NewerToolkit)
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
