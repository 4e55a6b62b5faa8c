package compiler

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/occupancy"
)

var sm80 = devices.Target{CC: 80}

// tiled has 4 * N * SCALE bytes of shared memory.
const tiled = `#include "scale.h"
#if N == 3
#error three is odd
#endif
static_assert(N != 5, "five is odd");
template <int Size> __global__ void tiled(float *p) {
  __shared__ float tile[Size];
  tile[threadIdx.x] = p[0];
  __syncthreads();
  p[1] = tile[1];
}
template __global__ void tiled<N * SCALE>(float *);
`

// hungry wants over 100 registers, and its launch bounds hold it to 64.
const hungry = `extern "C" __global__ void __launch_bounds__(256, 4) hungry(float *p, int n) {
  float a[48];
#pragma unroll
  for (int i = 0; i < 48; i++) a[i] = p[i * n];
  for (int j = 0; j < n; j++) {
#pragma unroll
    for (int i = 0; i < 48; i++) a[i] = a[i] * a[(i + 7) % 48] + p[j];
  }
#pragma unroll
  for (int i = 0; i < 48; i++) p[i * n] = a[i];
}
`

// tiledJob writes a project into dir.
func tiledJob(t *testing.T, dir string) Job {
	t.Helper()
	testenv.Write(t, dir, "src/k.cu", tiled)
	testenv.Write(t, dir, "second/scale.h", "#define SCALE 1\n")
	return Job{
		Dir: dir, File: "src/k.cu", Target: sm80,
		Flags:  []string{"-Ifirst", "-I", "second", "-DN=2", "-O3", "-std=c++17", "-c", "-o", "k.o", "-arch=sm_75"},
		Macros: []string{"N=8"},
	}
}

func onlyKernel(t *testing.T, output *Output) *occupancy.Kernel {
	t.Helper()
	image := testenv.Must(cubin.Read(blob.Of("output", output.Cubin), false))
	if len(image.Kernels) != 1 {
		t.Fatalf("the cubin has %d kernels", len(image.Kernels))
	}
	return image.Kernels[0]
}

// compileAfresh compiles as a new process would.
func compileAfresh(t *testing.T, job Job) (*Output, error) {
	t.Helper()
	c, err := ForCUDA(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return c.Compile(t.Context(), job)
}

func expectTile(t *testing.T, when string, job Job, smem int, fromCache bool) *Output {
	t.Helper()
	output, err := compileAfresh(t, job)
	if err != nil {
		t.Fatalf("%s: %v", when, err)
	}
	if got := onlyKernel(t, output).StaticSmem.Min; got != smem || output.FromCache != fromCache {
		t.Errorf("%s: %d bytes and FromCache %t, want %d and %t", when, got, output.FromCache, smem, fromCache)
	}
	return output
}

// useNvcc puts a wrapper of nvcc on the PATH, with an empty cache. It returns a count of the wrapper's calls.
func useNvcc(t *testing.T) (calls func() int) {
	t.Helper()
	dir := t.TempDir()
	log := testenv.Write(t, dir, "calls", "")
	writeProgram(t, dir, "nvcc", fmt.Sprintf("echo >> '%s'\nexec '%s' \"$@\"\n", log, testenv.Tool(t, "nvcc")))
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("LAUNCHFIT_CACHE", t.TempDir())
	return func() int { return len(testenv.Read(t, log)) }
}

// eachCompiler runs a test with each compiler of CUDA C++. calls counts the runs of nvcc.
func eachCompiler(t *testing.T, test func(t *testing.T, calls func() int)) {
	t.Run("nvcc", func(t *testing.T) { test(t, useNvcc(t)) })
	t.Run("NVRTC", func(t *testing.T) {
		useNVRTC(t, "ptxas")
		test(t, func() int { return 0 })
	})
}

func TestTheCacheFollowsContent(t *testing.T) {
	eachCompiler(t, func(t *testing.T, calls func() int) {
		root := testenv.Must(filepath.EvalSymlinks(t.TempDir()))
		job := tiledJob(t, root+"/project")
		first := expectTile(t, "at first", job, 32, false)
		for _, file := range []string{"/src/k.cu", "/second/scale.h"} {
			if !slices.Contains(first.Files, job.Dir+file) {
				t.Errorf("%s is not among %v", file, first.Files)
			}
		}

		before := calls()
		second := expectTile(t, "again", job, 32, true)
		if !bytes.Equal(first.PTX, second.PTX) || !slices.Equal(first.Files, second.Files) || len(second.Spills) != 1 {
			t.Errorf("the cache changed the output: %v and %v", second.Files, second.Spills)
		}
		if err := os.Chtimes(job.Dir+"/second/scale.h", time.Now(), time.Now()); err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, job.Dir, "src/unrelated.h", "")
		expectTile(t, "touched", job, 32, true)
		if err := os.Rename(job.Dir, root+"/moved"); err != nil {
			t.Fatal(err)
		}
		job.Dir = root + "/moved"
		if moved := expectTile(t, "moved", job, 32, true); !slices.Contains(moved.Files, job.Dir+"/src/k.cu") {
			t.Errorf("the files did not move: %v", moved.Files)
		}
		if calls() != before {
			t.Errorf("hits started nvcc %d times", calls()-before)
		}

		testenv.Write(t, job.Dir, "second/scale.h", "#define SCALE 2\n")
		expectTile(t, "edited", job, 64, false)
		testenv.Write(t, job.Dir, "second/scale.h", "#define SCALE 1\n")
		expectTile(t, "edited back", job, 32, true)
		testenv.Write(t, job.Dir, "first/scale.h", "#define SCALE 3\n")
		expectTile(t, "shadowed in a new folder", job, 96, false)
		testenv.Write(t, job.Dir, "src/scale.h", "#define SCALE 4\n")
		expectTile(t, "shadowed beside the source", job, 128, false)
	})
}

