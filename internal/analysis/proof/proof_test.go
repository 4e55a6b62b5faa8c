package proof_test

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/behavior"
)

// All the files go into one run of nvcc, most of whose time is spent on CUDA's headers.
func TestCompiledKernels(t *testing.T) {
	samples := readSamples(t, "*/*.cu")
	for _, arch := range []string{"sm_53", "sm_90", "sm_120"} {
		for _, mode := range []string{"-lineinfo", "-G"} {
			t.Run(arch+mode, func(t *testing.T) {
				t.Parallel()
				all := proveAll(t, compile(t, including("*/*.cu"), "-arch="+arch, mode))
				checkSamples(t, samples, all, mode == "-G")
			})
		}
	}
}

func TestHandwrittenKernels(t *testing.T) {
	all := proveAll(t, testenv.Read(t, "testdata/handwritten.ptx"))
	checkSamples(t, readSamples(t, "handwritten.ptx"), all, false)
}

func TestHandwrittenKernelsAreValid(t *testing.T) {
	testenv.Run(t, t.TempDir(), "ptxas", "-arch=sm_90",
		testenv.Path(t, "internal/analysis/proof/testdata/handwritten.ptx"))
}

func checkSamples(t *testing.T, samples []sample, all proofs, isDebug bool) {
	if len(all) != len(samples) {
		t.Errorf("the PTX has %d kernels, and the source states what is expected of %d", len(all), len(samples))
	}
	for _, s := range samples {
		got := all.of(t, s.name, s.truth.rank)
		checkExplained(t, s.name, got)
		switch {
		case !got.followsFrom(s.truth):
			t.Errorf("%s has a wrong proof: %v\nthe most that is true: %v", s.name, got, s.truth)
		case isDebug && s.weakerInDebug:
		case s.isRequired && got.String() != s.truth.String():
			t.Errorf("%s: got %v\nwant %v", s.name, got, s.truth)
		case !strings.Contains(got.Obstacle, s.truth.Obstacle):
			t.Errorf("%s: got %v\nwant %v", s.name, got, s.truth)
		case s.place != "" && !strings.HasSuffix(got.Obstacle+got.Axes[got.rank-1].Limit, "("+s.place+")"):
			t.Errorf("%s: %q does not point to %s", s.name, got.Obstacle+got.Axes[got.rank-1].Limit, s.place)
		}
	}
}

// checkExplained fails the test unless a claim says why it is no stronger.
func checkExplained(t testing.TB, name string, c claim) {
	t.Helper()
	if c.Holds == (c.Obstacle != "") {
		t.Errorf("%s: Holds is %v, and the obstacle %q", name, c.Holds, c.Obstacle)
	}
	for i, axis := range c.Axes[:c.rank] {
		if c.Holds && (axis.Extent == behavior.AnyExtent) != (axis.Limit == "") {
			t.Errorf("%s: %v, and the limit on %s is %q", name, c, axisWords[i], axis.Limit)
		}
	}
}
