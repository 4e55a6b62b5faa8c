package elffile

import "encoding/binary"

var le = binary.LittleEndian

// The offsets of the fields that ELF32 and ELF64 keep in the same place, by their names in the specification.
const (
	eType    = 16
	eMachine = 18
	eVersion = 20
	eEntry   = 24

	shName = 0
	shType = 4

	stName = 0
)

// headerSize is the size of ELF64's header in bytes. ELF32's is smaller.
const headerSize = 64

// A layout gives the sizes of the structures of ELF32 or ELF64, and the offsets of the fields in which
// the two differ. All are in bytes.
type layout struct {
	// addressSize is the size of the fields that hold an address, an offset, a size or a section's flags.
	addressSize int

	eShoff, eFlags, eShentsize, eShnum, eShstrndx int

	sectionHeaderSize                                              uint64
	shFlags, shAddr, shOffset, shSize, shLink, shInfo, shAddralign int

	symbolSize                                int
	stValue, stSize, stInfo, stOther, stShndx int
}

var layout32 = layout{
	addressSize: 4,

	eShoff:     32,
	eFlags:     36,
	eShentsize: 46,
	eShnum:     48,
	eShstrndx:  50,

	sectionHeaderSize: 40,
	shFlags:           8,
	shAddr:            12,
	shOffset:          16,
	shSize:            20,
	shLink:            24,
	shInfo:            28,
	shAddralign:       32,

	symbolSize: 16,
	stValue:    4,
	stSize:     8,
	stInfo:     12,
	stOther:    13,
	stShndx:    14,
}

var layout64 = layout{
	addressSize: 8,

	eShoff:     40,
	eFlags:     48,
	eShentsize: 58,
	eShnum:     60,
	eShstrndx:  62,

	sectionHeaderSize: 64,
	shFlags:           8,
	shAddr:            16,
	shOffset:          24,
	shSize:            32,
	shLink:            40,
	shInfo:            44,
	shAddralign:       48,

	symbolSize: 24,
	stInfo:     4,
	stOther:    5,
	stShndx:    6,
	stValue:    8,
	stSize:     16,
}

// addressAt reads a field that is as wide as an address.
func (l *layout) addressAt(data []byte, offset int) uint64 {
	if l.addressSize == 8 {
		return le.Uint64(data[offset:])
	}
	return uint64(le.Uint32(data[offset:]))
}
