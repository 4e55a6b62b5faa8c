package lift

// oneByteMove lifts the moves and stack instructions of the one-byte opcode map.
func (x *x86) oneByteMove() bool {
	size := x.byteOrOperandSize()
	switch x.opcode {
	case 0x88, 0x89: // mov r/m, reg
		x.write(x.rmOperand(size), in(x.read(tempRight, x.regOperand(size), size)), size)
	case 0x8A, 0x8B: // mov reg, r/m
		x.moveExtended(ZeroExtend, size, size)
	case 0xC6, 0xC7: // mov r/m, immediate
		if x.extension != 0 {
			return false
		}
		x.write(x.rmOperand(size), constant(x.immediate), size)
	case 0xB0, 0xB1, 0xB2, 0xB3, 0xB4, 0xB5, 0xB6, 0xB7: // mov reg8, immediate
		x.write(x.opcodeOperand(1), constant(x.immediate), 1)
	case 0xB8, 0xB9, 0xBA, 0xBB, 0xBC, 0xBD, 0xBE, 0xBF: // mov reg, immediate
		size = x.operandSize()
		x.write(x.opcodeOperand(size), constant(x.immediate), size)
	case 0xA0, 0xA1, 0xA2, 0xA3:
		x.moveAbsolute(size)
	case 0x63: // movsxd
		x.moveExtended(SignExtend, min(x.operandSize(), 4), x.operandSize())
	case 0x8D:
		return x.loadAddress()
	case 0x86, 0x87: // xchg r/m, reg
		x.exchange(x.rmOperand(size), x.regOperand(size), size)
	case 0x90, 0x91, 0x92, 0x93, 0x94, 0x95, 0x96, 0x97: // xchg rax, reg, which for rax is nop or pause
		size = x.operandSize()
		if other := x.opcodeOperand(size); other.register != rax {
			x.exchange(other, place{register: rax}, size)
		}
	case 0x98: // cbw, cwde, cdqe
		size = x.operandSize()
		x.extend(SignExtend, tempResult, in(rax), size/2)
		x.write(place{register: rax}, in(tempResult), size)
	case 0x99: // cwd, cdq, cqo
		size = x.operandSize()
		x.shift(ShiftRightSigned, tempResult, rax, constant(63), size)
		x.write(place{register: rdx}, in(tempResult), size)
	case 0xA4, 0xA5, 0xAA, 0xAB:
		return x.stringStore(size)
	default:
		return x.stack()
	}
	return true
}

// moveExtended moves the r/m operand of one size to the reg operand of another.
func (x *x86) moveExtended(extension Kind, fromSize, toSize int) {
	to := x.regOperand(toSize)
	target := to.target(toSize)
	from := x.read(target, x.rmOperand(fromSize), fromSize)
	alreadyExtended := x.inMemory && !x.threadLocal && extension == ZeroExtend
	if !alreadyExtended {
		x.extend(extension, target, in(from), fromSize)
	}
	if target == tempResult || extension == SignExtend {
		x.write(to, in(target), toSize)
	}
}

// moveAbsolute lifts movabs between rax and a fixed address.
func (x *x86) moveAbsolute(size int) {
	x.base = None
	x.index = None
	x.displacement = x.immediate
	memory := place{register: None, at: x.memory(size)}
	if x.opcode < 0xA2 {
		x.write(place{register: rax}, in(x.read(tempRight, memory, size)), size)
	} else {
		x.write(memory, in(rax), size)
	}
}

// loadAddress lifts lea.
func (x *x86) loadAddress() bool {
	if !x.inMemory {
		return false
	}
	size := x.operandSize()
	to := x.regOperand(size)
	at := x.effectiveAddress(size)
	if at.offset != 0 {
		x.apply(Add, to.target(size), at.base, constant(at.offset))
		at.base = to.target(size)
	}
	x.write(to, in(at.base), size)
	return true
}

// exchange lifts xchg, which is atomic if its first operand is in memory.
func (x *x86) exchange(first, second place, size int) {
	if first.register == None {
		x.only(Synchronize)
	}
	x.move(tempLeft, in(x.read(tempLeft, first, size)))
	x.write(first, in(x.read(tempRight, second, size)), size)
	x.write(second, in(tempLeft), size)
}

// stack lifts push, pop and leave.
func (x *x86) stack() bool {
	size := 8
	if x.operandSize() == 2 {
		size = 2
	}
	switch {
	case x.opcode&0xF8 == 0x50:
		x.push(in(x.opcodeOperand(size).register), size)
	case x.opcode&0xF8 == 0x58:
		x.pop(size)
		x.write(x.opcodeOperand(size), in(tempResult), size)
	case x.opcode == 0x68 || x.opcode == 0x6A:
		x.push(constant(x.immediate), size)
	case x.opcode == 0xFF && x.extension == 6:
		x.push(in(x.readRM(size)), size)
	case x.opcode == 0x8F && x.extension == 0:
		x.pop(size)
		x.write(x.rmOperand(size), in(tempResult), size)
	case x.opcode == 0xC9: // leave
		x.move(rsp, in(rbp))
		x.pop(size)
		x.write(place{register: rbp}, in(tempResult), size)
	case x.opcode == 0x9C: // pushf
		x.forget(tempResult, None, None)
		x.push(in(tempResult), size)
	case x.opcode == 0x9D: // popf
		x.pop(size)
		x.only(ForgetFlags)
	default:
		return false
	}
	return true
}

