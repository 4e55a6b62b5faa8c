package fatbin

import (
	"bytes"
	"fmt"
	"io"
	"runtime"

	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"github.com/launchfit/launchfit/internal/reading/blob"
)

// MaxImageSize is the most bytes that one cubin or PTX may have, once decompressed.
const MaxImageSize = 512 << 20

// LargeImage is the size in bytes above which memory for an image is given back, not reused.
const LargeImage = 64 << 20

// maxLZ4Ratio is how many times LZ4 can expand its input at most.
const maxLZ4Ratio = 256

// checkSize refuses an entry whose header claims more than may be read, or than can be true.
func (e *Entry) checkSize() error {
	if size := max(e.Size, e.payload.Size); size > MaxImageSize {
		return e.payload.Errorf(0, "the %s image claims %d bytes, which is over the limit of %d MiB",
			e.Target, size, MaxImageSize>>20)
	}
	if e.flags&flagLZ4 != 0 && e.Size > maxLZ4Ratio*e.payload.Size {
		return e.payload.Errorf(0, "the %s image claims %d bytes, which %d compressed ones cannot hold",
			e.Target, e.Size, e.payload.Size)
	}
	return nil
}

// A Decoder decompresses one image at a time, into memory that it reuses. The zero Decoder is ready.
type Decoder struct {
	input, output []byte
	zstd          *zstd.Decoder
}

// Decode returns an image's content, which is valid until the next call.
func (d *Decoder) Decode(e *Entry) (blob.Blob, error) {
	if err := e.checkSize(); err != nil {
		return blob.Blob{}, err
	}
	if !e.compressed() {
		data, err := e.payload.ReadAll(&d.output)
		return blob.Of(e.name(), data), err
	}
	compressed, err := e.payload.ReadAll(&d.input)
	if err != nil {
		return blob.Blob{}, err
	}
	var data []byte
	if e.flags&flagLZ4 != 0 {
		data, err = d.decodeLZ4(compressed, e.Size)
	} else {
		data, err = d.decodeZstd(compressed, e.Size)
	}
	if err == nil && uint64(len(data)) != e.Size {
		err = fmt.Errorf("it has %d bytes, not the claimed %d", len(data), e.Size)
	}
	if err != nil {
		return blob.Blob{}, e.payload.Errorf(0, "the compressed %s image is damaged: %w", e.Target, err)
	}
	return blob.Of(e.name(), data), nil
}

// name is what errors about the image's content start with.
func (e *Entry) name() string {
	return fmt.Sprintf("%s: the %s image", e.payload.Position(0), e.Target)
}

func (d *Decoder) decodeLZ4(compressed []byte, size uint64) ([]byte, error) {
	output := blob.Resize(&d.output, size)
	n, err := lz4.UncompressBlock(compressed, output)
	return output[:n], err
}

func (d *Decoder) decodeZstd(compressed []byte, size uint64) ([]byte, error) {
	if d.zstd == nil {
		var err error
		d.zstd, err = zstd.NewReader(nil,
			zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxImageSize))
		if err != nil {
			return nil, err
		}
	}
	// zstd can expand far more than LZ4, so a few bytes can claim a huge image. Such a claim is checked
	// before memory is spent on it.
	if size > maxLZ4Ratio*uint64(len(compressed)) {
		if err := checkZstdSize(compressed, size); err != nil {
			return nil, err
		}
		if size > LargeImage {
			runtime.GC() // The check's window may have been as large as the image.
		}
	}
	// The decoder is faster with a few spare bytes after the output.
	const spare = 64
	return d.zstd.DecodeAll(compressed, blob.Resize(&d.output, size+spare)[:0])
}

// checkZstdSize decompresses size bytes without keeping them, to see that they are there.
func checkZstdSize(compressed []byte, size uint64) error {
	r, err := zstd.NewReader(bytes.NewReader(compressed),
		zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxImageSize))
	if err != nil {
		return err
	}
	defer r.Close()
	if n, err := io.CopyN(io.Discard, r, int64(size)); err != nil {
		return fmt.Errorf("it ends after %d of the claimed %d bytes: %w", n, size, err)
	}
	return nil
}
