package measurements

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/occupancy"
)

const banner = "# Written by `launchfit bench`. Times are in microseconds, unless a command printed them."

// Format returns the file that Read reads. It is sorted, with a line for each timing, so that files
// from several machines merge well in version control.
func Format(entries []Entry) []byte {
	sorted := slices.SortedStableFunc(slices.Values(entries), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.GPU, b.GPU), cmp.Compare(a.SMs, b.SMs), cmp.Compare(a.Rule, b.Rule))
	})
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s\nversion = %d\n", banner, version)
	for i := range sorted {
		sorted[i].format(&out)
	}
	return out.Bytes()
}

func (e *Entry) format(out *bytes.Buffer) {
	line := func(key string, value any) { fmt.Fprintf(out, "%s = %v\n", key, value) }
	out.WriteString("\n[[measurement]]\n")
	line("rule", tomlfile.Quote(e.Rule))
	line("gpu", tomlfile.Quote(e.GPU))
	line("arch", tomlfile.Quote(e.Arch.String()))
	line("sm_count", e.SMs)
	line("code", tomlfile.Quote(e.Code))
	line("figures", tomlfile.Quote(e.ResourceUsage))
	line("problem", array(e.Problem))
	line("setup", tomlfile.Quote(e.Setup))
	line("method", tomlfile.Quote(e.Method))
	line("complete", e.Complete)
	line("winner", array(e.Winner))
	if len(e.WinnerParams) > 0 {
		line("winner_params", inlineTable(e.WinnerParams))
	}
	if e.WinnerCode != "" {
		line("winner_code", tomlfile.Quote(e.WinnerCode))
	}
	out.WriteString("timings = [\n")
	for i := range e.Timings {
		e.Timings[i].format(out)
	}
	out.WriteString("]\n")
}

func (t *Timing) format(out *bytes.Buffer) {
	fmt.Fprintf(out, "  { block = %s", array(t.Block))
	if len(t.Params) > 0 {
		fmt.Fprintf(out, ", params = %s", inlineTable(t.Params))
	}
	if t.Code != "" {
		fmt.Fprintf(out, ", code = %s", tomlfile.Quote(t.Code))
	}
	if t.Rejected != "" {
		fmt.Fprintf(out, ", rejected = %s", tomlfile.Quote(t.Rejected))
	}
	if t.Samples > 0 {
		fmt.Fprintf(out, ", n = %d, median = %.5g, low = %.5g, high = %.5g", t.Samples, t.Median, t.Low, t.High)
	}
	out.WriteString(" },\n")
}

func array(d occupancy.Dim3) string { return fmt.Sprintf("[%d, %d, %d]", d[0], d[1], d[2]) }

// inlineTable writes parameters in the order of their names, or "" if there are none.
func inlineTable(params map[string]int64) string {
	if len(params) == 0 {
		return ""
	}
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(params)) {
		pairs = append(pairs, fmt.Sprintf("%s = %d", tomlfile.Key(name), params[name]))
	}
	return "{ " + strings.Join(pairs, ", ") + " }"
}
