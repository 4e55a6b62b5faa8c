package lift

import "math/bits"

// laneSize returns the bytes of a lane in the instructions that give it in two bits.
func (a *arm64) laneSize() int { return 1 << a.field(23, 22) }

// shuffle puts into result what an instruction that rearranges lanes gives.
func (a *arm64) shuffle() bool {
	sources := [2]vector{neon(a.rn()), neon(a.rm())}
	size := a.laneSize()
	lanes := a.vectorBytes() / size
	switch {
	case a.matches(0xBF208C00, 0x0E000800) && a.field(13, 12) != 0:
		a.permute(size, lanes)
	case a.matches(0xBFE09C00, 0x2E000000): // ext by a multiple of 4 bytes
		lanes = a.vectorBytes() / 4
		for i := range lanes {
			from := i + a.field(14, 13)
			a.pick(i, 4, sources[from/lanes%2], from%lanes)
		}
	case a.matches(0xBF3FFC00, 0x0E200800): // rev64
		for i := range lanes {
			a.pick(i, size, sources[0], i^(8/size-1))
		}
	case a.matches(0xFF3FFC00, 0x0E212800): // xtn
		for i := range lanes {
			a.pick(i, size, sources[0], 2*i)
		}
	default:
		return false
	}
	return true
}

// permute puts into result what uzp, trn or zip gives.
func (a *arm64) permute(size, lanes int) {
	const unzip, transpose, zip = 0b01, 0b10, 0b11
	sources := [2]vector{neon(a.rn()), neon(a.rm())}
	second := a.field(14, 14) // It is 1 for uzp2, trn2 and zip2.
	for i := range lanes {
		switch a.field(13, 12) {
		case unzip:
			from := 2*i + second
			a.pick(i, size, sources[from/lanes], from%lanes)
		case transpose:
			a.pick(i, size, sources[i%2], i&^1+second)
		case zip:
			a.pick(i, size, sources[i%2], (second*lanes+i)/2)
		}
	}
}

// laneArithmetic puts into result what an instruction that computes with integer lanes gives.
func (a *arm64) laneArithmetic() bool {
	left := neon(a.rn())
	right := neon(a.rm())
	bytes := a.vectorBytes()
	switch {
	case a.matches(0xBFE0FC00, 0x0EA01C00) && a.rn() == a.rm(): // mov
		a.copyVector(result, left, bytes)
	case a.matches(0xBFE0FC00, 0x0EA01C00):
		a.combine(Or, left, right, 8, bytes)
	case a.matches(0xBFE0FC00, 0x0E201C00):
		a.combine(And, left, right, 8, bytes)
	case a.matches(0xBFE0FC00, 0x2E201C00):
		a.combine(Xor, left, right, 8, bytes)
	case a.matches(0xBFE0FC00, 0x0E601C00): // bic
		a.clearBits(left, right, bytes)
	case a.matches(0xBFA0FC00, 0x0EA08400): // These three only for lanes of 4 and 8 bytes.
		a.combine(Add, left, right, a.laneSize(), bytes)
	case a.matches(0xBFA0FC00, 0x2EA08400):
		a.combine(Subtract, left, right, a.laneSize(), bytes)
	case a.matches(0xBFA0FC00, 0x0EA09C00):
		a.combine(Multiply, left, right, a.laneSize(), bytes)
	case a.matches(0xBFE0F400, 0x0EA06400): // smax, smin
		a.extremes(SignExtend, !a.bit(11), left, right, bytes)
	case a.matches(0xBFE0F400, 0x2EA06400): // umax, umin
		a.extremes(ZeroExtend, !a.bit(11), left, right, bytes)
	case a.matches(0xBFFFFC00, 0x0EA0B800): // abs
		a.magnitudes(left, bytes)
	case a.matches(0x9F800400, 0x0F000400) && a.field(22, 21) != 0:
		return a.shiftByImmediate()
	default:
		return false
	}
	return true
}

// shiftByImmediate puts into result what shl, sshr or ushr gives for lanes of 4 or 8 bytes.
func (a *arm64) shiftByImmediate() bool {
	const right, left = 0b00000, 0b01010
	size := 1 << (bits.Len(uint(a.field(22, 19))) - 1)
	encoded := a.field(22, 16)
	unsigned := a.bit(29)
	from := neon(a.rn())
	switch operation := a.field(15, 11); {
	case operation == right && unsigned:
		a.shiftLanes(ShiftRight, from, 16*size-encoded, size, a.vectorBytes())
	case operation == right:
		a.shiftLanes(ShiftRightSigned, from, 16*size-encoded, size, a.vectorBytes())
	case operation == left && !unsigned:
		a.shiftLanes(ShiftLeft, from, encoded-8*size, size, a.vectorBytes())
	default:
		return false
	}
	return true
}
