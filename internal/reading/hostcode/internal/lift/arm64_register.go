package lift

// withRegisters lifts the integer instructions whose operands are all registers.
func (a *arm64) withRegisters() {
	to := target(a.rd())
	switch {
	case a.matches(0x1F000000, 0x0A000000): // and, bic, orr, orn, eor, eon
		right := a.shiftedOperand()
		if a.bit(21) {
			a.apply(Xor, tempRight, a.hold(right, tempRight), constant(-1))
			right = in(tempRight)
		}
		a.logical(to, right)
	case a.matches(0x1F200000, 0x0B000000):
		a.addOrSubtract(to, a.left(), a.shiftedOperand())
	case a.matches(0x1FE00000, 0x0B200000):
		a.addOrSubtract(a.targetOrStack(a.bit(29)), Register(a.rn()), a.extendedOperand(a.field(12, 10)))
	case a.matches(0x1FE0FC00, 0x1A000000):
		a.withCarry(to)
	case a.matches(0x3FE00410, 0x3A400000):
		a.conditionalCompare()
	case a.matches(0x3FE00800, 0x1A800000):
		a.conditionalSelect(to)
	case a.matches(0x7FE00000, 0x1AC00000):
		a.twoSources(to)
	case a.matches(0xFFFF0000, 0xDAC10000) && to == x30: // The signing of the return address.
	case a.matches(0x7FE00000, 0x5AC00000): // rbit, rev, clz, and the signing of pointers
		a.forget(to, source(a.rd()).register, source(a.rn()).register)
		a.set(to, in(to))
	case a.matches(0x7F000000, 0x1B000000):
		a.multiply(to)
	default: // rmif, setf, subps and what is newer
		a.forgetResult(to)
		a.only(ForgetFlags)
	}
}

func (a *arm64) forgetResult(to Register) {
	a.forget(to, source(a.rn()).register, source(a.rm()).register)
}

var arm64Shifts = [...]Kind{ShiftLeft, ShiftRight, ShiftRightSigned}

// shiftedOperand returns the second source, shifted or rotated by a constant.
func (a *arm64) shiftedOperand() value {
	right := source(a.rm())
	count := a.field(15, 10) % (8 * a.size())
	if count == 0 || right.register == None {
		return right
	}
	if how := a.field(23, 22); how < len(arm64Shifts) {
		a.shift(arm64Shifts[how], tempRight, right.register, constant(int64(count)), a.size())
	} else {
		a.funnel(tempRight, right.register, right.register, count, a.size())
	}
	return in(tempRight)
}

// extendedOperand returns the second source, extended as the instruction says and then shifted left.
func (a *arm64) extendedOperand(shift int) value {
	extension := ZeroExtend
	if a.bit(15) {
		extension = SignExtend
	}
	right := a.extended(extension, tempRight, source(a.rm()), 1<<a.field(14, 13))
	if shift == 0 {
		return in(right)
	}
	a.apply(ShiftLeft, tempRight, right, constant(int64(shift)))
	return in(tempRight)
}

// withCarry lifts adc and sbc.
func (a *arm64) withCarry(to Register) {
	kind := Add
	carry := AboveOrEqual
	if a.bit(30) {
		kind = Subtract
		carry = Below
	}
	a.test(tempExtra1, carry)
	a.apply(kind, to, a.left(), source(a.rm()))
	a.compute(kind, to, to, in(tempExtra1))
	if a.bit(29) {
		a.flagsOfResult(to, a.size())
	}
}

// operandsFor returns operands whose comparison gives the flags N, Z, C and V, if there are any.
func operandsFor(flags int) (left, right int64, ok bool) {
	switch flags {
	case 0b0000:
		return 0, -1, true
	case 0b0010:
		return 1, 0, true
	case 0b0110:
		return 0, 0, true
	case 0b1000:
		return 0, 1, true
	case 0b1010:
		return -1, 0, true
	}
	return 0, 0, false
}

