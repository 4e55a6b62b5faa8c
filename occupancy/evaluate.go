// Package occupancy decides whether a kernel launches on a GPU, and how many of its blocks an SM holds.
//
// [Evaluate] is the model: integer arithmetic that allocates nothing. [Explain] puts a failure
// into words, with fixes. The subpackage input reads kernels and launches from files.
package occupancy

import "github.com/launchfit/launchfit/devices"

// Evaluate judges one launch. The verdict is OK only if the launch succeeds for all resource usage
// within the kernel's ranges, and Fails only if it succeeds for none.
func Evaluate(d *devices.Device, k *Kernel, l *Launch) Result {
	if k.Registers.Exact() && k.StaticSmem.Exact() && k.Barriers.Exact() {
		return evaluate(d, k, leastUsage(k), l)
	}
	result := evaluate(d, k, mostUsage(&d.Arch, k), l)
	if result.Verdict == Fails {
		if best := evaluate(d, k, leastUsage(k), l); best.Verdict == Fails {
			result.Cause = best.Cause
		} else {
			result.Verdict = Unknown
		}
	}
	return result
}

func evaluate(d *devices.Device, k *Kernel, u usage, l *Launch) Result {
	a := &d.Arch
	block := &l.Block
	threads := int(block[0] * block[1] * block[2])
	if !within(block, devices.MaxThreadsPerBlock, devices.MaxThreadsPerBlock) || threads > devices.MaxThreadsPerBlock {
		return Result{Verdict: Fails, Cause: BadBlock}
	}
	blocks, limiter := residency(a, u, l, threads)
	grid := gridInBlocks(k, l)

	verdict, cause := Fails, NoCause
	switch {
	case block[2] > devices.MaxBlockZ:
		cause = BadBlock
	case !within(&grid, devices.MaxGridX, devices.MaxGridYZ):
		cause = BadGrid
	case k.GridCountsClusters && axisOverClusterLimit(k, l) >= 0:
		cause = BadGrid
	case k.LaunchBounds > 0 && threads > k.LaunchBounds:
		cause = OverLaunchBounds
	case k.RequiredBlock[0] != 0 && *block != k.RequiredBlock:
		cause = NotRequiredBlock
	case u.staticSmem > a.SmemPerBlock && k.Target.Suffix == 0:
		cause = TooMuchStaticSmem
	case blocks == 0 && limiter == SharedMemory:
		cause = TooMuchSmem
	case blocks == 0:
		cause = TooManyRegisters
	case usesCluster(k, l):
		verdict, cause = judgeCluster(a, k, l)
	default:
		verdict = OK
	}
	if l.Cooperative && verdict != Fails {
		if v, c := judgeCooperative(d, k, l, blocks); v > verdict {
			verdict, cause = v, c
		}
	}
	return Result{
		Verdict:     verdict,
		Cause:       cause,
		Limiter:     limiter,
		BlocksPerSM: blocks,
		Occupancy:   float64(blocks*warpsIn(threads)*devices.WarpSize) / float64(a.MaxThreadsPerSM),
	}
}

// within reports whether every axis is from 1 to its limit. Below 1, the unsigned value wraps around.
func within(d *Dim3, limitX, limitYZ uint64) bool {
	return uint64(d[0]-1) < limitX && uint64(d[1]-1) < limitYZ && uint64(d[2]-1) < limitYZ
}

// gridInBlocks returns the blocks that a launch starts on each axis.
func gridInBlocks(k *Kernel, l *Launch) Dim3 {
	if !k.GridCountsClusters {
		return l.Grid
	}
	var grid Dim3
	for axis, clusters := range l.Grid {
		grid[axis] = Dim3{clusters, max(k.Cluster[axis], 1), 1}.Size() // Size does not overflow.
	}
	return grid
}

// mostClusters returns how many clusters a grid that counts them may have on an axis. The driver applies the
// cluster's size twice before it checks the limit: with 2 blocks on y, it takes 16,383 clusters and not 32,767.
func mostClusters(k *Kernel, axis int) int64 {
	size := max(k.Cluster[axis], 1)
	return [3]int64{devices.MaxGridX, devices.MaxGridYZ, devices.MaxGridYZ}[axis] / size / size
}

// axisOverClusterLimit returns the first axis on which a grid has more than mostClusters, or -1.
func axisOverClusterLimit(k *Kernel, l *Launch) int {
	for axis, clusters := range l.Grid {
		if clusters > mostClusters(k, axis) {
			return axis
		}
	}
	return -1
}

// usesCluster reports whether the launch or the kernel asks for a cluster. It tests the axes together for speed.
func usesCluster(k *Kernel, l *Launch) bool {
	return l.Cluster[0]|l.Cluster[1]|l.Cluster[2]|k.Cluster[0] != 0 || k.NeedsCluster
}

// clusterOf returns the launch's cluster size, or zero if it has none.
func clusterOf(k *Kernel, l *Launch) Dim3 {
	if l.Cluster.IsZero() {
		return k.Cluster
	}
	return l.Cluster
}

func judgeCluster(a *devices.Arch, k *Kernel, l *Launch) (Verdict, Cause) {
	cluster := clusterOf(k, l)
	blocks := cluster.Size()
	grid := gridInBlocks(k, l)
	switch {
	case a.MaxCluster == 0 && blocks == 1:
		return OK, NoCause
	case a.MaxCluster == 0:
		return Fails, NoClusters
	case blocks == 0, !k.Cluster.IsZero() && cluster != k.Cluster:
		return Fails, BadCluster
	case grid[0]%cluster[0] != 0, grid[1]%cluster[1] != 0, grid[2]%cluster[2] != 0:
		return Fails, GridNotClusters
	case k.MaxCluster > 0 && blocks > int64(k.MaxCluster):
		return Fails, ClusterTooLarge
	case blocks <= int64(a.MaxCluster):
		return OK, NoCause
	case l.ClusterOptIn && a.MaxClusterOptIn == 0:
		return Unknown, ClusterTooLarge
	case l.ClusterOptIn && blocks <= int64(a.MaxClusterOptIn):
		return OK, NoCause
	}
	return Fails, ClusterTooLarge
}

// clustersOfOnePerSM is how many clusters of one block an H200's SM holds, however small they are.
const clustersOfOnePerSM = 8

func judgeCooperative(d *devices.Device, k *Kernel, l *Launch, blocksPerSM int) (Verdict, Cause) {
	blocks := gridInBlocks(k, l).Size()
	cluster := clusterOf(k, l).Size()
	switch {
	case !d.CooperativeLaunch:
		return Fails, NoCooperativeLaunch
	case d.SMs > 0 && blocks > int64(blocksPerSM*d.SMs):
		return Fails, CooperativeTooLarge
	case blocks > int64(blocksPerSM*max(d.VisibleSMs(), 1)):
		return Unknown, CooperativeTooLarge
	case cluster == 1 && blocks > clustersOfOnePerSM*int64(max(d.VisibleSMs(), 1)):
		return Unknown, CooperativeTooLarge
	case cluster > 1 && blocks > cluster:
		// How many clusters fit depends on how the chip groups its SMs, which differs from card to card.
		return Unknown, CooperativeTooLarge
	}
	return OK, NoCause
}
