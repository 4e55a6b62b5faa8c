package flow

import (
	"math"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// A Call is what is known where a function calls another.
type Call struct {
	From *image.Function
	// Address is that of the instruction.
	Address uint64
	// Callee is the function's address, beyond any PLT entry, or 0 if Target is not a known number.
	Callee uint64
	Target Value
	Notes  [Notes]Value

	arguments []Value
	// entry is the stack pointer as the callee finds it.
	entry             Value
	returnAddressSize int64
	memory            memory
	guards            *guard
	expressions       expressions
}

// Argument returns the integer argument that comes in the nth register or stack slot.
func (c *Call) Argument(n int) Value {
	if n < len(c.arguments) {
		return c.arguments[n]
	}
	return c.Load(c.entry, c.returnAddressSize+8*int64(n-len(c.arguments)), 8)
}

// Load returns what some bytes at an offset from a pointer hold at the time of the call.
func (c *Call) Load(pointer Value, offset int64, size uint8) Value {
	address := c.expressions.add(pointer, Constant(uint64(offset)))
	if address.node == frame {
		return c.memory.read(c.expressions, int64(address.bits), size)
	}
	return Value{node: &node{expression: expression{form: loaded, a: address, size: size}, memory: c.memory}}
}

// AfterZeroFrom returns the latest function that must have returned 0 for the call to be reached, or 0.
func (c *Call) AfterZeroFrom() (callee uint64) {
	for g := c.guards; g != nil; g = g.before {
		tested := g.test.a.node
		for tested != nil && tested.form == computed && tested.kind == lift.And {
			tested = tested.a.node
		}
		isZero := g.passes && g.test.condition == lift.Equal && g.test.b == Constant(0)
		if isZero && tested != nil && tested.form == result {
			return tested.a.bits
		}
	}
	return 0
}

// call applies a call, or a jump to another function.
func (w *walk) call(b *block, i int, target Value, isTail bool) {
	s, p := w.state, w.processor
	c := &Call{
		From:              w.body.function,
		Address:           w.body.instructions[i].address,
		Target:            target,
		Notes:             [Notes]Value(s.registers[firstNote:]),
		arguments:         make([]Value, len(p.Arguments)),
		entry:             s.registers[p.StackPointer],
		returnAddressSize: p.ReturnAddressSize,
		memory:            s.snapshot(),
		guards:            s.guards,
		expressions:       w.expressions,
	}
	if address, isNumber := target.Number(); isNumber {
		c.Callee = w.image.Target(address)
	}
	if !isTail {
		c.entry = w.add(c.entry, Constant(uint64(-p.ReturnAddressSize)))
	}
	for n, register := range p.Arguments {
		c.arguments[n] = s.registers[register]
	}
	w.visits[b.rank].calls = append(w.visits[b.rank].calls, c)
	w.spend(16)

	before := s.registers
	s.epoch = w.newEpoch()
	w.result = Value{node: &node{expression: expression{form: result, a: Constant(c.Callee)}}}
	second := Value{}
	switch {
	case w.model.Apply(c, Machine{w.run}):
	case w.mayInline(c):
		w.inline(c)
		if w.state == nil {
			return
		}
		w.result, second = w.get(p.Results[0]), w.get(p.Results[1])
	default:
		w.handOver(c)
	}
	w.restore(&before)
	w.set(p.Results[0], w.result)
	w.set(p.Results[1], second)
}

// restore forgets the registers that a callee may change, and gives the others their values from before.
func (r *run) restore(before *[registerCount]Value) {
	s, p := r.state, r.processor
	clear(s.registers[:firstNote])
	s.lowestWrite = math.MaxInt64
	s.newPointers = nil
	s.registers[p.StackPointer] = before[p.StackPointer]
	var vectors []slot
	for _, register := range p.Preserved {
		if register < lift.FirstVector {
			s.registers[register] = before[register]
		} else if v := r.get(register); v != (Value{}) {
			vectors = append(vectors, slot{offset: vectorSpan(register).start, size: 8, value: v})
		}
	}
	r.replace(span{vectorArea, vectorSpan(lift.EndOfRegisters).start}, vectors...)
}

// mostArgumentBytes is how far up the stack a call's arguments are taken to reach.
const mostArgumentBytes = 256

// handOver applies a call of a function that may write, and keep, whatever it can reach.
func (r *run) handOver(c *Call) {
	for _, pointer := range r.pointersPassed(c) {
		r.lose(pointer)
	}
	r.forgetEscaped()
}

// pointersPassed returns the addresses in the frame that may be arguments of a call.
func (r *run) pointersPassed(c *Call) []Value {
	passed := append(slices.Clone(c.arguments), r.get(r.processor.ResultAddress))
	// How many arguments are on the stack does not show. They start at its bottom, so there are none unless
	// that has been written since the last call, as all of them must have been.
	if start := int64(c.entry.bits) + c.returnAddressSize; c.entry.node == frame && r.state.lowestWrite <= start+8 {
		for _, place := range r.state.newPointers {
			first, end := r.state.overlapping(span{max(place.start, start), min(place.end, start+mostArgumentBytes)})
			for _, s := range r.state.slots[first:end] {
				passed = append(passed, s.value)
			}
		}
	}
	return slices.DeleteFunc(passed, func(v Value) bool { return !v.InFrame() })
}
