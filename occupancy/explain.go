package occupancy

import (
	"fmt"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy/internal/advice"
)

// A Diagnosis puts a failed or doubtful launch into words.
type Diagnosis struct {
	// Error is the runtime's name for the failure. It is empty unless the verdict is Fails.
	Error string
	// Reason says what the launch needs, and what the limit is.
	Reason string
	// Fixes are ranked. Those that keep the block come first, since a kernel may depend on its shape.
	Fixes []string
}

// Explain returns the diagnosis of a launch, or the zero Diagnosis if its verdict is OK.
// Error names follow the device's CUDA version, or without one the kernel's toolkit.
func Explain(d *devices.Device, k *Kernel, l *Launch) Diagnosis {
	r := Evaluate(d, k, l)
	if r.Verdict == OK {
		return Diagnosis{}
	}
	e := explainer{d, k, l, mostUsage(&d.Arch, k), r}
	if r.Verdict == Fails {
		// A certain failure is shown with the figures that are certain.
		e.usage = leastUsage(k)
		e.result = evaluate(d, k, e.usage, l)
	}
	var diagnosis Diagnosis
	diagnosis.Reason, diagnosis.Fixes = e.explain()
	if r.Verdict == Fails {
		runtime := d.CUDA
		if !runtime.Known() {
			runtime = k.Toolkit
		}
		diagnosis.Error = r.Cause.ErrorName(runtime)
	} else if fix := k.Stage.howToFinalize(d.CC); fix != "" {
		diagnosis.Fixes = append([]string{fix}, diagnosis.Fixes...)
	}
	return diagnosis
}

// Advice says how to get the final resource usage for a device, or "" if it is final.
//
// Deprecated: Use [Explain]. Where the stage leaves a verdict unknown, this advice is the first of its fixes.
func (s Stage) Advice(cc devices.CC) string { return s.howToFinalize(cc) }

func (s Stage) howToFinalize(cc devices.CC) string {
	switch s {
	case Unlinked:
		return advice.Unlinked
	case Uncompiled:
		return advice.Uncompiled(cc)
	case Garbled:
		return advice.Garbled
	}
	return ""
}

type explainer struct {
	device *devices.Device
	kernel *Kernel
	launch *Launch
	usage  usage
	result Result
}

const ifCorrect = ", if the kernel is correct at another block size"

func (e explainer) explain() (reason string, fixes []string) {
	k, l := e.kernel, e.launch
	switch e.result.Cause {
	case BadBlock:
		return e.badBlock()
	case BadGrid:
		return e.badGrid()
	case OverLaunchBounds:
		return fmt.Sprintf("a block of %s threads is over the kernel's __launch_bounds__(%d)", l.Block, k.LaunchBounds),
			[]string{
				fmt.Sprintf("raise it to __launch_bounds__(%d)", l.Block.Size()),
				fmt.Sprintf("use at most %d threads%s", MaxThreads(&e.device.Arch, k).Min, ifCorrect),
			}
	case NotRequiredBlock:
		return fmt.Sprintf("the block is %s, and the kernel was compiled for exactly %s", l.Block, k.RequiredBlock),
			[]string{fmt.Sprintf("launch blocks of %s", k.RequiredBlock)}
	case TooMuchStaticSmem:
		return fmt.Sprintf("the kernel has %s bytes of static shared memory; the compiler refuses more than %s",
				words.Number(e.usage.staticSmem), words.Number(e.device.SmemPerBlock)),
			[]string{fmt.Sprintf("declare at least %s bytes less, or make the arrays dynamic: with the opt-in, a block of %s may have %s bytes",
				words.Number(e.usage.staticSmem-e.device.SmemPerBlock), e.device.CC, words.Number(e.device.SmemPerBlockOptIn))}
	case TooMuchSmem:
		return e.tooMuchSmem()
	case TooManyRegisters:
		return e.tooManyRegisters()
	case NoCooperativeLaunch:
		return fmt.Sprintf("%s has no cooperative launch", e.device.CC),
			[]string{"split the kernel at each grid-wide synchronisation, and launch the parts in turn"}
	case CooperativeTooLarge:
		return e.cooperativeTooLarge()
	}
	return e.badCluster()
}

