package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/measuring/autotune"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// printSearched prints the outcomes of the rules with variants. follows says that other results come before them.
func (b *benchCommand) printSearched(outcomes []autotune.Outcome, follows bool) {
	if len(outcomes) == 0 {
		return
	}
	if follows {
		b.printf("\n")
	}
	table := termtable.New(
		termtable.Name("RULE"),
		termtable.Text("WINNER"),
		termtable.Number("TIME"),
		termtable.Number("AUTHOR'S"),
		termtable.Number("GAIN"),
		termtable.Text("EVALUATED"),
		termtable.Extra("STATE"),
	)
	for _, o := range outcomes {
		b.printRejectedVariants(&o)
		state := stateOf(o.Complete, o.Reused)
		if o.Err != nil {
			state = "failed"
		}
		authors, winner := o.Times()
		switch {
		case winner == 0:
			table.Add(o.Rule, "-", "-", "-", "-", evaluatedOf(&o), state)
		case authors == 0:
			table.Add(o.Rule, o.Winner, report.Time(&o.Measurement, winner), "-", "-", evaluatedOf(&o), state)
		default:
			table.Add(o.Rule, o.Winner, report.Time(&o.Measurement, winner), report.Time(&o.Measurement, authors),
				fmt.Sprintf("%.2fx", authors/winner), evaluatedOf(&o), state)
		}
	}
	b.printf("%s with %s\n", outcomes[0].GPU, words.Count(outcomes[0].SMs, "SM"))
	b.printTable(table)

	separator := "\n"
	for _, o := range outcomes {
		if !o.Winner.IsZero() {
			b.printf("%s%s: %s\n", separator, words.Printable(o.Rule), describeWinner(&o))
			separator = ""
		}
	}
}

// evaluatedOf returns "100 of 1,200".
func evaluatedOf(o *autotune.Outcome) string {
	switch {
	case o.Points == 0:
		return "-"
	case o.IsSample:
		return fmt.Sprintf("%s of a sample of %s", words.Number(o.Evaluated), words.Number(o.Points))
	}
	return fmt.Sprintf("%s of %s", words.Number(o.Evaluated), words.Number(o.Points))
}

// describeWinner returns the winner's parameters, which are too long for a table.
func describeWinner(o *autotune.Outcome) string {
	values := config.SpellVariant(o.WinnerVariant.Params.Values())
	switch {
	case values == "":
		return "the kernel as it is, without a cap on registers"
	case o.WinnerVariant == o.Authors.Variant:
		return values + ", the author's own"
	}
	return values
}

// printRejectedVariants counts the rejections of each cause, and shows the first few.
func (b *benchCommand) printRejectedVariants(o *autotune.Outcome) {
	const shown = 2
	byCause := map[measurements.Cause][]tuner.Timing{}
	rejected := 0
	for _, t := range o.Timings {
		if t.Rejected != "" {
			cause := measurements.CauseOf(t.Rejected)
			byCause[cause] = append(byCause[cause], t)
			rejected++
		}
	}
	if rejected == 0 {
		return
	}
	b.printf("%s: %s of %s rejected\n",
		words.Printable(o.Rule), words.Number(rejected), words.Count(len(o.Timings), "variant"))
	for _, cause := range slices.Backward(slices.Sorted(maps.Keys(byCause))) {
		timings := byCause[cause]
		b.printf("  %s %s\n", words.Number(len(timings)), whatTheyDid[cause])
		for _, t := range timings[:min(len(timings), shown)] {
			b.printf("    %s: %s\n", t.Candidate(), words.Printable(t.Rejected))
		}
	}
	b.printf("\n")
}

var whatTheyDid = map[measurements.Cause]string{
	measurements.NotCompiled: "did not compile",
	measurements.NotLaunched: "could not launch",
	measurements.TooSlow:     "took too long",
	measurements.Hung:        "hung",
	measurements.Faulted:     "faulted",
	measurements.WrongOutput: "gave other output",
}

// addSearched notes the warnings and errors of the rules with variants, and adds them to a summary.
func (b *benchCommand) addSearched(s *benchSummary, outcomes []autotune.Outcome) {
	for _, o := range outcomes {
		for _, warning := range o.Warnings {
			b.warn(o.Rule + ": " + warning)
		}
		chart := report.Timed{Measurement: o.Measurement, Authors: o.Authors, BlockIsDerived: !o.ChoosesBlock}
		if authors, winner := o.Times(); authors > 0 && winner > 0 {
			chart.Gains = []string{fmt.Sprintf("%.2fx over the author's", authors/winner)}
		}
		chart.Gains = append(chart.Gains, evaluatedOf(&o)+" evaluated")
		b.addToSummary(s, chart, o.Err)
	}
}

type searchedJSON struct {
	tuner.Measurement
	// Winner hides the Measurement's own, so that a lack of one is null.
	Winner       *occupancy.Dim3 `json:"winner"`
	Params       tuner.Params    `json:"params"`
	MaxRegisters *int64          `json:"max_registers"`

	AuthorsBlock   *occupancy.Dim3 `json:"authors_block"`
	AuthorsVariant tuner.Variant   `json:"authors_variant,omitzero"`
	OverAuthors    *float64        `json:"speedup_over_authors"`

	Evaluated int     `json:"evaluated"`
	Space     int     `json:"space"`
	IsSample  bool    `json:"space_is_sample"`
	Reused    bool    `json:"reused"`
	Error     *string `json:"error"`
}

func newSearchedJSON(o autotune.Outcome) searchedJSON {
	values := o.WinnerVariant.Params.Values()
	maxRegisters := values[config.CapName]
	delete(values, config.CapName)
	authors, winner := o.Times()
	return searchedJSON{
		Measurement:    o.Measurement,
		Winner:         orNull(o.Winner),
		Params:         tuner.NewParams(values),
		MaxRegisters:   orNull(maxRegisters),
		AuthorsBlock:   orNull(o.Authors.Block),
		AuthorsVariant: o.Authors.Variant,
		OverAuthors:    when(authors > 0 && winner > 0, rounded(authors/winner)),
		Evaluated:      o.Evaluated,
		Space:          o.Points,
		IsSample:       o.IsSample,
		Reused:         o.Reused,
		Error:          when(o.Err != nil, fmt.Sprint(o.Err)),
	}
}

// withSearched returns a list of measurements with those of the rules with variants at its end.
func withSearched(others field, searched []autotune.Outcome) field {
	all := others
	all.count += len(searched)
	all.item = func(i int) any {
		if i < others.count {
			return others.item(i)
		}
		return new(newSearchedJSON(searched[i-others.count]))
	}
	return all
}
