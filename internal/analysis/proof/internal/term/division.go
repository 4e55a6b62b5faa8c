package term

import "math/bits"

// largestSplit is the largest divisor that is taken into a sum. With a larger one, a shift to the left and
// back would seem to do nothing, where it cuts a number short.
const largestSplit = 1024

// Floor returns x divided by a positive number, rounded down. Multiples of the divisor move out of
// it, which is how (G - 32*w) / 32 becomes G/32 - w.
func (t *Table) Floor(x *Term, divisor int64) *Term {
	if x.Op == Constant {
		remainder := (x.Value%divisor + divisor) % divisor
		return t.Constant((x.Value - remainder) / divisor)
	}
	var whole polynomial
	rest := polynomial{constant: x.Offset()}
	for c, part := range x.Monomials() {
		if c%divisor == 0 && part.nonNegative && divisor <= largestSplit && small(x) {
			whole.add(c/divisor, part)
		} else {
			rest.add(c, part)
		}
	}
	if len(whole.monomials) > 0 {
		return t.Add(t.sum(whole), t.Floor(t.sum(rest), divisor))
	}
	return t.intern(Term{Op: Floor, Value: divisor, Args: []*Term{x}, nonNegative: x.nonNegative})
}

// Divide returns a / b, rounded towards zero.
func (t *Table) Divide(a, b *Term, signed bool) *Term {
	if a.nonNegative && b.Op == Constant && b.Value > 0 {
		return t.Floor(a, b.Value)
	}
	name := "u"
	if signed {
		name = "s"
	}
	return t.intern(Term{Op: Divide, Name: name, Args: []*Term{a, b}})
}

// Sign returns -1 where a 32-bit x is negative, and otherwise 0. Compilers use it to round a signed division.
func (t *Table) Sign(x *Term) *Term {
	const largestCoefficient = 1024 // A larger one may shift a bit of the index into the sign on purpose.
	isIndex := x.nonNegative
	for c := range x.Monomials() {
		isIndex = isIndex && c <= largestCoefficient
	}
	if isIndex {
		return t.Constant(0)
	}
	return t.intern(Term{Op: Sign, Args: []*Term{x}})
}

// Mask returns x & mask.
func (t *Table) Mask(x *Term, mask int64) *Term {
	switch {
	case x.Op == Constant:
		return t.Constant(x.Value & mask)
	case x.isChoiceOfConstants():
		return t.Select(x.Args[0], t.Mask(x.Args[1], mask), t.Mask(x.Args[2], mask))
	case roundsDown(mask) && x.nonNegative:
		return t.Scale(mask&-mask, t.Floor(x, mask&-mask))
	case mask < 0 || mask >= 1<<31:
		return t.intern(Term{Op: Mask, Value: mask, Args: []*Term{x}})
	}
	// Multiples of the next power of two leave the mask's bits as they are.
	period := int64(1) << bits.Len64(uint64(mask))
	p := polynomial{constant: x.Offset() & (period - 1)}
	for c, part := range x.Monomials() {
		if c%period != 0 {
			p.add(c, part)
		}
	}
	if len(p.monomials) == 0 {
		return t.Constant(p.constant & mask)
	}
	return t.intern(Term{Op: Mask, Value: mask, Args: []*Term{t.sum(p)}, nonNegative: mask < largestSplit})
}

// roundsDown reports whether a mask only clears an index's low bits. A compiler also drops the top three
// where the result is about to be shifted up to an address.
func roundsDown(mask int64) bool {
	unit := mask & -mask
	reachesTop := mask+unit == 0 || mask+unit >= 1<<29 && isPowerOfTwo(mask+unit)
	return unit > 1 && unit <= largestSplit && reachesTop
}

// Remainder returns a % b. name is the instruction's.
func (t *Table) Remainder(name string, a, b *Term) *Term {
	if a.nonNegative && b.Op == Constant && isPowerOfTwo(b.Value) {
		return t.Mask(a, b.Value-1)
	}
	return t.Apply(name, a, b)
}

// BitOr returns a | b. Compilers write 4*i + 1 that way.
func (t *Table) BitOr(a, b *Term) *Term {
	if a.Op == Constant {
		a, b = b, a
	}
	if b.Op == Constant && b.Value >= 0 && b.Value < 1<<30 {
		lowBits := int64(1)<<bits.Len64(uint64(b.Value)) - 1
		if low := t.Mask(a, lowBits); low.Op == Constant && low.Value&b.Value == 0 {
			return t.Add(a, b)
		}
	}
	return t.Apply(bitOr, a, b)
}

const bitOr = "bitwise or"

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }
