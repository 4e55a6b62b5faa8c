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
	// A problem of unknown size has one of these numbers of threads for each SM.
	largeThreadsPerSM = 32768
	smallThreadsPerSM = 96
	// If its grid does not follow its block, it has a block for this many of those threads.
	usualBlockThreads = 256
)

// measuredSMs is the SM count of the GPU that the constants were fitted on.
const measuredSMs = 132

// ampere is the major number of that architecture's compute capability.
const ampere = 8

// A Model estimates the launches of one kernel on one device.
type Model struct {
	constants *Constants

	sms       float64
	bandwidth float64 // GB/s.
	l2        float64 // Bytes, or 0 if it is unknown.
	// startSlowdown is how many times longer than the measured GPU this one takes to start a block.
	startSlowdown float64
	// hasSmallL1 is true for the architectures before Ampere.
	hasSmallL1 bool

	// problem is the elements on each axis. It is zero if it is unknown.
	problem [3]float64
	rank    int
	// spans marks the axes on which the problem has several elements.
	spans [3]bool
	// profile is the kernel's own, unless isGuessed.
	profile                   *behavior.Profile
	isGuessed                 bool
	hasBarrier, hasStaticSmem bool
	pattern                   accessPattern
	// mayReduce is true if the kernel has a barrier, or another one that gets the same block does.
	mayReduce bool

	// A scenario has one of each of these.
	sizes   []problemSize
	layouts []layout
	lengths [lengthCount]length
	// chances holds the chance of each scenario, in the order of Estimate.LogTimes.
	chances []float64
	// anchor is the estimate for the customary block, or nil.
	anchor *Estimate

	// These are the profile's counts.
	instructions, barriers, roundTrips, blockInstructions, blockAtomics amount
}

// A Problem is what a launch covers.
type Problem struct {
	// Size is the elements on each axis. It is zero if it is unknown.
	Size occupancy.Dim3
	// Rank counts the axes.
	Rank int
}

// New returns the model of a kernel on a device.
func New(c *Constants, d *devices.Device, k *occupancy.Kernel, problem Problem) *Model {
	m := &Model{constants: c, sms: smCount(d), bandwidth: d.Bandwidth, l2: float64(d.L2), lengths: c.lengths()}
	if m.bandwidth == 0 {
		m.bandwidth = usualBandwidthPerSM * m.sms
	}
	// Timings from one GPU cannot show whether blocks start at a rate for the whole chip or for each
	// SM. A smaller GPU is given the slower of the two.
	m.startSlowdown = max(measuredSMs/m.sms, 1)
	m.hasSmallL1 = d.CC.Major() < ampere

	m.rank = problem.Rank
	for axis, n := range problem.Size {
		m.problem[axis] = float64(n)
		m.spans[axis] = n > 1 || (n == 0 && axis < problem.Rank)
	}
	if isProfiled(k) {
		m.profile = k.Behavior
		m.addLayout(m.profile.Accesses, 1)
		m.pattern = m.findAccessPattern()
	} else {
		m.guess(k)
	}
	m.hasBarrier = HasBarrier(k)
	m.mayReduce = m.hasBarrier
	m.hasStaticSmem = k.StaticSmem.Max > 0
	p := m.profile
	m.instructions = m.amountOf(p.Instructions, p.InstructionsDoubt)
	m.instructions[shortLength] *= c.ShortWork
	m.barriers = m.amountOf(p.Barriers, p.InstructionsDoubt)
	m.roundTrips = m.amountOf(p.RoundTrips, p.RoundTripsDoubt)
	m.blockInstructions = m.amountOf(p.BlockInstructions, p.BlockInstructionsDoubt)
	m.blockAtomics = m.amountOf(p.BlockAtomics, p.BlockAtomicsDoubt)
	m.listScenarios()
	return m
}

// ShareBlockWith tells the model of another kernel that gets the same block. Its time is left out.
func (m *Model) ShareBlockWith(k *occupancy.Kernel) { m.mayReduce = m.mayReduce || HasBarrier(k) }

// isProfiled reports whether a kernel's work was counted in its PTX.
func isProfiled(k *occupancy.Kernel) bool { return k.Behavior != nil && k.Behavior.Instructions != 0 }

// HasBarrier reports whether a kernel may wait at a barrier.
func HasBarrier(k *occupancy.Kernel) bool {
	if isProfiled(k) {
		return k.Behavior.HasBarrier
	}
	return k.Barriers.Max > 0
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
