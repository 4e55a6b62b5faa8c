package tomlfile

import (
	"fmt"
	"strings"
)

// The parser keeps the whole path of every key and table, so its memory grows with their number
// times their depth.
const (
	maxNesting = 64
	maxKeys    = 750_000
	// A key counts once more for each of this many levels above it.
	levelsPerKey = 6
)

// checkLimits refuses text on which the parser would run out of memory, and gives the line.
// It leaves syntax errors to the parser.
func checkLimits(text string) (line int, err error) {
	var (
		table, depth int   // Of the last [header], and of the place that the scan is at.
		outer        []int // The depth at each open bracket.
		keys, dots   int
		inValue      bool // The line's first = has passed.
	)
	descend := func(levels int) {
		for ; levels > 0 && depth <= maxNesting; levels-- {
			depth++
			keys += 1 + depth/levelsPerKey
		}
		dots = 0
	}
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			i += stringLength(text[i:]) - 1
		case c == '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		case c == '\n' && len(outer) == 0:
			depth, dots, inValue = table, 0, false
		case c == '.':
			dots++
		case c == '=':
			inValue = true
			descend(dots + 1)
		case c == '[' && !inValue:
			depth = 0
		case c == ']' && !inValue && depth == 0:
			descend(dots + 1)
			table = depth
		case c == '[':
			depth++
			outer = append(outer, depth)
		case c == '{':
			keys++
			outer = append(outer, depth)
		case c == ',' && len(outer) > 0:
			depth, dots = outer[len(outer)-1], 0
		case (c == ']' || c == '}') && len(outer) > 0:
			outer, dots = outer[:len(outer)-1], 0
		}
		switch {
		case max(depth+dots, len(outer)) > maxNesting:
			err = fmt.Errorf("values nest deeper than the limit of %d", maxNesting)
		case keys > maxKeys:
			err = fmt.Errorf("the file has more than the limit of %d keys and tables", maxKeys)
		default:
			continue
		}
		return 1 + strings.Count(text[:i], "\n"), err
	}
	return 0, nil
}

// stringLength returns the bytes of the string that text starts with, or all of text if it has no end.
func stringLength(text string) int {
	quote, closer := text[0], text[:1]
	if triple := strings.Repeat(closer, 3); strings.HasPrefix(text, triple) {
		closer = triple
	}
	for i := len(closer); i < len(text); i++ {
		if quote == '"' && text[i] == '\\' {
			i++
		} else if strings.HasPrefix(text[i:], closer) {
			// A multi-line string may end in quotes of its own.
			for i += len(closer); len(closer) > 1 && i < len(text) && text[i] == quote; {
				i++
			}
			return i
		}
	}
	return len(text)
}
