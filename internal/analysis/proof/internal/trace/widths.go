package trace

import (
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// conversion handles a cvt between integers of 32 and 64 bits. It returns nil for any other.
func (fr *frame) conversion(in *ptx.Instruction, x *term.Term) *term.Term {
	if len(in.Types) != 2 || !in.Types[0].IsInteger() {
		return nil
	}
	to, from := in.Types[0], in.Types[1]
	switch {
	case isFlag(x):
		return x
	case to.Bits < 32 || from.Bits < 32:
		return nil
	case to.Bits == 32 && from.Bits == 64:
		return fr.Table.Wrap32(fr.markData(x, "low half"))
	case to.Bits == 64 && from.Bits == 32:
		return fr.widen(fr.Table.Wrap32(x), from.Kind == ptx.Signed)
	}
	return x
}

// widen returns a 32-bit value as a 64-bit one.
func (fr *frame) widen(x *term.Term, signed bool) *term.Term {
	name := "zero-extended"
	if signed {
		name = "sign-extended"
	}
	wide := fr.Table.Widen(fr.markData(x, name), signed)
	for _, part := range wide.Monomials() {
		fr.Narrow[part] = !fr.Pointers[part]
	}
	return wide
}

// markData wraps the parts of a value that are computed from the launch and are no indexes. An index is taken
// to be the same at every width. A hash of one is not, and must not cancel against its own lower half.
func (fr *frame) markData(x *term.Term, name string) *term.Term {
	t := fr.Table
	marked := x
	for c, part := range x.Monomials() {
		if !fr.isIndex(part, deepestChoice) {
			marked = t.Add(t.Sub(marked, t.Scale(c, part)), t.Scale(c, t.Apply(name, part)))
		}
	}
	return marked
}

// isIndex reports whether a term is of a kind that index arithmetic gives, or else has nothing from the launch
// in it that could be lost. What a load depends on is judged at the load.
func (fr *frame) isIndex(x *term.Term, depth int) bool {
	isOther := func(part *term.Term) bool { return depth == 0 || !fr.isIndex(part, depth-1) }
	switch {
	case x.Op == term.Constant:
		return x.Value >= 0
	case x.Deps == 0 || x.NonNegative() || x.Op == term.Atom || x.Op == term.Carried || x.Op == term.Divide:
		return true
	case x.Op == term.Select:
		return !slices.ContainsFunc(x.Args[1:], isOther)
	case x.Op == term.Product:
		return !slices.ContainsFunc(x.Args, func(factor *term.Term) bool {
			return isOther(factor) || fr.Pointers[factor] && !fr.Narrow[factor]
		})
	case x.IsRead():
		return true
	case x.Op == term.Apply && !strings.HasPrefix(x.Name, "max.") && !strings.HasPrefix(x.Name, "min."):
		return false
	}
	return x.Op != term.Sign && !slices.ContainsFunc(x.Args, isOther)
}

// isFlag reports whether a value is a bool, which is the same at every width.
func isFlag(x *term.Term) bool {
	if x.Op == term.Select {
		return x.Args[1].Op == term.Constant && x.Args[2].Op == term.Constant && isFlag(x.Args[1]) && isFlag(x.Args[2])
	}
	return x.Op == term.Constant && (x.Value == 0 || x.Value == 1)
}

// fits24Bits reports whether a factor keeps its value in mul24. That of the grid does if NarrowGrid is heeded,
// which this sets.
func (fr *frame) fits24Bits(x *term.Term) bool {
	if x == fr.Specials[BlockIdx][0] || x == fr.Specials[GridDim][0] {
		fr.NarrowGrid = true
	}
	isSpecial := x.Op == term.Atom && x.NonNegative()
	return isSpecial || x.Op == term.Constant && x.Value >= 0 && x.Value < 1<<23
}

// mask returns x & bits. __umul24 cuts a factor to 24 bits that way.
func (fr *frame) mask(x *term.Term, bits int64) *term.Term {
	if bits == 1<<24-1 && fr.fits24Bits(x) {
		return x
	}
	return fr.Table.Mask(x, bits)
}

// cutsShort reports whether dividing by a power of two would undo a shift to the left, which may have pushed
// bits out. __mul24 cuts a factor to 24 bits that way.
func (fr *frame) cutsShort(x *term.Term, power int64) bool {
	if x.Op != term.Sum || slices.ContainsFunc(x.Coefficients, func(c int64) bool { return c%power != 0 }) {
		return false
	}
	return len(x.Args) > 1 || x.Coefficients[0] > 1<<8 || !fr.fits24Bits(x.Args[0])
}
