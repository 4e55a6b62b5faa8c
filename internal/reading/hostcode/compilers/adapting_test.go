package compilers

import (
	"maps"
	"path/filepath"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/code"
)

func TestSitesNameTheLimitsThatTheyTest(t *testing.T) {
	want := map[string]code.Limits{
		"clamped_threads":      code.ThreadLimit,
		"branched_threads":     code.ThreadLimit,
		"clamped_smem":         code.SmemLimit,
		"generation_nothing":   0,
		"device_block_nothing": 0,
	}
	for _, level := range []string{"-O0", "-O2"} {
		dir := t.TempDir()
		testenv.Nvcc(t, dir, "-arch=sm_75", level, "-c", source(t, "adapting.cu"), "-o", "adapting.o")
		got := map[string]code.Limits{}
		for _, site := range find(t, filepath.Join(dir, "adapting.o")) {
			if site.Block[0] == 1024 {
				got[symbol.NameOf(site.Symbol)] = site.Tested
			}
		}
		if !maps.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", level, got, want)
		}
	}
}
