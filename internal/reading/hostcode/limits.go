package hostcode

import (
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
)

// Where cudaFuncAttributes and cudaDeviceProp have the limits that differ between GPUs, in bytes.
const (
	attributesMaxThreads, attributesRegisters = 24, 28
	propertiesSmem, propertiesRegisters       = 296, 304
)

// limitAttributes holds the values of cudaDeviceAttr that ask for a block's shared memory or registers.
var limitAttributes = []uint32{8, 12, 97}

// markLimits marks the limits that a call asks the runtime for. A launch that is chosen by testing one adapts
// to the GPU. The device's 1,024 threads per block are no such limit, since every GPU has them.
func markLimits(name string, call *flow.Call, machine flow.Machine) {
	result := call.Argument(0)
	switch {
	case name == "cudaFuncGetAttributes":
		machine.Mark(result, attributesMaxThreads, 4)
		machine.Mark(result, attributesRegisters, 4)
	case strings.HasPrefix(name, "cudaGetDeviceProperties"):
		machine.Mark(result, propertiesSmem, 8)
		machine.Mark(result, propertiesRegisters, 4)
	case strings.HasPrefix(name, "cudaOccupancy"),
		name == "cudaDeviceGetAttribute" && slices.Contains(limitAttributes, knownOr0(call.Argument(1))):
		machine.Mark(result, 0, 4)
	}
}
