package main

import (
	"fmt"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/measuring/autotune"
	"github.com/launchfit/launchfit/internal/measuring/replay"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// reportReplay prints the result. The program's own block is always right, so only a rule with variants can fail.
func (b *benchCommand) reportReplay(rec *recording.Recording, r *replay.Result, searched []autotune.Outcome) error {
	if b.json {
		err := b.printJSON(
			withSearched(list("measurements", r.Outcomes, newReplayJSON), searched),
			list("not_replayed", r.Skipped, newSkippedJSON),
			list("library_kernels", r.Library, newRecordedKernelJSON),
			value("total", newTotalJSON(rec, r.Total())),
		)
		if err != nil {
			return err
		}
	} else {
		b.printReplayed(rec, r)
		b.printSearched(searched, len(r.Outcomes) > 0)
		b.printNotReplayed(r)
		b.printRulesToAdd(r)
	}

	var summary benchSummary
	for _, o := range r.Outcomes {
		if !o.Complete {
			summary.unfinished++
		}
		chart := report.Timed{Measurement: o.Measurement, Program: tuner.Candidate{Block: o.Own()}}
		if own, winner := o.Times(); own > 0 {
			chart.Gains = []string{fmt.Sprintf("%.2fx (%s) over the program", own/winner, o.Own())}
		}
		summary.charts = append(summary.charts, chart)
	}
	b.addSearched(&summary, searched)
	if len(r.Outcomes)+len(searched) == 0 {
		b.warn("no kernel was replayed")
	}
	return b.finishReport([]string{b.recordingDir}, &summary, "kernel")
}

func (b *benchCommand) printReplayed(rec *recording.Recording, r *replay.Result) {
	if len(r.Outcomes) == 0 {
		return
	}
	table := termtable.New(
		termtable.Name("RULE"),
		termtable.ExtraNumber("LAUNCHES"),
		termtable.Text("PROGRAM"),
		termtable.Number("TIME"),
		termtable.Text("WINNER"),
		termtable.Number("TIME"),
		termtable.Number("GAIN"),
		termtable.Text("GRID"),
		termtable.Text("EVIDENCE"),
		termtable.Extra("RIGHT"),
		termtable.Extra("STATE"),
	)
	anyUnproven := false
	for _, o := range r.Outcomes {
		count := words.Number(o.Launch().Count)
		state := stateOf(o.Complete, o.Reused)
		own, winner := o.Times()
		if own == 0 {
			table.Add(o.Name, count, o.Own(), "-", "-", "-", "-", "", "", "", state)
			continue
		}
		right, _ := o.Blocks()
		table.Add(o.Name, count, o.Own(), report.Time(&o.Measurement, own), o.Winner,
			report.Time(&o.Measurement, winner), fmt.Sprintf("%.2fx", own/winner), o.Grid, evidenceOf(&o),
			fmt.Sprintf("%d of %d", len(right), len(o.Timings)), state)
		anyUnproven = anyUnproven || evidenceOf(&o) == equalOutput
	}
	first := &r.Outcomes[0].Measurement
	b.printf("%s with %s\n", first.GPU, words.Count(first.SMs, "SM"))
	b.printTable(table)

	if total := r.Total(); total.Own > 0 {
		b.printf("\nIn total, by the recorded counts: %s with the program's blocks and %s with the winners, %.2fx.\n",
			report.Time(first, total.Own), report.Time(first, total.Winners), total.Own/total.Winners)
		if share := shareOfRecorded(rec, total); share > 0 {
			b.printf("Those launches took %s of the program's time in kernels.\n", shareCell(share))
		}
	}
	if anyUnproven {
		b.printf("Equal output was seen on one input, and is no proof.\n")
	}
	for _, o := range r.Outcomes {
		b.printRemarks(&o)
	}
}

// The values of the report's column EVIDENCE, and of JSON's "evidence".
const (
	proven      = "proven"
	equalOutput = "equal output"
)

// evidenceOf says why the other blocks are taken to be right. It is empty if there are none.
func evidenceOf(o *replay.Outcome) string {
	switch right, _ := o.Blocks(); {
	case len(right) <= 1:
		return ""
	case o.Proven:
		return proven
	}
	return equalOutput
}

func (b *benchCommand) printRemarks(o *replay.Outcome) {
	if _, wrong := o.Blocks(); len(wrong) > 0 {
		b.printf("%s: wrong at %s, such as %s: %s\n", words.Printable(o.Name), words.Count(len(wrong), "block"),
			wrong[0].Block, words.Printable(wrong[0].Rejected))
	}
	for _, remark := range o.Remarks {
		b.printf("%s: %s\n", words.Printable(o.Name), words.Printable(remark))
	}
}

func (b *benchCommand) printNotReplayed(r *replay.Result) {
	if len(r.Skipped) > 0 {
		b.printf("\nNot replayed:\n")
	}
	for _, s := range r.Skipped {
		b.printf("  %s\n", words.Printable(shortName(symbol.NameOf(s.Kernel.Symbol))+": "+s.Reason))
	}
	if len(r.Library) == 0 {
		return
	}
	var libraries words.Set
	for _, k := range r.Library {
		if k.Library == "" {
			libraries.Add("Thrust", "CUB")
		} else {
			libraries.Add(words.Printable(k.Library))
		}
	}
	b.printf("\nLeft out: %s of %s, which choose their own blocks. --rule with a kernel's name replays it.\n",
		words.Count(len(r.Library), "kernel"), words.Or(libraries))
}

func (b *benchCommand) printRulesToAdd(r *replay.Result) {
	heading := "\nThe config has no rule for these results. For tune to use them, add each of these, in place of " +
		"any rule for the same launch:\n"
	for _, o := range r.Outcomes {
		if o.RuleToAdd != nil {
			b.printf("%s\n%s\n", heading, strings.Join(o.RuleToAdd, "\n"))
			heading = ""
		}
	}
}

// shareOfRecorded returns the share of the program's time in kernels that a total stands for, or 0 if that is unknown.
func shareOfRecorded(rec *recording.Recording, total replay.Total) float64 {
	all := 0.0
	for _, k := range rec.Kernels {
		all += k.TotalTime()
	}
	if all == 0 || rec.Untimed() > 0 {
		return 0
	}
	return total.Recorded / all
}

type recordedKernelJSON struct {
	Symbol  string  `json:"symbol"`
	Kernel  string  `json:"kernel"`
	Library *string `json:"library"`
}

func newRecordedKernelJSON(k *recording.Kernel) recordedKernelJSON {
	return recordedKernelJSON{Symbol: k.Symbol, Kernel: symbol.NameOf(k.Symbol), Library: orNull(k.Library)}
}

type skippedJSON struct {
	recordedKernelJSON
	Reason string `json:"reason"`
}

func newSkippedJSON(s replay.Skipped) skippedJSON {
	return skippedJSON{recordedKernelJSON: newRecordedKernelJSON(s.Kernel), Reason: s.Reason}
}

type replayJSON struct {
	tuner.Measurement
	recordedKernelJSON
	// Winner hides the Measurement's own, so that a lack of one is null.
	Winner       *occupancy.Dim3 `json:"winner"`
	ProgramBlock occupancy.Dim3  `json:"program_block"`
	ProgramGrid  occupancy.Dim3  `json:"program_grid"`
	Count        int64           `json:"count"`
	OverProgram  *float64        `json:"speedup_over_program"`
	Grid         *replay.Grid    `json:"grid"`
	Evidence     *string         `json:"evidence"`
	Reused       bool            `json:"reused"`
	Remarks      []string        `json:"remarks"`
	RuleToAdd    *string         `json:"rule_to_add"`
}

func newReplayJSON(o replay.Outcome) replayJSON {
	own, winner := o.Times()
	return replayJSON{
		Measurement:        o.Measurement,
		recordedKernelJSON: newRecordedKernelJSON(o.Kernel),
		Winner:             orNull(o.Winner),
		ProgramBlock:       o.Own(),
		ProgramGrid:        o.Launch().Grid,
		Count:              o.Launch().Count,
		OverProgram:        when(own > 0, rounded(own/winner)),
		Grid:               orNull(o.Grid),
		Evidence:           orNull(evidenceOf(&o)),
		Reused:             o.Reused,
		Remarks:            sentences(o.Remarks),
		RuleToAdd:          orNull(strings.Join(o.RuleToAdd, "\n")),
	}
}

// totalJSON has microseconds.
type totalJSON struct {
	Program     float64  `json:"program"`
	Winners     float64  `json:"winners"`
	OverProgram *float64 `json:"speedup_over_program"`
	Share       *float64 `json:"share_of_recorded_time"`
}

func newTotalJSON(rec *recording.Recording, total replay.Total) totalJSON {
	return totalJSON{
		Program:     rounded(total.Own),
		Winners:     rounded(total.Winners),
		OverProgram: when(total.Own > 0, rounded(total.Own/total.Winners)),
		Share:       orNull(rounded(shareOfRecorded(rec, total))),
	}
}
