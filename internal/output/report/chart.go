package report

import (
	"fmt"
	"html/template"
	"math"
	"sort"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// Charts are drawn here and not by a plotting library, because a page may hold six thousand: they
// share their axes, and each is a few hundred bytes.

// The plot's place in a chart of 320 by 190.
const left, right, top, bottom = 40, 302, 10, 148

// An axis is a quantity that occupancy is drawn against.
type axis struct {
	id, label   string
	most, ticks int
	unit        int // Of the tick labels.
	// vary returns the subject with the quantity set to n.
	vary func(s subject, n int) subject
	at   func(s subject) int
	// steps returns the values, ascending, at which occupancy may have changed.
	steps func(a *axis, s subject) []int
}

// A subject is a launch on one device.
type subject struct {
	device *devices.Device
	kernel occupancy.Kernel
	launch occupancy.Launch
	series int
}

// newSubject keeps only what occupancy depends on, at the least favourable figures.
func newSubject(series int, d *devices.Device, k *occupancy.Kernel, l occupancy.Launch) subject {
	s := subject{device: d, series: series}
	s.kernel = occupancy.Kernel{Registers: k.Registers, Barriers: k.Barriers, LaunchBounds: k.LaunchBounds}
	if !k.RequiredBlock.IsZero() {
		s.kernel.LaunchBounds = int(min(k.RequiredBlock.Size(), devices.MaxThreadsPerBlock))
	}
	s.launch = occupancy.Launch{
		Block: occupancy.Dim3{l.Block.Size(), 1, 1}, Grid: occupancy.Dim3{1, 1, 1},
		DynamicSmem: l.DynamicSmem + int64(k.StaticSmem.Max), SmemOptIn: l.SmemOptIn, Carveout: l.Carveout,
	}
	return s
}

// share is the occupancy, or 0 if the launch is not sure to succeed.
func (s subject) share() float64 {
	if r := occupancy.Evaluate(s.device, &s.kernel, &s.launch); r.Verdict == occupancy.OK {
		return r.Occupancy
	}
	return 0
}

func every(step int) func(*axis, subject) []int {
	return func(a *axis, _ subject) (values []int) {
		for n := 0; n < a.most; n += step {
			values = append(values, n+1)
		}
		return values
	}
}

// falls finds the steps of an occupancy that only falls, by bisection.
func falls(a *axis, s subject) (values []int) {
	for n := 0; n <= a.most; {
		values = append(values, n)
		from, level := n, a.vary(s, n).share()
		n += sort.Search(a.most+1-from, func(i int) bool { return a.vary(s, from+i).share() != level })
	}
	return values
}

func newAxes(mostSmem int) []*axis {
	const smemTicks = 4
	mostSmem = (mostSmem/(16<<10) + 1) * (16 << 10)
	return []*axis{{
		id: "threads", label: "threads per block", most: devices.MaxThreadsPerBlock, ticks: 4, unit: 1, steps: every(devices.WarpSize),
		vary: func(s subject, n int) subject { s.launch.Block[0] = int64(n); return s },
		at:   func(s subject) int { return int(min(s.launch.Block[0], math.MaxInt32)) },
	}, {
		id: "registers", label: "registers per thread", most: 256, ticks: 4, unit: 1, steps: every(8),
		vary: func(s subject, n int) subject { s.kernel.Registers = occupancy.Exactly(n); return s },
		at: func(s subject) int {
			if s.kernel.Registers.Exact() {
				return s.kernel.Registers.Max
			}
			return min(s.kernel.Registers.Max, occupancy.MaxRegisters(&s.device.Arch, max(s.kernel.LaunchBounds, 1)))
		},
	}, {
		id: "smem", label: "shared memory per block, KiB", most: mostSmem, ticks: smemTicks, unit: 1024, steps: falls,
		vary: func(s subject, n int) subject { s.launch.DynamicSmem = int64(n); return s },
		at:   func(s subject) int { return int(min(s.launch.DynamicSmem, math.MaxInt32)) },
	}}
}

func (a *axis) x(n int) int { return left + int(int64(min(n, a.most))*(right-left)/int64(a.most)) }

func y(share float64) int { return bottom - int(math.Round(share*(bottom-top))) }

// Frame returns the grid and labels that every chart of the axis refers to.
func (a *axis) Frame() template.HTML {
	var b strings.Builder
	fmt.Fprintf(&b, `<g id="axis-%s" class="frame">`, a.id)
	for percent := 0; percent <= 100; percent += 25 {
		at := y(float64(percent) / 100)
		fmt.Fprintf(&b, `<path d="M%d %dH%d"/><text x="%d" y="%d" text-anchor="end">%d%%</text>`, left, at, right, left-5, at+4, percent)
	}
	for tick := range a.ticks + 1 {
		n := a.most * tick / a.ticks
		fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="middle">%d</text>`, a.x(n), bottom+20, n/a.unit)
	}
	fmt.Fprintf(&b, `<text x="%d" y="%d" text-anchor="middle">%s</text></g>`, (left+right)/2, bottom+36, a.label)
	return template.HTML(b.String()) // It holds no text from the input.
}

// chart draws occupancy against the axis: a line and a dot for each subject, and a band where it fails.
func (a *axis) chart(subjects []subject) template.HTML {
	var bands, lines, dots strings.Builder
	for i, s := range subjects {
		fmt.Fprintf(&lines, `<path class="line s%d" d="`, s.series%colours)
		level, failsFrom := -1, right
		for _, n := range a.steps(a, s) {
			share := a.vary(s, n).share()
			if share == 0 {
				failsFrom = a.x(n)
				break
			}
			if level < 0 {
				fmt.Fprintf(&lines, "M%d %d", left, y(share))
			} else if y(share) != level {
				fmt.Fprintf(&lines, "H%dV%d", a.x(n), y(share))
			}
			level = y(share)
		}
		if level >= 0 {
			fmt.Fprintf(&lines, "H%d", failsFrom)
		}
		lines.WriteString(`"/>`)
		if failsFrom < right {
			fmt.Fprintf(&bands, `<path class="band" d="M%d %dH%dV%dH%[1]dz"/><path class="bar s%[5]d" d="M%[1]d %[6]dH%[3]d"/>`,
				failsFrom, top, right, bottom, s.series%colours, bottom+2+2*(i%4))
		}
		fmt.Fprintf(&dots, `<circle class="s%d" cx="%d" cy="%d" r="4"/>`, s.series%colours, a.x(a.at(s)), y(s.share()))
	}
	return template.HTML(fmt.Sprintf(`<svg viewBox="0 0 320 190" role="img" aria-label="Occupancy against %s"><use href="#axis-%s"/>%s%s%s</svg>`,
		a.label, a.id, &bands, &lines, &dots))
}
