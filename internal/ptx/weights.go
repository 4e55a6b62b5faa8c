package ptx

// A weight says how often an instruction runs.
type weight struct {
	times float64
	// perBlock says that times is for the block as a whole, and not for each thread.
	perBlock bool
	// pinned holds the axes on which only one thread runs it, as after `if (threadIdx.x == 0)`.
	pinned source
}

func (w *flow) weigh(loops []loop) []weight {
	const mostTimes = 4096
	weights := make([]weight, len(w.code))
	for i := range weights {
		weights[i].times = 1
	}
	for _, l := range loops {
		for i := l.first; i <= l.last; i++ {
			weights[i].times, weights[i].perBlock = min(weights[i].times*l.trips, mostTimes), weights[i].perBlock || l.sharedOut
		}
	}
	w.pin(weights)
	return weights
}

// pins holds the axes that a predicate narrows to one thread, where it is true and where it is false.
type pins struct{ ifTrue, ifFalse source }

// pin marks the instructions that a branch keeps from all threads of an axis but one.
func (w *flow) pin(weights []weight) {
	predicates := map[string]pins{}
	var until [3]int
	extend := func(axes source, end int) {
		for axis := range until {
			if axes&(threadX<<axis) != 0 {
				until[axis] = max(until[axis], end)
			}
		}
	}
	for i := range w.code {
		for axis, end := range until {
			if i < end {
				weights[i].pinned |= threadX << axis
			}
		}
		switch in := &w.code[i]; {
		case len(in.operands) == 0:
		case in.op == "setp" || in.has(".pred"):
			predicates[in.operands[0]] = w.pinsOf(in, predicates)
		case in.op == "bra" && in.guard != "":
			p, to := predicates[in.guard], w.labels[in.operands[0]]
			if in.negated {
				p = pins{p.ifFalse, p.ifTrue}
			}
			if extend(p.ifFalse, to); to == i+2 && w.code[i+1].op == "bra" && len(w.code[i+1].operands) == 1 {
				extend(p.ifTrue, w.labels[w.code[i+1].operands[0]]) // The other threads take the jump between.
			}
		}
	}
}

func (w *flow) pinsOf(in *instruction, predicates map[string]pins) pins {
	a, b := predicates[in.operands[min(1, len(in.operands)-1)]], predicates[in.operands[len(in.operands)-1]]
	switch in.op {
	case "not":
		return pins{a.ifFalse, a.ifTrue}
	case "and":
		return pins{a.ifTrue | b.ifTrue, a.ifFalse & b.ifFalse}
	case "or":
		return pins{a.ifTrue & b.ifTrue, a.ifFalse | b.ifFalse}
	}
	index, other := w.operand(in, 1), w.operand(in, 2)
	switch {
	case !other.known || index.from&(blockIndex|wrapped) != 0 || index.loads > 0:
	case in.has(".eq."):
		return pins{ifTrue: index.from & anyThread}
	case in.has(".ne."):
		return pins{ifFalse: index.from & anyThread}
	}
	return pins{}
}
