package input

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// A textCase is a text, and what a device makes of the code that it describes.
type textCase struct {
	text, device string
	// cuda and toolkit are the flags of those names, or "".
	cuda, toolkit string
	// want is the verdict, and then the targets that load or the name of the error.
	want string
	// says is a part of the reason, the fixes or the assumptions, or "".
	says string
}

const (
	noImage   = "fails " + devices.ErrorNoImage
	ptxTooNew = "fails " + devices.ErrorUnsupportedPTX
)

func versionOrZero(text string) devices.Version {
	if text == "" {
		return devices.Version{}
	}
	return testenv.Must(devices.ParseVersion(text))
}

func readAsFile(text string, opts Options) (*Program, error) {
	opts.AllowLists = true
	opts.Stdin = strings.NewReader(text)
	return Read([]string{"-"}, opts)
}

func (c textCase) check(t *testing.T, read func(string, Options) (*Program, error)) {
	t.Helper()
	d := testenv.Must(devices.Lookup(c.device))
	d.CUDA = cmp.Or(versionOrZero(c.cuda), d.CUDA)
	p, err := read(c.text, Options{Devices: []devices.Device{d}, Toolkit: versionOrZero(c.toolkit)})
	if err != nil {
		t.Errorf("%q: %v", c.text, err)
		return
	}
	l := p.On(d)
	got := strings.TrimSpace(l.Verdict.String() + " " + l.Error)
	if l.Verdict < devices.LoadUnknown {
		got += " " + strings.Trim(fmt.Sprint(l.Targets), "[]")
	}
	said := fmt.Sprint(l.Reason, l.Fixes, l.Assumptions, p.Warnings())
	if got != c.want || !strings.Contains(said, c.says) {
		t.Errorf("%q on %s:\n got %s: %s\nwant %s: %s", c.text, c.device, got, said, c.want, c.says)
	}
}

func checkAsFiles(t *testing.T, cases []textCase) {
	t.Helper()
	for _, c := range cases {
		c.check(t, readAsFile)
	}
}

// checkOnT4 checks that each text, as a file, has one verdict on a Tesla T4.
func checkOnT4(t *testing.T, want string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		checkAsFiles(t, []textCase{{text: text, device: "t4", want: want}})
	}
}

func checkAsFilesAndPasted(t *testing.T, cases []textCase) {
	t.Helper()
	for _, c := range cases {
		c.check(t, readAsFile)
		c.check(t, ReadList)
	}
}

func TestTheToolkitThatATextNamesDecidesWhichDriversReadItsPTX(t *testing.T) {
	const flags = " -arch=sm_70 -c a.cu\n"
	for _, text := range []string{
		"/usr/local/cuda-12.9/bin/nvcc" + flags,
		`"C:\Program Files\NVIDIA GPU Computing Toolkit\CUDA\v12.9\bin\nvcc.exe"` + flags,
		"/apps/CUDA/12.9.1/bin/nvcc" + flags,
		"/spack/gcc-11.4.0/cuda-12.9.0-x7k2/bin/nvcc" + flags,
		"/opt/nvidia/hpc_sdk/Linux_x86_64/25.5/cuda/12.9/bin/nvcc" + flags,
		"-- The CUDA compiler identification is NVIDIA 12.9.86\nnvcc" + flags,
		"Build cuda_12.9.r12.9/compiler.36037853_0\nnvcc" + flags,
		"/usr/local/cuda/bin/nvcc -isystem /usr/local/cuda-12.9/include" + flags,
		"FROM nvidia/cuda:12.9.0-devel-ubuntu22.04\nRUN nvcc" + flags,
		"cmake -DCUDA_TOOLKIT_ROOT_DIR=/usr/local/cuda-12.9 -DCMAKE_CUDA_ARCHITECTURES=70 ..",
		"nvcc" + flags + "Cuda compilation tools, release 12.9, V12.9.86\n",
		`-- Found CUDA: /usr/local/cuda (found suitable version "12.9", minimum required is "9")` + "\nnvcc" + flags,
		"Cuda compilation tools, release 11.8, V11.8.89\n/usr/local/cuda-12.9/bin/nvcc" + flags,
		"CMAKE_CUDA_ARCHITECTURES:STRING=70\nCMAKE_CUDA_COMPILER:FILEPATH=/usr/local/cuda-12.9/bin/nvcc\n",
		"/usr/local/cuda-12.9/bin/nvcc" + flags + "ptxas info : Compiling entry function 'k' for 'sm_70'\n" +
			"ptxas info : Used 8 registers, 328 bytes cmem[0]\n",
	} {
		checkAsFilesAndPasted(t, []textCase{
			{text: text, device: "4070", cuda: "12.8", want: ptxTooNew, says: "update the driver to one for CUDA 12.9"},
			{text: text, device: "4070", cuda: "12.9", want: "jit compute_70"},
			{text: text, device: "v100", cuda: "12.0", want: "ok sm_70"},
		})
	}
}

