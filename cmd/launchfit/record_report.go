package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/gpu/record"
	"github.com/launchfit/launchfit/internal/output/names"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// report sums a recording up. Standard output is the program's, so all of it goes to standard error.
func (r *recordCommand) report(result *record.Result) error {
	c := &console{stdout: r.stderr, out: bufio.NewWriter(r.stderr), stderr: r.stderr}
	defer func() { _ = c.out.Flush() }() // There is nowhere else to say that it failed.
	made := result.Recording
	c.printf("\n")
	c.printKernelsByTime(made)
	c.warn(made.Gaps()...)
	c.warnOfRefusals(made)
	if result.Err != nil {
		return result.Err
	}

	var verdict error
	if shown := r.options.As; shown != nil {
		verdict = c.judgeRecording(made, *shown)
	}
	if !r.options.LaunchesOnly {
		c.noteMissingSnapshots(made)
	}
	r.noteWritten(c, result)
	return verdict
}

func (c *console) printKernelsByTime(r *recording.Recording) {
	const mostRows = 10
	var launches int64
	total := 0.0
	for _, k := range r.Kernels {
		launches += k.Count()
		total += k.TotalTime()
	}
	c.printf("%s of %s on %s\n",
		words.Count(launches, "launch"), words.Count(len(r.Kernels), "kernel"), words.Printable(r.GPU))

	table := termtable.New(
		termtable.Name("KERNEL"),
		termtable.Number("SHARE"),
		termtable.Number("GPU TIME"),
		termtable.Number("LAUNCHES"),
		termtable.Text("BLOCK"),
	)
	byTime := r.ByTime()
	// Instances are not folded here, because each has its own share of the time.
	var kernels []names.Kernel
	for _, k := range byTime[:min(len(byTime), mostRows)] {
		kernels = append(kernels, names.Kernel{Name: symbol.NameOf(k.Symbol), Symbol: k.Symbol})
	}
	for i, name := range names.Whole(kernels) {
		k := byTime[i]
		share, spent := "-", "-"
		if k.TotalTime() > 0 {
			share = shareCell(k.TotalTime() / total)
			spent = durationCell(k.TotalTime())
		}
		table.Add(name, share, spent, words.Number(k.Count()), blocksCell(k))
	}
	c.printTable(table)
	if rest := len(byTime) - mostRows; rest > 0 {
		c.printf("and %s; launchfit launches %s lists the program's own\n",
			words.Count(rest, "more kernel"), words.Printable(r.Dir))
	}
	c.printf("Times are estimated from a few launches of each kind.\n")
	if untimed := r.Untimed(); untimed > 0 {
		c.printf("Times and shares leave out %s of the %s: those in graphs are not timed, nor any that had not "+
			"ended when the program did.\n", words.Number(untimed), words.Count(launches, "launch"))
	}
}

func recordedName(k *recording.Kernel) string { return shortName(symbol.NameOf(k.Symbol)) }

