package input

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestMakefiles(t *testing.T) {
	const (
		pascal = "-gencode arch=compute_61,code=sm_61"
		turing = "-gencode arch=compute_75,code=sm_75"
		rule   = "\napp: a.cu\n\tnvcc $(GPUS) -o $@ $<\n"
		dryRun = "make -n | launchfit check -"
	)
	loads := []string{
		"GPUS = " + turing + rule,
		rule + "GPUS = " + turing,
		"GPUS := " + pascal + " \\\n\t" + turing + rule,
		"SM ?= 75\nGPUS = -arch=sm_$(SM)" + rule,
		"GPUS = " + turing + "\nifdef OLD\nGPUS += " + pascal + "\nendif" + rule,
		"GPUS = " + turing + "\ndebug: GPUS += -G" + rule,
		"NVCC = nvcc " + turing + "\n%.o: %.cu\n    @$(NVCC) -c $<\nclean:\n\t$(RM) a.o\n",
	}
	fails := []string{
		"UNUSED = " + turing + "\nGPUS = " + pascal + rule,
		"GPUS = " + turing + "\nGPUS = " + pascal + rule,
		"A = " + pascal + "\nGPUS := $(A)\nA = " + turing + rule,
		"GPUS = " + pascal + "\nifeq ($(NEW),1)\nGPUS += -arch=sm_80\nendif" + rule,
		"GPUS = -arch=sm_75\nGPUS += -arch=sm_80" + rule,
		"GPUS = " + pascal + rule + "help:\n\t@echo nvcc " + turing + " a.cu\n",
	}
	unknown := []string{
		"GPUS = " + turing,
		"GPUS = " + turing + "\nifdef OLD\nGPUS = " + pascal + "\nendif" + rule,
		"GPUS = " + turing + "\nifdef OLD\nGPUS = $(OTHER)\nendif" + rule,
		"GPUS = " + pascal + "\nifdef NEW\nGPUS += " + turing + "\nendif" + rule,
		"GPUS = " + turing + "\ninclude local.mk" + rule,
		"GPUS = " + turing + "\napp: GPUS = " + pascal + rule,
		"ALL = " + turing + " " + pascal + "\nGPUS = $(filter-out %sm_75,$(ALL))" + rule,
		"GPUS = $(foreach sm,61 75,-gencode arch=compute_$(sm),code=sm_$(sm))" + rule,
		"GPUS = " + turing + rule + "lib:\n\t$(MAKE) -C lib\n",
		"GPUS = $(GPUS) $(GPUS)" + rule,
		"new: a.cu\n\tnvcc " + turing + " a.cu\nold: a.cu\n\tnvcc " + pascal + " a.cu\n",
		"define compile\nnvcc " + turing + " a.cu\nendef\n",
		"WORKS := $(shell nvcc " + turing + " probe.cu)\n",
	}
	checkOnT4(t, "ok sm_75", loads...)
	checkOnT4(t, noImage, fails...)
	for _, text := range unknown {
		checkAsFiles(t, []textCase{{text: text, device: "t4", want: "unknown", says: dryRun}})
	}
}

