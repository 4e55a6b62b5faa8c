package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/tuner"
)

var markdownEscapes = strings.NewReplacer(
	`\`, `\\`,
	"`", "\\`",
	"*", `\*`,
	"_", `\_`,
	"[", `\[`,
	"]", `\]`,
	"|", `\|`,
	"~", `\~`,
	"$", `\$`,
	"&", "&amp;",
	"<", "&lt;",
	">", "&gt;",
)

func escapeMarkdown(s string) string { return markdownEscapes.Replace(words.Printable(s)) }

// Markdown returns a comparison as a table, after its failures.
func Markdown(c *tuner.Comparison) string {
	var b strings.Builder
	for _, f := range c.Failures {
		firstFix := cmp.Or(f.Fixes...)
		fmt.Fprintf(&b, "**%s**: %s. Fix: %s.\n\n",
			escapeMarkdown(f.Headline()), escapeMarkdown(f.Reason), escapeMarkdown(firstFix))
	}

	b.WriteString("| kernel |")
	for _, d := range c.Devices {
		fmt.Fprintf(&b, " %s |", escapeMarkdown(d.String()))
	}
	b.WriteString(" on all |\n")
	fmt.Fprintf(&b, "|%s\n", strings.Repeat("---|", len(c.Devices)+2))

	var assumptions words.Set
	for _, row := range c.Rows {
		fmt.Fprintf(&b, "| %s |", markdownName(row))
		for _, cell := range row.Cells {
			fmt.Fprintf(&b, " %s |", Summarise(cell))
			if cell.Pick != nil {
				assumptions.Add(cell.Pick.Assumptions...)
			}
		}
		fmt.Fprintf(&b, " %s |\n", CommonBlock(row))
	}

	b.WriteString("\nEach cell: block, occupancy (its limiting resource), most threads in a block.\n")
	for _, sentence := range assumptions {
		fmt.Fprintf(&b, "\n%s\n", escapeMarkdown(sentence))
	}
	return b.String()
}

// markdownName returns the first cell of a row, which also says if the kernel has no rule.
func markdownName(row tuner.Row) string {
	name := escapeMarkdown(symbol.Short(row.Name))
	for _, cell := range row.Cells {
		if cell.Pick != nil && cell.Pick.Basis == tuner.Assumed {
			return name + " (no rule)"
		}
	}
	return name
}
