package lift

// An effect says what a vector instruction that is not spelled out may write.
type effect uint8

const (
	writesReg        effect = iota // The vector in the reg field, or a mask register. Nearly all do.
	writesRM                       // The vector or memory in the r/m field.
	writesGeneralReg               // The general register in the reg field.
	writesGeneralRM                // The general register or memory in the r/m field.
	writesFlags
	writesShifted // The target of a shift by an immediate.
	writesMask    // Only a mask register.
	convertsInteger
	comparesStrings
	gathers
	writesAnything
)

func (x *x86) effect() effect {
	switch x.opcodeMap {
	case map0F, mapHalf5:
		return x.effectIn0F()
	case map0F38:
		return x.effectIn0F38()
	case map0F3A:
		switch x.opcode {
		case 0x14, 0x15, 0x16, 0x17: // pextr
			return writesGeneralRM
		case 0x19, 0x1B, 0x1D, 0x39, 0x3B: // vextract, vcvtps2ph
			return writesRM
		case 0x20, 0x22: // pinsr
			return convertsInteger
		case 0x60, 0x61, 0x62, 0x63:
			return comparesStrings
		}
	}
	return writesReg
}

func (x *x86) effectIn0F() effect {
	isScalar := x.prefix == 0xF2 || x.prefix == 0xF3
	switch x.opcode {
	case 0x11, 0x13, 0x17, 0x29, 0x2B, 0x7F, 0x91, 0xAE, 0xD6, 0xE7: // The stores, kmov and vstmxcsr.
		if x.opcode == 0xD6 && isScalar {
			return writesAnything // movq2dq, movdq2q
		}
		return writesRM
	case 0x7E: // movd
		if x.prefix != 0xF3 {
			return writesGeneralRM
		}
	case 0x50, 0x93, 0xC5, 0xD7: // movmskps, kmov, pextrw, pmovmskb
		return writesGeneralReg
	case 0x2C, 0x2D, 0x78, 0x79: // cvtsd2si, vcvtsd2usi
		if x.opcode >= 0x78 && x.encoding == legacy {
			return writesAnything // extrq, insertq, vmread
		}
		if isScalar {
			return writesGeneralReg
		}
	case 0x2E, 0x2F, 0x98, 0x99: // comisd, kortest, ktest
		return writesFlags
	case 0x71, 0x72, 0x73:
		return writesShifted
	case 0x41, 0x42, 0x44, 0x45, 0x46, 0x47, 0x4A, 0x4B, 0x90:
		return writesMask
	case 0x2A, 0x7B: // cvtsi2sd, vcvtusi2sd
		if isScalar {
			return convertsInteger
		}
	case 0x6E, 0x92, 0xC4: // movd, kmov, pinsrw
		return convertsInteger
	case 0xF7: // maskmovdqu
		return writesAnything
	}
	return writesReg
}

func (x *x86) effectIn0F38() effect {
	narrows := x.prefix == 0xF3 && x.opcode >= 0x10 && x.opcode <= 0x35 && x.opcode&15 <= 5
	if narrows {
		return writesRM // vpmovqd and its like.
	}
	switch x.opcode {
	case 0x2E, 0x2F, 0x63, 0x8A, 0x8B, 0x8E: // vmaskmov, vcompress
		return writesRM
	case 0x0E, 0x0F, 0x17: // ptest
		return writesFlags
	case 0x7A, 0x7B, 0x7C: // vpbroadcast
		return convertsInteger
	case 0x90, 0x91, 0x92, 0x93:
		return gathers
	case 0x49, 0x4B, 0xA0, 0xA1, 0xA2, 0xA3: // The tile stores and the scatters.
		return writesAnything
	}
	if x.opcode >= 0xE0 { // cmpccxadd
		return writesAnything
	}
	return writesReg
}

// forgetVectorInstruction lifts any vector instruction.
func (x *x86) forgetVectorInstruction() {
	switch effect := x.effect(); effect {
	case writesFlags:
		x.only(ForgetFlags)
	case writesMask:
	case writesRM, writesGeneralRM:
		x.forgetStore(effect)
	case writesGeneralReg:
		x.loseRM()
		x.forget(Register(x.reg&15), None, None)
	case writesShifted:
		x.loseRM()
		x.forgetXMM(x.shiftTarget())
	case convertsInteger:
		if x.inMemory {
			x.loseRM()
		} else {
			x.lose(Register(x.rm&15), None)
		}
		x.loseVector(xmm(x.firstSource()), 16)
		x.forgetXMM(x.reg)
	case comparesStrings:
		x.forget(rcx, rcx, None)
		x.forgetXMM(0)
		x.only(ForgetFlags)
	case gathers:
		x.lose(x.base, None)
		x.forgetXMM(x.reg)
		x.forgetXMM(x.vvvv)
	case writesAnything:
		x.lose(x.base, None)
		x.forgetEverything()
	default:
		x.loseRM()
		if x.encoding != legacy {
			x.loseVector(xmm(x.vvvv), x.vectorBytes)
		}
		x.forgetXMM(x.reg)
	}
}

// forgetXMM forgets a register, which many instructions also read.
func (x *x86) forgetXMM(number int) {
	v := xmm(number)
	parts := v.parts[:]
	if x.encoding == legacy {
		parts = parts[:2]
	}
	for _, part := range parts {
		if part != None {
			x.forget(part, part, None)
		}
	}
}

// loseRM records that the vector in the r/m field is read.
func (x *x86) loseRM() {
	bytes := x.vectorBytes
	isScalarArithmetic := x.opcodeMap == map0F && x.opcode >= 0x2A && x.opcode <= 0x5F && x.opcode != 0x5B &&
		(x.prefix == 0xF2 || x.prefix == 0xF3)
	if isScalarArithmetic {
		bytes = 8
	}
	if x.scaledDisplacement && x.displacement != 0 {
		x.lose(x.base, x.index) // Where it reads depends on a size that is not known here.
		return
	}
	x.loseVector(x.rmVector(bytes), bytes)
}

func (x *x86) forgetStore(effect effect) {
	x.loseVector(xmm(x.reg), x.vectorBytes)
	switch {
	case x.scaledDisplacement && x.displacement != 0:
		// The displacement is scaled by anything from 1 to 64.
		if x.displacement < 0 {
			x.forgetMemory(x.memory(64), 0)
		} else {
			x.forgetMemory(x.memory(1), 0)
		}
	case x.inMemory:
		x.forgetMemory(x.memory(1), x.vectorBytes)
	case effect == writesGeneralRM:
		x.forget(Register(x.rm&15), None, None)
	default:
		if x.encoding != legacy {
			x.loseVector(xmm(x.vvvv), 16)
		}
		x.forgetXMM(x.rm)
	}
}
