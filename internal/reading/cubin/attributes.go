package cubin

import (
	"math"

	"github.com/launchfit/launchfit/internal/reading/elffile"
	"github.com/launchfit/launchfit/occupancy"
)

// Attributes of .nv.info, with the names that cuobjdump -elf gives them. The payload is two words: a
// symbol's index and a value.
const (
	attrMinStack  = 0x12 // EIATTR_MIN_STACK_SIZE
	attrRegisters = 0x2f // EIATTR_REGCOUNT

	symbolPayloadSize = 8
)

// Attributes of .nv.info.KERNEL.
const (
	attrLaunchBounds    = 0x05 // EIATTR_MAX_THREADS
	attrRequiredBlock   = 0x10 // EIATTR_REQNTID
	attrParam           = 0x17 // EIATTR_KPARAM_INFO
	attrRegisterCap     = 0x1b // EIATTR_MAXREG_COUNT
	attrCluster         = 0x3d // EIATTR_CTA_PER_CLUSTER
	attrExplicitCluster = 0x3e // EIATTR_EXPLICIT_CLUSTER
	attrMaxCluster      = 0x3f // EIATTR_MAX_CLUSTER_RANK
	attrLargeParam      = 0x45 // EIATTR_KPARAM_INFO_V2
	attrBarriers        = 0x4c // EIATTR_NUM_BARRIERS
	attrClusterGrid     = 0x5b // EIATTR_BLOCKS_ARE_CLUSTERS
)

// noRegisterCap is the value of attrRegisterCap for a kernel that may use all registers.
const noRegisterCap = 0xFF

// attrArchSpecific is the attribute of .nv.compat that marks a target such as sm_100a.
const attrArchSpecific = 9

// An attribute's header has a byte for its format, a byte for its id, and a value of 16 bits. In
// sizedFormat the value is the length of a payload that follows. Offsets and sizes are in bytes.
const (
	attributeHeaderSize   = 4
	attributeFormatOffset = 0
	attributeIDOffset     = 1
	attributeValueOffset  = 2

	sizedFormat = 4 // EIFMT_SVAL
)

// The payload of attrParam and attrLargeParam.
const (
	paramPayloadSize   = 12
	paramOrdinalOffset = 4
	// attrParam has the size in the top bits of the word at paramSizeOffset, and attrLargeParam in its low half.
	paramSizeOffset = 8
	paramSizeShift  = 18
)

// These bound what a damaged file can claim for one kernel.
const (
	maxParams    = 4096
	maxRegisters = 1 << 16
)

type attribute struct {
	id      byte
	value   uint16
	payload []byte
}

// byteValue returns the value of an attribute that uses only its low byte.
func (a *attribute) byteValue() int { return int(a.value & 0xFF) }

// word returns the payload's nth 32 bits, or 0 beyond its end. It is at most math.MaxInt32, so that
// it fits an int on any host.
func (a *attribute) word(n int) int {
	if len(a.payload) < 4*n+4 {
		return 0
	}
	return int(min(le.Uint32(a.payload[4*n:]), math.MaxInt32))
}

// dim3 returns the payload's first three words, with 1 for an axis that is absent or 0.
func (a *attribute) dim3() occupancy.Dim3 {
	var d occupancy.Dim3
	for axis := range d {
		d[axis] = int64(max(a.word(axis), 1))
	}
	return d
}

// readAttributes reads .nv.info, .nv.info.KERNEL or .nv.compat, and passes over any other section.
func (r *reader) readAttributes(s *elffile.Section) error {
	k := r.kernelOf(s, infoPrefix)
	isCompat := string(s.Name) == ".nv.compat"
	if k == nil && !isCompat && string(s.Name) != ".nv.info" {
		return nil
	}
	data, err := r.dataWithinBudget(s)
	if err != nil {
		return err
	}
	for offset := 0; offset+attributeHeaderSize <= len(data); {
		header := data[offset : offset+attributeHeaderSize]
		offset += attributeHeaderSize
		a := attribute{id: header[attributeIDOffset], value: le.Uint16(header[attributeValueOffset:])}
		if header[attributeFormatOffset] == sizedFormat {
			size := int(a.value)
			if available := len(data) - offset; size > available {
				return r.Errorf(s.Offset+uint64(offset), "an attribute of %.200s claims %d bytes, and %d are there",
					s.Name, size, available)
			}
			a.payload = data[offset : offset+size]
			offset += size
		}
		switch {
		case isCompat:
			if a.id == attrArchSpecific && a.byteValue() != 0 {
				r.image.Target.Suffix = 'a'
			}
		case k == nil:
			r.applyToSymbol(&a)
		default:
			paramsBefore := len(k.ParamSizes)
			applyToKernel(k, &a)
			r.paramCount += uint64(len(k.ParamSizes) - paramsBefore)
			// A sound file has an attribute for each parameter.
			if r.paramCount > r.Size/(attributeHeaderSize+paramPayloadSize) {
				return r.Errorf(s.Offset+uint64(offset),
					"the kernels claim %d parameters, which %d bytes cannot describe", r.paramCount, r.Size)
			}
		}
	}
	return nil
}

// applyToSymbol applies an attribute of .nv.info to the kernel that its payload names.
func (r *reader) applyToSymbol(a *attribute) {
	wanted := a.id == attrRegisters || a.id == attrMinStack
	if !wanted || len(a.payload) < symbolPayloadSize {
		return
	}
	k := r.byIndex[le.Uint32(a.payload)]
	if k == nil {
		return // The symbol is a device function's.
	}
	value := a.word(1)
	switch {
	case a.id == attrRegisters:
		k.Registers = occupancy.Exactly(min(value, maxRegisters))
	case value == math.MaxInt32: // The compiler cannot size the stack of a kernel that recurses.
		k.Stack = occupancy.NotShown
	default:
		k.Stack = value
	}
}

// applyToKernel applies an attribute of .nv.info.KERNEL.
func applyToKernel(k *occupancy.Kernel, a *attribute) {
	switch a.id {
	case attrParam, attrLargeParam:
		addParam(k, a)
	case attrLaunchBounds:
		k.LaunchBounds = int(min(a.dim3().Size(), math.MaxInt32))
	case attrRequiredBlock:
		k.RequiredBlock = a.dim3()
	case attrRegisterCap:
		if a.byteValue() != noRegisterCap {
			k.RegisterCap = a.byteValue()
		}
	case attrCluster:
		k.Cluster = a.dim3()
	case attrClusterGrid:
		k.GridCountsClusters = true
	case attrExplicitCluster:
		k.NeedsCluster = true
	case attrMaxCluster:
		k.MaxCluster = a.word(0)
	case attrBarriers:
		k.Barriers = occupancy.Exactly(a.byteValue())
	}
}

func addParam(k *occupancy.Kernel, a *attribute) {
	if len(a.payload) < paramPayloadSize {
		return
	}
	ordinal := int(le.Uint16(a.payload[paramOrdinalOffset:]))
	if ordinal >= maxParams {
		return
	}
	// The compiler lists the last parameter first, so the slice grows only once.
	if missing := ordinal + 1 - len(k.ParamSizes); missing > 0 {
		k.ParamSizes = append(k.ParamSizes, make([]int, missing)...)
	}
	if a.id == attrLargeParam {
		k.ParamSizes[ordinal] = int(le.Uint16(a.payload[paramSizeOffset:]))
	} else {
		k.ParamSizes[ordinal] = int(le.Uint32(a.payload[paramSizeOffset:]) >> paramSizeShift)
	}
}