func TestStatedAndAssumedToolkits(t *testing.T) {
	const (
		plain    = "nvcc -c a.cu"
		named    = "/usr/local/cuda-12.6/bin/nvcc -c a.cu"
		withPTX  = "nvcc -arch=sm_70 -c a.cu"
		needsNew = "nvcc -gencode arch=compute_70,code=compute_70 -gencode arch=compute_120,code=sm_120 -c a.cu"
	)
	checkAsFilesAndPasted(t, []textCase{
		{text: named, device: "3.0", cuda: "10.2", want: noImage, says: "CUDA 12.6 builds for sm_52"},
		{text: named, device: "t4", cuda: "12.5", want: "jit compute_52"}, // Both have one PTX ISA version.
		{text: named, device: "t4", toolkit: "13.0", want: "ok sm_75", says: "names CUDA 12.6, but"},
		{text: plain + "\nCuda compilation tools, release 13.0, V13.0.48", device: "v100", want: noImage},
		{text: plain, device: "3.0", cuda: "10.2", want: "ok sm_30", says: "CUDA 10.2 builds for sm_30 (that"},
		{text: plain, device: "nano", want: "jit compute_30", says: "CUDA 10.2 builds for sm_30 (that"},
		{text: plain, device: "nano", toolkit: "12.9", want: ptxTooNew},
		{text: withPTX, device: "4070", cuda: "12.2", want: "jit compute_70", says: "taken to be CUDA 12.2 or older"},
		{text: withPTX, device: "4070", cuda: "12.2", toolkit: "12.4", want: ptxTooNew},
		{text: withPTX, device: "v100", toolkit: "13.0", want: "ok sm_70", says: "takes CUDA 9.0 to 12.9, not 13.0"},
		{text: needsNew, device: "4070", cuda: "12.2", want: ptxTooNew, says: "the list takes CUDA 12.8 or newer"},
		{text: "nvcc -arch=all -c a.cu", device: "nano", want: "unknown", says: "comes from CUDA 11.5"},
		{text: "/usr/local/cuda-13/bin/" + plain, device: "v100", want: noImage},
		{text: "/usr/local/cuda-12/bin/" + withPTX, device: "4070", cuda: "11.8", want: ptxTooNew},
		{text: "/usr/local/cuda-12/bin/" + withPTX, device: "4070", cuda: "12.2", want: "jit compute_70", says: "12.2"},
		{text: "ARCHS = 610", device: "6.1", cuda: "12.2", toolkit: "12.9", want: "unknown", says: "too new"},
		{text: "/opt/llvm-12.9/bin/nvcc -arch=sm_70 a.cu", device: "4070", cuda: "12.2", want: "jit compute_70"},
	})
}

func TestAnAssumedToolkitHoldsForEveryDevice(t *testing.T) {
	nano := testenv.Must(devices.Lookup("nano"))
	both := []devices.Device{nano, testenv.Must(devices.Lookup("t4"))}
	l := testenv.Must(ReadList("nvcc -c a.cu", Options{Devices: both})).On(nano)
	if l.Error != devices.ErrorUnsupportedPTX || !strings.Contains(l.Reason, "CUDA 12.9 builds for sm_52") {
		t.Errorf("%+v", l.Status)
	}
}

