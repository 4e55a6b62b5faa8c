package term

import (
	"cmp"
	"iter"
	"slices"
)

// Beyond these sizes a polynomial stays an uninterpreted operation. Indexes are far smaller.
const (
	mostMonomials = 48
	mostFactors   = 8
)

type monomial struct {
	coefficient int64
	term        *Term
}

// A polynomial is a sum in the making, whose monomials may repeat.
type polynomial struct {
	constant  int64
	monomials []monomial
}

// Monomials yields the parts of a sum with their coefficients, without its constant. Any other term
// is its own only part.
func (x *Term) Monomials() iter.Seq2[int64, *Term] {
	return func(yield func(int64, *Term) bool) {
		switch x.Op {
		case Constant:
		case Sum:
			for i, arg := range x.Args {
				if !yield(x.Coefficients[i], arg) {
					return
				}
			}
		default:
			yield(1, x)
		}
	}
}

// Offset returns the constant part of a term.
func (x *Term) Offset() int64 {
	if x.Op == Constant || x.Op == Sum {
		return x.Value
	}
	return 0
}

// Factors returns the factors of a product, or else the term itself.
func (x *Term) Factors() []*Term {
	if x.Op == Product {
		return x.Args
	}
	return []*Term{x}
}

// NonNegative reports whether the term is a [small] sum of things that are never negative.
func (x *Term) NonNegative() bool { return x.nonNegative }

// Subtracts reports whether a term has a negative coefficient or offset.
func (x *Term) Subtracts() bool {
	return x.Offset() < 0 || slices.ContainsFunc(x.Coefficients, func(c int64) bool { return c < 0 })
}

// small reports whether a term's numbers are like those of an index, and not like those of a hash, or of
// a short that has been shifted to the top of its register.
func small(x *Term) bool {
	const largestCoefficient, largestOffset = 1 << 15, 1 << 30
	for c := range x.Monomials() {
		if c > largestCoefficient || c < -largestCoefficient {
			return false
		}
	}
	return x.Op == Constant || x.Offset() <= largestOffset && x.Offset() >= -largestOffset
}

// ofIndexes reports whether a term is a small polynomial in things that are never negative. Its
// coefficients may have either sign.
func ofIndexes(x *Term) bool {
	for _, part := range x.Monomials() {
		if !part.nonNegative {
			return false
		}
	}
	return small(x)
}

func (p *polynomial) add(factor int64, x *Term) {
	p.constant += factor * x.Offset()
	for c, part := range x.Monomials() {
		p.monomials = append(p.monomials, monomial{coefficient: factor * c, term: part})
	}
}

// sum brings a polynomial into normal form.
func (t *Table) sum(p polynomial) *Term {
	slices.SortFunc(p.monomials, func(a, b monomial) int { return cmp.Compare(a.term.id, b.term.id) })
	x := Term{Op: Sum, Value: p.constant, nonNegative: p.constant >= 0}
	for i := 0; i < len(p.monomials); {
		part, coefficient := p.monomials[i].term, int64(0)
		for ; i < len(p.monomials) && p.monomials[i].term == part; i++ {
			coefficient += p.monomials[i].coefficient
		}
		if coefficient != 0 {
			x.Args = append(x.Args, part)
			x.Coefficients = append(x.Coefficients, coefficient)
			x.nonNegative = x.nonNegative && coefficient > 0 && part.nonNegative
		}
	}
	switch {
	case len(x.Args) == 0:
		return t.Constant(x.Value)
	case len(x.Args) == 1 && x.Coefficients[0] == 1 && x.Value == 0:
		return x.Args[0]
	}
	x.nonNegative = x.nonNegative && small(&x)
	return t.intern(x)
}

// Add returns a + b.
func (t *Table) Add(a, b *Term) *Term { return t.addMultiple(a, 1, b) }

// Sub returns a - b.
func (t *Table) Sub(a, b *Term) *Term { return t.addMultiple(a, -1, b) }

// Plus returns x + n.
func (t *Table) Plus(x *Term, n int64) *Term { return t.Add(x, t.Constant(n)) }

// Scale returns factor * x.
func (t *Table) Scale(factor int64, x *Term) *Term { return t.addMultiple(t.Constant(0), factor, x) }

func (t *Table) addMultiple(a *Term, factor int64, b *Term) *Term {
	var p polynomial
	p.add(1, a)
	p.add(factor, b)
	if a.Op == Sum && len(a.Args) >= mostMonomials || b.Op == Sum && len(b.Args) >= mostMonomials {
		return t.Apply("wrapping sum", a, t.Constant(factor), b)
	}
	return t.sum(p)
}

// Mul returns a * b.
func (t *Table) Mul(a, b *Term) *Term {
	var p polynomial
	p.add(a.Offset(), b)
	for ca, partA := range a.Monomials() {
		p.add(ca*b.Offset(), partA)
		for cb, partB := range b.Monomials() {
			factors := slices.Concat(partA.Factors(), partB.Factors())
			if len(factors) > mostFactors || len(p.monomials) > 2*mostMonomials {
				return t.Apply("wrapping product", a, b)
			}
			p.add(ca*cb, t.product(factors))
		}
	}
	return t.sum(p)
}

// NameProduct makes an atom stand for a * b in every product from here on.
func (t *Table) NameProduct(a, b, product *Term) {
	t.products[[2]*Term{a, b}] = product
	t.products[[2]*Term{b, a}] = product
}

func (t *Table) product(factors []*Term) *Term {
	for i, a := range factors {
		for j, b := range factors[:i] {
			if named := t.products[[2]*Term{a, b}]; named != nil {
				factors[j] = named
				return t.product(slices.Delete(factors, i, i+1))
			}
		}
	}
	if len(factors) == 1 {
		return factors[0]
	}
	slices.SortFunc(factors, func(a, b *Term) int { return cmp.Compare(a.id, b.id) })
	mayBeNegative := slices.ContainsFunc(factors, func(x *Term) bool { return !x.nonNegative })
	return t.intern(Term{Op: Product, Args: factors, nonNegative: !mayBeNegative})
}

// Wrap32 reduces a term's numbers to signed 32-bit ones, so that 0xFFFFFFFF and -1 are the same.
func (t *Table) Wrap32(x *Term) *Term {
	if x.Op != Constant && (x.Op != Sum || small(x)) {
		return x
	}
	p := polynomial{constant: int64(int32(x.Offset()))}
	for c, part := range x.Monomials() {
		p.add(int64(int32(c)), part)
	}
	return t.sum(p)
}

// Widen returns a 32-bit term as a 64-bit one.
func (t *Table) Widen(x *Term, signed bool) *Term {
	if x.Op == Constant && !signed {
		return t.Constant(int64(uint32(x.Value)))
	}
	// Without a sign, tid - 1 becomes four billion in the first thread, so its parts must not cancel.
	switch {
	case small(x) && (signed || !x.Subtracts()):
		return x
	case signed:
		return t.Apply("widened with sign", x)
	}
	return t.Apply("widened with zeros", x)
}
