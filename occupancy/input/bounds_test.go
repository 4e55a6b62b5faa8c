package input_test

import (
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
		testenv.Nvcc(t, dir, "-c", "--resource-usage", "-gencode=arch=compute_53,code=sm_53", "-gencode=arch=compute_87,code=sm_87", source))
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_87", source)
	on := func(p *input.Program, device string) *occupancy.Kernel {
		t.Helper()
		kernels := p.On(testenv.Must(devices.Lookup(device))).Kernels
		if len(kernels) != 1 || kernels[0].Stage != occupancy.Final || kernels[0].Behavior == nil {
			t.Fatalf("%s loads %+v", device, kernels)
		}
		return kernels[0]
	}

	logged := testenv.Must(input.Read([]string{log, dir + "/k.ptx"}, input.Options{})).WithLaunchBounds(map[string]int{"k": 256})
	built := testenv.Must(input.Read([]string{dir + "/k.o", dir + "/k.ptx"}, input.Options{}))
	for name, p := range map[string]*input.Program{"log": logged, "binary": built} {
		if nano, orin := on(p, "nano").LaunchBounds, on(p, "agx-orin").LaunchBounds; nano != 256 || orin != 1024 {
			t.Errorf("%s: bounds %d on a Nano and %d on an Orin", name, nano, orin)
		}
	}
}
