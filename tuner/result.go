package tuner

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// A GridKind says how a kernel's grid follows from its problem.
type GridKind string

// The kinds of grid.
const (
	// Cover has a block for every tile of the problem.
	Cover GridKind = "cover"
	// Stride has as many blocks as the GPU holds at once, and the kernel loops over the rest.
	Stride GridKind = "stride"
	// Cooperative is Stride for a cooperative launch.
	Cooperative GridKind = "cooperative"
)

// A Basis says what a pick rests on.
type Basis string

// The bases of a pick.
const (
	// Assumed is a kernel with no rule. Its block is a suggestion, and Pick.Resizable says whether it is proven.
	Assumed Basis = "assumed"
	// FromRule is the model's choice among the blocks that a rule allows.
	FromRule Basis = "rule"
	// Measured is the fastest of those blocks, as timed on such a device.
	Measured Basis = "measured"
)

// A CodeBlockOutcome says what became of the block with which the program launches a kernel.
type CodeBlockOutcome string

// The outcomes for the code's block.
const (
	// CodeBlockKept says that it is the pick.
	CodeBlockKept CodeBlockOutcome = "kept"
	// CodeBlockSlower says that the pick's predicted gain on it is beyond the model's error.
	CodeBlockSlower CodeBlockOutcome = "slower"
	// CodeBlockFails says that it is not sure to launch on the device, or on one that must share its block.
	CodeBlockFails CodeBlockOutcome = "fails"
	// CodeBlockExcluded says that the rule, the proof, bench's results or a kernel that shares the block rule it out.
	CodeBlockExcluded CodeBlockOutcome = "excluded"
	// CodeBlockUnknown says that neither the program nor the rule's code_blocks shows it. A program shows its blocks
	// only if it was read with FindLaunches, or with a recording.
	CodeBlockUnknown CodeBlockOutcome = "unknown"
)

// A Result is the outcome of tuning.
type Result struct {
	Devices []devices.Device
	// Picks are ordered by device, then rules by name, then the kernels without a rule.
	Picks []Pick
	// NotLaunched names the rules that have no pick because their not_on covers every device.
	NotLaunched []string
	// Failures are the rules that cannot be met, and the devices that have no code.
	Failures []Failure
	Warnings []string
	// Advisories are warnings about the evidence for picks that obey their rules. Unlike Warnings, they are no
	// reason to stop a build.
	Advisories []string
	// Compiled counts the variants that were compiled, and FromCache those that an earlier run had compiled.
	Compiled, FromCache int
	// SourceFiles holds the absolute paths of the variants' sources and of all that those include, sorted.
	SourceFiles []string
}

// A Pick is the launch configuration of one rule, or of one kernel without a rule, on one device.
type Pick struct {
	Device *devices.Device
	// Name is the rule's name, or else the kernel's C++ name.
	Name string
	// Kernels are those that the pick holds for.
	Kernels []*occupancy.Kernel
	Basis   Basis
	// Library marks a kernel of Thrust or CUB, which choose their own blocks.
	Library bool

	// Block is zero where only limits are given.
	Block occupancy.Dim3
	// Grid is for the rule's problem and the device's visible SMs. It is zero if either is needed but unknown.
	Grid     occupancy.Dim3
	GridKind GridKind
	// Rank counts the axes of the rule's problem, or is 0 without one.
	Rank int
	// Tile is the elements that a block covers on each axis.
	Tile occupancy.Dim3
	// Cluster is what each axis of the grid must be a multiple of, in blocks, or zero.
	Cluster occupancy.Dim3
	// GridCountsClusters is true if Grid counts such clusters and not blocks, as the kernels' launches do.
	GridCountsClusters bool

	// Params are the values of the rule's parameters that the kernels must be compiled with. MaxRegisters is the cap on
	// a thread's registers that they must be compiled with, or 0 for none. Kernels are those of that build.
	Params       Params
	MaxRegisters int
	// MayCapRegisters is true if the rule has max_registers, so that another device's pick may have a cap.
	MayCapRegisters bool
	// FromSource is true if Kernels were compiled from the rule's source, and so do not depend on any input.
	FromSource bool

	DynamicSmem int64
	// SmemOptIn says that the launch needs cudaFuncAttributeMaxDynamicSharedMemorySize raised.
	SmemOptIn bool

	// MaxThreads is the largest block that is sure to fit the kernels' registers and launch bounds.
	MaxThreads int
	// ThreadLimit is the most threads that launch. It also allows for the dynamic shared memory that the rule gives
	// a larger block of this shape, and is a range where the kernels' resource usage is not final.
	ThreadLimit occupancy.Range
	// BlocksPerSM, Occupancy and Limiter are those of the least favoured kernel.
	BlocksPerSM int
	Occupancy   float64
	Limiter     occupancy.Resource

	// Resizable says whether the kernels give the same results at every block that the search may pick, with the
	// pick's kind of tile and grid. It is "yes" if that is proven, "if-divisible" if it is proven for grids with no
	// thread beyond the problem, "no" if there is evidence against it, and otherwise "unknown". For a rule with an
	// exact block, it is what would hold if the block were free.
	Resizable string
	// ResizableReason says why.
	ResizableReason string

	// CodeBlock is empty unless the model chose the block: a rule or the kernel may fix it, or timings decide.
	CodeBlock CodeBlockOutcome

	// Reason says why this block, or why none.
	Reason      string
	Assumptions []string
	// Caveats are like Assumptions, but do not bear on whether the block launches.
	Caveats []string
	// Estimates holds the pick and its runners-up, if Options.Explain asks for them.
	Estimates []Estimate
}

// A Failure is a rule that cannot be met on a device, or a device that loads no code.
type Failure struct {
	Device *devices.Device
	// Name is the rule's name. It is empty if the device loads no code at all.
	Name string
	// Kernel is the kernel that stands in the way, or nil.
	Kernel *occupancy.Kernel
	// Launch is the one that comes nearest to launching, or zero.
	Launch occupancy.Launch
	// ThreadLimit is as in a Pick. It is zero if no block launches, or if there is no Kernel.
	ThreadLimit occupancy.Range
	occupancy.Diagnosis
}
