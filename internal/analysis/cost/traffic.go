package cost

import (
	"math"

	"github.com/launchfit/launchfit/internal/behavior"
)

const lineSize, sectorSize = 128, 32

// traffic returns the cache lines that a warp looks up, and the sectors that a block moves to or
// from the L2 cache.
func (m *Model) traffic(b *block) (lines, sectors float64) {
	for i := range m.profile.Accesses {
		a, b := &m.profile.Accesses[i], b
		if a.Turned {
			b = new(b.turned())
		}
		count := a.Count
		if a.PerBlock {
			count = max(count/b.threads, a.Sites)
		}
		warpLines := touched(a, &b.warp, lineSize)
		lines += count * warpLines
		if a.Store {
			// Stores go through at once, so only what one warp writes together is combined.
			if size := recordSize(a); size > 0 && size <= widestCombined {
				count *= a.Bytes / size
			}
			lines += m.c.StoreLine * count * warpLines
			sectors += m.c.Store * count * b.warps * touched(a, &b.warp, sectorSize)
			continue
		}
		if m.isBroadcast(a) {
			count *= m.c.Broadcast
		}
		// Loads from several places are mostly a stencil's, which share all but the block's rim.
		var reach [3]float64
		for axis := range reach {
			if reach[axis] = b.size[axis]; a.Sites > 1 && m.problem[axis] > 1 {
				reach[axis] += m.c.Halo * min(a.Sites-1, 8) / 8
			}
		}
		sectors += count / a.Sites * touched(a, &reach, sectorSize)
	}
	return lines, sectors
}

// isBroadcast reports whether a load is the same all along one of the problem's axes. Its array is
// then small beside the problem, and mostly stays in the caches.
func (m *Model) isBroadcast(a *behavior.Access) bool {
	for axis, n := range &m.problem {
		if n > 1 && a.Step[axis] == 0 && a.Rows[axis] == 0 {
			return true
		}
	}
	return false
}

// touched returns the units of memory that a box of threads touches in one access.
func touched(a *behavior.Access, box *[3]float64, unit float64) float64 {
	span, places, rows, slant := a.Bytes, 1.0, 1.0, 0.0
	for axis, n := range box {
		step, apart := a.Step[axis], a.Rows[axis]*(n-1)
		if step > 0 {
			span, places = span+step*(n-1), places*n
		}
		if step > 0 && apart > 0 {
			slant += apart // A rotation's rows overlap those of the other axis.
		} else {
			rows *= 1 + apart
		}
	}
	return min((rows+slant)*min(math.Ceil(span/unit), places), box[0]*box[1]*box[2])
}

// widestCombined is the bytes of the widest struct whose fields' stores are combined at any block size.
const widestCombined = 24

// recordSize returns the size of the struct whose fields an access goes through, or 0 if it does not.
func recordSize(a *behavior.Access) float64 {
	if size := a.Step[0]; size > a.Bytes && size <= a.Sites*a.Bytes {
		return size
	}
	return 0
}
