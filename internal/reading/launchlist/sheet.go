package launchlist

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/occupancy"
)

// A sheet is a table with a header row, as spreadsheets and profilers save one.
type sheet struct {
	header  []string
	columns map[string]int // By columnKey.
	// repeated holds the keys of columns that the header has twice.
	repeated  map[string]bool
	separator rune
	// rows counts the rows since the header, or since its last repeat.
	rows int
}

// columnKey is equal for headers that differ in case, spacing and punctuation.
func columnKey(header string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
}

func newSheet(header []string, separator rune) *sheet {
	s := &sheet{header: header, separator: separator, columns: map[string]int{}, repeated: map[string]bool{}}
	for i, name := range header {
		key := columnKey(name)
		_, s.repeated[key] = s.columns[key]
		s.columns[key] = i
	}
	return s
}

func (s *sheet) has(columns ...string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool {
		_, ok := s.columns[columnKey(name)]
		return !ok
	})
}

// readSheet gives preamble the lines before a row that accept takes for a header, and each later row
// to the function that accept returned. It reports whether there was a header.
func readSheet(file string, r io.Reader, preamble func(int, string) error, accept func(*sheet) func(*row)) (bool, error) {
	var (
		s       *sheet
		visit   func(*row)
		pending record // It outlasts a line where a cell in quotes holds a line break.
		start   int
	)
	err := textfile.Lines(file, r, func(number int, line string) error {
		if s == nil {
			var err error
			if s, visit, err = findHeader(line, accept); err != nil {
				return err
			}
			return preamble(number, line)
		}
		if !pending.open {
			if start, pending = number, (record{}); s.isRemark(line) {
				return nil
			}
		}
		if err := pending.add(line, s.separator); err != nil || pending.open {
			return err
		}
		return s.visitRow(pending.cells, start, visit)
	})
	if pending.open && (err == nil || errors.Is(err, errOpenQuote)) {
		err = &textfile.Error{File: file, Line: start, Err: errOpenQuote}
	}
	return s != nil, err
}

// isRemark reports whether a line is a comment, a profiler's message or a Markdown fence.
func (s *sheet) isRemark(line string) bool {
	// Under a first column such as "No.", "#12" starts a row.
	numbered := len(line) > 1 && unicode.IsDigit(rune(line[1])) && strings.ContainsRune(line, s.separator)
	return strings.HasPrefix(line, "#") && !numbered || strings.HasPrefix(line, "==") || strings.HasPrefix(line, "```")
}

func findHeader(line string, accept func(*sheet) func(*row)) (*sheet, func(*row), error) {
	for _, separator := range ",;\t|" {
		var header record
		if err := header.add(line, separator); (err == nil || errors.Is(err, errTooManyCells)) && len(header.cells) > 1 {
			s := newSheet(header.cells, separator)
			if visit := accept(s); visit != nil {
				return s, visit, err
			}
		}
	}
	return nil, nil, nil
}

func (s *sheet) visitRow(cells []string, line int, visit func(*row)) error {
	// Empty rows, the rule under a Markdown header and the header of a second, appended file say nothing.
	for len(cells) > 0 && strings.Trim(cells[len(cells)-1], "-: ") == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 {
		return nil
	}
	if len(cells) > 1 && len(cells) <= len(s.header) && slices.Equal(cells, s.header[:len(cells)]) {
		s.rows = 0
		return nil
	}
	s.rows++
	if len(cells) > len(s.header) {
		return fmt.Errorf("the row has %d cells and the header %d; a cell that holds %q needs double quotes around it",
			len(cells), len(s.header), s.separator)
	}
	r := row{sheet: s, cells: cells, line: line}
	visit(&r)
	return r.err
}

// A row keeps the first error of the reads from it.
type row struct {
	*sheet
	cells []string
	line  int
	err   error
}

func (r *row) failf(column, format string, args ...any) {
	r.keep(fmt.Errorf("%s: %s", column, fmt.Sprintf(format, args...)))
}

func (r *row) keep(err error) {
	if r.err == nil {
		r.err = err
	}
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

// need refuses an empty cell in any of the columns that the sheet has.
func (r *row) need(columns ...string) {
	for _, column := range columns {
		if r.has(column) && r.text(column) == "" {
			r.failf(column, "the cell is empty")
		}
	}
}

// isUnits reports whether the row is the nameless one that a profiler puts under its header.
func (r *row) isUnits(nameColumn string) bool { return r.rows == 1 && r.text(nameColumn) == "" }

var (
	groupedNumber = regexp.MustCompile(`^\d{1,3}((,\d{3})+|(\.\d{3})+|( \d{3})+|('\d{3})+|(\x{202f}\d{3})+|(_\d{3})+)$`)
	zeroFraction  = regexp.MustCompile(`[.,](0|00|0000+)$`)
	thousandOrOne = regexp.MustCompile(`^\d{1,3}[.,]000$`)
	exponent      = regexp.MustCompile(`^[\d.,]+[eE]\+?\d+$`)
)

// whole reads a cell that holds a whole number in any locale's spelling. An empty one gives absent.
func (r *row) whole(column string, absent int64) int64 {
	text := r.text(column)
	if text == "" {
		return absent
	}
	return r.parseWhole(column, text)
}

func (r *row) parseWhole(column, text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if errors.Is(err, strconv.ErrSyntax) {
		digits := zeroFraction.ReplaceAllString(strings.TrimPrefix(text, "'"), "")
		if thousandOrOne.MatchString(text) && (r.separator == ';' || strings.Contains(text, ".")) {
			r.failf(column, "%q could mean two numbers; write it with digits only", text)
		}
		if groupedNumber.MatchString(digits) {
			digits = columnKey(digits)
		}
		n, err = strconv.ParseInt(digits, 10, 64)
		if exponent.MatchString(text) {
			r.failf(column, "%.30q may have been rounded by a spreadsheet; format the column as plain numbers", text)
		}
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

func (r *row) flag(column string) bool {
	switch text := r.text(column); strings.ToLower(zeroFraction.ReplaceAllString(text, "")) {
	case "", "0", "false", "no", "n", "off":
	case "1", "true", "yes", "y", "on":
		return true
	default:
		r.failf(column, "%.30q is not 0 or 1", text)
	}
	return false
}

// dim reads the columns prefix+"x", "y" and "z", each 1 by default.
func (r *row) dim(prefix string) occupancy.Dim3 {
	return occupancy.Dim3{r.whole(prefix+"x", 1), r.whole(prefix+"y", 1), r.whole(prefix+"z", 1)}
}
