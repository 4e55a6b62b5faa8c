package profile

import (
	"cmp"
	"iter"
	"slices"
)

// A loop is the instructions from a label to the last branch back to it.
type loop struct {
	first, last int
	// trips is how often a thread runs it. For a block-strided loop it is for the block as a whole.
	trips float64
	// guessed is true if neither the code nor a recording shows the trips.
	guessed bool
	// gridStride is true if it advances by the grid's size.
	gridStride bool
	// isRemainder is true if it does the trips that an unrolled loop leaves.
	isRemainder bool
	// blockStrided is true if it advances by the block's size, so that the block's threads divide its work.
	blockStrided bool
	// divergent is true if threads leave it after different numbers of trips.
	divergent bool
	// literalStride is true for a loop over global indexes whose stride has gridDim and not blockDim.
	literalStride bool
}

// These lengths are taken for loops that do not show their own. Too short a guess is the cheaper
// mistake: it leads to a larger block than needed, and too long a one to blocks that start too slowly.
const (
	usualTrips = 16
	// A block-strided loop may fill a table, or walk over a row of the block's own.
	usualTableTrips = 64
	usualRowTrips   = 4096
	// A tree reduction halves a count that starts from the block's size.
	usualTreeTrips = 2
)

// usualUnrolling is how many trips of the source the compiler mostly makes into one.
const usualUnrolling = 4

// findLoops returns the loops in the order of their starts.
func (f *flow) findLoops() []loop {
	const maxLoops = 256 // This bounds the time on huge kernels, whose profile a few more would not change.
	var loops []loop
	for i := range f.code {
		if f.code[i].Name != "bra" {
			continue
		}
		first := f.targetOf(&f.code[i])
		if first > i {
			continue
		}
		if same := slices.IndexFunc(loops, func(l loop) bool { return l.first == first }); same >= 0 {
			loops[same].last = i
		} else if len(loops) < maxLoops {
			loops = append(loops, loop{first: first, last: i})
		}
	}
	// The compiler also branches back out of a block that it has moved to the end, with no condition.
	loops = slices.DeleteFunc(loops, func(l loop) bool { return len(f.exitPredicates(l)) == 0 })
	for i := range loops {
		loops[i].measure(f.counterOf(loops[i]))
	}
	slices.SortFunc(loops, func(a, b loop) int { return cmp.Compare(a.first, b.first) })
	for i := 1; i < len(loops); i++ {
		// The compiler unrolls a grid-stride loop into two. The first has the source's body, and stands for both.
		rest, unrolled := &loops[i-1], &loops[i]
		if rest.isRemainder && unrolled.gridStride && rest.last < unrolled.first {
			unrolled.trips = 0
		}
	}
	return loops
}

// exits yields the indexes of the branches that decide whether a loop goes on.
func (f *flow) exits(l loop) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := l.first; i <= l.last; i++ {
			if !isGuardedBranch(&f.code[i]) {
				continue
			}
			target := f.targetOf(&f.code[i])
			endsTrip := target <= l.first || target > l.last
			isAtEnd := i >= l.last-1
			if (endsTrip || isAtEnd) && !yield(i) {
				return
			}
		}
	}
}

// exitPredicates returns the registers that those branches test.
func (f *flow) exitPredicates(l loop) map[int64]bool {
	predicates := map[int64]bool{}
	for exit := range f.exits(l) {
		predicates[f.code[exit].Guard.Number] = true
	}
	return predicates
}

// A counter is what a loop's exits depend on.
type counter struct {
	from source
	// limit and increment are 0 unless they are constants.
	limit, increment float64
	// These say that it advances by the grid's size, advances by the block's, or ends at the block's.
	byGrid, byBlock, toBlock bool
	// withoutBlock is true if the step by the grid's size leaves out the block's.
	withoutBlock bool
	// walksOwnData is true if the loop touches global memory that differs from block to block.
	walksOwnData bool
}

// counterOf goes backwards through a loop, from its exits to what they are computed from.
func (f *flow) counterOf(l loop) counter {
	var c counter
	feedsExit := f.exitPredicates(l)
	for i := l.last; i >= l.first; i-- {
		in, result := &f.code[i], &f.results[i]
		if isGlobalAccess(in) && result.from.has(blockIndex) {
			c.walksOwnData = true
		}
		written := registerAt(in, 0)
		if len(in.Operands) < 3 || written == noRegister || !feedsExit[written] {
			continue
		}
		c.from |= result.from
		b := f.operand(in, 2)
		switch {
		case in.Name == "setp":
			c.noteLimit(b)
			feedsExit[registerAt(in, 1)] = true
		case in.Name == "add" && isStep(b):
			c.noteStep(b, result)
		default:
			feedsExit[registerAt(in, 1)] = true
			feedsExit[registerAt(in, 2)] = true
		}
	}
	return c
}

func (c *counter) noteLimit(limit value) {
	if limit.isConstant {
		c.limit = max(c.limit, float64(limit.number))
	}
	if limit.from == blockSize {
		c.toBlock = true
	}
}

// isStep reports whether a loop may advance by a value: a constant, the grid's size or the block's.
func isStep(v value) bool { return v.isConstant || isGridStride(v) || v.from == blockSize }

func isGridStride(v value) bool { return v.from.has(gridSize) && !v.varies() }

// noteStep records an addition to the counter, whose result is advanced.
func (c *counter) noteStep(step value, advanced *value) {
	switch {
	case step.isConstant:
		if size := float64(abs(step.number)); size > c.increment { // Unlike max, this passes over a NaN.
			c.increment = size
		}
	case isGridStride(step):
		c.byGrid = true
		c.withoutBlock = !step.from.has(blockSize) && advanced.from.has(blockSize)
	default:
		c.byBlock = true
	}
}

// measure fills in what a loop's counter says of it.
func (l *loop) measure(c counter) {
	perThread := c.from.has(anyThread)
	blockStrided := c.byBlock && perThread
	l.literalStride = c.withoutBlock && perThread
	l.gridStride = c.byGrid
	l.isRemainder = c.isRemainder()
	if c.byGrid || blockStrided && c.toBlock {
		l.trips = 1 // Its work is the problem's own, or a tile of about one element for each thread.
		return
	}
	l.blockStrided = blockStrided
	followsGlobalIndex := perThread && c.from.has(blockIndex)
	l.divergent = !blockStrided && !c.from.has(gridSize) && followsGlobalIndex && c.increment <= usualUnrolling
	l.trips, l.guessed = c.trips(blockStrided)
}

func (c *counter) isRemainder() bool { return c.from.has(wrapped) && c.increment == 1 }

func (c *counter) trips(blockStrided bool) (trips float64, guessed bool) {
	const maxLimit = 1e6 // A larger constant is a cap that is seldom reached.
	switch {
	case c.from&^wrapped == blockSize:
		return usualTreeTrips, false
	case c.limit > 1 && c.limit < maxLimit:
		return max(c.limit/max(c.increment, 1), 1), false
	case blockStrided && c.walksOwnData:
		return usualRowTrips, true
	case blockStrided:
		return usualTableTrips, true
	case c.isRemainder():
		return 1, false
	}
	return usualTrips / min(max(c.increment, 1), usualUnrolling), true
}
