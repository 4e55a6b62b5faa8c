package report

import (
	"fmt"
	"html/template"
	"math"
	"strings"
)

// Charts are drawn here and not by a plotting library, because a page may hold six thousand: they
// share their axes, and each is a few hundred bytes. They hold no text from the input, so nothing
// in them needs escaping.

// These are the edges of the plot, in pixels, in a chart of 320 by 190.
const (
	plotLeft   = 40
	plotRight  = 302
	plotTop    = 10
	plotBottom = 148
)

// x returns the horizontal position of a value. One beyond the axis's end is drawn at the end.
func (a *axis) x(n int) int {
	return plotLeft + int(int64(min(n, a.end))*(plotRight-plotLeft)/int64(a.end))
}

// occupancyY returns the vertical position of an occupancy, which is a fraction of 1.
func occupancyY(fraction float64) int {
	return plotBottom - int(math.Round(fraction*(plotBottom-plotTop)))
}

// Frame returns the grid and labels that every chart of the axis refers to.
func (a *axis) Frame() template.HTML {
	const intervals = 4
	var b strings.Builder
	fmt.Fprintf(&b, `<g id="axis-%s" class="frame">`, a.id)
	for percent := 0; percent <= 100; percent += 100 / intervals {
		y := occupancyY(float64(percent) / 100)
		fmt.Fprintf(&b, `<path d="M%d %dH%d"/>`, plotLeft, y, plotRight)
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="end">%d%%</text>`, plotLeft-5, y+4, percent)
	}
	for tick := range intervals + 1 {
		n := a.end * tick / intervals
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="middle">%d</text>`, a.x(n), plotBottom+20, n/a.tickUnit)
	}
	const middle = (plotLeft + plotRight) / 2
	fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="middle">%s</text></g>`, middle, plotBottom+36, a.label)
	return template.HTML(b.String())
}

// chart draws occupancy against the axis: a line and a dot for each launch, and a band where it fails.
func (a *axis) chart(launches []chartedLaunch) template.HTML {
	// SVG paints in order, so the dots come last to lie on top.
	var bands, lines, dots strings.Builder
	for i, l := range launches {
		colour := l.series % colours
		endX := a.drawLine(&lines, l, colour)
		if endX < plotRight {
			drawFailingRange(&bands, endX, i, colour)
		}
		fmt.Fprintf(&dots, `<circle class="s%d" cx="%d" cy="%d" r="4"/>`,
			colour, a.x(a.value(l)), occupancyY(l.occupancy()))
	}
	const svg = `<svg viewBox="0 0 320 190" role="img" aria-label="Occupancy against %s">` +
		`<use href="#axis-%s"/>%s%s%s</svg>`
	return template.HTML(fmt.Sprintf(svg, a.label, a.id, &bands, &lines, &dots))
}

// drawLine draws a launch's occupancy as a staircase. It returns the position from which the launch
// fails, or plotRight if it never does.
func (a *axis) drawLine(b *strings.Builder, l chartedLaunch, colour int) (endX int) {
	fmt.Fprintf(b, `<path class="line s%d" d="`, colour)
	endX = plotRight
	started := false
	previousY := 0
	for _, n := range a.steps(l) {
		fraction := a.with(l, n).occupancy()
		if fraction == 0 {
			endX = a.x(n)
			break
		}
		y := occupancyY(fraction)
		if !started {
			fmt.Fprintf(b, "M%d %d", plotLeft, y)
		} else if y != previousY {
			fmt.Fprintf(b, "H%dV%d", a.x(n), y)
		}
		started = true
		previousY = y
	}
	if started {
		fmt.Fprintf(b, "H%d", endX)
	}
	b.WriteString(`"/>`)
	return endX
}

// drawFailingRange shades the plot from fromX to its right edge, and puts a bar in the device's colour
// under it. index is the launch's place in the chart, by which the bars take turns in four rows.
func drawFailingRange(b *strings.Builder, fromX, index, colour int) {
	barY := plotBottom + 2 + 2*(index%4)
	fmt.Fprintf(b, `<path class="band" d="M%d %dH%dV%dH%dz"/>`, fromX, plotTop, plotRight, plotBottom, fromX)
	fmt.Fprintf(b, `<path class="bar s%d" d="M%d %dH%d"/>`, colour, fromX, barY, plotRight)
}
