package main

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/names"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/tuner"
)

// report prints the failures, the picks, and what they rest on.
func (t *tuneCommand) report(r *tuner.Result) error {
	forProgram := t.json || t.printsTOML()
	tabulate := !forProgram && !t.quiet && !t.verify
	t.printFailures(r.Failures, tabulate)
	if tabulate {
		for i, picks := range picksByDevice(r.Picks) {
			if i > 0 {
				t.printf("\n")
			}
			t.printPicks(picks)
		}
		t.printWhyNotProven(r.Picks)
	}
	t.warn(allWarnings(r)...)
	if !t.quiet || t.strict {
		t.printAssumptions(r.Picks)
	}
	if !t.quiet && r.Compiled+r.FromCache > 0 {
		t.note("variants", fmt.Sprintf("%d compiled, %d from the cache", r.Compiled, r.FromCache))
	}
	if t.json {
		return t.printJSON(
			list("configs", r.Picks, t.codeBlocks.pickJSON),
			list("failures", r.Failures, newFailureJSON),
			value("warnings", sentences(allWarnings(r))),
		)
	}
	return nil
}

// allWarnings returns the warnings that --strict counts, and then those that it does not.
func allWarnings(r *tuner.Result) []string { return slices.Concat(r.Warnings, r.Advisories) }

// printWhyNotProven gives the reason for each block that is not proven outright. Kernels without PTX are
// left to one note, and those with parameters are meant to depend on their block.
func (t *tuneCommand) printWhyNotProven(picks []tuner.Pick) {
	// Devices' reasons for one verdict differ only in details, such as whose PTX was read.
	type verdict struct{ name, resizable string }
	listed := map[verdict]bool{}
	for _, p := range picks {
		isSettled := p.Resizable == string(resize.Yes) || p.Block.IsZero()
		isCompiledIn := p.Params != tuner.Params{}
		if isSettled || isCompiledIn || resize.LackingPTX(p.Kernels) != nil {
			continue
		}
		v := verdict{name: p.Name, resizable: p.Resizable}
		if len(listed) == 0 {
			t.printf("\n")
		}
		if !listed[v] && len(listed) < mostDiagnostics {
			t.printf("%s\n", words.Printable(shortName(p.Name)+": "+p.ResizableReason))
		}
		listed[v] = true
	}
	if len(listed) > mostDiagnostics {
		t.printf("%s more; --json gives the reason for each.\n", words.Number(len(listed)-mostDiagnostics))
	}
}

// printFailures puts failures before a table, or on standard error if the output is for a program.
func (c *console) printFailures(failures []tuner.Failure, beforeTable bool) {
	for _, f := range failures {
		text := diagnostic(f.Headline(), f.Diagnosis)
		if beforeTable {
			c.printf("%s", text)
		} else {
			fmt.Fprint(c.stderr, text)
		}
	}
}

func (c *console) printAssumptions(picks []tuner.Pick) {
	for i := range picks {
		if !picks[i].Library {
			c.assume(picks[i].Assumptions...)
			c.assume(picks[i].Caveats...)
		}
	}
}

// picksByDevice splits picks, which are in the order of their devices, into a slice for each device.
func picksByDevice(picks []tuner.Pick) [][]tuner.Pick {
	var groups [][]tuner.Pick
	for len(picks) > 0 {
		end := slices.IndexFunc(picks, func(p tuner.Pick) bool { return p.Device != picks[0].Device })
		if end < 0 {
			end = len(picks)
		}
		groups = append(groups, picks[:end])
		picks = picks[end:]
	}
	return groups
}

