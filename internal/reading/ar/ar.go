// Package ar reads static archives in the GNU, BSD and Microsoft forms.
package ar

import (
	"bytes"
	"path"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

const (
	magic     = "!<arch>\n"
	thinMagic = "!<thin>\n"
)

// A member's header is text in fields of fixed width (struct ar_hdr). Offsets and sizes are in bytes.
const (
	headerSize       = 60
	nameFieldSize    = 16 // The name comes first.
	sizeFieldOffset  = 48
	terminatorOffset = 58
	terminator       = "`\n"
)

// longNamesMember is the member that holds the names that are too long for a header.
const longNamesMember = "//"

// A member's name has at most maxNameLength bytes.
const (
	nameLengthBits = 12
	maxNameLength  = 1 << nameLengthBits
)

// Is reports whether a file that starts with head is an archive.
func Is(head []byte) bool {
	return bytes.HasPrefix(head, []byte(magic)) || bytes.HasPrefix(head, []byte(thinMagic))
}

// Walk calls member for each member. A thin archive only names its members: it calls external
// with each one's path, which is relative to the archive's folder.
func Walk(b blob.Blob, member func(blob.Blob) error, external func(path string) error) error {
	start, err := b.Read("the archive's header", 0, uint64(len(magic)))
	if err != nil {
		return err
	}
	thin := string(start) == thinMagic
	var longNames []byte
	for offset := uint64(len(magic)); offset < b.Size; {
		name, size, err := readHeader(b, offset)
		if err != nil {
			return err
		}
		offset += headerSize
		switch {
		case name == longNamesMember:
			longNames, err = b.Read("the table of names", offset, size)
		case isSymbolTable(name):
			_, err = b.Slice("the symbol table", offset, size) // It is not needed, but it must be whole.
		case thin:
			size = 0 // The header gives the size of the external file.
			err = external(fullName(name, longNames))
		default:
			err = visitMember(b, fullName(name, longNames), offset, size, member)
		}
		if err != nil {
			return err
		}
		offset += size + size%2 // Headers start at even offsets.
	}
	return nil
}

func readHeader(b blob.Blob, offset uint64) (name string, size uint64, err error) {
	header, err := b.Read("a member's header", offset, headerSize)
	if err != nil {
		return "", 0, err
	}
	size, err = strconv.ParseUint(strings.TrimSpace(string(header[sizeFieldOffset:terminatorOffset])), 10, 63)
	if err != nil || string(header[terminatorOffset:]) != terminator {
		return "", 0, b.Errorf(offset, "a member's header is damaged: it ends in %q", header[sizeFieldOffset:])
	}
	return strings.TrimSpace(string(header[:nameFieldSize])), size, nil
}

// isSymbolTable recognises the usual table, GNU's for 64 bits, and Microsoft's, such as "/<ECSYMBOLS>/".
func isSymbolTable(name string) bool {
	return name == "/" || name == "/SYM64/" || strings.HasPrefix(name, "/<")
}

// fullName resolves a name of the form "/123", which is an offset into the table of long names, and
// drops the slash with which a name ends.
func fullName(name string, longNames []byte) string {
	digits, isReference := strings.CutPrefix(name, "/")
	offset, err := strconv.Atoi(digits)
	if isReference && err == nil && offset >= 0 && offset < len(longNames) {
		rest := longNames[offset:min(offset+maxNameLength, len(longNames))]
		// GNU ends a name with a newline, and Microsoft with a zero.
		if end := bytes.IndexAny(rest, "\n\x00"); end >= 0 {
			name = string(rest[:end])
		}
	}
	return strings.TrimSuffix(name, "/")
}

// visitMember calls visit with a member's content, named by the last element of its path.
func visitMember(b blob.Blob, name string, offset, size uint64, visit func(blob.Blob) error) error {
	// BSD writes a long name as "#1/LENGTH", and puts the name itself at the start of the content.
	if digits, ok := strings.CutPrefix(name, "#1/"); ok {
		if length, err := strconv.ParseUint(digits, 10, nameLengthBits); err == nil && length <= size {
			text, err := b.Read("a member's name", offset, length)
			if err != nil {
				return err
			}
			name = string(blob.CString(text, 0))
			offset += length
			size -= length
		}
	}
	name = path.Base(strings.ReplaceAll(name, `\`, "/"))
	content, err := b.Slice("the member "+name, offset, size)
	if err != nil {
		return err
	}
	return visit(content.Member(name))
}
