package occupancy_test

import (
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
)

// The limits are those at which an H200 refused kernels with __block_size__.
func TestGridOfClustersHasTheDriversLimits(t *testing.T) {
	type dim3 = occupancy.Dim3
	device := testenv.Must(devices.Lookup("h200"))
	for _, test := range []struct {
		cluster, grid dim3
		cooperative   bool
		want          occupancy.Verdict
	}{
		{cluster: dim3{1, 2, 1}, grid: dim3{1, 16383, 1}, want: occupancy.OK},
		{cluster: dim3{1, 2, 1}, grid: dim3{1, 16384, 1}, want: occupancy.Fails},
		{cluster: dim3{1, 4, 1}, grid: dim3{1, 4095, 1}, want: occupancy.OK},
		{cluster: dim3{1, 4, 1}, grid: dim3{1, 4096, 1}, want: occupancy.Fails},
		{cluster: dim3{1, 1, 2}, grid: dim3{1, 1, 16384}, want: occupancy.Fails},
		{cluster: dim3{1, 1, 1}, grid: dim3{1, 65535, 1}, want: occupancy.OK},
		{cluster: dim3{1, 1, 1}, grid: dim3{1056, 1, 1}, cooperative: true, want: occupancy.OK},
		{cluster: dim3{1, 1, 1}, grid: dim3{1057, 1, 1}, cooperative: true, want: occupancy.Unknown},
	} {
		block := dim3{128, 1, 1}
		k := occupancy.Kernel{
			Target:             devices.Target{CC: 90},
			Registers:          occupancy.Exactly(16),
			RequiredBlock:      block,
			Cluster:            test.cluster,
			GridCountsClusters: true,
		}
		launch := occupancy.Launch{Block: block, Grid: test.grid, Cooperative: test.cooperative}
		if got := occupancy.Evaluate(&device, &k, &launch); got.Verdict != test.want {
			t.Errorf("%+v: got %s", test, got.Verdict)
		}
	}
}
