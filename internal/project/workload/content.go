package workload

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/launchfit/launchfit/internal/basics/parallel"
)

// These sizes go into the seeds of random content, so another size would give users other inputs.
const (
	// contentChunk is how many bytes of a buffer are in the host's memory at once.
	contentChunk = 16 << 20
	// randomPart is how many bytes come from one generator. The parts of a chunk are made in parallel.
	randomPart = 1 << 20
)

// Content is what a buffer holds before a launch. It is the same in every run and every process.
type Content struct {
	// Size is the buffer's length in bytes.
	Size int64

	argument *Argument
	position int
	// random makes the elements. It is nil unless the argument is Random.
	random randomElement
}

// NewContent returns the content of a buffer. Its position among the kernel's arguments, from 1,
// gives each random buffer values of its own.
func NewContent(a *Argument, position int) (*Content, error) {
	c := &Content{Size: a.Count * int64(a.ElementSize()), argument: a, position: position}
	var err error
	switch {
	case a.File != "":
		c.Size, err = dataFileSize(a)
	case a.Random:
		c.random, err = newRandomElement(a)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

// dataFileSize returns the bytes of a buffer's file, which must agree with its type and its count.
func dataFileSize(a *Argument) (int64, error) {
	info, err := os.Stat(a.File)
	if err != nil {
		return 0, err
	}
	size := info.Size()
	elementSize := int64(a.ElementSize())
	hasWholeElements := size > 0 && size%elementSize == 0
	matchesCount := a.Count == 0 || size == a.Count*elementSize
	if !hasWholeElements || !matchesCount {
		return 0, fmt.Errorf("%s has %d bytes, which does not suit the buffer's count and its type %s",
			a.File, size, a.Type)
	}
	return size, nil
}

// EachChunk passes the content to write, a chunk at a time, and reuses the chunk's memory afterwards.
// For a buffer of zeros it does not call write at all, since the GPU can clear memory far faster.
func (c *Content) EachChunk(write func(offset int64, data []byte) error) error {
	var file *os.File
	if c.argument.File != "" {
		var err error
		file, err = os.Open(c.argument.File)
		if err != nil {
			return err
		}
		defer file.Close()
	} else if c.random == nil {
		return nil
	}

	chunk := make([]byte, min(contentChunk, c.Size))
	for offset := int64(0); offset < c.Size; offset += contentChunk {
		data := chunk[:min(contentChunk, c.Size-offset)]
		if file == nil {
			c.fillRandom(data, offset)
		} else if _, err := io.ReadFull(file, data); err != nil {
			return fmt.Errorf("%s: %w", c.argument.File, err)
		}
		if err := write(offset, data); err != nil {
			return err
		}
	}
	return nil
}

// fillRandom fills the chunk that starts at offset.
func (c *Content) fillRandom(chunk []byte, offset int64) {
	seed := uint64(c.position)<<48 | uint64(offset)
	size := c.argument.ElementSize()
	parts := (len(chunk) + randomPart - 1) / randomPart
	parallel.Each(parts, func(part int) {
		generator := rand.New(rand.NewPCG(seed, uint64(part)))
		end := min((part+1)*randomPart, len(chunk))
		var element [8]byte
		for at := part * randomPart; at < end; at += size {
			binary.LittleEndian.PutUint64(element[:], c.random(generator))
			copy(chunk[at:at+size], element[:])
		}
	})
}

// A randomElement draws one element of a buffer. A type of under 8 bytes is in the low bits.
type randomElement func(*rand.Rand) uint64

// newRandomElement returns a source of values from Min up to, but without, Max.
//
// Min + span*x is below Max for every x in [0, 1), but only until it is rounded: a float near 256 has
// steps of 2^-16, so [255, 256) would give 256 now and then. Such values move to the nearest one inside.
func newRandomElement(a *Argument) (randomElement, error) {
	start := a.Min
	span := a.Max - a.Min
	if span == 0 && !a.IsFloat() {
		return (*rand.Rand).Uint64, nil
	}
	allowed := randomRange(a)
	if allowed.least > allowed.most {
		return nil, fmt.Errorf("no %s is at least min = %v and below max = %v", a.Type, a.Min, a.Max)
	}

	switch {
	case a.Type == "float":
		return func(r *rand.Rand) uint64 {
			x := allowed.clamp(start + span*float64(r.Float32()))
			return uint64(math.Float32bits(float32(x)))
		}, nil
	case a.Type == "double":
		return func(r *rand.Rand) uint64 {
			return math.Float64bits(allowed.clamp(start + span*r.Float64()))
		}, nil
	case a.Min >= 0: // A uint64 may be too large for an int64.
		return func(r *rand.Rand) uint64 {
			return uint64(allowed.clamp(start + span*r.Float64()))
		}, nil
	default:
		return func(r *rand.Rand) uint64 {
			return uint64(int64(math.Floor(allowed.clamp(start + span*r.Float64()))))
		}, nil
	}
}

// A valueRange includes both of its ends, which an argument's type holds exactly. It is empty if least > most.
type valueRange struct{ least, most float64 }

func (r valueRange) clamp(x float64) float64 {
	if x < r.least {
		return r.least
	}
	if x > r.most {
		return r.most
	}
	return x
}

// randomRange returns the values of the argument's type that are at least Min and below Max.
func randomRange(a *Argument) valueRange {
	belowMax := math.Nextafter(a.Max, math.Inf(-1))
	switch {
	case a.Min == a.Max:
		return valueRange{least: a.Min, most: a.Min}
	case a.Type == "double":
		return valueRange{least: a.Min, most: belowMax}
	case !a.IsFloat():
		return valueRange{least: math.Ceil(a.Min), most: math.Floor(belowMax)}
	}

	least := float32(a.Min)
	if float64(least) < a.Min {
		least = math.Nextafter32(least, float32(math.Inf(1)))
	}
	// A kernel has Max as a float, and 0.7f is less than 0.7. That value is left out too, unless it is the only one.
	most := float32(a.Max)
	isOnlyValue := most == least && float64(most) < a.Max
	if !isOnlyValue {
		most = math.Nextafter32(most, float32(math.Inf(-1)))
	}
	return valueRange{least: float64(least), most: float64(most)}
}
