package ptx

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/devices"
)

// findDependence looks for the usual ways in which a kernel that does read blockDim still counts on
// one block. It returns the first in words, or "".
func (r *reading) findDependence() string {
	return cmp.Or(r.literalIndexing(), r.sharedArrays(), r.oneWarpsSum(), r.assertedSize())
}

// any reports whether the test holds for some instruction, with its result or its address.
func (w *flow) any(test func(i int, in *instruction, result *value) bool) bool {
	for i := range w.code {
		if test(i, &w.code[i], &w.results[i]) {
			return true
		}
	}
	return false
}

// isSharedOut reports whether an access is in a loop that a block of any size gets through.
func (r *reading) isSharedOut(i int) bool {
	// A debug build tests a loop's counter before it shows the step, so any loop has to do there.
	return r.results[i].from&blockSize != 0 && (r.weights[i].perBlock || r.debug && r.weights[i].times > 1)
}

// sharedOutArrays returns the arrays of such accesses. The loop's first round may stand before it.
func (r *reading) sharedOutArrays() map[string]bool {
	arrays := map[string]bool{}
	for i := range r.code {
		if array := r.results[i].array; r.code[i].isAccess() && r.isSharedOut(i) && array != "" {
			arrays[array] = true
		}
	}
	return arrays
}

// withinAnyBlock marks what runs only in threads that every 1-D block has: its first warp, or a share of its own size.
func (r *reading) withinAnyBlock() []source {
	return r.narrowed(r.toFirstThreads(func(limit value, threads float32) bool {
		return limit.isOfSize() || threads > 0 && threads <= devices.WarpSize && r.IgnoresAxis[1]
	}))
}

// inShared also finds the generic accesses of a debug build.
func (r *reading) inShared(in *instruction, address *value) bool {
	_, isFixed := r.shared[address.array]
	return in.isAccess() && (in.has(".shared") || isFixed)
}

func (r *reading) literalIndexing() string {
	sharedOut, byAnyBlock := r.sharedOutArrays(), r.withinAnyBlock()
	if r.any(func(i int, in *instruction, address *value) bool {
		return in.isGlobal() && address.varies() && address.from&(blockIndex|blockSize|wrapped) == blockIndex && !sharedOut[address.array] && byAnyBlock[i] == 0
	}) {
		return "it combines blockIdx with threadIdx without blockDim"
	}
	if slices.ContainsFunc(r.loops, func(l loop) bool { return l.literalStride }) {
		return "it strides over the grid without blockDim"
	}
	return ""
}

// followsSize reports whether some condition depends on the block's size alone, as a tree's levels do.
func (w *flow) followsSize() bool {
	return w.any(func(_ int, in *instruction, _ *value) bool {
		return in.op == "setp" && (w.operand(in, 1).isOfSize() || w.operand(in, 2).isOfSize())
	})
}

// sharedArrays finds an array that a large block would overrun, or a small one leave unfilled.
func (r *reading) sharedArrays() string {
	if !r.any(func(_ int, in *instruction, address *value) bool { return r.inShared(in, address) }) {
		return ""
	}
	var (
		followsSize, sharedOut = r.followsSize(), r.sharedOutArrays()

		guarded    = r.narrowed(r.toFirstThreads(func(value, float32) bool { return true }))
		byAnyBlock = r.withinAnyBlock()
		byLiteral  = r.narrowed(r.toFirstThreads(func(_ value, threads float32) bool { return threads > devices.WarpSize }))
	)
	for i := range r.code {
		in, address := &r.code[i], &r.results[i]
		if !r.inShared(in, address) || address.unwrapped == [3]float32{} || r.isSharedOut(i) || guarded[i] != 0 && sharedOut[address.array] {
			continue
		}
		if byLiteral[i] != 0 && in.writes() && !followsSize {
			return "it shares work among a literal number of threads"
		}
		size, isFixed := r.shared[address.array]
		if !isFixed || byAnyBlock[i] != 0 || guarded[i] != 0 && !in.writes() {
			continue
		}
		perThread := float64(abs(address.unwrapped[0]))
		overruns := address.unwrapped[1] != 0 || address.unwrapped[2] != 0 || perThread*float64(r.threads) > float64(size)*1.01
		if overruns || in.writes() && !followsSize && (perThread >= 1 || r.readsEveryWarp(i)) {
			return "it indexes a shared array of fixed size by threadIdx"
		}
	}
	return ""
}

