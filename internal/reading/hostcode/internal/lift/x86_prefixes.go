package lift

// prefixes reads the legacy and REX prefixes, and returns the byte after them.
func (i *x86Instruction) prefixes(code []byte) byte {
	for {
		b := i.next(code)
		if b&0xF0 == 0x40 {
			i.rex = b
			continue
		}
		switch b {
		case 0x66:
			i.shortOperand = true
			if i.prefix == 0 {
				i.prefix = b
			}
		case 0xF2, 0xF3:
			i.prefix = b
		case 0x67:
			i.shortAddress = true
		case 0xF0:
			i.lock = true
		case 0x64, 0x65:
			i.threadLocal = true
		case 0x26, 0x2E, 0x36, 0x3E: // These segments mean nothing in 64-bit code.
		default:
			return b
		}
		i.rex = 0 // A REX prefix counts only just before the opcode.
	}
}

// escape reads an opcode that began with 0x0F.
func (i *x86Instruction) escape(code []byte) {
	i.opcodeMap = map0F
	i.opcode = i.next(code)
	switch i.opcode {
	case 0x38:
		i.opcodeMap = map0F38
		i.opcode = i.next(code)
	case 0x3A:
		i.opcodeMap = map0F3A
		i.opcode = i.next(code)
	}
}

// vectorPrefix reads a VEX or EVEX prefix and the opcode. They store register numbers inverted.
func (i *x86Instruction) vectorPrefix(code []byte, first byte) bool {
	i.encoding = vex
	head := i.next(code)
	tail := head
	if first == 0xC5 {
		i.opcodeMap = map0F
		i.rex = ^head >> 5 & rexR
	} else {
		tail = i.next(code)
		i.opcodeMap = head & 31
		i.rex = ^head>>5 | tail>>4&rexW
	}
	i.vvvv = int(^tail >> 3 & 15)
	i.prefix = [4]byte{0, 0x66, 0xF3, 0xF2}[tail&3]
	i.vectorBytes = 16 << (tail >> 2 & 1)
	if first == 0x62 {
		last := i.next(code)
		i.encoding = evex
		i.opcodeMap = head & 15
		i.reg = int(^head & 16)
		i.rm = int(i.rex&rexX) << 3
		i.vvvv |= int(^last&8) << 1
		i.masked = last&0x17 != 0
		i.vectorBytes = min(16<<(last>>5&3), 64)
		if last&0x10 != 0 {
			i.vectorBytes = 64 // A rounding mode may stand in place of the length.
		}
	}
	i.opcode = i.next(code)
	halfPrecision := i.encoding == evex && (i.opcodeMap == mapHalf5 || i.opcodeMap == mapHalf6)
	return halfPrecision || i.opcodeMap >= map0F && i.opcodeMap <= map0F3A
}
