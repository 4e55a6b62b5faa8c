package occupancy

import "github.com/launchfit/launchfit/devices"

// A Verdict says whether a launch succeeds. Larger values are worse.
type Verdict uint8

// The verdicts on a launch.
const (
	OK      Verdict = iota // It launches, whatever the unknowns turn out to be.
	Unknown                // It depends on something that is not known.
	Fails                  // It fails, whatever the unknowns turn out to be.
)

// String returns "ok", "unknown" or "fails".
func (v Verdict) String() string { return [...]string{"ok", "unknown", "fails"}[v] }

// A Cause is the first rule that a launch breaks, in the order in which CUDA tests them.
type Cause uint8

// The causes of a failed launch.
const (
	NoCause Cause = iota
	BadBlock
	BadGrid
	OverLaunchBounds
	NotRequiredBlock
	TooMuchStaticSmem
	TooMuchSmem
	TooManyRegisters
	NoClusters
	BadCluster
	ClusterTooLarge
	GridNotClusters
	NoCooperativeLaunch
	CooperativeTooLarge
)

// ErrorName returns the error that the given CUDA runtime reports, or "" for NoCause.
// The zero Version stands for CUDA 12.
func (c Cause) ErrorName(runtime devices.Version) string {
	switch c {
	case BadBlock, BadGrid:
		if runtime.Major < 13 {
			return "cudaErrorInvalidConfiguration"
		}
		return "cudaErrorInvalidValue"
	case OverLaunchBounds, NotRequiredBlock, TooMuchStaticSmem, TooMuchSmem:
		return "cudaErrorInvalidValue"
	case TooManyRegisters:
		return "cudaErrorLaunchOutOfResources"
	case NoClusters, BadCluster, ClusterTooLarge, GridNotClusters:
		return "cudaErrorInvalidClusterSize"
	case NoCooperativeLaunch:
		return "cudaErrorNotSupported"
	case CooperativeTooLarge:
		return "cudaErrorCooperativeLaunchTooLarge"
	}
	return ""
}

// A Resource is something of which an SM has a fixed amount.
type Resource uint8

// The resources that limit the blocks on an SM. Of two that tie, the earlier is the limiting one.
const (
	Warps Resource = iota
	BlockSlots
	Registers
	SharedMemory
	Barriers
)

// String returns "warps", "blocks", "registers", "shared memory" or "barriers".
func (r Resource) String() string {
	return [...]string{"warps", "blocks", "registers", "shared memory", "barriers"}[r]
}

// A Result is the model's answer for one launch. Where the kernel's resource usage is a range,
// its numbers hold for the least favourable end.
type Result struct {
	Verdict Verdict
	// Cause is why the launch fails, or may fail.
	Cause Cause
	// Limiter is the resource that runs out first.
	Limiter Resource
	// BlocksPerSM is how many blocks an SM holds at once, as CUDA's occupancy API counts them.
	// The grid plays no part in it.
	BlocksPerSM int
	// Occupancy is the share of the SM's warps in use, from 0 to 1.
	Occupancy float64
}
