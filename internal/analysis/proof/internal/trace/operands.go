package trace

import (
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// specialNames spells each Special as PTX does.
var specialNames = []string{ThreadIdx: "%tid", BlockDim: "%ntid", BlockIdx: "%ctaid", GridDim: "%nctaid"}

func (fr *frame) slot(register int) **term.Term {
	if slot := fr.f.mergedSlot[register]; slot >= 0 {
		return &fr.merged[slot]
	}
	return &fr.registers[register]
}

func (fr *frame) read(register int) *term.Term {
	if value := *fr.slot(register); value != nil {
		return value
	}
	return fr.undefined
}

func (fr *frame) write(register int, value, guard *term.Term) {
	slot := fr.slot(register)
	if *slot != nil {
		value = fr.Table.Select(guard, value, *slot)
	}
	*slot = value
}

// operand returns one of an instruction's operands, which a damaged instruction may lack.
func (fr *frame) operand(in *ptx.Instruction, i int) *ptx.Operand {
	if i >= len(in.Operands) {
		fr.stop("its %s lacks an operand", in.Text)
	}
	return &in.Operands[i]
}

// destinations returns the parts of a vector or a pair, or else the operand itself.
func destinations(o *ptx.Operand) []ptx.Operand {
	if o.Kind != ptx.Vector && o.Kind != ptx.Pair {
		return []ptx.Operand{*o}
	}
	var all []ptx.Operand
	for i := range o.Elements {
		all = append(all, destinations(&o.Elements[i])...)
	}
	return all
}

// assign writes a value to a destination that is one register, or the sink.
func (fr *frame) assign(o *ptx.Operand, value, guard *term.Term) {
	switch o.Kind {
	case ptx.Register:
		fr.write(int(o.Number), value, guard)
	case ptx.Sink:
	default:
		fr.stop("an instruction writes to something that is no register")
	}
}

// partName tells apart the results of one instruction.
func partName(opcode string, part int) string {
	if part == 0 {
		return opcode
	}
	return fmt.Sprintf("%s[%d]", opcode, part)
}

// condition returns the value of a predicate.
func (fr *frame) condition(o *ptx.Operand) *term.Term { return fr.Table.Condition(fr.value(o, 0)) }

// values returns the values of operands whose widths do not matter.
func (fr *frame) values(operands []ptx.Operand) []*term.Term {
	all := make([]*term.Term, len(operands))
	for i := range operands {
		all[i] = fr.value(&operands[i], 0)
	}
	return all
}

// value returns an operand's value. A literal is read as a signed number of the given width, unless that is 0.
func (fr *frame) value(o *ptx.Operand, bits int) *term.Term {
	t := fr.Table
	switch o.Kind {
	case ptx.Register:
		if o.Negated {
			return t.Not(t.Condition(fr.read(int(o.Number))))
		}
		return fr.read(int(o.Number))
	case ptx.Integer:
		if bits > 0 && bits < 64 {
			return t.Constant(o.Number << (64 - bits) >> (64 - bits))
		}
		return t.Constant(o.Number)
	case ptx.FloatLiteral:
		return t.Apply(FloatLiteral, t.Constant(o.Number))
	case ptx.Special:
		return fr.special(o.Name)
	case ptx.Symbol:
		return t.Plus(fr.addressOf(o), o.Number)
	case ptx.Address:
		if len(o.Elements) == 1 {
			return t.Plus(fr.value(&o.Elements[0], 0), o.Number)
		}
		return t.Plus(t.Apply("texture coordinates", fr.values(o.Elements)...), o.Number)
	case ptx.Vector:
		return t.Apply(Vector, fr.values(o.Elements)...)
	case ptx.Sink:
		return fr.undefined
	}
	fr.stop("an instruction has an operand that is no value")
	return nil
}

func (fr *frame) special(name string) *term.Term {
	vector, axisName, _ := strings.Cut(name, ".")
	special, axis := slices.Index(specialNames, vector), slices.Index([]string{"x", "y", "z"}, axisName)
	switch {
	case special >= 0 && axis >= 0:
		return fr.Specials[special][axis]
	case name == "%laneid":
		return fr.lane()
	case strings.HasPrefix(name, "%lanemask_"):
		return fr.Table.Apply(name, fr.lane())
	}
	return fr.Table.Atom(name, Foreign)
}

// lane returns the thread's lane, which is right wherever blockDim.x is a multiple of the warp's size.
func (fr *frame) lane() *term.Term {
	fr.UsesWarps = true
	return fr.Table.Mask(fr.Specials[ThreadIdx][0], devices.WarpSize-1)
}

// addressOf returns the address of a variable or a function.
func (fr *frame) addressOf(o *ptx.Operand) *term.Term {
	v := o.Variable
	if v == nil {
		return fr.Table.Apply("address of " + o.Name)
	}
	if _, isPassed := fr.f.parameters[v]; isPassed {
		fr.stop("it takes the address of a function's parameter")
	}
	if fr.variables[v] == nil {
		var deps term.Deps
		switch v.Space {
		case ptx.Shared:
			deps = SharedAddress
		case ptx.Local:
			deps = LocalAddress
		}
		fr.variables[v] = fr.Table.Atom(v.Name, deps)
		// Every declaration of dynamic shared memory names the same bytes.
		fr.Pointers[fr.variables[v]] = v.Space != ptx.Shared || !v.External
	}
	return fr.variables[v]
}
