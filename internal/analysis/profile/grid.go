package profile

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// readGrid finds out how the kernel spreads its problem over blocks.
func (a *analysis) readGrid() {
	a.GridRank = 1
	for axis := 1; axis < len(axisNames); axis++ {
		if a.mentions("%ctaid."+axisNames[axis]) && !a.flattensGrid(axis) {
			a.GridRank = axis + 1
		}
	}
	if a.mentions("%nctaid") {
		return // It loops over what its grid leaves.
	}
	a.FixedGrid = !a.globalIndex
	a.WarpEach = a.globalIndex && a.checksIndex(1.0/devices.WarpSize) && !a.checksIndex(1)
}

// flattensGrid reports whether the kernel numbers its blocks across the grid, and places no threads on an axis.
// Its problem then has no such axis.
func (a *analysis) flattensGrid(axis int) bool {
	axes := threadAxis(axis) | threadZ
	numbersThreads := a.foldedAxes&axes == axes
	return a.mentions("%nctaid."+axisNames[axis-1]) && (a.IgnoresAxis[axis] || numbersThreads)
}

// checksIndex reports whether the kernel tests an index into the grid that grows by step with each thread.
func (f *flow) checksIndex(step float32) bool {
	return f.anyComparison(func(_ *ptx.Instruction, index, _ value) bool {
		return index.from.has(blockIndex) && nearlyZero(index.unwrapped[0]-step, step)
	})
}
