package examples

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/buildtest"
	"github.com/launchfit/launchfit/internal/gpu/detect"
)

func TestMain(m *testing.M) { buildtest.Main(m) }

const hungryCall = "\n#include \"hungry.cuh\"\n"

func TestCMakeExample(t *testing.T) {
	buildtest.With(t, func(t *testing.T, c buildtest.CMake) {
		dir := buildtest.CopyExample(t, "cmake")
		c.Configure(t, dir, "-DCMAKE_CUDA_ARCHITECTURES=53")
		c.Build(t, dir)
		c.ExpectIdle(t, dir)

		testenv.Write(t, dir, "hungry.cuh", testenv.Read(t, testenv.Path(t, "testdata/kernels/hungry.cuh")))
		buildtest.Edit(t, dir, "pipeline.cu", "\n#include \"launch_config.h\"",
			hungryCall+"#include \"launch_config.h\"")
		buildtest.Edit(t, dir, "pipeline.cu", "out[y * in.width + x] = sharpened(in, x, y);",
			"hungry<200>((float*)out);")
		c.Build(t, dir)
		header := testenv.Read(t, filepath.Join(dir, "build/launchfit/pipeline/include/launch_config_sm53.h"))
		if !strings.Contains(string(header), "max_threads = 128;") {
			t.Errorf("more registers did not change the header:\n%s", header)
		}
		c.ExpectIdle(t, dir)

		buildtest.Edit(t, dir, "pipeline.cu", "__launch_bounds__(1024) ", "")
		c.ExpectFailure(t, dir, "fix: add __launch_bounds__(1024)")
	}, buildtest.OldWithMake)
}

// separableProject has a kernel whose registers come from another file. Its second kernel grows with
// the header's constant, which only the check of the final binary can see.
func separableProject(t *testing.T, lists string) string {
	dir := buildtest.CopyExample(t, "../testdata/kernels")
	testenv.Write(t, dir, "Launchfit.cmake", testenv.Run(t, dir, "launchfit", "cmake"))
	testenv.Write(t, dir, "launchfit.toml",
		"devices = ['nano']\n[kernel.caller]\nproblem = [999]\n[kernel.grows]\nblock = [1024]\n")
	testenv.Write(t, dir, "main.cu", hungryCall+`#include "launch_config.h"
		__global__ void grows(float* p) { hungry<GROWS && launchfit::caller::max_threads < 1024 ? 60 : 2>(p); }
		int main() { grows<<<1, 1024>>>(nullptr); }`)
	testenv.Write(t, dir, "CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\n"+lists+
		"\ninclude(Launchfit.cmake)\ntarget_compile_definitions(app PRIVATE GROWS=${GROWS})\nlaunchfit_generate(app)\n")
	return dir
}

func TestCMakeSeparableCompilation(t *testing.T) {
	const sources = "app main.cu caller.cu callee.cu"
	// TestTheProbeIsDeviceLinkedAsItsTarget has the language on the oldest CMake.
	cmakes := map[string]buildtest.CMake{"language": buildtest.NewWithNinja, "FindCUDA": buildtest.OldWithMake}
	for name, lists := range map[string]string{
		"language": "set(CMAKE_CUDA_ARCHITECTURES OFF)\nproject(p CXX CUDA)\n" +
			"add_executable(" + sources + ")\n" +
			"set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)",
		"FindCUDA": "project(p CXX)\nfind_package(CUDA REQUIRED)\nset(CUDA_SEPARABLE_COMPILATION ON)\n" +
			"set(CUDA_NVCC_FLAGS ${FLAGS})\ncuda_add_executable(" + sources + ")",
	} {
		t.Run(name, func(t *testing.T) {
			buildtest.With(t, func(t *testing.T, c buildtest.CMake) {
				lib := testenv.Toolkit(t, "lib")
				flags := "-arch=sm_53 -L" + lib
				dir := separableProject(t, "set(FLAGS "+flags+")\nset(ENV{CUDAFLAGS} \""+flags+"\")\n"+lists)
				// FindCUDA does not know conda's layout.
				hints := []string{
					"-DCUDA_TOOLKIT_ROOT_DIR=" + filepath.Dir(filepath.Dir(testenv.Tool(t, "nvcc"))),
					"-DCMAKE_INCLUDE_PATH=" + testenv.Toolkit(t, "include"),
					"-DCMAKE_LIBRARY_PATH=" + lib,
				}
				c.Configure(t, dir, append(hints, "-DGROWS=0")...)
				c.Build(t, dir)
				table := testenv.Read(t, filepath.Join(dir, "build/launchfit/app/include/launch_config.toml"))
				if !strings.Contains(string(table), "caller: 249 registers") {
					t.Errorf("the picks are not from the linked code:\n%s", table)
				}
				c.Configure(t, dir, append(hints, "-DGROWS=1")...)
				for range 2 {
					c.ExpectFailure(t, dir, "grows fails on Jetson Nano")
				}
			}, cmakes[name])
		})
	}
}

