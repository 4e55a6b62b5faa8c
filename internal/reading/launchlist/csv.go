package launchlist

import (
	"errors"
	"fmt"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/textfile"
)

// maxColumns is twice what a spreadsheet has, and several times Nsight Compute's metrics.
const maxColumns = 1 << 15

var (
	errOpenQuote    = errors.New("a quote is opened and never closed, or is closed in the middle of a cell")
	errTooManyCells = fmt.Errorf("the row has more than the limit of %d cells", maxColumns)
)

// A csvRecord is a row of CSV, read a line at a time. Unlike encoding/csv, it takes spaces around quotes
// and inch marks in cells, yet never lets a stray quote swallow the rows after it.
type csvRecord struct {
	cells []string
	// inQuotes says that a cell in quotes goes on in the next line. quoted is its text so far.
	inQuotes bool
	quoted   []byte
}

// addLine appends a line's cells. The record is complete unless it is then inQuotes.
func (r *csvRecord) addLine(line string, separator rune) error {
	separatorText := string(separator)
	padding := " \t"
	if separator == '\t' {
		padding = " "
	}
	for {
		if len(r.cells) == maxColumns {
			return errTooManyCells
		}
		spansLines := r.inQuotes
		if !spansLines {
			line, r.inQuotes = strings.CutPrefix(strings.TrimLeft(line, padding), `"`)
		}
		if r.inQuotes {
			line = r.readQuoted(line)
			if len(r.quoted) > textfile.MaxLine {
				return errOpenQuote
			}
			if r.inQuotes {
				return nil
			}
		}
		unquoted, rest, hasMore := strings.Cut(line, separatorText)
		// Text right after the closing quote shows that a stray quote has paired with one of a later row.
		if spansLines && strings.TrimSpace(unquoted) != "" {
			return errOpenQuote
		}
		r.cells = append(r.cells, strings.TrimSpace(string(r.quoted)+unquoted))
		r.quoted = r.quoted[:0]
		if !hasMore {
			return nil
		}
		line = rest
	}
}

// readQuoted reads up to the closing quote, or else the whole line, and returns the rest.
func (r *csvRecord) readQuoted(line string) string {
	for {
		text, rest, found := strings.Cut(line, `"`)
		r.quoted = append(r.quoted, text...)
		if !found {
			r.quoted = append(r.quoted, '\n')
			return ""
		}
		// Two quotes in a row stand for one.
		rest, doubled := strings.CutPrefix(rest, `"`)
		if !doubled {
			r.inQuotes = false
			return rest
		}
		r.quoted = append(r.quoted, '"')
		line = rest
	}
}
