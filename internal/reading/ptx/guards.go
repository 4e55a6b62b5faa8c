package ptx

// A narrowing holds the axes on which a predicate lets only some threads through, where it is true
// and where it is false.
type narrowing struct{ ifTrue, ifFalse source }

func (n narrowing) negated() narrowing { return narrowing{n.ifFalse, n.ifTrue} }

// narrowed returns, for each instruction, the axes on which branches keep threads from it. test says
// what a comparison narrows.
func (w *flow) narrowed(test func(setp *instruction) narrowing) []source {
	axes, predicates := make([]source, len(w.code)), map[string]narrowing{}
	var until [3]int
	extend := func(narrowed source, end int) {
		for axis := range until {
			if narrowed&(threadX<<axis) != 0 {
				until[axis] = max(until[axis], end)
			}
		}
	}
	for i := range w.code {
		for axis, end := range until {
			if i < end {
				axes[i] |= threadX << axis
			}
		}
		switch in := &w.code[i]; {
		case len(in.operands) == 0:
		case in.op == "setp":
			predicates[in.operands[0]] = test(in)
		case in.has(".pred"):
			predicates[in.operands[0]] = combine(in, predicates)
		case in.op == "bra" && in.guard != "":
			p, to := predicates[in.guard], w.labels[in.operands[0]]
			if in.negated {
				p = p.negated()
			}
			if extend(p.ifFalse, to); to == i+2 && w.code[i+1].op == "bra" && len(w.code[i+1].operands) == 1 {
				extend(p.ifTrue, w.labels[w.code[i+1].operands[0]]) // The other threads take the jump between.
			}
		}
	}
	return axes
}

func combine(in *instruction, predicates map[string]narrowing) narrowing {
	a, b := predicates[in.operands[min(1, len(in.operands)-1)]], predicates[in.operands[len(in.operands)-1]]
	switch in.op {
	case "not":
		return a.negated()
	case "and":
		return narrowing{a.ifTrue | b.ifTrue, a.ifFalse & b.ifFalse}
	case "or":
		return narrowing{a.ifTrue & b.ifTrue, a.ifFalse | b.ifFalse}
	}
	return narrowing{}
}

// toOneThread is the test for a condition such as threadIdx.x == 0.
func (w *flow) toOneThread(setp *instruction) narrowing {
	index, other := w.operand(setp, 1), w.operand(setp, 2)
	switch {
	case !other.known || index.from&(blockIndex|wrapped) != 0 || index.loads > 0:
	case setp.has(".eq."):
		return narrowing{ifTrue: index.from & anyThread}
	case setp.has(".ne."):
		return narrowing{ifFalse: index.from & anyThread}
	}
	return narrowing{}
}

// toFirstThreads returns the test for a condition such as threadIdx.x < limit, for the limits that
// accept takes. threads is how many pass on x, or 0 if the code does not show it.
func (w *flow) toFirstThreads(accept func(limit value, threads float32) bool) func(*instruction) narrowing {
	return func(setp *instruction) narrowing {
		index, limit := w.operand(setp, 1), w.operand(setp, 2)
		passesIfTrue, inclusive := setp.has(".lt.") || setp.has(".le."), setp.has(".le.") || setp.has(".gt.")
		if limit.varies() {
			index, limit, passesIfTrue, inclusive = limit, index, !passesIfTrue, !inclusive
		}
		if setp.has(".eq.") || setp.has(".ne.") {
			passesIfTrue, inclusive = setp.has(".eq."), true
		}
		var threads float32
		if inclusive {
			limit.number++
		}
		if limit.known && index.unwrapped[0] > 0 {
			threads = (limit.number - index.number) / index.unwrapped[0]
		}
		if index.from&blockIndex != 0 || index.unwrapped == [3]float32{} || limit.varies() || !accept(limit, threads) {
			return narrowing{}
		}
		if passesIfTrue {
			return narrowing{ifTrue: index.from & anyThread}
		}
		return narrowing{ifFalse: index.from & anyThread}
	}
}
