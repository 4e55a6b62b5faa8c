package lift

// This file splits an x86-64 instruction into the fields of its encoding. x86asm is several times slower, allocates
// for operands, and lacks some VEX instructions, so it is asked only about rare instructions, in x86_rare.go.

// An encoding is the way that an instruction is prefixed.
type encoding uint8

const (
	legacy encoding = iota
	vex             // AVX and BMI.
	evex            // AVX-512.
)

// The opcode maps, numbered as in a VEX prefix.
const (
	mapOneByte = 0
	map0F      = 1
	map0F38    = 2
	map0F3A    = 3
	mapHalf5   = 5 // This and the next hold the half-precision instructions of AVX-512.
	mapHalf6   = 6
)

const maxX86Length = 15

// An x86Instruction holds the fields of an encoding, with the names that Intel's manual gives them.
type x86Instruction struct {
	length    int
	encoding  encoding
	opcodeMap byte
	opcode    byte
	// prefix selects among the instructions of an opcode. It is 0, 0x66, 0xF2 or 0xF3.
	prefix byte

	rex                        byte // The REX prefix, or the same bits from a VEX or EVEX prefix.
	lock, threadLocal          bool
	shortOperand, shortAddress bool
	masked                     bool // EVEX masks lanes, broadcasts an operand or rounds.
	vectorBytes                int
	reg, rm, vvvv              int // Register numbers. For an operand in memory, rm means nothing.
	extension                  int // The reg field where it is part of the opcode.
	inMemory, relative         bool
	base, index                Register
	scale                      int // The index is shifted left by this.
	displacement, immediate    int64
	scaledDisplacement         bool // EVEX multiplies a one-byte displacement by the operand's size.
}

// The bits of a REX prefix.
const (
	rexB = 1 << iota
	rexX
	rexR
	rexW
)

// These say what follows each opcode, in rows of 16:
//
//	.  nothing                m  ModRM                 x  there is no such instruction
//	b  1 byte                 B  ModRM and 1 byte      t  ModRM, and an immediate if it is a test
//	z  2 or 4 bytes           Z  ModRM and 2 or 4      v  2, 4 or 8 bytes
//	w  2 bytes    e  3 bytes  d  4 bytes               a  an address
const (
	oneByteLayouts = "" +
		"mmmmbzxxmmmmbzxx" + "mmmmbzxxmmmmbzxx" + "mmmmbzxxmmmmbzxx" + "mmmmbzxxmmmmbzxx" + // 00
		"xxxxxxxxxxxxxxxx" + "................" + "xxxmxxxxzZbB...." + "bbbbbbbbbbbbbbbb" + // 40
		"BZxBmmmmmmmmmmmm" + "..........x....." + "aaaa....bz......" + "bbbbbbbbvvvvvvvv" + // 80
		"BBw.xxBZe.w..bx." + "mmmmxxx.mmmmmmmm" + "bbbbbbbbddxb...." + "x.xx..tt......mm" //   C0
	twoByteLayouts = "" +
		"mmmmx.....x.xm.B" + "mmmmmmmmmmmmmmmm" + "mmmmxxxxmmmmmmmm" + "......x.xxxxxxxx" + // 00
		"mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "BBBBmmm.mmmmmmmm" + // 40
		"dddddddddddddddd" + "mmmmmmmmmmmmmmmm" + "...mBmxx...mBmmm" + "mmmmmmmmmmBmmmmm" + // 80
		"mmBmBBBm........" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" + "mmmmmmmmmmmmmmmm" //   C0
)

// decode reads the instruction at the start of code, and reports whether there is a whole one.
func (i *x86Instruction) decode(code []byte) bool {
	i.vectorBytes = 16
	first := i.prefixes(code)
	switch first {
	case 0x0F:
		i.escape(code)
	case 0xC4, 0xC5, 0x62:
		if i.rex != 0 || i.prefix != 0 || i.lock || !i.vectorPrefix(code, first) {
			return false
		}
	default:
		i.opcode = first
	}
	return i.operands(code) && i.length <= min(len(code), maxX86Length)
}

// next returns the next byte. Past the end it returns 0, and decode notices the length.
func (i *x86Instruction) next(code []byte) byte {
	i.length++
	if i.length > len(code) || i.length > maxX86Length {
		return 0
	}
	return code[i.length-1]
}

// number reads a signed little-endian number.
func (i *x86Instruction) number(code []byte, size int) int64 {
	var n int64
	for k := range size {
		n |= int64(i.next(code)) << (8 * k)
	}
	return signed(n, 8*size)
}

func (i *x86Instruction) layout() byte {
	switch i.opcodeMap {
	case mapOneByte:
		return oneByteLayouts[i.opcode]
	case map0F:
		return twoByteLayouts[i.opcode]
	case map0F3A:
		return 'B'
	}
	return 'm'
}

// operands reads what follows the opcode.
func (i *x86Instruction) operands(code []byte) bool {
	layout := i.layout()
	if layout == 'm' || layout == 'B' || layout == 'Z' || layout == 't' {
		i.modRM(code)
	}
	size := 0
	switch layout {
	case 'x':
		return false
	case 'b', 'B':
		size = 1
	case 'w':
		size = 2
	case 'e':
		size = 3
	case 'd':
		size = 4
	case 'z', 'Z':
		size = min(i.operandSize(), 4)
	case 'v':
		size = i.operandSize()
	case 'a':
		size = 8
		if i.shortAddress {
			size = 4
		}
	case 't':
		if i.extension < 2 {
			size = min(i.byteOrOperandSize(), 4)
		}
	}
	if i.opcodeMap == map0F && i.opcode == 0x78 && i.encoding == legacy && i.prefix != 0 {
		size = 2 // AMD's extrq and insertq.
	}
	i.immediate = i.number(code, size)
	return true
}

// modRM reads the ModRM byte, and the SIB byte and displacement that it calls for.
func (i *x86Instruction) modRM(code []byte) {
	b := i.next(code)
	mod := b >> 6
	i.extension = int(b >> 3 & 7)
	i.reg |= i.extension | int(i.rex&rexR)<<1
	i.rm |= int(b&7) | int(i.rex&rexB)<<3
	if mod == 3 {
		return
	}
	i.inMemory = true
	i.index = None
	base := b & 7
	hasSIB := base == 4
	if hasSIB {
		sib := i.next(code)
		base = sib & 7
		i.scale = int(sib >> 6)
		if index := Register(sib>>3&7 | i.rex&rexX<<2); index != rsp {
			i.index = index
		}
	}
	i.base = Register(base | i.rex&rexB<<3)
	switch {
	case mod == 0 && base == 5:
		i.base = None
		i.relative = !hasSIB
		i.displacement = i.number(code, 4)
	case mod == 1:
		i.displacement = i.number(code, 1)
		i.scaledDisplacement = i.encoding == evex
	case mod == 2:
		i.displacement = i.number(code, 4)
	}
}

// operandSize returns the bytes of an integer operand.
func (i *x86Instruction) operandSize() int {
	if i.shortOperand && i.rex&rexW == 0 {
		return 2
	}
	return i.wordSize()
}

// wordSize is operandSize for the instructions that have no 16-bit form.
func (i *x86Instruction) wordSize() int {
	if i.rex&rexW != 0 {
		return 8
	}
	return 4
}

// byteOrOperandSize is operandSize for the pairs of opcodes of which the even one works on a byte.
func (i *x86Instruction) byteOrOperandSize() int {
	if i.opcode&1 == 0 {
		return 1
	}
	return i.operandSize()
}
