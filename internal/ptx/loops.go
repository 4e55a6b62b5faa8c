package ptx

import (
	"cmp"
	"slices"
)

// A loop is the instructions from a label to the last branch back to it.
type loop struct {
	first, last int
	trips       float64
	// sharedOut marks a loop that advances by the block's size: its threads share its work out.
	sharedOut bool
	divergent bool
}

// The lengths that are taken for loops that do not show their own.
const usualTrips, usualSharedTrips = 16, 64

func (w *flow) findLoops() []loop {
	const mostLoops = 256 // Bounds the time on huge kernels, whose shape a few more would not change.
	var loops []loop
	for i := range w.code {
		in := &w.code[i]
		if in.op != "bra" || len(in.operands) != 1 {
			continue
		}
		first, ok := w.labels[in.operands[0]]
		if !ok || first > i {
			continue
		}
		if same := slices.IndexFunc(loops, func(l loop) bool { return l.first == first }); same >= 0 {
			loops[same].last = i
		} else if len(loops) < mostLoops {
			loops = append(loops, loop{first: first, last: i})
		}
	}
	loops = slices.DeleteFunc(loops, func(l loop) bool { return !w.measure(&l) })
	for i := range loops {
		w.measure(&loops[i])
	}
	slices.SortFunc(loops, func(a, b loop) int { return cmp.Compare(a.first, b.first) })
	return loops
}

// measure estimates a loop from the conditions on which it is left. It reports false for a branch
// back that is only the compiler's way out of a block that it has moved to the end.
func (w *flow) measure(l *loop) bool {
	exits := map[string]bool{}
	for i := l.first; i <= l.last; i++ {
		if in := &w.code[i]; in.op == "bra" && in.guard != "" && len(in.operands) == 1 {
			if to := w.labels[in.operands[0]]; to <= l.first || to > l.last || i >= l.last-1 {
				exits[in.guard] = true
			}
		}
	}
	var condition source
	limit, increment, growsWithBlock := 0.0, 0.0, false
	for i := l.last; i >= l.first; i-- {
		in := &w.code[i]
		if len(in.operands) < 3 || !exits[in.operands[0]] {
			continue
		}
		b := w.operand(in, 2)
		switch condition |= w.results[i].from; {
		case in.op == "setp":
			if exits[in.operands[1]] = true; b.known {
				limit = max(limit, float64(b.number))
			}
			growsWithBlock = growsWithBlock || b.from == blockSize
		case in.op == "add" && b.known:
			increment = max(increment, float64(abs(b.number)))
		case in.op == "add" && b.from&gridSize != 0 && !b.varies():
			l.trips = 1 // It strides over the grid, so its work is the problem's own.
			return true
		case in.op == "add" && b.from == blockSize:
			l.sharedOut = true
		default:
			exits[in.operands[1]], exits[in.operands[2]] = true, true
		}
	}
	l.sharedOut = l.sharedOut && condition&anyThread != 0
	l.divergent = !l.sharedOut && increment <= 4 && condition&anyThread != 0 && condition&blockIndex != 0
	switch {
	case l.sharedOut && growsWithBlock:
		l.trips, l.sharedOut = 1, false // It fills a tile of about one element for each thread.
	case limit > 1 && limit < 1e6:
		l.trips = max(limit/max(increment, 1), 1)
	case l.sharedOut:
		l.trips = usualSharedTrips
	default:
		l.trips = usualTrips
	}
	return len(exits) > 0
}

// A weight says how often an instruction runs.
type weight struct {
	times float64
	// perBlock says that times is for the block as a whole, and not for each thread.
	perBlock bool
}

func (w *flow) weigh(loops []loop) []weight {
	const mostTimes = 4096
	weights := make([]weight, len(w.code))
	for i := range weights {
		weights[i].times = 1
	}
	for _, l := range loops {
		for i := l.first; i <= l.last; i++ {
			weights[i] = weight{min(weights[i].times*l.trips, mostTimes), weights[i].perBlock || l.sharedOut}
		}
	}
	return weights
}
