package lift

// The eight instructions that share their encodings, in the order of their opcodes.
const (
	x86Add = iota
	x86Or
	x86AddWithCarry
	x86SubtractWithBorrow
	x86And
	x86Subtract
	x86Xor
	x86Compare
)

// oneByteArithmetic lifts the arithmetic of the one-byte opcode map.
func (x *x86) oneByteArithmetic() bool {
	size := x.byteOrOperandSize()
	if x.opcode < 0x40 {
		x.arithmeticRow(int(x.opcode>>3), size)
		return true
	}
	switch x.opcode {
	case 0x80, 0x81, 0x83:
		x.arithmetic(x.extension, x.rmOperand(size), constant(x.immediate), size)
	case 0x84, 0x85:
		x.testBits(x.readRM(size), in(x.read(tempLeft, x.regOperand(size), size)), size)
	case 0xA8, 0xA9:
		x.testBits(rax, constant(x.immediate), size)
	case 0x69, 0x6B:
		x.multiply(constant(x.immediate), size)
	case 0xC0, 0xC1:
		x.shiftOrRotate(constant(x.immediate), size)
	case 0xD0, 0xD1:
		x.shiftOrRotate(constant(1), size)
	case 0xD2, 0xD3:
		x.shiftOrRotate(in(rcx), size)
	case 0xF6, 0xF7:
		x.unary(size)
	case 0xFE, 0xFF: // inc, dec
		if x.extension > 1 {
			return false
		}
		x.arithmetic(x86Add, x.rmOperand(size), constant(int64(1-2*x.extension)), size)
	default:
		return false
	}
	return true
}

// arithmeticRow lifts the six encodings that an instruction has among the first 64 opcodes.
func (x *x86) arithmeticRow(operation, size int) {
	if x.opcode&4 != 0 {
		x.arithmetic(operation, place{register: rax}, constant(x.immediate), size)
		return
	}
	to := x.rmOperand(size)
	from := x.regOperand(size)
	if x.opcode&2 != 0 {
		to, from = from, to
	}
	cancels := operation == x86Xor || operation == x86Subtract || operation == x86SubtractWithBorrow
	if to == from && cancels {
		// The result does not depend on the register, whose value is often unknown.
		if operation != x86SubtractWithBorrow {
			x.setWithFlags(to, 0, size)
			return
		}
		x.test(tempResult, Below)
		x.apply(Multiply, tempResult, tempResult, constant(-1))
		x.flagsOfResult(tempResult, size)
		x.write(to, in(tempResult), size)
		return
	}
	x.arithmetic(operation, to, in(x.read(tempRight, from, size)), size)
}

// setWithFlags lifts a logical instruction whose result is a constant.
func (x *x86) setWithFlags(to place, n int64, size int) {
	x.write(to, constant(n), size)
	x.compare(x.hold(constant(n), tempResult), constant(0), size)
}

func (x *x86) arithmetic(operation int, to place, right value, size int) {
	// With -Os, these are the short ways to set 0 and -1.
	if operation == x86And && right == constant(0) || operation == x86Or && right == constant(-1) {
		x.setWithFlags(to, right.constant, size)
		return
	}
	left := x.read(tempLeft, to, size)
	if operation == x86Compare || operation == x86Subtract {
		x.compare(left, right, size)
	}
	if operation == x86Compare {
		return
	}
	kind := [...]Kind{Add, Or, Add, Subtract, And, Subtract, Xor}[operation]
	target := to.target(size)
	x.apply(kind, target, left, right)
	if operation == x86AddWithCarry || operation == x86SubtractWithBorrow {
		x.test(tempScratch, Below)
		x.apply(kind, target, target, in(tempScratch))
	}
	x.write(to, in(target), size)
	switch operation {
	case x86And, x86Or, x86Xor: // They clear carry and overflow, as a comparison with 0 does.
		x.compare(target, constant(0), size)
	case x86Add, x86AddWithCarry, x86SubtractWithBorrow:
		x.flagsOfResult(target, size)
	}
}

// testBits lifts test.
func (x *x86) testBits(left Register, right value, size int) {
	if right.register != left {
		x.apply(And, tempResult, left, right)
		left = tempResult
	}
	x.compare(left, constant(0), size)
}

// multiply lifts reg = r/m * factor.
func (x *x86) multiply(factor value, size int) {
	to := x.regOperand(size)
	x.apply(Multiply, to.target(size), x.readRM(size), factor)
	x.write(to, in(to.target(size)), size)
	x.only(ForgetFlags)
}

