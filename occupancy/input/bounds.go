package input

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/buildlog"
	"github.com/launchfit/launchfit/occupancy"
)

const borrowedBounds = "Launch bounds are taken from PTX for another architecture; pass the binary, or set launch_bounds in a rule."

// boundsAreOpen reports whether the input leaves a kernel's own launch bounds in doubt.
func boundsAreOpen(k *occupancy.Kernel) bool {
	return k.LaunchBounds == occupancy.NotShown || slices.Contains(k.Assumptions, borrowedBounds)
}

func setBounds(k *occupancy.Kernel, threads int) {
	k.LaunchBounds = threads
	k.Assumptions = slices.DeleteFunc(slices.Clone(k.Assumptions), func(s string) bool { return s == buildlog.HiddenBounds || s == borrowedBounds })
}

// WithLaunchBounds returns the program with launch bounds, by symbol, given to the kernels whose
// input does not show theirs. A bound of 0 states that a kernel has none.
func (p *Program) WithLaunchBounds(bounds map[string]int) *Program {
	if len(bounds) == 0 {
		return p
	}
	changed := &Program{modules: slices.Clone(p.modules), warnings: p.warnings}
	changed.indexOnce.Do(func() { changed.index = p.symbols() })
	for i := range changed.modules {
		m := &changed.modules[i]
		m.Images = slices.Clone(m.Images)
		for j := range m.Images {
			kernels := slices.Clone(m.Images[j].Kernels)
			for n, k := range kernels {
				if threads, ok := bounds[k.Symbol]; ok && boundsAreOpen(k) {
					kernels[n] = new(*k)
					setBounds(kernels[n], threads)
				}
			}
			m.Images[j].Kernels = kernels
		}
	}
	return changed
}
