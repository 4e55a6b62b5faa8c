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
	var c keyCounter
	for i := 0; i < len(text); i++ {
		// In a string or a comment no character has its meaning, so i moves to their last byte.
		switch text[i] {
		case '"', '\'':
			i += stringLength(text[i:]) - 1
		case '#':
			comment, _, _ := strings.Cut(text[i:], "\n")
			i += len(comment) - 1
		case '\n', '.', '=', ',', '[', ']', '{', '}':
			c.read(text[i])
			if err := c.check(); err != nil {
				return 1 + strings.Count(text[:i], "\n"), err
			}
		}
	}
	return 0, nil
}

// A keyCounter follows TOML's punctuation just closely enough to count keys and their depth.
type keyCounter struct {
	keys int
	// depth is that of the current place in the text, and tableDepth that of the last [header].
	depth, tableDepth int
	// brackets holds the depth inside each open array or inline table.
	brackets []int
	// dots counts the dots of the dotted key that is being read.
	dots int
	// inValue says that the line's first = has passed. Before it, square brackets belong to a header.
	inValue bool
}

func (c *keyCounter) read(punctuation byte) {
	inBrackets := len(c.brackets) > 0
	switch {
	case punctuation == '\n' && !inBrackets:
		c.depth = c.tableDepth
		c.dots = 0
		c.inValue = false
	case punctuation == '.':
		c.dots++
	case punctuation == '=':
		c.inValue = true
		c.endKey()
	case punctuation == '[' && !c.inValue: // A header starts.
		c.depth = 0
	case punctuation == ']' && !c.inValue && c.depth == 0: // A header ends. A second ] finds depth set.
		c.endKey()
		c.tableDepth = c.depth
	case punctuation == '[':
		c.depth++
		c.brackets = append(c.brackets, c.depth)
	case punctuation == '{':
		c.keys++
		c.brackets = append(c.brackets, c.depth)
	case punctuation == ',' && inBrackets:
		c.depth = c.brackets[len(c.brackets)-1]
		c.dots = 0
	case (punctuation == ']' || punctuation == '}') && inBrackets:
		c.brackets = c.brackets[:len(c.brackets)-1]
		c.dots = 0
	}
}

// endKey goes down one level for each part of the dotted key that has just ended.
func (c *keyCounter) endKey() {
	for parts := c.dots + 1; parts > 0 && c.depth <= maxNesting; parts-- {
		c.depth++
		c.keys += 1 + c.depth/levelsPerKey
	}
	c.dots = 0
}

func (c *keyCounter) check() error {
	if max(c.depth+c.dots, len(c.brackets)) > maxNesting {
		return fmt.Errorf("values nest deeper than the limit of %d", maxNesting)
	}
	if c.keys > maxKeys {
		return fmt.Errorf("the file has more than the limit of %d keys and tables", maxKeys)
	}
	return nil
}

// stringLength returns the bytes of the string that text starts with, or all of text if it has no end.
func stringLength(text string) int {
	quote := text[0]
	delimiter := text[:1]
	triple := strings.Repeat(delimiter, 3)
	multiLine := strings.HasPrefix(text, triple)
	if multiLine {
		delimiter = triple
	}
	for i := len(delimiter); i < len(text); i++ {
		if quote == '"' && text[i] == '\\' {
			i++ // An escaped character ends nothing.
			continue
		}
		if !strings.HasPrefix(text[i:], delimiter) {
			continue
		}
		end := i + len(delimiter)
		// A multi-line string may end in quotes of its own.
		for multiLine && end < len(text) && text[end] == quote {
			end++
		}
		return end
	}
	return len(text)
}
