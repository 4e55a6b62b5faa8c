package image

import "slices"

// instructionSize is the bytes of an arm64 instruction.
const instructionSize = 4

// An instruction is one of arm64. Its methods know the few forms that make or use an address.
type instruction uint32

// The instructions that PLT entries and veneers have in full.
const (
	btiC        instruction = 0xd503245f
	brX16       instruction = 0xd61f0200
	adrX17      instruction = 0x10000011 // adr x17, .
	addX16ToX17 instruction = 0x8b110210 // add x16, x16, x17
)

// Register numbers. As the base of an address, 31 is the stack pointer.
const (
	x16 = 16
	x17 = 17
	sp  = 31
)

func (i instruction) bits(low, width int) uint64 { return uint64(i) >> low & (1<<width - 1) }

func (i instruction) signedBits(low, width int) uint64 {
	return uint64(int64(i.bits(low, width)<<(64-width)) >> (64 - width))
}

func (i instruction) destination() uint64 { return i.bits(0, 5) }
func (i instruction) base() uint64        { return i.bits(5, 5) }

func (i instruction) isADR() bool         { return i&0x9f000000 == 0x10000000 }
func (i instruction) isADRP() bool        { return i&0x9f000000 == 0x90000000 }
func (i instruction) isAdd() bool         { return i&0xffc00000 == 0x91000000 }
func (i instruction) isLoad() bool        { return i&0xffc00000 == 0xf9400000 }
func (i instruction) isLoadLiteral() bool { return i&0xff000000 == 0x58000000 }
func (i instruction) isJump() bool        { return i&0xfc000000 == 0x14000000 }
func (i instruction) isCall() bool        { return i&0xfc000000 == 0x94000000 }
func (i instruction) isIndirect() bool    { return i&0xfe000000 == 0xd6000000 }
func (i instruction) isMoveWide() bool    { return i&0xdf800000 == 0xd2800000 } // movz or movk

// copies reports whether the instruction may move, select or store a register.
func (i instruction) copies(register uint64) bool {
	isMove := i&0xffe0ffe0 == 0xaa0003e0
	isSelect := i&0xffe00c00 == 0x9a800000
	isMoveToVector := i&0xfffffc00 == 0x9e670000
	isStore := i&0xce400000 == 0xc8000000
	isStorePair := i&0xfe400000 == 0xa8000000
	switch {
	case isMove:
		return i.bits(16, 5) == register
	case isSelect:
		return i.bits(16, 5) == register || i.base() == register
	case isMoveToVector:
		return i.base() == register
	case isStorePair:
		return i.destination() == register || i.bits(10, 5) == register
	}
	return isStore && i.destination() == register
}

// formedAddress returns the result of an adr or an adrp that lies at address.
func (i instruction) formedAddress(address uint64) uint64 {
	distance := i.signedBits(5, 19)<<2 | i.bits(29, 2)
	if i.isADRP() {
		return (address/pageSize + distance) * pageSize
	}
	return address + distance
}

// offset returns the bytes that an add or a 64-bit load adds to its base.
func (i instruction) offset() uint64 {
	if i.isLoad() {
		return i.bits(10, 12) * pointerSize
	}
	return i.bits(10, 12)
}

// literal returns the address that a load relative to its own address reads.
func (i instruction) literal(address uint64) uint64 {
	return address + i.signedBits(5, 19)*instructionSize
}

// branchTarget returns where a direct branch at address leads.
func (i instruction) branchTarget(address uint64) (uint64, bool) {
	isConditional := i&0xff000000 == 0x54000000
	comparesWithZero := i&0x7e000000 == 0x34000000
	testsBit := i&0x7e000000 == 0x36000000
	switch {
	case i.isJump() || i.isCall():
		return address + i.signedBits(0, 26)*instructionSize, true
	case isConditional || comparesWithZero:
		return address + i.signedBits(5, 19)*instructionSize, true
	case testsBit:
		return address + i.signedBits(5, 14)*instructionSize, true
	}
	return 0, false
}

// instructionAt returns zero, which is no valid instruction, outside the section's code.
func (s *section) instructionAt(address uint64) instruction {
	if !s.contains(address) || s.end-address < instructionSize {
		return 0
	}
	return instruction(le.Uint32(s.data[address-s.start:]))
}

// followARM64Stub returns what the PLT entry or the veneer at address jumps to.
func (m *Image) followARM64Stub(address uint64) (uint64, bool) {
	s := m.sectionAt(address)
	if s == nil || !s.isCode() || m.IsObject {
		return 0, false
	}
	if s.instructionAt(address) == btiC {
		address += instructionSize
	}
	at := func(index uint64) instruction { return s.instructionAt(address + index*instructionSize) }
	first := at(0)
	if first.destination() != x16 {
		return 0, false
	}
	second := at(1)
	usesPage := (first.isADRP() || first.isADR()) && second.base() == x16
	switch {
	case usesPage && s.kind == plt && second.isLoad() && second.destination() == x17:
		return m.Constant(first.formedAddress(address)+second.offset(), pointerSize)
	case usesPage && second.isAdd() && second.destination() == x16 && at(2) == brX16:
		return first.formedAddress(address) + second.offset(), true
	case first.isLoadLiteral() && second == brX16:
		return m.Constant(first.literal(address), pointerSize)
	case first.isLoadLiteral() && second == adrX17 && at(2) == addX16ToX17 && at(3) == brX16:
		distance, ok := m.Constant(first.literal(address), pointerSize)
		return address + instructionSize + distance, ok
	}
	return 0, false
}

