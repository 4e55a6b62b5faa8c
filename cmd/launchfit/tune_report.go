package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

func (t *tuneCommand) report(r *tuner.Result) error {
	tabulate := !t.json && !t.printsTOML() && !t.quiet && !t.verify
	t.printFailures(r.Failures, tabulate)
	if tabulate {
		for i, picks := range picksByDevice(r.Picks) {
			if i > 0 {
				t.printf("\n")
			}
			t.printPicks(picks)
		}
	}
	t.warn(r.Warnings...)
	if !t.quiet || t.strict {
		t.printAssumptions(r.Picks)
	}
	if t.json {
		return t.printJSON(list("configs", r.Picks, newPickJSON), list("failures", r.Failures, newFailureJSON), value("warnings", sentences(r.Warnings)))
	}
	return nil
}

// printFailures puts failures before a table, or on standard error if the output is for a program.
func (c *console) printFailures(failures []tuner.Failure, beforeTable bool) {
	for _, f := range failures {
		if text := diagnostic(f.Headline(), f.Diagnosis); beforeTable {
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

func picksByDevice(picks []tuner.Pick) [][]tuner.Pick {
	var groups [][]tuner.Pick
	for len(picks) > 0 {
		end := slices.IndexFunc(picks, func(p tuner.Pick) bool { return p.Device != picks[0].Device })
		if end < 0 {
			end = len(picks)
		}
		groups, picks = append(groups, picks[:end]), picks[end:]
	}
	return groups
}

// printPicks prints one device's table.
func (t *tuneCommand) printPicks(picks []tuner.Pick) {
	table := termtable.New(
		termtable.Name("KERNEL"), termtable.Text("BLOCK"), termtable.Text("GRID"), termtable.ExtraNumber("DYN SMEM"),
		termtable.Number("MAX THREADS"), termtable.ExtraNumber("OCCUPANCY"), termtable.Text("BASIS"), termtable.Extra("WHY"))
	libraries := 0
	for _, p := range picks {
		switch {
		case p.Library:
			libraries++
		case p.Block.IsZero():
			table.Add(shortName(p.Name), "-", "", "", p.MaxThreads, "", p.Basis, p.Reason)
		default:
			table.Add(shortName(p.Name), p.Block, dimCell(p.Grid), nonZero(p.DynamicSmem), p.MaxThreads, percent(p.Occupancy), p.Basis, p.Reason)
		}
	}
	t.printf("%s\n", words.Printable(picks[0].Device.String()))
	t.printTable(table)
	if libraries > 0 {
		t.printf("and %s of Thrust and CUB, which choose their own blocks\n", words.Count(libraries, "kernel"))
	}
	// Once there are rules, they are what a user asks about.
	hasRules := slices.ContainsFunc(picks, func(p tuner.Pick) bool { return p.Basis != tuner.Assumed })
	for _, p := range picks {
		if !hasRules || p.Basis != tuner.Assumed {
			t.printEstimates(&p)
		}
	}
}

func (t *tuneCommand) printEstimates(p *tuner.Pick) {
	if len(p.Estimates) < 2 {
		return
	}
	table := termtable.New(termtable.Text("  BLOCK"), termtable.Number("TOTAL"), termtable.Number("START"), termtable.Number("COMPUTE"), termtable.Number("CACHE"),
		termtable.Number("MEMORY"), termtable.Number("LATENCY"), termtable.Number("REFILL"), termtable.Number("SHAPE"))
	for _, e := range p.Estimates {
		cells := []any{"  " + e.Block.String()}
		for _, microseconds := range []float64{e.Total, e.Start, e.Compute, e.Cache, e.Memory, e.Latency} {
			cells = append(cells, fmt.Sprintf("%.1f", microseconds))
		}
		table.Add(append(cells, fmt.Sprintf("x%.3f", e.Refill), fmt.Sprintf("x%.3f", e.Shape))...)
	}
	t.printf("\n%s, in estimated microseconds:\n", words.Printable(shortName(p.Name)))
	t.printTable(table)
}

type pickJSON struct {
	Device      string           `json:"device"`
	Arch        devices.CC       `json:"arch"`
	Kernel      string           `json:"kernel"`
	Symbols     []string         `json:"symbols"`
	Block       *occupancy.Dim3  `json:"block"`
	Grid        *occupancy.Dim3  `json:"grid"`
	GridKind    *tuner.GridKind  `json:"grid_kind"`
	Tile        *occupancy.Dim3  `json:"tile"`
	DynamicSmem int64            `json:"dynamic_smem"`
	SmemOptIn   bool             `json:"smem_opt_in"`
	MaxThreads  int              `json:"max_threads"`
	BlocksPerSM *int             `json:"blocks_per_sm"`
	Occupancy   *float64         `json:"occupancy"`
	Limiter     *string          `json:"limiter"`
	Basis       tuner.Basis      `json:"basis"`
	Library     bool             `json:"library"`
	Reason      string           `json:"reason"`
	Assumptions []string         `json:"assumptions"`
	Caveats     []string         `json:"caveats,omitempty"`
	Estimates   []tuner.Estimate `json:"estimates,omitempty"`
}

func newPickJSON(p tuner.Pick) pickJSON {
	var symbols []string
	for _, k := range p.Kernels {
		symbols = append(symbols, k.Symbol)
	}
	picked := !p.Block.IsZero()
	return pickJSON{
		Device: p.Device.ID, Arch: p.Device.CC, Kernel: p.Name, Symbols: slices.Compact(symbols),
		Block: orNull(p.Block), Grid: orNull(p.Grid), GridKind: orNull(p.GridKind), Tile: orNull(p.Tile),
		DynamicSmem: p.DynamicSmem, SmemOptIn: p.SmemOptIn, MaxThreads: p.MaxThreads,
		BlocksPerSM: when(picked, p.BlocksPerSM), Occupancy: when(picked, rounded(p.Occupancy)), Limiter: when(picked, p.Limiter.String()),
		Basis: p.Basis, Library: p.Library, Reason: p.Reason, Assumptions: sentences(p.Assumptions), Caveats: p.Caveats, Estimates: p.Estimates,
	}
}

func rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }

type failureJSON struct {
	Device string     `json:"device"`
	Arch   devices.CC `json:"arch"`
	Kernel *string    `json:"kernel"`
	diagnosisJSON
}

func newFailureJSON(f tuner.Failure) failureJSON {
	return failureJSON{f.Device.ID, f.Device.CC, orNull(f.Name), newDiagnosisJSON(f.Diagnosis)}
}
