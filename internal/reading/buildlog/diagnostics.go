package buildlog

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
)

var (
	toolError    = regexp.MustCompile(`\b(?:ptxas|nvlink)\b.*?\b(?:error|fatal)\s*:\s*(.*)`)
	tooMuchSmem  = regexp.MustCompile(`'(.*)' uses too much shared data \((0x[0-9a-f]+) bytes, (0x[0-9a-f]+) max\)`)
	hungryCallee = regexp.MustCompile(`'(.*)' with max regcount of (\d+) calls function '(.*)' with regcount of (\d+)`)
)

// buildError returns what an error of ptxas or nvlink means, or "" for any other line.
func buildError(line string) string {
	if !strings.Contains(line, "ptxas") && !strings.Contains(line, "nvlink") {
		return ""
	}
	m := toolError.FindStringSubmatch(line)
	if m == nil {
		return ""
	}
	name := func(s string) string { return symbol.Short(symbol.NameOf(s)) }
	size := func(hex string) string {
		n, _ := strconv.ParseInt(hex, 0, 64) // An absurd size shows as the largest one.
		return words.Number(n)
	}
	if m := tooMuchSmem.FindStringSubmatch(m[1]); m != nil {
		return fmt.Sprintf("%s has %s bytes of static shared memory, and the limit is %s; make the arrays smaller, or dynamic",
			name(m[1]), size(m[2]), size(m[3]))
	}
	if m := hungryCallee.FindStringSubmatch(m[1]); m != nil {
		return fmt.Sprintf("%s may use %s registers, but calls %s, which has %s; build that function's file with -maxrregcount=%[2]s",
			name(m[1]), m[2], name(m[3]), m[4])
	}
	return fmt.Sprintf("%.200s", m[1])
}
