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
	Size uint64

	r      io.ReaderAt
	memory []byte // Set instead of r, so that reads need no copy.
	start  uint64 // Where the range begins in r.
	origin uint64 // Where it begins in the thing that Name names.
}

// New returns the first size bytes of r.
func New(name string, r io.ReaderAt, size int64) Blob {
	return Blob{Name: name, Size: uint64(size), r: r}
}

// Of returns a Blob of bytes in memory.
func Of(name string, data []byte) Blob {
	return Blob{Name: name, Size: uint64(len(data)), memory: data}
}

// Errorf returns an error that names the blob and an offset within it.
func (b Blob) Errorf(offset uint64, format string, args ...any) error {
	return fmt.Errorf("%s: offset %#x: %w", b.Name, b.origin+offset, fmt.Errorf(format, args...))
}

// Slice returns a part of the blob. what names the part in the error if it does not exist.
func (b Blob) Slice(what string, offset, size uint64) (Blob, error) {
	if offset > b.Size || size > b.Size-offset {
		return Blob{}, b.Errorf(offset, "%s needs %d bytes, and %d are there; the file is truncated or damaged", what, size, b.Size-min(offset, b.Size))
	}
	if b.r == nil {
		b.memory = b.memory[offset : offset+size]
	}
	b.start, b.origin, b.Size = b.start+offset, b.origin+offset, size
	return b, nil
}

// Member names the blob as a member of its archive. Offsets then count from its own start.
func (b Blob) Member(name string) Blob {
	b.Name, b.origin = b.Name+"("+name+")", 0
	return b
}

// maxRead bounds a single read, so that a huge file cannot make a false size look true.
const maxRead = 256 << 20

// Read returns a part of the blob. The caller must not change it.
func (b Blob) Read(what string, offset, size uint64) ([]byte, error) {
	part, err := b.Slice(what, offset, size)
	if err != nil {
		return nil, err
	}
	if b.r != nil && size > maxRead {
		return nil, b.Errorf(offset, "%s claims %d bytes, which is over the limit of %d MiB", what, size, maxRead>>20)
	}
	return part.ReadAll(new([]byte))
}

// ReadAll returns the whole blob, in *buffer if it must be copied. The caller checks the size first.
func (b Blob) ReadAll(buffer *[]byte) ([]byte, error) {
	if b.r == nil {
		return b.memory, nil
	}
	data := Resize(buffer, b.Size)
	if n, err := b.r.ReadAt(data, int64(b.start)); n < len(data) {
		return nil, textfile.FileError(b.Name, err)
	}
	return data, nil
}

// Head returns the blob's first bytes, by which its kind is told.
func (b Blob) Head() ([]byte, error) { return b.Read("the start", 0, min(b.Size, HeadSize)) }

// HeadSize is the most bytes that Head returns.
const HeadSize = 4096

// Reader returns the blob as a stream that can also be read at any offset.
func (b Blob) Reader() *io.SectionReader {
	if b.r == nil {
		return io.NewSectionReader(bytes.NewReader(b.memory), 0, int64(b.Size))
	}
	return io.NewSectionReader(b.r, int64(b.start), int64(b.Size))
}

// Resize returns size bytes of *buffer, which it replaces if it is too small or wastefully large.
func Resize(buffer *[]byte, size uint64) []byte {
	const trifle = 4 << 20
	if room := uint64(cap(*buffer)); room < size || room > 4*size+trifle {
		*buffer = nil // Lets the collector have the old one first.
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
