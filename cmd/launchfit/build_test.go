package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// These tests run real builds, in which launchfit is the test binary that TestMain put on the PATH.

// copyExample copies an example to a folder whose path has a space.
func copyExample(t *testing.T, name string) string {
	testenv.Tool(t, "nvcc")
	dir := filepath.Join(t.TempDir(), "my project")
	if err := os.CopyFS(dir, os.DirFS(testenv.Path(t, "examples/"+name))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func edit(t *testing.T, dir, name, old, replacement string) {
	text := string(testenv.Read(t, filepath.Join(dir, name)))
	if !strings.Contains(text, old) {
		t.Fatalf("%s lacks %q", name, old)
	}
	testenv.Write(t, dir, name, strings.Replace(text, old, replacement, 1))
}

func expectIdle(t *testing.T, dir, tool string, args ...string) {
	t.Helper()
	out := testenv.Run(t, dir, tool, args...)
	if strings.Contains(out, "Building") || strings.Contains(out, "Tuning") || strings.Contains(out, "nvcc") {
		t.Errorf("a second build did something:\n%s", out)
	}
}

func expectFailure(t *testing.T, dir, want, tool string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), tool, args...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err == nil || !strings.Contains(string(out), want) {
		t.Errorf("the build should fail with %q:\n%s", want, out)
	}
}

// eachCMake runs a test with Ninja, and with Make under CMake 3.10, which CI links as cmake-3.10.
func eachCMake(t *testing.T, test func(t *testing.T, cmake string, configure func(dir string, args ...string))) {
	for cmake, generator := range map[string]string{"cmake": "Ninja", "cmake-3.10": "Unix Makefiles"} {
		t.Run(cmake, func(t *testing.T) {
			t.Parallel()
			testenv.Tool(t, map[string]string{"Ninja": "ninja", "Unix Makefiles": "make"}[generator])
			path := testenv.Must(filepath.EvalSymlinks(testenv.Tool(t, cmake)))
			test(t, path, func(dir string, args ...string) {
				testenv.Run(t, dir, path, append(args, "-H.", "-Bbuild", "-G", generator)...)
			})
		})
	}
}

const hungryCall = "\n#include \"hungry.cuh\"\n"

func TestCMakeExample(t *testing.T) {
	eachCMake(t, func(t *testing.T, cmake string, configure func(string, ...string)) {
		dir := copyExample(t, "cmake")
		configure(dir, "-DCMAKE_CUDA_ARCHITECTURES=53")
		testenv.Run(t, dir, cmake, "--build", "build")
		expectIdle(t, dir, cmake, "--build", "build")

		testenv.Write(t, dir, "hungry.cuh", testenv.Read(t, testenv.Path(t, "testdata/kernels/hungry.cuh")))
		edit(t, dir, "pipeline.cu", "\n#include \"launch_config.h\"", hungryCall+"#include \"launch_config.h\"")
		edit(t, dir, "pipeline.cu", "out[y * in.width + x] = sharpened(in, x, y);", "hungry<200>((float*)out);")
		testenv.Run(t, dir, cmake, "--build", "build")
		header := testenv.Read(t, filepath.Join(dir, "build/launchfit/pipeline/include/launch_config_sm53.h"))
		if !strings.Contains(string(header), "max_threads = 128;") {
			t.Errorf("more registers did not change the header:\n%s", header)
		}
		expectIdle(t, dir, cmake, "--build", "build")

		edit(t, dir, "pipeline.cu", "__launch_bounds__(1024) ", "")
		expectFailure(t, dir, "fix: add __launch_bounds__(1024)", cmake, "--build", "build")
	})
}

// separableProject has a kernel whose registers come from another file. Its second kernel grows with
// the header's constant, which only the check of the final binary can see.
func separableProject(t *testing.T, lists string) string {
	dir := copyExample(t, "../testdata/kernels")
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
	for name, lists := range map[string]string{
		"language": "set(CMAKE_CUDA_ARCHITECTURES OFF)\nproject(p CXX CUDA)\n" +
			"add_executable(" + sources + ")\n" +
			"set_target_properties(app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)",
		"FindCUDA": "project(p CXX)\nfind_package(CUDA REQUIRED)\nset(CUDA_SEPARABLE_COMPILATION ON)\n" +
			"set(CUDA_NVCC_FLAGS ${FLAGS})\ncuda_add_executable(" + sources + ")",
	} {
		t.Run(name, func(t *testing.T) {
			eachCMake(t, func(t *testing.T, cmake string, configure func(string, ...string)) {
				lib := testenv.Toolkit(t, "lib")
				flags := "-arch=sm_53 -L" + lib
				dir := separableProject(t, "set(FLAGS "+flags+")\nset(ENV{CUDAFLAGS} \""+flags+"\")\n"+lists)
				// FindCUDA does not know conda's layout.
				hints := []string{
					"-DCUDA_TOOLKIT_ROOT_DIR=" + filepath.Dir(filepath.Dir(testenv.Tool(t, "nvcc"))),
					"-DCMAKE_INCLUDE_PATH=" + testenv.Toolkit(t, "include"),
					"-DCMAKE_LIBRARY_PATH=" + lib,
				}
				configure(dir, append(hints, "-DGROWS=0")...)
				testenv.Run(t, dir, cmake, "--build", "build")
				table := testenv.Read(t, filepath.Join(dir, "build/launchfit/app/include/launch_config.toml"))
				if !strings.Contains(string(table), "caller: 249 registers") {
					t.Errorf("the picks are not from the linked code:\n%s", table)
				}
				configure(dir, append(hints, "-DGROWS=1")...)
				for range 2 {
					expectFailure(t, dir, "grows fails on Jetson Nano", cmake, "--build", "build")
				}
			})
		})
	}
}

func TestMakeExample(t *testing.T) {
	dir := copyExample(t, "make")
	testenv.Run(t, dir, "make")
	expectIdle(t, dir, "make")
	edit(t, dir, "launchfit.toml", "problem", "dynamic_smem = 60000\nproblem")
	expectFailure(t, dir, "use at most 49,152 bytes", "make")
}

func TestGPURunsTheExamples(t *testing.T) {
	d := nativeGPU(t)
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
	dir := copyExample(t, "make")
	testenv.Run(t, dir, "make", "DEVICES=-d native")
	if out := testenv.Run(t, dir, filepath.Join(dir, "build/saxpy")); !strings.Contains(out, "correct") {
		t.Error(out)
	}
}

func TestCMakeChecksLibrariesAgainWhenTheirLaunchesChange(t *testing.T) {
	eachCMake(t, func(t *testing.T, cmake string, configure func(string, ...string)) {
		dir := copyExample(t, "../testdata/kernels")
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
		configure(dir)
		for _, name := range []string{"STATIC.csv", "OBJECT.csv"} {
			testenv.Run(t, dir, cmake, "--build", "build")
			list(name, "512")
			expectFailure(t, dir, "bounded fails on sm_86", cmake, "--build", "build")
			list(name, "256")
		}
	})
}

func TestCMakeGateFindsLaunches(t *testing.T) {
	eachCMake(t, func(t *testing.T, cmake string, configure func(string, ...string)) {
		dir := copyExample(t, "nano")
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
		configure(dir)
		expectFailure(t, dir, "launched in process", cmake, "--build", "build")
		configure(dir, "-DGATE=NO_FIND")
		testenv.Run(t, dir, cmake, "--build", "build")
	})
}
