package lift

// The general registers of x86-64.
const (
	rax Register = iota
	rcx
	rdx
	rbx
	rsp
	rbp
	rsi
	rdi
	r8
	r9
	r10
	r11
	r12
	r13
	r14
	r15
)

// X86 is x86-64 with the System V calling convention.
var X86 = Processor{
	Lift:              liftX86,
	StackPointer:      rsp,
	Arguments:         []Register{rdi, rsi, rdx, rcx, r8, r9},
	Results:           [2]Register{rax, rdx},
	ResultAddress:     None,
	Preserved:         []Register{rbx, rsp, rbp, r12, r13, r14, r15},
	ReturnAddressSize: 8,
}

// An x86 lifts one instruction. Its methods that return a bool report whether they know the instruction,
// and append nothing if they do not.
type x86 struct {
	builder
	x86Instruction
	end int64 // The address of the next instruction.
}

func liftX86(ops []Op, code []byte, address uint64) ([]Op, int) {
	var x x86
	x.ops = ops
	if !x.decode(code) {
		x.only(Stop)
		return x.ops, 1
	}
	x.end = int64(address) + int64(x.length)
	if x.lock {
		x.only(Synchronize)
	}
	if !x.common() {
		x.rare(code[:x.length])
	}
	return x.ops, x.length
}

// common lifts the instructions that compilers use.
func (x *x86) common() bool {
	switch {
	case x.opcodeMap == mapOneByte:
		return x.oneByteMove() || x.oneByteArithmetic() || x.oneByteControl()
	case x.opcodeMap == map0F38 && x.opcode >= 0xF0, x.opcodeMap == map0F3A && x.opcode == 0xF0:
		return x.bitManipulation()
	case x.isVector():
		if x.masked || !x.vector() {
			x.forgetVectorInstruction()
		}
		return true
	}
	return x.opcodeMap == map0F && x.twoByte()
}

// A place is an integer operand.
type place struct {
	register Register // It is None for an operand in memory.
	highByte bool     // It is ah, ch, dh or bh.
	at       location
}

func (x *x86) general(number, size int) place {
	if size == 1 && x.rex == 0 && number >= 4 {
		return place{register: Register(number - 4), highByte: true}
	}
	return place{register: Register(number & 15)}
}

// regOperand returns the operand that the reg field names.
func (x *x86) regOperand(size int) place { return x.general(x.reg, size) }

// rmOperand returns the operand that the r/m field names, after working out its address.
func (x *x86) rmOperand(size int) place {
	if x.inMemory {
		return place{register: None, at: x.memory(size)}
	}
	return x.general(x.rm, size)
}

// opcodeOperand returns the operand that the low bits of the opcode name.
func (x *x86) opcodeOperand(size int) place {
	return x.general(int(x.opcode&7|x.rex&rexB<<3), size)
}

// memory returns where the memory operand is, which has the given size.
func (x *x86) memory(size int) location {
	if x.threadLocal {
		return location{base: None}
	}
	return x.effectiveAddress(size)
}

func (x *x86) effectiveAddress(size int) location {
	at := location{base: x.base, offset: x.displacement}
	if x.scaledDisplacement {
		at.offset *= int64(size)
	}
	if x.relative {
		at.offset += x.end
	}
	if x.index != None {
		index := x.index
		if x.scale > 0 {
			x.apply(ShiftLeft, tempAddress, index, constant(int64(x.scale)))
			index = tempAddress
		}
		if at.base != None {
			x.apply(Add, tempAddress, at.base, in(index))
			index = tempAddress
		}
		at.base = index
	}
	if at.base == None {
		x.move(tempAddress, constant(at.offset))
		at = location{base: tempAddress}
	}
	if x.shortAddress {
		x.apply(Add, tempAddress, at.base, constant(at.offset))
		x.extend(ZeroExtend, tempAddress, in(tempAddress), 4)
		at = location{base: tempAddress}
	}
	return at
}

// read returns a register whose low size bytes are the operand. That is temp unless the operand is such a register.
func (x *x86) read(temp Register, from place, size int) Register {
	switch {
	case from.register == None:
		x.load(temp, from.at, size)
	case from.highByte:
		x.extract(temp, from.register, 8, 8)
	default:
		return from.register
	}
	return temp
}

// readRM reads the operand that the r/m field names.
func (x *x86) readRM(size int) Register { return x.read(tempRight, x.rmOperand(size), size) }

// write sets an operand. Writing 4 bytes of a register clears the rest, and writing fewer keeps it.
func (x *x86) write(to place, from value, size int) {
	switch {
	case to.register == None:
		x.store(to.at, from, size)
	case to.highByte:
		x.insert(to.register, from, 8, 8)
	case size < 4:
		x.insert(to.register, from, 0, 8*size)
	default:
		x.extend(ZeroExtend, to.register, from, size)
	}
}

// target returns the register in which to compute what is then written to an operand.
func (p place) target(size int) Register {
	if p.register == None || size < 4 {
		return tempResult
	}
	return p.register
}

// x86Conditions holds the conditions in the order of their opcodes.
var x86Conditions = [16]Condition{
	untracked, untracked, Below, AboveOrEqual, Equal, NotEqual, BelowOrEqual, Above,
	Negative, NotNegative, untracked, untracked, Less, GreaterOrEqual, LessOrEqual, Greater,
}

func (x *x86) condition() Condition { return x86Conditions[x.opcode&15] }
