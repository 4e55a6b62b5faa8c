package flow

import (
	"math"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// A run is the following of one function, with the callees that are followed in place.
type run struct {
	*Analyzer
	expressions
	state *state
	steps int
	// epochs counts those that have been begun.
	epochs uint64
	// result is that of the call that is being applied.
	result Value
	// inlineDepth is how much deeper callees may be followed in place.
	inlineDepth int
	// frameTops holds the stack pointer at the entry of each function that is being followed, outermost first.
	frameTops []int64
}

func (r *run) spend(steps int) {
	r.steps += steps
	if r.steps > mostSteps {
		panic(errTooLarge)
	}
}

func (r *run) newEpoch() uint64 {
	r.epochs++
	return r.epochs
}

// stackArguments is how many slots of arguments on the stack are followed into callers.
const stackArguments = 12

func (r *run) entryState() *state {
	s := &state{memory: memory{callersIntact: true}, lowestWrite: math.MaxInt64}
	s.registers[r.processor.StackPointer] = atFrame(0)
	for n, register := range r.processor.Arguments {
		s.registers[register] = r.value(expression{form: entryRegister, a: Constant(uint64(n))})
	}
	for n := range int64(stackArguments) {
		offset := r.processor.ReturnAddressSize + 8*n
		argument := r.value(expression{form: entrySlot, a: Constant(uint64(offset))})
		s.slots = append(s.slots, slot{offset: offset, size: 8, value: argument})
	}
	for note := range Notes {
		s.registers[firstNote+note] = Constant(0)
	}
	return s
}

// foreignState is that of code which nothing is seen to lead to. Its frame is put where no other is.
func (r *run) foreignState() *state {
	s := &state{foreign: true, epoch: r.newEpoch()}
	s.registers[r.processor.StackPointer] = atFrame(-1 << 41)
	s.registers[r.framePointer()] = atFrame(-1 << 40)
	for note := range Notes {
		s.registers[firstNote+note] = Constant(0)
	}
	return s
}

// framePointer returns rbp or x29.
func (r *run) framePointer() lift.Register {
	const rbp, x29 = 5, 29
	if r.processor.ReturnAddressSize > 0 {
		return rbp
	}
	return x29
}

// A walk is one pass over a body, in which each loop is repeated until what it changes is known.
type walk struct {
	*run
	body *body
	// visits holds what is known of each block, by its rank.
	visits []visit
	// foundTargets is true if an indirect jump has been found to lead somewhere new.
	foundTargets bool
}

type visit struct {
	// inputs holds the state on each edge from an earlier block, or nil where that is never taken.
	inputs []*state
	loop   *loop
	calls  []*Call
	// returned is the state in which the function returns from the block, or nil.
	returned *state
}

// walk follows a body from a state. It starts again whenever a switch turns out to have further cases.
func (r *run) walk(b *body, entry *state) *walk {
	for range mostRestarts {
		w := &walk{run: r, body: b}
		if len(b.instructions) == 0 {
			return w
		}
		if b.graph == nil {
			r.spend(len(b.instructions))
			b.graph = r.newGraph(b)
		}
		w.followBlocks(entry)
		if !w.foundTargets {
			return w
		}
		b.graph = nil
	}
	panic(errTooLarge)
}

func (w *walk) followBlocks(entry *state) {
	g := w.body.graph
	w.visits = make([]visit, len(g.order))
	for rank, b := range g.order {
		w.visits[rank].inputs = make([]*state, b.inputs, b.inputs+1)
		switch {
		case b == g.entry:
			w.visits[rank].inputs = append(w.visits[rank].inputs, entry)
		case b.isOrphan:
			w.visits[rank].inputs = append(w.visits[rank].inputs, w.foreignState())
		}
		if b.isHeader {
			w.visits[rank].loop = &loop{registerAddresses: map[int]Value{}, slotAddresses: map[int64]Value{}}
		}
	}
	for rank := 0; rank < len(g.order); {
		rank = w.followBlock(g.order[rank])
	}
}

// followBlock passes a block's state on to its successors, and returns the rank of the block to follow next.
func (w *walk) followBlock(b *block) (nextRank int) {
	v := &w.visits[b.rank]
	v.calls = nil
	v.returned = nil
	if len(v.inputs) == 1 && !b.mayRepeat && b != w.body.graph.entry {
		w.state = v.inputs[0] // Nothing else needs it, which saves a copy.
	} else {
		w.state = w.merge(v.inputs)
	}
	if !b.mayRepeat {
		v.inputs = nil
	}
	if v.loop != nil {
		w.state = w.enterLoop(v.loop, b.mayWait)
	}
	successors := b.successors()
	outputs := make([]*state, len(successors))
	if w.state != nil {
		w.execute(b, outputs)
	}

	nextRank = b.rank + 1
	for i, next := range successors {
		target := &w.visits[next.rank]
		if b.ports[i] >= 0 {
			target.inputs[b.ports[i]] = outputs[i]
		} else if outputs[i] != nil && w.repeatLoop(target.loop, outputs[i]) {
			nextRank = min(nextRank, next.rank)
		}
	}
	return nextRank
}

// calls returns those of the last time that each block was followed.
func (w *walk) calls() (all []*Call) {
	for i := range w.visits {
		all = append(all, w.visits[i].calls...)
	}
	return all
}

// returned returns the state after the function, or nil if it does not return.
func (w *walk) returned() *state {
	var states []*state
	for i := range w.visits {
		if s := w.visits[i].returned; s != nil && !s.foreign {
			states = append(states, s)
		}
	}
	// A handler of exceptions may return too, with other values.
	isOfHandler := func(v visit) bool { return v.returned != nil && v.returned.foreign }
	if len(states) > 0 && slices.ContainsFunc(w.visits, isOfHandler) {
		states = append(states, w.foreignState())
	}
	return w.merge(states)
}
