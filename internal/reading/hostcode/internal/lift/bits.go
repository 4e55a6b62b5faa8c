package lift

// This file builds from simple operations the arithmetic that both processors have.

// extract sets to to the width bits of from that start at the given bit.
func (b *builder) extract(to, from Register, bit, width int) {
	if bit > 0 {
		b.apply(ShiftRight, to, from, constant(int64(bit)))
		from = to
	}
	switch {
	case bit+width == 64:
		b.move(to, in(from))
	case width == 8 || width == 16 || width == 32:
		b.extend(ZeroExtend, to, in(from), width/8)
	default:
		b.apply(And, to, from, constant(ones(width)))
	}
}

// insert replaces the width bits of to that start at the given bit with the low bits of from.
func (b *builder) insert(to Register, from value, bit, width int) {
	if width == 64 {
		b.move(to, from)
		return
	}
	field := constant(from.constant & ones(width) << bit)
	if from.register != None {
		b.extract(tempScratch, from.register, 0, width)
		b.shiftLeft(tempScratch, bit)
		field = in(tempScratch)
	}
	b.apply(And, to, to, constant(^(ones(width) << bit)))
	b.apply(Or, to, to, field)
}

func (b *builder) shiftLeft(r Register, bits int) {
	if bits > 0 {
		b.apply(ShiftLeft, r, r, constant(int64(bits)))
	}
}

// shift shifts the low size bytes of from. Only the low size bytes of the result count.
// It uses tempScratch, which the count must not be.
func (b *builder) shift(kind Kind, to, from Register, count value, size int) {
	if kind != ShiftLeft {
		from = b.extended(extensionFor(kind), tempScratch, in(from), size)
	}
	b.apply(kind, to, from, count)
}

// extensionFor says how the narrow operands of a kind of operation are widened.
func extensionFor(kind Kind) Kind {
	if kind == ShiftRightSigned || kind == DivideSigned {
		return SignExtend
	}
	return ZeroExtend
}

// funnel shifts the pair high:low, each of size bytes, right by fewer bits than one of them has.
// With the same register twice it is a rotation. Only the low size bytes of the result count.
func (b *builder) funnel(to, high, low Register, bits, size int) {
	if bits == 0 {
		b.move(to, in(low))
		return
	}
	b.extract(tempScratch, low, bits, 8*size-bits)
	b.apply(ShiftLeft, to, high, constant(int64(8*size-bits)))
	b.apply(Or, to, to, in(tempScratch))
}

// multiplyHigh sets tempResult to the upper half of a 128-bit product, with which compilers divide by a constant.
// The extension says whether the factors have a sign. It uses the extra temporaries.
func (b *builder) multiplyHigh(extension Kind, left, right Register) {
	const sum, middle, factor = tempResult, tempExtra1, tempExtra2
	upper := ShiftRight
	if extension == SignExtend {
		upper = ShiftRightSigned
	}
	half := constant(32)

	// This is long multiplication with digits of 32 bits.
	b.extend(ZeroExtend, factor, in(right), 4)
	b.extend(ZeroExtend, tempExtra3, in(left), 4)
	b.apply(Multiply, middle, tempExtra3, in(factor))
	b.apply(ShiftRight, middle, middle, half)
	b.apply(upper, sum, left, half)
	b.apply(Multiply, factor, factor, in(sum))
	b.apply(Add, middle, middle, in(factor))

	b.apply(upper, factor, right, half)
	b.apply(Multiply, sum, sum, in(factor))
	b.apply(Multiply, factor, factor, in(tempExtra3))
	b.extend(ZeroExtend, tempExtra3, in(middle), 4)
	b.apply(Add, factor, factor, in(tempExtra3))

	b.apply(upper, middle, middle, half)
	b.apply(upper, factor, factor, half)
	b.apply(Add, sum, sum, in(middle))
	b.apply(Add, sum, sum, in(factor))
}
