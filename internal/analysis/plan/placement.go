package plan

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Placement is one rule on one device: the rule's kernels as that device loads them.
type Placement struct {
	*Binding
	Loaded  *input.Loaded
	Kernels []*occupancy.Kernel
	// Cluster is the least size that is a multiple of every kernel's cluster, or zero.
	Cluster occupancy.Dim3
	// GridCountsClusters is true if a launch's grid counts clusters of that size, and not blocks.
	GridCountsClusters bool
	// GridsDiffer is true if one grid starts different numbers of blocks for different kernels, because only
	// some count it in clusters. The grid is then in blocks, which is too large for those.
	GridsDiffer bool
	// Missing is the status of a module that holds one of the kernels but does not load, or nil.
	Missing *input.Status
}

// On places the rule on the device that loaded l.
func (b *Binding) On(l *input.Loaded) Placement {
	p := Placement{Binding: b, Loaded: l}
	for _, name := range b.SymbolsOn(&l.Device) {
		kernels, status := l.KernelsOf(name)
		if status != nil && (len(kernels) == 0 || status.Verdict == devices.LoadFails) {
			p.Missing = status
		}
		if p.Kernels == nil {
			p.Kernels = slices.Clip(kernels) // Most rules have one symbol, and then nothing is copied.
		} else {
			p.Kernels = append(p.Kernels, kernels...)
		}
	}
	for _, k := range p.Kernels {
		for axis, n := range k.Cluster {
			p.Cluster[axis] = leastCommonMultiple(p.Cluster[axis], n)
		}
		p.GridsDiffer = p.GridsDiffer || gridUnit(k) != gridUnit(p.Kernels[0])
	}
	p.GridCountsClusters = len(p.Kernels) > 0 && !p.GridsDiffer && gridUnit(p.Kernels[0]).Size() > 1
	return p
}

// leastCommonMultiple ignores a zero argument.
func leastCommonMultiple(a, b int64) int64 {
	if a == 0 || b == 0 {
		return a + b
	}
	divisor := a
	for rest := b; rest != 0; {
		divisor, rest = rest, divisor%rest
	}
	return min(a/divisor*b, devices.MaxGridX)
}

// Device returns the device.
func (p *Placement) Device() *devices.Device { return &p.Loaded.Device }

// Loads reports whether the device loads all of the rule's kernels.
func (p *Placement) Loads() bool { return p.Missing == nil && len(p.Kernels) > 0 }

// Launch returns the launch of a shape, and the least favourable result among the kernels.
func (p *Placement) Launch(shape *config.Shape) (occupancy.Launch, occupancy.Result) {
	var launch occupancy.Launch
	result := p.LaunchInto(&launch, shape)
	return launch, result
}

// LaunchInto is Launch for the search's inner loop, which reuses one launch.
func (p *Placement) LaunchInto(launch *occupancy.Launch, shape *config.Shape) occupancy.Result {
	launch.Block = shape.Block
	launch.DynamicSmem = shape.DynamicSmem
	launch.SmemOptIn = p.SmemOptIn
	launch.Cooperative = p.Grid == config.Cooperative
	launch.Grid = coveringGrid(p.Problem, shape.Tile, p.Cluster)
	if p.Grid != config.Cover {
		if p.Rank == 0 {
			launch.Grid[0] = devices.MaxGridX // Without a problem, only the GPU bounds the grid.
		}
		resident := int64(p.Evaluate(launch).BlocksPerSM * max(p.Device().VisibleSMs(), 1))
		launch.Grid = residentGrid(launch.Grid, p.Cluster, resident)
	}
	if p.GridCountsClusters {
		launch.Grid = inClusters(launch.Grid, p.Cluster)
	}
	return p.Evaluate(launch)
}

// Evaluate returns the worst verdict and the fewest blocks per SM among the kernels.
func (p *Placement) Evaluate(launch *occupancy.Launch) occupancy.Result {
	var worst occupancy.Result
	for i, k := range p.Kernels {
		r := occupancy.Evaluate(p.Device(), k, launch)
		if i == 0 || r.BlocksPerSM < worst.BlocksPerSM {
			worst.BlocksPerSM = r.BlocksPerSM
			worst.Limiter = r.Limiter
			worst.Occupancy = r.Occupancy
		}
		if r.Verdict > worst.Verdict {
			worst.Verdict = r.Verdict
			worst.Cause = r.Cause
		}
	}
	return worst
}

// MaxThreads returns the largest block that is sure to fit every kernel's registers and launch bounds.
func (p *Placement) MaxThreads() int {
	limit := devices.MaxThreadsPerBlock
	for _, k := range p.Kernels {
		limit = min(limit, occupancy.MaxThreads(&p.Device().Arch, k).Min)
	}
	return limit
}

// CodeArch returns the __CUDA_ARCH__, over ten, that a kernel was compiled with, as far as the input
// shows it. It is 0 if the input names no architecture.
func CodeArch(k *occupancy.Kernel) devices.CC { return cmp.Or(k.Virtual, k.Target.CC) }
