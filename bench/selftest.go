package bench

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
	"github.com/launchfit/launchfit/occupancy"
)

// A SelfTestResult compares launchfit's knowledge with a live GPU.
type SelfTestResult struct {
	// Device is the GPU as it describes itself.
	Device devices.Device
	// Limits and Launches count the comparisons.
	Limits, Launches int
	// Differences has a sentence for each disagreement.
	Differences []string
}

func (r *SelfTestResult) compare(what string, ours, theirs any) {
	if ours != theirs {
		r.Differences = append(r.Differences, fmt.Sprintf("%s: launchfit has %v, and the GPU says %v", what, ours, theirs))
	}
}

// SelfTest compares the catalogue's limits, and the model's occupancy and launch errors, with those
// of the GPU that has the given number. It ties the calling goroutine to its thread.
func SelfTest(index int) (*SelfTestResult, error) {
	gpu, err := cuda.Number(index)
	if err != nil {
		return nil, err
	}
	report, err := gpu.Report()
	if err != nil {
		return nil, err
	}
	r := &SelfTestResult{}
	if r.Device, err = report.Device(); err != nil {
		return nil, err
	}
	listed := r.compareLimits(report)
	if err := gpu.Use(); err != nil {
		return nil, err
	}
	for _, p := range probes {
		if err := r.compareLaunches(&listed, p); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// compareLimits returns the device as the catalogue has it, with the GPU's own SM count.
func (r *SelfTestResult) compareLimits(report devices.Report) devices.Device {
	arch, err := devices.ArchOf(report.CC)
	if err != nil {
		r.Differences = append(r.Differences, fmt.Sprintf("the catalogue lacks the architecture %s", report.CC))
		return r.Device
	}
	listed := arch.Limits()
	for _, key := range slices.Sorted(maps.Keys(report.Limits)) {
		r.compare(key, listed[key], report.Limits[key])
	}
	r.compare("cooperative_launch", arch.CooperativeLaunch, r.Device.CooperativeLaunch)
	r.Limits = len(report.Limits) + 1

	// A Jetson's name fits many modules, and its power mode sets its SM count.
	if product, err := devices.Lookup(report.Name); err != nil || product.CC != report.CC {
		r.Differences = append(r.Differences, fmt.Sprintf("the catalogue lacks the product %q", report.Name))
	} else if !arch.Tegra() && product.SMs > 0 {
		r.compare("sm_count", product.SMs, report.SMs)
		r.compare("l2", product.L2, report.L2)
		r.Limits += 2
	}
	return devices.Generic(arch).WithSMs(report.SMs)
}

// A probe is a kernel that has the given needs, and does nothing when it is launched.
type probe struct{ registers, smem, barriers, bounds int }

var probes = []probe{
	{registers: 24}, {registers: 33}, {registers: 40, smem: 1}, {registers: 63, smem: 20000, barriers: 1}, {registers: 65}, {registers: 81, smem: 4000},
	{registers: 129}, {registers: 255}, {registers: 24, barriers: 3}, {registers: 24, barriers: 16}, {registers: 24, bounds: 200},
}

func (p probe) ptx() string {
	var b strings.Builder
	b.WriteString(".version 6.5\n.target sm_30\n.address_size 64\n.visible .entry probe(.param .u64 data)\n")
	if p.bounds > 0 {
		fmt.Fprintf(&b, ".maxntid %d\n", p.bounds)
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
		fmt.Fprintf(&b, ".shared .b8 tile[%d];\nst.volatile.shared.b8 [tile], %%v0;\nld.volatile.shared.b8 %%v0, [tile];\n", p.smem)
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

// driverStatus gives the driver's name for each of the runtime's, as of CUDA 13.
var driverStatus = map[string]error{
	"": nil, "cudaErrorInvalidValue": cuda.ErrInvalidValue, "cudaErrorLaunchOutOfResources": cuda.ErrOutOfResources,
	"cudaErrorCooperativeLaunchTooLarge": cuda.ErrCooperativeTooLarge, "cudaErrorNotSupported": cuda.ErrNotSupported,
}

func (r *SelfTestResult) compareLaunches(d *devices.Device, p probe) error {
	module, err := cuda.Load([]byte(p.ptx()))
	if err != nil {
		return fmt.Errorf("the driver does not compile a test kernel: %w", err)
	}
	f, err := module.Function("probe")
	registers, errRegisters := f.Get(cuda.Registers)
	smem, errSmem := f.Get(cuda.StaticSmem)
	maxThreads, errThreads := f.Get(cuda.MaxThreads)
	if err := cmp.Or(err, errRegisters, errSmem, errThreads); err != nil {
		return err
	}
	k := &occupancy.Kernel{Registers: occupancy.Exactly(registers), StaticSmem: occupancy.Exactly(smem), Barriers: occupancy.Exactly(p.barriers), LaunchBounds: p.bounds}
	name := fmt.Sprintf("%d registers, %d bytes, %d barriers", registers, smem, p.barriers)
	r.compare("the largest block at "+name, occupancy.MaxThreads(&d.Arch, k).Min, maxThreads)

	for _, l := range launchesFor(d, k) {
		limit := d.SmemPerBlock
		if l.SmemOptIn {
			limit = d.SmemPerBlockOptIn
		}
		// GPUs without the opt-in refuse the attribute, and then the launch must fail as predicted.
		if err := f.Set(cuda.MaxDynamicSmem, limit-smem); err != nil && !errors.Is(err, cuda.ErrInvalidValue) {
			return err
		}
		what := fmt.Sprintf("%s, block %s, grid %s, %d dynamic bytes (opt-in %t, cooperative %t)", name, l.Block, l.Grid, l.DynamicSmem, l.SmemOptIn, l.Cooperative)
		predicted := occupancy.Evaluate(d, k, &l)
		r.compare("the launch at "+what, driverStatus[predicted.Cause.ErrorName(devices.Version{Major: 13})], f.Launch(&l, 0))
		if r.Launches++; predicted.Verdict == occupancy.OK {
			blocks, err := f.BlocksPerSM(int(l.Block.Size()), l.DynamicSmem)
			if err != nil {
				return err
			}
			r.compare("blocks per SM at "+what, predicted.BlocksPerSM, blocks)
		}
	}
	return cmp.Or(cuda.Synchronize(), module.Unload())
}

// launchesFor returns launches on both sides of each limit, and seeded ones between them.
func launchesFor(d *devices.Device, k *occupancy.Kernel) []occupancy.Launch {
	type dim = occupancy.Dim3
	one, warp := dim{1, 1, 1}, dim{devices.WarpSize, 1, 1}
	all := []occupancy.Launch{
		{Block: dim{1, 1, 64}, Grid: one}, {Block: dim{1, 1, 65}, Grid: one}, {Block: dim{0, 1, 1}, Grid: one}, {Block: warp, Grid: dim{0, 1, 1}},
		{Block: warp, Grid: dim{1, devices.MaxGridYZ, 1}}, {Block: warp, Grid: dim{1, devices.MaxGridYZ + 1, 1}},
	}
	for threads := int64(devices.WarpSize); threads <= devices.MaxThreadsPerBlock; threads += devices.WarpSize {
		all = append(all, occupancy.Launch{Block: dim{threads, 1, 1}, Grid: one}, occupancy.Launch{Block: dim{threads + 1, 1, 1}, Grid: one})
	}
	resident := int64(d.SMs * occupancy.Evaluate(d, k, &occupancy.Launch{Block: warp, Grid: one}).BlocksPerSM)
	for over := range int64(2) {
		all = append(all,
			occupancy.Launch{Block: warp, Grid: one, DynamicSmem: int64(d.SmemPerBlock-k.StaticSmem.Max) + over},
			occupancy.Launch{Block: warp, Grid: one, DynamicSmem: int64(d.SmemPerBlockOptIn-k.StaticSmem.Max) + over, SmemOptIn: true})
		if d.CooperativeLaunch {
			all = append(all, occupancy.Launch{Block: warp, Grid: dim{resident + over, 1, 1}, Cooperative: true})
		}
	}
	random := rand.New(rand.NewPCG(uint64(k.Registers.Max), uint64(k.Barriers.Max)))
	for range 100 {
		all = append(all, occupancy.Launch{
			Block: dim{1 + random.Int64N(128), 1 + random.Int64N(8), 1}, Grid: one,
			DynamicSmem: random.Int64N(int64(d.SmemPerBlockOptIn)>>random.IntN(5) + 1), SmemOptIn: random.IntN(2) == 0,
		})
	}
	return all
}
