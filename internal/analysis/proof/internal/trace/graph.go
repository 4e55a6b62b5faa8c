package trace

import (
	"errors"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A graph is the control flow of a function. Blocks are named by their number in the body, and the
// number after the last is the function's end.
type graph struct {
	*ptx.Body
	end int
	// order holds the reachable blocks, each after all that lead to it other than by repeating a loop.
	order []int
	// rank is each block's place in order, or -1.
	rank         []int
	predecessors [][]int
	// dominator is the nearest other block that every path to a block goes through.
	dominator []int
	// place is each block's number in the tree of dominators, and dominated the size of its subtree.
	place, dominated []int
	// loopOf is the innermost loop that each block is in, or nil.
	loopOf []*naturalLoop
}

type naturalLoop struct {
	header int
	parent *naturalLoop
	// blocks holds those of the loop and of the loops inside it, in the graph's order.
	blocks []int
}

var errIrreducible = errors.New("it jumps into the middle of a loop")

func newGraph(body *ptx.Body) (*graph, error) {
	g := &graph{Body: body, end: len(body.Blocks)}
	g.sort()
	g.findDominators()
	g.numberDominators()
	return g, g.findLoops()
}

// successors leaves out the function's end.
func (g *graph) successors(block int) []int {
	next := slices.Clip(g.Blocks[block].Targets)
	if g.Blocks[block].FallsThrough && block+1 < g.end {
		next = append(next, block+1)
	}
	return next
}

// sort finds a reverse postorder. It visits later blocks first, so that the result is close to the text's order.
func (g *graph) sort() {
	g.predecessors = make([][]int, g.end)
	g.rank = slices.Repeat([]int{-1}, g.end)
	visited := make([]bool, g.end)
	var visit func(int)
	visit = func(block int) {
		visited[block] = true
		for _, next := range slices.Backward(slices.Sorted(slices.Values(g.successors(block)))) {
			g.predecessors[next] = append(g.predecessors[next], block)
			if !visited[next] {
				visit(next)
			}
		}
		g.order = append(g.order, block)
	}
	if g.end > 0 {
		visit(0)
	}
	slices.Reverse(g.order)
	for i, block := range g.order {
		g.rank[block] = i
	}
}

// findDominators takes one pass, which is exact if every loop has one way in. findLoops checks that.
func (g *graph) findDominators() {
	g.dominator = make([]int, g.end)
	for _, block := range g.order {
		nearest := -1
		for _, from := range g.predecessors[block] {
			if g.rank[from] < g.rank[block] {
				nearest = g.commonDominator(nearest, from)
			}
		}
		g.dominator[block] = max(nearest, 0)
	}
}

// commonDominator ignores an a of -1.
func (g *graph) commonDominator(a, b int) int {
	for a >= 0 && a != b {
		if g.rank[a] > g.rank[b] {
			a = g.dominator[a]
		} else {
			b = g.dominator[b]
		}
	}
	return b
}

// numberDominators lays the tree of dominators out so that each block is followed by all that it dominates.
func (g *graph) numberDominators() {
	g.dominated = make([]int, g.end)
	for _, block := range slices.Backward(g.order) {
		g.dominated[block]++
		if block != 0 {
			g.dominated[g.dominator[block]] += g.dominated[block]
		}
	}
	g.place = make([]int, g.end)
	nextPlace := make([]int, g.end)
	for _, block := range g.order {
		if block != 0 {
			g.place[block] = nextPlace[g.dominator[block]]
			nextPlace[g.dominator[block]] += g.dominated[block]
		}
		nextPlace[block] = g.place[block] + 1
	}
}

func (g *graph) dominates(a, b int) bool {
	return g.place[a] <= g.place[b] && g.place[b] < g.place[a]+g.dominated[a]
}

// findLoops goes from outer loops to inner ones, which then claim their own blocks.
func (g *graph) findLoops() error {
	g.loopOf = make([]*naturalLoop, g.end)
	for _, header := range g.order {
		var pending []int
		for _, from := range g.predecessors[header] {
			if g.rank[from] < g.rank[header] {
				continue
			}
			if !g.dominates(header, from) {
				return errIrreducible
			}
			pending = append(pending, from)
		}
		if len(pending) == 0 {
			continue
		}
		loop := &naturalLoop{header: header, parent: g.loopOf[header], blocks: []int{header}}
		if loop.depth() > deepestLoop {
			return errTooLarge
		}
		g.loopOf[header] = loop
		for len(pending) > 0 {
			block := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if g.loopOf[block] != loop {
				g.loopOf[block] = loop
				loop.blocks = append(loop.blocks, block)
				pending = append(pending, g.predecessors[block]...)
			}
		}
		slices.SortFunc(loop.blocks, func(a, b int) int { return g.rank[a] - g.rank[b] })
	}
	return nil
}

func (l *naturalLoop) depth() (depth int) {
	for ; l != nil; l = l.parent {
		depth++
	}
	return depth
}

// isIn reports whether a block lies in a loop, or in one inside it. The nil loop is the whole function.
func (g *graph) isIn(block int, loop *naturalLoop) bool {
	if block == g.end {
		return false
	}
	inner := g.loopOf[block]
	for inner != nil && inner != loop {
		inner = inner.parent
	}
	return inner == loop
}