func TestAXavierCanBeUpgraded(t *testing.T) {
	checkAsFilesAndPasted(t, []textCase{
		{text: "sm_72", device: "xavier", toolkit: "12.2", want: "unknown", says: "upgrade to CUDA 12.2"},
		{text: "sm_72", device: "xavier", toolkit: "12.2", cuda: "12.2", want: "ok sm_72"},
		{text: "compute_70", device: "xavier", toolkit: "11.8", want: ptxTooNew, says: "upgrade to CUDA 12.2"},
	})
}

func TestPyTorchsMessages(t *testing.T) {
	const (
		first = "NVIDIA GeForce RTX 5080 with CUDA capability sm_120 is not compatible with the current PyTorch " +
			"installation.\nThe current PyTorch install supports CUDA capabilities "
		warning = first + "sm_60 sm_75 sm_90.\n"
		items   = "Found GPU0 Tesla V100 which is of compute capability (CC) 7.0.\n" +
			"- 7.5 which supports hardware CC >=7.5,<8.0\n- 9.0 which supports hardware CC >=9.0,<10.0\n"
		ends = "Found GPU0 NVIDIA GB10 which is of cuda capability 12.1.\n" +
			"  Minimum and Maximum cuda capability supported by this version of PyTorch is\n  (8.0) - (12.0)\n"
		oldest = "Found GPU0 Tesla K40m which is of cuda capability 3.5.\n" +
			"The minimum cuda capability supported by this library is 3.7."
	)
	checkAsFilesAndPasted(t, []textCase{
		{text: warning, device: "5080", want: noImage, says: "install a build of PyTorch that has sm_120"},
		{text: warning, device: "t4", want: "ok sm_75"},
		{text: strings.ReplaceAll(warning, "\n", " "), device: "5080", want: noImage},
		{text: first + "sm_60\nsm_75 sm_90.", device: "t4", want: "ok sm_75"},
		{text: first + "sm_60\n> sm_75 sm_90.", device: "t4", want: "ok sm_75"},
		{text: warning + "export TORCH_CUDA_ARCH_LIST=12.0", device: "5080", want: noImage},
		{
			text:   first + "sm_90 compute_90.\nCuda compilation tools, release 13.0, V13.0.48",
			device: "5080", cuda: "12.8", want: "jit compute_90", // That nvcc did not build the wheel.
		},
		{text: ">>> torch.cuda.get_arch_list()\n['sm_75', 'sm_90a', 'compute_90']", device: "h100", want: "ok sm_90a"},
		{text: "['sm_60',\n 'sm_70',\n 'sm_75']", device: "t4", want: "ok sm_75"},
		{text: "[‘sm_75’, ‘sm_80’]", device: "v100", want: noImage},
		{text: items, device: "v100", want: noImage},
		{text: items, device: "h100", want: "ok sm_90"},
		{text: items, device: "5080", want: "unknown"},
		{text: ends, device: "gb10", want: "ok sm_120"},
		{text: ends, device: "h100", want: "unknown", says: "get_arch_list"},
		{text: ends, device: "t4", want: noImage},
		{text: oldest, device: "3.5", want: noImage},
		{text: oldest, device: "t4", want: "unknown"},
	})
}

