package buildlog

import (
	"errors"
	"regexp"
	"strings"
)

var (
	errWrapped = errors.New("the compiler's line is wrapped, as a terminal, a mail or PowerShell's 2> does it; " +
		"save the log without wrapping (in PowerShell: cmd /c \"BUILD > build.log 2>&1\"), or pass the binary")
	wholeEntry = regexp.MustCompile(`for\W{1,2}sm_\d+[af]?\W`)
)

// A wrapDetector notices the rest of a compiler's line on the lines after it. The first part alone
// can pass for a kernel with another name, or with no shared memory.
type wrapDetector struct {
	text    string // The unfinished line and those after it, or "".
	isEntry bool
	left    int // How many more lines may belong to it.
}

// start is told each line of the compiler's.
func (w *wrapDetector) start(line string) {
	*w = wrapDetector{}
	if strings.Contains(line, "Compiling entry function ") {
		if _, target, _ := strings.Cut(line, " for "); strings.Count(target, "'") < 2 && !wholeEntry.MatchString(squeeze(line)) {
			*w = wrapDetector{line, true, 64} // Templates have long symbols.
		}
	} else if strings.Contains(line, " register") && !strings.Contains(line, "smem") {
		*w = wrapDetector{line, false, 2}
	}
}

// continues reports whether any other line completes the compiler's last.
func (w *wrapDetector) continues(line string) bool {
	const widestTerminal = 1000
	if w.left == 0 || len(line) > widestTerminal || len(w.text) > 64*widestTerminal || strings.Contains(line, "ptxas") || strings.Contains(line, "nvlink") {
		w.left = 0
		return false
	}
	w.text, w.left = squeeze(w.text+line), w.left-1
	if w.isEntry {
		return wholeEntry.MatchString(w.text)
	}
	return strings.Contains(w.text, "bytessmem")
}

// squeeze drops spaces, since some programs wrap at one and some anywhere.
func squeeze(s string) string { return strings.ReplaceAll(s, " ", "") }
