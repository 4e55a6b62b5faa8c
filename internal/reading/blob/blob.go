// Package blob reads parts of a binary file, and checks every claimed size against the bytes that exist.
package blob

import (
	"bytes"
	"fmt"
	"io"

	"github.com/launchfit/launchfit/internal/basics/textfile"
)

// A Blob is a range of a file or of memory.
type Blob struct {
	// Name is the path to the range, as in "lib.a(k.o)".
	Name string
	// Size is in bytes.
	Size uint64

	// A Blob has either a file or its own bytes in memory, from which reads need no copy.
	file   io.ReaderAt
	memory []byte
	// fileOffset is where the range begins in file.
	fileOffset uint64
	// errorOffset is where the range begins in the file or member that Name names.
	errorOffset uint64
}

// New returns the first size bytes of r.
func New(name string, r io.ReaderAt, size int64) Blob {
	return Blob{Name: name, Size: uint64(size), file: r}
}

// Of returns a Blob of bytes in memory.
func Of(name string, data []byte) Blob {
	return Blob{Name: name, Size: uint64(len(data)), memory: data}
}

// Position names the blob and an offset within it, as in "lib.a(k.o): offset 0x40".
func (b Blob) Position(offset uint64) string {
	return fmt.Sprintf("%s: offset %#x", b.Name, b.errorOffset+offset)
}

// Errorf returns an error that starts with the Position of offset.
func (b Blob) Errorf(offset uint64, format string, args ...any) error {
	return fmt.Errorf("%s: %w", b.Position(offset), fmt.Errorf(format, args...))
}

// Slice returns a part of the blob. what names the part in the error if it does not exist.
func (b Blob) Slice(what string, offset, size uint64) (Blob, error) {
	if offset > b.Size || size > b.Size-offset {
		available := b.Size - min(offset, b.Size)
		return Blob{}, b.Errorf(offset, "%s needs %d bytes, and %d are there; the file is truncated or damaged",
			what, size, available)
	}
	if b.file == nil {
		b.memory = b.memory[offset : offset+size]
	}
	b.fileOffset += offset
	b.errorOffset += offset
	b.Size = size
	return b, nil
}

// Member names the blob as a member of its archive. Offsets then count from its own start.
func (b Blob) Member(name string) Blob {
	b.Name += "(" + name + ")"
	b.errorOffset = 0
	return b
}

// maxRead bounds the bytes of a single read. A false size may lie within a huge file, and still must
// not cause a huge allocation.
const maxRead = 256 << 20

// Read is Slice for the bytes themselves. The caller must not change them.
func (b Blob) Read(what string, offset, size uint64) ([]byte, error) {
	part, err := b.Slice(what, offset, size)
	if err != nil {
		return nil, err
	}
	if b.file != nil && size > maxRead {
		return nil, b.Errorf(offset, "%s claims %d bytes, which is over the limit of %d MiB", what, size, maxRead>>20)
	}
	return part.ReadAll(new([]byte))
}

// ReadAll returns the whole blob, of any size: the caller checks that first. A file's bytes are read
// into *buffer. For a blob in memory, buffer is not used and may be nil.
func (b Blob) ReadAll(buffer *[]byte) ([]byte, error) {
	if b.file == nil {
		return b.memory, nil
	}
	data := Resize(buffer, b.Size)
	if n, err := b.file.ReadAt(data, int64(b.fileOffset)); n < len(data) {
		return nil, textfile.FileError(b.Name, err)
	}
	return data, nil
}

// Head returns the blob's first bytes, from which its format can be recognised.
func (b Blob) Head() ([]byte, error) { return b.Read("the start", 0, min(b.Size, HeadSize)) }

// HeadSize is the most bytes that Head returns.
const HeadSize = 4096

// Reader returns the blob as a stream that can also be read at any offset.
func (b Blob) Reader() *io.SectionReader {
	if b.file == nil {
		return io.NewSectionReader(bytes.NewReader(b.memory), 0, int64(b.Size))
	}
	return io.NewSectionReader(b.file, int64(b.fileOffset), int64(b.Size))
}

// Resize returns size bytes of *buffer, which it replaces if it is too small or wastefully large.
func Resize(buffer *[]byte, size uint64) []byte {
	const negligibleWaste = 4 << 20
	capacity := uint64(cap(*buffer))
	if capacity < size || capacity > 4*size+negligibleWaste {
		*buffer = nil // The collector can then free the old buffer while the new one is made.
		*buffer = make([]byte, size, size+size/8)
	}
	return (*buffer)[:size]
}

// CString returns the bytes from offset to the next zero, or nil if offset is outside table.
func CString(table []byte, offset uint64) []byte {
	if offset >= uint64(len(table)) {
		return nil
	}
	s, _, _ := bytes.Cut(table[offset:], []byte{0})
	return s
}
