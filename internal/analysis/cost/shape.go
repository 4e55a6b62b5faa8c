package cost

import (
	"math/bits"

	"github.com/launchfit/launchfit/devices"
)

// unsafeSizePenalty steers a kernel with a barrier to a power of two. It models no time: the usual
// tree reduction is correct only at such a size, and its author may never have noticed.
const unsafeSizePenalty = 3

// shapeFactor returns 1 plus the penalties that decide among otherwise equal blocks.
func (m *Model) shapeFactor(l *Launch, b *block, g *grid) float64 {
	const mostWarps = devices.MaxThreadsPerBlock / devices.WarpSize
	c := m.constants

	// The terms are rough, so a very small or very large block must win by a margin.
	factor := 1 + m.oneWarpPenalty(l, b, g)/b.warps + c.Huge*b.warps/mostWarps
	if b.warps > 2 && int(b.warps)%schedulers != 0 {
		factor += c.UnevenWarps
	}
	if m.mayReduce && !l.IsCodeBlock && bits.OnesCount(uint(b.threads)) != 1 {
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
	if m.pattern.storesWideStructs {
		// The stores to a struct's fields are combined only while few warps write.
		factor += c.WideRecords * (1 - 1/b.warps)
	}
	if m.spans[1] {
		factor += m.aspectPenalty(b)
	}
	return factor
}

// oneWarpPenalty returns what a block of one warp loses by having no other warps to share with.
func (m *Model) oneWarpPenalty(l *Launch, b *block, g *grid) float64 {
	c := m.constants
	// Neighbouring blocks go to other SMs, so only the threads of one block share an L1 cache.
	crowded := c.Tiny
	if m.isGuessed {
		crowded += c.GuessTiny
	}
	if m.pattern.rereads {
		crowded += c.Reuse
	}
	if m.pattern.gathers {
		crowded += c.Gather
	}
	// That matters less on an SM with few threads, and it is small blocks that spread a small launch over the SMs.
	penalty := crowded * min(g.tiles*b.threads/m.sms/devices.MaxThreadsPerBlock, 1)

	if m.hasBarrier && (m.hasStaticSmem || l.DynamicSmem > 0) {
		penalty += c.Cooperation
	}
	if m.pattern.readsInCommon {
		// The first warp to read a line brings it in for the others of its block, which keep pace with it.
		penalty += c.CommonReads
	}
	return penalty
}

// aspectPenalty weighs long rows against compact tiles, for a problem with several axes.
func (m *Model) aspectPenalty(b *block) float64 {
	c := m.constants
	x, y, z := b.size[0], b.size[1], b.size[2]
	if m.isGuessed {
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
