package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/tuner"
)

// Timed is a measurement with the candidates that its winner is compared with.
type Timed struct {
	tuner.Measurement
	Model, MaxOccupancy tuner.Candidate
	// Program is the block of a recorded launch.
	Program tuner.Candidate
	// Authors is the author's own variant of a rule that has variants. BlockIsDerived is true if each has one block.
	Authors        tuner.Candidate
	BlockIsDerived bool
	// Gains are the winner's over those candidates, as in "1.25x (256) over the model".
	Gains []string
}

// Time formats one of a measurement's times. They are microseconds, except that the unit of a time
// that a command printed is not known.
func Time(m *tuner.Measurement, t float64) string {
	switch {
	case isFromTimePattern(m):
		return fmt.Sprintf("%.4g", t)
	case t >= 1000:
		return fmt.Sprintf("%.4g ms", t/1000)
	}
	return fmt.Sprintf("%.4g µs", t)
}

// isFromTimePattern reports whether a measurement's times are what a command printed, in a unit of its own.
func isFromTimePattern(m *tuner.Measurement) bool { return strings.HasPrefix(m.Method, "figure") }

// A timingsPage is the data of timings.html.
type timingsPage struct {
	*Context
	Title  string
	Charts []timingChart
}

type timingChart struct {
	Timed
	// These are cells of the rule's row among the winners.
	WinnerName, WinnerTime string

	Bars     []timingBar
	Rejected []tuner.Timing
	// Untimed counts the candidates that an unfinished run did not reach.
	Untimed int
	// Noun is "block" or "variant". Slower counts those that have no bar, since there are too many.
	Noun   string
	Slower int
}

// A timingBar is one candidate's row.
type timingBar struct {
	// Roles is empty, or text such as "winner, model".
	Name, Roles string
	// Relative is the median over the fastest one. Interval is empty after a single run.
	Median, Relative, Interval string
	Samples                    int
	// These are in percent of the longest bar. Cut is true if the bar should be longer than that.
	Length, IntervalStart, IntervalLength float64
	Cut                                   bool
}

// Timings returns a page with the winners, and each rule's time by candidate, fastest first.
func Timings(all []Timed, context *Context) ([]byte, error) {
	page := timingsPage{Context: context, Title: context.title("Timings")}
	for _, m := range all {
		page.Charts = append(page.Charts, newTimingChart(m))
	}
	return execute("timings.html", &page)
}

func newTimingChart(m Timed) timingChart {
	c := timingChart{Timed: m, WinnerName: "none", Noun: "block"}
	if slices.ContainsFunc(m.Timings, func(t tuner.Timing) bool { return t.Variant.Params != tuner.Params{} }) {
		c.Noun = "variant"
	}
	if winner := m.TimingOf(m.Best()); winner != nil {
		c.WinnerName = m.Best().String()
		c.WinnerTime = Time(&m.Measurement, winner.Median)
	}
	var timed []tuner.Timing
	for _, t := range m.Timings {
		switch {
		case t.Rejected != "":
			c.Rejected = append(c.Rejected, t)
		case t.Samples == 0 || t.Median <= 0:
			c.Untimed++
		default:
			timed = append(timed, t)
		}
	}
	slices.SortStableFunc(timed, func(a, b tuner.Timing) int { return cmp.Compare(a.Median, b.Median) })
	const mostVariants = 200
	for place, t := range timed {
		if c.Noun == "variant" && place >= mostVariants && m.rolesOf(t.Candidate()) == nil {
			c.Slower++
			continue
		}
		c.Bars = append(c.Bars, m.barOf(t, timed[0].Median, timed[len(timed)-1].Median))
	}
	return c
}

func (m *Timed) barOf(t tuner.Timing, fastest, slowest float64) timingBar {
	// Bars are cut at this many times the best, so that the differences that matter can be seen.
	const longest = 4
	fullLength := min(slowest, longest*fastest)
	lengthOf := func(time float64) float64 { return math.Round(1000*min(time/fullLength, 1)) / 10 }
	bar := timingBar{
		Name:           t.Candidate().String(),
		Roles:          strings.Join(m.rolesOf(t.Candidate()), ", "),
		Median:         Time(&m.Measurement, t.Median),
		Relative:       fmt.Sprintf("%.2fx", t.Median/fastest),
		Samples:        t.Samples,
		Length:         lengthOf(t.Median),
		IntervalStart:  lengthOf(t.Low),
		IntervalLength: lengthOf(t.High) - lengthOf(t.Low),
		Cut:            t.Median > fullLength,
	}
	if t.Samples > 1 {
		bar.Interval = Time(&m.Measurement, t.Low) + " to " + Time(&m.Measurement, t.High)
	}
	return bar
}

func (m *Timed) rolesOf(c tuner.Candidate) []string {
	var roles []string
	if c == m.Best() {
		roles = append(roles, "winner")
	}
	if c == m.Program {
		roles = append(roles, "program")
	}
	if c == m.Authors {
		roles = append(roles, "author's")
	}
	if c == m.Model {
		roles = append(roles, "model")
	}
	if c == m.MaxOccupancy {
		roles = append(roles, "max occupancy")
	}
	return roles
}
