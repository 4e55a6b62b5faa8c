package ptx

import "github.com/launchfit/launchfit/devices"

// readGrid finds out how the kernel spreads its problem over blocks.
func (r *reading) readGrid() {
	r.GridRank = 1
	for axis, name := range "yz" {
		// A kernel that numbers its blocks across the grid, and places no threads on an axis, has no such axis in its problem.
		index := threadY << axis
		flattens := mention(r.reached, "%nctaid."+"xy"[axis:axis+1]) && (r.IgnoresAxis[axis+1] || r.folded&(index|threadZ) == index|threadZ)
		if !flattens && mention(r.reached, "%ctaid."+string(name)) {
			r.GridRank = axis + 2
		}
	}
	if mention(r.reached, "%nctaid") {
		return // It loops over what its grid leaves.
	}
	r.FixedGrid = !r.tiles
	r.WarpEach = r.tiles && r.boundsIndex(1.0/devices.WarpSize) && !r.boundsIndex(1)
}

// boundsIndex reports whether the kernel tests an index into the grid that grows by step with each thread.
func (w *flow) boundsIndex(step float32) bool {
	return w.any(func(_ int, in *instruction, _ *value) bool {
		if in.op != "setp" {
			return false
		}
		index := w.operand(in, 1)
		return index.from&blockIndex != 0 && abs(index.unwrapped[0]-step) < step/1024
	})
}
