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

// LargeImage is the size above which memory for an image is given back, not reused.
const LargeImage = 64 << 20

// lz4Ratio is the most that LZ4 can expand. Up to it, a claimed size is believed for zstd too.
const lz4Ratio = 256

func (e *Entry) checkSize() error {
	switch {
	case max(e.Size, e.payload.Size) > MaxImageSize:
		return e.payload.Errorf(0, "the %s image claims %d bytes, which is over the limit of %d MiB", e.Target, max(e.Size, e.payload.Size), MaxImageSize>>20)
	case e.flags&flagLZ4 != 0 && e.Size > lz4Ratio*e.payload.Size:
		return e.payload.Errorf(0, "the %s image claims %d bytes, which %d compressed ones cannot hold", e.Target, e.Size, e.payload.Size)
	}
	return nil
}

// A Decoder decompresses one image at a time, into memory that it reuses. The zero Decoder is ready.
type Decoder struct {
	packed, plain []byte
	zstd          *zstd.Decoder
}

// Decode returns an image's content, which is valid until the next call.
func (d *Decoder) Decode(e *Entry) (blob.Blob, error) {
	if e.flags&(flagLZ4|flagZstd) == 0 {
		data, err := e.payload.ReadAll(&d.plain)
		return e.named(data), err
	}
	packed, err := e.payload.ReadAll(&d.packed)
	if err != nil {
		return blob.Blob{}, err
	}
	var data []byte
	if e.flags&flagLZ4 != 0 {
		var n int
		n, err = lz4.UncompressBlock(packed, blob.Resize(&d.plain, e.Size))
		data = d.plain[:n]
	} else {
		data, err = d.unzstd(packed, e.Size)
	}
	if err == nil && uint64(len(data)) != e.Size {
		err = fmt.Errorf("it has %d bytes, not the claimed %d", len(data), e.Size)
	}
	if err != nil {
		return blob.Blob{}, e.payload.Errorf(0, "the compressed %s image is damaged: %w", e.Target, err)
	}
	return e.named(data), nil
}

func (e *Entry) named(data []byte) blob.Blob {
	return blob.Of(e.payload.Errorf(0, "the %s image", e.Target).Error(), data)
}

func (d *Decoder) unzstd(packed []byte, size uint64) ([]byte, error) {
	if d.zstd == nil {
		var err error
		d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderMaxMemory(MaxImageSize))
		if err != nil {
			return nil, err
		}
	}
	if size > lz4Ratio*uint64(len(packed)) {
		// zstd can expand this much, but the claim is checked before memory is spent on it.
		if err := checkZstdSize(packed, size); err != nil {
			return nil, err
		}
		if size > LargeImage {
			runtime.GC() // The check's window may have been as large as the image.
		}
	}
	// The decoder is faster with a little room after the output.
	const slack = 64
	return d.zstd.DecodeAll(packed, blob.Resize(&d.plain, size+slack)[:0])
}

func checkZstdSize(packed []byte, size uint64) error {
	r, err := zstd.NewReader(bytes.NewReader(packed), zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(MaxImageSize))
	if err != nil {
		return err
	}
	defer r.Close()
	if n, err := io.CopyN(io.Discard, r, int64(size)); err != nil {
		return fmt.Errorf("it ends after %d of the claimed %d bytes: %w", n, size, err)
	}
	return nil
}
