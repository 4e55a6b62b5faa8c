package input_test

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

func TestAGridThatCountsClusters(t *testing.T) {
	type dim = occupancy.Dim3
	for _, file := range []string{"cuda13/cluster_grid.cubin", "cuda13/cluster_grid.ptx"} {
		loaded := read(t, fixture(t, file)).On(device("h100"))
		for _, c := range []struct {
			kernel      string
			block, grid dim
			// failure is part of the reason, or empty if the launch succeeds.
			failure string
		}{
			{kernel: "in_fours", block: dim{64, 1, 1}, grid: dim{3, 1, 1}},
			{kernel: "in_fours", block: dim{1, 1, 1}, grid: dim{3, 1, 1}},
			{kernel: "in_fours", block: dim{64, 1, 1}, grid: dim{1 << 62, 1, 1}, failure: "grid.x may have"},
			{kernel: "in_blocks", block: dim{64, 1, 1}, grid: dim{3, 1, 1}, failure: "not a multiple"},
			{kernel: "stacked", block: dim{32, 2, 1}, grid: dim{1, 16383, 1}},
			{kernel: "stacked", block: dim{32, 2, 1}, grid: dim{1, 16384, 1}, failure: "grid.y may have 16,383"},
		} {
			f := loaded.Check(input.Launch{Kernel: c.kernel, Launch: occupancy.Launch{Block: c.block, Grid: c.grid}})
			fails := f.Verdict == occupancy.Fails
			if wantsFailure := c.failure != ""; fails != wantsFailure || !strings.Contains(f.Reason, c.failure) {
				t.Errorf("%s: %s with the grid %s: %v, %s", file, c.kernel, c.grid, f.Verdict, f.Reason)
			}
		}
	}
}