// picksTable returns one device's picks, without the libraries'. why gives the cells of the last column.
func (t *tuneCommand) picksTable(picks []tuner.Pick, why func(*tuner.Pick) string) *termtable.Table {
	table := termtable.New(
		termtable.Kernel("KERNEL"),
		termtable.Text("BLOCK"),
		termtable.Text("VARIANT"),
		termtable.Text("IN CODE"),
		termtable.Text("GRID"),
		termtable.ExtraNumber("DYN SMEM"),
		termtable.ExtraNumber("MAX THREADS"),
		termtable.Text("BASIS"),
		termtable.Extra("RESIZABLE"),
		termtable.ExtraNumber("OCCUPANCY"),
		termtable.Text("WHY"),
	)
	for _, p := range picks {
		s := report.Summarise(tuner.Cell{Pick: &p})
		switch {
		case p.Library:
		case p.Block.IsZero():
			table.Add(pickedKernel(&p), "-", "", inCodeCell(t.ownBlocks(&p)), "", "",
				s.MaxThreads(), p.Basis, p.Resizable, "", why(&p))
		default:
			variant := s.Variant
			s.Variant = "" // It has a column of its own.
			table.Add(pickedKernel(&p), s.MarkedBlock(), variant, inCodeCell(t.ownBlocks(&p)), dimCell(p.Grid),
				nonZero(p.DynamicSmem), s.MaxThreads(), p.Basis, p.Resizable, s.Occupancy(), why(&p))
		}
	}
	return table
}

// briefReason says in a few words what became of the code's block, or returns "" if there was no choice.
func (t *tuneCommand) briefReason(p *tuner.Pick) string {
	switch p.CodeBlock {
	case tuner.CodeBlockKept:
		return "kept"
	case tuner.CodeBlockSlower:
		return "predicted faster"
	case tuner.CodeBlockFails:
		return "code's fails"
	case tuner.CodeBlockExcluded:
		return "code's excluded"
	case tuner.CodeBlockUnknown:
		return "best estimate"
	}
	switch {
	case slices.Equal(t.ownBlocks(p), [][3]int64{p.Block}):
		return "kept"
	case p.Basis == tuner.Measured:
		return "timed fastest"
	}
	return ""
}

// printPicks prints one device's table. It has whole reasons only if they cost it no other column.
func (t *tuneCommand) printPicks(picks []tuner.Pick) {
	table := t.picksTable(picks, func(p *tuner.Pick) string { return p.Reason })
	if table.DropsColumns(termtable.Width(t.stdout)) {
		table = t.picksTable(picks, t.briefReason)
	}
	libraries := 0
	for i := range picks {
		if picks[i].Library {
			libraries++
		}
	}
	t.printf("%s\n", words.Printable(picks[0].Device.String()))
	t.printTable(table)
	if libraries > 0 {
		t.printf("and %s of Thrust and CUB, which choose their own blocks\n", words.Count(libraries, "kernel"))
	}
	// If any kernel has a rule, the estimates of those without one are left out.
	hasRules := slices.ContainsFunc(picks, func(p tuner.Pick) bool { return p.Basis != tuner.Assumed })
	for _, p := range picks {
		if !hasRules || p.Basis != tuner.Assumed {
			t.printEstimates(&p)
		}
	}
}

// pickedKernel is a pick's rule, or its kernel if it has none, for a table.
func pickedKernel(p *tuner.Pick) names.Kernel {
	if p.Basis == tuner.Assumed {
		return kernelCell(p.Kernels[0])
	}
	return names.Kernel{Name: p.Name}
}

// printEstimates prints the table of --explain, if the pick had runners-up.
func (t *tuneCommand) printEstimates(p *tuner.Pick) {
	if len(p.Estimates) < 2 {
		return
	}
	table := termtable.New(
		termtable.Text("  BLOCK"),
		termtable.Number("TOTAL"),
		termtable.Number("START"),
		termtable.Number("COMPUTE"),
		termtable.Number("CACHE"),
		termtable.Number("MEMORY"),
		termtable.Number("LATENCY"),
		termtable.Number("REFILL"),
		termtable.Number("SHAPE"),
	)
	for _, e := range p.Estimates {
		cells := []any{"  " + e.Block.String()}
		for _, microseconds := range []float64{e.Total, e.Start, e.Compute, e.Cache, e.Memory, e.Latency} {
			cells = append(cells, fmt.Sprintf("%.1f", microseconds))
		}
		for _, factor := range []float64{e.Refill, e.Shape} {
			cells = append(cells, fmt.Sprintf("x%.3f", factor))
		}
		table.Add(cells...)
	}
	t.printf("\n%s, in estimated microseconds:\n", words.Printable(shortName(p.Name)))
	t.printTable(table)
}
