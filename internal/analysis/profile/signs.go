package profile

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A signSearch looks for signs that a kernel depends on its block. It holds what its checks share.
type signSearch struct {
	*analysis
	// stridedArrays holds the arrays that a block-strided loop touches. The loop's first trip may stand before it.
	stridedArrays map[string]bool
	// inAnyBlock is not zero for the instructions that run only in threads which every 1-D block has: its first
	// warp, or a share of its own size.
	inAnyBlock []source
	// adapts is true if some condition depends on the block's size alone, as the levels of a tree reduction do.
	adapts bool
	// warpSlots holds the writes that readsEveryWarp has looked into.
	warpSlots []warpSlot
}

// findSign looks for the usual ways in which a kernel that does read blockDim still counts on
// one block. It returns the first in words, or "".
func (a *analysis) findSign() string {
	s := &signSearch{analysis: a, stridedArrays: map[string]bool{}}
	for i := range a.code {
		if array := a.results[i].array; array != "" && isAccess(&a.code[i]) && a.isBlockStrided(i) {
			s.stridedArrays[array] = true
		}
	}
	s.inAnyBlock = a.guardedAxes(a.toFirstThreads(func(limit value, threads float32) bool {
		withinFirstWarp := threads > 0 && threads <= devices.WarpSize && a.IgnoresAxis[1]
		return withinFirstWarp || limit.followsBlockSize()
	}))
	s.adapts = a.anyComparison(func(_ *ptx.Instruction, left, right value) bool {
		return left.followsBlockSize() || right.followsBlockSize()
	})
	for _, check := range []func() string{s.literalIndexing, s.sharedArrays, s.oneWarpsSum, s.assertedSize} {
		if sign := check(); sign != "" {
			return sign
		}
	}
	return ""
}

// isBlockStrided reports whether the ith instruction, an access, is in a loop that a block of any size gets through.
func (a *analysis) isBlockStrided(i int) bool {
	// A debug build tests a loop's counter before it shows the step, so any loop has to do there.
	inDebugLoop := a.debug && a.weights[i].times > 1
	return a.results[i].from.has(blockSize) && (a.weights[i].perBlock || inDebugLoop)
}

// literalIndexing finds a global index or a stride in which a literal stands for blockDim.
func (s *signSearch) literalIndexing() string {
	hasLiteralIndex := s.anyInstruction(func(i int, in *ptx.Instruction, address *value) bool {
		lacksBlockSize := address.varies() && address.from&(blockIndex|blockSize|wrapped) == blockIndex
		return isGlobalAccess(in) && lacksBlockSize && !s.stridedArrays[address.array] && s.inAnyBlock[i] == 0
	})
	if hasLiteralIndex {
		return "it combines blockIdx with threadIdx without blockDim"
	}
	if slices.ContainsFunc(s.loops, func(l loop) bool { return l.literalStride }) {
		return "it strides over the grid without blockDim"
	}
	return ""
}

// oneWarpsSum finds a sum by shuffles that is taken to be a whole row's, with no barrier to gather more warps.
func (s *signSearch) oneWarpsSum() string {
	firstShuffle := slices.IndexFunc(s.code, func(in ptx.Instruction) bool {
		return in.Name == "shfl" || in.Name == "redux"
	})
	if firstShuffle < 0 {
		return ""
	}
	gathersWarps := s.anyInstruction(func(i int, in *ptx.Instruction, _ *value) bool {
		// A tree that follows the block's size may have gathered them before the shuffles.
		return isBarrier(in) && (i > firstShuffle || s.adapts)
	})
	if !gathersWarps && s.anyInstruction(s.storesSumForBlock) {
		return "it takes one warp's shuffles to cover the block"
	}
	return ""
}

// storesSumForBlock reports whether an instruction writes the result of shuffles on behalf of the whole block.
func (s *signSearch) storesSumForBlock(i int, in *ptx.Instruction, address *value) bool {
	if !isGlobalAccess(in) || !isWrite(in) || !s.operand(in, len(in.Operands)-1).from.has(shuffled) {
		return false
	}
	alongRow := in.Name == "st" && s.isBlockStrided(i) && !address.from.has(wrapped|rounded)
	return alongRow || s.weights[i].oneThreadOn.has(threadX)
}

// assertedSize finds a kernel that stops unless blockDim has a certain value.
func (s *signSearch) assertedSize() string {
	const minSize = 8 // The compiler itself compares loop counts with smaller numbers.
	kernel := s.reached[0]
	if !kernel.Mentions("trap;") && !kernel.Mentions("__assertfail") {
		return ""
	}
	testsSize := s.anyComparison(func(setp *ptx.Instruction, size, wanted value) bool {
		isEquality := setp.Has("eq") || setp.Has("ne")
		return isEquality && size.from == blockSize && wanted.isConstant && wanted.number >= minSize
	})
	if testsSize {
		return "it tests blockDim for one value"
	}
	return ""
}
