package occupancy

import (
	"fmt"
	"math"
	"math/bits"
)

// A Dim3 is the x, y and z size of a block, a grid or a cluster. An axis that is not used is 1.
type Dim3 [3]int64

// Size returns x*y*z. It is 0 if an axis is not positive, and stops at the largest int64.
func (d Dim3) Size() int64 {
	if min(d[0], d[1], d[2]) <= 0 {
		return 0
	}
	over, xy := bits.Mul64(uint64(d[0]), uint64(d[1]))
	overAgain, xyz := bits.Mul64(xy, uint64(d[2]))
	if over != 0 || overAgain != 0 || xyz > math.MaxInt64 {
		return math.MaxInt64
	}
	return int64(xyz)
}

// IsZero reports whether d is the zero Dim3, which stands for no value.
func (d Dim3) IsZero() bool { return d[0]|d[1]|d[2] == 0 }

// Rank returns how many leading axes it takes to write d: 2 for 32x8.
func (d Dim3) Rank() int {
	switch {
	case d[2] != 1:
		return 3
	case d[1] != 1:
		return 2
	}
	return 1
}

// String returns "256", "32x8" or "8x8x4".
func (d Dim3) String() string {
	switch d.Rank() {
	case 1:
		return fmt.Sprint(d[0])
	case 2:
		return fmt.Sprintf("%dx%d", d[0], d[1])
	}
	return fmt.Sprintf("%dx%dx%d", d[0], d[1], d[2])
}

// A Carveout is a kernel's preferred share of shared memory against L1 cache.
// The zero Carveout is no preference.
type Carveout struct {
	percent int
	set     bool
}

// PreferCarveout returns the preference for percent, from 0 to 100, of the most shared memory.
func PreferCarveout(percent int) Carveout {
	return Carveout{percent: min(max(percent, 0), 100), set: true}
}

// A Launch is what stands between <<< and >>>, with the attributes that were set beforehand.
type Launch struct {
	// Grid counts blocks, or clusters where [Kernel.GridCountsClusters] says so.
	Block, Grid Dim3
	// DynamicSmem is bytes per block.
	DynamicSmem int64
	// SmemOptIn says that cudaFuncAttributeMaxDynamicSharedMemorySize was raised to DynamicSmem.
	SmemOptIn   bool
	Carveout    Carveout
	Cooperative bool
	// Cluster is the cluster size in blocks given at launch, or zero.
	Cluster Dim3
	// ClusterOptIn says that cudaFuncAttributeNonPortableClusterSizeAllowed was set.
	ClusterOptIn bool
}
