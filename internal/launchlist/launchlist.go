// Package launchlist reads lists of kernel launches.
package launchlist

import (
	"errors"
	"fmt"
	"io"

	"github.com/launchfit/launchfit/internal/textfile"
	"github.com/launchfit/launchfit/occupancy"
)

// MaxLaunches is the most launches that a list may hold.
const MaxLaunches = 250_000

// An Entry is one launch of a list.
type Entry struct {
	// Kernel is the kernel's name as the list spells it.
	Kernel string
	Launch occupancy.Launch
	// Line is where the list gives the launch.
	Line int
}

type list struct{ entries []Entry }

// Read parses a CSV file with a header row.
func Read(file string, r io.Reader) ([]Entry, error) {
	var l list
	found, err := readSheet(file, r, func(s *sheet) func(*row) {
		if s.has("kernel", "block_x") {
			return l.readPlain
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case !found:
		return nil, &textfile.Error{File: file, Err: errors.New("no header row with the columns kernel and block_x")}
	case len(l.entries) == 0:
		return nil, &textfile.Error{File: file, Err: errors.New("the list has no kernel launches")}
	}
	return l.entries, nil
}

func (l *list) readPlain(r *row) {
	for _, column := range []string{"kernel", "block_x"} {
		if r.text(column) == "" {
			r.failf(column, "the cell is empty")
		}
	}
	launch := occupancy.Launch{
		Block: r.dim("block_"), Grid: r.dim("grid_"), DynamicSmem: r.whole("dynamic_smem", 0),
		SmemOptIn: r.flag("smem_opt_in"), Cooperative: r.flag("cooperative"), ClusterOptIn: r.flag("cluster_opt_in"),
	}
	if r.whole("cluster_x", 0) > 0 {
		launch.Cluster = r.dim("cluster_")
	}
	if len(l.entries) == MaxLaunches && r.err == nil {
		r.err = fmt.Errorf("the list has more than the limit of %d launches", MaxLaunches)
	}
	l.entries = append(l.entries, Entry{Kernel: r.text("kernel"), Launch: launch, Line: r.line})
}
