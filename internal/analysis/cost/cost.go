// Package cost estimates the time of a launch, well enough to rank the blocks of one kernel.
//
// A [Model] holds what is known of one kernel on one device (model.go), or guessed without its PTX (guess.go).
// What remains open makes several scenarios (scenario.go). For each of them, [Model.Estimate] finds how long each of
// five resources would take alone (terms.go), from the block (block.go), the grid (grid.go) and the global memory
// accesses (traffic.go). A launch takes as long as its slowest resource, so [Terms.Total] combines the five by a
// smooth maximum, with penalties for the block's shape (shape.go, pattern.go). score.go weighs the scenarios.
//
// The constants are fitted to timings by bench/costfit. docs/model.md explains each term.
package cost

import (
	"math"

	"github.com/launchfit/launchfit/occupancy"
)

// A Launch is what an estimate depends on.
type Launch struct {
	*occupancy.Launch
	// Tile is the elements of the problem that a block covers on each axis.
	Tile *occupancy.Dim3
	// BlocksPerSM is how many blocks are resident on an SM at once. Zero counts as one.
	BlocksPerSM int
	// Strides is true for a grid-stride loop, whose grid has only the blocks that the GPU holds at once.
	Strides bool
	// IsCodeBlock is true if the program launches the kernel with this block, which is therefore correct.
	IsCodeBlock bool
}

// Estimate returns the times of a launch.
func (m *Model) Estimate(l Launch) Estimate {
	var b block
	b.set(&l.Block)
	var moved [maxLayouts]traffic
	for i := range m.layouts {
		moved[i] = m.trafficOf(&m.layouts[i], &b)
	}
	var e Estimate
	scenario := 0
	for i := range m.sizes {
		g := m.gridOf(&l, &b, &m.sizes[i])
		shape := m.shapeFactor(&l, &b, &g)
		for layout := range m.layouts {
			for length := range m.lengths {
				t := m.terms(&l, &b, &g, &moved[layout], length)
				t.Shape = shape
				if scenario == 0 {
					e.Usual = t
				}
				e.LogTimes[scenario] = math.Log(t.Total())
				scenario++
			}
		}
	}
	return e
}
