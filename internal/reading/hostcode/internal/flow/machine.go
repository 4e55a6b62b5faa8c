package flow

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

// Mark makes some bytes at an offset from a pointer an unknown with marks, which [Way.TestedMarks] looks for.
func (m Machine) Mark(pointer Value, offset int64, size uint8, marks Marks) {
	m.Store(pointer, offset, size, Value{node: &node{expression: expression{form: result}, marks: marks}})
}

// ForgetArguments is Forget, of an unknown size, for every argument of a call.
func (m Machine) ForgetArguments(c *Call) {
	for _, pointer := range m.run.pointersPassed(c) {
		m.run.forget(pointer, 0)
	}
	m.run.forgetEscaped()
}

// ForgetEscaped makes all memory unknown whose address has been handed out.
func (m Machine) ForgetEscaped() { m.run.forgetEscaped() }

// ShareFrame is Share for the whole frame.
func (m Machine) ShareFrame() { m.Share(atFrame(bottomOfFrame), 0) }

// SetNotes replaces the values that the model carries along.
func (m Machine) SetNotes(notes [Notes]Value) { copy(m.run.state.registers[firstNote:], notes[:]) }

// Return ends the call with a result. Without it, the result is unknown.
func (m Machine) Return(v Value) { m.run.result = v }