func TestCMakeChecksLibrariesAgainWhenTheirLaunchesChange(t *testing.T) {
	buildtest.With(t, func(t *testing.T, c buildtest.CMake) {
		dir := buildtest.CopyExample(t, "../testdata/kernels")
		testenv.Write(t, dir, "Launchfit.cmake", testenv.Run(t, dir, "launchfit", "cmake"))
		testenv.Write(t, dir, "CMakeLists.txt", `cmake_minimum_required(VERSION 3.10)
			set(CMAKE_CUDA_ARCHITECTURES OFF)
			set(ENV{CUDAFLAGS} "-arch=sm_86 -L`+testenv.Toolkit(t, "lib")+`")
			project(p CXX CUDA)
			include(Launchfit.cmake)
			foreach(type STATIC OBJECT)
			  add_library(${type}_zoo ${type} zoo.cu)
			  launchfit_check(${type}_zoo LAUNCHES ${type}.csv)
			endforeach()`)
		list := func(name, threads string) { testenv.Write(t, dir, name, "kernel,block_x\nbounded,"+threads) }
		list("STATIC.csv", "256")
		list("OBJECT.csv", "256")
		c.Configure(t, dir)
		for _, name := range []string{"STATIC.csv", "OBJECT.csv"} {
			c.Build(t, dir)
			list(name, "512")
			c.ExpectFailure(t, dir, "bounded fails on sm_86")
			list(name, "256")
		}
	}, buildtest.NewWithNinja)
}

func TestCMakeGateFindsLaunches(t *testing.T) {
	buildtest.With(t, func(t *testing.T, c buildtest.CMake) {
		dir := buildtest.CopyExample(t, "nano")
		if err := os.Remove(filepath.Join(dir, "launchfit.toml")); err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, dir, "Launchfit.cmake", testenv.Run(t, dir, "launchfit", "cmake"))
		testenv.Write(t, dir, "CMakeLists.txt", `cmake_minimum_required(VERSION 3.10)
			set(CMAKE_CUDA_ARCHITECTURES OFF)
			set(ENV{CUDAFLAGS} "-arch=sm_53 -L`+testenv.Toolkit(t, "lib")+`")
			project(p CXX CUDA)
			include(Launchfit.cmake)
			add_library(filters STATIC filters.cu)
			launchfit_check(filters DEVICES jetson-nano ${GATE})`)
		c.Configure(t, dir)
		c.ExpectFailure(t, dir, "launched in process")
		c.Configure(t, dir, "-DGATE=NO_FIND")
		c.Build(t, dir)
	}, buildtest.OldWithNinja)
}

func TestMakeExample(t *testing.T) {
	dir := buildtest.CopyExample(t, "make")
	testenv.Run(t, dir, "make")
	buildtest.ExpectIdle(t, dir, "make")
	buildtest.Edit(t, dir, "launchfit.toml", "problem", "dynamic_smem = 60000\nproblem")
	buildtest.ExpectFailure(t, dir, "use at most 49,152 bytes", "make")
}

func TestGPURunsTheExamples(t *testing.T) {
	found, err := detect.Devices()
	testenv.NeedGPU(t, err)
	d := found[0]
	for _, architectures := range []string{"75;" + strings.TrimPrefix(d.CC.String(), "sm_"), "75-virtual", "75"} {
		t.Run(architectures, func(t *testing.T) {
			t.Parallel()
			dir := filepath.Join(t.TempDir(), "build")
			testenv.Run(t, ".", "cmake", "-S", testenv.Path(t, "examples/cmake"), "-B", dir,
				"-DCMAKE_CUDA_ARCHITECTURES="+architectures)
			testenv.Run(t, ".", "cmake", "--build", dir)
			if out := testenv.Run(t, dir, filepath.Join(dir, "pipeline")); !strings.Contains(out, "equals the CPU's") {
				t.Error(out)
			}
		})
	}
	dir := buildtest.CopyExample(t, "make")
	testenv.Run(t, dir, "make", "DEVICES=-d native")
	if out := testenv.Run(t, dir, filepath.Join(dir, "build/saxpy")); !strings.Contains(out, "correct") {
		t.Error(out)
	}
}
