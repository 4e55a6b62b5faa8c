package code

import (
	"cmp"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// CompiledFrom returns the target of the PTX that a kernel was compiled from. Where the input does not say,
// that is taken to be the PTX of the kernel's own architecture.
func CompiledFrom(k *occupancy.Kernel) devices.Target {
	source := devices.Target{CC: cmp.Or(k.Virtual, k.Target.CC), PTX: true}
	if source.CC == k.Target.CC {
		source.Suffix = k.Target.Suffix
	}
	return source
}

// SourceDistance ranks PTX as a stand-in for that which a kernel was compiled from. It is 0 for that very target.
// The same architecture with another suffix comes next, then older ones from the newest on, and then newer ones.
func SourceDistance(compiledFrom, ptx devices.Target) int {
	const afterAllOlder = 1 << 16
	switch {
	case ptx.CC > compiledFrom.CC:
		return afterAllOlder + int(ptx.CC)
	case ptx.CC == compiledFrom.CC && ptx.Suffix == compiledFrom.Suffix:
		return 0
	}
	return 1 + int(compiledFrom.CC-ptx.CC)
}
