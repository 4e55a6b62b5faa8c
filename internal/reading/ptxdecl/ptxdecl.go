// Package ptxdecl reads what the kernels of a PTX module declare: their parameters, launch bounds and cluster
// attributes, and the shared memory and barriers that ptxas will give them. Tests compare all of it with ptxas.
//
// Where the PTX leaves a number open, or a part of it does not parse, the number becomes a range.
//
// Callees are included, as ptxas 12.9 counts them. Shared memory and barriers are a range where a kernel calls through
// a pointer, and shared memory also where its padding depends on an order that is not known, as with -G. A barrier in
// dead code counts, though ptxas drops it.
package ptxdecl

import (
	"math"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/occupancy"
)

// minRegisterCap is the least .maxnreg that ptxas keeps to. It raises a lower one.
const minRegisterCap = 24

// Image returns a module as an image, whose kernels' registers are open until the driver compiles them.
// It has a kernel for each Function that is one, in their order.
func Image(m *ptx.Module) code.Image {
	image := code.Image{
		Image: devices.Image{Target: m.Target, Toolkit: code.ToolkitForPTX(m.Version)},
		Empty: m.IsEmpty(),
	}
	r := newReader(m)
	for _, f := range m.Functions {
		if !f.Kernel {
			continue
		}
		reach := r.reach(f)
		k := &occupancy.Kernel{
			Symbol:      f.Name,
			Target:      m.Target,
			Virtual:     m.Target.CC,
			Toolkit:     image.Toolkit,
			Stage:       occupancy.Uncompiled,
			Registers:   code.AnyRegisters,
			StaticSmem:  r.staticSmem(reach),
			Barriers:    r.barriers(reach),
			Stack:       occupancy.NotShown,
			SpillStores: occupancy.NotShown,
			SpillLoads:  occupancy.NotShown,
			ParamSizes:  paramSizes(f),
		}
		for _, directive := range f.Directives() {
			apply(k, directive)
		}
		image.Kernels = append(image.Kernels, k)
	}
	return image
}

// A reader holds what the kernels of one module share.
type reader struct {
	module *ptx.Module
	// barriersIn holds the barriers of each device function, without those of its callees.
	barriersIn map[*ptx.Function]occupancy.Range
	// callsMatter is true if some device function may add to a kernel's shared memory or barriers.
	callsMatter bool
	// outer holds the static shared variables that are declared outside any function.
	outer map[*ptx.Variable]bool
	// commonBytes is the most that those and the variables of all device functions take together.
	commonBytes int
	// dynamicAlign is the alignment of dynamic shared memory in bytes, to which the static part is padded.
	dynamicAlign int
}

func newReader(m *ptx.Module) *reader {
	r := &reader{
		module:       m,
		barriersIn:   map[*ptx.Function]occupancy.Range{},
		outer:        map[*ptx.Variable]bool{},
		dynamicAlign: 1,
	}
	var common []*ptx.Variable
	outer, _ := m.SharedVariables() // staticSmem meets the error again.
	for _, v := range outer {
		if v.External {
			r.dynamicAlign = max(r.dynamicAlign, v.Align, minDynamicAlign)
		} else {
			r.outer[v] = true
			common = append(common, v)
		}
	}
	for _, f := range m.Functions {
		if f.Kernel {
			continue
		}
		r.barriersIn[f] = ownBarriers(f)
		own, err := f.SharedVariables()
		common = append(common, own...)
		mayUseSmem := len(common) > 0 || err != nil
		r.callsMatter = r.callsMatter || mayUseSmem || r.barriersIn[f].Max > 0
	}
	r.commonBytes = totalBytes(common) + mostPadding(common)
	return r
}

// reach returns as much of the code that a kernel may run as matters here. Following calls takes tokens.
func (r *reader) reach(kernel *ptx.Function) ptx.Reach {
	if r.callsMatter {
		return r.module.Reach(kernel)
	}
	return ptx.Reach{Functions: []*ptx.Function{kernel}, Named: 1}
}

// paramSizes returns nil if the parameters are not known.
func paramSizes(f *ptx.Function) []int {
	if f.HeaderErr() != nil {
		return nil
	}
	sizes := make([]int, len(f.Params()))
	for i, param := range f.Params() {
		sizes[i] = param.Size
	}
	return sizes
}

// apply records what a directive of a kernel's header promises.
func apply(k *occupancy.Kernel, directive ptx.Directive) {
	size := occupancy.Dim3{1, 1, 1}
	for axis, value := range directive.Values[:min(len(directive.Values), len(size))] {
		size[axis] = min(max(value, 1), math.MaxInt32)
	}
	switch directive.Name {
	case "maxntid":
		k.LaunchBounds = int(min(size.Size(), math.MaxInt32))
	case "reqntid":
		k.RequiredBlock = size
	case "maxnreg":
		k.Registers.Max = min(k.Registers.Max, max(int(size[0]), minRegisterCap))
		k.RegisterCap = int(size[0])
	case "reqnctapercluster":
		k.Cluster = size
	case "blocksareclusters":
		k.GridCountsClusters = true
	case "explicitcluster":
		k.NeedsCluster = true
	case "maxclusterrank":
		k.MaxCluster = int(size[0])
	}
}
