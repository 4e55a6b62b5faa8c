package tuner

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner/internal/generated"
)

// A site is one member's kernels as one device loads them.
type site struct {
	member  *member
	loaded  *input.Loaded
	kernels []*occupancy.Kernel
	// cluster is the least size that is a multiple of every kernel's, or zero.
	cluster occupancy.Dim3
	// missing is the status of a module that holds one of the kernels but does not load, or nil.
	missing *input.Status

	// measured is the timing that holds here, or nil. codeUnchecked says that only figures tie it to the code.
	measured      *Measurement
	codeUnchecked bool
	model         *cost.Model
	likely        *occupancy.Kernel // Stands in for figures that are not final.
	rejected      []occupancy.Dim3
}

func newSite(m *member, l *input.Loaded) site {
	s := site{member: m, loaded: l}
	for _, name := range m.symbols {
		kernels, status := l.KernelsOf(name)
		if status != nil && (len(kernels) == 0 || status.Verdict == devices.LoadFails) {
			s.missing = status
		}
		if s.kernels == nil {
			s.kernels = slices.Clip(kernels)
		} else {
			s.kernels = append(s.kernels, kernels...)
		}
	}
	for _, k := range s.kernels {
		for axis, n := range k.Cluster {
			s.cluster[axis] = leastCommonMultiple(s.cluster[axis], n)
		}
	}
	return s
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

func (s *site) device() *devices.Device { return &s.loaded.Device }

// sharingGroups parts sites into those that must get one block. Devices of one architecture share a
// header, and devices that load the same code share the constants that were compiled into it.
func sharingGroups(sites []site) [][]*site {
	sets := newPartition(len(sites))
	first := make(map[devices.CC]int, 8)
	claim := func(i int, cc devices.CC) {
		if other, ok := first[cc]; ok {
			sets.join(i, other)
		} else if cc != 0 {
			first[cc] = i
		}
	}
	for i := range sites {
		claim(i, sites[i].device().CC)
		for _, k := range sites[i].kernels {
			claim(i, generated.CodeArch(k))
		}
	}
	var groups [][]*site
	for _, set := range sets.sets() {
		group := make([]*site, len(set))
		for n, i := range set {
			group[n] = &sites[i]
		}
		groups = append(groups, group)
	}
	return groups
}

// launchOf returns the launch of a shape at the site, and the least favourable result among its kernels.
func (s *site) launchOf(sh *shape) (launch occupancy.Launch, r occupancy.Result) {
	r = s.plan(sh, &launch)
	return launch, r
}

// plan is launchOf for the search's inner loop, which reuses one launch.
func (s *site) plan(sh *shape, launch *occupancy.Launch) occupancy.Result {
	m, d := s.member, s.device()
	launch.Block, launch.DynamicSmem, launch.SmemOptIn, launch.Cooperative = sh.block, sh.dynamicSmem, m.smemOptIn, m.grid == Cooperative
	launch.Grid = coveringGrid(m.problem, sh.tile, s.cluster)
	if m.grid != Cover {
		if m.rank == 0 {
			launch.Grid[0] = devices.MaxGridX
		}
		capacity := int64(s.worst(launch).BlocksPerSM * max(d.VisibleSMs(), 1))
		launch.Grid = residentGrid(launch.Grid, s.cluster, capacity)
	}
	return s.worst(launch)
}

func (s *site) worst(launch *occupancy.Launch) occupancy.Result {
	var worst occupancy.Result
	for i, k := range s.kernels {
		r := occupancy.Evaluate(s.device(), k, launch)
		if i == 0 || r.BlocksPerSM < worst.BlocksPerSM {
			worst.BlocksPerSM, worst.Limiter, worst.Occupancy = r.BlocksPerSM, r.Limiter, r.Occupancy
		}
		if r.Verdict > worst.Verdict {
			worst.Verdict, worst.Cause = r.Verdict, r.Cause
		}
	}
	return worst
}

func (s *site) maxThreads() int {
	limit := devices.MaxThreadsPerBlock
	for _, k := range s.kernels {
		limit = min(limit, occupancy.MaxThreads(&s.device().Arch, k).Min)
	}
	return limit
}

// kernelThat returns the first of the site's inspected kernels that passes the test, or nil.
func (s *site) kernelThat(test func(*occupancy.Kernel) bool) *occupancy.Kernel {
	for _, k := range s.kernels {
		if k.Behavior != nil && test(k) {
			return k
		}
	}
	return nil
}

// shapeBound returns a kernel that seems to be correct at one block only and does not say which, or nil.
func (s *site) shapeBound() *occupancy.Kernel {
	return s.kernelThat(func(k *occupancy.Kernel) bool { return k.Behavior.ShapeBound != "" && k.RequiredBlock.IsZero() })
}

// ignoring returns a kernel whose threads would only repeat each other along an axis, or nil.
func (s *site) ignoring(axis int) *occupancy.Kernel {
	return s.kernelThat(func(k *occupancy.Kernel) bool { return k.Behavior.IgnoresAxis[axis] && k.RequiredBlock.IsZero() })
}
