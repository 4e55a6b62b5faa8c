package plan

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

func divideUp(n, d int64) int64 { return (n-1)/d + 1 }

// coveringGrid returns a block for every tile of the problem, in whole clusters.
// Without a problem it returns the smallest grid.
func coveringGrid(problem, tile, cluster occupancy.Dim3) occupancy.Dim3 {
	var grid occupancy.Dim3
	for axis := range grid {
		grid[axis] = divideUp(max(problem[axis], 1), tile[axis])
		if n := cluster[axis]; n > 1 {
			grid[axis] = divideUp(grid[axis], n) * n
		}
	}
	return grid
}

// gridUnit returns the blocks on each axis that a kernel starts for each step of its launch's grid.
func gridUnit(k *occupancy.Kernel) occupancy.Dim3 {
	if k.GridCountsClusters && !k.Cluster.IsZero() {
		return k.Cluster
	}
	return occupancy.Dim3{1, 1, 1}
}

// inClusters converts a grid of whole clusters from blocks to clusters.
func inClusters(grid, cluster occupancy.Dim3) occupancy.Dim3 {
	for axis := range grid {
		grid[axis] /= cluster[axis]
	}
	return grid
}

// residentGrid cuts a covering grid down to about capacity blocks, giving x the first claim.
// The generated headers do the same at run time.
func residentGrid(cover, cluster occupancy.Dim3, capacity int64) occupancy.Dim3 {
	clustersLeft := capacity / max(cluster.Size(), 1)
	for axis, limit := range (occupancy.Dim3{devices.MaxGridX, devices.MaxGridYZ, devices.MaxGridYZ}) {
		step := max(cluster[axis], 1)
		clusters := max(min(cover[axis]/step, limit/step, clustersLeft), 1)
		cover[axis] = clusters * step
		clustersLeft /= clusters
	}
	return cover
}
