package image

import (
	"bytes"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

// The forms (DW_FORM_*) that compilers use in a line table's header.
const (
	formData2    = 0x05
	formString   = 0x08
	formData1    = 0x0b
	formStrp     = 0x0e
	formUdata    = 0x0f
	formData16   = 0x1e
	formLineStrp = 0x1f
)

// readLineHeader makes up for two faults of debug/dwarf with DWARF 5. It allocates for as many folders and files as
// a header claims, so those are counted here first. And it puts a folder before a name that is absolute already, so
// the files' bare names are returned. For older versions there are none.
func (d *debugInfo) readLineHeader(offset int64) (fileNames [][]byte, err error) {
	table := d.sections["line"]
	if offset < 0 || offset > int64(len(table)) {
		return nil, errDebugInfo
	}
	c := cursor{data: table[offset:]}
	_, offsetSize := c.unitLength()
	if version := c.number(formatUint16); version < 5 {
		return nil, nil
	}
	c.take(2 + offsetSize + 5) // Two sizes, the header's length, and five parameters of the line program.
	for range int(c.byte()) - 1 {
		c.byte() // How many operands a standard opcode has.
	}
	if _, err := d.readPaths(&c, offsetSize); err != nil { // The folders.
		return nil, err
	}
	return d.readPaths(&c, offsetSize)
}

// readPaths reads a list of folders or of files, which begins by describing the fields of its entries.
func (d *debugInfo) readPaths(c *cursor, offsetSize int) ([][]byte, error) {
	const meansPath = 1 // DW_LNCT_path
	type field struct{ meaning, form uint64 }
	fields := make([]field, c.byte())
	for i := range fields {
		fields[i].meaning = c.number(formatULEB128)
		fields[i].form = c.number(formatULEB128)
	}

	var paths [][]byte
	for range c.number(formatULEB128) {
		var path []byte
		for _, f := range fields {
			if text := d.readField(c, f.form, offsetSize); f.meaning == meansPath {
				path = text
			}
		}
		if c.failed || len(fields) == 0 || len(path) > maxPath {
			return nil, errDebugInfo
		}
		paths = append(paths, path)
	}
	if c.failed {
		return nil, errDebugInfo
	}
	return paths, nil
}

// maxPath is PATH_MAX, in bytes.
const maxPath = 4096

// readField returns the field if it is a string, and skips it otherwise.
func (d *debugInfo) readField(c *cursor, form uint64, offsetSize int) []byte {
	offsetFormat := byte(formatUint32)
	if offsetSize == 8 {
		offsetFormat = formatUint64
	}
	switch form {
	case formString:
		return blob.CString(c.take(bytes.IndexByte(c.data, 0)+1), 0)
	case formStrp:
		return blob.CString(d.sections["str"], c.number(offsetFormat))
	case formLineStrp:
		return blob.CString(d.sections["line_str"], c.number(offsetFormat))
	case formUdata:
		c.number(formatULEB128)
	case formData1:
		c.take(1)
	case formData2:
		c.take(2)
	case formData16:
		c.take(16)
	default:
		c.failed = true
	}
	return nil
}

// unitLength reads the field that begins a unit or a line table. Its form gives the bytes of the offsets within.
func (c *cursor) unitLength() (length uint64, offsetSize int) {
	const marksDWARF64 = 0xffffffff
	if length := c.number(formatUint32); length != marksDWARF64 {
		return length, 4
	}
	return c.number(formatUint64), 8
}
