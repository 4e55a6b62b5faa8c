package lift

// SSE, AVX and AVX-512 share their opcodes, so one function lifts an instruction in all three encodings.
// The names in comments are those of SSE.

const followedVectors = 16

// xmm returns a vector register. Neither xmm16 to xmm31 nor what lies beyond 32 bytes is followed.
func xmm(number int) vector {
	if number >= followedVectors {
		return scalar(None)
	}
	low := FirstVector + Register(2*number)
	high := low + 2*followedVectors
	return vector{parts: [4]Register{low, low + 1, high, high + 1}}
}

func (x *x86) isVector() bool {
	if x.encoding != legacy || x.opcodeMap == map0F3A {
		return true
	}
	if x.opcodeMap == map0F38 {
		// The exceptions are system instructions, and those of Key Locker.
		return x.opcode&0xF0 != 0x80 && x.prefix != 0xF3
	}
	switch x.opcode >> 3 << 3 {
	case 0x10, 0x28, 0x50, 0x58, 0x60, 0x68, 0x70, 0x78, 0xD0, 0xD8, 0xE0, 0xE8, 0xF0, 0xF8:
		return x.opcode != 0xFF
	}
	return x.opcode == 0xC2 || x.opcode >= 0xC4 && x.opcode <= 0xC6
}

// rmVector returns the vector that the r/m field names, of which size bytes are used.
func (x *x86) rmVector(size int) vector {
	if x.inMemory {
		return vectorAt(x.memory(size))
	}
	return xmm(x.rm)
}

// rmScalar is rmVector for the instructions whose r/m field names a general register.
func (x *x86) rmScalar(size int) vector {
	if x.inMemory {
		return vectorAt(x.memory(size))
	}
	return scalar(Register(x.rm & 15))
}

// firstSource returns the number of the operand that in SSE is the target too.
func (x *x86) firstSource() int {
	if x.encoding == legacy {
		return x.reg
	}
	return x.vvvv
}

// clearAbove clears what lies above the bytes that were written to a register. SSE keeps all above 16 bytes.
func (x *x86) clearAbove(to vector, written int) {
	switch {
	case to.inMemory:
	case x.encoding == legacy:
		x.fill(to, written, 16, constant(0))
	default:
		x.fill(to, written, 32, constant(0))
	}
}

func (x *x86) writeVector(to, from vector, bytes int) {
	x.copyVector(to, from, bytes)
	x.clearAbove(to, bytes)
}

// fillTarget sets every part of the reg operand.
func (x *x86) fillTarget(with value) {
	x.fill(xmm(x.reg), 0, x.vectorBytes, with)
	x.clearAbove(xmm(x.reg), x.vectorBytes)
}

// The instructions are told apart by their prefix, opcode map and opcode, written as one number.
func (x *x86) vectorOpcode() int { return int(x.prefix)<<12 | int(x.opcodeMap)<<8 | int(x.opcode) }

func (x *x86) vector() bool {
	if x.wholeMove() || x.partialMove() || x.constantVector() {
		return true
	}
	if x.vectorBytes > 32 {
		return false
	}
	if x.shiftByImmediate() || x.moveHalf() {
		return true
	}
	if x.shuffle() || x.laneArithmetic() {
		x.writeVector(xmm(x.reg), result, x.vectorBytes)
		return true
	}
	return false
}

// wholeMove lifts the instructions that set a whole vector from one operand.
func (x *x86) wholeMove() bool {
	bytes := x.vectorBytes
	switch x.vectorOpcode() {
	case 0x00_1_10, 0x66_1_10, 0x00_1_28, 0x66_1_28, 0x66_1_6F, 0xF3_1_6F, 0xF2_1_6F, 0xF2_1_F0: // movups, movdqa
		x.writeVector(xmm(x.reg), x.rmVector(bytes), bytes)
	case 0x00_1_11, 0x66_1_11, 0x00_1_29, 0x66_1_29, 0x66_1_7F, 0xF3_1_7F, 0xF2_1_7F, 0x00_1_2B, 0x66_1_2B, 0x66_1_E7:
		x.writeVector(x.rmVector(bytes), xmm(x.reg), bytes)
	case 0xF3_1_7E: // movq
		x.writeVector(xmm(x.reg), x.rmVector(8), 8)
	case 0x66_1_D6:
		x.writeVector(x.rmVector(8), xmm(x.reg), 8)
	case 0x66_1_6E: // movd, movq
		x.loadScalar(x.rmScalar(x.wordSize()), x.wordSize())
	case 0x66_2_78: // vpbroadcastb
		x.broadcast(x.rmVector(1), 1)
	case 0x66_2_79:
		x.broadcast(x.rmVector(2), 2)
	case 0x66_2_18, 0x66_2_58:
		x.broadcast(x.rmVector(4), 4)
	case 0x66_2_19, 0x66_2_59:
		x.broadcast(x.rmVector(8), 8)
	case 0x66_2_7C:
		x.broadcast(x.rmScalar(x.wordSize()), x.wordSize())
	case 0x00_1_77: // emms, vzeroupper, vzeroall
		if x.encoding == legacy {
			break
		}
		for number := range followedVectors {
			x.fill(xmm(number), max(32-bytes, 0), 32, constant(0))
		}
	default:
		return false
	}
	return true
}

