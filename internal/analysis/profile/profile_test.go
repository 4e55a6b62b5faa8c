package profile_test

import (
	"path/filepath"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy/input"
)

func TestWhatTheSuitesKernelsAreReadToDo(t *testing.T) {
	binaries := testenv.Must(filepath.Glob(testenv.Path(t, "bench/suite/fitting/recorded/*.fatbin")))
	program := testenv.Must(input.Read(binaries, input.Options{}))
	loaded := program.On(testenv.Must(devices.Lookup("h100")))
	type axes = [3]float64
	for _, c := range []struct {
		kernel, claim string
		holds         func(p *behavior.Profile) bool
	}{
		{"transpose", "reads along x and writes along y", func(p *behavior.Profile) bool {
			return p.Accesses[0].Step == axes{4, 0, 0} && p.Accesses[1].Store && p.Accesses[1].Step == axes{0, 4, 0}
		}},
		{"quarter_turn_tiled", "writes its tile turned", func(p *behavior.Profile) bool {
			return !p.Accesses[0].Turned && p.Accesses[1].Turned
		}},
		{"box_tiled", "divides by its width, which turns nothing", func(p *behavior.Profile) bool {
			return !p.Accesses[0].Turned
		}},
		{"red_black_sor", "takes every second double", func(p *behavior.Profile) bool {
			return p.Accesses[0].Step == axes{16, 0, 0}
		}},
		{"undistort", "samples along rows", func(p *behavior.Profile) bool {
			return p.Accesses[0].Rows[0] == 0 && p.Accesses[0].Step[0] > 0
		}},
		{"scatter_add", "writes where the data says", func(p *behavior.Profile) bool {
			return p.Accesses[2].Rows[0] == 1
		}},
		{"equalize", "leaves its table to one thread", func(p *behavior.Profile) bool {
			return p.Instructions < 50 && p.BlockInstructions > 1000
		}},
		{"gamma_table", "shares its table out", func(p *behavior.Profile) bool {
			return p.BlockInstructions > 100*p.Instructions
		}},
		{"rms_norm_rows", "shares a row out", func(p *behavior.Profile) bool { return p.Accesses[0].PerBlock }},
		{"filtered_revenue", "makes one atomic a block", func(p *behavior.Profile) bool {
			return p.BlockAtomics == 1 && p.AtomicsAlong == [3]bool{}
		}},
		{"column_peaks", "makes one atomic a column", func(p *behavior.Profile) bool {
			return p.AtomicsAlong == [3]bool{true, false, false}
		}},
		{"matmul", "loops a usual number of times, though unrolled", func(p *behavior.Profile) bool {
			return p.Accesses[0].Count < 20 && !p.Divergent
		}},
		{"mandelbrot", "diverges", func(p *behavior.Profile) bool { return p.Divergent }},
	} {
		kernels, _ := loaded.KernelsOf(c.kernel)
		if p := kernels[0].Behavior; !c.holds(p) {
			t.Errorf("%s %s, but was read as %+v", c.kernel, c.claim, *p)
		}
	}
}
