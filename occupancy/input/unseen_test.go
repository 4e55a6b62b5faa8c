package input

import "testing"

func TestOptionsFiles(t *testing.T) {
	checkOnT4(t, "ok sm_75",
		"nvcc --options-file more.rsp -arch=sm_75 -c a.cu",
		"nvcc -gencode arch=compute_75,code=sm_75 -optf more.rsp -c a.cu",
		"nvcc -arch=sm_75 --options-file CMakeFiles/app.dir/includes_CUDA.rsp -c a.cu",
	)
	checkOnT4(t, noImage, "nvcc -arch=sm_86 --options-file CMakeFiles/app.dir/includes_CUDA.rsp -c a.cu")
	checkOnT4(t, "unknown",
		"nvcc -arch=sm_75 --options-file more.rsp -c a.cu",
		"nvcc -arch=all -optf=more.rsp -c a.cu",
		"nvcc -optf more.rsp -arch=compute_75 -c a.cu",
		"nvcc -optf more.rsp -arch=sm_86 -c a.cu",
		"GPUS = -arch=sm_75\nGPUS += --options-file=more.rsp\napp: a.cu\n\tnvcc $(GPUS) $<\n",
	)
}

func TestFlagsOfTheEnvironment(t *testing.T) {
	const turing = "\nnvcc -arch=sm_75 -c a.cu\n"
	const redefined = "nvcc warning : incompatible redefinition for option 'gpu-architecture', " +
		"the last value of this option was used\n"
	checkOnT4(t, "ok sm_75",
		"export NVCC_PREPEND_FLAGS=-arch=sm_86"+turing,
		"export NVCC_APPEND_FLAGS='-O3 -allow-unsupported-compiler'"+turing,
		`export NVCC_APPEND_FLAGS="${NVCC_APPEND_FLAGS:-} -ccbin ${CXX}"`+turing,
		"# export NVCC_APPEND_FLAGS=-arch=sm_86"+turing,
		`NVCC_APPEND_FLAGS="--threads 8" make $GOAL`+turing,
		"NVCC_APPEND_FLAGS=-O3 nvcc -arch=sm_75 -c a.cu",
		"export NVCC_APPEND_FLAGS=-arch=sm_86\nnvcc -gencode arch=compute_75,code=sm_75 -c a.cu",
		"nvcc -arch=sm_86 -arch=sm_75 -c a.cu\n"+redefined,
	)
	checkOnT4(t, "unknown",
		"export NVCC_APPEND_FLAGS=-arch=sm_86"+turing,
		`export NVCC_APPEND_FLAGS="$MORE"`+turing,
		"ENV NVCC_APPEND_FLAGS --gpu-architecture=sm_86"+turing,
		`$env:NVCC_APPEND_FLAGS = "-arch sm_86"`+turing,
		`os.environ["NVCC_APPEND_FLAGS"] = "-arch=sm_86"`+turing,
		turing+`#$ NVCC_APPEND_FLAGS="-arch=sm_86"`,
		turing+redefined,
		"NVCC_APPEND_FLAGS=-arch=sm_86 nvcc -arch=sm_75 -c a.cu",
		"export NVCC_PREPEND_FLAGS=-arch=sm_86\nnvcc -c a.cu",
		"export NVCC_PREPEND_FLAGS=-code=sm_86\nnvcc -arch=compute_75 -c a.cu",
		"export NVCC_APPEND_FLAGS=-arch=sm_75\nnvcc -arch=sm_86 -c a.cu",
		"export NVCC_APPEND_FLAGS := -arch=sm_86\napp: a.cu\n\tnvcc -arch=sm_75 $<\n",
	)
}

func TestVariablesWithoutBrackets(t *testing.T) {
	const rule = "\napp: a.cu\n\tnvcc -arch=sm_75 $G -o $@ $<\n"
	checkOnT4(t, "ok sm_75",
		"G = -O3"+rule,
		"S = 75\napp: a.cu\n\tnvcc -arch=sm_$S $<\n",
		"OUT=app\nnvcc -arch=sm_75 a.cu -o $OUT",
	)
	checkOnT4(t, noImage, "G = -arch=sm_86"+rule)
	checkOnT4(t, "unknown",
		"G = $(shell ./flags.sh)"+rule,
		"N = G\n$N = -arch=sm_86"+rule,
		"G = -arch=sm_90\napp: a.cu\n\tnvcc -arch=sm_75 $Ga $<\n",
		"export GPUS = -arch=sm_86\napp: a.cu\n\tnvcc -arch=sm_75 $$GPUS $<\n",
		"GPUS=-arch=sm_86\nnvcc -arch=sm_75 $GPUS a.cu",
	)
}

func TestGeneratedFilesWithATargetWithoutAList(t *testing.T) {
	const (
		head  = "# CMAKE generated file: DO NOT EDIT!\n"
		flags = "FLAGS = --generate-code=arch=compute_75,code=[sm_75]\n"
		app   = "build a.cu.o: CUDA_COMPILER__app_ a.cu\n  " + flags
		lib   = "build b.cu.o: CUDA_COMPILER__lib_ b.cu\n  FLAGS = -O3\n"
	)
	checkOnT4(t, "ok sm_75", head+app+"build b.cpp.o: CXX_COMPILER__lib_ b.cpp\n", head+"CUDA_"+flags)
	checkOnT4(t, "unknown", head+app+lib, head+lib+app, head+"CUDA_FLAGS =\n"+head+"CUDA_"+flags)
}

func TestCMakeTargetsWithoutAList(t *testing.T) {
	const app = "add_executable(app a.cu)\nset_target_properties(app PROPERTIES CUDA_ARCHITECTURES 75)\n"
	checkOnT4(t, "ok sm_75",
		app,
		app+"add_executable(tool tool.cpp)\nadd_library(my::app ALIAS app)\ntarget_sources(app PRIVATE b.cu)",
		app+"add_library(lib b.cu)\nset_property(TARGET lib PROPERTY CUDA_ARCHITECTURES 75)",
		"set(CMAKE_CUDA_ARCHITECTURES 75)\n"+app+"add_library(lib b.cu)",
	)
	checkOnT4(t, "unknown",
		app+"add_library(lib b.cu)",
		"add_library(lib STATIC\n  b.cpp\n  b.cu)\n"+app,
		app+"add_library(lib ${SOURCES})",
		app+"add_library(lib)\ntarget_sources(lib PRIVATE b.cu)",
		app+"add_library(lib b.cpp)\nset_source_files_properties(b.cpp PROPERTIES LANGUAGE CUDA)",
		app+"pybind11_add_module(lib b.cu)",
		app+"my_example(lib b.cu)",
		app+"add_subdirectory(lib)",
		"add_library(${NAME} a.cu)\nset(NAME b)\nadd_library(${NAME} b.cu)\n"+
			"set_property(TARGET ${NAME} PROPERTY CUDA_ARCHITECTURES 75)",
	)
}
