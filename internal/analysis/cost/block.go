package cost

import (
	"math"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// A block is the geometry of a thread block.
type block struct {
	// size is blockDim.
	size [3]float64
	// warpExtent is how many threads of one warp lie along each axis: 8, 4 and 1 in a block of 8x8.
	warpExtent [3]float64
	threads    float64
	warps      float64
}

func (b *block) set(size *occupancy.Dim3) {
	lanes := float64(devices.WarpSize)
	for axis, n := range size {
		b.size[axis] = float64(n)
		b.warpExtent[axis] = lanes
		if b.size[axis] < lanes { // This is faster than min, which must look for NaNs.
			b.warpExtent[axis] = b.size[axis]
		}
		lanes /= b.warpExtent[axis]
	}
	b.threads = b.size[0] * b.size[1] * b.size[2]
	b.warps = math.Ceil(b.threads / devices.WarpSize)
}

// transposed returns the block with x and y exchanged.
func (b *block) transposed() block {
	var t block
	t.set(&occupancy.Dim3{int64(b.size[1]), int64(b.size[0]), int64(b.size[2])})
	return t
}

// coverage returns how many tiles cover the problem, the fraction of their warps that have any
// element to work on, and the elements that each thread takes.
func (m *Model) coverage(tileSize *occupancy.Dim3, b *block) (tiles, active, perThread float64) {
	tiles, active, perThread = 1, 1, 1
	for axis, elements := range &m.problem {
		tile := float64(tileSize[axis])
		perThreadOnAxis := 1.0
		if tile != b.size[axis] {
			perThreadOnAxis = tile / b.size[axis]
			perThread *= max(perThreadOnAxis, 1)
		}
		if elements > 0 {
			tilesOnAxis := math.Ceil(elements / tile)
			perWarp := b.warpExtent[axis] * perThreadOnAxis
			inActiveWarps := math.Ceil(elements/perWarp) * perWarp
			tiles *= tilesOnAxis
			active *= min(inActiveWarps/(tilesOnAxis*tile), 1)
		}
	}
	if m.problem[0] == 0 {
		tiles = m.usualTiles(b)
	}
	return tiles, active, perThread
}

// usualTiles returns the tiles of a problem whose size is unknown, which is taken to be large.
func (m *Model) usualTiles(b *block) float64 {
	if m.profile.FixedGrid {
		return usualBlocksPerSM * m.sms
	}
	return usualThreadsPerSM * m.sms / b.threads
}
