package lift

import "math/bits"

// neon returns a vector register. The numbers wrap around, as they do in a list of registers.
func neon(number int) vector {
	low := lowerHalf(number % 32)
	return vector{parts: [4]Register{low, low + 1, None, None}}
}

// vectorBytes returns how much of its registers a vector instruction uses. It clears the rest of its target.
func (a *arm64) vectorBytes() int { return 8 << a.field(30, 30) }

func (a *arm64) fillVector(v vector, with value) {
	a.fill(v, 0, a.vectorBytes(), with)
	a.fill(v, a.vectorBytes(), 16, constant(0))
}

func (a *arm64) writeResult(bytes int) {
	a.copyVector(neon(a.rd()), result, bytes)
	a.fill(neon(a.rd()), bytes, 16, constant(0))
}

// writeScalar sets the target to the low size bytes of a value.
func (a *arm64) writeScalar(from value, size int) {
	a.extend(ZeroExtend, lowerHalf(a.rd()), from, size)
	a.move(lowerHalf(a.rd())+1, constant(0))
}

// vector lifts the floating-point and NEON instructions that do not touch memory.
func (a *arm64) vector() {
	switch {
	case a.matches(0x5F000000, 0x1E000000):
		a.floatingPoint()
	case a.matches(0x9FE08400, 0x0E000400):
		a.copyLane()
	case a.matches(0xFFE0FC00, 0x5E000400): // mov from a lane to a scalar
		index, size := a.namedLane()
		a.writeScalar(in(a.lane(tempLeft, neon(a.rn()), index, size)), 8)
	case a.matches(0x9FF80C00, 0x0F000400):
		a.vectorImmediate()
	case a.shuffle() || a.laneArithmetic():
		a.writeResult(a.vectorBytes())
	default:
		a.forgetVectorResult()
	}
}

// forgetVectorResult lifts any instruction that reads vectors and writes one.
func (a *arm64) forgetVectorResult() {
	a.loseVector(neon(a.rn()), 16)
	a.loseVector(neon(a.rm()), 16)
	if a.matches(0xBF208C00, 0x0E000000) { // tbl and tbx read a list of registers.
		for i := range a.field(14, 13) {
			a.loseVector(neon(a.rn()+1+i), 16)
		}
	}
	if a.matches(0xFF808000, 0xCE000000) { // eor3 and bcax have a third source.
		a.loseVector(neon(a.ra()), 16)
	}
	a.forgetRange(lowerHalf(a.rd()), lowerHalf(a.rd())+2)
}

// floatingPoint lifts the scalar instructions, of which compilers use the moves for integers too.
func (a *arm64) floatingPoint() {
	size := [...]int{4, 8, 8, 2}[a.field(23, 22)]
	switch {
	case !a.bit(21) || a.field(15, 10) == 0:
		a.convert(size)
	case a.field(13, 10) == 0b1000 || a.field(11, 10) == 0b01: // fcmp, fccmp
		a.only(ForgetFlags)
	case a.field(20, 10) == 0b10000: // fmov
		a.writeScalar(in(lowerHalf(a.rn())), size)
	case a.field(12, 10) == 0b100 && size > 2: // fmov of an immediate
		a.writeScalar(constant(floatImmediate(a.field(20, 13), size)), size)
	case a.field(11, 10) == 0b11: // fcsel
		a.holds(tempExtra1, a.field(15, 12))
		a.choose(tempResult, tempExtra1, lowerHalf(a.rn()), in(lowerHalf(a.rm())))
		a.writeScalar(in(tempResult), size)
	default:
		a.forget(tempResult, lowerHalf(a.rn()), lowerHalf(a.rm()))
		a.writeScalar(in(tempResult), 8)
	}
}

// convert lifts the moves and conversions between general and floating-point registers.
func (a *arm64) convert(size int) {
	const fromSigned, fromUnsigned, moveToGeneral, moveFromGeneral = 0b010, 0b011, 0b110, 0b111
	const lowerPart, upperPart = 0b00, 0b01
	operation := a.field(18, 16)
	part := a.field(20, 19)
	switch {
	case operation == moveFromGeneral && part == lowerPart:
		a.writeScalar(source(a.rn()), size)
	case operation == moveFromGeneral:
		a.move(lowerHalf(a.rd())+1, source(a.rn()))
	case operation == moveToGeneral && part <= upperPart:
		a.extend(ZeroExtend, target(a.rd()), in(lowerHalf(a.rn())+Register(part)), size)
	case operation == fromSigned || operation == fromUnsigned:
		a.forget(tempResult, source(a.rn()).register, None)
		a.writeScalar(in(tempResult), 8)
	default:
		to := target(a.rd())
		a.forget(to, lowerHalf(a.rn()), None)
		a.set(to, in(to))
		if operation == moveToGeneral { // fjcvtzs
			a.only(ForgetFlags)
		}
	}
}

