package compiler

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/compiler/libnvrtc"
)

// useNVRTC leaves NVRTC and some programs as the only tools, with an empty cache.
func useNVRTC(t *testing.T, programs ...string) {
	t.Helper()
	library, err := libnvrtc.Find(toolkits(defaultToolkit))
	if err != nil {
		if testenv.Required() {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	bin := t.TempDir()
	for _, program := range programs {
		if err := os.Symlink(testenv.Tool(t, program), filepath.Join(bin, program)); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("CUDA_HOME", "")
	t.Setenv("CUDA_PATH", "")
	t.Setenv("LD_LIBRARY_PATH", filepath.Dir(library.Path))
	t.Setenv("LAUNCHFIT_CACHE", t.TempDir())
	if c := testenv.Must(ForCUDA(t.Context())); !strings.HasPrefix(c.String(), "NVRTC ") {
		t.Skipf("%s is in %s, where it cannot be hidden", c, defaultToolkit)
	}
}

func TestNVRTCTakesTheUsualFlagsAndHeaders(t *testing.T) {
	useNVRTC(t, "ptxas")
	job := Job{
		Dir: filepath.Join(t.TempDir(), "$(touch x), `touch x`"), File: "k.cu", Target: sm80,
		Flags: strings.Fields("-O3 -g -m64 --std c++14 --use_fast_math -lineinfo --expt-relaxed-constexpr " +
			"-Xcompiler -fPIC,-Wall -isystem system --pre-include first.h -DA=1,B=2 -UB -Xptxas -O2 -ccbin g++"),
		Macros: []string{"TYPE=int64_t"},
	}
	testenv.Write(t, job.Dir, "first.h", "constexpr int first() { return sizeof(A); }\n")
	testenv.Write(t, job.Dir, "system/second.h", "#include <cfloat>\n#ifdef B\n#error B\n#endif\n")
	testenv.Write(t, job.Dir, "k.cu", `#include <cuda_runtime.h>
#include <cstdint>
#include <stdio.h>
#include <second.h>
__global__ void k(float *p, std::TYPE n) { p[n] = p[first()] / p[0] + FLT_MAX; }
`)
	output, err := compileAfresh(t, job)
	if err != nil {
		t.Fatal(err)
	}
	if symbol := onlyKernel(t, output).Symbol; symbol != "_Z1kPfl" ||
		!strings.Contains(string(output.PTX), "div.approx") {
		t.Errorf("the kernel is %s in\n%s", symbol, output.PTX)
	}
	if len(output.Files) != 3 {
		t.Errorf("the files are %v", output.Files)
	}
}

func TestNVRTCDoesNotCacheAHeaderThatAMacroNames(t *testing.T) {
	useNVRTC(t, "ptxas")
	job := tiledJob(t, t.TempDir())
	testenv.Write(t, job.Dir, "second/scale.h", "#define HEADER \"hidden.h\"\n#include HEADER\n")
	testenv.Write(t, job.Dir, "second/hidden.h", "#define SCALE 1\n")
	expectTile(t, "at first", job, 32, false)
	testenv.Write(t, job.Dir, "second/hidden.h", "#define SCALE 2\n")
	expectTile(t, "edited", job, 64, false)
}

func TestNVRTCTakesLibcudacxxBesideTheStandardHeaders(t *testing.T) {
	job := Job{Dir: t.TempDir(), File: "k.cu", Target: sm80, Flags: []string{"-I" + testenv.Toolkit(t, "include")}}
	useNVRTC(t, "ptxas")
	testenv.Write(t, job.Dir, "k.cu",
		"#include <cstdint>\n#include <cuda/std/cstdint>\n__global__ void k(int64_t) {}\n")
	if _, err := compileAfresh(t, job); err != nil {
		t.Error(err)
	}
}

func TestNVRTCAlone(t *testing.T) {
	useNVRTC(t)
	if _, err := ForPTX(t.Context()); err == nil {
		t.Skip("there is a driver")
	}
	job := Job{Dir: t.TempDir(), File: "k.cu", Target: sm80, MaxRegisters: 40, Flags: []string{"-maxrregcount=32"}}
	testenv.Write(t, job.Dir, "k.cu", hungry)
	output, err := compileAfresh(t, job)
	if err != nil {
		t.Fatal(err)
	}
	if registers := onlyKernel(t, output).Registers.Min; registers != 40 {
		t.Errorf("the kernel has %d registers", registers)
	}
	job.Virtual = devices.CC(75)
	if _, err := compileAfresh(t, job); err == nil || !strings.Contains(err.Error(), "needs ptxas or a driver") {
		t.Errorf("the error is %v", err)
	}
}
