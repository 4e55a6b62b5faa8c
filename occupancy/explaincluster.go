package occupancy

import (
	"fmt"

	"github.com/launchfit/launchfit/internal/basics/words"
)

// This file explains the launches whose blocks work together: in clusters, or as a cooperative grid.

func (e explainer) badCluster() (string, []string) {
	k, l := e.kernel, e.launch
	cluster := clusterOf(k, l)
	switch cause := e.result.Cause; {
	case cause == NoClusters:
		return fmt.Sprintf("%s has no thread block clusters; they came with sm_90", e.device.CC),
			[]string{"launch without a cluster on this GPU"}
	case cause == BadCluster && k.Cluster.IsZero():
		return "the launch needs a cluster of at least one block",
			[]string{"give a cluster size with cudaLaunchAttributeClusterDimension"}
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
		reason := fmt.Sprintf("a cluster of %s blocks is over the %d that the kernel's launch bounds allow",
			cluster, k.MaxCluster)
		return reason, []string{fmt.Sprintf("raise the third argument of __launch_bounds__ to %d", cluster.Size())}
	}
	return e.clusterNotPortable(cluster)
}

func (e explainer) clusterNotPortable(cluster Dim3) (string, []string) {
	a := &e.device.Arch
	reason := fmt.Sprintf("a cluster of %s blocks is over the portable size of %d", cluster, a.MaxCluster)
	fixes := []string{fmt.Sprintf("use clusters of at most %d blocks", a.MaxCluster)}
	if a.MaxClusterOptIn == 0 {
		return reason + ", and how far this GPU goes beyond it is not known", fixes
	}
	if cluster.Size() <= int64(a.MaxClusterOptIn) {
		fixes = append([]string{optInFix("cudaFuncAttributeNonPortableClusterSizeAllowed", 1)}, fixes...)
	}
	return fmt.Sprintf("%s; with the opt-in this GPU takes %d", reason, a.MaxClusterOptIn), fixes
}

func (e explainer) cooperativeTooLarge() (string, []string) {
	d := e.device
	perSM := e.result.BlocksPerSM
	blocks := gridInBlocks(e.kernel, e.launch).Size()
	reason := fmt.Sprintf("all %s of a cooperative grid must be resident at once, and an SM holds %d",
		words.Count(blocks, "block"), perSM)
	shrinkGrid := fmt.Sprintf("launch at most %d times the SM count, read at run time, "+
		"and loop over the rest in the kernel", perSM)
	giveSMs := fmt.Sprintf("for an exact answer, give the SM count that the GPU shows, as in -d %s@%d",
		d.ID, max(d.SMs, 8))
	switch {
	case d.SMs == 0:
		return reason + "; the SM count is unknown", []string{shrinkGrid, giveSMs}
	case blocks > int64(perSM*d.SMs):
		return fmt.Sprintf("%s, so %s hold %s", reason, words.Count(d.SMs, "SM"), words.Number(perSM*d.SMs)),
			[]string{shrinkGrid}
	case blocks > int64(perSM*d.VisibleSMs()):
		return fmt.Sprintf("%s; the default power mode shows %d of the %d SMs", reason, d.DefaultSMs, d.SMs),
			[]string{shrinkGrid, giveSMs}
	}
	return reason + "; how many whole clusters fit differs from card to card",
		[]string{"size the grid with cudaOccupancyMaxActiveClusters"}
}
