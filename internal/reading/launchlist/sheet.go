package launchlist

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/launchfit/launchfit/internal/basics/textfile"
)

// A sheet is a table with a header row, as spreadsheets and profilers save one.
type sheet struct {
	header  []string
	columns map[string]int // The index of each column, by its columnKey.
	// repeated holds the keys of columns that the header has twice.
	repeated  map[string]bool
	separator rune
	// rowsSinceHeader counts the rows since the header, or since its last repeat.
	rowsSinceHeader int
	// layout reads each row.
	layout layout
}

// A layout turns the rows of one kind of sheet into launches. It leaves its errors in the row.
type layout func(*row)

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
		if _, seen := s.columns[key]; seen {
			s.repeated[key] = true
		}
		s.columns[key] = i
	}
	return s
}

// has reports whether the sheet has all of the columns.
func (s *sheet) has(columns ...string) bool {
	for _, name := range columns {
		if _, ok := s.columns[columnKey(name)]; !ok {
			return false
		}
	}
	return true
}

// readSheet looks for the header, which is the first line for which layoutFor returns a layout. The lines
// up to and including it go to preamble, and the rows after it to that layout.
func readSheet(
	file string, r io.Reader, preamble func(number int, line string) error, layoutFor func(*sheet) layout,
) (hasHeader bool, err error) {
	var (
		s          *sheet
		record     csvRecord // It outlasts a line where a cell in quotes holds a line break.
		recordLine int       // Where record starts.
	)
	err = textfile.Lines(file, r, func(number int, line string) error {
		if s == nil {
			var err error
			s, err = parseHeader(line, layoutFor)
			if err != nil {
				return err
			}
			return preamble(number, line)
		}
		if !record.inQuotes {
			if s.isComment(line) {
				return nil
			}
			record = csvRecord{}
			recordLine = number
		}
		if err := record.addLine(line, s.separator); err != nil {
			return err
		}
		if record.inQuotes {
			return nil
		}
		return s.readRow(record.cells, recordLine)
	})
	// The fault of an open quote is at the line that opened it, not at the one where it was noticed.
	endsInQuotes := err == nil && record.inQuotes
	if endsInQuotes || errors.Is(err, errOpenQuote) {
		err = &textfile.Error{File: file, Line: recordLine, Err: errOpenQuote}
	}
	return s != nil, err
}

// separators are those of CSV in English and in other locales, of TSV, and of a Markdown table.
const separators = ",;\t|"

// parseHeader returns the sheet that a line is the header of, or nil if it is none with any separator.
func parseHeader(line string, layoutFor func(*sheet) layout) (*sheet, error) {
	for _, separator := range separators {
		var header csvRecord
		err := header.addLine(line, separator)
		// Too many cells are an error only if the line turns out to be a header.
		usable := err == nil || errors.Is(err, errTooManyCells)
		if !usable || len(header.cells) < 2 {
			continue
		}
		s := newSheet(header.cells, separator)
		s.layout = layoutFor(s)
		if s.layout != nil {
			return s, err
		}
	}
	return nil, nil
}

// isComment reports whether a line is a comment, a profiler's "==" message or a Markdown fence.
func (s *sheet) isComment(line string) bool {
	if strings.HasPrefix(line, "#") {
		// Under a first column such as "No.", "#12" starts a row.
		isNumberedRow := len(line) > 1 && unicode.IsDigit(rune(line[1])) && strings.ContainsRune(line, s.separator)
		return !isNumberedRow
	}
	return strings.HasPrefix(line, "==") || strings.HasPrefix(line, "```")
}

// readRow gives a row to the layout, unless it holds no data.
func (s *sheet) readRow(cells []string, line int) error {
	// This leaves nothing of an empty row, nor of the rule under a Markdown header.
	for len(cells) > 0 && strings.Trim(cells[len(cells)-1], "-: ") == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) == 0 {
		return nil
	}
	if len(cells) > len(s.header) {
		return fmt.Errorf("the row has %d cells and the header %d; a cell that holds %q needs double quotes around it",
			len(cells), len(s.header), s.separator)
	}
	// A second file that is appended to the first repeats the header.
	if len(cells) > 1 && slices.Equal(cells, s.header[:len(cells)]) {
		s.rowsSinceHeader = 0
		return nil
	}
	s.rowsSinceHeader++
	r := row{sheet: s, cells: cells, line: line}
	s.layout(&r)
	return r.err
}