func (x *x86) loadScalar(from vector, size int) {
	x.pick(0, size, from, 0)
	x.writeVector(xmm(x.reg), result, 8)
}

func (x *x86) broadcast(from vector, size int) {
	x.repeat(in(x.lane(tempLeft, from, 0, size)), size)
	x.fillTarget(in(tempResult))
}

// partialMove lifts the instructions that move one lane.
func (x *x86) partialMove() bool {
	index := int(x.immediate & 0xFF)
	word := x.wordSize()
	switch x.vectorOpcode() {
	case 0xF3_1_10, 0xF3_1_11: // movss
		x.moveScalar(4)
	case 0xF2_1_10, 0xF2_1_11: // movsd
		x.moveScalar(8)
	case 0x00_1_12, 0x66_1_12: // movlps, movhlps
		if x.inMemory {
			x.replaceLane(x.reg, 0, 8, x.rmVector(8), 0)
		} else {
			x.replaceLane(x.reg, 0, 8, xmm(x.rm), 1)
		}
	case 0x00_1_16, 0x66_1_16: // movhps, movlhps
		x.replaceLane(x.reg, 1, 8, x.rmVector(8), 0)
	case 0x00_1_13, 0x66_1_13: // movlps
		x.extractLane(0, 8)
	case 0x00_1_17, 0x66_1_17: // movhps
		x.extractLane(1, 8)
	case 0x66_1_7E: // movd, movq
		x.extractLane(0, word)
	case 0x66_3_14: // pextrb
		x.extractLane(index, 1)
	case 0x66_3_15:
		x.extractLane(index, 2)
	case 0x66_3_16:
		x.extractLane(index, word)
	case 0x66_3_17: // extractps
		x.extractLane(index, 4)
	case 0x66_1_C5: // pextrw
		to := Register(x.reg & 15)
		x.move(to, in(x.lane(to, xmm(x.rm&31), index&7, 2)))
	case 0x66_3_20: // pinsrb
		x.replaceLane(x.reg, index, 1, x.rmScalar(1), 0)
	case 0x66_1_C4:
		x.replaceLane(x.reg, index, 2, x.rmScalar(2), 0)
	case 0x66_3_22:
		x.replaceLane(x.reg, index, word, x.rmScalar(word), 0)
	case 0x66_3_21: // insertps
		fromIndex := index >> 6
		if x.inMemory {
			fromIndex = 0
		}
		x.replaceLane(x.reg, index>>4, 4, x.rmVector(4), fromIndex)
		for i := range 4 {
			if index>>i&1 != 0 {
				x.setLane(xmm(x.reg), i, 4, constant(0))
			}
		}
	default:
		return false
	}
	return true
}

// moveScalar lifts movss and movsd. A load clears the other lanes, and a move between registers keeps them.
func (x *x86) moveScalar(size int) {
	toRM := x.opcode&1 != 0
	switch {
	case x.inMemory && toRM:
		x.extractLane(0, size)
	case x.inMemory:
		x.loadScalar(x.rmVector(size), size)
	case toRM:
		x.replaceLane(x.rm, 0, size, xmm(x.reg), 0)
	default:
		x.replaceLane(x.reg, 0, size, xmm(x.rm), 0)
	}
}

// replaceLane sets a register to the first source with one lane replaced.
func (x *x86) replaceLane(to, index, size int, from vector, fromIndex int) {
	x.move(tempRight, in(x.lane(tempRight, from, fromIndex, size)))
	if x.encoding != legacy {
		x.writeVector(xmm(to), xmm(x.vvvv), 16)
	}
	x.setLane(xmm(to), index%(16/size), size, in(tempRight))
}

// extractLane moves a lane of the reg operand to memory or to a general register.
func (x *x86) extractLane(index, size int) {
	to := x.rmOperand(size)
	lane := in(x.lane(tempRight, xmm(x.reg), index%(16/size), size))
	if x.inMemory {
		x.store(to.at, lane, size)
	} else {
		x.move(Register(x.rm&15), lane)
	}
}

// constantVector lifts the idioms that set all bits to 0 or to 1, whatever the register held.
func (x *x86) constantVector() bool {
	if x.inMemory || x.rm != x.firstSource() {
		return false
	}
	switch x.vectorOpcode() {
	case 0x00_1_57, 0x66_1_57, 0x66_1_EF: // xorps, pxor
		x.fillTarget(constant(0))
	case 0x66_1_74, 0x66_1_75, 0x66_1_76: // pcmpeq, which in AVX-512 writes a mask register
		if x.encoding == evex {
			return false
		}
		x.fillTarget(constant(-1))
	default:
		return false
	}
	return true
}
