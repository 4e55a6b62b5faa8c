package image

import "debug/elf"

// applyX86 does what the linker would with a relocation of an x86-64 object.
func (l *loader) applyX86(s *section, r relocation) {
	place := s.start + r.offset
	switch elf.R_X86_64(r.number) {
	case elf.R_X86_64_64:
		l.store(s, place, 8, r.target())
		l.notePointer(s, place, r.target())
	case elf.R_X86_64_32, elf.R_X86_64_32S:
		l.store(s, place, 4, r.target())
		l.notePointer(s, place, r.target())
	case elf.R_X86_64_PC32, elf.R_X86_64_PLT32:
		l.store(s, place, 4, r.target()-place)
		if s.kind != code {
			l.notePointer(s, place, r.target())
		}
	case elf.R_X86_64_PC64:
		l.store(s, place, 8, r.target()-place)
		l.notePointer(s, place, r.target())
	case elf.R_X86_64_GOTPCREL, elf.R_X86_64_GOTPCRELX, elf.R_X86_64_REX_GOTPCRELX:
		l.store(s, place, 4, l.slot(r.symbol.address)+r.addend-place)
	case elf.R_X86_64_GOTPC32:
		l.store(s, place, 4, l.gotBase+r.addend-place)
	case elf.R_X86_64_GOTPC64:
		l.store(s, place, 8, l.gotBase+r.addend-place)
	case elf.R_X86_64_GOTOFF64, elf.R_X86_64_PLTOFF64:
		l.store(s, place, 8, r.target()-l.gotBase)
	case elf.R_X86_64_GOT64, elf.R_X86_64_GOTPLT64:
		l.store(s, place, 8, l.slot(r.symbol.address)+r.addend-l.gotBase)
	case elf.R_X86_64_TLSGD, elf.R_X86_64_TLSLD, elf.R_X86_64_GOTTPOFF, elf.R_X86_64_GOTPC32_TLSDESC:
		// Left at zero, the operand would read the next instruction as if it were a constant.
		l.store(s, place, 4, nowhere-place)
	case elf.R_X86_64_TPOFF32, elf.R_X86_64_DTPOFF32:
		// This keeps thread-local variables apart, which is all that their offsets are good for.
		l.store(s, place, 4, r.target()-objectBase)
	default:
		l.noteUnknown(place, pointerSize)
		l.notePointer(s, place, r.target())
	}
}

// applyARM64 does what the linker would with a relocation of an arm64 object.
func (l *loader) applyARM64(s *section, r relocation) {
	place := s.start + r.offset
	target := r.target()
	// setBits replaces width bits of the instruction, from bit number low upwards.
	setBits := func(low, width int, value uint64) {
		if field := l.field(s, place, instructionSize); field != nil {
			mask := uint32(1<<width-1) << low
			le.PutUint32(field, le.Uint32(field)&^mask|uint32(value)<<low&mask)
		}
	}
	setADR := func(value uint64) {
		setBits(29, 2, value)
		setBits(5, 19, value>>2)
	}
	setPage := func(address uint64) { setADR(address/pageSize - place/pageSize) }
	setOffsetInPage := func(address, accessSize uint64) { setBits(10, 12, address%pageSize/accessSize) }
	setQuarter := func(quarter int) {
		setBits(5, 16, target>>(16*quarter))
		l.notePointer(s, place, target)
	}

	switch elf.R_AARCH64(r.number) {
	case elf.R_AARCH64_ABS64:
		l.store(s, place, 8, target)
		l.notePointer(s, place, target)
	case elf.R_AARCH64_ABS32:
		l.store(s, place, 4, target)
		l.notePointer(s, place, target)
	case elf.R_AARCH64_PREL64:
		l.store(s, place, 8, target-place)
		l.notePointer(s, place, target)
	case elf.R_AARCH64_PREL32:
		l.store(s, place, 4, target-place)
		l.notePointer(s, place, target)
	case elf.R_AARCH64_CALL26, elf.R_AARCH64_JUMP26:
		setBits(0, 26, (target-place)/instructionSize)
	case elf.R_AARCH64_CONDBR19, elf.R_AARCH64_LD_PREL_LO19:
		setBits(5, 19, (target-place)/instructionSize)
	case elf.R_AARCH64_TSTBR14:
		setBits(5, 14, (target-place)/instructionSize)
	case elf.R_AARCH64_GOT_LD_PREL19:
		setBits(5, 19, (l.slot(target)-place)/instructionSize)
	case elf.R_AARCH64_ADR_PREL_LO21:
		setADR(target - place)
	case elf.R_AARCH64_ADR_PREL_PG_HI21, elf.R_AARCH64_ADR_PREL_PG_HI21_NC:
		setPage(target)
	case elf.R_AARCH64_ADR_GOT_PAGE:
		setPage(l.slot(target))
	case elf.R_AARCH64_LD64_GOT_LO12_NC:
		setOffsetInPage(l.slot(target), pointerSize)
	case elf.R_AARCH64_LD64_GOTPAGE_LO15:
		setBits(10, 12, (l.slot(target)-l.gotBase)/pointerSize)
	case elf.R_AARCH64_ADD_ABS_LO12_NC, elf.R_AARCH64_LDST8_ABS_LO12_NC:
		setOffsetInPage(target, 1)
	case elf.R_AARCH64_LDST16_ABS_LO12_NC:
		setOffsetInPage(target, 2)
	case elf.R_AARCH64_LDST32_ABS_LO12_NC:
		setOffsetInPage(target, 4)
	case elf.R_AARCH64_LDST64_ABS_LO12_NC:
		setOffsetInPage(target, 8)
	case elf.R_AARCH64_LDST128_ABS_LO12_NC:
		setOffsetInPage(target, 16)
	case elf.R_AARCH64_MOVW_UABS_G0, elf.R_AARCH64_MOVW_UABS_G0_NC:
		setQuarter(0)
	case elf.R_AARCH64_MOVW_UABS_G1, elf.R_AARCH64_MOVW_UABS_G1_NC:
		setQuarter(1)
	case elf.R_AARCH64_MOVW_UABS_G2, elf.R_AARCH64_MOVW_UABS_G2_NC:
		setQuarter(2)
	case elf.R_AARCH64_MOVW_UABS_G3:
		setQuarter(3)
	case elf.R_AARCH64_TLSGD_ADR_PAGE21, elf.R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, elf.R_AARCH64_TLSDESC_ADR_PAGE21:
		// Left at zero, the page would be the code's own, and a load from it would look like a constant.
		setPage(nowhere)
	default:
		l.noteUnknown(place, instructionSize)
		l.notePointer(s, place, target)
	}
}
