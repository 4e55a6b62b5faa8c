package launchlist

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/occupancy"
)

// A row is one row of a sheet. It keeps the first error of the reads from it, so that a layout can read
// its cells one after another.
type row struct {
	*sheet
	cells []string
	line  int // Where the row starts, counted from 1.
	err   error
}

// keep records err unless an earlier error is recorded.
func (r *row) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

// failf keeps an error about a column's cell.
func (r *row) failf(column, format string, args ...any) {
	r.keep(fmt.Errorf("%s: %s", column, fmt.Sprintf(format, args...)))
}

// text returns a cell, or "" if the row or the sheet lacks it.
func (r *row) text(column string) string {
	key := columnKey(column)
	if r.repeated[key] {
		r.failf(column, "the header has this column twice")
	}
	if i, ok := r.columns[key]; ok && i < len(r.cells) {
		return r.cells[i]
	}
	return ""
}

// require refuses an empty cell in any of the columns that the sheet has.
func (r *row) require(columns ...string) {
	for _, column := range columns {
		if r.has(column) && r.text(column) == "" {
			r.failf(column, "the cell is empty")
		}
	}
}

// isUnits reports whether this is the row of units, which a profiler puts right under its header and
// which names no kernel.
func (r *row) isUnits(nameColumn string) bool {
	return r.rowsSinceHeader == 1 && r.text(nameColumn) == ""
}

// unit returns a column's cell in the row of units, without which a size means nothing. units may be nil.
func (r *row) unit(units *row, column string) string {
	if units == nil {
		r.failf(column, "the row of units under the header is missing")
		return ""
	}
	return units.text(column)
}

// integer reads a cell that holds a whole number. An empty cell gives ifEmpty.
func (r *row) integer(column string, ifEmpty int64) int64 {
	text := r.text(column)
	if text == "" {
		return ifEmpty
	}
	return r.parseInteger(column, text)
}

var (
	// groupedNumber has a separator between its thousands, as "65,536", "65.536" and "65 536" have.
	groupedNumber = regexp.MustCompile(
		`^\d{1,3}((,\d{3})+|(\.\d{3})+|( \d{3})+|('\d{3})+|(\x{202f}\d{3})+|(_\d{3})+)$`)
	// zeroFraction ends "32.0" or "32,00". Three zeros are left out, since they may be thousands.
	zeroFraction = regexp.MustCompile(`[.,](0|00|0000+)$`)
	// threeZeros is a number such as "1.000", which is one or a thousand.
	threeZeros = regexp.MustCompile(`^\d{1,3}[.,]000$`)
	// scientific is a number such as "1.02E+03".
	scientific = regexp.MustCompile(`^[\d.,]+[eE]\+?\d+$`)
)

// parseInteger reads a whole number that is not negative, in any locale's spelling.
func (r *row) parseInteger(column, text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		r.refuseAmbiguous(column, text)
		// A leading apostrophe makes a spreadsheet keep a number as text.
		digits := zeroFraction.ReplaceAllString(strings.TrimPrefix(text, "'"), "")
		n, err = strconv.ParseInt(ungroup(digits), 10, 64)
	}
	switch {
	case errors.Is(err, strconv.ErrRange):
		r.failf(column, "%.30q is too large", text)
	case err != nil:
		r.failf(column, "%.30q is not a whole number", text)
	case n < 0:
		r.failf(column, "%d is negative", n)
	}
	return n
}

// refuseAmbiguous refuses a spelling that does not tell which number the author meant.
func (r *row) refuseAmbiguous(column, text string) {
	// A point may always be a decimal one. A comma may be where semicolons separate the cells.
	mayBeFraction := strings.Contains(text, ".") || r.separator == ';'
	if mayBeFraction && threeZeros.MatchString(text) {
		r.failf(column, "%q could mean two numbers; write it with digits only", text)
	}
	if scientific.MatchString(text) {
		r.failf(column, "%.30q may have been rounded by a spreadsheet; format the column as plain numbers", text)
	}
}

// ungroup drops the separators between a number's thousands. Any other text comes back as it is.
func ungroup(text string) string {
	if !groupedNumber.MatchString(text) {
		return text
	}
	return strings.Map(func(c rune) rune {
		if c < '0' || c > '9' {
			return -1
		}
		return c
	}, text)
}

// flag reads a cell that says yes or no. An empty cell says no.
func (r *row) flag(column string) bool {
	text := r.text(column)
	switch strings.ToLower(zeroFraction.ReplaceAllString(text, "")) {
	case "1", "true", "yes", "y", "on":
		return true
	case "", "0", "false", "no", "n", "off":
		return false
	}
	r.failf(column, "%.30q is not 0 or 1", text)
	return false
}

// dim3 reads the columns prefix+"x", "y" and "z", each 1 by default.
func (r *row) dim3(prefix string) occupancy.Dim3 {
	return occupancy.Dim3{r.integer(prefix+"x", 1), r.integer(prefix+"y", 1), r.integer(prefix+"z", 1)}
}