func TestRefusalsNameTheirLineAndAreCached(t *testing.T) {
	eachCompiler(t, func(t *testing.T, calls func() int) {
		job := tiledJob(t, t.TempDir())
		for value, want := range map[string]string{
			"3": "src/k.cu:3: #error", "5": "src/k.cu:5: ", "20000": "too much shared",
		} {
			job.Macros = []string{"N=" + value}
			_, err := compileAfresh(t, job)
			if refusal, ok := errors.AsType[*Refusal](err); !ok || !strings.Contains(refusal.Message, want) {
				t.Fatalf("N=%s gives %v, want a refusal with %q", value, err, want)
			}
			before := calls()
			if _, again := compileAfresh(t, job); again == nil || again.Error() != err.Error() || calls() != before {
				t.Errorf("N=%s then gives %v, after %d runs", value, again, calls()-before)
			}
		}

		job.Macros = []string{"N=8"}
		job.Flags = []string{"-Ifirst"}
		if _, err := compileAfresh(t, job); err == nil ||
			!strings.Contains(err.Error(), "refuses the code: src/k.cu:1: ") {
			t.Errorf("a missing header gives %v", err)
		}
		testenv.Write(t, job.Dir, "first/scale.h", "#define SCALE 1\n")
		expectTile(t, "with the header", job, 32, false)
	})
}

func TestOtherErrorsAreNoRefusals(t *testing.T) {
	eachCompiler(t, func(t *testing.T, _ func() int) {
		dir := t.TempDir()
		testenv.Write(t, dir, "k.cu", "\n#define TILE 16\n__global__ void k() {}\n")
		for want, job := range map[string]Job{
			"k.cu:2 defines the parameter TILE, so its value would never change; " +
				"put the #define between #ifndef TILE": {
				File: "k.cu", Target: sm80, Macros: []string{"TILE=8"}, Flags: []string{"-w", "-Xcompiler", "-w"},
			},
			"does not know sm_20": {File: "k.cu", Target: devices.Target{CC: 20}},
			"no-such-flag":        {File: "k.cu", Target: sm80, Flags: []string{"--no-such-flag"}},
			"absent.cu":           {File: "absent.cu", Target: sm80},
		} {
			job.Dir = dir
			_, err := compileAfresh(t, job)
			if _, isRefusal := errors.AsType[*Refusal](err); err == nil || isRefusal ||
				!strings.Contains(err.Error(), want) {
				t.Errorf("the error is %#v, want %q", err, want)
			}
		}
	})
}

func TestArchitectures(t *testing.T) {
	eachCompiler(t, func(t *testing.T, _ func() int) {
		dir := t.TempDir()
		testenv.Write(t, dir, "k.cu", `extern "C" __global__ void k(int *p) { *p = __CUDA_ARCH__; }`)
		for _, c := range []struct {
			virtual, target devices.CC
			ptx, cubin      string
		}{
			{target: 90, ptx: ".target sm_90a", cubin: "sm_90a"},
			{virtual: 53, target: 87, ptx: ", 530;", cubin: "sm_87"},
		} {
			output, err := compileAfresh(t, Job{
				Dir: dir, File: "k.cu", Virtual: c.virtual, Target: devices.Target{CC: c.target},
				Flags: []string{"-gencode", "arch=compute_90a,code=sm_90a"},
			})
			if err != nil {
				t.Fatal(err)
			}
			image := testenv.Must(cubin.Read(blob.Of("output", output.Cubin), false))
			if !bytes.Contains(output.PTX, []byte(c.ptx)) || image.Target.String() != c.cubin {
				t.Errorf("got %s, want %s and %q in\n%s", image.Target, c.cubin, c.ptx, output.PTX)
			}
		}
	})
}

func TestACapReplacesThatOfLaunchBounds(t *testing.T) {
	eachCompiler(t, func(t *testing.T, _ func() int) {
		job := Job{Dir: t.TempDir(), File: "k.cu", Target: sm80, Flags: []string{"-maxrregcount=32"}}
		testenv.Write(t, job.Dir, "k.cu", hungry)
		for limit, want := range map[int]int{0: 64, 40: 40, 96: 96} {
			job.MaxRegisters = limit
			output, err := compileAfresh(t, job)
			if err != nil {
				t.Fatal(err)
			}
			if got := onlyKernel(t, output).Registers.Min; got != want || len(output.Files) == 0 {
				t.Errorf("a cap of %d gives %d registers and the files %v", limit, got, output.Files)
			}
			if limit == 40 && output.Spills["hungry"].Stores == 0 {
				t.Errorf("the spills are %v", output.Spills)
			}
			if again := testenv.Must(compileAfresh(t, job)); !again.FromCache ||
				!bytes.Equal(again.Cubin, output.Cubin) {
				t.Errorf("a cap of %d was not cached", limit)
			}
		}
	})
}
