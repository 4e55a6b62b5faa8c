package lift

import "math/bits"

// withImmediate lifts the integer instructions that have an immediate operand.
func (a *arm64) withImmediate() {
	switch a.field(25, 23) {
	case 0b000, 0b001: // adr, adrp
		const pageBits = 12
		offset := a.signedField(23, 5)<<2 | int64(a.field(30, 29))
		address := a.address + offset
		if a.bit(31) {
			address = (a.address>>pageBits + offset) << pageBits
		}
		a.move(target(a.rd()), constant(address))
	case 0b010:
		immediate := int64(a.field(21, 10)) << (12 * a.field(22, 22))
		a.addOrSubtract(a.targetOrStack(a.bit(29)), Register(a.rn()), constant(immediate))
	case 0b011: // addg, smax and their like
		a.forget(a.targetOrStack(a.bit(22)), Register(a.rn()), None)
	case 0b100:
		mask, ok := a.bitmask()
		if !ok {
			a.only(Stop)
			return
		}
		a.logical(a.targetOrStack(a.field(30, 29) == andSettingFlags), constant(mask))
	case 0b101:
		a.moveWide()
	case 0b110:
		a.bitField()
	case 0b111: // extr, ror
		to := target(a.rd())
		a.funnel(to, a.left(), a.hold(source(a.rm()), tempRight), a.field(15, 10)%(8*a.size()), a.size())
		a.set(to, in(to))
	}
}

// targetOrStack returns the target of an instruction that can write sp unless it sets the flags.
func (a *arm64) targetOrStack(setsFlags bool) Register {
	if setsFlags {
		return target(a.rd())
	}
	return Register(a.rd())
}

// addOrSubtract lifts add, sub, cmp and cmn, whatever form the right operand has.
func (a *arm64) addOrSubtract(to, left Register, right value) {
	kind := Add
	if a.bit(30) {
		kind = Subtract
	}
	setsFlags := a.bit(29)
	compared := false
	switch {
	case setsFlags && kind == Subtract:
		a.compare(left, right, a.size())
		compared = true
	case setsFlags && right.register == None && right.constant != 0:
		// Adding a constant gives the flags of subtracting its negation, except for 0.
		a.compare(left, constant(-right.constant), a.size())
		compared = true
	}
	switch {
	case compared && a.rd() == zeroRegister:
	case right == constant(0):
		a.set(to, in(left))
	default:
		a.compute(kind, to, left, right)
	}
	if setsFlags && !compared {
		a.flagsOfResult(to, a.size())
	}
}

const andSettingFlags = 0b11

// logical lifts and, orr, eor and ands, whatever form the right operand has.
func (a *arm64) logical(to Register, right value) {
	operation := a.field(30, 29)
	kind := [...]Kind{And, Or, Xor, And}[operation]
	if kind == Or && a.rn() == zeroRegister { // mov
		a.set(to, right)
		return
	}
	a.compute(kind, to, a.left(), right)
	if operation == andSettingFlags {
		a.flagsOfResult(to, a.size()) // It clears the carry, which a comparison with 0 sets.
	}
}

// bitmask decodes a logical immediate: a run of ones that is rotated within an element, which is then repeated.
func (a *arm64) bitmask() (int64, bool) {
	length := a.field(15, 10)
	element := 1 << bits.Len(uint(a.field(22, 22)<<6|^length&63)) >> 1
	if element < 2 || element > 8*a.size() || length%element == element-1 {
		return 0, false
	}
	mask := uint64(ones(length%element + 1))
	for width := element; width < 64; width *= 2 {
		mask |= mask << width
	}
	return int64(bits.RotateLeft64(mask, -a.field(21, 16))), true
}

// moveWide lifts movn, movz and movk.
func (a *arm64) moveWide() {
	to := target(a.rd())
	immediate := int64(a.field(20, 5))
	shift := 16 * a.field(22, 21)
	switch operation := a.field(30, 29); {
	case operation == 0b01 || shift >= 8*a.size():
		a.only(Stop)
	case a.rd() == zeroRegister:
	case operation == 0b00:
		a.set(to, constant(^(immediate << shift)))
	case operation == 0b10:
		a.set(to, constant(immediate<<shift))
	default:
		a.insert(to, constant(immediate), shift, 16)
		a.set(to, in(to))
	}
}

// bitField lifts sbfm, bfm and ubfm, which are also the shifts by a constant and the extensions.
func (a *arm64) bitField() {
	const withSign, inserts, unallocated = 0b00, 0b01, 0b11
	operation := a.field(30, 29)
	rotation := a.field(21, 16)
	top := a.field(15, 10)
	registerBits := 8 * a.size()
	if operation == unallocated || max(rotation, top) >= registerBits {
		a.only(Stop)
		return
	}
	if a.rd() == zeroRegister {
		return
	}

	// The bits from bottom to top of the source go to the bits from position on of the target.
	bottom := rotation
	position := 0
	if top < rotation {
		bottom = 0
		position = registerBits - rotation
	}
	width := top - bottom + 1
	to := Register(a.rd())
	from := a.left()
	switch {
	case operation == inserts:
		a.extract(tempRight, from, bottom, 64-bottom)
		a.insert(to, in(tempRight), position, width)
	case position > 0 && position+width == registerBits: // lsl
		a.apply(ShiftLeft, to, from, constant(int64(position)))
	case operation == withSign:
		a.extractSigned(to, from, bottom, width)
		a.shiftLeft(to, position)
	default:
		a.extract(to, from, bottom, width)
		a.shiftLeft(to, position)
		return
	}
	a.set(to, in(to))
}

// extractSigned is extract for a field with a sign.
func (a *arm64) extractSigned(to, from Register, bit, width int) {
	switch end := bit + width; end {
	case 8, 16, 32, 64:
		a.extend(SignExtend, to, in(from), end/8)
		if bit > 0 {
			a.apply(ShiftRightSigned, to, to, constant(int64(bit)))
		}
	default:
		a.apply(ShiftLeft, to, from, constant(int64(64-end)))
		a.apply(ShiftRightSigned, to, to, constant(int64(64-width)))
	}
}
