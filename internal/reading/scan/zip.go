package scan

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"github.com/klauspost/compress/flate"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

// Limits on what a wheel, or a pipe, may unpack to. Members pass through a temporary file.
const (
	maxMemberSize   = 8 << 30
	maxUnpackedSize = 32 << 30
	// maxZipRatio is how many times its packed size a member over 64 MiB may be. Libraries stay below 10.
	maxZipRatio = 100
	// maxZipIndex bounds the list of members, which takes several times its size in memory.
	maxZipIndex = 32 << 20
)

var errLargeZipIndex = fmt.Errorf("the list of members is over the limit of %d MiB", maxZipIndex>>20)

// A meteredReader fails once more than left bytes have been read.
type meteredReader struct {
	io.ReaderAt
	left int64
}

func (r *meteredReader) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= int64(len(p)); r.left < 0 {
		return 0, errLargeZipIndex
	}
	return r.ReaderAt.ReadAt(p, offset)
}

func isZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

func (s *scanner) walkZip(b blob.Blob, depth int) error {
	metered := &meteredReader{b.Reader(), maxZipIndex}
	archive, err := zip.NewReader(metered, int64(b.Size))
	if metered.left = math.MaxInt64; errors.Is(err, errLargeZipIndex) {
		return b.Errorf(b.Size, "%w", err)
	}
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // Names are never used as paths.
		return b.Errorf(b.Size, "the archive is truncated or damaged: %w", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	for _, f := range archive.File {
		if err := s.readZipMember(b.Member(f.Name).Name, f, depth); err != nil {
			return err
		}
	}
	return nil
}

func (s *scanner) readZipMember(name string, f *zip.File, depth int) error {
	r, err := f.Open()
	if err != nil {
		return fmt.Errorf("%s: offset 0x0: %w", name, err)
	}
	defer r.Close()
	content := bufio.NewReaderSize(r, blob.HeadSize)
	head, err := content.Peek(blob.HeadSize)
	if err != nil && !errors.Is(err, io.EOF) {
		return fmt.Errorf("%s: offset %#x: the member is damaged: %w", name, len(head), err)
	}
	if !Recognises(head) {
		return nil
	}
	size := f.UncompressedSize64
	if s.unpacked += size; size > maxMemberSize || s.unpacked > maxUnpackedSize || size > 64<<20 && size/maxZipRatio > f.CompressedSize64 {
		return fmt.Errorf("%s: offset 0x0: the member claims to unpack from %d to %d bytes, which is over the limit (%d times, %d GiB a member, %d GiB in all)",
			name, f.CompressedSize64, size, maxZipRatio, maxMemberSize>>30, maxUnpackedSize>>30)
	}
	return Spool(name, content, func(member blob.Blob) error { return s.readWhole(member, depth+1) })
}

// Spool gives random access to a stream while use runs: in memory if it is small, and otherwise
// through a temporary file.
func Spool(name string, r io.Reader, use func(blob.Blob) error) error {
	const small = 8 << 20
	failed := func(offset int64, err error) error { return fmt.Errorf("%s: offset %#x: %w", name, offset, err) }
	var start bytes.Buffer
	if n, err := io.CopyN(&start, r, small); errors.Is(err, io.EOF) {
		return use(blob.Of(name, start.Bytes()))
	} else if err != nil {
		return failed(n, err)
	}
	f, err := os.CreateTemp("", "launchfit-")
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	// Where an open file can be removed, doing so now also covers a kill.
	if os.Remove(f.Name()) != nil {
		defer func() { _ = os.Remove(f.Name()) }()
	}
	defer f.Close()
	size, err := io.Copy(f, io.LimitReader(io.MultiReader(&start, r), maxMemberSize+1))
	if size > maxMemberSize {
		err = fmt.Errorf("the stream is over the limit of %d GiB", maxMemberSize>>30)
	}
	if err != nil {
		return failed(size, err)
	}
	return use(blob.New(name, f, size))
}
