package profile

import "github.com/launchfit/launchfit/internal/reading/ptx"

// A narrowing holds the axes on which a predicate lets only some threads through, where it is true
// and where it is false.
type narrowing struct{ ifTrue, ifFalse source }

func (n narrowing) negated() narrowing { return narrowing{ifTrue: n.ifFalse, ifFalse: n.ifTrue} }

// A guardKind recognises one kind of condition on threadIdx, and says what such a comparison narrows.
type guardKind func(setp *ptx.Instruction) narrowing

// guardedAxes returns, for each instruction, the axes on which guards of a kind keep threads from it.
func (f *flow) guardedAxes(kind guardKind) []source {
	axes := make([]source, len(f.code))
	predicates := map[int64]narrowing{}
	// guardEnd holds, for each axis, the first instruction that no branch so far jumps over.
	var guardEnd [3]int
	guardUntil := func(narrowed source, end int) {
		for axis := range guardEnd {
			if narrowed.has(threadAxis(axis)) {
				guardEnd[axis] = max(guardEnd[axis], end)
			}
		}
	}
	for i := range f.code {
		for axis, end := range guardEnd {
			if i < end {
				axes[i] |= threadAxis(axis)
			}
		}
		in := &f.code[i]
		switch result := registerAt(in, 0); {
		case isGuardedBranch(in):
			taken := predicates[in.Guard.Number]
			if in.Guard.Negated {
				taken = taken.negated()
			}
			guardUntil(taken.ifFalse, f.targetOf(in))
			// If the branch only jumps over another, then its own threads go on and the others leave.
			if f.targetOf(in) == i+2 && f.code[i+1].Name == "bra" {
				guardUntil(taken.ifTrue, f.targetOf(&f.code[i+1]))
			}
		case result == noRegister:
		case in.Name == "setp":
			predicates[result] = kind(in)
		case in.Type().Kind == ptx.Predicate:
			predicates[result] = combine(in.Name, predicates[registerAt(in, 1)], predicates[registerAt(in, 2)])
		}
	}
	return axes
}

// combine returns the narrowing of a logical operation on predicates.
func combine(operation string, a, b narrowing) narrowing {
	switch operation {
	case "not":
		return a.negated()
	case "and":
		return narrowing{ifTrue: a.ifTrue | b.ifTrue, ifFalse: a.ifFalse & b.ifFalse}
	case "or":
		return narrowing{ifTrue: a.ifTrue & b.ifTrue, ifFalse: a.ifFalse | b.ifFalse}
	}
	return narrowing{}
}

// toOneThread is the guardKind of a condition such as threadIdx.x == 0.
func (f *flow) toOneThread(setp *ptx.Instruction) narrowing {
	index, other := f.operand(setp, 1), f.operand(setp, 2)
	isThreadIndex := !index.from.has(blockIndex|wrapped) && index.loads == 0
	if !isThreadIndex || !other.isConstant {
		return narrowing{}
	}
	return whereEqual(setp, index.from&anyThread)
}

// toOneIndex is the guardKind of a condition such as x == 0, where x is an index into the grid. It gives x for any
// axis, so that `x == 0 || y == 0` narrows too.
func (f *flow) toOneIndex(setp *ptx.Instruction) narrowing {
	index, other := f.operand(setp, 1), f.operand(setp, 2)
	if other.varies() {
		index, other = other, index
	}
	isPlain := index.loads == 0 && !index.from.has(wrapped|rounded|gridSize)
	if !isPlain || !index.varies() || !index.from.has(blockIndex) || other.varies() {
		return narrowing{}
	}
	return whereEqual(setp, threadX)
}

// whereEqual returns the narrowing of a comparison that is true, or false, in one thread on some axes.
func whereEqual(setp *ptx.Instruction, axes source) narrowing {
	switch {
	case setp.Has("eq"):
		return narrowing{ifTrue: axes}
	case setp.Has("ne"):
		return narrowing{ifFalse: axes}
	}
	return narrowing{}
}

// toFirstThreads returns the guardKind of a condition such as threadIdx.x < limit, for the limits that
// accept takes. threads is how many pass on x, or 0 if the code does not show it.
func (f *flow) toFirstThreads(accept func(limit value, threads float32) bool) guardKind {
	return func(setp *ptx.Instruction) narrowing {
		index, limit := f.operand(setp, 1), f.operand(setp, 2)
		// firstIfTrue is true if the first threads make the comparison true. includesLimit is true if the
		// thread at the limit goes with them.
		firstIfTrue := setp.Has("lt") || setp.Has("le")
		includesLimit := setp.Has("le") || setp.Has("gt")
		if limit.varies() {
			index, limit = limit, index
			firstIfTrue = !firstIfTrue
			includesLimit = !includesLimit
		}
		if setp.Has("eq") || setp.Has("ne") {
			firstIfTrue = setp.Has("eq")
			includesLimit = true
		}
		if includesLimit {
			limit.number++
		}
		var threads float32
		if limit.isConstant && index.unwrapped[0] > 0 {
			threads = (limit.number - index.number) / index.unwrapped[0]
		}
		isThreadIndex := !index.from.has(blockIndex) && !index.unwrapped.isZero()
		if !isThreadIndex || limit.varies() || !accept(limit, threads) {
			return narrowing{}
		}
		if firstIfTrue {
			return narrowing{ifTrue: index.from & anyThread}
		}
		return narrowing{ifFalse: index.from & anyThread}
	}
}
