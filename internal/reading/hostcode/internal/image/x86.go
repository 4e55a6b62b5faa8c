package image

import (
	"bytes"

	"golang.org/x/arch/x86/x86asm"
)

// The bytes of x86-64 instructions that refer to an address.
const (
	callOpcode      = 0xe8
	jumpOpcode      = 0xe9
	shortJumpOpcode = 0xeb
	escapeOpcode    = 0x0f // It begins a conditional jump with a 32-bit distance.
	indirectOpcode  = 0xff
	callThroughRIP  = 0x15 // The ModRM byte of call *disp(%rip).
	jumpThroughRIP  = 0x25 // The ModRM byte of jmp *disp(%rip).
)

var (
	endbr64   = []byte{0xf3, 0x0f, 0x1e, 0xfa}
	bndPrefix = []byte{0xf2}
	// moveToR11 begins the PLT entries of the mold linker. A 32-bit number follows it.
	moveToR11 = []byte{0x41, 0xbb}
)

// followX86PLT returns what the PLT entry at address jumps to.
func (m *Image) followX86PLT(address uint64) (uint64, bool) {
	const entrySize, jumpSize = 16, 6
	s := m.sectionAt(address)
	if s == nil || s.kind != plt {
		return 0, false
	}
	entry := s.read(address, entrySize)
	jump := bytes.TrimPrefix(bytes.TrimPrefix(entry, endbr64), bndPrefix)
	if bytes.HasPrefix(jump, moveToR11) {
		jump = jump[min(len(jump), len(moveToR11)+4):]
	}
	if len(jump) < jumpSize || jump[0] != indirectOpcode || jump[1] != jumpThroughRIP {
		return 0, false
	}
	next := address + uint64(len(entry)-len(jump)+jumpSize)
	return m.Constant(next+uint64(int32(le.Uint32(jump[2:]))), pointerSize)
}

// scanX86 takes every four bytes for an operand if the bytes before them allow it.
func (sc *scanner) scanX86(s *section) {
	data := s.data
	hasFixedAddresses := sc.hasFixedAddresses()
	var before, last byte // The two bytes that precede the operand.
	for i := 1; i+4 <= len(data); i++ {
		before, last = last, data[i-1]
		address := s.start + uint64(i) - 1
		operand := le.Uint32(data[i:])
		relative := s.start + uint64(i) + 4 + uint64(int32(operand))

		isConditionalJump := before == escapeOpcode && last&0xf0 == 0x80
		isRelativeToRIP := last&0xc7 == 0x05
		isMovabs := before&0xfe == 0x48 && last&0xf8 == 0xb8
		switch {
		case last == callOpcode || last == jumpOpcode || isConditionalJump:
			sc.add(link{target: relative, address: address, isCall: true})
		case isRelativeToRIP:
			callsThrough := before == indirectOpcode && (last == callThroughRIP || last == jumpThroughRIP)
			sc.addOperand(address, relative, callsThrough)
		case isMovabs && i+8 <= len(data) && sc.gotBase != 0:
			// With -mcmodel=large, an address is given by its distance from the GOT.
			sc.addOperand(address, sc.gotBase+le.Uint64(data[i:]), false)
		}
		if hasFixedAddresses {
			sc.add(link{target: uint64(operand), address: address + 1})
		}
	}
}

// shortJumpsTo finds the two-byte jumps to target, such as a tail call of the function next door. Two bytes look
// like one so often that each is checked by decoding.
func (m *Image) shortJumpsTo(target uint64) []Reference {
	const jumpSize, reach = 2, 128
	s := m.sectionAt(target)
	if s == nil || s.kind != code {
		return nil
	}
	var references []Reference
	first := target - min(target-s.start, reach+jumpSize)
	for address := first; address < target+reach && address+jumpSize <= s.end; address++ {
		jump := s.read(address, jumpSize)
		isJump := jump[0] == shortJumpOpcode || jump[0]&0xf0 == 0x70
		if !isJump || address+jumpSize+uint64(int8(jump[1])) != target {
			continue
		}
		if from := m.FunctionAt(address); from == nil || m.mayStartInstruction(from, address) {
			references = append(references, Reference{From: from, Address: address, IsCall: true})
		}
	}
	return references
}

// mayStartInstruction is false only if address is sure to lie inside an instruction of f that is not a jump.
func (m *Image) mayStartInstruction(f *Function, address uint64) bool {
	const maxDecoded = 1 << 20 // Bytes.
	code := m.Code(f)
	wanted := int(address - f.Start)
	if wanted > maxDecoded {
		return true
	}
	for offset := 0; offset != wanted; {
		if bytes.HasPrefix(code[offset:], endbr64) && offset+len(endbr64) <= wanted {
			offset += len(endbr64)
			continue
		}
		// The decoder is not relied on for the length of a VEX or EVEX instruction.
		if first := code[offset]; first == 0xc4 || first == 0xc5 || first == 0x62 {
			return true
		}
		instruction, err := x86asm.Decode(code[offset:], 64)
		if err != nil || instruction.Op == 0 {
			return true
		}
		offset += instruction.Len
		if offset > wanted {
			// A short jump may have prefixes.
			return instruction.PCRel == 1 && offset == wanted+2
		}
	}
	return true
}
