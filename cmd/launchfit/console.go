package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/atomicfile"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/termtable"
	"github.com/launchfit/launchfit/occupancy"
)

// A console is the program's three streams. Errors in writing to out surface when run flushes it.
type console struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	out            *bufio.Writer // Buffers stdout.
	json           bool

	said map[string]bool
}

func (c *console) addJSONFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&c.json, "json", false, "print JSON")
}

func (c *console) onTerminal() bool { return isTerminal(c.stdout) }

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

func (c *console) printf(format string, args ...any) { fmt.Fprintf(c.out, format, args...) }

func (c *console) printTable(t *termtable.Table) { c.printf("%s", t.Render(termtable.Width(c.stdout))) }

// note writes to standard error, after the results so far.
func (c *console) note(label, text string) {
	_ = c.out.Flush() // The writer keeps its error for the last flush.
	lines := strings.Split(strings.TrimSpace(text), "\n")
	for i, line := range lines {
		lines[i] = words.Printable(strings.ReplaceAll(line, "\t", "  "))
	}
	fmt.Fprintf(c.stderr, "%s: %s\n", label, strings.Join(lines, "\n"))
}

// noteOnce is note for sentences that many results share.
func (c *console) noteOnce(label string, sentences ...string) {
	for _, s := range sentences {
		if !c.said[s] {
			if c.said == nil {
				c.said = map[string]bool{}
			}
			c.said[s] = true
			c.note(label, s)
		}
	}
}

// warn folds warnings that differ only in the subject before their colon. JSON has them all.
func (c *console) warn(warnings ...string) {
	const mostNamed = 3
	subjects := map[string][]string{}
	for _, w := range warnings {
		subject, rest, _ := strings.Cut(w, ": ")
		subjects[rest] = append(subjects[rest], subject)
	}
	for _, w := range warnings {
		if _, rest, ok := strings.Cut(w, ": "); ok && len(subjects[rest]) > mostNamed {
			w = fmt.Sprintf("%s and %d more: %s", strings.Join(subjects[rest][:mostNamed], ", "), len(subjects[rest])-mostNamed, rest)
		}
		c.noteOnce("warning", w)
	}
}

func (c *console) assume(assumptions ...string) { c.noteOnce("note", assumptions...) }

// diagnostic lays out a headline with its reason and ranked fixes.
func diagnostic(headline string, d occupancy.Diagnosis) string {
	if d.Error != "" {
		headline += ": " + d.Error
	}
	lines := []string{headline, "  " + d.Reason}
	for i, fix := range d.Fixes {
		if i == 0 {
			lines = append(lines, "  fix: "+fix)
		} else {
			lines = append(lines, "  or:  "+fix)
		}
	}
	for i, line := range lines {
		lines[i] = words.Printable(line)
	}
	return strings.Join(lines, "\n") + "\n\n"
}

func launchHeadline(kernel string, verdict occupancy.Verdict, d *devices.Device) string {
	if verdict == occupancy.Fails {
		return fmt.Sprintf("%s fails on %s", kernel, d)
	}
	return fmt.Sprintf("%s may fail on %s", kernel, d)
}

// shortName is a kernel's name for tables and headlines.
func shortName(name string) string { return cmp.Or(symbol.Short(name), "(unnamed)") }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

// dimCell is a table's cell for a size that may be absent.
func dimCell(d occupancy.Dim3) string {
	if d.IsZero() {
		return ""
	}
	return d.String()
}

// nonZero is a table's cell for a figure that is only worth showing if there is any.
func nonZero[T int | int64](n T) string {
	if n <= 0 {
		return ""
	}
	return fmt.Sprint(n)
}

func rangeCell(r occupancy.Range) string {
	if r.Exact() {
		return fmt.Sprint(r.Min)
	}
	return fmt.Sprintf("%d-%d", r.Min, r.Max)
}

func (c *console) writePage(path string, render func() ([]byte, error)) error {
	page, err := render()
	if err == nil && path == "-" {
		return errors.New("- is no name for a page; give a file")
	}
	if err == nil {
		err = atomicfile.Write(path, page)
	}
	if err == nil {
		c.note("wrote", path)
	}
	return err
}
