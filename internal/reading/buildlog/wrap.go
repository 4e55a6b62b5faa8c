package buildlog

import (
	"errors"
	"regexp"
	"strings"
)

var errWrapped = errors.New("the compiler's line is wrapped, as a terminal, a mail or PowerShell's 2> does it; " +
	"save the log without wrapping (in PowerShell: cmd /c \"BUILD > build.log 2>&1\"), or pass the binary")

// entryLineEnd matches the "for 'sm_53'" with which a whole entry line ends, once it is squeezed.
var entryLineEnd = regexp.MustCompile(`for\W{1,2}sm_\d+[af]?\W`)

const (
	// widestTerminal is the most bytes at which a line may have been wrapped.
	widestTerminal = 1000
	// These are how many more lines a wrapped line may take. A template's symbol makes an entry line long.
	maxEntryContinuations = 64
	maxUsageContinuations = 2
)

// A wrapDetector notices the rest of a compiler's line on the lines after it. The first part alone
// can pass for a kernel with another name, or with no shared memory.
type wrapDetector struct {
	text      string // The line that may be unfinished and those after it, or "".
	isEntry   bool   // It is an entry line, and not a usage line.
	linesLeft int    // How many more lines may belong to it.
}

// start must be called with each line that is the compiler's.
func (w *wrapDetector) start(line string) {
	*w = wrapDetector{}
	switch {
	case strings.Contains(line, entryPhrase):
		if !isWholeEntryLine(line) {
			*w = wrapDetector{text: line, isEntry: true, linesLeft: maxEntryContinuations}
		}
	case strings.Contains(line, " register") && !strings.Contains(line, "smem"):
		*w = wrapDetector{text: line, linesLeft: maxUsageContinuations}
	}
}

func isWholeEntryLine(line string) bool {
	// Two plain quotes around the target spare most lines the regexp.
	_, target, _ := strings.Cut(line, " for ")
	return strings.Count(target, "'") >= 2 || entryLineEnd.MatchString(squeeze(line))
}

// continues reports whether a line that is not the compiler's completes the compiler's last.
func (w *wrapDetector) continues(line string) bool {
	if w.linesLeft == 0 {
		return false
	}
	tooLong := len(line) > widestTerminal || len(w.text) > maxEntryContinuations*widestTerminal
	isNewMessage := strings.Contains(line, "ptxas") || strings.Contains(line, "nvlink")
	if tooLong || isNewMessage {
		w.linesLeft = 0
		return false
	}
	w.text = squeeze(w.text + line)
	w.linesLeft--
	if w.isEntry {
		return entryLineEnd.MatchString(w.text)
	}
	return strings.Contains(w.text, "bytessmem")
}

// squeeze drops spaces, since some programs wrap at one and some anywhere.
func squeeze(s string) string { return strings.ReplaceAll(s, " ", "") }
