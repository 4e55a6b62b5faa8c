package cost

import (
	"math"

	"github.com/launchfit/launchfit/internal/behavior"
)

// These sizes are in bytes.
const (
	lineSize   = 128
	sectorSize = 32
	// widestCombined is the widest struct whose fields' stores are combined at any block size.
	widestCombined = 24
)

// fullHaloLoads is how many loads, besides that of the centre, give a stencil the whole of Constants.Halo.
const fullHaloLoads = 8

// traffic is what a block asks of global memory.
type traffic struct {
	// lines is the cache lines that one warp looks up.
	lines amount
	// sectors is those that the whole block moves to or from the L2 cache.
	sectors amount
	// rowLoads is the loads of one thread in block-strided loops.
	rowLoads amount
}

func (m *Model) trafficOf(l *layout, launched *block) traffic {
	c := m.constants
	var lines, sectors, rowLoads amount
	for i := range l.accesses {
		a := &l.accesses[i]
		b := launched
		if a.Turned {
			b = new(launched.transposed())
		}
		counts := l.counts[i]
		if a.PerBlock {
			for j, count := range counts {
				counts[j] = max(count/b.threads, a.Sites)
			}
			if !a.Store {
				rowLoads.add(&counts, 1/a.Sites)
			}
		}
		warpLines := touched(a, &b.warpExtent, lineSize)
		lines.add(&counts, warpLines)
		// share is the fraction of the accesses that reach the L2 cache.
		share := 1.0

		if a.Store {
			// The L1 cache writes through, so only what one warp stores together is combined.
			if size := structSize(a); size > 0 && size <= widestCombined {
				share = a.Bytes / size
			}
			lines.add(&counts, c.StoreLine*share*warpLines)
			sectors.add(&counts, c.Store*share*b.warps*touched(a, &b.warpExtent, sectorSize))
			continue
		}

		if m.isBroadcast(a) {
			share = c.Broadcast
		}
		// Several load instructions with one pattern are mostly a stencil's. Between them they read the
		// block's elements once, and its halo.
		withHalo := b.size
		for axis := range withHalo {
			if a.Sites > 1 && m.spans[axis] {
				withHalo[axis] += c.Halo * min(a.Sites-1, fullHaloLoads) / fullHaloLoads
			}
		}
		sectors.add(&counts, share/a.Sites*touched(a, &withHalo, sectorSize))
	}
	return traffic{lines: lines, sectors: sectors, rowLoads: rowLoads}
}

// isBroadcast reports whether an access has the same address all along one of the problem's axes.
// Its array is then small beside the problem, and mostly stays in the caches.
func (m *Model) isBroadcast(a *behavior.Access) bool {
	for axis, isSpanned := range m.spans {
		if isSpanned && a.Step[axis] == 0 && a.Rows[axis] == 0 {
			return true
		}
	}
	return false
}

// touched returns how many lines or sectors, of unit bytes each, a box of threads touches in one
// access. box holds the number of threads on each axis.
func touched(a *behavior.Access, box *[3]float64, unit float64) float64 {
	rowBytes := a.Bytes // From the first byte to the last that is touched in one row of the array.
	rowAddresses := 1.0 // The distinct addresses in that row.
	rows := 1.0
	diagonalRows := 0.0
	for axis, threads := range box {
		step := a.Step[axis]
		furtherRows := a.Rows[axis] * (threads - 1)
		if step > 0 {
			rowBytes += step * (threads - 1)
			rowAddresses *= threads
		}
		if step > 0 && furtherRows > 0 {
			// The axis runs diagonally, as in a rotation, so its rows overlap those of the other axis.
			diagonalRows += furtherRows
		} else {
			rows *= 1 + furtherRows
		}
	}
	unitsPerRow := min(math.Ceil(rowBytes/unit), rowAddresses)
	return min((rows+diagonalRows)*unitsPerRow, box[0]*box[1]*box[2])
}

// structSize returns the bytes of the struct that an access goes through field by field, or 0 if
// it does not.
func structSize(a *behavior.Access) float64 {
	if size := a.Step[0]; size > a.Bytes && size <= a.Sites*a.Bytes {
		return size
	}
	return 0
}
