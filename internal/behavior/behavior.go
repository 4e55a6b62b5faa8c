// Package behavior describes what a kernel does, as far as its PTX shows and its resource usage cannot.
// The PTX analysis fills in a [Profile], and the cost model, the tuner and the starter config read it.
//
// This package cannot move, and its fields cannot be renamed: Profile is the type of the exported
// field occupancy.Kernel.Behavior, which makes both its import path and its fields part of the public API.
package behavior

// A Profile is what the PTX of one kernel shows. Its counts are estimates: a loop whose trip count
// the code does not show is given a typical one.
type Profile struct {
	// Proofs holds the proof for launches with one, two and three axes. Beyond those axes, the block and the grid
	// are 1. Unlike the rest of a Profile, a proof never guesses.
	Proofs [3]Proof
	// OtherArch is 0 if the profile was read from the kernel's own PTX. Otherwise it is the compute capability,
	// such as 86, of the PTX that stood in for it, in which __CUDA_ARCH__ may have selected other code.
	OtherArch int
	// Source is the PTX that the profile was read from. It is nil unless the code was to be kept.
	Source *Source

	// Opaque says why the code could not be analysed in full, and is empty if it could. If it is set,
	// only the fields down to SyncsGrid may be set too, and Proofs.
	Opaque string
	// ShapeBound says why the kernel seems to be correct at one block only. It is empty if no such
	// dependence was found, which does not prove that there is none.
	ShapeBound string
	// IgnoresAxis marks the axes of threadIdx that the kernel is known not to use.
	IgnoresAxis [3]bool
	// DynamicSmem is true if the kernel uses dynamic shared memory. SyncsGrid is true if it
	// synchronises the whole grid, and so needs a cooperative launch.
	DynamicSmem, SyncsGrid bool

	// FixedGrid is true if blockIdx is never multiplied by blockDim, as with a block for each row.
	// A larger block then covers no more of the problem.
	FixedGrid bool
	// WarpEach is true if each warp, and not each thread, takes one element of the problem.
	WarpEach bool
	// GridRank counts the axes of the grid that the kernel uses.
	GridRank int
	// Instructions and Barriers count what one thread executes. Instructions is zero if it is unknown.
	Instructions, Barriers float64
	// HasBarrier is true if the code has one, even in a branch that a recorded launch does not take.
	HasBarrier bool
	// RoundTrips counts the loads that a thread must wait for one after another.
	RoundTrips float64
	// BlockInstructions counts what a block executes however many threads it has: block-strided
	// loops, and code that only one thread runs.
	BlockInstructions float64
	// BlockAtomics counts the global atomics that a block makes however many threads it has.
	BlockAtomics float64
	// AtomicsAlong marks the axes on which every thread makes those atomics, so that their number
	// does grow with the block. It is x where the first row of threads adds up the columns.
	AtomicsAlong [3]bool
	// These say how sure the counts above are. The first also serves for Barriers.
	InstructionsDoubt, RoundTripsDoubt, BlockInstructionsDoubt, BlockAtomicsDoubt Doubt
	// Divergent is true if threads leave a loop after different numbers of iterations.
	Divergent bool
	// GridStride is true if the kernel has a grid-stride loop. The counts are for one trip of it, or with
	// RecordedThreads for all the trips of one of those threads.
	GridStride bool
	// RecordedThreads is the threads of the real launch that the counts are for. It is zero if there is none.
	RecordedThreads float64
	// Accesses holds the kernel's loads from global memory, and its stores to it.
	Accesses []Access
}

// A Doubt gives the fractions of a count that the code leaves open. The zero Doubt belongs to a sure count.
type Doubt struct {
	// Skippable is the fraction in branches that a thread may not take.
	Skippable float64
	// Looped is the fraction in loops whose length is a guess.
	Looped float64
}

// A Source is a module of PTX. All of its kernels share one.
type Source struct {
	Text []byte
	// Relocatable is true if the module is known to be input to a device link.
	Relocatable bool
	// LinkInputs holds all of the program's relocatable modules, if this is one of them.
	LinkInputs []LinkInput
}

// A LinkInput is the code of one relocatable module, as far as it was read.
type LinkInput struct {
	// PTX and Cubins are by compute capability, such as 53.
	PTX, Cubins map[int][]byte
}

// An Access is the loads, or the stores, that go to one array in one pattern.
type Access struct {
	// Store is true for stores, and false for loads.
	Store bool
	// PerBlock is true if they are in a block-strided loop. Count is then for the block, not for a thread.
	PerBlock bool
	// Turned is true if the threads are renumbered so that consecutive ones run down the block, as to
	// write a transposed tile. The first two axes of Step and Rows are then the block's y and x.
	Turned bool
	// Bytes is the width of one load or store.
	Bytes float64
	// Count is how many of them a thread executes. Sites is how many instructions in the PTX they come from.
	Count, Sites float64
	// Doubt says how sure Count is.
	Doubt Doubt
	// Step is the bytes between the addresses of neighbouring threads on each axis, leaving out
	// what Rows counts. It is zero where the address has no constant stride.
	Step [3]float64
	// Rows is the distance between those addresses in rows, whose pitch is known only at run time.
	// Addresses that depend on data count as one row apart.
	Rows [3]float64
}
