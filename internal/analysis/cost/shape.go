package cost

import (
	"math/bits"

	"github.com/launchfit/launchfit/devices"
)

// traits are what a kernel's accesses have in common.
type traits struct {
	// runsAlong is the one axis along which they run, or -1.
	runsAlong int
	// running is the share of them that do.
	running float64
	// rereads says that a thread loads several times from one array, so that neighbours likely share lines.
	rereads bool
	// writesWideRecords says that it stores a wide struct field by field.
	writesWideRecords bool
}

func (m *Model) findTraits() traits {
	var t traits
	var axes uint
	var all float64
	for i := range m.profile.Accesses {
		a := &m.profile.Accesses[i]
		t.rereads = t.rereads || !a.Store && a.Count > 1
		t.writesWideRecords = t.writesWideRecords || a.Store && recordSize(a) > widestCombined
		if all += a.Count; a.Step != [3]float64{} {
			t.running += a.Count
		}
		for axis, step := range a.Step {
			if step > 0 && !m.isBroadcast(a) {
				axes |= 1 << axis
			}
		}
	}
	if t.runsAlong = -1; bits.OnesCount(axes) == 1 {
		t.runsAlong, t.running = bits.TrailingZeros(axes), t.running/all
	}
	return t
}

// unsafeSize is no cost but a caution: the usual tree reduction is right only at a power of two, and
// its author may never have noticed.
const unsafeSize = 3

// shapeFactor holds the preferences that decide among otherwise equal blocks.
func (m *Model) shapeFactor(b *block) float64 {
	c, p, warps := m.c, m.profile, b.warps
	// The terms are rough, so a block far from the middle has to earn its place.
	factor := 1 + c.Tiny/warps + c.Huge*warps/32
	if warps > 4 && int(warps)%4 != 0 {
		factor += c.UnevenWarps // The four schedulers do not get equal shares.
	}
	if m.synchronises && bits.OnesCount(uint(b.threads)) != 1 {
		factor += unsafeSize
	}
	if p.Divergent {
		// Threads that are close in the problem tend to run equally long.
		factor += c.Spread * (b.warp[0] + b.warp[1] + b.warp[2]) / devices.WarpSize
	}
	if p.Barriers > 0 {
		factor += c.Narrow * (devices.WarpSize/b.warp[0] - 1) // Rows of a tile collide in the banks.
	}
	if m.traits.rereads && p != &m.guessed {
		factor += c.Reuse / warps // Neighbouring blocks go to other SMs, and so to other caches.
	}
	if m.traits.writesWideRecords {
		factor += c.WideRecords * (1 - 1/warps) // Their fields are combined only while few warps write.
	}
	if m.problem[1] > 1 {
		factor += m.aspect(b)
	}
	return factor
}

// aspect weighs long rows against compact tiles, for a problem with several axes.
func (m *Model) aspect(b *block) (share float64) {
	c, p, size := m.c, m.profile, &b.size
	if p == &m.guessed {
		// The kernel may have a halo, or run down the columns, and a squarer block loses less to both.
		return c.GuessRows*devices.WarpSize/size[0] + c.GuessHalo/size[1] + c.GuessColumns*size[0]/(size[1]*size[2])/devices.WarpSize
	}
	if m.traits.runsAlong >= 0 && p.Barriers == 0 && !p.Divergent {
		share += c.ShortRows * m.traits.running * devices.WarpSize / size[m.traits.runsAlong] // Memory serves long runs best.
	}
	if m.traits.rereads || p.Divergent || p.Barriers > 0 {
		share += c.OneRow * max(size[0], size[1], size[2]) / b.threads
	}
	return share
}