func TestOtherPastedTexts(t *testing.T) {
	const (
		ggml      = "system_info: n_threads = 6 | CUDA : ARCHS = 610,750,860 | USE_GRAPHS = 1 |"
		nvhpcDied = "Accelerator Fatal Error: This file was compiled: -acc=gpu -gpu=cc70 -gpu=cc80 -acc=host\n" +
			"Rebuild this file with -gpu=cc120 to use NVIDIA Tesla GPU 0\n"
		bazel   = "bazel build --@rules_cuda//cuda:archs='compute_61:sm_61,compute_61;sm_86' //:all"
		cutlass = "cmake .. -DCUTLASS_NVCC_ARCHS='80;90a'"
		openCV  = "cmake -DWITH_CUDA=ON -DCMAKE_CUDA_ARCHITECTURES=all "
	)
	checkAsFilesAndPasted(t, []textCase{
		{text: ggml, device: "t4", want: "ok sm_75", says: "does not tell cubins from PTX"},
		{text: ggml, device: "orin", cuda: "12.6", want: "unknown"},
		{text: ggml, device: "gtx-970", want: noImage},
		{text: "610,750,1200", device: "5080", want: "ok sm_120"},
		{text: "100,120", device: "5080", want: "ok sm_120"},
		{text: "no device code compatible with CUDA arch 860. x.cu was compiled for: 750", device: "3090",
			want: "unknown"},
		{text: "msg=system CUDA.0.ARCHS=500,750 CUDA.0.USE_GRAPHS=1", device: "t4", want: "ok sm_75"},

		{text: nvhpcDied, device: "5070", want: noImage, says: "rebuild with -gpu=cc120"},
		{text: strings.ReplaceAll(nvhpcDied, "\n", " "), device: "5070", want: noImage},
		{text: nvhpcDied, device: "3090", want: "ok sm_80"},
		{text: "nvfortran -acc -gpu=cc70,managed,cc80 heat.f90", device: "a100", want: "ok sm_80"},
		{text: "mpif90 -ta=tesla:cc60 -c heat.f90", device: "a100", want: noImage, says: "-gpu=cc80"},
		{text: "nvc++ -stdpar -gpu=cc70,nordc a.cpp", device: "a100", want: "unknown"},
		{text: "nvc++ -mp=gpu -gpu=ccnative a.cpp", device: "a100", want: "unknown"},
		{text: "nvfortran -acc heat.f90", device: "a100", want: "unknown"},

		{text: bazel, device: "3080", want: "ok sm_86"},
		{text: bazel, device: "t4", want: "jit compute_61"},
		{text: "build --cuda_archs=compute_80:sm_80", device: "h100", want: noImage, says: "add compute_90:sm_90 to"},
		{text: "build --cuda_archs=compute_100f:sm_100", device: "b300", want: "ok sm_100f"},
		{text: `build:cuda --repo_env HERMETIC_CUDA_COMPUTE_CAPABILITIES="compute_80"`, device: "a100",
			want: "ok sm_80"},
		{text: "python build/build.py build --cuda_compute_capabilities=sm_80", device: "h100", want: noImage},
		{text: "('cuda_compute_capabilities', ['sm_60', 'compute_80'])", device: "a100", want: "ok sm_80"},
		{text: cutlass, device: "h100", want: "ok sm_90a"},
		{text: cutlass, device: "b200", want: "jit compute_80"},
		{text: cutlass + " -DCUTLASS_NVCC_EMBED_PTX=OFF", device: "b200", want: noImage, says: "CUTLASS_NVCC_ARCHS"},

		{text: openCV + "-DCUDA_ARCH_BIN=8.6 ..", device: "t4", want: noImage},
		{text: openCV + "..", device: "t4", want: "unknown", says: "OpenCV"},
		{text: "cmake -DCMAKE_CUDA_ARCHITECTURES=all ..", device: "t4", want: "ok sm_75"},
		{text: "cmake -DCMAKE_CUDA_ARCHITECTURES=all -DOpenCV_DIR=/opt/opencv/lib ..", device: "t4", want: "ok sm_75"},
		{text: "cmake -DCMAKE_CUDA_ARCHITECTURES=all ../opencv-4.10.0", device: "t4", want: "unknown"},
		{text: "TORCH_CUDA_ARCH_LIST=Rubin", device: "10.7", want: "ok sm_107"},
	})
}

func TestATextWithoutAListBlamesNoWord(t *testing.T) {
	for _, text := range []string{
		"bazel build //vision:all",
		"make -j 16 all",
		"12 errors were found",
		"make: Nothing to be done for 'all'.",
		"Rebuild this file with -gpu=cc80 to use NVIDIA Tesla GPU 0",
		"all:\n\t$(MAKE) -C src\n",
	} {
		_, fileErr := readAsFile(text, Options{})
		_, pastedErr := ReadList(text, Options{})
		for _, err := range []error{fileErr, pastedErr} {
			if err == nil || !strings.Contains(err.Error(), "was recognised") {
				t.Errorf("%q: %v", text, err)
			}
		}
	}
	for text, want := range map[string]string{
		"7.5 bogus 8.6":             `"bogus" is not an architecture`,
		"TORCH_CUDA_ARCH_LIST=8.8":  "PyTorch refuses 8.8",
		"TORCH_CUDA_ARCH_LIST=10.1": "PyTorch refuses 10.1",
	} {
		if _, err := ReadList(text, Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %s", text, err, want)
		}
	}
}
