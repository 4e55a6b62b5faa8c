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
