// Package elffile reads the section table of a little-endian ELF file. It stands in for debug/elf,
// which refuses cubins for their version field and may panic on damaged files.
package elffile

import (
	"bytes"
	"debug/elf"
	"encoding/binary"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

var le = binary.LittleEndian

// Is reports whether a file that starts with head is ELF.
func Is(head []byte) bool { return bytes.HasPrefix(head, []byte(elf.ELFMAG)) }

// A File is an ELF header with its sections.
type File struct {
	blob.Blob
	Is64       bool
	ABIVersion int
	Type       elf.Type
	Version    uint32
	Flags      uint32
	Sections   []Section

	// nameBudget stops a file whose names all point into one long string from costing quadratic time.
	nameBudget int64
}

// A Section is an entry of the section table.
type Section struct {
	Name         []byte
	Type         elf.SectionType
	Link, Info   uint32
	Flags        uint64
	Offset, Size uint64
	nameOffset   uint32
}

// Open reads the header and the section table. A big-endian file comes back with no sections.
func Open(b blob.Blob) (*File, error) {
	h, err := b.Read("the ELF header", 0, 64)
	if err != nil {
		return nil, err
	}
	if !Is(h) {
		return nil, b.Errorf(0, "expected an ELF file, found the bytes % x", h[:4])
	}
	f := &File{Blob: b, Is64: h[elf.EI_CLASS] == byte(elf.ELFCLASS64), ABIVersion: int(h[elf.EI_ABIVERSION]), nameBudget: 16*int64(b.Size) + 1<<20}
	if h[elf.EI_DATA] == byte(elf.ELFDATA2MSB) {
		return f, nil
	}
	f.Type, f.Version = elf.Type(le.Uint16(h[16:])), le.Uint32(h[20:])
	table, rest, entrySize := uint64(le.Uint32(h[32:])), h[36:], uint64(40)
	if f.Is64 {
		table, rest, entrySize = le.Uint64(h[40:]), h[48:], 64
	}
	f.Flags = le.Uint32(rest)
	if table == 0 {
		return f, nil
	}
	if claimed := le.Uint16(rest[10:]); uint64(claimed) != entrySize {
		return nil, b.Errorf(0, "the ELF header gives sections a size of %d, not %d", claimed, entrySize)
	}
	return f, f.readSections(table, entrySize, uint64(le.Uint16(rest[12:])), uint64(le.Uint16(rest[14:])))
}

func (f *File) readSections(table, entrySize, count, namesIndex uint64) error {
	const mostSections = 1 << 21
	raw, err := f.Read("the section table", table, entrySize)
	if err != nil {
		return err
	}
	// Values too large for the header are kept in the first section.
	first := f.section(raw)
	if count == 0 {
		count = first.Size
	}
	if namesIndex == uint64(elf.SHN_XINDEX) {
		namesIndex = uint64(first.Link)
	}
	if count > mostSections || namesIndex >= count {
		return f.Errorf(table, "the section table claims %d sections, with their names in number %d", count, namesIndex)
	}
	if raw, err = f.Read("the section table", table, count*entrySize); err != nil {
		return err
	}
	f.Sections = make([]Section, count)
	for i := range f.Sections {
		f.Sections[i] = f.section(raw[uint64(i)*entrySize:])
	}
	names, err := f.Data(&f.Sections[namesIndex])
	for i := 0; err == nil && i < len(f.Sections); i++ {
		f.Sections[i].Name, err = f.NameAt(names, f.Sections[i].nameOffset)
	}
	return err
}

func (f *File) section(raw []byte) Section {
	s := Section{nameOffset: le.Uint32(raw), Type: elf.SectionType(le.Uint32(raw[4:]))}
	if f.Is64 {
		s.Flags, s.Offset, s.Size, s.Link, s.Info = le.Uint64(raw[8:]), le.Uint64(raw[24:]), le.Uint64(raw[32:]), le.Uint32(raw[40:]), le.Uint32(raw[44:])
	} else {
		s.Flags, s.Offset, s.Size = uint64(le.Uint32(raw[8:])), uint64(le.Uint32(raw[16:])), uint64(le.Uint32(raw[20:]))
		s.Link, s.Info = le.Uint32(raw[24:]), le.Uint32(raw[28:])
	}
	return s
}

// NameAt returns a string of a string table.
func (f *File) NameAt(table []byte, offset uint32) ([]byte, error) {
	name := blob.CString(table, uint64(offset))
	if f.nameBudget -= int64(len(name)); name == nil && offset != 0 || f.nameBudget < 0 {
		return nil, f.Errorf(0, "the name at %d does not fit its string table of %d bytes", offset, len(table))
	}
	return name, nil
}

// Data returns a section's content.
func (f *File) Data(s *Section) ([]byte, error) {
	if s.Offset <= f.Size && s.Size <= f.Size-s.Offset {
		return f.Read("a section", s.Offset, s.Size)
	}
	return f.Read("the section "+string(s.Name), s.Offset, s.Size)
}
