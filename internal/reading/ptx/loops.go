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
	// literalStride marks a loop over global indexes whose stride has gridDim and not blockDim.
	literalStride bool
}

// The lengths that are taken for loops that do not show their own. Too short a guess is the cheaper
// mistake: it leads to a larger block than needed, and too long a one to blocks that start too slowly.
const usualTrips, usualTableTrips, usualRowTrips, usualTreeTrips = 16, 64, 4096, 2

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
	// The compiler also branches back out of a block that it has moved to the end, with no condition.
	loops = slices.DeleteFunc(loops, func(l loop) bool { return len(w.exits(l)) == 0 })
	for i := range loops {
		loops[i].measure(w.counterOf(loops[i]))
	}
	slices.SortFunc(loops, func(a, b loop) int { return cmp.Compare(a.first, b.first) })
	return loops
}

// exits returns the predicates on which a loop is left.
func (w *flow) exits(l loop) map[string]bool {
	exits := map[string]bool{}
	for i := l.first; i <= l.last; i++ {
		if in := &w.code[i]; in.op == "bra" && in.guard != "" && len(in.operands) == 1 {
			if to := w.labels[in.operands[0]]; to <= l.first || to > l.last || i >= l.last-1 {
				exits[in.guard] = true
			}
		}
	}
	return exits
}

// A counter is what a loop's exits depend on.
type counter struct {
	from source
	// limit and increment are 0 unless they are constants.
	limit, increment float64
	// These say that it advances by the grid's size, advances by the block's, or ends at the block's.
	byGrid, byBlock, toBlock bool
	// withoutBlock says that the step by the grid's size leaves out the block's.
	withoutBlock bool
	// walksOwnData says that the loop touches global memory that differs from block to block.
	walksOwnData bool
}

func (w *flow) counterOf(l loop) (c counter) {
	feeds := w.exits(l)
	for i := l.last; i >= l.first; i-- {
		in := &w.code[i]
		c.walksOwnData = c.walksOwnData || in.isGlobal() && w.results[i].from&blockIndex != 0
		if len(in.operands) < 3 || !feeds[in.operands[0]] {
			continue
		}
		b := w.operand(in, 2)
		switch c.from |= w.results[i].from; {
		case in.op == "setp":
			if feeds[in.operands[1]] = true; b.known {
				c.limit = max(c.limit, float64(b.number))
			}
			c.toBlock = c.toBlock || b.from == blockSize
		case in.op == "add" && b.known:
			if step := float64(abs(b.number)); step > c.increment { // Unlike max, this passes over a NaN.
				c.increment = step
			}
		case in.op == "add" && b.from&gridSize != 0 && !b.varies():
			c.byGrid, c.withoutBlock = true, b.from&blockSize == 0 && w.results[i].from&blockSize != 0
		case in.op == "add" && b.from == blockSize:
			c.byBlock = true
		default:
			feeds[in.operands[1]], feeds[in.operands[2]] = true, true
		}
	}
	return c
}

func (l *loop) measure(c counter) {
	const usualUnrolling = 4
	sharedOut := c.byBlock && c.from&anyThread != 0
	l.literalStride = c.withoutBlock && c.from&anyThread != 0
	if c.byGrid || sharedOut && c.toBlock {
		l.trips = 1 // Its work is the problem's own, or a tile of about one element for each thread.
		return
	}
	l.sharedOut = sharedOut
	l.divergent = !sharedOut && c.increment <= usualUnrolling && c.from&anyThread != 0 && c.from&blockIndex != 0
	switch {
	case c.from&^wrapped == blockSize:
		l.trips = usualTreeTrips
	case c.limit > 1 && c.limit < 1e6:
		l.trips = max(c.limit/max(c.increment, 1), 1)
	case sharedOut && c.walksOwnData:
		l.trips = usualRowTrips
	case sharedOut:
		l.trips = usualTableTrips
	case c.from&wrapped != 0 && c.increment == 1:
		l.trips = 1 // It finishes what an unrolled loop has left.
	default:
		l.trips = usualTrips / min(max(c.increment, 1), usualUnrolling)
	}
}
