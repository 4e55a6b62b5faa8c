// Package termtable lays out tables that fit a terminal.
package termtable

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
	"golang.org/x/term"

	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/names"
)

// These widths are in terminal columns.
const (
	// pipeWidth is used where the output is not a terminal.
	pipeWidth = 120
	// gap separates the table's columns.
	gap = 2
	// Columns are dropped rather than cut a name below comfortableName. If that is not enough, it is
	// cut as far as shortestName.
	comfortableName = 36
	shortestName    = 12
)

// A Column says how its cells are aligned, and how it gives way in a narrow terminal.
type Column struct {
	title      string
	alignRight bool
	// shrinks is true if its cells are names, which may be shortened.
	shrinks bool
	// folds is true if rows that differ only in the template arguments of this column become one.
	folds bool
	// optional is true if the whole column may be dropped.
	optional bool
}

// Text is a column that is always shown whole.
func Text(title string) Column { return Column{title: title} }

// Number is Text aligned to the right.
func Number(title string) Column { return Column{title: title, alignRight: true} }

// Name is a column of whole names, which the table shortens. Different names never read the same.
func Name(title string) Column { return Column{title: title, shrinks: true} }

// ExtraName is a Name that may be dropped like an Extra.
func ExtraName(title string) Column { return Column{title: title, shrinks: true, optional: true} }

// Kernel is a Name whose cells may also be a [names.Kernel]. A template's instances that agree in the other
// columns share a row. A table has at most one such column.
func Kernel(title string) Column { return Column{title: title, shrinks: true, folds: true} }

// Extra is a column that may be dropped. The rightmost goes first.
func Extra(title string) Column { return Column{title: title, optional: true} }

// ExtraNumber is a Number that may be dropped like an Extra.
func ExtraNumber(title string) Column { return Column{title: title, alignRight: true, optional: true} }

// A Table collects rows.
type Table struct {
	columns []Column
	rows    [][]string
	// kernels has each row's cell of the Kernel column, if there is one.
	kernels []names.Kernel
	// mostRows is 0 if all the rows are shown.
	mostRows int
}

// New returns an empty table.
func New(columns ...Column) *Table { return &Table{columns: columns} }

// Add appends a row, with a cell for each column.
func (t *Table) Add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if t.columns[i].folds {
			t.kernels = append(t.kernels, kernelOf(cell))
		} else {
			row[i] = words.Printable(fmt.Sprint(cell))
		}
	}
	t.rows = append(t.rows, row)
}

// ShowAtMost makes the table count the rows beyond the first n, and not show them.
func (t *Table) ShowAtMost(n int) { t.mostRows = n }

// Width returns the columns of the terminal that w is, or a usual width for a pipe. COLUMNS overrides both.
func Width(w io.Writer) int {
	if n, err := strconv.Atoi(os.Getenv("COLUMNS")); err == nil && n > 0 {
		return n
	}
	if f, ok := w.(*os.File); ok {
		if n, _, err := term.GetSize(int(f.Fd())); err == nil && n > 0 {
			return n
		}
	}
	return pipeWidth
}

// Render returns the table's lines, or "" if it has no rows. Columns with no content are left out.
func (t *Table) Render(width int) string {
	if len(t.rows) == 0 {
		return ""
	}
	shown := t.folded()
	var footer string
	if left := len(shown.rows) - t.mostRows; t.mostRows > 0 && left > 0 {
		shown.rows = shown.rows[:t.mostRows]
		footer = fmt.Sprintf("and %s more; --json has them all\n", words.Number(left))
	}
	return shown.render(width) + footer
}

func (t *Table) render(width int) string {
	widths := t.fit(width)
	w := table.NewWriter()
	w.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: strings.Repeat(" ", gap)}})
	w.SuppressTrailingSpaces()
	var configs []table.ColumnConfig
	titles := make([]string, len(t.columns))
	for i, c := range t.columns {
		titles[i] = c.title
		if widths[i] == 0 {
			continue
		}
		config := table.ColumnConfig{Number: len(configs) + 1, Align: text.AlignLeft}
		if c.alignRight {
			config.Align = text.AlignRight
		}
		configs = append(configs, config)
	}
	w.SetColumnConfigs(configs)
	for _, cells := range slices.Concat([][]string{titles}, t.shortened(widths)) {
		var row table.Row
		for i, cell := range cells {
			if widths[i] > 0 {
				row = append(row, cell)
			}
		}
		w.AppendRow(row)
	}
	return w.Render() + "\n"
}

// Fits reports whether the columns that cannot be dropped fit a width, with no name cut below comfortableName.
func (t *Table) Fits(width int) bool {
	shown := t.folded()
	total := -gap
	for i, w := range shown.contentWidths() {
		if shown.columns[i].shrinks {
			w = min(w, comfortableName)
		}
		if w > 0 && !shown.columns[i].optional {
			total += w + gap
		}
	}
	return total <= width
}

// DropsColumns reports whether a width leaves no room for some column that has content.
func (t *Table) DropsColumns(width int) bool {
	shown := t.folded()
	fitted := shown.fit(width)
	for i, needed := range shown.contentWidths() {
		if needed > 0 && fitted[i] == 0 {
			return true
		}
	}
	return false
}

// contentWidths returns the width that each column needs, which is 0 for one whose cells are all empty.
func (t *Table) contentWidths() []int {
	widths := make([]int, len(t.columns))
	for _, row := range t.shortened(make([]int, len(t.columns))) {
		for i, cell := range row {
			// Measuring is slow, and no text is wider than its bytes.
			if len(cell) > widths[i] {
				widths[i] = max(widths[i], text.StringWidth(cell), text.StringWidth(t.columns[i].title))
			}
		}
	}
	return widths
}

// fit returns each column's width in a terminal of the given width. It is 0 for a column that is left out.
func (t *Table) fit(width int) []int {
	widths := t.contentWidths()

	// Optional columns are dropped, from the right, until the table would fit with comfortable names.
	trial := slices.Clone(widths)
	t.shrinkNames(trial, comfortableName, width)
	for i, c := range slices.Backward(t.columns) {
		if c.optional && excess(trial, width) > 0 {
			trial[i] = 0
			widths[i] = 0
		}
	}
	// The names then take whatever the remaining columns leave.
	t.shrinkNames(widths, comfortableName, width)
	t.shrinkNames(widths, shortestName, width)
	return widths
}

// shrinkNames narrows the columns of names, from the right, until the table fits the width, but none below floor.
func (t *Table) shrinkNames(widths []int, floor, width int) {
	for i, c := range slices.Backward(t.columns) {
		if c.shrinks && widths[i] > floor {
			widths[i] = max(widths[i]-excess(widths, width), floor)
		}
	}
}

// excess returns by how much columns of the given widths overrun a terminal, or 0 if they fit.
func excess(widths []int, width int) int {
	total := -gap
	for _, w := range widths {
		if w > 0 {
			total += w + gap
		}
	}
	return max(total-width, 0)
}