func (e explainer) badBlock() (string, []string) {
	block := e.launch.Block
	switch {
	case block.Size() == 0:
		return fmt.Sprintf("the block %s has no threads", block), []string{"make every axis of the block at least 1"}
	case block.Size() > devices.MaxThreadsPerBlock:
		return fmt.Sprintf("the block %s has %s; no GPU takes more than 1,024", block, words.Count(block.Size(), "thread")),
			[]string{fmt.Sprintf("use at most %d threads, and let the grid or a loop cover the rest", MaxThreads(&e.device.Arch, e.kernel).Min)}
	}
	return fmt.Sprintf("block.z is %d; the limit is %d", block[2], devices.MaxBlockZ),
		[]string{fmt.Sprintf("keep block.z to %d, or move that axis to x or y, which take 1,024", devices.MaxBlockZ)}
}

func (e explainer) badGrid() (string, []string) {
	grid := e.launch.Grid
	if grid.Size() == 0 {
		return fmt.Sprintf("the grid %s has no blocks", grid), []string{"skip the launch when there is no work"}
	}
	const loop = "launch at most %s blocks along %c, and loop over the rest in the kernel"
	if grid[0] > devices.MaxGridX {
		return fmt.Sprintf("grid.x is %s; the limit is %s", words.Number(grid[0]), words.Number(devices.MaxGridX)),
			[]string{fmt.Sprintf(loop, words.Number(devices.MaxGridX), 'x')}
	}
	axis := 1
	if grid[1] <= devices.MaxGridYZ {
		axis = 2
	}
	name := "xyz"[axis]
	return fmt.Sprintf("grid.%c is %s; the limit is 65,535", name, words.Number(grid[axis])), []string{
		fmt.Sprintf("move that axis to grid.x, which takes %s blocks", words.Number(devices.MaxGridX)),
		fmt.Sprintf(loop, "65,535", name),
	}
}

func (e explainer) tooMuchSmem() (string, []string) {
	a, l, static := &e.device.Arch, e.launch, e.usage.staticSmem
	if l.DynamicSmem < 0 {
		return fmt.Sprintf("%s bytes of dynamic shared memory are less than none", words.Number(l.DynamicSmem)),
			[]string{"check the size for an overflow"}
	}
	reason := fmt.Sprintf("a block needs %s bytes of dynamic shared memory", words.Number(l.DynamicSmem))
	if static > 0 {
		reason += fmt.Sprintf(" and %s%s static", e.bound(e.kernel.StaticSmem), words.Number(static))
	}
	reason += "; it may have " + words.Number(smemLimit(a, l))

	var fixes []string
	room := a.SmemPerBlockOptIn - static
	optIn := fmt.Sprintf("opt in before the launch: cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, %d)", min(l.DynamicSmem, int64(room)))
	if !l.SmemOptIn && a.SmemPerBlockOptIn > a.SmemPerBlock {
		reason += fmt.Sprintf(", or %s after opting in", words.Number(a.SmemPerBlockOptIn))
		if l.DynamicSmem <= int64(room) {
			fixes = append(fixes, optIn)
		} else if room > 0 {
			fixes = append(fixes, fmt.Sprintf("use at most %s bytes of dynamic shared memory, and %s", words.Number(room), optIn))
		}
	}
	return reason, append(fixes, fmt.Sprintf("use at most %s bytes of dynamic shared memory", words.Number(max(smemLimit(a, l)-static, 0))))
}

// bound words which end of a range the explanation uses.
func (e explainer) bound(r Range) string {
	switch {
	case r.Exact():
		return ""
	case e.usage == leastUsage(e.kernel):
		return "at least "
	}
	return "up to "
}

