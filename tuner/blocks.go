package tuner

import (
	"iter"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// axisSets holds the values, ascending, that each axis of a block may take.
type axisSets [3][]int64

var (
	// everyValue is 1 to 1,024.
	everyValue = func() (values []int64) {
		for n := range int64(devices.MaxThreadsPerBlock) {
			values = append(values, n+1)
		}
		return values
	}()
	onlyOne = everyValue[:1]

	// powersOfTwo are the sizes worth ranking on each of several open axes.
	powersOfTwo = []int64{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024}
	// usualSizes are more closely spaced, for a block with one open axis.
	usualSizes = []int64{
		1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, 96, 128, 160, 192, 256, 320, 384, 448, 512, 640, 768, 896, 1024,
	}
)

// allowedAxes returns the values that all of a group's rules allow. rank counts the axes that the block
// may use. An axis that no rule limits takes any value, unless a kernel ignores it: then more threads
// would only repeat each other's work.
func allowedAxes(group plan.Group, rank int, ignored [3]bool) axisSets {
	var sets axisSets
	for axis := range sets {
		limited := false
		for _, b := range group {
			values := valuesAllowedBy(b.Rule, axis, rank)
			if values == nil {
				continue
			}
			if limited {
				values = intersect(sets[axis], values)
			}
			sets[axis] = values
			limited = true
		}
		if !limited && ignored[axis] {
			sets[axis] = onlyOne
		} else if !limited {
			sets[axis] = everyValue[:config.AxisLimit[axis]]
		}
	}
	return sets
}

// valuesAllowedBy returns the values that one rule allows on an axis, or nil if it allows all.
func valuesAllowedBy(r *config.Rule, axis, groupRank int) []int64 {
	if r.Axes[axis] != nil {
		return r.Axes[axis]
	}
	rank := r.Rank
	if rank == 0 || r.SameBlockAs != nil {
		rank = groupRank
	}
	if axis >= rank {
		return onlyOne
	}
	return nil
}

func intersect(a, b []int64) []int64 {
	var both []int64
	for _, n := range b {
		if _, ok := slices.BinarySearch(a, n); ok {
			both = append(both, n)
		}
	}
	return both
}

// all yields every block of the sets that a GPU could take.
func (sets axisSets) all() iter.Seq[occupancy.Dim3] {
	return func(yield func(occupancy.Dim3) bool) {
		for _, z := range sets[2] {
			for _, y := range sets[1] {
				for _, x := range sets[0] {
					block := occupancy.Dim3{x, y, z}
					if z > devices.MaxBlockZ || block.Size() > devices.MaxThreadsPerBlock {
						break
					}
					if !yield(block) {
						return
					}
				}
			}
		}
	}
}

// usual yields the blocks worth ranking: all of a short list, and otherwise those with round
// sizes and whole warps. Only if none of these launches does the search try the rest.
func (sets axisSets) usual() iter.Seq[occupancy.Dim3] {
	return sets.shortlist(usualSizes, powersOfTwo, powersOfTwo)
}

// worthTiming yields more blocks than usual, since a measurement shows differences that the model does not.
func (sets axisSets) worthTiming() iter.Seq[occupancy.Dim3] {
	oneAxis := slices.Clone(usualSizes)
	for n := int64(devices.WarpSize); n <= devices.MaxThreadsPerBlock; n += devices.WarpSize {
		oneAxis = append(oneAxis, n)
	}
	slices.Sort(oneAxis)
	twoAxes := []int64{1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024}
	return sets.shortlist(slices.Compact(oneAxis), twoAxes, powersOfTwo)
}

// shortAxis is the most values of an axis that are all worth ranking.
const shortAxis = 16

// shortlist yields all blocks if there are few. Otherwise it thins out each axis that has many values:
// to sizes[0] if there is one such axis, to sizes[1] if there are two, and to sizes[2] if there are three.
func (sets axisSets) shortlist(sizes ...[]int64) iter.Seq[occupancy.Dim3] {
	const shortList = 512
	if len(sets[0])*len(sets[1])*len(sets[2]) <= shortList {
		return sets.all()
	}
	var long []int
	for axis, values := range sets {
		if len(values) > shortAxis {
			long = append(long, axis)
		}
	}
	for _, axis := range long {
		sets[axis] = intersect(sets[axis], sizes[len(long)-1])
	}
	return func(yield func(occupancy.Dim3) bool) {
		for block := range sets.all() {
			if block.Size()%devices.WarpSize == 0 && !yield(block) {
				return
			}
		}
	}
}

// smallest returns the least block of the sets, or false if an axis has no value.
func (sets axisSets) smallest() (occupancy.Dim3, bool) {
	if len(sets[0]) == 0 || len(sets[1]) == 0 || len(sets[2]) == 0 {
		return occupancy.Dim3{}, false
	}
	return occupancy.Dim3{sets[0][0], sets[1][0], sets[2][0]}, true
}

func (sets axisSets) has(block occupancy.Dim3) bool {
	for axis, values := range sets {
		if _, ok := slices.BinarySearch(values, block[axis]); !ok {
			return false
		}
	}
	return true
}
