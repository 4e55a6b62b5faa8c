package bench

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// A probe is a kernel for the self-test. It has the given resource usage, and returns at once if its
// argument is null.
type probe struct {
	registers int
	// smem is the static shared memory in bytes.
	smem     int
	barriers int
	// launchBounds is the threads of __launch_bounds__, or 0 for none.
	launchBounds int
}

var probes = []probe{
	{registers: 24},
	{registers: 33},
	{registers: 40, smem: 1},
	{registers: 63, smem: 20000, barriers: 1},
	{registers: 65},
	{registers: 81, smem: 4000},
	{registers: 129},
	{registers: 255},
	{registers: 24, barriers: 3},
	{registers: 24, barriers: 16},
	{registers: 24, launchBounds: 200},
}

func (p probe) ptx() string {
	var b strings.Builder
	b.WriteString(".version 6.5\n.target sm_30\n.address_size 64\n.visible .entry probe(.param .u64 data)\n")
	if p.launchBounds > 0 {
		fmt.Fprintf(&b, ".maxntid %d\n", p.launchBounds)
	} else {
		fmt.Fprintf(&b, ".maxnreg %d\n", p.registers)
	}
	fmt.Fprintf(&b, "{\n.reg .b32 %%v<%d>;\n.reg .b64 %%data;\n.reg .pred %%idle;\n", p.registers)
	b.WriteString("ld.param.u64 %data, [data];\nsetp.eq.u64 %idle, %data, 0;\n@%idle ret;\n")
	// Volatile accesses keep their order, so every value is alive between the last load and the first store.
	for i := range p.registers {
		fmt.Fprintf(&b, "ld.volatile.global.b32 %%v%d, [%%data+%d];\n", i, 4*i)
	}
	if p.smem > 0 {
		fmt.Fprintf(&b, ".shared .b8 tile[%d];\n", p.smem)
		b.WriteString("st.volatile.shared.b8 [tile], %v0;\nld.volatile.shared.b8 %v0, [tile];\n")
	}
	for i := range p.barriers {
		fmt.Fprintf(&b, "bar.sync %d;\n", i)
	}
	for i := range p.registers {
		fmt.Fprintf(&b, "st.volatile.global.b32 [%%data+%d], %%v%d;\n", 4*i, i)
	}
	b.WriteString("ret;\n}\n")
	return b.String()
}

// launchesAtLimits returns launches on both sides of each limit.
func launchesAtLimits(d *devices.Device, k *occupancy.Kernel) []occupancy.Launch {
	one := occupancy.Dim3{1, 1, 1}
	warp := occupancy.Dim3{devices.WarpSize, 1, 1}
	all := []occupancy.Launch{
		{Block: occupancy.Dim3{1, 1, 64}, Grid: one},
		{Block: occupancy.Dim3{1, 1, 65}, Grid: one},
		{Block: occupancy.Dim3{0, 1, 1}, Grid: one},
		{Block: warp, Grid: occupancy.Dim3{0, 1, 1}},
		{Block: warp, Grid: occupancy.Dim3{1, devices.MaxGridYZ, 1}},
		{Block: warp, Grid: occupancy.Dim3{1, devices.MaxGridYZ + 1, 1}},
	}
	for threads := int64(devices.WarpSize); threads <= devices.MaxThreadsPerBlock; threads += devices.WarpSize {
		all = append(all,
			occupancy.Launch{Block: occupancy.Dim3{threads, 1, 1}, Grid: one},
			occupancy.Launch{Block: occupancy.Dim3{threads + 1, 1, 1}, Grid: one})
	}

	mostSmem := int64(d.SmemPerBlock - k.StaticSmem.Max)
	mostSmemOptIn := int64(d.SmemPerBlockOptIn - k.StaticSmem.Max)
	residentBlocks := int64(d.SMs * occupancy.Evaluate(d, k, &occupancy.Launch{Block: warp, Grid: one}).BlocksPerSM)
	for _, excess := range []int64{0, 1} {
		all = append(all,
			occupancy.Launch{Block: warp, Grid: one, DynamicSmem: mostSmem + excess},
			occupancy.Launch{Block: warp, Grid: one, DynamicSmem: mostSmemOptIn + excess, SmemOptIn: true})
		if d.CooperativeLaunch {
			grid := occupancy.Dim3{residentBlocks + excess, 1, 1}
			all = append(all, occupancy.Launch{Block: warp, Grid: grid, Cooperative: true})
		}
	}
	return all
}

// randomLaunches returns launches between the limits. They are the same in every run.
func randomLaunches(d *devices.Device, k *occupancy.Kernel) []occupancy.Launch {
	random := rand.New(rand.NewPCG(uint64(k.Registers.Max), uint64(k.Barriers.Max)))
	all := make([]occupancy.Launch, 100)
	for i := range all {
		block := occupancy.Dim3{1 + random.Int64N(128), 1 + random.Int64N(8), 1}
		// Small amounts must be common, or shared memory would limit nearly every launch.
		mostSmem := int64(d.SmemPerBlockOptIn) >> random.IntN(5)
		all[i] = occupancy.Launch{
			Block:       block,
			Grid:        occupancy.Dim3{1, 1, 1},
			DynamicSmem: random.Int64N(mostSmem + 1),
			SmemOptIn:   random.IntN(2) == 0,
		}
	}
	return all
}
