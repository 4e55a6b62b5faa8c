package lift

// twoByteArithmetic lifts the arithmetic whose opcode follows 0x0F.
func (x *x86) twoByteArithmetic(size int) bool {
	switch x.opcode {
	case 0xAF: // imul
		x.multiply(in(Register(x.reg)), size)
		return true
	case 0xC8, 0xC9, 0xCA, 0xCB, 0xCC, 0xCD, 0xCE, 0xCF: // bswap
		to := x.opcodeOperand(size)
		x.forgetPlace(to, to.register, size)
		return true
	case 0xBA:
		x.bitTest(x.extension&3, constant(x.immediate&int64(8*size-1)), size)
	case 0xA3, 0xAB, 0xB3, 0xBB:
		x.bitTest(int(x.opcode>>3&3), in(Register(x.reg)), size)
	case 0xB8: // popcnt
		x.forgetPlace(x.regOperand(size), x.readRM(size), size)
	case 0xBC, 0xBD: // bsf and bsr may leave all of their target as it is, unlike tzcnt and lzcnt.
		x.forget(Register(x.reg), Register(x.reg), x.readRM(size))
	case 0xA4, 0xA5, 0xAC, 0xAD: // shld, shrd
		to := x.rmOperand(size)
		x.lose(x.read(tempLeft, to, size), None)
		x.forgetPlace(to, Register(x.reg), size)
	case 0xC0, 0xC1: // xadd
		size = x.byteOrOperandSize()
		to := x.rmOperand(size)
		x.move(tempLeft, in(x.read(tempLeft, to, size)))
		x.apply(Add, tempResult, tempLeft, in(x.read(tempRight, x.regOperand(size), size)))
		if x.inMemory {
			x.write(to, in(tempResult), size) // The address may depend on the register.
		}
		x.write(x.regOperand(size), in(tempLeft), size)
		if !x.inMemory {
			x.write(to, in(tempResult), size)
		}
	case 0xB0, 0xB1: // cmpxchg
		size = x.byteOrOperandSize()
		to := x.rmOperand(size)
		x.forget(tempResult, x.read(tempLeft, to, size), x.regOperand(size).register)
		if x.inMemory {
			x.store(to.at, in(tempResult), size)
		} else {
			x.forget(to.register, to.register, None)
		}
		x.forget(rax, rax, None)
	case 0xC3: // movnti
		x.write(x.rmOperand(size), in(Register(x.reg)), size)
		return true
	default:
		return false
	}
	x.only(ForgetFlags)
	return true
}

// forgetPlace sets an operand to something that is computed from a register.
func (x *x86) forgetPlace(to place, from Register, size int) {
	x.forget(tempResult, from, None)
	x.write(to, in(tempResult), size)
}

// bitTest lifts what bt, bts, btr and btc, numbered from 0, write besides the flags.
func (x *x86) bitTest(operation int, bit value, size int) {
	if operation == 0 {
		return
	}
	to := x.rmOperand(size)
	if x.inMemory && bit.register != None {
		// The number of the bit may reach any distance from the operand, either way.
		x.forget(tempAddress, to.at.base, bit.register)
		x.forgetMemory(location{base: tempAddress}, size)
		return
	}
	x.apply(And, tempRight, x.hold(bit, tempRight), constant(int64(8*size-1)))
	x.apply(ShiftLeft, tempRight, x.hold(constant(1), tempResult), in(tempRight))
	kind := [...]Kind{Or, And, Xor}[operation-1]
	if kind == And {
		x.apply(Xor, tempRight, tempRight, constant(-1))
	}
	x.apply(kind, tempResult, x.read(tempLeft, to, size), in(tempRight))
	x.write(to, in(tempResult), size)
}

// bitManipulation lifts the integer instructions at the end of the three-byte opcode maps.
func (x *x86) bitManipulation() bool {
	if x.encoding != vex {
		return x.encoding == legacy && x.byteSwapOrChecksum()
	}
	size := x.wordSize()
	to := x.regOperand(size)
	from := x.readRM(size)
	second := Register(x.vvvv)
	switch {
	case x.opcodeMap == map0F3A: // rorx
		x.funnel(tempResult, from, from, int(x.immediate)&(8*size-1), size)
	case x.opcode == 0xF7 && x.prefix != 0: // shlx, sarx, shrx
		kind := ShiftLeft
		switch x.prefix {
		case 0xF2:
			kind = ShiftRight
		case 0xF3:
			kind = ShiftRightSigned
		}
		x.shift(kind, tempResult, from, x.shiftCount(in(second), size), size)
	case x.opcode == 0xF2: // andn
		x.apply(Xor, tempResult, second, constant(-1))
		x.apply(And, tempResult, tempResult, in(from))
		x.compare(tempResult, constant(0), size)
	case x.opcode == 0xF6 && size == 8: // mulx
		x.multiplyHigh(ZeroExtend, rdx, from)
		x.apply(Multiply, second, rdx, in(from))
	case x.opcode == 0xF6:
		x.forget(tempResult, rdx, from)
		x.forget(second, None, None)
	case x.opcode == 0xF3: // blsr, blsmsk, blsi
		to = place{register: second}
		x.forget(tempResult, from, None)
		x.only(ForgetFlags)
	default: // bzhi, bextr, pdep, pext
		x.forget(tempResult, from, second)
		x.only(ForgetFlags)
	}
	x.write(to, in(tempResult), size)
	return true
}

// byteSwapOrChecksum lifts movbe, crc32, adcx and adox.
func (x *x86) byteSwapOrChecksum() bool {
	if x.opcodeMap != map0F38 {
		return false
	}
	size := x.operandSize()
	reg := Register(x.reg)
	switch {
	case x.opcode <= 0xF1 && x.prefix == 0xF2: // crc32
		x.forget(reg, reg, x.readRM(x.byteOrOperandSize()))
	case x.opcode == 0xF0:
		x.forgetPlace(x.regOperand(size), x.readRM(size), size)
	case x.opcode == 0xF1:
		x.forgetPlace(x.rmOperand(size), reg, size)
	case x.opcode == 0xF6 && x.prefix != 0:
		x.forget(reg, reg, x.readRM(x.wordSize()))
		x.only(ForgetFlags)
	default:
		return false
	}
	return true
}
