package main

import (
	"fmt"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
)

// mostDiagnostics keeps a long list of failures from burying the table. JSON has them all.
const mostDiagnostics = 20

func (k *checkCommand) print(r *check.Report) error {
	checked, launches := r.Devices, r.Launches()
	if k.json {
		if err := k.printJSON(list("images", checked, newImageJSON), list("launches", launches, newLaunchJSON)); err != nil {
			return err
		}
	} else {
		k.printDiagnostics(checked)
	}
	if k.quiet && !k.strict {
		return nil
	}
	for i, c := range checked {
		if !k.json && !k.quiet {
			k.printDevice(c, i > 0 && len(c.Launches) > 0)
		}
	}
	for _, c := range checked {
		if c.Verdict < devices.LoadUnknown {
			k.assume(c.Assumptions...)
		}
	}
	for _, l := range launches {
		k.assume(l.Assumptions...)
	}
	return nil
}

func (k *checkCommand) printDiagnostics(checked []check.Device) {
	var troubled []*check.Launch
	for _, c := range checked {
		if c.Verdict >= devices.LoadUnknown && c.Modules > 0 && (c.Missing > 0 || !k.quiet) {
			k.printf("%s", diagnostic(loadHeadline(c), loadDiagnosis(c)))
		}
		for _, l := range c.Launches {
			// A launch that only shares its module's fate adds nothing to the diagnostic above.
			if l.Verdict != occupancy.OK && (l.Kernel != nil || c.Missing < c.Modules) && l.Reason != c.Reason {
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

func (k *checkCommand) printDevice(c check.Device, spaced bool) {
	if spaced {
		k.printf("\n")
	}
	k.printf("%s: %s\n", words.Printable(c.Device.String()), loadSummary(c))
	if len(c.Launches) == 0 {
		return
	}
	table := termtable.New(
		termtable.Text("VERDICT"), termtable.Name("KERNEL"), termtable.Text("BLOCK"), termtable.ExtraNumber("REGS"), termtable.Number("MAX THREADS"),
		termtable.ExtraNumber("DYN SMEM"), termtable.ExtraNumber("BLOCKS/SM"), termtable.ExtraNumber("TIMES"), termtable.Extra("ERROR"))
	var count [occupancy.Fails + 1]int
	for _, l := range check.WorstFirst(c.Launches) {
		count[l.Verdict]++
		times := ""
		if l.Given.Count > 1 {
			times = nonZero(l.Given.Count)
		}
		if l.Kernel == nil {
			table.Add(l.Verdict, displayName(l), l.Given.Block, "", "", nonZero(l.Given.DynamicSmem), "", times, l.Error)
		} else {
			table.Add(l.Verdict, displayName(l), l.Given.Block, rangeCell(l.Kernel.Registers), rangeCell(l.MaxThreads),
				nonZero(l.Given.DynamicSmem), l.BlocksPerSM, times, l.Error)
		}
	}
	k.printTable(table)
	k.printf("%s: %d failing, %d unknown, %d ok\n", words.Count(len(c.Launches), "launch"), count[occupancy.Fails], count[occupancy.Unknown], count[occupancy.OK])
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

type imageJSON struct {
	Device  string     `json:"device"`
	Arch    devices.CC `json:"arch"`
	Verdict string     `json:"verdict"`
	Loads   []string   `json:"loads"`
	Modules int        `json:"modules"`
	Missing int        `json:"modules_missing"`
	diagnosisJSON
	Assumptions []string `json:"assumptions"`
}

func newImageJSON(c check.Device) imageJSON {
	return imageJSON{
		Device: c.Device.ID, Arch: c.Device.CC, Verdict: c.Verdict.String(), Loads: words.Strings(c.Targets), Modules: c.Modules, Missing: c.Missing,
		diagnosisJSON: newDiagnosisJSON(loadDiagnosis(c)), Assumptions: sentences(c.Assumptions),
	}
}

type launchJSON struct {
	Device      string         `json:"device"`
	Arch        devices.CC     `json:"arch"`
	Kernel      string         `json:"kernel"`
	Symbol      *string        `json:"symbol"`
	Line        *int           `json:"line"`
	Count       int            `json:"count"`
	Block       occupancy.Dim3 `json:"block"`
	Grid        occupancy.Dim3 `json:"grid"`
	DynamicSmem int64          `json:"dynamic_smem"`
	Verdict     string         `json:"verdict"`
	Registers   *int           `json:"registers"`
	MaxThreads  *int           `json:"max_threads"`
	BlocksPerSM *int           `json:"blocks_per_sm"`
	Occupancy   *float64       `json:"occupancy"`
	Limiter     *string        `json:"limiter"`
	diagnosisJSON
	Assumptions []string `json:"assumptions"`
}

func newLaunchJSON(l *check.Launch) launchJSON {
	j := launchJSON{
		Device: l.Device.ID, Arch: l.Device.CC, Kernel: l.Name, Line: orNull(l.Given.Line), Count: max(l.Given.Count, 1),
		Block: l.Given.Block, Grid: l.Given.Grid, DynamicSmem: l.Given.DynamicSmem, Verdict: l.Verdict.String(),
		diagnosisJSON: newDiagnosisJSON(l.Diagnosis), Assumptions: sentences(l.Assumptions),
	}
	if k := l.Kernel; k != nil {
		j.Symbol, j.Registers, j.MaxThreads = orNull(k.Symbol), exact(k.Registers), exact(l.MaxThreads)
		if k.Stage == occupancy.Final {
			j.BlocksPerSM, j.Occupancy = &l.BlocksPerSM, new(rounded(l.Occupancy))
			j.Limiter = when(l.Cause != occupancy.BadBlock, l.Limiter.String())
		}
	}
	return j
}
