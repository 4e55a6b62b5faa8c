package input

import (
	"slices"

	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/code"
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

// adoptPTX takes a PTX file whose kernels a log reports to be their source: it is there to be read,
// and not to be loaded beside them.
func (p *Program) adoptPTX() {
	if !slices.ContainsFunc(p.modules, func(m code.Module) bool { return m.Standalone }) {
		return
	}
	logged := map[string][]*occupancy.Kernel{}
	for k := range p.kernels() {
		if k.LaunchBounds == occupancy.NotShown {
			logged[k.Symbol] = append(logged[k.Symbol], k)
		}
	}
	p.modules = slices.DeleteFunc(p.modules, func(m code.Module) bool {
		if !m.Standalone || len(m.Images) > 1 || !m.Images[0].Target.PTX || len(m.Images[0].Kernels) == 0 ||
			slices.ContainsFunc(m.Images[0].Kernels, func(k *occupancy.Kernel) bool { return logged[k.Symbol] == nil }) {
			return false
		}
		for _, source := range m.Images[0].Kernels {
			for _, k := range logged[source.Symbol] {
				k.Behavior, k.LaunchBounds, k.RequiredBlock, k.Cluster = source.Behavior, source.LaunchBounds, source.RequiredBlock, source.Cluster
			}
		}
		return true
	})
}