// scanARM64 scans each function, and each gap between functions, by itself.
func (sc *scanner) scanARM64(s *section) {
	for start := s.start; start < s.end; {
		f := sc.FunctionAt(start)
		end := start + instructionSize
		if f != nil {
			end = alignUp(f.End, instructionSize)
		}
		for f == nil && end < s.end && sc.FunctionAt(end) == nil {
			end += instructionSize
		}
		sc.scanARM64Range(s, span{start: start, end: end})
		start = end
	}
}

// scanARM64Range finds the links of one function. An address is made in two steps: adrp gives its page, and an add
// or a load the rest. Where the page is not used up at once, it is tried with every add and load of the function.
func (sc *scanner) scanARM64Range(s *section, function span) {
	var keptPages []uint64
	var wideValues [32]uint64
	for address := function.start; address < function.end; address += instructionSize {
		i := s.instructionAt(address)
		target, isBranch := i.branchTarget(address)
		switch {
		case isBranch:
			sc.add(link{target: target, address: address, isCall: true})
		case i.isLoadLiteral():
			sc.addOperand(address, i.literal(address), false)
		case i.isMoveWide() && sc.hasFixedAddresses():
			value := &wideValues[i.destination()]
			shift := 16 * i.bits(21, 2)
			if keepsOtherBits := i.bits(29, 1) == 1; !keepsOtherBits {
				*value = 0
			}
			*value = *value&^(0xffff<<shift) | i.bits(5, 16)<<shift
			sc.add(link{target: *value, address: address})
		case i.isADR() || i.isADRP():
			if _, isVeneer := sc.followARM64Stub(address); isVeneer {
				continue
			}
			formed := i.formedAddress(address)
			if i.isADR() {
				sc.add(link{target: formed, address: address})
			}
			// The linker turns some adrp into adr, to work around an erratum of the Cortex-A53.
			if formed%pageSize == 0 && !sc.followPage(s, address) {
				keptPages = append(keptPages, formed)
			}
		}
	}
	sc.tryPages(s, function, keptPages)
}

// followPage adds the uses of the page that the instruction at start forms. It reports whether they are sure to be
// all, because the register is overwritten before it is copied and before the code branches.
func (sc *scanner) followPage(s *section, start uint64) (usedUp bool) {
	const maxSteps = 64
	page := s.instructionAt(start).formedAddress(start)
	register := s.instructionAt(start).destination()
	mayLiveOn := false
	address := start + instructionSize
	for range maxSteps {
		i := s.instructionAt(address)
		if (i.isAdd() || i.isLoad()) && i.base() == register {
			sc.addPageUse(address, i, page)
		}
		overwrites := i.isAdd() || i.isLoad() || i.isADRP() || i.isMoveWide()
		if overwrites && i.destination() == register {
			return !mayLiveOn
		}
		target, isBranch := i.branchTarget(address)
		if i.copies(register) || i.isIndirect() || isBranch && !i.isCall() && !i.isJump() {
			mayLiveOn = true
		}
		address += instructionSize
		if i.isJump() {
			address = target
		}
	}
	return false
}

func (sc *scanner) addPageUse(address uint64, use instruction, page uint64) {
	operand := page + use.offset()
	if use.isAdd() {
		sc.add(link{target: operand, address: address})
	} else if s := sc.sectionAt(operand); s != nil && !s.isCode() {
		sc.addOperand(address, operand, false)
	}
}

// tryPages pairs the pages with every add and load of a function.
func (sc *scanner) tryPages(s *section, function span, pages []uint64) {
	// No compiler keeps this many pages in registers and on the stack. The bound is for damaged code.
	const maxPages = 256
	slices.Sort(pages)
	pages = slices.Compact(pages)
	pages = pages[:min(len(pages), maxPages)]
	if len(pages) == 0 {
		return
	}
	// One link for each offset is enough to show that the function takes the address.
	tried := map[instruction]bool{}
	for address := function.start; address < function.end; address += instructionSize {
		i := s.instructionAt(address)
		withoutRegisters := i >> 10
		if !i.isAdd() && !i.isLoad() || i.base() == sp || tried[withoutRegisters] {
			continue
		}
		tried[withoutRegisters] = true
		for _, page := range pages {
			sc.addPageUse(address, i, page)
		}
	}
}
