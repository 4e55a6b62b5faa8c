package hostcode

import (
	"strings"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
)

// Where cudaFuncAttributes and cudaDeviceProp have the limits that differ between GPUs, in bytes.
const (
	attributesMaxThreads, attributesRegisters = 24, 28
	attributesPTX, attributesBinary           = 32, 36
	propertiesSmem, propertiesRegisters       = 296, 304
)

const threadLimit, smemLimit = flow.Marks(code.ThreadLimit), flow.Marks(code.SmemLimit)

// limitsByAttribute holds the values of cudaDeviceAttr that ask for a limit.
var limitsByAttribute = map[uint32]flow.Marks{
	8:  smemLimit,   // cudaDevAttrMaxSharedMemoryPerBlock
	12: threadLimit, // cudaDevAttrMaxRegistersPerBlock
	97: smemLimit,   // cudaDevAttrMaxSharedMemoryPerBlockOptin
}

// markLimits marks the limits that a call asks the runtime for. A launch that is chosen by testing one adapts
// to the GPU. The device's 1,024 threads per block are no such limit, since every GPU has them.
func markLimits(name string, call *flow.Call, machine flow.Machine) {
	result := call.Argument(0)
	switch {
	case name == "cudaFuncGetAttributes":
		machine.Mark(result, attributesMaxThreads, 4, threadLimit)
		machine.Mark(result, attributesRegisters, 4, threadLimit)
		// The architecture of the loaded code stands for all its limits. The generated headers choose by it.
		machine.Mark(result, attributesPTX, 4, threadLimit|smemLimit)
		machine.Mark(result, attributesBinary, 4, threadLimit|smemLimit)
	case strings.HasPrefix(name, "cudaGetDeviceProperties"):
		machine.Mark(result, propertiesSmem, 8, smemLimit)
		machine.Mark(result, propertiesRegisters, 4, threadLimit)
	case strings.HasPrefix(name, "cudaOccupancy"):
		machine.Mark(result, 0, 4, threadLimit|smemLimit)
	case name == "cudaDeviceGetAttribute":
		machine.Mark(result, 0, 4, limitsByAttribute[knownOr0(call.Argument(1))])
	case name != "cudaGetDevice":
		return
	}
	machine.Return(flow.Constant(0)) // Where these fail, no launch succeeds, whatever the program falls back on.
}
