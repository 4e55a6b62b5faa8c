package lift

// This file lifts the vector instructions that rearrange lanes or compute with them, for vectors of up to 32 bytes.

// shuffle puts into result what an instruction that rearranges lanes gives.
func (x *x86) shuffle() bool {
	first := xmm(x.firstSource())
	bytes := x.vectorBytes
	control := int(x.immediate & 0xFF)
	switch x.vectorOpcode() {
	case 0x00_1_14, 0x66_1_62: // unpcklps, punpckldq
		x.interleave(0, 4)
	case 0x00_1_15, 0x66_1_6A:
		x.interleave(8, 4)
	case 0x66_1_14, 0x66_1_6C: // unpcklpd, punpcklqdq
		x.interleave(0, 8)
	case 0x66_1_15, 0x66_1_6D:
		x.interleave(8, 8)
	case 0x66_1_70, 0x66_3_04: // pshufd, vpermilps
		from := x.rmVector(bytes)
		x.shuffleFours(from, from, control, 4)
	case 0x00_1_C6: // shufps
		x.shuffleFours(first, x.rmVector(bytes), control, 4)
	case 0xF3_1_12: // movsldup
		from := x.rmVector(bytes)
		x.shuffleFours(from, from, 0b10_10_00_00, 4)
	case 0xF3_1_16: // movshdup
		from := x.rmVector(bytes)
		x.shuffleFours(from, from, 0b11_11_01_01, 4)
	case 0x66_3_00, 0x66_3_01: // vpermq
		from := x.rmVector(bytes)
		x.shuffleFours(from, from, control, 8)
	case 0x66_1_C6: // shufpd
		x.shufflePairs(first, x.rmVector(bytes), control)
	case 0xF2_1_12: // movddup, of which the short form reads only 8 bytes
		if bytes == 16 {
			bytes = 8
		}
		from := x.rmVector(bytes)
		x.shufflePairs(from, from, 0)
	case 0x66_3_02, 0x66_3_0C: // vpblendd, blendps
		x.blend(control, 4)
	case 0x66_3_0D:
		x.blend(control, 8)
	case 0x66_3_0E:
		x.blend(control, 2)
	case 0x66_2_1A, 0x66_2_5A: // vbroadcastf128
		from := x.rmVector(16)
		x.shuffleFours(from, from, 0b01_00_01_00, 8)
	default:
		return false
	}
	return true
}

// interleave alternates the lanes of both sources, from a byte offset within each 16 bytes.
func (x *x86) interleave(offset, size int) {
	sources := [2]vector{xmm(x.firstSource()), x.rmVector(x.vectorBytes)}
	group := 16 / size
	for i := range x.vectorBytes / size {
		x.pick(i, size, sources[i%2], i/group*group+offset/size+i%group/2)
	}
}

// shuffleFours fills each four lanes with two of low and two of high, each chosen by two bits of control.
func (x *x86) shuffleFours(low, high vector, control, size int) {
	sources := [2]vector{low, high}
	for i := range x.vectorBytes / size {
		x.pick(i, size, sources[i/2%2], i/4*4+control>>(i%4*2)&3)
	}
}

// shufflePairs fills each two parts with one of low and one of high, each chosen by a bit of control.
func (x *x86) shufflePairs(low, high vector, control int) {
	sources := [2]vector{low, high}
	for i := range x.vectorBytes / 8 {
		x.pick(i, 8, sources[i%2], i/2*2+control>>i&1)
	}
}

func (x *x86) blend(control, size int) {
	sources := [2]vector{xmm(x.firstSource()), x.rmVector(x.vectorBytes)}
	for i := range x.vectorBytes / size {
		x.pick(i, size, sources[control>>(i%8)&1], i)
	}
}

// moveHalf lifts the moves of one half of a ymm register.
func (x *x86) moveHalf() bool {
	firstPart := 2 * int(x.immediate&1)
	switch x.vectorOpcode() {
	case 0x66_3_18, 0x66_3_38: // vinsertf128, vinserti128
		x.copyVector(result, xmm(x.vvvv), 32)
		from := x.rmVector(16)
		x.pick(firstPart, 8, from, 0)
		x.pick(firstPart+1, 8, from, 1)
		x.writeVector(xmm(x.reg), result, 32)
	case 0x66_3_19, 0x66_3_39: // vextractf128, vextracti128
		x.pick(0, 8, xmm(x.reg), firstPart)
		x.pick(1, 8, xmm(x.reg), firstPart+1)
		x.writeVector(x.rmVector(16), result, 16)
	default:
		return false
	}
	return true
}

