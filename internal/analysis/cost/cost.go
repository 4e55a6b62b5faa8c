// Package cost estimates the time of a launch, well enough to rank the blocks of one kernel.
//
// A launch takes as long as its slowest resource, so the terms are combined by a smooth maximum and
// then multiplied by what the block's shape wastes. docs/model.md explains each.
package cost

import (
	"math"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy"
)

// Terms are the parts of an estimate. The first five are microseconds, and the rest factors.
type Terms struct {
	Start, Compute, Cache, Memory, Latency float64
	Refill, Shape                          float64
}

// Total returns the estimated microseconds.
func (t *Terms) Total() float64 {
	sum := 0.0
	for _, term := range [...]float64{t.Start, t.Compute, t.Cache, t.Memory, t.Latency} {
		square := term * term
		sum += square * square * square * square
	}
	return math.Sqrt(math.Sqrt(math.Sqrt(sum))) * t.Refill * t.Shape // The 8-norm.
}

// A Model estimates the launches of one kernel on one device.
type Model struct {
	c       *Constants
	profile *behavior.Profile
	// sms and bandwidth are the device's, or usual ones for its kind.
	sms, bandwidth float64
	slowerStart    float64 // How much longer than the measured GPU this one takes to start a block.
	staticSmem     float64
	synchronises   bool
	traits         traits
	problem        [3]float64
	guessed        behavior.Profile
	accesses       [2]behavior.Access
}

// What stands in for figures that a device or a rule lacks.
const (
	usualSMs, usualTegraSMs = 48, 4
	usualBandwidthPerSM     = 12 // GB/s.
	usualThreadsPerSM       = 32768
	usualBlocksPerSM        = 128
)

// Init prepares the model. problem may be zero.
func (m *Model) Init(c *Constants, d *devices.Device, k *occupancy.Kernel, problem occupancy.Dim3) {
	m.c, m.profile, m.sms, m.bandwidth, m.staticSmem = c, k.Behavior, float64(d.VisibleSMs()), d.Bandwidth, float64(k.StaticSmem.Min)
	if m.sms == 0 {
		if m.sms = usualSMs; d.Tegra() {
			m.sms = usualTegraSMs
		}
	}
	// One GPU cannot show whether its rate is the whole chip's or each SM's, so a smaller one gets the slower reading.
	const measuredSMs = 132
	m.slowerStart = max(measuredSMs/m.sms, 1)
	if m.bandwidth == 0 {
		m.bandwidth = usualBandwidthPerSM * m.sms
	}
	m.synchronises = k.Barriers.Max > 0
	for axis, n := range problem {
		m.problem[axis] = float64(n)
	}
	if m.profile == nil || m.profile.Instructions == 0 {
		m.guess(k)
	} else {
		m.synchronises = m.profile.Barriers > 0
	}
	m.traits = m.findTraits()
}

// guess describes a kernel that only its figures are known of: row-major, with work that grows with its registers.
func (m *Model) guess(k *occupancy.Kernel) {
	const plainRegisters = 16
	size := float64(max(k.Registers.Min, plainRegisters/2)) / plainRegisters
	if !k.Registers.Exact() && k.Registers.Min == 0 {
		size = 1.5
	}
	load := behavior.Access{Bytes: 4, Count: m.c.GuessLoads * size, Sites: 1, Step: [3]float64{4}, Rows: [3]float64{0, 1, 1}}
	m.accesses = [2]behavior.Access{load, {Store: true, Bytes: 4, Count: 1, Sites: 1, Step: load.Step, Rows: load.Rows}}
	m.guessed = behavior.Profile{Instructions: m.c.GuessInstructions * size * size * size, RoundTrips: min(size, 1), Accesses: m.accesses[:]}
	if k.Barriers.Min > 0 {
		m.guessed.Barriers, m.guessed.BlockInstructions = 1, m.c.GuessBlockWork*m.staticSmem
	}
	m.profile = &m.guessed
}

// A Launch is what an estimate depends on.
type Launch struct {
	*occupancy.Launch
	Tile        *occupancy.Dim3
	BlocksPerSM int
	// Strides says that the grid is cut to what the GPU holds, and loops over the problem.
	Strides bool
}

