package cubin

import (
	"math"

	"github.com/launchfit/launchfit/internal/reading/elffile"
	"github.com/launchfit/launchfit/occupancy"
)

// Attributes of .nv.info, whose payload starts with a symbol's index.
const (
	attrMinStack  = 0x12
	attrRegisters = 0x2f
)

// Attributes of .nv.info.KERNEL.
const (
	attrLaunchBounds    = 0x05
	attrRequiredBlock   = 0x10
	attrParam           = 0x17
	attrCluster         = 0x3d
	attrExplicitCluster = 0x3e
	attrMaxCluster      = 0x3f
	attrLargeParam      = 0x45
	attrBarriers        = 0x4c
)

// attrBoundToArch is an attribute of .nv.compat.
const attrBoundToArch = 9

// An attribute has a value, or with sizedFormat a payload of that length.
type attribute struct {
	id      byte
	value   uint16
	payload []byte
}

const sizedFormat = 4

// paramAttributeSize is the bytes that describe one parameter.
const paramAttributeSize = 16

// word returns the payload's nth 32 bits, held to what an int has everywhere, or 0 beyond its end.
func (a *attribute) word(n int) int {
	if len(a.payload) < 4*n+4 {
		return 0
	}
	return int(min(le.Uint32(a.payload[4*n:]), math.MaxInt32))
}

func (a *attribute) dim() occupancy.Dim3 {
	return occupancy.Dim3{int64(max(a.word(0), 1)), int64(max(a.word(1), 1)), int64(max(a.word(2), 1))}
}

func (r *reader) readInfo(s *elffile.Section) error {
	k := r.kernelOf(s, ".nv.info.")
	isCompat := string(s.Name) == ".nv.compat"
	if k == nil && !isCompat && string(s.Name) != ".nv.info" {
		return nil
	}
	data, err := r.budgeted(s)
	if err != nil {
		return err
	}
	for at := 0; at+4 <= len(data); {
		a := attribute{id: data[at+1], value: le.Uint16(data[at+2:])}
		if at += 4; data[at-4] == sizedFormat {
			if int(a.value) > len(data)-at {
				return r.Errorf(s.Offset+uint64(at), "an attribute of %.200s claims %d bytes, and %d are there", s.Name, a.value, len(data)-at)
			}
			a.payload, at = data[at:at+int(a.value)], at+int(a.value)
		}
		switch {
		case isCompat:
			if a.id == attrBoundToArch && a.value&0xFF != 0 {
				r.image.Target.Suffix = 'a'
			}
		case k == nil:
			r.applyToSymbol(&a)
		default:
			before := len(k.ParamSizes)
			applyToKernel(k, &a)
			if r.params += uint64(len(k.ParamSizes) - before); r.params > r.Size/paramAttributeSize {
				return r.Errorf(s.Offset+uint64(at), "the kernels claim %d parameters, which %d bytes cannot describe", r.params, r.Size)
			}
		}
	}
	return nil
}

func (r *reader) applyToSymbol(a *attribute) {
	if a.id != attrRegisters && a.id != attrMinStack || len(a.payload) < 8 {
		return
	}
	switch k := r.bySymbol[le.Uint32(a.payload)]; {
	case k == nil:
	case a.id == attrRegisters:
		k.Registers = occupancy.Exactly(min(a.word(1), 1<<16))
	case a.word(1) == math.MaxInt32: // Recursion leaves the stack open.
		k.Stack = occupancy.NotShown
	default:
		k.Stack = a.word(1)
	}
}

func applyToKernel(k *occupancy.Kernel, a *attribute) {
	switch a.id {
	case attrParam, attrLargeParam:
		addParam(k, a)
	case attrLaunchBounds:
		k.LaunchBounds = int(min(a.dim().Size(), math.MaxInt32))
	case attrRequiredBlock:
		k.RequiredBlock = a.dim()
	case attrCluster:
		k.Cluster = a.dim()
	case attrExplicitCluster:
		k.NeedsCluster = true
	case attrMaxCluster:
		k.MaxCluster = a.word(0)
	case attrBarriers:
		k.Barriers = occupancy.Exactly(int(a.value & 0xFF))
	}
}

func addParam(k *occupancy.Kernel, a *attribute) {
	// Parameters come last first, so the slice is made once.
	const mostParams = 4096
	if len(a.payload) < 12 {
		return
	}
	ordinal, size := int(le.Uint16(a.payload[4:])), int(le.Uint32(a.payload[8:])>>18)
	if a.id == attrLargeParam {
		size = int(le.Uint16(a.payload[8:]))
	}
	if ordinal >= mostParams {
		return
	}
	if missing := ordinal + 1 - len(k.ParamSizes); missing > 0 {
		k.ParamSizes = append(k.ParamSizes, make([]int, missing)...)
	}
	k.ParamSizes[ordinal] = size
}
