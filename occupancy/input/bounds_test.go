package input_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

func TestPTXBesideALogOrABinary(t *testing.T) {
	dir := t.TempDir()
	source := testenv.Write(t, dir, "k.cu", `
#if __CUDA_ARCH__ >= 800
#define MOST 1024
#else
#define MOST 256
#endif
extern "C" __global__ void __launch_bounds__(MOST) k(float* p) { p[blockIdx.x * blockDim.x + threadIdx.x] = 0; }`)
	log := testenv.Write(t, dir, "k.log",
		testenv.Nvcc(t, dir, "-c", "--resource-usage", "-gencode=arch=compute_53,code=sm_53",
			"-gencode=arch=compute_87,code=sm_87", source))
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_87", source)
	on := func(p *input.Program, device string) *occupancy.Kernel {
		t.Helper()
		kernels := p.On(testenv.Must(devices.Lookup(device))).Kernels
		if len(kernels) != 1 || kernels[0].Stage != occupancy.Final || kernels[0].Behavior == nil {
			t.Fatalf("%s loads %+v", device, kernels)
		}
		return kernels[0]
	}

	logged := testenv.Must(input.Read([]string{log, dir + "/k.ptx"},
		input.Options{})).WithLaunchBounds(map[string]int{"k": 256})
	built := testenv.Must(input.Read([]string{dir + "/k.o", dir + "/k.ptx"}, input.Options{}))
	for name, p := range map[string]*input.Program{"log": logged, "binary": built} {
		if nano, orin := on(p, "nano").LaunchBounds, on(p, "agx-orin").LaunchBounds; nano != 256 || orin != 1024 {
			t.Errorf("%s: bounds %d on a Nano and %d on an Orin", name, nano, orin)
		}
	}
}

func TestBorrowedBoundsSurviveNewProgram(t *testing.T) {
	dir := t.TempDir()
	log := testenv.Write(t, dir, "k.log", "Compiling entry function 'k' for 'sm_53'\nUsed 8 registers\n")
	ptx := testenv.Write(t, dir, "k.ptx",
		".version 8.0\n.target sm_87\n.address_size 64\n.visible .entry k()\n.maxntid 1024, 1, 1\n{\nret;\n}\n")
	const own = "The caller has a doubt of its own."
	for _, c := range []struct {
		paths    []string
		bounds   int
		sentence string
	}{
		{paths: []string{log}, bounds: occupancy.NotShown, sentence: "A log does not show launch bounds"},
		{paths: []string{log, ptx}, bounds: 1024, sentence: "Launch bounds are taken from PTX for another"},
	} {
		copied := *testenv.Must(input.Read(c.paths, input.Options{})).Kernels()[0]
		copied.Assumptions = append(slices.Clone(copied.Assumptions), own)
		program := input.NewProgram([]occupancy.Kernel{copied})
		ruled := program.WithLaunchBounds(map[string]int{"k": 256})

		k := program.Kernels()[0]
		if k.LaunchBounds != c.bounds || len(k.Assumptions) != 2 || !strings.HasPrefix(k.Assumptions[0], c.sentence) {
			t.Errorf("%v: bounds %d, assuming %q", c.paths, k.LaunchBounds, k.Assumptions)
		}
		k = ruled.Kernels()[0]
		if k.LaunchBounds != 256 || k.BorrowedBounds || !slices.Equal(k.Assumptions, []string{own}) {
			t.Errorf("%v with a rule: bounds %d, assuming %q", c.paths, k.LaunchBounds, k.Assumptions)
		}
	}
}
