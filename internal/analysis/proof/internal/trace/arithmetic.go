package trace

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// interpret returns the result of a pure instruction whose meaning the proof needs: integer arithmetic of
// 32 and 64 bits, comparisons, and moves. It returns nil for any other, which stays uninterpreted.
func (fr *frame) interpret(in *ptx.Instruction) *term.Term {
	kind := in.Type()
	source := func(i int) *term.Term { return fr.value(fr.operand(in, i), kind.Bits) }
	switch {
	case kind.Kind == ptx.Predicate:
		return fr.logic(in)
	case in.Name == "selp":
		return fr.Table.Select(fr.condition(fr.operand(in, 3)), source(1), source(2))
	case in.Name == "mov" && (kind.Bits >= 32 || fr.operand(in, 1).Kind != ptx.Special):
		return source(1)
	case in.Name == "cvta":
		return fr.convertAddress(in, source(1))
	case !kind.IsInteger() || in.Has("sat") || in.Has("hi") || in.Has("relu"):
		return nil
	case in.Name == "setp":
		return fr.comparison(in, source(1), source(2))
	case in.Name == "cvt":
		return fr.conversion(in, source(1))
	case in.Name == "and" && source(2).Op == term.Constant && (kind.Bits >= 32 || source(2).Value >= 0):
		return fr.mask(source(1), source(2).Value)
	case kind.Bits != 32 && kind.Bits != 64:
		return nil
	}
	result := fr.arithmetic(in, source)
	if result != nil && kind.Bits == 32 && !in.Has("wide") {
		return fr.Table.Wrap32(result)
	}
	return result
}

func (fr *frame) arithmetic(in *ptx.Instruction, source func(int) *term.Term) *term.Term {
	t, signed := fr.Table, in.Type().Kind == ptx.Signed
	switch in.Name {
	case "add":
		return t.Add(source(1), source(2))
	case "sub":
		return t.Sub(source(1), source(2))
	case "neg":
		return t.Scale(-1, source(1))
	case "not":
		return t.Sub(t.Constant(-1), source(1))
	case "mul", "mul24":
		return fr.product(in, source(1), source(2))
	case "mad", "mad24":
		addend := source(3)
		if in.Has("wide") {
			addend = fr.value(fr.operand(in, 3), 64)
		}
		return t.Add(fr.product(in, source(1), source(2)), addend)
	case "div":
		quotient := t.Divide(source(1), source(2), signed)
		if quotient.Op == term.Divide && !signed && !slices.Contains(fr.Divisions, quotient) {
			fr.Divisions = append(fr.Divisions, quotient)
		}
		return quotient
	case "rem":
		return t.Remainder(in.Text, source(1), source(2))
	case "or":
		return t.BitOr(source(1), source(2))
	case "bfe":
		// For sm_5x, __mul24 cuts a factor to 24 bits that way.
		if source(2) == t.Constant(0) && source(3) == t.Constant(24) && fr.fits24Bits(source(1)) {
			return source(1)
		}
	case "shl", "shr":
		return fr.shift(in, source(1), source(2))
	}
	return nil
}

func (fr *frame) product(in *ptx.Instruction, a, b *term.Term) *term.Term {
	t, signed := fr.Table, in.Type().Kind == ptx.Signed
	switch {
	case in.Has("wide"):
		return t.Mul(fr.widen(a, signed), fr.widen(b, signed))
	case in.Name == "mul" || in.Name == "mad":
		return t.Mul(a, b)
	case fr.fits24Bits(a) && fr.fits24Bits(b):
		return t.Mul(a, b)
	}
	return t.Apply(Mul24, a, b, t.Constant(int64(in.Type().Kind)))
}

func (fr *frame) shift(in *ptx.Instruction, x, count *term.Term) *term.Term {
	t, kind := fr.Table, in.Type()
	if count.Op != term.Constant || count.Value < 0 || count.Value > min(int64(kind.Bits)-1, 62) {
		if in.Name == "shl" {
			return t.Mul(x, t.Apply(in.Text, t.Constant(1), count))
		}
		return nil
	}
	power := int64(1) << count.Value
	switch {
	case in.Name == "shl":
		return t.Scale(power, x)
	case kind.Kind == ptx.Signed && kind.Bits == 32 && count.Value == 31:
		return t.Sign(x)
	case power > 1 && fr.cutsShort(x, power):
		return nil
	case kind.Kind == ptx.Signed:
		return t.Floor(x, power)
	}
	return t.Divide(x, t.Constant(power), false)
}

// convertAddress takes an address to be the same in its own space and in the generic one. One that is made
// from a plain number is marked, so that it does not pass for global.
func (fr *frame) convertAddress(in *ptx.Instruction, address *term.Term) *term.Term {
	space := map[ptx.Space]term.Deps{ptx.Shared: SharedAddress, ptx.Local: LocalAddress}[in.Space]
	if space != 0 && !in.Has("to") && address.Deps&space == 0 {
		return fr.Table.Apply(in.Text, address, fr.Table.Atom("window", space))
	}
	return address
}

// comparison handles a setp on integers that combines its result with no other predicate.
func (fr *frame) comparison(in *ptx.Instruction, a, b *term.Term) *term.Term {
	t := fr.Table
	if len(in.Operands) != 3 || len(in.Modifiers) == 0 {
		return nil
	}
	less := t.LessUnsigned
	if in.Type().Kind == ptx.Signed {
		less = t.Less
	}
	switch in.Modifiers[0] {
	case "eq":
		return t.Equal(a, b)
	case "ne":
		return t.Not(t.Equal(a, b))
	case "lt", "lo":
		return less(a, b)
	case "ge", "hs":
		return t.Not(less(a, b))
	case "gt":
		return less(b, a)
	case "le", "ls":
		return t.Not(less(b, a))
	}
	return nil
}

func (fr *frame) logic(in *ptx.Instruction) *term.Term {
	t := fr.Table
	source := func(i int) *term.Term { return fr.condition(fr.operand(in, i)) }
	switch in.Name {
	case "mov":
		return source(1)
	case "not":
		return t.Not(source(1))
	case "and":
		return t.And(source(1), source(2))
	case "or":
		return t.Or(source(1), source(2))
	case "xor":
		return t.Select(source(1), t.Not(source(2)), source(2))
	}
	return nil
}
