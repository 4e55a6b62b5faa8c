package scan

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/launchfit/launchfit/internal/reading/fatbin"
)

var (
	// memoryInUse bounds the bytes that all workers of all scanners hold at once.
	memoryInUse = semaphore.NewWeighted(fatbin.MaxImageSize)
	decoders    = sync.Pool{New: func() any { return new(fatbin.Decoder) }}
)

// withDecoder waits until there is memory for an image of size bytes, and lends use a decoder for it.
func (s *scanner) withDecoder(size uint64, mayBePTX bool, use func(*fatbin.Decoder) error) error {
	needed := int64(s.memoryFor(size, mayBePTX))
	if err := memoryInUse.Acquire(context.Background(), needed); err != nil {
		return err
	}
	defer memoryInUse.Release(needed)
	if size > fatbin.LargeImage {
		// The bound holds only if this decoder's buffer is freed before the next one is made.
		defer runtime.GC()
		return use(new(fatbin.Decoder))
	}
	d, _ := decoders.Get().(*fatbin.Decoder)
	defer decoders.Put(d)
	return use(d)
}

// memoryFor returns the bytes that decoding an image of size bytes may take.
func (s *scanner) memoryFor(size uint64, mayBePTX bool) uint64 {
	// PTX is analysed one kernel at a time, which takes many times the text of the kernel and its callees.
	// The parser refuses more than about maxAnalysedCode.
	const (
		analysisBytesPerByte = 24
		maxAnalysedCode      = 12 << 20
	)
	size = min(size, fatbin.MaxImageSize) // A header may claim any size.
	if s.Inspect && mayBePTX {
		size += analysisBytesPerByte * min(size, maxAnalysedCode)
	}
	return min(size, fatbin.MaxImageSize)
}
