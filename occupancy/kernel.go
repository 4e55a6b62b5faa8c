package occupancy

import (
	"strconv"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
)

// NotShown stands for a number that the input does not show.
const NotShown = -1

// A Range bounds a count that may not be known exactly. The zero Range is exactly 0.
type Range struct{ Min, Max int }

// Exactly returns the Range of a known count.
func Exactly(n int) Range { return Range{Min: n, Max: n} }

// Exact reports whether the count is known.
func (r Range) Exact() bool { return r.Min == r.Max }

// String returns "68" or "18 to 26".
func (r Range) String() string {
	if r.Exact() {
		return strconv.Itoa(r.Min)
	}
	return strconv.Itoa(r.Min) + " to " + strconv.Itoa(r.Max)
}

// A Stage says how final a kernel's resource usage is: its registers, shared memory and barriers.
type Stage int

// The stages of a kernel's resource usage.
const (
	Final      Stage = iota // It is what the GPU will see.
	Unlinked                // The device link can still raise it.
	Uncompiled              // The driver has yet to compile the kernel's PTX.
	Garbled                 // The log is mixed up or cut short where it gives the resource usage.
)

// String returns "final", "unlinked", "uncompiled" or "garbled".
func (s Stage) String() string { return [...]string{"final", "unlinked", "uncompiled", "garbled"}[s] }

// A Kernel is one kernel as compiled for one target. [Evaluate] needs only its resource usage
// and its attributes, such as launch bounds.
type Kernel struct {
	// Symbol is the name in the object code. It is empty where a log omits it.
	Symbol string
	// Name is the C++ name, with template arguments and without parameters.
	Name string
	// Source is the file, and the member of an archive, that the kernel was read from.
	Source string

	// Target is zero where the input does not give the architecture.
	Target devices.Target
	// Virtual is the architecture that the source saw as __CUDA_ARCH__, or 0 if it is unknown.
	Virtual devices.CC
	// Toolkit is the CUDA release that compiled the kernel, or zero if it is unknown.
	Toolkit devices.Version
	Stage   Stage

	// Registers counts registers per thread.
	Registers Range
	// RegisterCap is the most registers that the compiler was allowed, by __maxnreg__, -maxrregcount or launch
	// bounds. It is 0 if there was no such limit, or if the input does not show it.
	RegisterCap int
	// StaticSmem counts the kernel's own bytes of shared memory, without what the driver reserves.
	StaticSmem Range
	Barriers   Range

	// LaunchBounds is the most threads that __launch_bounds__ allows, 0 without one, or NotShown.
	LaunchBounds int
	// BorrowedBounds is true if LaunchBounds was read from PTX for another architecture. It may then be
	// wrong, because launch bounds often depend on __CUDA_ARCH__.
	BorrowedBounds bool
	// RequiredBlock is the only block that the kernel accepts, or zero.
	RequiredBlock Dim3
	// Cluster is the size in blocks that __cluster_dims__ fixes, or zero.
	Cluster Dim3
	// GridCountsClusters is true if the grid of a launch counts clusters of that size, and not blocks.
	// CUDA 13 compiles __block_size__ so.
	GridCountsClusters bool
	// NeedsCluster marks a kernel that can only be launched in clusters.
	NeedsCluster bool
	// MaxCluster is the most blocks in a cluster that the launch bounds allow, or 0 without a limit.
	MaxCluster int

	// Stack, SpillStores and SpillLoads are bytes per thread, or NotShown.
	Stack, SpillStores, SpillLoads int
	// ParamSizes holds the bytes of each parameter. It is nil where the input does not show them.
	ParamSizes []int

	// CodeHash changes with the kernel's code. It is empty if only the resource usage was read.
	CodeHash string
	// Behavior is what the tuner has read from the kernel's PTX, or nil. Its content is no promise.
	Behavior *behavior.Profile

	// Assumptions holds a sentence for each thing that is assumed about the kernel. Kernels may share
	// the slice, so it must not be changed in place.
	Assumptions []string
}
