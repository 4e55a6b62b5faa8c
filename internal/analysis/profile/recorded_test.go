package profile_test

import (
	"encoding/binary"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// Each kernel takes a pointer and one number.
const kernelsWithANumber = `
#define KERNEL(name) extern "C" __global__ void name(float* p, int n)
#define INDEX int(blockIdx.x * blockDim.x + threadIdx.x)
KERNEL(loop) { float sum = 0; for (int k = 0; k < n; k++) sum += p[k * 4096 + INDEX]; p[INDEX] = sum; }
KERNEL(divided) { float sum = 0; for (int k = 0; k < n / 7 % 1000; k++) sum += p[k * 4096 + INDEX]; p[INDEX] = sum; }
KERNEL(from_memory) { float sum = 0; for (int k = 0; k < p[0]; k++) sum += p[k * 4096 + INDEX]; p[INDEX] = sum; }
KERNEL(stride) { for (int i = INDEX; i < n; i += gridDim.x * blockDim.x) p[i] = 1; }
KERNEL(optional) { if (n > 0) p[INDEX] = sinf(p[INDEX]); p[INDEX + 4096] = 0; }
KERNEL(seldom_waits) { p[INDEX] = 1; if (n > 0) { __syncthreads(); p[0] = p[INDEX + 1]; } }
KERNEL(pitched) { p[INDEX * n] = 1; }
KERNEL(guarded) { if (INDEX < n) p[INDEX] = 1; }
`

// profiler returns a function that profiles one of those kernels, as it is launched with 8 blocks of 128 threads.
func profiler(t *testing.T) func(kernel string, launch profile.Launch) *behavior.Profile {
	t.Helper()
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_80", testenv.Write(t, dir, "k.cu", kernelsWithANumber))
	m := testenv.Must(ptx.Parse(testenv.Read(t, dir+"/k.ptx")))
	return func(kernel string, launch profile.Launch) *behavior.Profile {
		launch.Block = [3]int64{128, 1, 1}
		launch.Grid = [3]int64{8, 1, 1}
		for _, f := range m.Functions {
			if f.Name == kernel {
				return profile.Of(m, f, devices.MaxThreadsPerBlock, &launch)
			}
		}
		t.Fatalf("there is no kernel %s", kernel)
		return nil
	}
}

func with(n uint32) profile.Launch {
	return profile.Launch{Params: [][]byte{make([]byte, 8), binary.LittleEndian.AppendUint32(nil, n)}}
}

func accesses(p *behavior.Profile) (count float64) {
	for _, a := range p.Accesses {
		count += a.Count
	}
	return count
}

func TestARecordedLaunchGivesTheCounts(t *testing.T) {
	profileOf := profiler(t)
	packed := profile.Launch{Params: [][]byte{append(make([]byte, 8), 200, 0, 0, 0)}, Packed: true}
	for _, c := range []struct {
		kernel   string
		launch   profile.Launch
		accesses float64
	}{
		{"loop", with(400), 401},
		{"loop", with(0), 1},
		{"loop", packed, 201},
		{"divided", with(7 * 2040), 41},
		{"stride", with(40 * 1024), 40},
		{"optional", with(0), 1},
	} {
		p := profileOf(c.kernel, c.launch)
		if got := accesses(p); got != c.accesses || p.InstructionsDoubt.Looped != 0 {
			t.Errorf("%s with %v makes %v accesses, want %v: %+v", c.kernel, c.launch.Params, got, c.accesses, *p)
		}
	}
}

func TestARecordedLaunchGivesAShortPitch(t *testing.T) {
	profileOf := profiler(t)
	if short := profileOf("pitched", with(3)).Accesses[0]; short.Step[0] != 12 || short.Rows[0] != 0 {
		t.Errorf("a pitch of 3 floats gives %+v", short)
	}
	if long := profileOf("pitched", with(4096)).Accesses[0]; long.Rows[0] != 1 {
		t.Errorf("a pitch of 4,096 floats gives %+v", long)
	}
}

func TestWhatARecordedLaunchDoesNotShowStaysAGuess(t *testing.T) {
	profileOf := profiler(t)
	if p := profileOf("from_memory", with(400)); p.InstructionsDoubt.Looped == 0 {
		t.Errorf("a loop whose length is in memory passes for known: %+v", *p)
	}
	ofAnotherKernel := profile.Launch{Params: [][]byte{{1}}}
	if p := profileOf("loop", ofAnotherKernel); p.InstructionsDoubt.Looped == 0 {
		t.Errorf("arguments that do not fit pass for the kernel's: %+v", *p)
	}
	if p := profileOf("seldom_waits", with(0)); p.Barriers != 0 || !p.HasBarrier {
		t.Errorf("a barrier that this launch does not reach is counted, or forgotten: %+v", *p)
	}
	if p := profileOf("guarded", with(10)); accesses(p) == 0 {
		t.Errorf("a thread beyond the problem stands for all: %+v", *p)
	}
}