// shiftCount reduces a count as the processor does.
func (x *x86) shiftCount(count value, size int) value {
	mask := int64(max(8*size, 32) - 1)
	if count.register == None {
		return constant(count.constant & mask)
	}
	x.apply(And, tempExtra1, count.register, constant(mask))
	return in(tempExtra1)
}

func (x *x86) shiftOrRotate(count value, size int) {
	const rotateLeft, rotateRight, firstShift = 0, 1, 4
	to := x.rmOperand(size)
	from := x.read(tempLeft, to, size)
	count = x.shiftCount(count, size)
	fixed := count.register == None
	bits := 8 * size
	switch {
	case x.extension >= firstShift:
		kind := [...]Kind{ShiftLeft, ShiftRight, ShiftLeft, ShiftRightSigned}[x.extension-firstShift]
		x.shift(kind, tempResult, from, count, size)
	case x.extension == rotateRight && fixed:
		x.funnel(tempResult, from, from, int(count.constant)%bits, size)
	case x.extension == rotateLeft && fixed:
		x.funnel(tempResult, from, from, (64-int(count.constant))%bits, size)
	default:
		x.forget(tempResult, from, count.register)
	}
	x.write(to, in(tempResult), size)
	if x.extension >= firstShift && fixed && count.constant != 0 {
		x.flagsOfResult(tempResult, size)
	} else {
		x.only(ForgetFlags)
	}
}

// unary lifts the instructions of opcodes 0xF6 and 0xF7.
func (x *x86) unary(size int) {
	operand := x.rmOperand(size)
	from := x.read(tempRight, operand, size)
	switch x.extension {
	case 0, 1:
		x.testBits(from, constant(x.immediate), size)
	case 2: // not
		x.apply(Xor, tempResult, from, constant(-1))
		x.write(operand, in(tempResult), size)
	case 3: // neg
		x.move(tempLeft, constant(0))
		x.compare(tempLeft, in(from), size)
		x.apply(Subtract, tempResult, tempLeft, in(from))
		x.write(operand, in(tempResult), size)
	case 4:
		x.multiplyWide(ZeroExtend, from, size)
	case 5:
		x.multiplyWide(SignExtend, from, size)
	case 6:
		x.divide(Divide, from, size)
	case 7:
		x.divide(DivideSigned, from, size)
	}
}

// upperAccumulator returns where the upper half of a product or a dividend is: in rdx, or for bytes in ah.
func upperAccumulator(size int) place {
	if size == 1 {
		return place{register: rax, highByte: true}
	}
	return place{register: rdx}
}

// multiplyWide lifts mul and imul with one operand.
func (x *x86) multiplyWide(extension Kind, factor Register, size int) {
	left := x.extended(extension, tempLeft, in(rax), size)
	right := x.extended(extension, tempRight, in(factor), size)
	if size == 8 {
		x.multiplyHigh(extension, left, right)
		x.apply(Multiply, tempLeft, left, in(right))
	} else {
		x.apply(Multiply, tempLeft, left, in(right))
		x.apply(ShiftRight, tempResult, tempLeft, constant(int64(8*size)))
	}
	x.write(place{register: rax}, in(tempLeft), size)
	x.write(upperAccumulator(size), in(tempResult), size)
	x.only(ForgetFlags)
}

func (x *x86) divide(kind Kind, by Register, size int) {
	const dividend, quotient, remainder = tempLeft, tempResult, tempExtra1
	extension := extensionFor(kind)
	divisor := x.extended(extension, tempRight, in(by), size)
	x.extend(ZeroExtend, dividend, in(rax), size)
	if size < 8 {
		x.extend(extension, tempExtra2, in(x.read(tempExtra2, upperAccumulator(size), size)), size)
		x.shiftLeft(tempExtra2, 8*size)
		x.apply(Or, dividend, dividend, in(tempExtra2))
	}
	x.apply(kind, quotient, dividend, in(divisor))
	if size == 8 {
		// The quotient is right only if rdx merely extends rax, as it does after cqo or xor.
		excess := rdx
		if kind == DivideSigned {
			excess = tempExtra2
			x.apply(ShiftRightSigned, excess, rax, constant(63))
			x.apply(Xor, excess, excess, in(rdx))
		}
		x.forget(tempExtra3, rax, rdx)
		x.choose(quotient, excess, tempExtra3, in(quotient))
	}
	x.apply(Multiply, remainder, quotient, in(divisor))
	x.apply(Subtract, remainder, dividend, in(remainder))
	x.write(place{register: rax}, in(quotient), size)
	x.write(upperAccumulator(size), in(remainder), size)
	x.only(ForgetFlags)
}
