// Package report writes comparisons and timings for people to read: as Markdown, CSV, and
// self-contained HTML pages with SVG charts.
package report

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A Summary is a cell of a comparison as text. Fields that do not apply are empty.
type Summary struct {
	// Verdict is "ok", "limits" where there is no pick, "fails", or "absent".
	Verdict                               string
	Block, Occupancy, Limiter, MaxThreads string
}

// Summarise words one cell.
func Summarise(c tuner.Cell) Summary {
	switch p, f := c.Pick, c.Failure; {
	case f != nil && f.Kernel != nil:
		return Summary{Verdict: "fails", Block: "fails", MaxThreads: strconv.Itoa(occupancy.MaxThreads(&f.Device.Arch, f.Kernel).Min)}
	case f != nil && f.Name == "":
		return Summary{Verdict: "fails", Block: "no code"}
	case f != nil:
		return Summary{Verdict: "fails", Block: "fails"}
	case p == nil:
		return Summary{Verdict: "absent", Block: "no code"}
	case p.Block.IsZero():
		return Summary{Verdict: "limits", Block: "-", MaxThreads: strconv.Itoa(p.MaxThreads)}
	default:
		return Summary{"ok", p.Block.String(), fmt.Sprintf("%.0f%%", 100*p.Occupancy), p.Limiter.String(), strconv.Itoa(p.MaxThreads)}
	}
}

var abbreviations = strings.NewReplacer("registers", "regs", "shared memory", "smem")

func (s Summary) String() string {
	text := s.Block
	if s.Occupancy != "" {
		text += fmt.Sprintf(" %s (%s)", s.Occupancy, abbreviations.Replace(s.Limiter))
	}
	if s.MaxThreads != "" {
		text += " ≤" + s.MaxThreads
	}
	return text
}

// CommonBlock words the block that suits every device of a row.
func CommonBlock(r tuner.Row) string {
	if r.Common.IsZero() {
		return "-"
	}
	return r.Common.String()
}

var markdownSpecials = strings.NewReplacer(`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"&", "&amp;", "<", "&lt;", ">", "&gt;")

// Markdown returns a comparison as a table, after its failures.
func Markdown(c *tuner.Comparison) string {
	var b strings.Builder
	escape := func(s string) string { return markdownSpecials.Replace(words.Printable(s)) }
	for _, f := range c.Failures {
		fmt.Fprintf(&b, "**%s**: %s. Fix: %s.\n\n", escape(f.Headline()), escape(f.Reason), escape(cmp.Or(f.Fixes...)))
	}
	b.WriteString("| kernel |")
	for _, d := range c.Devices {
		fmt.Fprintf(&b, " %s |", escape(d.String()))
	}
	fmt.Fprintf(&b, " on all |\n|%s\n", strings.Repeat("---|", len(c.Devices)+2))
	const noRule = " (no rule)"
	var assumptions words.Set
	for _, r := range c.Rows {
		name := escape(symbol.Short(r.Name))
		for _, cell := range r.Cells {
			if cell.Pick != nil {
				if assumptions.Add(cell.Pick.Assumptions...); cell.Pick.Basis == tuner.Assumed && !strings.HasSuffix(name, noRule) {
					name += noRule
				}
			}
		}
		fmt.Fprintf(&b, "| %s |", name)
		for _, cell := range r.Cells {
			fmt.Fprintf(&b, " %s |", Summarise(cell))
		}
		fmt.Fprintf(&b, " %s |\n", CommonBlock(r))
	}
	b.WriteString("\nEach cell: block, occupancy (its limiting resource), most threads in a block.\n")
	for _, sentence := range assumptions {
		fmt.Fprintf(&b, "\n%s\n", escape(sentence))
	}
	return b.String()
}

// CSV writes a comparison with a row for each kernel and device.
func CSV(out io.Writer, c *tuner.Comparison) error {
	// A spreadsheet would run a name that starts like a formula.
	text := func(s string) string {
		if s = words.Printable(s); s != "" && strings.ContainsRune("=+-@", rune(strings.TrimLeft(s+".", " ")[0])) {
			return "'" + s
		}
		return s
	}
	axes := func(d occupancy.Dim3) []string {
		if d.IsZero() {
			return []string{"", "", ""}
		}
		return strings.Fields(fmt.Sprint(d[0], d[1], d[2]))
	}
	rows := [][]string{strings.Fields("kernel device arch verdict block_x block_y block_z occupancy max_threads limiter basis error common_x common_y common_z")}
	for _, r := range c.Rows {
		for i, cell := range r.Cells {
			s := Summarise(cell)
			var block occupancy.Dim3
			var share, basis, failure string
			if p := cell.Pick; p != nil {
				if block, basis = p.Block, string(p.Basis); !block.IsZero() {
					share = fmt.Sprintf("%.4g", p.Occupancy)
				}
			} else if cell.Failure != nil {
				failure = cell.Failure.Error
			}
			row := append([]string{text(r.Name), text(c.Devices[i].ID), c.Devices[i].CC.String(), s.Verdict}, axes(block)...)
			rows = append(rows, append(append(row, share, s.MaxThreads, s.Limiter, basis, failure), axes(r.Common)...))
		}
	}
	return csv.NewWriter(out).WriteAll(rows)
}