func (e explainer) tooManyRegisters() (string, []string) {
	a, registers := &e.device.Arch, e.usage.registers
	threads := int(e.launch.Block.Size())
	allowed, bound := MaxRegisters(a, threads), e.bound(e.kernel.Registers)
	fixes := []string{fmt.Sprintf("add __launch_bounds__(%d), so that the compiler keeps to %d registers (it may spill); "+
		"if the kernel calls separately compiled functions, build their files with -maxrregcount=%[2]d", threads, allowed)}
	if registers > a.MaxRegsPerThread {
		return fmt.Sprintf("the kernel has %d registers; a thread may hold %d", registers, a.MaxRegsPerThread), fixes
	}
	return fmt.Sprintf("%s threads at %s%d registers need %[2]s%[4]s registers; a block may hold %s", e.launch.Block, bound, registers,
			words.Number(registersPerBlock(a, registers, threads)), words.Number(a.RegsPerBlock)),
		append(fixes, fmt.Sprintf("use at most %d threads%s", MaxThreads(a, e.kernel).Min, ifCorrect))
}

func (e explainer) badCluster() (string, []string) {
	a, k, l := &e.device.Arch, e.kernel, e.launch
	cluster := clusterOf(k, l)
	switch cause := e.result.Cause; {
	case cause == NoClusters:
		return fmt.Sprintf("%s has no thread block clusters; they came with sm_90", a.CC), []string{"launch without a cluster on this GPU"}
	case cause == BadCluster && k.Cluster.IsZero():
		return "the launch needs a cluster of at least one block", []string{"give a cluster size with cudaLaunchAttributeClusterDimension"}
	case cause == BadCluster:
		return fmt.Sprintf("the cluster is %s, and the kernel was compiled for %s", cluster, k.Cluster),
			[]string{fmt.Sprintf("launch clusters of %s, or give no cluster size", k.Cluster)}
	case cause == GridNotClusters:
		var rounded Dim3
		for axis, n := range cluster {
			rounded[axis] = ((l.Grid[axis]-1)/n + 1) * n
		}
		return fmt.Sprintf("the grid %s is not a multiple of the cluster %s", l.Grid, cluster),
			[]string{fmt.Sprintf("round the grid up to %s, and let the spare blocks do nothing", rounded)}
	case k.MaxCluster > 0 && cluster.Size() > int64(k.MaxCluster):
		return fmt.Sprintf("a cluster of %s blocks is over the %d that the kernel's launch bounds allow", cluster, k.MaxCluster),
			[]string{fmt.Sprintf("raise the third argument of __launch_bounds__ to %d", cluster.Size())}
	}
	reason := fmt.Sprintf("a cluster of %s blocks is over the portable size of %d", cluster, a.MaxCluster)
	fixes := []string{fmt.Sprintf("use clusters of at most %d blocks", a.MaxCluster)}
	if a.MaxClusterOptIn == 0 {
		return reason + ", and how far this GPU goes beyond it is not known", fixes
	}
	if cluster.Size() <= int64(a.MaxClusterOptIn) {
		fixes = append([]string{"opt in before the launch: cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1)"}, fixes...)
	}
	return fmt.Sprintf("%s; with the opt-in this GPU takes %d", reason, a.MaxClusterOptIn), fixes
}

func (e explainer) cooperativeTooLarge() (string, []string) {
	d, perSM := e.device, e.result.BlocksPerSM
	reason := fmt.Sprintf("all %s of a cooperative grid must be resident at once, and an SM holds %d", words.Count(e.launch.Grid.Size(), "block"), perSM)
	fix := fmt.Sprintf("launch at most %d times the SM count, read at run time, and loop over the rest in the kernel", perSM)
	settle := fmt.Sprintf("for an exact answer, give the SM count that the GPU shows, as in -d %s@%d", d.ID, max(d.SMs, 8))
	switch blocks := e.launch.Grid.Size(); {
	case d.SMs == 0:
		return reason + "; the SM count is unknown", []string{fix, settle}
	case blocks > int64(perSM*d.SMs):
		return fmt.Sprintf("%s, so %s hold %s", reason, words.Count(d.SMs, "SM"), words.Number(perSM*d.SMs)), []string{fix}
	case blocks > int64(perSM*d.VisibleSMs()):
		return fmt.Sprintf("%s; the default power mode shows %d of the %d SMs", reason, d.DefaultSMs, d.SMs), []string{fix, settle}
	}
	return reason + "; how many whole clusters fit differs from card to card",
		[]string{"size the grid with cudaOccupancyMaxActiveClusters"}
}
