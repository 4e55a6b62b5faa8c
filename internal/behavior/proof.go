package behavior

// A Proof says under which launches a kernel is proven to give the same results at every block.
// The zero Proof proves nothing. docs/resizing.md lists what every proof assumes.
type Proof struct {
	// Holds is true if there is a proof. Otherwise Obstacle says what stood in its way, as a clause such
	// as "a store depends on threadIdx.x itself (blur.cu:12)".
	Holds    bool
	Obstacle string

	Axes [3]Axis
	// WholeWarps is true if the proof needs blockDim.x to be a multiple of 32.
	WholeWarps bool
	// MinThreads is the fewest threads that a block must have in all, or 0.
	MinThreads int64
	// MaxBlocks is the most blocks that the grid may have on an axis, or 0. 24-bit arithmetic sets it.
	MaxBlocks int64
}

// An Axis is what a proof needs of one axis of the launch.
type Axis struct {
	// Unread is true if the kernel reads none of threadIdx, blockDim, blockIdx and gridDim on this axis or on the
	// proof's later ones. Of the other fields, only Limit is then set. It is never true for x.
	Unread bool
	Layout Layout
	// MinBlock is the fewest threads that a block must have on the axis, or 0.
	MinBlock int64

	// Extent says how far the grid's extent on the axis may differ between launches. The extent is
	// gridDim * blockDim for GlobalIndex, and gridDim for the other layouts.
	Extent Extent
	// Limit says why Extent is no looser, as a clause such as "a store has no bounds check on y (blur.cu:12)".
	// It is empty for AnyExtent.
	Limit string
	// MinExtent is the extent that a bounds check against a literal lets through, or 0. A smaller grid would
	// leave some of that out, so Extent holds only from there on.
	MinExtent int64
	// ElementsPerThread is how fast the index that the bounds checks test grows with the global index: 4 for
	// `4 * i < n`, and 1/32 with a warp for each element. It is 1 where the code does not show it.
	ElementsPerThread float64
}

// A Layout is how a kernel's threads divide the work on one axis.
type Layout uint8

// The layouts.
const (
	// OneThread needs a block of 1 on the axis, as for a kernel that never reads threadIdx there.
	OneThread Layout = iota
	// GlobalIndex uses only blockIdx * blockDim + threadIdx, and gridDim * blockDim.
	GlobalIndex
	// BlockStrided has a block for each row, whose threads loop over it in steps of blockDim.
	BlockStrided
)

// An Extent is how much the size of the grid matters to a kernel. Larger values ask less.
type Extent uint8

// The kinds of extent.
const (
	// ExactExtent needs the same extent in every launch, so the block must divide the problem.
	ExactExtent Extent = iota
	// CoveringExtent takes any grid that covers the problem, since bounds checks stop the other threads.
	CoveringExtent
	// AnyExtent takes any grid, since grid-stride loops do the work.
	AnyExtent
)
