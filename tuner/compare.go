package tuner

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Comparison is a tuning result laid out as kernels by devices.
type Comparison struct {
	*Result
	// Rows with a failure come first.
	Rows []Row
}

// A Row is a rule, or a kernel without one, on every device.
type Row struct {
	Name    string
	Library bool
	// Cells are in the order of the result's devices.
	Cells []Cell
	// Common is the best one block that launches on all of them, or zero if there is none.
	Common occupancy.Dim3
}

// A Cell has a pick or a failure, or neither if the device's code lacks a kernel that has no rule.
type Cell struct {
	Pick    *Pick
	Failure *Failure
	// NotOn is true, in a cell with neither, if the config says that the kernel is never launched on the device.
	NotOn bool
}

// Fails reports whether any cell of the row has a failure.
func (r *Row) Fails() bool {
	return slices.ContainsFunc(r.Cells, func(c Cell) bool { return c.Failure != nil })
}

// Compare is [Tune], with each kernel's picks side by side.
func Compare(p *input.Program, targets []devices.Device, opts Options) (*Comparison, error) {
	t, err := prepare(p, targets, opts)
	if err != nil {
		return nil, err
	}
	t.wantCommon = true
	result, err := t.run()
	if err != nil {
		return nil, err
	}
	var failing, passing []Row
	for i, group := range t.groups {
		for _, b := range group {
			row := t.rowOf(b.Name, &t.outcomes[i])
			for n, l := range t.all {
				if !b.AppliesOn(&l.Device) {
					row.Cells[n] = Cell{NotOn: true}
				}
			}
			if row.Fails() {
				failing = append(failing, row)
			} else {
				passing = append(passing, row)
			}
		}
	}
	return &Comparison{Result: result, Rows: slices.Concat(failing, passing)}, nil
}

func (t *tuning) rowOf(name string, o *outcome) Row {
	row := Row{Name: name, Cells: make([]Cell, len(t.all)), Common: o.common}
	cellOf := func(d *devices.Device) *Cell {
		return &row.Cells[slices.IndexFunc(t.all, func(l *input.Loaded) bool { return &l.Device == d })]
	}
	for i := range o.picks {
		if p := &o.picks[i]; p.Name == name {
			cellOf(p.Device).Pick = p
			row.Library = p.Library
		}
	}
	// Rules that share a block also share their failures.
	for _, failures := range [][]Failure{o.failures, t.ofDevices.failures} {
		for i := range failures {
			if cell := cellOf(failures[i].Device); cell.Pick == nil || failures[i].Name == name {
				*cell = Cell{Failure: &failures[i]}
			}
		}
	}
	return row
}
