// Package behavior describes what a kernel does, as far as its PTX shows and its resource usage cannot.
package behavior

// A Profile is the reading of one kernel. Its counts are estimates: a loop whose length the code
// does not show is taken to have a usual one.
type Profile struct {
	// Opaque says why the code could not be followed. If it is set, only the rest of this group may be.
	Opaque string
	// ShapeBound says why the kernel seems to be correct at one block only. It is empty if it does not.
	ShapeBound string
	// IgnoresAxis marks the axes of threadIdx that the kernel is known not to use.
	IgnoresAxis [3]bool
	// DynamicSmem says that it uses dynamic shared memory, and SyncsGrid that it waits for the whole grid.
	DynamicSmem, SyncsGrid bool

	// FixedGrid says that a block's share of the problem does not grow with its size, as with a block for each row.
	FixedGrid bool
	// WarpEach says that each warp, and not each thread, takes one element of the problem.
	WarpEach bool
	// GridRank counts the axes of the grid that the kernel uses.
	GridRank int
	// Instructions and Barriers count what one thread executes.
	Instructions, Barriers float64
	// RoundTrips counts the loads that a thread must wait for one after another.
	RoundTrips float64
	// BlockInstructions counts what a block's threads share out between them, whatever their number.
	BlockInstructions float64
	// BlockAtomics counts the global atomics that a block makes, whatever its size, unless AtomicsAlong
	// marks an axis on which each thread makes its own, as one row does for the sums of its columns.
	BlockAtomics float64
	AtomicsAlong [3]bool
	// Divergent says that threads leave a loop at different times.
	Divergent bool
	Accesses  []Access
}

// An Access is the loads, or the stores, that go to one array in one pattern.
type Access struct {
	Store bool
	// PerBlock says that a block's threads share them out, as along a row, so that Count is the block's.
	PerBlock bool
	// Turned says that the threads are renumbered to run down the block first, as to write a transposed
	// tile. The first two axes of Step and Rows are then the block's y and x.
	Turned bool
	// Bytes is the width of each.
	Bytes float64
	// Count is how many a thread makes, Sites from how many places in the code.
	Count, Sites float64
	// Step is the bytes between neighbouring threads on each axis.
	Step [3]float64
	// Rows is the distance between them in units of a pitch that is known only at run time. An
	// address that depends on data counts as a row apart.
	Rows [3]float64
}
