package input

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/code"
)

// WithLaunchBounds returns the program with launch bounds, by symbol, given to the kernels whose
// input does not show theirs. A bound of 0 states that a kernel has none.
func (p *Program) WithLaunchBounds(bounds map[string]int) *Program {
	if len(bounds) == 0 {
		return p
	}
	changed := &Program{modules: slices.Clone(p.modules), warnings: p.warnings, launches: p.launches}
	// The symbols are the same, so the two programs share one index of them.
	changed.indexOnce.Do(func() { changed.index = p.symbols() })
	for i := range changed.modules {
		m := &changed.modules[i]
		m.Images = slices.Clone(m.Images)
		for j := range m.Images {
			kernels := slices.Clone(m.Images[j].Kernels)
			for n, k := range kernels {
				if threads, ok := bounds[k.Symbol]; ok && code.BoundsInDoubt(k) {
					kernels[n] = new(*k)
					code.SetBounds(kernels[n], threads)
				}
			}
			m.Images[j].Kernels = kernels
		}
	}
	return changed
}
