package trace

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// noAddress returns the operands of an effect that is on no memory.
func (fr *frame) noAddress() []*term.Term { return []*term.Term{fr.Table.Constant(0)} }

// access adds the event of an instruction whose operands start with an address.
func (fr *frame) access(kind Kind, in *ptx.Instruction, operands []ptx.Operand, guard *term.Term) *Event {
	if len(operands) == 0 || operands[0].Kind != ptx.Address {
		fr.stop("its %s lacks an address", in.Text)
	}
	if in.Has("async") || in.Has("bulk") || in.Has("mmio") {
		fr.stop("it uses the instruction %s, which the proof does not model", in.Text)
	}
	if in.Has("cta") || in.Has("cluster") || in.Has("shared::cluster") {
		fr.stop("it uses %s, whose scope is a block or a cluster", in.Text)
	}
	if in.Has("relaxed") || in.Has("acquire") || in.Has("release") {
		kind = Atomic
	}
	e := &Event{
		Kind:     kind,
		Name:     in.Text,
		Space:    in.Space,
		Operands: fr.values(operands),
		Type:     in.Type(),
		Bytes:    int64(in.Type().Bits / 8 * in.Lanes),
		ReadOnly: in.Has("nc") || in.Space == ptx.Const,
		Adds:     in.Has("add") && len(operands) == 2 && in.Lanes == 1,
	}
	fr.emit(e, guard)
	fr.accesses = append(fr.accesses, e)
	if in.Has("volatile") {
		fr.volatile = append(fr.volatile, e)
	}
	return e
}

func (fr *frame) load(in *ptx.Instruction, guard *term.Term) {
	address := fr.operand(in, 1)
	if in.Space == ptx.Param {
		fr.loadParameter(in, address, guard)
		return
	}
	e := fr.access(Load, in, in.Operands[1:], guard)
	// Where a generic address points is known only at the end, so any may be in local memory if there is some.
	private := fr.Table.Constant(0)
	if e.Kind == Atomic || in.Space == ptx.Local || in.Space == ptx.Generic && fr.hasLocalMemory() {
		private = fr.private()
	}
	fr.deliver(e, in, guard, e.Operands[0], private)
}

// hasLocalMemory reports whether any function on the call stack has a variable in local memory.
func (fr *frame) hasLocalMemory() bool {
	return slices.ContainsFunc(fr.calls, func(f *function) bool { return f.hasLocals })
}

func (fr *frame) store(in *ptx.Instruction, guard *term.Term) {
	if in.Space == ptx.Param {
		fr.storeParameter(in, guard)
		return
	}
	fr.access(Store, in, in.Operands, guard)
}

func (fr *frame) atomic(in *ptx.Instruction, guard *term.Term) {
	if in.Name != "atom" {
		fr.access(Atomic, in, in.Operands, guard)
		return
	}
	fr.operand(in, 1)
	e := fr.access(Atomic, in, in.Operands[1:], guard)
	fr.deliver(e, in, guard, e.Operands[0], fr.private())
}

// resolveSpaces works out where each generic address points, now that the values of loops are complete.
func (t *thread) resolveSpaces() {
	localEscapes := false
	for _, e := range t.accesses {
		t.position = e.Position
		for _, stored := range e.Operands[1:] {
			if stored.Deps&SharedAddress != 0 {
				t.stop("it stores a pointer to shared memory")
			}
			localEscapes = localEscapes || stored.Deps&LocalAddress != 0
		}
	}
	for _, e := range t.accesses {
		if e.Space != ptx.Generic {
			continue
		}
		t.position = e.Position
		address := e.Operands[0]
		switch {
		case pointsInto(address, SharedAddress):
			e.Space = ptx.Shared
		case pointsInto(address, LocalAddress):
			e.Space = ptx.Local
		case address.Deps&SharedAddress != 0:
			t.stop("one of its pointers may or may not point into shared memory")
		default:
			e.Space = ptx.Global
			e.MayBeLocal = localEscapes || address.Deps&LocalAddress != 0
		}
	}
	for _, e := range t.volatile {
		if e.Space == ptx.Global {
			t.position = e.Position
			t.stop("it has a volatile access to global memory, so its threads may pass data to each other")
		}
	}
}

// pointsInto reports whether an address is sure to be a variable of one space plus an offset.
func pointsInto(address *term.Term, space term.Deps) bool {
	bases := 0
	for c, part := range address.Monomials() {
		if part.Deps&space == 0 {
			continue
		}
		isBase := part.Op == term.Atom || part.ClosedForm != nil && pointsInto(part.ClosedForm, space)
		if c != 1 || !isBase {
			return false
		}
		bases++
	}
	return bases == 1
}

// A parameter of a call is followed as a chain of stores, the latest first.
const storedInParameter = "stored in a parameter"

func (fr *frame) parameterAt(address *ptx.Operand) (register int, offset int64, isPassed bool) {
	if address.Kind != ptx.Address || len(address.Elements) != 1 {
		return 0, 0, false
	}
	register, isPassed = fr.f.parameters[address.Elements[0].Variable]
	return register, address.Number + address.Elements[0].Number, isPassed
}

func (fr *frame) storeParameter(in *ptx.Instruction, guard *term.Term) {
	t := fr.Table
	register, offset, isPassed := fr.parameterAt(fr.operand(in, 0))
	if !isPassed {
		fr.stop("it writes to a parameter through a pointer")
	}
	size := int64(in.Type().Bits / 8)
	chain := fr.read(register)
	for i, o := range destinations(fr.operand(in, 1)) {
		value := fr.value(&o, in.Type().Bits)
		chain = t.Apply(storedInParameter, chain, t.Constant(offset+int64(i)*size), t.Constant(size), value)
	}
	fr.write(register, chain, guard)
}

func (fr *frame) loadParameter(in *ptx.Instruction, address *ptx.Operand, guard *term.Term) {
	t, kind := fr.Table, in.Type()
	size := int64(kind.Bits / 8)
	register, offset, isPassed := fr.parameterAt(address)
	// A narrow load extends its value by its sign or by zeros, and a wider one is just bytes.
	name := fmt.Sprint("parameter of ", size, " bytes")
	if size < 4 {
		name = in.Text
	}
	for i, o := range destinations(fr.operand(in, 0)) {
		var value *term.Term
		if isPassed {
			value = fr.storedAt(fr.read(register), offset+int64(i)*size, size, name, deepestChoice)
		} else {
			value = t.Apply(name, t.Plus(fr.value(address, 0), int64(i)*size))
			fr.Pointers[value] = size == 8
		}
		fr.assign(&o, value, guard)
	}
}

// deepestChoice bounds how many branches between stores to one parameter are taken apart.
const deepestChoice = 6

// storedAt returns what a chain of stores has left in some bytes of a parameter.
func (fr *frame) storedAt(chain *term.Term, offset, size int64, name string, depth int) *term.Term {
	t := fr.Table
	for chain.Op == term.Apply && chain.Name == storedInParameter {
		t.Spend(1)
		at, stored := chain.Args[1].Value, chain.Args[2].Value
		if at == offset && stored >= size && (stored == size && size >= 4 || isFlag(chain.Args[3])) {
			return chain.Args[3]
		}
		if at < offset+size && offset < at+stored {
			break
		}
		chain = chain.Args[0]
	}
	if chain.Op == term.Select && depth > 0 {
		return t.Select(chain.Args[0],
			fr.storedAt(chain.Args[1], offset, size, name, depth-1),
			fr.storedAt(chain.Args[2], offset, size, name, depth-1))
	}
	return t.Apply(name, chain, t.Constant(offset))
}
