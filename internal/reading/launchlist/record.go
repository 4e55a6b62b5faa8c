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

// A record is a row of CSV, read a line at a time. Unlike encoding/csv, it takes spaces around quotes
// and inch marks in cells, yet never lets a stray quote swallow the rows after it.
type record struct {
	cells []string
	// open says that a cell in quotes goes on in the next line. quoted is its text so far.
	open   bool
	quoted []byte
}

func (r *record) add(line string, separator rune) error {
	sep, spaces := string(separator), " \t"
	if separator == '\t' {
		spaces = " "
	}
	for more := true; more; {
		if len(r.cells) == maxColumns {
			return errTooManyCells
		}
		continued := r.open
		if !continued {
			line, r.open = strings.CutPrefix(strings.TrimLeft(line, spaces), `"`)
		}
		if r.open {
			if line = r.readQuoted(line); len(r.quoted) > textfile.MaxLine {
				r.open = true
				return errOpenQuote
			} else if r.open {
				return nil
			}
		}
		var cell string
		if cell, line, more = strings.Cut(line, sep); continued && strings.TrimSpace(cell) != "" {
			r.open = true
			return errOpenQuote
		}
		r.cells, r.quoted = append(r.cells, strings.TrimSpace(string(r.quoted)+cell)), r.quoted[:0]
	}
	return nil
}

// readQuoted reads up to the closing quote, or else the whole line, and returns the rest.
func (r *record) readQuoted(line string) string {
	for {
		text, rest, found := strings.Cut(line, `"`)
		r.quoted = append(r.quoted, text...)
		switch {
		case !found:
			r.quoted = append(r.quoted, '\n')
			return ""
		case !strings.HasPrefix(rest, `"`):
			r.open = false
			return rest
		}
		r.quoted, line = append(r.quoted, '"'), rest[1:]
	}
}