func (x *x86) push(v value, size int) {
	if v.register == rsp {
		x.move(tempRight, v)
		v = in(tempRight)
	}
	x.apply(Add, rsp, rsp, constant(int64(-size)))
	x.store(location{base: rsp}, v, size)
}

// pop takes the top of the stack into tempResult.
func (x *x86) pop(size int) {
	x.load(tempResult, location{base: rsp}, size)
	x.apply(Add, rsp, rsp, constant(int64(size)))
}

// stringStore lifts movs and stos. They go upwards, since the calling convention keeps the direction flag clear.
func (x *x86) stringStore(size int) bool {
	if x.shortAddress || x.threadLocal {
		return false
	}
	copies := x.opcode < 0xAA
	repeats := x.prefix == 0xF2 || x.prefix == 0xF3
	bytes := constant(int64(size))
	switch {
	case repeats:
		if copies {
			x.lose(rsi, None)
		} else {
			x.lose(rax, None)
		}
		x.apply(Multiply, tempResult, rcx, bytes)
		bytes = in(tempResult)
		x.apply(ForgetMemory, None, rdi, bytes)
		x.move(rcx, constant(0))
	case copies:
		x.load(tempResult, location{base: rsi}, size)
		x.store(location{base: rdi}, in(tempResult), size)
	default:
		x.store(location{base: rdi}, in(rax), size)
	}
	x.apply(Add, rdi, rdi, bytes)
	if copies {
		x.apply(Add, rsi, rsi, bytes)
	}
	return true
}

// oneByteControl lifts the jumps, calls and returns of the one-byte opcode map.
func (x *x86) oneByteControl() bool {
	target := x.end + x.immediate
	switch {
	case x.opcode&0xF0 == 0x70:
		x.branchOnFlags(x.condition(), target)
	case x.opcode == 0xE8:
		x.apply(Call, None, None, constant(target))
	case x.opcode == 0xE9 || x.opcode == 0xEB:
		x.apply(Jump, None, None, constant(target))
	case x.opcode == 0xFF && x.extension == 2:
		x.apply(Call, None, None, in(x.readRM(8)))
	case x.opcode == 0xFF && x.extension == 4:
		x.apply(Jump, None, None, in(x.readRM(8)))
	case x.opcode == 0xC2 || x.opcode == 0xC3:
		x.only(Return)
	case x.opcode&0xFC == 0xE0: // loopne, loope, loop, jrcxz
		if x.opcode != 0xE3 {
			x.forget(rcx, rcx, None)
		}
		x.branchOnFlags(untracked, target)
	case x.opcode == 0xCC || x.opcode == 0xF1 || x.opcode == 0xF4: // int3, int1, hlt
		x.only(Stop)
	default:
		return false
	}
	return true
}

// twoByte lifts the integer instructions whose opcode follows 0x0F.
func (x *x86) twoByte() bool {
	size := x.operandSize()
	switch x.opcode & 0xF0 {
	case 0x80: // jcc
		x.branchOnFlags(x.condition(), x.end+x.immediate)
		return true
	case 0x90: // setcc
		x.test(tempResult, x.condition())
		x.write(x.rmOperand(1), in(tempResult), 1)
		return true
	case 0x40: // cmovcc
		to := x.regOperand(size)
		from := x.readRM(size)
		x.test(tempLeft, x.condition())
		x.choose(to.target(size), tempLeft, from, in(to.register))
		x.write(to, in(to.target(size)), size)
		return true
	}
	switch x.opcode {
	case 0x0D, 0x18, 0x19, 0x1A, 0x1B, 0x1C, 0x1D, 0x1F: // Prefetches and nop.
	case 0x1E: // endbr64, nop, or rdssp, which reads the shadow stack pointer.
		if x.prefix == 0xF3 && x.extension == 1 && !x.inMemory {
			x.forgetRange(Register(x.rm), Register(x.rm+1))
		}
	case 0x0B, 0xB9, 0xFF: // ud2, ud1, ud0
		x.only(Stop)
	case 0xB6, 0xB7: // movzx
		x.moveExtended(ZeroExtend, 1+int(x.opcode&1), size)
	case 0xBE, 0xBF: // movsx
		x.moveExtended(SignExtend, 1+int(x.opcode&1), size)
	default:
		return x.twoByteArithmetic(size)
	}
	return true
}
