package flow

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// A block is instructions that run one after another.
type block struct {
	first, end int
	// next is the block after it, or nil if control does not fall through. targets are those that it jumps to.
	next    *block
	targets []*block
	// rank is its place in the graph's order, and inputs counts the edges to it from earlier blocks.
	rank, inputs int
	// ports holds the number among its inputs that each successor has for this block, or -1 for an edge back.
	ports []int
	// isHeader is true if an edge leads back to it, and isOrphan if none leads to it at all.
	isHeader, isOrphan bool
	// mayRepeat is true if it lies between the two ends of an edge back, and so may be followed again.
	mayRepeat bool
	// mayWait is true for the header of a loop that may be waiting for another thread, with loads that look like
	// any others. A loop that calls a function of the model is at work instead.
	mayWait bool
	visited bool
}

// successors returns the targets, and then next.
func (b *block) successors() []*block {
	if b.next == nil {
		return b.targets
	}
	return append(slices.Clip(b.targets), b.next)
}

// A graph is the control flow of a body.
type graph struct {
	entry *block
	// order holds each block after all that lead to it other than by an edge back.
	order []*block
}

func (a *Analyzer) newGraph(b *body) *graph {
	targetsOf := func(i int) []int {
		if target, isJump := jumpTarget(b.ending(i)); isJump {
			if index, isInside := b.indexOf(target); isInside {
				return []int{index}
			}
		}
		return b.switchTargets[i]
	}
	starting := make([]*block, len(b.instructions)+1)
	start := func(i int) {
		if starting[i] == nil {
			starting[i] = &block{first: i}
		}
	}
	start(0)
	for i := range b.instructions {
		for _, target := range targetsOf(i) {
			start(target)
		}
		if b.ending(i).Kind == lift.Branch || !a.goesOn(b, i) {
			start(i + 1)
		}
	}
	blocks := slices.DeleteFunc(slices.Clone(starting[:len(b.instructions)]), func(b *block) bool { return b == nil })
	for n, current := range blocks {
		current.end = len(b.instructions)
		if n+1 < len(blocks) {
			current.end = blocks[n+1].first
		}
		for _, target := range targetsOf(current.end - 1) {
			current.targets = append(current.targets, starting[target])
		}
		if a.goesOn(b, current.end-1) {
			current.next = blocks[n+1]
		}
	}
	g := sortBlocks(b, blocks)
	a.markWaitingLoops(b, g)
	return g
}

func (a *Analyzer) markWaitingLoops(b *body, g *graph) {
	lastWorking := -1
	for _, current := range g.order {
		for i := current.first; i < current.end; i++ {
			if b.ending(i).Kind != lift.Call {
				continue
			}
			if callee, isKnown := a.staticCallee(b.opsOf(i)); isKnown && a.model.Knows(callee) {
				lastWorking = current.rank
			}
		}
		for _, next := range current.successors() {
			next.mayWait = next.mayWait || next.rank <= current.rank && lastWorking < next.rank
		}
	}
}

// goesOn reports whether the next instruction may follow one.
func (a *Analyzer) goesOn(b *body, i int) bool {
	switch op := b.ending(i); {
	case b.instructions[i].isLast, op.Kind == lift.Jump, op.Kind == lift.Return, op.Kind == lift.Stop:
		return false
	case op.Kind == lift.Call:
		callee, isKnown := a.staticCallee(b.opsOf(i))
		return !isKnown || a.returns(callee, 0)
	}
	return true
}

// sortBlocks finds a reverse postorder. Code that nothing leads to gets in as well, since exceptions may.
func sortBlocks(b *body, blocks []*block) *graph {
	g := &graph{entry: blocks[0]}
	var visit func(*block)
	visit = func(current *block) {
		current.visited = true
		for _, next := range current.successors() {
			if !next.visited {
				visit(next)
			}
		}
		g.order = append(g.order, current)
	}
	visit(g.entry)
	hasInput := map[*block]bool{}
	isPadding := func(current *block) bool {
		return current.end < len(b.instructions) &&
			b.instructions[current.first].firstOp == b.instructions[current.end].firstOp
	}
	for _, current := range blocks {
		for _, next := range current.successors() {
			hasInput[next] = hasInput[next] || !isPadding(current)
		}
	}
	// The second round takes what only a cycle leads to.
	for _, takesAll := range []bool{false, true} {
		for _, current := range blocks {
			if !current.visited && !isPadding(current) && (takesAll || !hasInput[current]) {
				current.isOrphan = true
				visit(current)
			}
		}
	}
	slices.Reverse(g.order)
	for rank, current := range g.order {
		current.rank = rank
	}
	g.numberEdges()
	return g
}

func (g *graph) numberEdges() {
	for _, current := range g.order {
		for _, next := range current.successors() {
			port := next.inputs
			if next.rank <= current.rank {
				next.isHeader = true
				port = -1
			} else {
				next.inputs++
			}
			current.ports = append(current.ports, port)
		}
	}
	earliest := len(g.order)
	for _, current := range slices.Backward(g.order) {
		for _, next := range current.successors() {
			earliest = min(earliest, next.rank)
		}
		current.mayRepeat = earliest <= current.rank
	}
}
