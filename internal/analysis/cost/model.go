package cost

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy"
)

// These stand in for what a device's description or a rule leaves out.
const (
	usualSMs            = 48
	usualTegraSMs       = 4
	usualBandwidthPerSM = 12 // GB/s.
	// A problem of unknown size has this many threads for each SM, or this many blocks if its grid is fixed.
	usualThreadsPerSM = 32768
	usualBlocksPerSM  = 128
)

// measuredSMs is the SM count of the GPU that the constants were fitted on.
const measuredSMs = 132

// A Model estimates the launches of one kernel on one device. It must not be copied after Init.
type Model struct {
	constants *Constants

	sms       float64
	bandwidth float64 // GB/s.
	// startSlowdown is how many times longer than the measured GPU this one takes to start a block.
	startSlowdown float64

	// problem is the elements on each axis. It is zero if it is unknown.
	problem [3]float64
	// profile is the kernel's own, or else points to guessedProfile.
	profile    *behavior.Profile
	hasBarrier bool
	pattern    accessPattern

	// These describe a kernel without PTX. They are fields so that Init allocates nothing.
	guessedProfile  behavior.Profile
	guessedAccesses [2]behavior.Access
}

// Init prepares the model. problem is zero if it is unknown.
func (m *Model) Init(c *Constants, d *devices.Device, k *occupancy.Kernel, problem occupancy.Dim3) {
	m.constants = c
	m.sms = smCount(d)
	m.bandwidth = d.Bandwidth
	if m.bandwidth == 0 {
		m.bandwidth = usualBandwidthPerSM * m.sms
	}
	// Timings from one GPU cannot show whether blocks start at a rate for the whole chip or for each
	// SM. A smaller GPU is given the slower of the two.
	m.startSlowdown = max(measuredSMs/m.sms, 1)

	for axis, n := range problem {
		m.problem[axis] = float64(n)
	}
	if k.Behavior != nil && k.Behavior.Instructions != 0 {
		m.profile = k.Behavior
		m.hasBarrier = m.profile.Barriers > 0
	} else {
		m.guessProfile(k)
		m.hasBarrier = k.Barriers.Max > 0
	}
	m.pattern = m.findAccessPattern()
}

func smCount(d *devices.Device) float64 {
	if sms := d.VisibleSMs(); sms != 0 {
		return float64(sms)
	}
	if d.Tegra() {
		return usualTegraSMs
	}
	return usualSMs
}

// guessProfile describes a kernel of which only the resource usage is known. It is taken to access
// floats in row-major order, and to do more work the more registers it has.
func (m *Model) guessProfile(k *occupancy.Kernel) {
	const (
		plainRegisters = 16  // The registers of a kernel whose scale is 1.
		unknownScale   = 1.5 // The scale of a kernel whose registers are unknown.
	)
	c := m.constants
	scale := float64(max(k.Registers.Min, plainRegisters/2)) / plainRegisters
	if !k.Registers.Exact() && k.Registers.Min == 0 {
		scale = unknownScale
	}

	rowMajor := behavior.Access{Bytes: 4, Sites: 1, Step: [3]float64{4, 0, 0}, Rows: [3]float64{0, 1, 1}}
	load := rowMajor
	load.Count = c.GuessLoads * scale
	store := rowMajor
	store.Store = true
	store.Count = 1
	m.guessedAccesses = [2]behavior.Access{load, store}

	m.guessedProfile = behavior.Profile{
		Instructions: c.GuessInstructions * scale * scale * scale,
		RoundTrips:   min(scale, 1),
		Accesses:     m.guessedAccesses[:],
	}
	if k.Barriers.Min > 0 {
		m.guessedProfile.Barriers = 1
		m.guessedProfile.BlockInstructions = c.GuessBlockWork * float64(k.StaticSmem.Min)
	}
	m.profile = &m.guessedProfile
}

func (m *Model) isGuessed() bool { return m.profile == &m.guessedProfile }