// floatImmediate expands the 8 bits of an fmov to a float or a double.
func floatImmediate(encoded, size int) int64 {
	exponentBits := 8
	if size == 8 {
		exponentBits = 11
	}
	// The low 7 bits are a signed offset from the exponent of 2.0, and 4 bits of the fraction.
	magnitude := int64(1)<<(exponentBits+3) + signed(int64(encoded), 7)
	return int64(encoded>>7)<<(8*size-1) | magnitude<<(8*size-exponentBits-5)
}

// namedLane returns the lane that a copy names. The lowest set bit of the field is its size.
func (a *arm64) namedLane() (index, size int) {
	sizeBits := min(bits.TrailingZeros(uint(a.rm())), 3)
	return a.rm() >> (sizeBits + 1), 1 << sizeBits
}

// copyLane lifts dup, ins, smov and umov.
func (a *arm64) copyLane() {
	index, size := a.namedLane()
	to := neon(a.rd())
	from := neon(a.rn())
	operation := a.field(14, 11)
	if a.bit(29) { // ins from a lane
		a.setLane(to, index, size, in(a.lane(tempLeft, from, operation/size, size)))
		return
	}
	switch operation {
	case 0b0000: // dup from a lane
		a.repeat(in(a.lane(tempLeft, from, index, size)), size)
		a.fillVector(to, in(tempResult))
	case 0b0001: // dup from a general register
		a.repeat(source(a.rn()), size)
		a.fillVector(to, in(tempResult))
	case 0b0011: // ins from a general register
		a.setLane(to, index, size, source(a.rn()))
	case 0b0101: // smov
		a.extend(SignExtend, tempLeft, in(a.lane(tempLeft, from, index, size)), size)
		a.extend(ZeroExtend, target(a.rd()), in(tempLeft), a.vectorBytes()/2)
	case 0b0111: // umov
		a.move(target(a.rd()), in(a.lane(tempLeft, from, index, size)))
	default:
		a.only(Stop)
	}
}

// vectorImmediate lifts movi, mvni and fmov, and orr and bic with an immediate.
func (a *arm64) vectorImmediate() {
	const firstWithOnes, firstUnshifted = 0b1100, 0b1110
	mode := a.field(15, 12)
	pattern := a.expandedImmediate()
	inverts := a.bit(29) && mode < firstUnshifted
	if inverts {
		pattern = ^pattern
	}
	to := neon(a.rd())
	if mode >= firstWithOnes || mode&1 == 0 {
		a.fillVector(to, constant(pattern))
		return
	}
	kind := Or
	if inverts {
		kind = And
	}
	for i := range a.vectorBytes() / 8 {
		a.apply(kind, to.parts[i], to.parts[i], constant(pattern))
	}
	a.fill(to, a.vectorBytes(), 16, constant(0))
}

// expandedImmediate returns the 8 bytes that the immediate of a vector instruction stands for.
func (a *arm64) expandedImmediate() int64 {
	const everyByte, everyTwoBytes, everyFourBytes = 0x0101010101010101, 0x0001000100010001, 0x0000000100000001
	encoded := a.field(18, 16)<<5 | a.field(9, 5)
	n := int64(encoded)
	switch mode := a.field(15, 12); {
	case mode < 0b1000:
		return n << (mode / 2 * 8) * everyFourBytes
	case mode < 0b1100:
		return n << (mode / 2 % 2 * 8) * everyTwoBytes
	case mode < 0b1110:
		shift := 8 << (mode & 1)
		return (n<<shift | ones(shift)) * everyFourBytes
	case mode == 0b1111 && a.bit(29):
		return floatImmediate(encoded, 8)
	case mode == 0b1111:
		return floatImmediate(encoded, 4) * everyFourBytes
	case !a.bit(29):
		return n * everyByte
	}
	var mask int64 // Each bit stands for a byte.
	for i := range 8 {
		mask |= n >> i & 1 * 0xFF << (8 * i)
	}
	return mask
}
