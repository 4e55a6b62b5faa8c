// Package elffile reads the sections and symbols of a little-endian ELF file. It stands in for
// debug/elf, which refuses cubins for their version field and may panic on damaged files.
package elffile

import (
	"bytes"
	"debug/elf"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

// maxSections bounds the memory that a damaged header can claim.
const maxSections = 1 << 21

// Is reports whether a file that starts with head is ELF.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(elf.ELFMAG)) }

// IsFor reports whether a file that starts with head is ELF for the given machine.
func IsFor(head []byte, machine elf.Machine) bool {
	return Is(head) && len(head) >= eMachine+2 && elf.Machine(le.Uint16(head[eMachine:])) == machine
}

// A File is an ELF header with its sections.
type File struct {
	blob.Blob
	ABIVersion int         // EI_ABIVERSION
	Type       elf.Type    // e_type
	Machine    elf.Machine // e_machine
	Entry      uint64      // e_entry
	Version    uint32      // e_version
	Flags      uint32      // e_flags
	Sections   []Section

	layout *layout
	// nameBudget is how many more bytes of names may be read. It stops a file whose names all point
	// into one long string from costing quadratic time.
	nameBudget int64
}

// A Section is an entry of the section table.
type Section struct {
	Name         []byte
	Type         elf.SectionType
	Link, Info   uint32
	Flags        uint64
	Offset, Size uint64 // In bytes.
	Address      uint64 // Where it is loaded. It is zero in an object.
	Alignment    uint64 // In bytes. Zero means none.
	nameOffset   uint32
}

// Open reads the header and the section table. A big-endian file comes back with no sections.
func Open(b blob.Blob) (*File, error) {
	header, err := b.Read("the ELF header", 0, headerSize)
	if err != nil {
		return nil, err
	}
	if !Is(header) {
		return nil, b.Errorf(0, "expected an ELF file, found the bytes % x", header[:len(elf.ELFMAG)])
	}
	l := &layout32
	if elf.Class(header[elf.EI_CLASS]) == elf.ELFCLASS64 {
		l = &layout64
	}
	f := &File{
		Blob:       b,
		ABIVersion: int(header[elf.EI_ABIVERSION]),
		layout:     l,
		nameBudget: 16*int64(b.Size) + 1<<20, // Real files share some names, and stay far below this.
	}
	if elf.Data(header[elf.EI_DATA]) == elf.ELFDATA2MSB {
		return f, nil
	}
	f.Type = elf.Type(le.Uint16(header[eType:]))
	f.Machine = elf.Machine(le.Uint16(header[eMachine:]))
	f.Entry = l.addressAt(header, eEntry)
	f.Version = le.Uint32(header[eVersion:])
	f.Flags = le.Uint32(header[l.eFlags:])

	tableOffset := l.addressAt(header, l.eShoff)
	if tableOffset == 0 {
		return f, nil // The file has no section table.
	}
	if claimed := le.Uint16(header[l.eShentsize:]); uint64(claimed) != l.sectionHeaderSize {
		return nil, b.Errorf(0, "the ELF header gives sections a size of %d, not %d", claimed, l.sectionHeaderSize)
	}
	count := uint64(le.Uint16(header[l.eShnum:]))
	namesIndex := uint64(le.Uint16(header[l.eShstrndx:]))
	return f, f.readSections(tableOffset, count, namesIndex)
}

// Is64 reports whether the file is ELF64.
func (f *File) Is64() bool { return f.layout == &layout64 }

// readSections reads the section table. namesIndex is the section that holds the sections' names.
func (f *File) readSections(tableOffset, count, namesIndex uint64) error {
	entrySize := f.layout.sectionHeaderSize
	firstEntry, err := f.Read("the section table", tableOffset, entrySize)
	if err != nil {
		return err
	}
	// Values too large for the ELF header's 16 bits are kept in the first section's header.
	first := f.parseSection(firstEntry)
	if count == 0 {
		count = first.Size
	}
	if namesIndex == uint64(elf.SHN_XINDEX) {
		namesIndex = uint64(first.Link)
	}
	if count > maxSections || namesIndex >= count {
		return f.Errorf(tableOffset, "the section table claims %d sections, with their names in number %d",
			count, namesIndex)
	}

	table, err := f.Read("the section table", tableOffset, count*entrySize)
	if err != nil {
		return err
	}
	f.Sections = make([]Section, count)
	for i := range f.Sections {
		f.Sections[i] = f.parseSection(table[uint64(i)*entrySize:])
	}

	names, err := f.Data(&f.Sections[namesIndex])
	if err != nil {
		return err
	}
	for i := range f.Sections {
		s := &f.Sections[i]
		s.Name, err = f.NameAt(names, s.nameOffset)
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *File) parseSection(header []byte) Section {
	l := f.layout
	return Section{
		nameOffset: le.Uint32(header[shName:]),
		Type:       elf.SectionType(le.Uint32(header[shType:])),
		Flags:      l.addressAt(header, l.shFlags),
		Offset:     l.addressAt(header, l.shOffset),
		Size:       l.addressAt(header, l.shSize),
		Address:    l.addressAt(header, l.shAddr),
		Alignment:  l.addressAt(header, l.shAddralign),
		Link:       le.Uint32(header[l.shLink:]),
		Info:       le.Uint32(header[l.shInfo:]),
	}
}

// A Symbol is an entry of a symbol table.
type Symbol struct {
	// NameOffset is for NameAt. The string table is the section that the symbol table's Link gives.
	NameOffset uint32
	Type       elf.SymType
	Other      byte // st_other
	Defined    bool
}

// SymbolCount returns how many symbols the content of a symbol table holds.
func (f *File) SymbolCount(table []byte) int { return len(table) / f.layout.symbolSize }

// SymbolAt returns an entry of a symbol table. index must be below SymbolCount.
func (f *File) SymbolAt(table []byte, index int) Symbol {
	l := f.layout
	entry := table[index*l.symbolSize:]
	return Symbol{
		NameOffset: le.Uint32(entry[stName:]),
		Type:       elf.ST_TYPE(entry[l.stInfo]),
		Other:      entry[l.stOther],
		Defined:    elf.SectionIndex(le.Uint16(entry[l.stShndx:])) != elf.SHN_UNDEF,
	}
}

// A Definition is what a linker needs to know of a Symbol.
type Definition struct {
	Binding elf.SymBind
	Section elf.SectionIndex
	// Value is an offset within the section in an object, and an address in any other file.
	Value uint64
	// Size is in bytes. Zero means that it is not known.
	Size uint64
}

// DefinitionAt returns the rest of the entry that SymbolAt reads.
func (f *File) DefinitionAt(table []byte, index int) Definition {
	l := f.layout
	entry := table[index*l.symbolSize:]
	return Definition{
		Binding: elf.ST_BIND(entry[l.stInfo]),
		Section: elf.SectionIndex(le.Uint16(entry[l.stShndx:])),
		Value:   l.addressAt(entry, l.stValue),
		Size:    l.addressAt(entry, l.stSize),
	}
}

// NameAt returns a string of a string table. Offset 0 means no name, and is valid in an empty table too.
func (f *File) NameAt(table []byte, offset uint32) ([]byte, error) {
	name := blob.CString(table, uint64(offset))
	f.nameBudget -= int64(len(name))
	outsideTable := name == nil && offset != 0
	if outsideTable || f.nameBudget < 0 {
		return nil, f.Errorf(0, "the name at %d does not fit its string table of %d bytes", offset, len(table))
	}
	return name, nil
}

// Data returns a section's content.
func (f *File) Data(s *Section) ([]byte, error) {
	what := "a section"
	// Spelling out the name costs an allocation, so it is done only for an error that is sure to come.
	if insideFile := s.Offset <= f.Size && s.Size <= f.Size-s.Offset; !insideFile {
		what = "the section " + string(s.Name)
	}
	return f.Read(what, s.Offset, s.Size)
}