// conditionalCompare lifts ccmp and ccmn, which compare if a condition holds and otherwise set given flags.
func (a *arm64) conditionalCompare() {
	const onlyZero = 0b0100
	flags := a.field(3, 0)
	right := source(a.rm())
	if a.bit(11) {
		right = constant(int64(a.rm()))
	}
	kind := Add
	switch {
	case a.bit(30):
		kind = Subtract
	case right.constant != 0:
		kind = Subtract
		right = constant(-right.constant)
	}
	a.holds(tempExtra1, a.field(15, 12))
	otherLeft, otherRight, ok := operandsFor(flags)
	switch {
	case ok && kind == Subtract:
		a.choose(tempLeft, tempExtra1, a.left(), constant(otherLeft))
		a.choose(tempRight, tempExtra1, a.hold(right, tempRight), constant(otherRight))
		a.compare(tempLeft, in(tempRight), a.size())
	case ok || flags == onlyZero:
		a.apply(kind, tempResult, a.left(), right)
		a.choose(tempResult, tempExtra1, tempResult, constant(otherLeft-otherRight))
		a.flagsOfResult(tempResult, a.size())
	default:
		a.only(ForgetFlags)
	}
}

// conditionalSelect lifts csel, csinc, csinv and csneg, and so cset.
func (a *arm64) conditionalSelect(to Register) {
	inverts := a.bit(30)
	increments := a.bit(10)
	code := a.field(15, 12)
	isSet := increments && !inverts && a.rn() == zeroRegister && a.rm() == zeroRegister
	if isSet && code < len(arm64Conditions) {
		a.holds(to, code^1)
		return
	}
	otherwise := source(a.rm())
	if inverts {
		a.apply(Xor, tempRight, a.hold(otherwise, tempRight), constant(-1))
		otherwise = in(tempRight)
	}
	if increments {
		a.apply(Add, tempRight, a.hold(otherwise, tempRight), constant(1))
		otherwise = in(tempRight)
	}
	a.holds(tempExtra1, code)
	a.choose(to, tempExtra1, a.left(), otherwise)
	a.set(to, in(to))
}

// twoSources lifts the divisions and the shifts by a register.
func (a *arm64) twoSources(to Register) {
	const insertRandomTag = 0b000100
	size := a.size()
	switch operation := a.field(15, 10); operation {
	case 0b000010, 0b000011:
		kind := [...]Kind{Divide, DivideSigned}[operation&1]
		left := a.extended(extensionFor(kind), tempLeft, source(a.rn()), size)
		a.compute(kind, to, left, in(a.extended(extensionFor(kind), tempRight, source(a.rm()), size)))
	case 0b001000, 0b001001, 0b001010:
		a.apply(And, tempRight, a.hold(source(a.rm()), tempRight), constant(int64(8*size-1)))
		a.shift(arm64Shifts[operation&3], to, a.left(), in(tempRight), size)
		a.set(to, in(to))
	case insertRandomTag:
		a.forget(Register(a.rd()), Register(a.rn()), None)
	default:
		a.forgetResult(to)
	}
}

// multiply lifts madd and msub, their long forms, smulh and umulh.
func (a *arm64) multiply(to Register) {
	extension := SignExtend
	if a.bit(23) {
		extension = ZeroExtend
	}
	factorSize := 8
	switch a.field(22, 21) {
	case 0b01:
		factorSize = 4
	case 0b10:
		a.multiplyHigh(extension, a.left(), a.hold(source(a.rm()), tempRight))
		a.move(to, in(tempResult))
		return
	case 0b11:
		a.lose(source(a.ra()).register, None)
		a.forgetResult(to)
		return
	}
	left := a.extended(extension, tempLeft, source(a.rn()), factorSize)
	right := a.extended(extension, tempRight, source(a.rm()), factorSize)
	kind := Add
	if a.bit(15) {
		kind = Subtract
	}
	if kind == Add && a.ra() == zeroRegister {
		a.compute(Multiply, to, left, in(right))
		return
	}
	a.apply(Multiply, tempRight, left, in(right))
	a.compute(kind, to, a.hold(source(a.ra()), tempLeft), in(tempRight))
}
