package profile

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/ptx"
)

var axisNames = [3]string{"x", "y", "z"}

// otherMemoryInstructions take addresses or coordinates, and are no plain loads, stores or atomics.
var otherMemoryInstructions = []string{"tex", "tld4", "suld", "sust", "cp", "wmma", "ldmatrix", "stmatrix"}

// findUnreadAxes marks the axes of threadIdx that no code of the kernel reads.
func (a *analysis) findUnreadAxes() {
	readsVector := a.mentions("%tid;")
	for axis, name := range axisNames {
		// A lane's number runs across all axes of a narrow block, and is counted as x.
		readsLane := axis == 0 && a.mentions("%laneid")
		a.IgnoresAxis[axis] = !readsVector && !readsLane && !a.mentions("%tid."+name)
	}
}

// axisWithoutSize finds an axis on which the kernel places threads without asking how many there are, and
// returns that in words, or "". It also marks the axes that turn out to be read for nothing.
func (a *analysis) axisWithoutSize() string {
	if a.IgnoresAxis == [3]bool{true, true, true} {
		return readsNoThreadIdx
	}
	sign := ""
	for axis, name := range axisNames {
		if a.IgnoresAxis[axis] {
			continue
		}
		if axis > 0 && a.flow != nil && !a.placesThreads(axis) {
			a.IgnoresAxis[axis] = !a.reachesMemory(axis)
			continue
		}
		if sign == "" && !a.mentions("%ntid."+name) {
			sign = fmt.Sprintf("it uses threadIdx.%s and never reads blockDim.%[1]s", name)
		}
	}
	return sign
}

// placesThreads reports whether the kernel tells threads apart by their index on y or z. One that only
// folds it into a thread's number, or tests all axes for the first thread, does not.
func (f *flow) placesThreads(axis int) bool {
	index := threadAxis(axis)
	testedWithoutX := f.anyInstruction(func(_ int, in *ptx.Instruction, result *value) bool {
		return in.Name == "setp" && result.from&(index|threadX) == index
	})
	return testedWithoutX || !f.foldedAxes.has(index) && f.reachesMemory(axis)
}

// reachesMemory reports whether threadIdx on an axis goes into an address, or into what is loaded or stored.
func (f *flow) reachesMemory(axis int) bool {
	return f.anyInstruction(func(_ int, in *ptx.Instruction, _ *value) bool {
		if !isAccess(in) && !slices.Contains(otherMemoryInstructions, in.Name) {
			return false
		}
		for n := range in.Operands {
			if f.operand(in, n).from.has(threadAxis(axis)) {
				return true
			}
		}
		return false
	})
}
