package cost

import (
	"math"

	"github.com/launchfit/launchfit/internal/behavior"
)

const lineSize, sectorSize = 128, 32

// traffic returns the cache lines that a warp looks up, and the sectors that a block moves to or
// from the L2 cache.
func (m *Model) traffic(block, warp [3]float64, warps float64) (lines, sectors float64) {
	for i := range m.profile.Accesses {
		a := &m.profile.Accesses[i]
		lines += a.Count * touched(a, warp, lineSize)
		if a.Store {
			// Stores go through at once, so only what one warp writes together is combined.
			stores := a.Count
			if size := recordSize(a); size > 0 && size <= widestCombined {
				stores *= a.Bytes / size
			}
			sectors += m.c.Store * stores * warps * touched(a, warp, sectorSize)
			continue
		}
		// Loads from several places are mostly a stencil's, which share all but the block's rim.
		reach := block
		for axis := range reach {
			if a.Sites > 1 && m.problem[axis] > 1 {
				reach[axis] += m.c.Halo * min(a.Sites-1, 8) / 8
			}
		}
		sectors += a.Count / a.Sites * touched(a, reach, sectorSize)
	}
	return lines, sectors
}

// touched returns the units of memory that a box of threads touches in one access.
func touched(a *behavior.Access, box [3]float64, unit float64) float64 {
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
