package launchlist

import (
	"cmp"
	"errors"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// nsightMetrics gives the raw name of each metric that is read, by its label on the details page.
var nsightMetrics = map[string]string{
	"Registers Per Thread":            "launch__registers_per_thread",
	"Static Shared Memory Per Block":  "launch__shared_mem_per_block_static",
	"Dynamic Shared Memory Per Block": "launch__shared_mem_per_block_dynamic",
	"Block Size":                      "launch__block_size",
	"Grid Size":                       "launch__grid_size",
	"Cluster Size":                    "launch__cluster_size",
}

var (
	errNoLaunchStats = errors.New("a launch has no block or grid size; profile with --section LaunchStats")
	errPartialLaunch = errors.New("some launches have their shared memory and some do not; the export is cut short, or its rows were sorted or filtered")
)

// An nsightLaunch is a launch whose metrics are being collected.
type nsightLaunch struct {
	Entry
	id              string
	registers       int64
	static, dynamic size
	hasDynamic      bool
}

func newNsightLaunch(r *row) *nsightLaunch {
	r.need("Kernel Name")
	n := &nsightLaunch{Entry: Entry{Kernel: r.text("Kernel Name"), Line: r.line}}
	n.Launch.Block, n.Launch.Grid = r.tuple("Block Size"), r.tuple("Grid Size")
	// A spreadsheet turns 9.0 into 9, and 8.6 into 8,6.
	major, minor, _ := strings.Cut(strings.Replace(r.text("CC"), ",", ".", 1), ".")
	if target, err := devices.ParseTarget(major + "." + cmp.Or(minor, "0")); err == nil {
		n.Profile.CC = target.CC
	}
	return n
}

// tuple reads "(32, 8, 1)". An absent cell gives zero.
func (r *row) tuple(column string) (d occupancy.Dim3) {
	text := r.text(column)
	parts := strings.Split(strings.Trim(text, "()"), ",")
	if text != "" && len(parts) != len(d) {
		r.failf(column, "%.30q is not of the form (x, y, z)", text)
	} else if text != "" {
		for axis, part := range parts {
			d[axis] = r.parseWhole(column, strings.TrimSpace(part))
		}
	}
	return d
}

func (n *nsightLaunch) set(r *row, metric, value, unit string) {
	// Old versions give only the totals of the block and the grid.
	total := func(d *occupancy.Dim3) {
		if d.IsZero() {
			*d = occupancy.Dim3{r.parseWhole(metric, value), 1, 1}
		}
	}
	if value == "" {
		return
	}
	switch metric {
	case "launch__registers_per_thread":
		n.registers = r.parseWhole(metric, value)
	case "launch__shared_mem_per_block_static":
		n.static = r.size(metric, value, unit, 1000)
	case "launch__shared_mem_per_block_dynamic":
		n.dynamic, n.hasDynamic = r.size(metric, value, unit, 1000), true
	case "launch__block_size":
		total(&n.Launch.Block)
	case "launch__grid_size":
		total(&n.Launch.Grid)
	case "launch__cluster_size":
		total(&n.Launch.Cluster)
	}
}

func (l *list) recordNsight(n *nsightLaunch) error {
	if n.Launch.Block.IsZero() || n.Launch.Grid.IsZero() {
		return errNoLaunchStats
	}
	// One run collects the same metrics for every launch.
	if l.withSmem, l.withoutSmem = l.withSmem || n.hasDynamic, l.withoutSmem || !n.hasDynamic; l.withSmem && l.withoutSmem {
		return errPartialLaunch
	}
	if !n.hasDynamic {
		n.registers = 0
	}
	n.setFigures(n.registers, n.static, n.dynamic)
	n.Launch.Cluster = spread(n.Launch.Cluster[0], n.Launch.Grid)
	return l.record(n.Entry)
}

// spread returns a cluster of the given blocks that divides the grid, as the real one did.
func spread(blocks int64, grid occupancy.Dim3) (cluster occupancy.Dim3) {
	if blocks <= 1 {
		return cluster
	}
	for axis, n := range grid {
		divisor := blocks
		for n != 0 {
			divisor, n = n, divisor%n
		}
		cluster[axis], blocks = divisor, blocks/divisor
	}
	cluster[0] *= blocks
	return cluster
}

// nsightDetails reads the page that has a row for each metric.
func (l *list) nsightDetails() func(*row) {
	var current *nsightLaunch
	l.finish = func() error {
		if current == nil {
			return nil
		}
		return l.recordNsight(current)
	}
	return func(r *row) {
		if id := r.text("Process ID") + " " + r.text("ID") + " " + r.text("Kernel Name"); current == nil || current.id != id {
			r.keep(l.finish())
			current = newNsightLaunch(r)
			current.id = id
		}
		name := r.text("Metric Name")
		current.set(r, cmp.Or(nsightMetrics[name], name), r.text("Metric Value"), r.text("Metric Unit"))
	}
}

// nsightRaw reads the page that has a column for each metric, and a row of units.
func (l *list) nsightRaw() func(*row) {
	var units *row
	return func(r *row) {
		if r.isUnits("Kernel Name") {
			units = r
			return
		}
		n := newNsightLaunch(r)
		for _, metric := range nsightMetrics {
			n.set(r, metric, r.text(metric), r.unit(units, metric))
		}
		r.keep(l.recordNsight(n))
	}
}

// unit returns a column's cell in the row of units, without which a size means nothing.
func (r *row) unit(units *row, column string) string {
	if units == nil {
		r.failf(column, "the row of units under the header is missing")
		return ""
	}
	return units.text(column)
}
