package replay

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// usualSizes holds the sizes worth trying on each axis, where one, two or three axes vary.
var usualSizes = [3][]int64{
	{
		32, 64, 96, 128, 160, 192, 224, 256, 288, 320, 352, 384, 416, 448, 480, 512,
		544, 576, 608, 640, 672, 704, 736, 768, 800, 832, 864, 896, 928, 960, 992, 1024,
	},
	{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024},
	{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024},
}

// blocksToTry returns blocks other than the program's own. allowed holds the values that a rule allows on each axis,
// or nil for any.
//
// They have whole warps, unless a rule lists few values, or they follow from the program's by halving or doubling one
// axis. Those are the likeliest to be right, and the only ones that divide some grids.
func blocksToTry(own occupancy.Dim3, varies [3]bool, allowed [3][]int64) []occupancy.Dim3 {
	const fewValues = 16
	varying := 0
	for _, v := range varies {
		if v {
			varying++
		}
	}
	var sizes [3][]int64
	isListed := true
	for axis, values := range allowed {
		switch {
		case values != nil && len(values) <= fewValues:
			sizes[axis] = values
		case varies[axis]:
			isListed = false
			sizes[axis] = sizesToTry(own[axis], usualSizes[varying-1], values)
		default:
			sizes[axis] = own[axis : axis+1]
		}
	}

	var blocks []occupancy.Dim3
	for _, z := range sizes[2] {
		for _, y := range sizes[1] {
			for _, x := range sizes[0] {
				block := occupancy.Dim3{x, y, z}
				isWorthTrying := isListed || block.Size()%devices.WarpSize == 0 || isNeighbour(block, own)
				if block != own && !config.FailsOnAnyGPU(block) && isWorthTrying {
					blocks = append(blocks, block)
				}
			}
		}
	}
	return blocks
}

// sizesToTry returns the usual sizes, and the program's own times any power of two, as far as they are allowed.
func sizesToTry(own int64, usual, allowed []int64) []int64 {
	sizes := slices.Clone(usual)
	for n := own >> bits.TrailingZeros64(uint64(own)); n <= devices.MaxThreadsPerBlock; n *= 2 {
		sizes = append(sizes, n)
	}
	slices.Sort(sizes)
	return slices.DeleteFunc(slices.Compact(sizes), func(n int64) bool {
		return allowed != nil && !slices.Contains(allowed, n)
	})
}

// isNeighbour reports whether a block is the program's with one axis a half, a quarter, twice or four times as long.
// It may have fewer threads than a warp only if the program's has no more than one.
func isNeighbour(block, own occupancy.Dim3) bool {
	changed := 0
	for axis, threads := range block {
		longer, shorter := max(threads, own[axis]), min(threads, own[axis])
		switch longer {
		case shorter:
		case 2 * shorter, 4 * shorter:
			changed++
		default:
			return false
		}
	}
	return changed == 1 && (block.Size() >= devices.WarpSize || own.Size() <= devices.WarpSize)
}

// sortByLikelihood orders the launches after the first, which is the program's, by how likely they are to be right.
// Smaller blocks come before larger ones, which tend to overrun shared memory.
func sortByLikelihood(launches []occupancy.Launch) {
	own := &launches[0]
	distance := func(l *occupancy.Launch) float64 {
		const (
			growthCounts = 1.5
			// shrinkingCounts only puts a block of the same size before a smaller one that is as far away.
			shrinkingCounts = 0.1
			// Each of these is beyond any distance between two blocks.
			oddSize   = 100
			roundedUp = 200
		)
		growth := math.Log2(float64(l.Block.Size()) / float64(own.Block.Size()))
		total := max(growthCounts*growth, -shrinkingCounts*growth)
		for axis, threads := range l.Block {
			total += math.Abs(math.Log2(float64(threads) / float64(own.Block[axis])))
		}
		traits := traitsOf(l, own)
		if slices.Contains(traits, trait{kind: notPowerOfTwo}) {
			total += oddSize
		}
		if slices.ContainsFunc(traits, func(t trait) bool { return t.kind == addsThreads }) {
			total += roundedUp
		}
		return total
	}
	slices.SortStableFunc(launches[1:], func(a, b occupancy.Launch) int {
		return cmp.Compare(distance(&a), distance(&b))
	})
}
