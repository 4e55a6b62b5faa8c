// Package coff reads the section table of Windows executables, libraries and objects. It stands in
// for debug/pe, which does not read the /bigobj objects that large CUDA projects make.
package coff

import (
	"bytes"
	"debug/pe"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

var le = binary.LittleEndian

// A Section is a named part of the file. An executable keeps only eight characters of a name.
type Section struct {
	Name         string
	Offset, Size uint64
}

// A File is a section table.
type File struct {
	Linked   bool // An executable or a DLL, as opposed to an object.
	Sections []Section
}

var machines = []uint16{pe.IMAGE_FILE_MACHINE_AMD64, pe.IMAGE_FILE_MACHINE_ARM64, pe.IMAGE_FILE_MACHINE_I386}

func isImage(head []byte) bool {
	return bytes.HasPrefix(head, []byte("MZ")) && len(head) >= 64 && bytes.IndexByte(head[:64], 0) >= 0
}

func isBigObject(head []byte) bool {
	return bytes.HasPrefix(head, []byte{0, 0, 0xFF, 0xFF, 2, 0}) && len(head) >= 56 && bytes.HasPrefix(head[12:], []byte{0xC7, 0xA1, 0xBA, 0xD1})
}

// Is reports whether a file that starts with head is PE or COFF.
func Is(head []byte) bool {
	return isImage(head) || isBigObject(head) || len(head) >= 20 && slices.Contains(machines, le.Uint16(head)) && le.Uint16(head[16:]) == 0
}

type layout struct{ table, sections, strings uint64 }

// Open reads the section table.
func Open(b blob.Blob) (*File, error) {
	head, err := b.Head()
	if err != nil {
		return nil, err
	}
	f := &File{Linked: isImage(head)}
	l, err := readLayout(b, head)
	if err != nil {
		return nil, err
	}
	const entrySize = 40
	table, err := b.Read("the section table", l.table, l.sections*entrySize)
	if err != nil {
		return nil, err
	}
	for entry := range slices.Chunk(table, entrySize) {
		s := Section{Name: string(blob.CString(entry[:8], 0)), Size: uint64(le.Uint32(entry[16:])), Offset: uint64(le.Uint32(entry[20:]))}
		if used := uint64(le.Uint32(entry[8:])); f.Linked && used > 0 {
			s.Size = min(s.Size, used)
		}
		if at, err := strconv.ParseUint(string(blob.CString(entry[:8], 1)), 10, 32); err == nil && entry[0] == '/' {
			const enough = 32
			name, err := b.Read("a section's name", l.strings+at, min(enough, max(b.Size-min(l.strings+at, b.Size), 1)))
			if err != nil {
				return nil, err
			}
			s.Name = string(blob.CString(name, 0))
		}
		f.Sections = append(f.Sections, s)
	}
	return f, nil
}

func readLayout(b blob.Blob, head []byte) (layout, error) {
	u32 := func(data []byte) uint64 { return uint64(le.Uint32(data)) }
	if isBigObject(head) {
		return layout{table: 56, sections: u32(head[44:]), strings: u32(head[48:]) + 20*u32(head[52:])}, nil
	}
	var start uint64
	if isImage(head) {
		start = u32(head[60:]) + 4
		if signature, err := b.Read("the PE signature", start-4, 4); err != nil || string(signature) != "PE\x00\x00" {
			return layout{}, err // Without the signature, it is a DOS program.
		}
	}
	h, err := b.Read("the COFF header", start, 20)
	if err != nil {
		return layout{}, err
	}
	return layout{table: start + 20 + uint64(le.Uint16(h[16:])), sections: uint64(le.Uint16(h[2:])), strings: u32(h[8:]) + 18*u32(h[12:])}, nil
}
