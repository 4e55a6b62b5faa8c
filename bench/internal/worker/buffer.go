package worker

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"

	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
	"github.com/launchfit/launchfit/tuner"
)

// A buffer is an argument in the GPU's memory.
type buffer struct {
	*tuner.Argument
	position int   // Among the arguments, from 1.
	size     int64 // Padded to whole 8 bytes.
	// live is what the kernel gets, and initial its content before a launch. expected is its content
	// after the reference, which for an input is initial itself.
	live, initial, expected cuda.Address
	dirty                   bool
}

// chunk is how much of a buffer is in the host's memory at once.
const chunk = 16 << 20

func (g *GPU) newBuffer(a *tuner.Argument, position int) (*buffer, error) {
	size := a.Count * int64(a.ElementSize())
	var file *os.File
	if a.File != "" {
		var err error
		if file, size, err = openData(a, size); err != nil {
			return nil, err
		}
		defer file.Close()
	}
	b := &buffer{Argument: a, position: position, size: (size + 7) &^ 7, dirty: true}
	var err error
	if b.live, err = g.alloc(b.size); err != nil {
		return nil, err
	}
	if b.initial, err = g.alloc(b.size); err != nil {
		return nil, err
	}
	b.expected, err = b.initial, b.initial.Zero(b.size)
	for at := int64(0); at < size && err == nil && (a.Random || file != nil); at += chunk {
		if g.staging == nil {
			g.staging = make([]byte, chunk)
		}
		data := g.staging[:min(chunk, size-at)]
		if file != nil {
			_, err = io.ReadFull(file, data)
		} else {
			fillRandom(data, a, uint64(position)<<48|uint64(at))
		}
		if err == nil {
			err = (b.initial + cuda.Address(at)).Write(data)
		}
	}
	return b, err
}

// openData opens a buffer's file, and returns the bytes to read from it. wanted may be 0.
func openData(a *tuner.Argument, wanted int64) (*os.File, int64, error) {
	info, err := os.Stat(a.File)
	if err != nil {
		return nil, 0, err
	}
	if size := info.Size(); size == 0 || size%int64(a.ElementSize()) != 0 || wanted > 0 && size != wanted {
		return nil, 0, fmt.Errorf("%s has %d bytes, which does not suit the buffer's count and its type %s", a.File, size, a.Type)
	}
	file, err := os.Open(a.File)
	return file, info.Size(), err
}

// fillRandom is seeded, so that every run and every worker has the same inputs.
func fillRandom(data []byte, a *tuner.Argument, seed uint64) {
	const part = 1 << 20
	size, span, isFloat := a.ElementSize(), a.Max-a.Min, a.IsFloat()
	parallel.Each((len(data)+part-1)/part, func(n int) {
		random := rand.New(rand.NewPCG(seed, uint64(n)))
		var element [8]byte
		for at := n * part; at < min((n+1)*part, len(data)); at += size {
			var bits uint64
			switch {
			case isFloat && size == 4:
				bits = uint64(math.Float32bits(float32(a.Min + span*float64(random.Float32()))))
			case isFloat:
				bits = math.Float64bits(a.Min + span*random.Float64())
			case span == 0:
				bits = random.Uint64()
			case a.Min >= 0: // A uint64 may be beyond int64.
				bits = uint64(a.Min + span*random.Float64())
			default:
				bits = uint64(int64(math.Floor(a.Min + span*random.Float64())))
			}
			binary.LittleEndian.PutUint64(element[:], bits)
			copy(data[at:at+size], element[:])
		}
	})
}