// Estimate returns the terms of a launch.
func (m *Model) Estimate(l Launch) Terms {
	const cycle = 1 / 1700.0 // Microseconds. Clocks differ little, and scale every term alike.
	c, p := m.c, m.profile
	var b block
	b.set(&l.Block)
	threads, warps, resident := b.threads, b.warps, float64(max(l.BlocksPerSM, 1))
	tiles, filled, perThread := m.coverage(l.Tile, &b)

	// The busiest SM sets the time. Its last block matters less the more it has.
	perSM, started := math.Ceil(tiles/m.sms), tiles
	if l.Strides {
		perSM, started = max(tiles/m.sms, 1), min(tiles, resident*m.sms)
	}
	filled += (1 - filled) / perSM
	warpsPerSM := perSM * warps * filled * perThread
	blockWork := p.BlockInstructions*started/tiles + c.StagedByte*float64(l.DynamicSmem)
	lines, sectors := m.traffic(&b)

	atomics := p.BlockAtomics
	for axis, each := range p.AtomicsAlong {
		if each {
			atomics *= b.size[axis] / b.warp[axis]
		}
	}

	const schedulers = 4
	t := Terms{
		Start:   started * (c.BlockStart*m.slowerStart + c.BlockAtomic*atomics) / 1000,
		Compute: c.Issue * (warpsPerSM*p.Instructions + perSM*warps*c.WarpStart + perSM*c.BlockWork*blockWork/devices.WarpSize) / schedulers * cycle,
		Cache:   c.Line * warpsPerSM * lines * cycle,
		Memory:  c.Sector * perSM * m.sms * filled * perThread * sectors * 32 / m.bandwidth / 1000,
		Refill:  1,
	}
	// A warp's own time is hidden only by the other warps that share its SM, which also slow it.
	alone := c.BaseLatency + (c.InstructionLatency*p.Instructions+c.RoundTrip*p.RoundTrips+c.LineLatency*lines)*perThread + c.InstructionLatency*blockWork/threads
	t.Latency = max(perSM/resident, 1)*alone*cycle + c.Contention*t.Compute
	if !l.Strides && perSM > resident {
		// A block's room is free only when its slowest warp is done.
		refill := c.Refill + c.BarrierRefill*min(p.Barriers, 1)
		if p.Divergent {
			refill += c.DivergentRefill
		}
		t.Refill += refill / resident
	}
	t.Shape = m.shapeFactor(&b)
	return t
}

// A block is the geometry that the terms share.
type block struct {
	// warp is how far one warp reaches along each axis.
	size, warp     [3]float64
	threads, warps float64
}

func (b *block) set(size *occupancy.Dim3) {
	lanes := float64(devices.WarpSize)
	for axis, n := range size {
		b.size[axis] = float64(n)
		if b.warp[axis] = lanes; b.size[axis] < lanes {
			b.warp[axis] = b.size[axis]
		}
		lanes /= b.warp[axis]
	}
	b.threads = b.size[0] * b.size[1] * b.size[2]
	b.warps = math.Ceil(b.threads / devices.WarpSize)
}

// turned returns the block as threads that run down it first see it.
func (b *block) turned() (t block) {
	t.set(&occupancy.Dim3{int64(b.size[1]), int64(b.size[0]), int64(b.size[2])})
	return t
}

// coverage returns the blocks that the problem needs, the share of their warps that have any work,
// and the elements that each thread takes.
func (m *Model) coverage(covered *occupancy.Dim3, b *block) (tiles, filled, perThread float64) {
	tiles, filled, perThread = 1, 1, 1
	for axis, n := range &m.problem {
		tile, each := float64(covered[axis]), 1.0
		if tile != b.size[axis] {
			each = tile / b.size[axis]
			perThread *= max(each, 1)
		}
		if n > 0 {
			along, reach := math.Ceil(n/tile), b.warp[axis]*each
			tiles, filled = tiles*along, filled*min(math.Ceil(n/reach)*reach/(along*tile), 1)
		}
	}
	if m.problem[0] == 0 && m.profile.FixedGrid {
		tiles = usualBlocksPerSM * m.sms
	} else if m.problem[0] == 0 {
		tiles = usualThreadsPerSM * m.sms / b.threads
	}
	return tiles, filled, perThread
}
