package input

import (
	"slices"

	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// shareBehavior gives each cubin's kernels what was read from the PTX that they were compiled from,
// or else from the nearest PTX beside them.
func (p *Program) shareBehavior() {
	// A linked cubin has no PTX beside it. Its PTX is in the relocatable modules that were linked.
	fromLinkInputs := map[string]*behavior.Profile{}
	// ptxKernels holds the PTX kernels of each module by symbol.
	ptxKernels := make([]map[string][]*occupancy.Kernel, len(p.modules))
	for i, m := range p.modules {
		forKernels(&m, isPTX, func(k *occupancy.Kernel) {
			if k.Behavior == nil {
				return
			}
			if ptxKernels[i] == nil {
				ptxKernels[i] = map[string][]*occupancy.Kernel{}
			}
			ptxKernels[i][k.Symbol] = append(ptxKernels[i][k.Symbol], k)
			if m.Relocatable {
				fromLinkInputs[k.Symbol] = k.Behavior
			}
		})
	}
	for i, m := range p.modules {
		if ptxKernels[i] == nil && len(fromLinkInputs) == 0 {
			continue
		}
		forKernels(&m, isCubin, func(k *occupancy.Kernel) {
			if k.Behavior == nil {
				k.Behavior = fromLinkInputs[k.Symbol]
			}
			// The last PTX that is not newer than the cubin wins, or else the first.
			for n, source := range ptxKernels[i][k.Symbol] {
				if n == 0 || source.Target.CC <= k.Target.CC {
					k.Behavior = source.Behavior
				}
			}
		})
	}
}

// forKernels visits the kernels of the module's images that are wanted.
func forKernels(m *code.Module, wanted func(code.Image) bool, visit func(*occupancy.Kernel)) {
	for _, image := range m.Images {
		if !wanted(image) {
			continue
		}
		for _, k := range image.Kernels {
			visit(k)
		}
	}
}

func isPTX(i code.Image) bool { return i.Target.PTX }

func isCubin(i code.Image) bool { return !i.Target.PTX }

// adoptPTX takes a PTX file to be the source of kernels that a log reports, or that a binary holds
// without PTX: it is there to be read, and not to be loaded beside them.
func (p *Program) adoptPTX() {
	if !slices.ContainsFunc(p.modules, isPTXFile) {
		return
	}
	compiled := map[string][]*occupancy.Kernel{}
	for _, m := range p.modules {
		binaryWithoutPTX := !m.Standalone && !slices.ContainsFunc(m.Images, isPTX)
		for _, image := range m.Images {
			for _, k := range image.Kernels {
				fromLog := k.LaunchBounds == occupancy.NotShown
				if fromLog || binaryWithoutPTX {
					compiled[k.Symbol] = append(compiled[k.Symbol], k)
				}
			}
		}
	}
	// A PTX file with a kernel that nothing else has is code in its own right, and stays a module.
	onlyInPTX := func(k *occupancy.Kernel) bool { return compiled[k.Symbol] == nil }
	p.modules = slices.DeleteFunc(p.modules, func(m code.Module) bool {
		if !isPTXFile(m) || slices.ContainsFunc(m.Images[0].Kernels, onlyInPTX) {
			return false
		}
		for _, image := range m.Images {
			for _, source := range image.Kernels {
				for _, k := range compiled[source.Symbol] {
					adopt(k, source)
				}
			}
		}
		return true
	})
}

func isPTXFile(m code.Module) bool {
	return m.Standalone && len(m.Images[0].Kernels) > 0 && !slices.ContainsFunc(m.Images, isCubin)
}

// adopt gives a kernel what its PTX shows. Launch bounds often depend on __CUDA_ARCH__, so another
// architecture's stay an assumption.
func adopt(k, source *occupancy.Kernel) {
	sameArch := k.Target.CC == source.Target.CC
	if sameArch || k.Behavior == nil {
		k.Behavior = source.Behavior
	}
	if !code.BoundsInDoubt(k) {
		return
	}
	hasAttributes := source.LaunchBounds > 0 || !source.RequiredBlock.IsZero() || !source.Cluster.IsZero()
	switch {
	case sameArch:
		code.SetBounds(k, source.LaunchBounds)
	case hasAttributes:
		code.BorrowBounds(k, source.LaunchBounds)
	default:
		return // That another architecture has no launch bounds says nothing about this one.
	}
	k.RequiredBlock = source.RequiredBlock
	k.Cluster = source.Cluster
	k.GridCountsClusters = source.GridCountsClusters
}
