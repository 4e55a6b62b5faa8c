package report

import (
	"math"
	"sort"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// A chartedLaunch is a launch on one device. It is one line in each of a kernel's charts.
type chartedLaunch struct {
	device *devices.Device
	kernel occupancy.Kernel
	launch occupancy.Launch
	// series is the device's index, which chooses the line's colour.
	series int
}

// newChartedLaunch keeps only what occupancy depends on. The block becomes 1-D and all shared memory
// becomes dynamic, so that each axis of the charts has one number to vary.
func newChartedLaunch(series int, d *devices.Device, k *occupancy.Kernel, l occupancy.Launch) chartedLaunch {
	kernel := occupancy.Kernel{Registers: k.Registers, Barriers: k.Barriers, LaunchBounds: k.LaunchBounds}
	if !k.RequiredBlock.IsZero() {
		kernel.LaunchBounds = int(min(k.RequiredBlock.Size(), devices.MaxThreadsPerBlock))
	}
	launch := occupancy.Launch{
		Block:       occupancy.Dim3{l.Block.Size(), 1, 1},
		Grid:        occupancy.Dim3{1, 1, 1},
		DynamicSmem: l.DynamicSmem + int64(k.StaticSmem.Max),
		SmemOptIn:   l.SmemOptIn,
		Carveout:    l.Carveout,
	}
	return chartedLaunch{device: d, kernel: kernel, launch: launch, series: series}
}

// occupancy returns a fraction of 1. It is 0 if the launch is not sure to succeed.
func (l chartedLaunch) occupancy() float64 {
	if r := occupancy.Evaluate(l.device, &l.kernel, &l.launch); r.Verdict == occupancy.OK {
		return r.Occupancy
	}
	return 0
}

// An axis is a quantity that occupancy is drawn against.
type axis struct {
	id    string
	label string
	// end is the value at the right edge. The left edge is 0.
	end int
	// tickUnit divides the values in the ticks' labels.
	tickUnit int
	// granularity is the unit in which the GPU allocates the quantity, so that occupancy can change
	// only after a multiple of it. It is 0 if that depends on the device.
	granularity int
	// value returns the quantity in a launch.
	value func(l chartedLaunch) int
	// with returns the launch with the quantity set to n.
	with func(l chartedLaunch, n int) chartedLaunch
}

func threadsAxis() *axis {
	return &axis{
		id:          "threads",
		label:       "threads per block",
		end:         devices.MaxThreadsPerBlock,
		tickUnit:    1,
		granularity: devices.WarpSize,
		value:       func(l chartedLaunch) int { return int(min(l.launch.Block[0], math.MaxInt32)) },
		with: func(l chartedLaunch, n int) chartedLaunch {
			l.launch.Block[0] = int64(n)
			return l
		},
	}
}

func registersAxis() *axis {
	return &axis{
		id:          "registers",
		label:       "registers per thread",
		end:         256,
		tickUnit:    1,
		granularity: 8,
		value: func(l chartedLaunch) int {
			if l.kernel.Registers.Exact() {
				return l.kernel.Registers.Max
			}
			// The compiler will keep to what the launch bounds allow.
			allowed := occupancy.MaxRegisters(&l.device.Arch, max(l.kernel.LaunchBounds, 1))
			return min(l.kernel.Registers.Max, allowed)
		},
		with: func(l chartedLaunch, n int) chartedLaunch {
			l.kernel.Registers = occupancy.Exactly(n)
			return l
		},
	}
}

// smemAxis returns an axis that ends beyond limit bytes, so that the range that fails can be seen.
func smemAxis(limit int) *axis {
	const roundTo = 16 << 10
	return &axis{
		id:       "smem",
		label:    "shared memory per block, KiB",
		end:      (limit/roundTo + 1) * roundTo,
		tickUnit: 1024,
		value:    func(l chartedLaunch) int { return int(min(l.launch.DynamicSmem, math.MaxInt32)) },
		with: func(l chartedLaunch, n int) chartedLaunch {
			l.launch.DynamicSmem = int64(n)
			return l
		},
	}
}

// steps returns the values, in ascending order, at which the occupancy of a launch may have changed.
func (a *axis) steps(l chartedLaunch) []int {
	if a.granularity == 0 {
		return a.stepsByBisection(l)
	}
	var values []int
	for n := 1; n <= a.end; n += a.granularity {
		values = append(values, n)
	}
	return values
}

// stepsByBisection is steps for an axis along which occupancy never rises.
func (a *axis) stepsByBisection(l chartedLaunch) []int {
	var values []int
	for n := 0; n <= a.end; {
		values = append(values, n)
		level := a.with(l, n).occupancy()
		length := sort.Search(a.end+1-n, func(i int) bool { return a.with(l, n+i).occupancy() != level })
		n += length
	}
	return values
}
