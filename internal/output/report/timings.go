package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// Timed is a measurement with the blocks that its winner is compared with.
type Timed struct {
	tuner.Measurement
	Model, MaxOccupancy occupancy.Dim3
}

// Time words one of a measurement's times. A command's figure has no known unit.
func Time(m *tuner.Measurement, t float64) string {
	switch {
	case strings.HasPrefix(m.Method, "figure"):
		return fmt.Sprintf("%.4g", t)
	case t >= 1000:
		return fmt.Sprintf("%.4g ms", t/1000)
	}
	return fmt.Sprintf("%.4g µs", t)
}

type timingChart struct {
	Timed
	Bars     []timingBar
	Height   int
	Rejected []tuner.Timing
}

// A timingBar has its place and lengths in pixels.
type timingBar struct {
	Block, Label     string
	Y                int
	Width, Low, High float64
	Marked           bool
}

// Timings returns a page with each rule's time by block, fastest first.
func Timings(all []Timed) ([]byte, error) {
	var charts []timingChart
	for _, m := range all {
		charts = append(charts, newTimingChart(m))
	}
	return execute("timings.html", charts)
}

func newTimingChart(m Timed) timingChart {
	// Bars are cut at this many times the best, so that the differences that matter can be seen.
	const longest, rowHeight, barWidth = 4, 16, 300
	c := timingChart{Timed: m}
	timings := slices.SortedStableFunc(slices.Values(m.Timings), func(a, b tuner.Timing) int { return cmp.Compare(a.Median, b.Median) })
	for _, t := range timings {
		if t.Samples == 0 {
			c.Rejected = append(c.Rejected, t)
			continue
		}
		best := timings[len(c.Rejected)].Median
		scale := barWidth / min(timings[len(timings)-1].Median, longest*best)
		length := func(time float64) float64 { return float64(int(min(time*scale, barWidth))) }
		var roles words.Set
		for i, block := range []occupancy.Dim3{m.Winner, m.Model, m.MaxOccupancy} {
			if block == t.Block {
				roles.Add([]string{"winner", "model", "max occupancy"}[i])
			}
		}
		c.Bars = append(c.Bars, timingBar{
			Block: t.Block.String(), Label: strings.Join(append([]string{Time(&m.Measurement, t.Median)}, roles...), ", "), Y: c.Height,
			Width: length(t.Median), Low: length(t.Low), High: length(t.High), Marked: len(roles) > 0,
		})
		c.Height += rowHeight
	}
	return c
}
