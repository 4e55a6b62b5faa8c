package cost

import (
	"math"

	"github.com/launchfit/launchfit/devices"
)

const (
	// cycle is in microseconds. GPU clocks differ little, and scale every term alike.
	cycle = 1 / 1700.0
	// schedulers is the warp schedulers of an SM.
	schedulers = 4
	// launchOverhead is the microseconds of an empty kernel.
	launchOverhead = 2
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
	running := eighthRoot(eighth(t.Compute)+eighth(t.Cache)+eighth(t.Memory)+eighth(t.Latency)) * t.Refill
	// Starting blocks overlaps almost wholly with running them, so that maximum is a sharper one.
	start, rest := eighth(t.Start), eighth(running)
	return launchOverhead + eighthRoot(math.Sqrt(start*start+rest*rest))*t.Shape
}

func eighth(x float64) float64 {
	square := x * x
	return square * square * square * square
}

func eighthRoot(x float64) float64 { return math.Sqrt(math.Sqrt(math.Sqrt(x))) }

// terms returns all but the Shape of a launch, for one length of its threads.
func (m *Model) terms(l *Launch, b *block, g *grid, moved *traffic, length int) Terms {
	c := m.constants
	perThread := g.perThread
	if m.profile.GridStride {
		perThread *= m.gridStrideScale(l, g.tiles*b.threads*g.perThread, length)
	}
	// The busiest SM has these warps, which take turns at so many elements for each of their threads.
	warps := g.tilesPerSM * b.warps
	warpTurns := warps * g.active * perThread
	// blockWork is the instructions for each tile that do not depend on the number of threads.
	blockWork := m.blockInstructions[length]*g.blocks/g.tiles + c.StagedByte*float64(l.DynamicSmem)

	var t Terms
	t.Start = g.blocks * (c.BlockStart*m.startSlowdown + c.BlockAtomic*m.atomicsPerBlock(b, length)) / 1000

	warpInstructions := warpTurns*m.instructions[length] +
		warps*c.WarpStart +
		g.tilesPerSM*c.BlockWork*blockWork/devices.WarpSize
	// Each warp stays with one scheduler, so a few warps take as long as one on each.
	busiestShare := math.Ceil(warps/schedulers) / warps
	t.Compute = c.Issue * warpInstructions * busiestShare * cycle

	t.Cache = c.Line * warpTurns * moved.lines[length] * cycle

	bytesMoved := g.tiles * g.active * perThread * moved.sectors[length] * sectorSize
	t.Memory = c.Sector * bytesMoved / m.bandwidth / 1000

	// A warp's latency is hidden only by the other warps on its SM, which also slow it.
	warpCycles := c.BaseLatency +
		m.elementCycles(b, moved, bytesMoved, length)*perThread +
		c.InstructionLatency*blockWork/b.threads
	waves := max(g.tilesPerSM/g.resident, 1)
	if !l.Strides {
		waves += c.Tail * (math.Ceil(waves) - waves)
	}
	t.Latency = waves*warpCycles*cycle + c.Contention*t.Compute + c.CacheContention*t.Cache

	t.Refill = 1
	if !l.Strides && g.tilesPerSM > g.resident {
		t.Refill += m.idleFraction() / g.resident
	}
	return t
}

// elementCycles returns the cycles that a warp alone on its SM takes for one element in each thread. bytesMoved is
// for the whole launch.
func (m *Model) elementCycles(b *block, moved *traffic, bytesMoved float64, length int) float64 {
	c := m.constants
	// Data that fits the L2 cache is taken to be there.
	misses := 1 / (1 + eighth(c.Cached*m.l2/(bytesMoved+1)))
	firstLoad := c.FirstLoad + c.Miss*misses
	roundTrips := m.roundTrips[length]
	return c.InstructionLatency*m.instructions[length] +
		firstLoad*min(roundTrips, 1) +
		c.RoundTrip*max(roundTrips-1, 0) +
		c.RowLoad*firstLoad*moved.rowLoads[length] +
		c.LineLatency*moved.lines[length] +
		c.BarrierLatency*m.barriers[length]*b.warps
}

// gridStrideScale returns how many times the profile's counts a grid-stride kernel does for each element that its
// tiles cover.
func (m *Model) gridStrideScale(l *Launch, covered float64, length int) float64 {
	switch {
	case m.profile.RecordedThreads > 0:
		return m.profile.RecordedThreads / covered
	case l.Strides:
		return 1
	}
	return max(m.lengths[length].elementsPerSM*m.sms/covered, 1)
}

// atomicsPerBlock returns the global atomics that one block makes. Those of one warp count as one.
func (m *Model) atomicsPerBlock(b *block, length int) float64 {
	atomics := m.blockAtomics[length]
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
