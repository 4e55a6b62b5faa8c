package profile

import (
	"cmp"
	"math/bits"

	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// An integer is the content of a register in a trace. A predicate is 0 or 1. The zero integer is unknown.
type integer struct {
	n       int64
	isKnown bool
}

func known(n int64) integer { return integer{n: n, isKnown: true} }

func truth(holds bool) integer {
	if holds {
		return known(1)
	}
	return known(0)
}

// as returns the integer as an instruction of some type reads or writes it.
func (v integer) as(t ptx.Type) integer {
	unused := 64 - t.Bits
	switch {
	case !v.isKnown:
		return v
	case t.Kind == ptx.Predicate:
		return known(v.n & 1)
	case !t.IsInteger() || unused < 0:
		return integer{}
	case t.Kind == ptx.Signed:
		return known(v.n << unused >> unused)
	}
	return known(int64(uint64(v.n) << unused >> unused))
}

// compute returns the result of the integer instructions that indexes and counters are made of. Any other is unknown.
func compute(in *ptx.Instruction, sources [3]integer) integer {
	t := in.Type()
	a, b, c := sources[0].as(t), sources[1].as(t), sources[2]
	switch in.Name {
	case "mov", "cvta":
		return a
	case "cvt":
		if len(in.Types) == 2 {
			return a.as(in.Types[0])
		}
	case "neg":
		return integer{n: -a.n, isKnown: a.isKnown}.as(t)
	case "not":
		return integer{n: ^a.n, isKnown: a.isKnown}.as(t)
	case "selp":
		if c == known(0) {
			return b
		} else if c.isKnown {
			return a
		}
	}
	if !a.isKnown || !b.isKnown {
		return integer{}
	}
	switch in.Name {
	case "setp":
		return compare(in, a.n, b.n)
	case "mul":
		return multiply(in, a.n, b.n)
	case "mad":
		if product := multiply(in, a.n, b.n); product.isKnown && c.isKnown {
			return known(product.n + c.n)
		}
	}
	return combineIntegers(in.Name, a.n, b.n).as(t)
}

func combineIntegers(operation string, a, b int64) integer {
	switch {
	case operation == "add":
		return known(a + b)
	case operation == "sub":
		return known(a - b)
	case operation == "and":
		return known(a & b)
	case operation == "or":
		return known(a | b)
	case operation == "xor":
		return known(a ^ b)
	case operation == "min":
		return known(min(a, b))
	case operation == "max":
		return known(max(a, b))
	case operation == "div" && b != 0:
		return known(a / b)
	case operation == "rem" && b != 0:
		return known(a % b)
	case operation == "shl" && b >= 0:
		return known(a << b)
	case operation == "shr" && b >= 0:
		return known(a >> b)
	}
	return integer{}
}

// multiply leaves it to the next instruction to cut the product to its width.
func multiply(in *ptx.Instruction, a, b int64) integer {
	switch t := in.Type(); {
	case !in.Has("hi"):
		return known(a * b)
	case t.Bits < 64:
		return known(a * b >> t.Bits)
	case t.Kind == ptx.Unsigned:
		high, _ := bits.Mul64(uint64(a), uint64(b))
		return known(int64(high))
	}
	return integer{}
}

func compare(setp *ptx.Instruction, a, b int64) integer {
	order := cmp.Compare(a, b)
	if setp.Type().Kind != ptx.Signed {
		order = cmp.Compare(uint64(a), uint64(b))
	}
	switch {
	case len(setp.Operands) > 3: // The result is combined with another predicate.
	case setp.Has("eq"):
		return truth(order == 0)
	case setp.Has("ne"):
		return truth(order != 0)
	case setp.Has("lt"), setp.Has("lo"):
		return truth(order < 0)
	case setp.Has("le"), setp.Has("ls"):
		return truth(order <= 0)
	case setp.Has("gt"), setp.Has("hi"):
		return truth(order > 0)
	case setp.Has("ge"), setp.Has("hs"):
		return truth(order >= 0)
	}
	return integer{}
}
