package image

import (
	"cmp"
	"debug/elf"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/elffile"
)

const (
	pageSize = 1 << 12
	// objectBase is where an object's addresses begin. It fits a 32-bit immediate, and is not a number that a
	// program is likely to use.
	objectBase = 0x2b5d3000
	// nowhere is an address near an object at which nothing lies.
	nowhere = objectBase - 16*pageSize
	// importSpacing is the bytes between imports, so that a field of one is seldom taken for the next.
	importSpacing = 256
	// maxAddress keeps sums of addresses and sizes from overflowing.
	maxAddress = 1 << 56
	// maxKeptData is the size in bytes above which a linked file's read-only data is read on demand.
	maxKeptData = 16 << 20
)

// A loader holds what only Open needs.
type loader struct {
	*Image
	// unread is how many more bytes may be read. It stops sections that overlap from multiplying the file's size.
	unread uint64
	// byIndex has an entry for each of the section table's. It is nil for an ignored section.
	byIndex []*section
	// symbols holds the symbol tables by their section's index.
	symbols map[uint32][]symbol
	// importAddresses is keyed by name, so that .symtab and .dynsym agree.
	importAddresses map[string]uint64
	// objectGOT is an object's made-up GOT, and slotOf gives its slot for each address that it holds.
	objectGOT *section
	slotOf    map[uint64]uint64
}

func newLoader(m *Image) *loader {
	return &loader{
		Image:           m,
		unread:          2 * m.file.Size,
		byIndex:         make([]*section, len(m.file.Sections)),
		symbols:         map[uint32][]symbol{},
		importAddresses: map[string]uint64{},
		slotOf:          map[uint64]uint64{},
	}
}

func (l *loader) load() error {
	steps := []func() error{l.layOut, l.readSections, l.readSymbols, l.relocate, l.findFunctions, l.findFileType}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// content reads a section from the file.
func (l *loader) content(header *elffile.Section) ([]byte, error) {
	part, err := l.file.Slice("the section "+string(header.Name), header.Offset, header.Size)
	if err != nil {
		return nil, err
	}
	return l.readAll(part)
}

func (l *loader) readAll(part blob.Blob) ([]byte, error) {
	if part.Size > l.unread {
		return nil, part.Errorf(0, "sections overlap in the file; it is damaged")
	}
	l.unread -= part.Size
	buffer := make([]byte, 0)
	return part.ReadAll(&buffer)
}

// layOut gives an address to every section, and to the imports.
func (l *loader) layOut() error {
	headers := l.file.Sections
	l.sectionAddresses = make([]uint64, len(headers))
	end := uint64(0)
	for i := range headers {
		header := &headers[i]
		if max(header.Address, header.Size, header.Alignment) > maxAddress {
			return l.file.Errorf(0, "the section %s claims %d bytes at address %#x, aligned to %d",
				header.Name, header.Size, header.Address, header.Alignment)
		}
		if !l.IsObject {
			l.sectionAddresses[i] = header.Address
		}
		end = max(end, header.Address+header.Size)
	}
	if l.IsObject {
		return l.layOutObject()
	}
	l.firstImport = alignUp(end, pageSize) + 256*pageSize
	return nil
}

// layOutObject puts the imports, the GOT and the code first. Branches then reach them, however large the data is.
func (l *loader) layOutObject() error {
	const entrySize = 24 // Of both a symbol and a relocation.
	var symbols, relocations uint64
	for _, header := range l.file.Sections {
		switch header.Type {
		case elf.SHT_SYMTAB:
			symbols += min(header.Size, l.file.Size) / entrySize
		case relocationsType:
			relocations += min(header.Size, l.file.Size) / entrySize
		}
	}
	l.firstImport = objectBase
	l.gotBase = alignUp(objectBase+symbols*importSpacing, pageSize)
	l.objectGOT = &section{span: span{start: l.gotBase, end: l.gotBase}, name: ".got", kind: got}
	l.sections = append(l.sections, l.objectGOT)

	next := alignUp(l.gotBase+relocations*pointerSize+1, pageSize)
	for rank := range 3 {
		for i := range l.file.Sections {
			header := &l.file.Sections[i]
			if elf.SectionFlag(header.Flags)&elf.SHF_ALLOC == 0 || layoutRank(header) != rank {
				continue
			}
			l.sectionAddresses[i] = alignUp(next, max(16, min(header.Alignment, pageSize)))
			// The gap keeps the end of one section from being the start of another.
			next = l.sectionAddresses[i] + header.Size + 1
			if next > maxAddress {
				return l.file.Errorf(0, "the section %s claims %d bytes", header.Name, header.Size)
			}
		}
		next = alignUp(next, pageSize)
	}
	return nil
}

// layoutRank orders an object's sections: code, then data with content, then data such as .bss.
func layoutRank(header *elffile.Section) int {
	switch {
	case elf.SectionFlag(header.Flags)&elf.SHF_EXECINSTR != 0:
		return 0
	case header.Type != elf.SHT_NOBITS:
		return 1
	}
	return 2
}

func alignUp(address, alignment uint64) uint64 {
	return (address + alignment - 1) / alignment * alignment
}

func (l *loader) readSections() error {
	for i := range l.file.Sections {
		header := &l.file.Sections[i]
		kind := kindOf(header)
		if kind == ignored {
			continue
		}
		start := l.sectionAddresses[i]
		s := &section{span: span{start: start, end: start + header.Size}, name: string(header.Name), kind: kind}
		if header.Type != elf.SHT_NOBITS {
			if err := l.readSection(s, header); err != nil {
				return err
			}
		}
		l.byIndex[i] = s
		l.sections = append(l.sections, s)
		if !l.IsObject && (s.name == ".got.plt" || s.name == ".got" && l.gotBase == 0) {
			l.gotBase = start
		}
	}

	slices.SortStableFunc(l.sections, func(a, b *section) int { return cmp.Compare(a.start, b.start) })
	for i := 1; i < len(l.sections); i++ {
		if before, s := l.sections[i-1], l.sections[i]; before.end > s.start {
			return l.file.Errorf(0, "the sections %s and %s overlap at address %#x", before.name, s.name, s.start)
		}
	}
	return nil
}

func (l *loader) readSection(s *section, header *elffile.Section) (err error) {
	s.inFile, err = l.file.Slice("the section "+s.name, header.Offset, header.Size)
	if err != nil {
		return err
	}
	isLarge := s.kind == readOnlyData && header.Size > maxKeptData
	if s.kind == writableData || isLarge {
		return nil
	}
	s.data, err = l.readAll(s.inFile)
	return err
}

// findFileType tells a position-independent executable from a shared library, which has the same e_type.
func (l *loader) findFileType() error {
	l.IsExecutable = l.file.Type == elf.ET_EXEC
	if l.file.Type != elf.ET_DYN {
		return nil
	}
	for i := range l.file.Sections {
		header := &l.file.Sections[i]
		if header.Type != elf.SHT_DYNAMIC {
			continue
		}
		entries, err := l.content(header)
		if err != nil {
			return err
		}
		for ; len(entries) >= 2*pointerSize; entries = entries[2*pointerSize:] {
			tag := elf.DynTag(le.Uint64(entries))
			flags := elf.DynFlag1(le.Uint64(entries[pointerSize:]))
			isMarked := tag == elf.DT_FLAGS_1 && flags&elf.DF_1_PIE != 0
			// Old linkers set no flag, but give DT_DEBUG to executables alone.
			if isMarked || tag == elf.DT_DEBUG {
				l.IsExecutable = true
			}
		}
	}
	return nil
}