// laneArithmetic puts into result what an instruction that computes with integer lanes gives.
func (x *x86) laneArithmetic() bool {
	switch x.vectorOpcode() {
	case 0x00_1_54, 0x66_1_54, 0x66_1_DB: // andps, pand
		x.combineSources(And, 8)
	case 0x00_1_55, 0x66_1_55, 0x66_1_DF: // andnps, pandn
		x.clearBits(x.rmVector(x.vectorBytes), xmm(x.firstSource()), x.vectorBytes)
	case 0x00_1_56, 0x66_1_56, 0x66_1_EB:
		x.combineSources(Or, 8)
	case 0x00_1_57, 0x66_1_57, 0x66_1_EF:
		x.combineSources(Xor, 8)
	case 0x66_1_FE: // paddd
		x.combineSources(Add, 4)
	case 0x66_1_D4:
		x.combineSources(Add, 8)
	case 0x66_1_FA: // psubd
		x.combineSources(Subtract, 4)
	case 0x66_1_FB:
		x.combineSources(Subtract, 8)
	case 0x66_2_40: // pmulld, vpmullq
		size := 4
		if x.encoding == evex {
			size = x.wordSize()
		}
		x.combineSources(Multiply, size)
	case 0x66_2_21, 0x66_2_22, 0x66_2_23, 0x66_2_24, 0x66_2_25: // pmovsx
		x.widenSource(SignExtend)
	case 0x66_2_31, 0x66_2_32, 0x66_2_33, 0x66_2_34, 0x66_2_35: // pmovzx
		x.widenSource(ZeroExtend)
	default:
		hasWideLanes := x.encoding == evex && x.wordSize() == 8
		return !hasWideLanes && x.compareLanes()
	}
	return true
}

// compareLanes puts into result the minimum, maximum or absolute value of lanes of 4 bytes.
func (x *x86) compareLanes() bool {
	first := xmm(x.firstSource())
	bytes := x.vectorBytes
	greater := x.opcode&4 != 0
	switch x.vectorOpcode() {
	case 0x66_2_39, 0x66_2_3D: // pminsd, pmaxsd
		x.extremes(SignExtend, greater, first, x.rmVector(bytes), bytes)
	case 0x66_2_3B, 0x66_2_3F: // pminud, pmaxud
		x.extremes(ZeroExtend, greater, first, x.rmVector(bytes), bytes)
	case 0x66_2_1E: // pabsd
		x.magnitudes(x.rmVector(bytes), bytes)
	default:
		return false
	}
	return true
}

func (x *x86) combineSources(kind Kind, size int) {
	x.combine(kind, xmm(x.firstSource()), x.rmVector(x.vectorBytes), size, x.vectorBytes)
}

func (x *x86) widenSource(extension Kind) {
	fromSize := [...]int{1, 1, 1, 2, 2, 4}[x.opcode&7]
	toSize := [...]int{2, 4, 8, 4, 8, 8}[x.opcode&7]
	x.widen(extension, x.rmVector(x.vectorBytes/toSize*fromSize), fromSize, toSize, x.vectorBytes)
}

// shiftByImmediate lifts the shifts of lanes of 4 and 8 bytes, and those of whole vectors by such lanes.
func (x *x86) shiftByImmediate() bool {
	if x.vectorOpcode() != 0x66_1_72 && x.vectorOpcode() != 0x66_1_73 {
		return false
	}
	size := 4 << (x.opcode & 1)
	if x.encoding == evex && x.rex&rexW != 0 {
		size = 8
	}
	count := int(x.immediate & 0xFF)
	bytes := x.vectorBytes
	switch {
	case x.extension == 2:
		x.shiftLanes(ShiftRight, x.rmVector(bytes), count, size, bytes)
	case x.extension == 4:
		x.shiftLanes(ShiftRightSigned, x.rmVector(bytes), count, size, bytes)
	case x.extension == 6:
		x.shiftLanes(ShiftLeft, x.rmVector(bytes), count, size, bytes)
	case x.extension == 3 && count%4 == 0: // psrldq
		x.slide(count / 4)
	case x.extension == 7 && count%4 == 0: // pslldq
		x.slide(-count / 4)
	default:
		return false
	}
	x.writeVector(xmm(x.shiftTarget()), result, bytes)
	return true
}

// shiftTarget returns the register that a shift by an immediate writes.
func (x *x86) shiftTarget() int {
	if x.encoding == legacy {
		return x.rm
	}
	return x.vvvv
}

// slide moves lanes of 4 bytes down within each 16 bytes, and fills up with zeros.
func (x *x86) slide(lanes int) {
	from := x.rmVector(x.vectorBytes)
	for i := range x.vectorBytes / 4 {
		if source := i%4 + lanes; source >= 0 && source < 4 {
			x.pick(i, 4, from, i+lanes)
		} else {
			x.putResult(i, 4, constant(0))
		}
	}
}