func TestOtherBuildFiles(t *testing.T) {
	const set = "set(CMAKE_CUDA_ARCHITECTURES "
	loads := []string{
		set + "75)\nproject(app CUDA)\nadd_executable(app a.cu)",
		"if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\n" + set + "75)\nendif()\nproject(app CUDA)",
		set + "75)\nif(NEW)\nlist(APPEND CMAKE_CUDA_ARCHITECTURES 86)\nendif()",
		set + "86 # Ampere\n  75)",
		set + "75)\ninclude(GNUInstallDirs)\nadd_executable(app a.cu)\ninclude(cmake/install.cmake)",
		"ARG TORCH_CUDA_ARCH_LIST=7.5\nENV TORCH_CUDA_ARCH_LIST=${TORCH_CUDA_ARCH_LIST}",
		"echo 'nvcc -arch=sm_80 a.cu'; nvcc -arch=sm_75 a.cu",
		"nvcc -M a.cu -o a.d && nvcc -arch=sm_75 a.cu",
		"# CMAKE generated file: DO NOT EDIT!\nCUDA_FLAGS = --generate-code=arch=compute_75,code=[sm_75]",
		"#define __CUDA_ARCH_LIST__ 610,750",
		"-- Added CUDA NVCC flags for: -gencode;arch=compute_75,code=sm_75",
	}
	unknown := []string{
		set + "75)\nif(NEW)\n" + set + "86)\nendif()",
		set + "75)\n" + set + "${MY_LIST})",
		set + "75 86)\nlist(REMOVE_ITEM CMAKE_CUDA_ARCHITECTURES 75)",
		set + "75 86)\nlist(FILTER CMAKE_CUDA_ARCHITECTURES EXCLUDE REGEX 75)",
		set + "75 86)\nlist(POP_FRONT CMAKE_CUDA_ARCHITECTURES)",
		set + "75)\nunset(CMAKE_CUDA_ARCHITECTURES)",
		set + "75)\ninclude(cmake/archs.cmake)\nadd_executable(app a.cu)",
		set + "86)\nset(GPU \"\" CACHE STRING \"or give -DCMAKE_CUDA_ARCHITECTURES=75\")",
		set + "86\n87",
		"if(OLD)\nadd_custom_command(OUTPUT a.o COMMAND\n  nvcc -arch=sm_75 -c a.cu)\nendif()",
		"add_executable(app a.cu)\n" + set + "75)",
		"project(app CUDA)\nif(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)\n" + set + "75)\nendif()",
		"set(OLD_CUDA_ARCHITECTURES 75)",
		"set(UNUSED -gencode arch=compute_75,code=sm_75)",
		"if new:\n    flags += ['-gencode', 'arch=compute_75,code=sm_75']",
		"if [ -n \"$NEW\" ]; then\n  nvcc -arch=sm_86 a.cu\nelse\n  nvcc -arch=sm_75 a.cu\nfi",
		"OLD=-arch=sm_75\nNEW=-arch=sm_86\nnvcc $NEW a.cu",
		"nvcc -arch=sm_75 -c a.cu\nnvcc -arch=native -c b.cu",
		"nvcc -arch=sm_75 -c a.cu\nnvcc --options-file flags.rsp -c b.cu",
		"nvcc -arch=sm_75 -c a.cu\nnvcc -c b.cu -ar",
		"nvcc -arch=sm_75 -c a.cu\nnvcc -c b.cu -arch=sm_",
		"build:old --@rules_cuda//cuda:archs=sm_75\nbuild:new --@rules_cuda//cuda:archs=sm_86",
	}
	fails := []string{
		set + "86)\n#[[\n" + set + "75)\n]]",
		set + "86)\nmessage(STATUS\n  \"for a T4 (Turing), use CMAKE_CUDA_ARCHITECTURES=75\")",
		set + "86)\noption(OLD \"as -DCMAKE_CUDA_ARCHITECTURES=75\" OFF)",
		set + "75)\nadd_executable(app a.cu)\nset_target_properties(app PROPERTIES\n  CUDA_ARCHITECTURES 86)",
	}
	checkOnT4(t, "ok sm_75", loads...)
	checkOnT4(t, noImage, fails...)
	checkOnT4(t, "unknown", unknown...)
}

func TestABuildFileInWhichNoArchitectureServesLacksCode(t *testing.T) {
	const ampere = "-gencode arch=compute_86,code=sm_86"
	t4 := testenv.Must(devices.Lookup("t4"))
	for text, missing := range map[string]int{
		"GPUS = " + ampere: 1,
		"set(CUDA_NVCC_FLAGS ${CUDA_NVCC_FLAGS} " + ampere + ")":       1,
		"GPUS = " + ampere + "\napp: a.cu\n\tnvcc $(GPUS) $(MORE) $<":  1,
		"set(CMAKE_CUDA_ARCHITECTURES 86)\ninclude(cmake/archs.cmake)": 1,

		"GPUS = " + ampere + "\nOLD = -arch=sm_75": 0,
		"GPUS = " + ampere + " -arch=sm_$(SM)":     0,
		"ifdef NEW\nGPUS = " + ampere + "\nendif":  0,
	} {
		l := testenv.Must(readAsFile(text, Options{})).On(t4)
		if l.Verdict != devices.LoadUnknown || l.Missing != missing {
			t.Errorf("%q: %d missing, %+v", text, l.Missing, l.Status)
		}
	}
}

func TestFilesThatShowNoBuild(t *testing.T) {
	for text, want := range map[string]string{
		`GPUS = {"jetson": ["sm_53"]}`: "was recognised",
		`return ["sm_53"]`:             "was recognised",

		"nvcc -arch=sm_53 a.cu\n" +
			"nvcc fatal : Value 'sm_53' is not defined for option 'gpu-architecture'": "not know sm_53",
	} {
		if _, err := readAsFile(text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %s", text, err, want)
		}
	}
}
