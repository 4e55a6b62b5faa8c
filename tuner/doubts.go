package tuner

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/occupancy"
)

// doubts returns a warning for each way in which a rule seems to be at odds with its kernels. Its
// launches would start, and then fault or give wrong results.
func (s *search) doubts(at *site) (warnings []string) {
	m := at.member
	warn := func(format string, args ...any) {
		warnings = append(warnings, "rule "+m.name+": "+fmt.Sprintf(format, args...))
	}
	// A rule for one kernel need not name it, and then like warnings fold.
	name := func(k *occupancy.Kernel) string {
		if len(m.symbols) == 1 {
			return "the kernel"
		}
		return symbol.Short(k.Name)
	}
	bound := at.shapeBound()
	if bound != nil && at.measured == nil && s.leavesSizeOpen() {
		warn("%s seems to depend on its block, because %s; set block", name(bound), bound.Behavior.ShapeBound)
	}
	if m.exact && m.tile == nil && m.rank > 0 && m.exactBlock().Rank() > m.rank {
		warn("the problem is %d-D, so the other axes of a block of %s cover none of it; if they should, set tile", m.rank, m.exactBlock())
	}
	coversByThreads := m.tile == nil && m.rank > 0 && m.grid == Cover
	if k := at.kernelThat(func(k *occupancy.Kernel) bool { return k.Behavior.FixedGrid && k.Behavior.ShapeBound == "" }); k != nil && coversByThreads {
		warn("%s never multiplies blockIdx by blockDim, so the grid may be wrong; set tile, as [1] for a block per row", name(k))
	}
	if k := at.kernelThat(func(k *occupancy.Kernel) bool { return k.Behavior.DynamicSmem }); k != nil && m.dynamicSmem == nil {
		warn("%s uses dynamic shared memory, and gets none; set dynamic_smem", name(k))
	}
	if k := at.kernelThat(func(k *occupancy.Kernel) bool { return k.Behavior.SyncsGrid }); k != nil && m.grid != Cooperative {
		warn("%s waits for its whole grid; set grid = %q", name(k), Cooperative)
	}
	for axis, values := range s.axes {
		switch k := at.ignoring(axis); {
		case k == nil || m.axes[axis] != nil || len(values) == 0:
		case values[len(values)-1] > 1:
			warn("%s ignores threadIdx.%s, but shares a block that may be longer than 1 there", name(k), axisNames[axis])
		case axis == 0:
			warn("%s ignores threadIdx.x, so the block is 1 there", name(k))
		}
	}
	return warnings
}

// leavesSizeOpen reports whether the rules give no axis of the block, and allow every usual size.
func (s *search) leavesSizeOpen() bool {
	for _, m := range s.job {
		if slices.ContainsFunc(m.axes[:], func(values []int64) bool { return values != nil }) {
			return false
		}
	}
	for threads := int64(devices.WarpSize); threads <= devices.MaxThreadsPerBlock; threads *= 2 {
		if !slices.ContainsFunc(s.usual, func(c candidate) bool { return c[0].block.Size() == threads }) {
			return false
		}
	}
	return true
}
