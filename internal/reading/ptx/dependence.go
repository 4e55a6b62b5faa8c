package ptx

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
)

// An inquiry is the search for one kernel's dependence on its block, with what its checks share.
type inquiry struct {
	*reading
	// sharedOut holds the arrays that are shared out, and byAnyBlock what withinAnyBlock marks.
	sharedOut  map[string]bool
	byAnyBlock []source
	// adapts says that some condition depends on the block's size alone, as a tree's levels do.
	adapts bool
	// slots holds the writes that readsEveryWarp has looked into.
	slots []value
}

// findDependence looks for the usual ways in which a kernel that does read blockDim still counts on
// one block. It returns the first in words, or "".
func (r *reading) findDependence() string {
	q := &inquiry{reading: r, sharedOut: r.sharedOutArrays(), byAnyBlock: r.withinAnyBlock()}
	q.adapts = r.any(func(_ int, in *instruction, _ *value) bool {
		return in.op == "setp" && (r.operand(in, 1).isOfSize() || r.operand(in, 2).isOfSize())
	})
	for _, check := range []func() string{q.literalIndexing, q.sharedArrays, q.oneWarpsSum, q.assertedSize} {
		if why := check(); why != "" {
			return why
		}
	}
	return ""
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

func (q *inquiry) literalIndexing() string {
	if q.any(func(i int, in *instruction, address *value) bool {
		return in.isGlobal() && address.varies() && address.from&(blockIndex|blockSize|wrapped) == blockIndex && !q.sharedOut[address.array] && q.byAnyBlock[i] == 0
	}) {
		return "it combines blockIdx with threadIdx without blockDim"
	}
	if slices.ContainsFunc(q.loops, func(l loop) bool { return l.literalStride }) {
		return "it strides over the grid without blockDim"
	}
	return ""
}

// sharedArrays finds an array that a large block would overrun, or a small one leave unfilled.
func (q *inquiry) sharedArrays() string {
	if !q.any(func(_ int, in *instruction, address *value) bool { return q.inShared(in, address) }) {
		return ""
	}
	guarded := q.narrowed(q.toFirstThreads(func(value, float32) bool { return true }))
	byLiteral := q.narrowed(q.toFirstThreads(func(_ value, threads float32) bool { return threads > devices.WarpSize }))
	for i := range q.code {
		in, address := &q.code[i], &q.results[i]
		if !q.inShared(in, address) || address.unwrapped == [3]float32{} || q.isSharedOut(i) || guarded[i] != 0 && q.sharedOut[address.array] {
			continue
		}
		if byLiteral[i] != 0 && in.writes() && !q.adapts {
			return "it shares work among a literal number of threads"
		}
		size, isFixed := q.shared[address.array]
		if !isFixed || q.byAnyBlock[i] != 0 || guarded[i] != 0 && !in.writes() {
			continue
		}
		perThread := float64(abs(address.unwrapped[0]))
		overruns := address.unwrapped[1] != 0 || address.unwrapped[2] != 0 || perThread*float64(q.threads) > float64(size)*1.01
		if overruns || in.writes() && !q.adapts && (perThread >= 1 || q.readsEveryWarp(i)) {
			return "it indexes a shared array of fixed size by threadIdx"
		}
	}
	return ""
}

// readsEveryWarp reports whether the slots that warps write at one place, and that nothing else
// clears, are read without regard to how many there are.
func (q *inquiry) readsEveryWarp(write int) bool {
	const mostSlots = 64 // Each takes a pass over the code.
	slot, key := &q.results[write], value{array: q.results[write].array, unwrapped: q.results[write].unwrapped}
	if len(q.slots) == mostSlots || slices.Contains(q.slots, key) {
		return false // The search ends at the first for which it holds.
	}
	q.slots = append(q.slots, key)
	other := func(writes bool) bool {
		return q.any(func(_ int, in *instruction, address *value) bool {
			if !in.isAccess() || in.writes() != writes || address.array != slot.array || address.unwrapped == slot.unwrapped {
				return false
			}
			return writes && address.varies() || !writes && address.from&blockSize == 0
		})
	}
	return other(false) && !other(true)
}

// oneWarpsSum finds a sum by shuffles that is taken to be a whole row's, with no barrier to gather more warps.
func (q *inquiry) oneWarpsSum() string {
	shuffle := slices.IndexFunc(q.code, func(in instruction) bool { return in.op == "shfl" || in.op == "redux" })
	// A tree that follows the block's size may have gathered the warps before.
	if shuffle < 0 || q.any(func(i int, in *instruction, _ *value) bool { return in.isBarrier() && (i > shuffle || q.adapts) }) {
		return ""
	}
	if q.any(func(i int, in *instruction, address *value) bool {
		if !in.isGlobal() || !in.writes() || q.operand(in, len(in.operands)-1).from&shuffled == 0 {
			return false
		}
		alongRow := in.op == "st" && q.isSharedOut(i) && address.from&(wrapped|rounded) == 0
		return alongRow || q.weights[i].pinned&threadX != 0
	}) {
		return "it takes one warp's shuffles to cover the block"
	}
	return ""
}

func (q *inquiry) assertedSize() string {
	const leastSize = 8 // The compiler itself compares loop counts with smaller numbers.
	stops := q.reached[0].mention("trap;") || q.reached[0].mention("__assertfail")
	if stops && q.any(func(_ int, in *instruction, _ *value) bool {
		size := q.operand(in, 2)
		return in.op == "setp" && (in.has(".eq.") || in.has(".ne.")) && q.operand(in, 1).from == blockSize && size.known && size.number >= leastSize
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
