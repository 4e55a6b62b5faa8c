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
	linkInputs := map[string]*behavior.Profile{}
	own := make([]map[string][]*occupancy.Kernel, len(p.modules))
	for i, m := range p.modules {
		forKernels(&m, true, func(k *occupancy.Kernel) {
			if k.Behavior == nil {
				return
			}
			if own[i] == nil {
				own[i] = map[string][]*occupancy.Kernel{}
			}
			if own[i][k.Symbol] = append(own[i][k.Symbol], k); m.Relocatable {
				linkInputs[k.Symbol] = k.Behavior
			}
		})
	}
	for i, m := range p.modules {
		if own[i] == nil && len(linkInputs) == 0 {
			continue
		}
		forKernels(&m, false, func(k *occupancy.Kernel) {
			if k.Behavior == nil {
				k.Behavior = linkInputs[k.Symbol]
			}
			for n, source := range own[i][k.Symbol] {
				if n == 0 || source.Target.CC <= k.Target.CC {
					k.Behavior = source.Behavior
				}
			}
		})
	}
}

func forKernels(m *code.Module, ptx bool, visit func(*occupancy.Kernel)) {
	for _, image := range m.Images {
		for _, k := range image.Kernels {
			if image.Target.PTX == ptx {
				visit(k)
			}
		}
	}
}

// adoptPTX takes a PTX file to be the source of kernels that a log reports, or that a binary holds
// without PTX: it is there to be read, and not to be loaded beside them.
func (p *Program) adoptPTX() {
	if !slices.ContainsFunc(p.modules, isPTXFile) {
		return
	}
	compiled := map[string][]*occupancy.Kernel{}
	for _, m := range p.modules {
		hasPTX := slices.ContainsFunc(m.Images, func(i code.Image) bool { return i.Target.PTX })
		for _, image := range m.Images {
			for _, k := range image.Kernels {
				if k.LaunchBounds == occupancy.NotShown || !hasPTX && !m.Standalone {
					compiled[k.Symbol] = append(compiled[k.Symbol], k)
				}
			}
		}
	}
	p.modules = slices.DeleteFunc(p.modules, func(m code.Module) bool {
		if !isPTXFile(m) || slices.ContainsFunc(m.Images[0].Kernels, func(k *occupancy.Kernel) bool { return compiled[k.Symbol] == nil }) {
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
	return m.Standalone && len(m.Images[0].Kernels) > 0 && !slices.ContainsFunc(m.Images, func(i code.Image) bool { return !i.Target.PTX })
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
}
