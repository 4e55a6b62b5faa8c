package cost

import (
	"math/bits"

	"github.com/launchfit/launchfit/devices"
)

// noAxis is the mainAxis of a kernel whose addresses advance along no axis, or along several.
const noAxis = -1

// An accessPattern is what a kernel's global memory accesses have in common.
type accessPattern struct {
	// mainAxis is the one axis along which their addresses advance by a known step, or noAxis.
	mainAxis int
	// steppingFraction is the fraction of them that have such a step. It is zero if there is no main axis.
	steppingFraction float64
	// rereads is true if a thread loads several times from one array, so that neighbours likely share lines.
	rereads bool
	// storesWideStructs is true if a thread stores a struct wider than widestCombined, field by field.
	storesWideStructs bool
}

func (m *Model) findAccessPattern() accessPattern {
	pattern := accessPattern{mainAxis: noAxis}
	var axisBits uint
	var total, stepping float64
	for i := range m.profile.Accesses {
		a := &m.profile.Accesses[i]
		if !a.Store && a.Count > 1 {
			pattern.rereads = true
		}
		if a.Store && structSize(a) > widestCombined {
			pattern.storesWideStructs = true
		}
		total += a.Count
		if a.Step != [3]float64{} {
			stepping += a.Count
		}
		for axis, step := range a.Step {
			if step > 0 && !m.isBroadcast(a) {
				axisBits |= 1 << axis
			}
		}
	}
	if bits.OnesCount(axisBits) == 1 {
		pattern.mainAxis = bits.TrailingZeros(axisBits)
		pattern.steppingFraction = stepping / total
	}
	return pattern
}

// unsafeSizePenalty steers a kernel with a barrier to a power of two. It models no time: the usual
// tree reduction is correct only at such a size, and its author may never have noticed.
const unsafeSizePenalty = 3

// shapeFactor returns 1 plus the penalties that decide among otherwise equal blocks.
func (m *Model) shapeFactor(b *block) float64 {
	const mostWarps = devices.MaxThreadsPerBlock / devices.WarpSize
	c := m.constants

	// The terms are rough, so a very small or very large block must win by a margin.
	factor := 1 + c.Tiny/b.warps + c.Huge*b.warps/mostWarps
	if b.warps > schedulers && int(b.warps)%schedulers != 0 {
		factor += c.UnevenWarps
	}
	if m.hasBarrier && bits.OnesCount(uint(b.threads)) != 1 {
		factor += unsafeSizePenalty
	}
	if m.profile.Divergent {
		// Threads that are close in the problem tend to run equally long, so a compact warp diverges less.
		factor += c.Spread * (b.warpExtent[0] + b.warpExtent[1] + b.warpExtent[2]) / devices.WarpSize
	}
	if m.profile.Barriers > 0 {
		// A warp that spans several rows of a tile in shared memory has bank conflicts.
		factor += c.Narrow * (devices.WarpSize/b.warpExtent[0] - 1)
	}
	if m.pattern.rereads && !m.isGuessed() {
		// Neighbouring blocks go to other SMs, so only the threads of one block share an L1 cache.
		factor += c.Reuse / b.warps
	}
	if m.pattern.storesWideStructs {
		// The stores to a struct's fields are combined only while few warps write.
		factor += c.WideRecords * (1 - 1/b.warps)
	}
	if m.problem[1] > 1 {
		factor += m.aspectPenalty(b)
	}
	return factor
}

// aspectPenalty weighs long rows against compact tiles, for a problem with several axes.
func (m *Model) aspectPenalty(b *block) float64 {
	c := m.constants
	x, y, z := b.size[0], b.size[1], b.size[2]
	if m.isGuessed() {
		// The kernel may have a halo, or run down the columns, and a squarer block loses less to both.
		return c.GuessRows*devices.WarpSize/x + c.GuessHalo/y + c.GuessColumns*x/(y*z)/devices.WarpSize
	}

	penalty := 0.0
	streams := m.profile.Barriers == 0 && !m.profile.Divergent
	if streams && m.pattern.mainAxis != noAxis {
		// Memory serves long runs of addresses best.
		penalty += c.ShortRows * m.pattern.steppingFraction * devices.WarpSize / b.size[m.pattern.mainAxis]
	}
	if !streams || m.pattern.rereads {
		penalty += c.OneRow * max(x, y, z) / b.threads
	}
	return penalty
}
