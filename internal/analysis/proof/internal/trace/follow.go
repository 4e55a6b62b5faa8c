package trace

import (
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// Limits on the work for one kernel, its callees included. Only generated code comes near them.
const (
	mostInstructions = 200_000
	mostBlocks       = 20_000
	deepestLoop      = 32
	deepestCall      = 32
	// mostCopies bounds the registers that are copied or compared where paths part and meet.
	mostCopies = 50_000_000
)

var errTooLarge = errors.New("it is too large to follow")

// A Follower traces the kernels of one module. It is not safe for concurrent use.
type Follower struct {
	module  *ptx.Module
	callees map[*ptx.Function]*function
}

// NewFollower returns a follower for a module's kernels.
func NewFollower(m *ptx.Module) *Follower {
	return &Follower{module: m, callees: map[*ptx.Function]*function{}}
}

// A thread is the state of following one kernel.
type thread struct {
	*Follower
	*Trace
	loop     *Loop
	position ptx.Position
	// calls holds the functions that are being followed.
	calls                []*function
	instructions, copies int
	variables            map[*ptx.Variable]*term.Term
	undefined            *term.Term
	// accesses holds the events whose state space has yet to be worked out from their addresses.
	accesses []*Event
	// volatile holds those of them that are volatile.
	volatile []*Event
}

// Follow traces a kernel. It panics with an *Obstacle where it cannot go on, and with term.ErrTooLarge,
// since both can happen at any depth and end the whole proof.
func (f *Follower) Follow(kernel *ptx.Function) *Trace {
	table := term.NewTable()
	t := &thread{
		Follower: f,
		Trace: &Trace{
			Table:    table,
			Private:  table.Atom("private", privateData),
			Pointers: map[*term.Term]bool{},
			Narrow:   map[*term.Term]bool{},
		},
		variables: map[*ptx.Variable]*term.Term{},
		undefined: table.Atom("undefined", 0),
	}
	for special, name := range specialNames {
		for axis := range 3 {
			t.Specials[special][axis] = table.Index(name, Special(special).Deps(axis))
		}
	}
	t.run(t.prepare(kernel), table.True, nil)
	table.Settle(table.False)
	t.resolveSpaces()
	return t.Trace
}

func (t *thread) prepare(f *ptx.Function) *function {
	prepared, err := prepare(f)
	if errors.Is(err, errTooLarge) || errors.Is(err, errIrreducible) {
		t.stop("%v", err)
	} else if err != nil {
		t.stop("its PTX cannot be read: %v", err)
	}
	return prepared
}

// stop ends the trace at the current instruction.
func (t *thread) stop(format string, args ...any) {
	panic(&Obstacle{What: fmt.Sprintf(format, args...), Position: t.position})
}

func (t *thread) countCopies(n int) {
	t.copies += n
	if t.copies > mostCopies {
		t.stop("%v", errTooLarge)
	}
}

// A path is a thread on its way through a function.
type path struct {
	// when is the condition on which it is taken.
	when *term.Term
	// merged holds the registers that can differ between paths. Nil is one that nothing has written.
	merged []*term.Term
}

// A jump is a path on its way to a block.
type jump struct {
	path
	to int
}

// A frame is one call of a function.
type frame struct {
	*thread
	f *function
	// registers holds those that are the same on every path.
	registers []*term.Term
	// arriving holds the paths that wait at each block.
	arriving [][]path
	// path is the one that is being followed.
	path
}

// run follows a function from its start, and returns the values of its result parameters.
func (t *thread) run(f *function, when *term.Term, arguments []*term.Term) (results []*term.Term) {
	t.calls = append(t.calls, f)
	t.countCopies(f.registerCount() + f.end)
	fr := &frame{
		thread:    t,
		f:         f,
		registers: make([]*term.Term, f.registerCount()),
		arriving:  make([][]path, f.end+1),
		path:      path{when: when, merged: make([]*term.Term, f.merged)},
	}
	for i, value := range arguments {
		*fr.slot(f.parameters[f.Params()[i]]) = value
	}
	fr.arriving[0] = []path{fr.path}
	var returns []path
	for _, j := range fr.followBlocks(f.order, nil) {
		returns = append(returns, j.path)
	}
	if !f.Kernel && len(returns) > 0 {
		fr.path = fr.join(returns)
	}
	if !f.Kernel {
		for _, v := range f.Results() {
			results = append(results, fr.read(f.parameters[v]))
		}
	}
	t.calls = t.calls[:len(t.calls)-1]
	return results
}

// followBlocks follows the blocks of a loop, or with a nil loop of the function. It returns the jumps
// that leave them or repeat the loop.
func (fr *frame) followBlocks(blocks []int, loop *naturalLoop) (leaving []jump) {
	for _, block := range blocks {
		if len(fr.arriving[block]) == 0 {
			continue // It cannot be reached, or belongs to an inner loop that has been followed.
		}
		fr.path = fr.join(fr.arriving[block])
		fr.arriving[block] = nil
		var jumps []jump
		if inner := fr.f.loopOf[block]; inner != loop {
			jumps = fr.followLoop(inner)
		} else {
			jumps = fr.followBlock(block)
		}
		for _, j := range jumps {
			repeats := loop != nil && j.to == loop.header
			switch {
			case j.when == fr.Table.False:
			case repeats || !fr.f.isIn(j.to, loop):
				leaving = append(leaving, j)
			default:
				fr.arriving[j.to] = append(fr.arriving[j.to], j.path)
			}
		}
	}
	return leaving
}

// followBlock executes a block's instructions, and returns where the thread goes next.
func (fr *frame) followBlock(number int) (jumps []jump) {
	block := &fr.f.Blocks[number]
	leave := func(to int, condition *term.Term) {
		fr.countCopies(len(fr.merged))
		taken := path{when: fr.Table.And(fr.when, condition), merged: slices.Clone(fr.merged)}
		jumps = append(jumps, jump{path: taken, to: to})
		fr.when = fr.Table.And(fr.when, fr.Table.Not(condition))
	}
	for i := block.First; i < block.End; i++ {
		in := &fr.f.Instructions[i]
		guard := fr.begin(in)
		switch in.Name {
		case "bra":
			leave(block.Targets[0], guard)
		case "brx":
			index := fr.value(fr.operand(in, 0), 32)
			for n, target := range block.Targets[:max(len(block.Targets)-1, 0)] {
				leave(target, fr.Table.And(guard, fr.Table.Equal(index, fr.Table.Constant(int64(n)))))
			}
			if len(block.Targets) > 0 {
				leave(block.Targets[len(block.Targets)-1], guard)
			}
		case "trap":
			// A trap fails the whole launch, so it does not matter what the thread is taken to do next.
			fr.emit(&Event{Kind: Store, Name: in.Text, Space: ptx.Global, Operands: fr.noAddress()}, guard)
			leave(fr.f.end, guard)
		case "exit", "ret":
			if in.Name == "exit" && !fr.f.Kernel {
				fr.stop("a function that it calls ends the thread")
			}
			leave(fr.f.end, guard)
		default:
			fr.execute(in, guard)
		}
	}
	return append(jumps, jump{path: fr.path, to: number + 1})
}

// begin notes where the thread is, and returns the condition on which an instruction takes effect.
func (fr *frame) begin(in *ptx.Instruction) (guard *term.Term) {
	// The kernel's own line says more than one in a library's header.
	if fr.f.Kernel && in.Position.Line > 0 {
		fr.position = in.Position
	}
	fr.instructions++
	if fr.instructions > mostInstructions {
		fr.stop("%v", errTooLarge)
	}
	if in.Guard.Kind == ptx.NoOperand {
		return fr.Table.True
	}
	return fr.condition(&in.Guard)
}

// join returns the path that several become where they meet. Their conditions exclude each other.
func (fr *frame) join(paths []path) path {
	joined := paths[len(paths)-1]
	for _, p := range slices.Backward(paths[:len(paths)-1]) {
		fr.countCopies(len(p.merged))
		joined.when = fr.Table.Or(p.when, joined.when)
		var cameThisWay *term.Term
		for slot, value := range p.merged {
			switch other := joined.merged[slot]; {
			case value == other || value == nil:
			case other == nil:
				joined.merged[slot] = value
			default:
				if cameThisWay == nil {
					cameThisWay = fr.Table.Within(p.when, joined.when)
				}
				joined.merged[slot] = fr.Table.Select(cameThisWay, value, other)
			}
		}
	}
	return joined
}

// emit adds an event that happens where the thread is and guard holds.
func (fr *frame) emit(e *Event, guard *term.Term) {
	e.When = fr.Table.And(fr.when, guard)
	e.Loop = fr.loop
	e.Time = fr.Table.Tick()
	e.Position = fr.position
	fr.Events = append(fr.Events, e)
}
