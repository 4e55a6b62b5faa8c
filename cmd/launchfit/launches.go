package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/report"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy/input"
)

var launchesFormats = []string{"table", "csv", "json"}

type launchesCommand struct {
	*console
	format string
}

func newLaunchesCommand(c *console) *cobra.Command {
	l := &launchesCommand{console: c}
	cmd := &cobra.Command{
		Use:   "launches INPUT...",
		Short: "List the launches in a binary's host code, or in a recording",
		Long: `List the launch sites in the host code of x86-64 and arm64 ELF files, each with its kernel, block,
grid and dynamic shared memory. A site has a row for each block that it can have. A number that is
known only at run time is a ? in the table, and null in JSON. A recording gives the launches of the
program's own kernels, with their counts.

--format csv writes a launch list for --launches. It leaves out the sites that have no known block.`,
		Example: `  launchfit launches libapp.so
  launchfit launches app --format csv > launches.csv`,
		Args: needInput,
		RunE: func(_ *cobra.Command, args []string) error { return l.run(args) },
	}
	c.addJSONFlag(cmd)
	cmd.Flags().StringVar(&l.format, "format", "table", words.Or(launchesFormats))
	completeFormats := cobra.FixedCompletions(launchesFormats, cobra.ShellCompDirectiveNoFileComp)
	mustRegister(cmd.RegisterFlagCompletionFunc("format", completeFormats))
	return cmd
}

func (l *launchesCommand) run(paths []string) error {
	switch {
	case !slices.Contains(launchesFormats, l.format):
		return fmt.Errorf("--format: %q is not %s", l.format, words.Or(launchesFormats))
	case l.json && l.format == "csv":
		return errors.New("--json and --format both want standard output")
	case l.json:
		l.format = "json"
	}
	program, err := input.Read(paths, input.Options{FiguresOnly: true, FindLaunches: true, Stdin: l.stdin})
	if err != nil {
		return err
	}
	l.warn(program.Warnings()...)
	found := program.HostLaunches()
	defer l.noteUnread(found)
	switch l.format {
	case "json":
		return l.printJSON(list("launches", found.Sites, newSiteJSON), list("unread", found.Unread, newUnreadJSON))
	case "csv":
		return l.printCSV(found.Sites)
	}
	l.printSites(found.Sites)
	return nil
}

func (l *launchesCommand) printSites(sites []code.Site) {
	table := termtable.New(
		termtable.Kernel("KERNEL"),
		termtable.Text("BLOCK"),
		termtable.Text("GRID"),
		termtable.Number("DYN SMEM"),
		termtable.Number("LAUNCHES"),
		termtable.Name("PLACE"),
	)
	all := make([]*code.Site, len(sites))
	for i := range sites {
		all[i] = &sites[i]
	}
	places := placeCellsOf(all)
	for _, site := range all {
		var count string
		if site.Count > 0 {
			count = words.Number(site.Count)
		}
		table.Add(siteKernel(site), sizeCell(site.Block), sizeCell(site.Grid), smemCell(site.DynamicSmem), count,
			places.of(site))
	}
	l.printTable(table)
	l.printf("%s\n", countSites(all))
}

// countSites sums up the sites of host code, or the launches of a recording.
func countSites(sites []*code.Site) string {
	if len(sites) == 0 {
		return "0 launch sites"
	}
	var withOpenBlock []*code.Site
	var recorded int64
	hasOpenCell := false
	for _, site := range sites {
		if !code.IsKnown(site.Block) {
			withOpenBlock = append(withOpenBlock, site)
		}
		recorded += site.Count
		isKnown := code.IsKnown(site.Block) && code.IsKnown(site.Grid) && site.DynamicSmem != code.AtRunTime
		hasOpenCell = hasOpenCell || !isKnown
	}
	isFromHostCode := func(site *code.Site) bool { return site.Count == 0 }
	if !slices.ContainsFunc(sites, isFromHostCode) {
		return fmt.Sprintf("%s, in %s", words.Count(recorded, "launch"), words.Count(len(sites), "configuration"))
	}
	places := countPlaces(sites)
	summary := fmt.Sprintf("%s, %s with a known block",
		words.Count(places, "launch site"), words.Number(places-countPlaces(withOpenBlock)))
	if hasOpenCell {
		summary += "; " + openCell + " is known only at run time"
	}
	return summary
}

func (l *launchesCommand) printCSV(sites []code.Site) error {
	omitted, err := report.LaunchList(l.out, sites)
	if omitted.Sites > 0 {
		l.note("note", fmt.Sprintf("The list leaves out %s whose kernel, block or cluster is known only at run time, "+
			"or that have an axis of 0 or UINT_MAX; --json has them.", words.Count(omitted.Sites, "launch")))
	}
	if omitted.Smem > 0 {
		l.note("note", fmt.Sprintf("In %s, dynamic_smem is known only at run time. It is left empty, "+
			"which --launches reads as 0; fill it in.", words.Count(omitted.Smem, "row")))
	}
	return err
}
