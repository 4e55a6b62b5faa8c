package profile

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A Launch is one real launch of a kernel, as a recording has it.
type Launch struct {
	Block, Grid [3]int64
	// Params holds the bytes of each parameter. If Packed is true, its one item holds them all with their padding.
	Params [][]byte
	Packed bool
}

func (l *Launch) blockThreads() float64 { return volume(l.Block) }

func (l *Launch) threads() float64 { return volume(l.Block) * volume(l.Grid) }

func volume(size [3]int64) float64 { return float64(size[0]) * float64(size[1]) * float64(size[2]) }

// isPlausible reports whether a GPU could have run the launch. A recording may claim any size, and the model's
// arithmetic would overflow on some.
func (l *Launch) isPlausible() bool {
	const maxThreads = 1 << 40
	return l.blockThreads() <= devices.MaxThreadsPerBlock && 0 < l.threads() && l.threads() <= maxThreads
}

// paramBytes matches the launch's arguments to a kernel's parameters. It leaves out those that do not fit, as when
// the kernel has changed since the recording.
func (l *Launch) paramBytes(params []*ptx.Variable) map[*ptx.Variable][]byte {
	bytesOf := map[*ptx.Variable][]byte{}
	offset := 0
	for i, param := range params {
		align := max(param.Align, 1)
		offset = (offset + align - 1) / align * align
		switch {
		case l.Packed && len(l.Params) == 1 && offset+param.Size <= len(l.Params[0]):
			bytesOf[param] = l.Params[0][offset : offset+param.Size]
		case !l.Packed && len(l.Params) == len(params) && len(l.Params[i]) == param.Size:
			bytesOf[param] = l.Params[i]
		}
		offset += param.Size
	}
	return bytesOf
}
