// Package cost estimates the time of a launch, well enough to rank the blocks of one kernel.
//
// A [Model] holds what is known of one kernel on one device (model.go). [Model.Estimate] finds how
// long each of five resources would take alone, from the block's geometry (block.go) and its global
// memory accesses (traffic.go). A launch takes as long as its slowest resource, so [Terms.Total]
// combines the five by a smooth maximum, and multiplies that by two penalty factors (shape.go has
// the larger one). The constants are fitted to timings by bench/costfit. docs/model.md explains each term.
package cost

import (
	"math"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

const (
	// cycle is in microseconds. GPU clocks differ little, and scale every term alike.
	cycle = 1 / 1700.0
	// schedulers is the warp schedulers of an SM.
	schedulers = 4
)

// Terms are the parts of an estimate.
type Terms struct {
	// These are the microseconds that each resource would take alone.
	Start, Compute, Cache, Memory, Latency float64
	// These multiply the time. They are 1 where nothing is lost.
	Refill, Shape float64
}

// Total returns the estimated microseconds.
func (t *Terms) Total() float64 {
	sum := 0.0
	for _, term := range [...]float64{t.Start, t.Compute, t.Cache, t.Memory, t.Latency} {
		square := term * term
		sum += square * square * square * square
	}
	eightNorm := math.Sqrt(math.Sqrt(math.Sqrt(sum)))
	return eightNorm * t.Refill * t.Shape
}

// A Launch is what an estimate depends on.
type Launch struct {
	*occupancy.Launch
	// Tile is the elements of the problem that a block covers on each axis.
	Tile *occupancy.Dim3
	// BlocksPerSM is how many blocks are resident on an SM at once. Zero counts as one.
	BlocksPerSM int
	// Strides is true for a grid-stride loop, whose grid has only the blocks that the GPU holds at once.
	Strides bool
}

// Estimate returns the terms of a launch.
func (m *Model) Estimate(l Launch) Terms {
	c := m.constants
	p := m.profile
	var b block
	b.set(&l.Block)
	resident := float64(max(l.BlocksPerSM, 1))
	tiles, active, perThread := m.coverage(l.Tile, &b)

	// The busiest SM sets the time.
	tilesPerSM := math.Ceil(tiles / m.sms)
	blocks := tiles
	if l.Strides {
		tilesPerSM = max(tiles/m.sms, 1)
		blocks = min(tiles, resident*m.sms)
	}
	// That SM has at least one full tile, which matters less the more tiles it has.
	active += (1 - active) / tilesPerSM
	warpsPerSM := tilesPerSM * b.warps * active * perThread
	// blockWork is the instructions for each tile that do not depend on the number of threads.
	blockWork := p.BlockInstructions*blocks/tiles + c.StagedByte*float64(l.DynamicSmem)
	lines, sectors := m.traffic(&b)

	var t Terms
	t.Start = blocks * (c.BlockStart*m.startSlowdown + c.BlockAtomic*m.atomicsPerBlock(&b)) / 1000

	warpInstructions := warpsPerSM*p.Instructions +
		tilesPerSM*b.warps*c.WarpStart +
		tilesPerSM*c.BlockWork*blockWork/devices.WarpSize
	t.Compute = c.Issue * warpInstructions / schedulers * cycle

	t.Cache = c.Line * warpsPerSM * lines * cycle

	bytesMoved := c.Sector * tilesPerSM * m.sms * active * perThread * sectors * sectorSize
	t.Memory = bytesMoved / m.bandwidth / 1000

	// A warp's latency is hidden only by the other warps on its SM, which also slow it.
	elementCycles := c.InstructionLatency*p.Instructions + c.RoundTrip*p.RoundTrips + c.LineLatency*lines
	warpCycles := c.BaseLatency + elementCycles*perThread + c.InstructionLatency*blockWork/b.threads
	waves := max(tilesPerSM/resident, 1)
	t.Latency = waves*warpCycles*cycle + c.Contention*t.Compute

	t.Refill = 1
	if !l.Strides && tilesPerSM > resident {
		t.Refill += m.idleFraction() / resident
	}
	t.Shape = m.shapeFactor(&b)
	return t
}

// atomicsPerBlock returns the global atomics that one block makes. Those of one warp count as one.
func (m *Model) atomicsPerBlock(b *block) float64 {
	atomics := m.profile.BlockAtomics
	for axis, perThread := range m.profile.AtomicsAlong {
		if perThread {
			atomics *= b.size[axis] / b.warpExtent[axis]
		}
	}
	return atomics
}

// idleFraction returns how much of a block's time its slot on the SM is idle. The next block can
// have the slot only when the slowest warp is done.
func (m *Model) idleFraction() float64 {
	c := m.constants
	idle := c.Refill + c.BarrierRefill*min(m.profile.Barriers, 1)
	if m.profile.Divergent {
		idle += c.DivergentRefill
	}
	return idle
}
