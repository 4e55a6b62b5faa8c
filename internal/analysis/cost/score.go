package cost

import "github.com/launchfit/launchfit/occupancy"

// A predicted loss weighs this many times as much as a gain of the same size, since a slowdown costs a user's trust.
// The weight is higher for a kernel without PTX, whose gains are less sure.
const (
	lossWeight        = 3
	guessedLossWeight = 6
)

// An Estimate is the time of one launch in each scenario.
type Estimate struct {
	// Usual holds the terms of the first scenario: a large problem, accesses along rows and the usual length, as far
	// as those are unknown.
	Usual Terms
	// LogTimes holds the logarithms of the microseconds, in the order of [Model.Chances].
	LogTimes [maxSizes * maxLayouts * lengthCount]float64
}

// Chances returns the chance of each scenario. They add up to 1.
func (m *Model) Chances() []float64 { return m.chances }

// CustomaryBlock returns the block that a careful author would give the problem, knowing nothing of the kernel.
func (m *Model) CustomaryBlock() occupancy.Dim3 {
	switch {
	case m.rank < 2:
		return occupancy.Dim3{256, 1, 1}
	case m.hasSmallL1:
		// A whole warp that runs down columns overflows such a cache, and is then many times slower.
		return occupancy.Dim3{16, 16, 1}
	}
	return occupancy.Dim3{32, 8, 1}
}

// Anchor tells the model its estimate for the [Model.CustomaryBlock]. A block that may be slower than that one then
// scores worse, even if it is faster on average.
func (m *Model) Anchor(customary Estimate) { m.anchor = &customary }

// Score returns the logarithm of a launch's time, as a mean over the scenarios. Lower is better.
func (m *Model) Score(e *Estimate) float64 {
	if m.anchor == nil {
		return m.mean(e)
	}
	return m.mean(m.anchor) - m.Gain(m.anchor, e)
}

func (m *Model) mean(e *Estimate) float64 {
	mean := 0.0
	for i, chance := range m.chances {
		mean += chance * e.LogTimes[i]
	}
	return mean
}

// Gain returns the logarithm of the speedup from one launch to another, as a mean over the scenarios in which
// losses count several times.
func (m *Model) Gain(from, to *Estimate) float64 {
	weight := float64(lossWeight)
	if m.isGuessed {
		weight = guessedLossWeight
	}
	gain := 0.0
	for i, chance := range m.chances {
		speedup := from.LogTimes[i] - to.LogTimes[i]
		if speedup < 0 {
			speedup *= weight
		}
		gain += chance * speedup
	}
	return gain
}

// Margin returns the model's error: the least [Model.Gain] that is worth giving up the code's own block for.
func (m *Model) Margin() float64 {
	if m.isGuessed {
		return m.constants.GuessMargin
	}
	return m.constants.Margin
}
