package image

import (
	"debug/elf"
	"sort"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/elffile"
)

// A kind says what a section is used for.
type kind uint8

const (
	ignored kind = iota // Device code, thread-local data, the linker's tables and whatever is not loaded.
	code
	plt
	got
	readOnlyData
	relocatedData // Only the loader writes to it.
	writableData
	unwindTable
)

// A section is a range of the loaded file.
type section struct {
	span
	name string
	kind kind
	// data is the content with relocations applied. If it is nil, the content is read from inFile on demand.
	data []byte
	// ownsData is false while data may be the caller's memory, which must not be changed.
	ownsData bool
	// inFile is empty for a section such as .bss.
	inFile blob.Blob
}

func (s *section) isCode() bool { return s.kind == code || s.kind == plt }

// read returns at most size bytes from an address within the section. It returns none if the file cannot be read.
func (s *section) read(address, size uint64) []byte {
	offset := address - s.start
	size = min(size, s.end-address)
	if s.data != nil {
		return s.data[offset : offset+size : offset+size]
	}
	data, err := s.inFile.Read(s.name, offset, size)
	if err != nil {
		return nil
	}
	return data
}

// sectionAt returns the section that contains address, or nil.
func (m *Image) sectionAt(address uint64) *section {
	i := sort.Search(len(m.sections), func(i int) bool { return m.sections[i].end > address })
	if i == len(m.sections) || m.sections[i].start > address {
		return nil
	}
	return m.sections[i]
}

// x86UnwindType is SHT_X86_64_UNWIND, the type that clang gives to .eh_frame.
const x86UnwindType elf.SectionType = 0x70000001

func kindOf(header *elffile.Section) kind {
	flags := elf.SectionFlag(header.Flags)
	if flags&elf.SHF_ALLOC == 0 || flags&elf.SHF_TLS != 0 || header.Size == 0 {
		return ignored
	}
	switch header.Type {
	case elf.SHT_NOBITS:
		return writableData
	case elf.SHT_PROGBITS, elf.SHT_INIT_ARRAY, elf.SHT_FINI_ARRAY, elf.SHT_PREINIT_ARRAY, x86UnwindType:
	default:
		return ignored
	}

	name := string(header.Name)
	isExecutable := flags&elf.SHF_EXECINSTR != 0
	switch {
	case isNamed(name, ".nv_fatbin", "__nv_relfatbin", ".eh_frame_hdr", ".gcc_except_table", ".sframe"):
		return ignored
	case name == ".eh_frame":
		return unwindTable
	case isExecutable && isNamed(name, ".plt", ".iplt"):
		return plt
	case isExecutable:
		return code
	case isNamed(name, ".got"):
		return got
	case isNamed(name, ".data.rel.ro", ".init_array", ".fini_array", ".ctors", ".dtors"):
		return relocatedData
	case flags&elf.SHF_WRITE != 0:
		return writableData
	}
	return readOnlyData
}

// isNamed reports whether a section has one of the names, alone or with a suffix as in .got.plt.
func isNamed(name string, names ...string) bool {
	for _, wanted := range names {
		if suffix, ok := strings.CutPrefix(name, wanted); ok && (suffix == "" || suffix[0] == '.') {
			return true
		}
	}
	return false
}
