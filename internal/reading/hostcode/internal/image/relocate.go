package image

import (
	"bytes"
	"cmp"
	"debug/elf"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/elffile"
)

// relocationsType is the only type of relocation table that the two processors use.
const relocationsType = elf.SHT_RELA //nolint:misspell // It is ELF's name.

// packedRelocationsType is SHT_RELR, the packed list of the pointers to which the loader adds the file's base.
const packedRelocationsType elf.SectionType = 19

// relocationSize is the bytes of an entry of a relocation table.
const relocationSize = 24

// A relocation is an entry of a relocation table, with its symbol looked up.
type relocation struct {
	// offset counts from its section's start in an object, and is an address in any other file.
	offset uint64
	// number is an elf.R_X86_64 or an elf.R_AARCH64.
	number uint32
	symbol symbol
	addend uint64
}

// target returns the address that the relocation refers to.
func (r relocation) target() uint64 { return r.symbol.address + r.addend }

// hasType takes one type of relocation by its numbers on both processors.
func (m *Image) hasType(r relocation, x86 elf.R_X86_64, arm64 elf.R_AARCH64) bool {
	if m.Machine == elf.EM_X86_64 {
		return r.number == uint32(x86)
	}
	return r.number == uint32(arm64)
}

func (l *loader) relocate() error {
	for i := range l.file.Sections {
		header := &l.file.Sections[i]
		isLoaded := elf.SectionFlag(header.Flags)&elf.SHF_ALLOC != 0
		var err error
		switch {
		case l.IsObject && header.Type == relocationsType:
			err = l.relocateObjectSection(header)
		case !l.IsObject && isLoaded && header.Type == relocationsType:
			err = l.eachRelocation(header, l.applyDynamic)
		case !l.IsObject && header.Type == packedRelocationsType:
			err = l.readPackedRelocations(header)
		}
		if err != nil {
			return err
		}
	}

	slices.SortFunc(l.unknownBytes, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	// A binary search needs the ends in order too.
	for i := 1; i < len(l.unknownBytes); i++ {
		l.unknownBytes[i].end = max(l.unknownBytes[i].end, l.unknownBytes[i-1].end)
	}
	return nil
}

func (l *loader) eachRelocation(header *elffile.Section, apply func(relocation)) error {
	table, err := l.content(header)
	if err != nil {
		return err
	}
	symbols := l.symbols[header.Link]
	for ; len(table) >= relocationSize; table = table[relocationSize:] {
		info := le.Uint64(table[8:])
		r := relocation{offset: le.Uint64(table), number: elf.R_TYPE64(info), addend: le.Uint64(table[16:])}
		if index := int(elf.R_SYM64(info)); index != 0 {
			if index >= len(symbols) {
				return l.file.Errorf(header.Offset, "a relocation refers to symbol %d of %d", index, len(symbols))
			}
			r.symbol = symbols[index]
		}
		if r.number != 0 {
			apply(r)
		}
	}
	return nil
}

func (l *loader) relocateObjectSection(header *elffile.Section) error {
	if int(header.Info) >= len(l.byIndex) {
		return l.file.Errorf(header.Offset, "relocations apply to section %d of %d", header.Info, len(l.byIndex))
	}
	s := l.byIndex[header.Info]
	isThreadLocal := elf.SectionFlag(l.file.Sections[header.Info].Flags)&elf.SHF_TLS != 0
	switch {
	case isThreadLocal:
		return l.eachRelocation(header, func(r relocation) { l.notePointer(nil, nowhere, r.target()) })
	case s == nil:
		return nil
	case l.Machine == elf.EM_X86_64:
		return l.eachRelocation(header, func(r relocation) { l.applyX86(s, r) })
	}
	return l.eachRelocation(header, func(r relocation) { l.applyARM64(s, r) })
}

// applyDynamic does what the loader would, for a file that is loaded at its own addresses.
func (l *loader) applyDynamic(r relocation) {
	s := l.sectionAt(r.offset)
	is := func(x86 elf.R_X86_64, arm64 elf.R_AARCH64) bool { return l.hasType(r, x86, arm64) }
	switch {
	case is(elf.R_X86_64_RELATIVE, elf.R_AARCH64_RELATIVE), is(elf.R_X86_64_64, elf.R_AARCH64_ABS64),
		is(elf.R_X86_64_GLOB_DAT, elf.R_AARCH64_GLOB_DAT), is(elf.R_X86_64_JMP_SLOT, elf.R_AARCH64_JUMP_SLOT):
		l.store(s, r.offset, pointerSize, r.target())
		l.notePointer(s, r.offset, r.target())
	case is(elf.R_X86_64_COPY, elf.R_AARCH64_COPY):
		l.noteUnknown(r.offset, r.symbol.size)
	case is(elf.R_X86_64_TLSDESC, elf.R_AARCH64_TLSDESC):
		l.noteUnknown(r.offset, 2*pointerSize)
	default:
		l.noteUnknown(r.offset, pointerSize)
		l.notePointer(nil, r.offset, r.target())
	}
}

// readPackedRelocations notes the pointers that .relr.dyn lists. Their values are in place already. An even entry
// is a pointer's address, and an odd one is a bitmap of the 63 words that follow.
func (l *loader) readPackedRelocations(header *elffile.Section) error {
	table, err := l.content(header)
	if err != nil {
		return err
	}
	var next, count uint64
	for ; len(table) >= pointerSize; table = table[pointerSize:] {
		entry := le.Uint64(table)
		bitmap := entry >> 1
		words := 63
		if entry&1 == 0 {
			next = entry
			bitmap = 1
			words = 1
		}
		for i := range words {
			if bitmap>>i&1 != 0 {
				l.notePointerAt(next)
				count++
			}
			next += pointerSize
		}
		if count > l.file.Size/pointerSize {
			return l.file.Errorf(header.Offset, "%s lists more pointers than the file can hold", header.Name)
		}
	}
	return nil
}

func (l *loader) notePointerAt(address uint64) {
	s := l.sectionAt(address)
	if s == nil {
		return
	}
	if word := s.read(address, pointerSize); len(word) == pointerSize {
		l.notePointer(s, address, le.Uint64(word))
	}
}

// notePointer records that target's address is stored in s, which may be nil. A GOT slot is left out, because what
// matters is how the code uses it.
func (l *loader) notePointer(s *section, address, target uint64) {
	if s == nil || s.kind != got && s.kind != unwindTable {
		l.pointers = append(l.pointers, link{target: target, address: address})
	}
}

func (l *loader) noteUnknown(address, size uint64) {
	l.unknownBytes = append(l.unknownBytes, span{start: address, end: address + min(size, maxAddress)})
}

// field returns bytes of s, which may be nil, for a relocation to change. If the section's content is not kept, it
// returns nil and the bytes count as unknown.
func (l *loader) field(s *section, address, size uint64) []byte {
	if s == nil || s.kind == writableData || !s.contains(address) {
		return nil
	}
	if s.data == nil || size > s.end-address {
		l.noteUnknown(address, size)
		return nil
	}
	if !s.ownsData {
		s.data = bytes.Clone(s.data)
		s.ownsData = true
	}
	return s.read(address, size)
}

// store writes the low bytes of value.
func (l *loader) store(s *section, address, size, value uint64) {
	var word [pointerSize]byte
	le.PutUint64(word[:], value)
	copy(l.field(s, address, size), word[:])
}

// slot returns the address of the slot of an object's GOT that holds target.
func (l *loader) slot(target uint64) uint64 {
	address, ok := l.slotOf[target]
	if !ok {
		address = l.objectGOT.end
		l.objectGOT.data = le.AppendUint64(l.objectGOT.data, target)
		l.objectGOT.end += pointerSize
		l.slotOf[target] = address
	}
	return address
}