// readsEveryWarp reports whether the slots that warps write at one place, and that nothing else
// clears, are read without regard to how many there are.
func (r *reading) readsEveryWarp(write int) bool {
	const mostSlots = 64 // Each takes a pass over the code.
	slot, key := &r.results[write], value{array: r.results[write].array, unwrapped: r.results[write].unwrapped}
	if len(r.slots) == mostSlots || slices.Contains(r.slots, key) {
		return false // The search ends at the first for which it holds.
	}
	r.slots = append(r.slots, key)
	other := func(writes bool) bool {
		return r.any(func(_ int, in *instruction, address *value) bool {
			if !in.isAccess() || in.writes() != writes || address.array != slot.array || address.unwrapped == slot.unwrapped {
				return false
			}
			return writes && address.varies() || !writes && address.from&blockSize == 0
		})
	}
	return other(false) && !other(true)
}

// oneWarpsSum finds a sum by shuffles that is taken to be a whole row's, with no barrier to gather more warps.
func (r *reading) oneWarpsSum() string {
	shuffle := slices.IndexFunc(r.code, func(in instruction) bool { return in.op == "shfl" || in.op == "redux" })
	// A tree that follows the block's size may have gathered the warps before.
	if gathered := r.followsSize(); shuffle < 0 || r.any(func(i int, in *instruction, _ *value) bool { return in.isBarrier() && (i > shuffle || gathered) }) {
		return ""
	}
	if r.any(func(i int, in *instruction, address *value) bool {
		if !in.isGlobal() || !in.writes() || r.operand(in, len(in.operands)-1).from&shuffled == 0 {
			return false
		}
		alongRow := in.op == "st" && r.isSharedOut(i) && address.from&(wrapped|rounded) == 0
		return alongRow || r.weights[i].pinned&threadX != 0
	}) {
		return "it takes one warp's shuffles to cover the block"
	}
	return ""
}

func (r *reading) assertedSize() string {
	const leastSize = 8 // The compiler itself compares loop counts with smaller numbers.
	stops := bytes.Contains(r.body, []byte("trap;")) || bytes.Contains(r.body, []byte("__assertfail"))
	if stops && r.any(func(_ int, in *instruction, _ *value) bool {
		size := r.operand(in, 2)
		return in.op == "setp" && (in.has(".eq.") || in.has(".ne.")) && r.operand(in, 1).from == blockSize && size.known && size.number >= leastSize
	}) {
		return "it tests blockDim for one value"
	}
	return ""
}

// placesThreads reports whether the kernel tells threads apart by their index on y or z. One that only
// folds it into a thread's number, or tests all axes for the first thread, does not.
func (w *flow) placesThreads(axis int) (places, reachesMemory bool) {
	index := threadX << axis
	uses := func(in *instruction) bool {
		for i := range in.operands {
			if w.operand(in, i).from&index != 0 {
				return true
			}
		}
		return false
	}
	reachesMemory = w.any(func(_ int, in *instruction, _ *value) bool {
		return (in.isAccess() || slices.Contains([]string{"tex", "tld4", "suld", "sust", "cp", "wmma", "ldmatrix", "stmatrix"}, in.op)) && uses(in)
	})
	testedAlone := w.any(func(_ int, in *instruction, result *value) bool {
		return in.op == "setp" && result.from&(index|threadX) == index
	})
	return testedAlone || reachesMemory && w.folded&index == 0, reachesMemory
}
