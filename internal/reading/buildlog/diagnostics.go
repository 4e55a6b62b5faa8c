package buildlog

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
)

// A buildError is an error that ptxas or nvlink printed.
type buildError struct {
	line    int // In the log, counted from 1.
	message string
}

var (
	toolError   = regexp.MustCompile(`\b(?:ptxas|nvlink)\b.*?\b(?:error|fatal)\s*:\s*(.*)`)
	tooMuchSmem = regexp.MustCompile(
		`'(.*)' uses too much shared data \((0x[0-9a-f]+) bytes, (0x[0-9a-f]+) max\)`)
	calleeHasTooManyRegisters = regexp.MustCompile(
		`'(.*)' with max regcount of (\d+) calls function '(.*)' with regcount of (\d+)`)
)

// explainBuildError returns what an error of ptxas or nvlink means, or "" for any other line.
func explainBuildError(line string) string {
	if !strings.Contains(line, "ptxas") && !strings.Contains(line, "nvlink") {
		return "" // This spares most lines the regexp.
	}
	match := toolError.FindStringSubmatch(line)
	if match == nil {
		return ""
	}
	message := match[1]
	if m := tooMuchSmem.FindStringSubmatch(message); m != nil {
		kernel, used, limit := m[1], m[2], m[3]
		return fmt.Sprintf("%s has %s bytes of static shared memory, and the limit is %s; "+
			"make the arrays smaller, or dynamic",
			shortName(kernel), decimal(used), decimal(limit))
	}
	if m := calleeHasTooManyRegisters.FindStringSubmatch(message); m != nil {
		kernel, limit, callee, used := m[1], m[2], m[3], m[4]
		return fmt.Sprintf("%s may use %s registers, but calls %s, which has %s; "+
			"build that function's file with -maxrregcount=%s",
			shortName(kernel), limit, shortName(callee), used, limit)
	}
	return fmt.Sprintf("%.200s", message)
}

func shortName(mangled string) string { return symbol.Short(symbol.NameOf(mangled)) }

// decimal turns "0xc000" into "49,152".
func decimal(hex string) string {
	n, _ := strconv.ParseInt(hex, 0, 64) // An absurd size shows as the largest one.
	return words.Number(n)
}
