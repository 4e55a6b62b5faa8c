package flow

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// execute applies a block's instructions, and sets the state on each of the edges from it that may be taken.
func (w *walk) execute(b *block, outputs []*state) {
	for i := b.first; i < b.end && w.state != nil; i++ {
		ops := w.body.opsOf(i)
		w.spend(len(ops))
		for n := range ops {
			if op := &ops[n]; op.Kind < lift.Jump {
				w.apply(op)
			} else {
				w.transfer(b, i, op, outputs)
			}
		}
		if w.state != nil && len(ops) > 1 {
			clear(w.state.registers[lift.FirstTemporary:lift.FirstVector])
		}
	}
	if b.next != nil {
		outputs[len(outputs)-1] = w.state
	}
}

// operand returns an operation's B.
func (r *run) operand(op *lift.Op) Value {
	if op.B == lift.None {
		return Constant(uint64(op.Immediate))
	}
	return r.get(op.B)
}

// apply applies an operation that does not jump.
func (r *run) apply(op *lift.Op) {
	registers := &r.state.registers
	address := func() Value {
		if op.A == lift.None {
			return Constant(uint64(op.Immediate))
		}
		return r.add(r.get(op.A), Constant(uint64(op.Immediate)))
	}
	switch op.Kind {
	case lift.Move:
		r.set(op.To, r.operand(op))
	case lift.ZeroExtend:
		v := r.get(op.A)
		if op.Size < 8 {
			v = r.lose(v)
		}
		r.set(op.To, r.low(v, op.Size))
	case lift.SignExtend:
		r.set(op.To, r.compute(op.Kind, r.lose(r.get(op.A)), Constant(0), op.Size))
	case lift.Forget:
		r.lose(r.get(op.A))
		r.lose(r.get(op.B))
		r.set(op.To, Value{})
	case lift.Select:
		r.set(op.To, r.choose(r.get(op.If), r.get(op.A), r.operand(op)))
	case lift.Load:
		r.set(op.To, r.load(address(), op.Size))
	case lift.Store:
		r.store(address(), op.Size, r.get(op.B))
	case lift.ForgetMemory:
		size := int64(op.Size)
		if most, isKnown := r.get(op.B).Number(); size == 0 && isKnown && most < 1<<31 {
			size = int64(most)
		}
		r.forget(address(), size)
	case lift.Synchronize:
		r.forgetEscaped()
	case lift.Compare:
		registers[comparedA] = r.identify(r.get(op.A))
		registers[comparedB] = r.identify(r.operand(op))
		registers[comparedSize] = Constant(uint64(op.Size))
	case lift.ForgetFlags:
		clear(registers[comparedA : comparedSize+1])
		if op.Size != 0 {
			registers[comparedA], registers[comparedB] = r.identify(r.get(op.A)), Constant(0)
			registers[comparedSize] = Constant(uint64(op.Size) | zeroAndSignOnly)
		}
	case lift.Test:
		v := partly(0, ^uint64(1))
		size, isKnown := registers[comparedSize].Number()
		asksZeroOrSign := op.Condition&^1 == lift.Equal || op.Condition&^1 == lift.Negative
		if isKnown && (size&zeroAndSignOnly == 0 || asksZeroOrSign) {
			v = r.test(op.Condition, r.identify(registers[comparedA]), r.identify(registers[comparedB]), uint8(size))
		}
		r.set(op.To, v)
	default:
		r.set(op.To, r.arithmetic(op))
	}
}

// zeroAndSignOnly marks the size of a comparison whose other flags are not known.
const zeroAndSignOnly = 1 << 8

// realigned is how far a frame that is aligned or grown at run time is taken to move. The exact distance is not
// known, and does not matter as long as the two parts do not seem to overlap.
const realigned = 1 << 24

func (r *run) arithmetic(op *lift.Op) Value {
	a, b := r.get(op.A), r.operand(op)
	isAlignment := op.Kind == lift.And && b.isNumber() && int64(b.bits) < 0
	isAllocation := op.Kind == lift.Subtract && !b.isNumber() && !b.InFrame()
	switch {
	case op.To == r.processor.StackPointer && a.node == frame && (isAlignment || isAllocation):
		return atFrame((int64(a.bits) - realigned) &^ 0xfff)
	case op.Kind != lift.Add && op.Kind != lift.Subtract:
		a, b = r.lose(a), r.lose(b)
	}
	return r.compute(op.Kind, a, b, op.Size)
}

// transfer applies an operation that ends an instruction. It leaves the state nil unless the next one follows.
func (w *walk) transfer(b *block, i int, op *lift.Op, outputs []*state) {
	switch op.Kind {
	case lift.Call:
		w.call(b, i, w.operand(op), false)
	case lift.Branch:
		taken, notTaken := w.split(w.get(op.If))
		w.state = taken
		if taken != nil {
			w.jump(b, i, w.operand(op), outputs)
		}
		w.state = notTaken
	case lift.Jump:
		w.jump(b, i, w.operand(op), outputs)
		w.state = nil
	case lift.Return:
		w.visits[b.rank].returned = w.state
		w.state = nil
	default:
		w.state = nil
	}
}

// split returns the states in which a value is not 0, and in which it is. One that cannot be is nil.
func (r *run) split(condition Value) (nonZero, zero *state) {
	if isNonZero, isKnown := condition.isNonZero(); isKnown && isNonZero {
		return r.state, nil
	} else if isKnown {
		return nil, r.state
	}
	test, passes := r.asTest(condition)
	nonZero, zero = r.state.clone(), r.state
	nonZero.guards = &guard{test: test, passes: passes, before: zero.guards, depth: zero.guards.length() + 1}
	zero.guards = &guard{test: test, passes: !passes, before: zero.guards, depth: zero.guards.length() + 1}
	return nonZero, zero
}

// jump goes to a block of the function, to the cases of a switch, or to another function as a tail call.
func (w *walk) jump(b *block, i int, target Value, outputs []*state) {
	if _, isDirect := jumpTarget(w.body.ending(i)); isDirect && len(b.targets) == 1 {
		outputs[0] = w.state
		return
	}
	for _, index := range w.casesOf(target) {
		if !slices.Contains(w.body.switchTargets[i], index) {
			w.body.switchTargets[i] = append(w.body.switchTargets[i], index)
			w.foundTargets = true
		}
	}
	if len(w.body.switchTargets[i]) == 0 {
		w.call(b, i, target, true)
		w.visits[b.rank].returned = w.state
		return
	}
	before := w.state
	for n, next := range b.targets {
		w.state = before.clone()
		address := Constant(w.body.instructions[next.first].address)
		outputs[n], _ = w.split(w.test(lift.Equal, w.identify(target), address, 8))
	}
}
