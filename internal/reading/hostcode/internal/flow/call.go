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

// A Machine lets a [Model] make the changes of a call.
type Machine struct{ run *run }

// Store writes to the bytes at an offset from a pointer.
func (m Machine) Store(pointer Value, offset int64, size uint8, v Value) {
	m.run.store(m.run.add(pointer, Constant(uint64(offset))), size, v)
}

// Forget makes the bytes at a pointer unknown. A size of 0 is unknown too.
func (m Machine) Forget(pointer Value, size int64) { m.run.forget(pointer, size) }

// Share is Forget for bytes that may also be written later, through a copy of the pointer.
func (m Machine) Share(pointer Value, size int64) {
	if pointer.node != frame || size == 0 {
		m.run.lose(pointer)
	} else {
		grow(&m.run.state.escaped, span{int64(pointer.bits), int64(pointer.bits) + size})
	}
	m.run.forget(pointer, size)
}

// ForgetShared makes all memory unknown whose address has been handed out.
func (m Machine) ForgetShared() { m.run.forgetEscaped() }

// ShareFrame is Share for the whole frame.
func (m Machine) ShareFrame() { m.Share(atFrame(bottomOfFrame), 0) }

// SetNotes replaces the values that the model carries along.
func (m Machine) SetNotes(notes [Notes]Value) { copy(m.run.state.registers[firstNote:], notes[:]) }

// Return ends the call with a result. Without it, the result is unknown.
func (m Machine) Return(v Value) { m.run.result = v }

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
	for _, argument := range c.arguments {
		r.lose(argument)
	}
	r.lose(r.get(r.processor.ResultAddress))
	// How many arguments are on the stack does not show. They start at its bottom, so there are none unless
	// that has been written since the last call, as all of them must have been.
	if start := int64(c.entry.bits) + c.returnAddressSize; c.entry.node == frame && r.state.lowestWrite <= start+8 {
		for _, place := range r.state.newPointers {
			r.losePointersIn(span{max(place.start, start), min(place.end, start+mostArgumentBytes)})
		}
	}
	r.forgetEscaped()
}

// Callees are followed in place if they are this small and this near. Those that are given an address in the
// frame are worth more, since the frame would otherwise be lost.
const (
	largestInlined, largestInlinedForFrame = 192, 4096
	// Once a function has used up its steps for that, it is only such as dim3's constructor.
	largestInlinedLate = 96
	deepestInline      = 4
)

func (r *run) mayInline(c *Call) bool {
	f := r.image.FunctionAt(c.Callee)
	if f == nil || f.Start != c.Callee || r.inlineDepth == 0 || c.entry.node != frame || r.state.foreign {
		return false
	}
	limit := uint64(largestInlined)
	if slices.ContainsFunc(c.arguments, Value.InFrame) || r.get(r.processor.ResultAddress).InFrame() {
		limit = largestInlinedForFrame
	}
	if r.steps > r.effort.InlineSteps {
		limit = min(limit, largestInlinedLate)
	}
	return f.End-f.Start <= limit && !slices.ContainsFunc(r.Callees(f), r.model.Knows)
}

// inline follows a callee in place. It leaves the state nil if that does not return.
func (r *run) inline(c *Call) {
	f := r.image.FunctionAt(c.Callee)
	b := r.bodies[f]
	if b == nil {
		b = r.newBody(f)
		r.cached += len(b.instructions)
	}
	delete(r.bodies, f) // A recursive call must not change the graph that is being walked.
	top := int64(c.entry.bits)
	r.state.registers[r.processor.StackPointer] = c.entry
	r.inlineDepth--
	r.frameTops = append(r.frameTops, top)
	r.state = r.walk(b, r.state).returned()
	r.frameTops = r.frameTops[:len(r.frameTops)-1]
	r.inlineDepth++
	r.bodies[f] = b
	if r.state == nil {
		return
	}
	r.replace(span{vectorSpan(lift.EndOfRegisters).start, top})
	r.state.escaped = slices.DeleteFunc(slices.Clone(r.state.escaped), func(s span) bool { return s.end <= top })
}
