package image

import (
	"bytes"
	"encoding/binary"
)

// The parts of a pointer's encoding in .eh_frame (DW_EH_PE_*). Its low bits give the format, and its high bits
// what the number is relative to.
const (
	formatMask    = 0x0f
	formatPointer = 0x00
	formatULEB128 = 0x01
	formatUint16  = 0x02
	formatUint32  = 0x03
	formatUint64  = 0x04
	formatInt16   = 0x0a
	formatInt32   = 0x0b
	formatInt64   = 0x0c

	relativeMask = 0x70
	relativeToPC = 0x10
)

// readUnwindTable returns the range of code that each frame description entry (FDE) of .eh_frame covers. An FDE
// refers to a common information entry (CIE), which says how its addresses are encoded.
func readUnwindTable(s *section) ([]span, error) {
	const fieldSize = 4 // Of an entry's length, and of the distance to its CIE.
	var ranges []span
	encodingOfCIE := map[uint64]byte{}
	size := uint64(len(s.data))
	for offset := uint64(0); offset+fieldSize <= size; {
		entry := offset
		body := entry + fieldSize
		offset = body + uint64(le.Uint32(s.data[entry:]))
		if offset == body {
			continue // An empty entry ends one object's part of the table.
		}
		if offset > size {
			return nil, s.inFile.Errorf(entry, "an entry of .eh_frame claims %d bytes", offset-body)
		}

		c := cursor{data: s.data[body:offset]}
		if distance := c.number(formatUint32); distance == 0 {
			encodingOfCIE[entry] = c.addressEncoding()
		} else {
			encoding, ok := encodingOfCIE[body-distance]
			if !ok {
				return nil, s.inFile.Errorf(entry, "an entry of .eh_frame refers to a CIE that is not there")
			}
			start := c.number(encoding)
			if encoding&relativeMask == relativeToPC {
				start += s.start + body + fieldSize
			}
			if length := c.number(encoding); length > 0 {
				ranges = append(ranges, span{start: start, end: start + length})
			}
		}
		if c.failed {
			return nil, s.inFile.Errorf(entry, "an entry of .eh_frame is cut short or has an unknown encoding")
		}
	}
	return ranges, nil
}

// A cursor reads fields in order. Past the end it returns zeros and sets failed.
type cursor struct {
	data   []byte
	failed bool
}

func (c *cursor) take(size int) []byte {
	if size <= 0 || size > len(c.data) {
		c.failed = true
		return make([]byte, pointerSize)
	}
	field := c.data[:size]
	c.data = c.data[size:]
	return field
}

func (c *cursor) byte() byte { return c.take(1)[0] }

func (c *cursor) number(encoding byte) uint64 {
	switch encoding & formatMask {
	case formatPointer, formatUint64, formatInt64:
		return le.Uint64(c.take(8))
	case formatUint32:
		return uint64(le.Uint32(c.take(4)))
	case formatInt32:
		return uint64(int32(le.Uint32(c.take(4))))
	case formatUint16:
		return uint64(le.Uint16(c.take(2)))
	case formatInt16:
		return uint64(int16(le.Uint16(c.take(2))))
	case formatULEB128:
		value, size := binary.Uvarint(c.data)
		c.take(size)
		return value
	}
	c.failed = true
	return 0
}

// addressEncoding reads a CIE, and returns the encoding of the addresses in its FDEs.
func (c *cursor) addressEncoding() byte {
	version := c.byte()
	augmentation := c.take(bytes.IndexByte(c.data, 0) + 1)
	if augmentation[0] != 'z' {
		return formatPointer
	}
	c.number(formatULEB128) // The code alignment.
	c.number(formatULEB128) // The data alignment.
	if version == 1 {
		c.byte() // The register of the return address.
	} else {
		c.number(formatULEB128)
	}
	c.number(formatULEB128) // The length of the fields that the augmentation announces.
	for _, letter := range augmentation {
		switch letter {
		case 'R':
			return c.byte()
		case 'P':
			c.number(c.byte()) // The personality routine.
		case 'L':
			c.byte() // The encoding of the exception table's address.
		}
	}
	return formatPointer
}