// shareCell writes a share above 0 as a percentage that is not 0.
func shareCell(share float64) string {
	if share < 0.01 {
		return "<1%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// durationCell writes microseconds with two or three digits.
func durationCell(microseconds float64) string {
	const mostDigits = 1000
	duration := time.Duration(microseconds * float64(time.Microsecond))
	unit := time.Duration(1)
	for duration/unit >= mostDigits {
		unit *= 10
	}
	return duration.Round(unit).String()
}

func blocksCell(k *recording.Kernel) string {
	const mostBlocks = 3
	var blocks words.Set
	for _, l := range k.Launches {
		blocks.Add(l.Block.String())
		if len(blocks) > mostBlocks {
			return strings.Join(blocks[:mostBlocks], ", ") + ", ..."
		}
	}
	return strings.Join(blocks, ", ")
}

// warnOfRefusals names the launches that failed on this very GPU, which a program that checks no errors never learns.
func (c *console) warnOfRefusals(r *recording.Recording) {
	for _, k := range r.Kernels {
		if i := slices.IndexFunc(k.Launches, func(l *recording.Launch) bool { return l.Refused > 0 }); i >= 0 {
			c.warn(fmt.Sprintf("the driver of %s refused to launch %s with the block %s and the grid %s",
				r.GPU, recordedName(k), k.Launches[i].Block, k.Launches[i].Grid))
		}
	}
}

// noteMissingSnapshots names the kernels without a snapshot, once for each reason.
func (c *console) noteMissingSnapshots(r *recording.Recording) {
	const mostNamed = 3
	var reasons words.Set
	namesByReason := map[string][]string{}
	for _, k := range r.ByTime() {
		if k.Snapshot == nil {
			reasons.Add(k.NoSnapshot)
			namesByReason[k.NoSnapshot] = append(namesByReason[k.NoSnapshot], briefName(k))
		}
	}
	for _, reason := range reasons {
		lacking := namesByReason[reason]
		if len(lacking) == 1 {
			c.note("note", fmt.Sprintf("No snapshot of %s: %s.", lacking[0], reason))
			continue
		}
		c.note("note", fmt.Sprintf("No snapshot of %s (%s). For each, %s.",
			words.Count(len(lacking), "kernel"), words.Some(lacking, mostNamed), reason))
	}
}

// briefName is recordedName, cut to fit a list. The kernels of libraries have long names even without templates.
func briefName(k *recording.Kernel) string {
	const mostCharacters = 40
	name := []rune(recordedName(k))
	if len(name) > mostCharacters {
		return string(name[:mostCharacters-1]) + "…"
	}
	return string(name)
}

func (r *recordCommand) noteWritten(c *console, result *record.Result) {
	made := result.Recording
	snapshots := 0
	for _, k := range made.Kernels {
		if k.Snapshot != nil {
			snapshots++
		}
	}
	if result.KeptEarlier {
		c.note("note", fmt.Sprintf("The earlier recording stays in %s, since %s.", r.options.Dir, made.Unfinished))
	}
	if snapshots == 0 {
		c.note("wrote", fmt.Sprintf("%s; next: launchfit check %[1]s -d DEVICE", made.Dir))
		return
	}
	c.note("wrote", fmt.Sprintf("%s, with %s of the program's data in %s; next: launchfit bench --recording %[1]s",
		made.Dir, humanize.IBytes(uint64(result.Size)), words.Count(snapshots, "snapshot")))
}

// judgeRecording prints what check would find wrong with a recording on a device. It returns a failure if that fails.
func (c *console) judgeRecording(r *recording.Recording, d devices.Device) error {
	launches, err := input.ReadLaunches(r.Dir, nil)
	if err != nil {
		return err
	}
	program, err := input.FromProfile(launches)
	if len(r.OwnCode()) > 0 {
		program, err = input.Read([]string{r.Dir}, input.Options{Devices: []devices.Device{d}, FiguresOnly: true})
	}
	if err != nil {
		return err
	}
	matched, err := plan.New(&config.File{}, program)
	if err != nil {
		return err
	}
	report, err := check.Run(matched, []devices.Device{d}, check.Options{
		Listed: launches,
		WithPTX: func(symbols []string) (*input.Program, error) {
			return input.Read([]string{r.Dir}, input.Options{Devices: []devices.Device{d}, AnalyseOnly: symbols})
		},
	})
	if err != nil {
		return err
	}

	c.printf("\n")
	checker := &checkCommand{console: c}
	checker.printDiagnostics(report.Devices)
	c.printf("%s: %s\n", words.Printable(d.String()), launchSummary(report.Launches(), "distinct launch"))
	checker.noteAssumptions(report)
	if slices.ContainsFunc(report.Launches(), func(l *check.Launch) bool { return l.Verdict == occupancy.Fails }) {
		return failure("")
	}
	return nil
}
