package profile

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// isSharedAccess also finds the generic accesses of a debug build.
func (a *analysis) isSharedAccess(_ int, in *ptx.Instruction, address *value) bool {
	_, isStatic := a.staticShared[address.array]
	return isAccess(in) && (in.Space == ptx.Shared || isStatic)
}

// sharedArrays finds an array that a large block would overrun, or a small one leave unfilled.
func (s *signSearch) sharedArrays() string {
	if !s.anyInstruction(s.isSharedAccess) {
		return ""
	}
	belowAnyLimit := s.guardedAxes(s.toFirstThreads(func(value, float32) bool { return true }))
	belowLiteral := s.guardedAxes(s.toFirstThreads(func(_ value, threads float32) bool {
		return threads > devices.WarpSize
	}))
	for i := range s.code {
		in, address := &s.code[i], &s.results[i]
		if !s.isSharedAccess(i, in, address) || address.unwrapped.isZero() {
			continue
		}
		isGuarded := belowAnyLimit[i] != 0
		isFirstTrip := isGuarded && s.stridedArrays[address.array]
		if s.isBlockStrided(i) || isFirstTrip {
			continue
		}
		if belowLiteral[i] != 0 && isWrite(in) && !s.adapts {
			return "it shares work among a literal number of threads"
		}
		isGuardedRead := isGuarded && !isWrite(in)
		if s.inAnyBlock[i] == 0 && !isGuardedRead && s.needsOneBlockSize(in, address) {
			return "it indexes a shared array of fixed size by threadIdx"
		}
	}
	return ""
}

// needsOneBlockSize reports whether an access by threadIdx fits its array at one size of block only.
func (s *signSearch) needsOneBlockSize(in *ptx.Instruction, address *value) bool {
	const roundingMargin = 1.01
	arrayBytes, isStatic := s.staticShared[address.array]
	if !isStatic {
		return false
	}
	bytesPerThread := float64(abs(address.unwrapped[0]))
	usesOtherAxes := address.unwrapped[1] != 0 || address.unwrapped[2] != 0
	overruns := bytesPerThread*float64(s.maxThreads) > float64(arrayBytes)*roundingMargin
	if usesOtherAxes || overruns {
		return true
	}
	// A smaller block would leave a part unwritten. Less than a byte for each thread is a slot for each warp.
	return isWrite(in) && !s.adapts && (bytesPerThread >= 1 || s.readsEveryWarp(address))
}

// A warpSlot is a place in a shared array that each warp has one of.
type warpSlot struct {
	array     string
	unwrapped slope
}

// readsEveryWarp reports whether the slots that warps write at an address, and that nothing else
// clears, are read without regard to how many there are.
func (s *signSearch) readsEveryWarp(written *value) bool {
	const maxSlots = 64 // Each takes a pass over the code.
	slot := warpSlot{array: written.array, unwrapped: written.unwrapped}
	if len(s.warpSlots) == maxSlots || slices.Contains(s.warpSlots, slot) {
		return false // The search would have ended, had it been true of this slot.
	}
	s.warpSlots = append(s.warpSlots, slot)

	readsAll, clears := false, false
	for i := range s.code {
		in, address := &s.code[i], &s.results[i]
		if !isAccess(in) || address.array != slot.array || address.unwrapped == slot.unwrapped {
			continue
		}
		if isWrite(in) {
			clears = clears || address.varies()
		} else {
			readsAll = readsAll || !address.from.has(blockSize)
		}
	}
	return readsAll && !clears
}
