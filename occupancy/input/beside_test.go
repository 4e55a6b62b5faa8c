package input_test

import (
	"bytes"
	"encoding/binary"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// These are the bodies of a kernel that may be resized, and of one that may not.
const (
	freeBody  = "(float* p, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) p[i] = 1; }\n"
	fixedBody = "(float* p, int n) { int i = blockIdx.x * 64 + threadIdx.x; if (i < n) p[i] = 1; }\n"
)

const cubinOnly = "-gencode=arch=compute_75,code=sm_75"

// loadIn reads files of a folder as a command does that names one device.
func loadIn(t *testing.T, dir, deviceName, files string) *input.Loaded {
	t.Helper()
	var paths []string
	for name := range strings.FieldsSeq(files) {
		paths = append(paths, filepath.Join(dir, name))
	}
	d := device(deviceName)
	return testenv.Must(input.Read(paths, input.Options{Devices: []devices.Device{d}})).On(d)
}

// profilesOf returns the profiles of the loaded kernels with a name, of which there must be count.
func profilesOf(t *testing.T, l *input.Loaded, name string, count int) []*behavior.Profile {
	t.Helper()
	var profiles []*behavior.Profile
	for _, k := range l.Kernels {
		if strings.HasSuffix(k.Name, name) && k.Behavior != nil {
			profiles = append(profiles, k.Behavior)
		}
	}
	if len(profiles) != count {
		t.Fatalf("%d of %d kernels are an analysed %s, want %d", len(profiles), len(l.Kernels), name, count)
	}
	return profiles
}

func TestPTXServesSeparatelyCompiledCode(t *testing.T) {
	dir := t.TempDir()
	// The file has no external symbol, so nvcc gives its kernel another symbol in every run.
	testenv.Write(t, dir, "fill.cu", "static __global__ void fill"+freeBody+
		"static struct Start { Start() { fill<<<1, 1>>>(0, 0); } } start;")
	testenv.Write(t, dir, "users.cu", `__device__ float twice(float); __device__ int lane();
__global__ void once(float* p) { p[blockIdx.x] = twice(*p); }
__global__ void by_lane(float* p) { p[lane()] = 1; }
void launch() { once<<<1, 1>>>(0); by_lane<<<1, 1>>>(0); }`)
	testenv.Write(t, dir, "helpers.cu", `__device__ float twice(float x) { return 2 * x; }
__device__ int lane() { return threadIdx.x; }`)
	build := func(args ...string) string {
		return testenv.Nvcc(t, dir, append(args, "-rdc=true", "fill.cu", "users.cu", "helpers.cu")...)
	}
	log := build("-shared", "-Xcompiler=-fPIC", "-Xptxas=-v", "--resource-usage", cubinOnly, "-o", "bare.so")
	testenv.Write(t, dir, "build.log", log)
	build("-shared", "-Xcompiler=-fPIC", "-arch=sm_75", "-o", "full.so")
	build("-ptx", "-arch=sm_80") // A T4 cannot load this.
	build("-fatbin", "-arch=sm_75")
	build("-cubin", "-dlink", "-arch=sm_75", "-o", "linked.cubin")

	// The device link drops kernels that nothing launches.
	testenv.Write(t, dir, "unused.ptx", ".version 8.0\n.target sm_80\n.entry unused() { ret; }\n")

	const ptx, fatBinaries = " fill.ptx users.ptx helpers.ptx unused.ptx", " fill.fatbin users.fatbin helpers.fatbin"
	for files, otherArch := range map[string]int{
		"full.so": 0, "full.so" + ptx: 0,
		"bare.so" + ptx: 80, "build.log" + ptx: 80, "linked.cubin" + ptx: 80,
		"bare.so" + fatBinaries: 0, "build.log" + fatBinaries: 0, "linked.cubin" + fatBinaries: 0,
	} {
		t.Run(files, func(t *testing.T) {
			l := loadIn(t, dir, "t4", files)
			if l.Verdict == devices.LoadFails || l.Missing > 0 || len(l.Kernels) != 3 {
				t.Fatalf("%d kernels load: %+v", len(l.Kernels), l.Status)
			}
			if p := profilesOf(t, l, "fill", 1)[0]; !p.Proofs[0].Holds || p.OtherArch != otherArch {
				t.Errorf("fill: %+v", *p)
			}
			if p := profilesOf(t, l, "once", 1)[0]; !strings.Contains(p.ShapeBound, "never reads threadIdx") {
				t.Errorf("once: %+v", *p)
			}
			if p := profilesOf(t, l, "by_lane", 1)[0]; p.ShapeBound != "" || p.Proofs[0].Holds {
				t.Errorf("by_lane: %+v", *p)
			}
		})
	}
}

func TestAKernelThatOnlyThePTXBesideABinaryHas(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, "k.cu", "__global__ void both"+freeBody+"#ifdef MORE\n__global__ void extra"+freeBody+
		"#endif")
	testenv.Nvcc(t, dir, "-c", cubinOnly, "k.cu")
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_80", "-DMORE", "k.cu")
	program := read(t, filepath.Join(dir, "k.ptx"), filepath.Join(dir, "k.o"))
	if warnings := program.Warnings(); len(warnings) != 1 || !strings.Contains(warnings[0], "k.ptx") {
		t.Errorf("the warnings are %q", warnings)
	}
	l := program.On(device("t4"))
	if l.Verdict >= devices.LoadUnknown || l.Modules != 1 {
		t.Errorf("%d modules: %+v", l.Modules, l.Status)
	}
	launch := occupancy.Launch{Block: occupancy.Dim3{32, 1, 1}, Grid: occupancy.Dim3{1, 1, 1}}
	for kernel, want := range map[string]occupancy.Verdict{"both": occupancy.OK, "extra": occupancy.Fails} {
		if f := l.Check(input.Launch{Kernel: kernel, Launch: launch}); f.Verdict != want {
			t.Errorf("%s: %v, %s", kernel, f.Verdict, f.Reason)
		}
	}
}

func TestACubinGetsThePTXThatItCameFrom(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, "k.cu", "__global__ void k\n#if __CUDA_ARCH__ >= 800\n"+freeBody+"#else\n"+fixedBody+"#endif")
	const newPTX = "-gencode=arch=compute_80,code=compute_80"
	testenv.Nvcc(t, dir, "-c", "k.cu", "-o", "both.o", "-gencode=arch=compute_75,code=[sm_86,compute_75]", newPTX)
	testenv.Nvcc(t, dir, "-c", "k.cu", "-o", "newest.o", "-gencode=arch=compute_75,code=sm_86", newPTX)
	testenv.Nvcc(t, dir, "-ptx", "-arch=sm_75", "k.cu")
	for files, otherArch := range map[string]int{"both.o": 0, "newest.o": 80, "newest.o k.ptx": 0} {
		p := profilesOf(t, loadIn(t, dir, "3090", files), "k", 1)[0]
		if isBorrowed := otherArch != 0; p.OtherArch != otherArch || p.Proofs[0].Holds != isBorrowed {
			t.Errorf("%s: from compute_%d, %+v", files, p.OtherArch, p.Proofs[0])
		}
	}
}

func TestKernelsWithOneSymbolNeverShareAProof(t *testing.T) {
	dir := t.TempDir()
	bodies := map[string]string{"free": freeBody, "fixed": fixedBody,
		"other": strings.Replace(freeBody, "= 1", "= 2", 1)}
	log := ""
	for name, body := range bodies {
		source := testenv.Write(t, dir, name+".cu", "static __global__ void k"+body+"void "+name+
			"_() { k<<<1, 1>>>(0, 0); }")
		output := testenv.Nvcc(t, dir, "-c", "--resource-usage", cubinOnly, source)
		if name != "other" {
			log += output
		}
		testenv.Nvcc(t, dir, "-c", "-arch=sm_75", "--keep", source, "-o", name+"_full.o")
	}
	testenv.Write(t, dir, "build.log", log)

	own := profilesOf(t, loadIn(t, dir, "t4", "free_full.o fixed_full.o free.ptx"), "k", 2)
	if !own[0].Proofs[0].Holds || own[1].Proofs[0].Holds {
		t.Errorf("with PTX in their own modules: %+v and %+v", own[0].Proofs[0], own[1].Proofs[0])
	}
	for files, proven := range map[string]bool{
		"free.o fixed.o free.ptx fixed.ptx":                     false,
		"free.o fixed.o fixed.ptx free.ptx":                     false,
		"free.o fixed.o free.ptx":                               false,
		"free.o fixed.o free.ptx free.ptx":                      false,
		"free.sm_75.cubin fixed.sm_75.cubin free.ptx fixed.ptx": false,
		"build.log free.ptx fixed.ptx":                          false,
		"build.log free.ptx":                                    false,
		"free.o other.o free.ptx other.ptx":                     true,
	} {
		l := loadIn(t, dir, "t4", files)
		if len(l.Kernels) == 0 {
			t.Errorf("%s: no kernel loads", files)
		}
		for _, p := range profilesOf(t, l, "k", len(l.Kernels)) {
			if p.Proofs[0].Holds != proven {
				t.Errorf("%s: %+v", files, p.Proofs[0])
			}
		}
	}
}

func TestDamagedPTXBesideACubinCostsOnlyTheAnalysis(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, "k.cu", "__global__ void k"+freeBody)
	testenv.Nvcc(t, dir, "-fatbin", "-arch=sm_75", "--no-compress", "k.cu", "-o", "plain.fatbin")
	testenv.Nvcc(t, dir, "-fatbin", "-arch=sm_75", "k.cu", "-o", "packed.fatbin")
	plain := testenv.Read(t, filepath.Join(dir, "plain.fatbin"))

	// The PTX is the last entry. Its header has the unpacked size.
	const firstEntry, headerSizeOffset, payloadSizeOffset, unpackedSizeOffset = 16, 4, 8, 56
	le := binary.LittleEndian
	withUnpackedSize := func(size uint64) []byte {
		data := testenv.Read(t, filepath.Join(dir, "packed.fatbin"))
		cubin := data[firstEntry:]
		ptx := cubin[le.Uint32(cubin[headerSizeOffset:])+le.Uint32(cubin[payloadSizeOffset:]):]
		le.PutUint64(ptx[unpackedSizeOffset:], size)
		return data
	}
	for name, data := range map[string][]byte{
		"a bad instruction": bytes.Replace(plain, []byte("ret;"), []byte("r]t;"), 1),
		"no version":        bytes.Replace(plain, []byte(".version"), []byte("........"), 1),
		"a false size":      withUnpackedSize(100),
		"a huge size":       withUnpackedSize(1 << 40),
	} {
		program, err := readBytes(data)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		l := program.On(device("t4"))
		if len(l.Kernels) != 1 || l.Kernels[0].Stage != occupancy.Final {
			t.Fatalf("%s: %+v", name, l)
		}
		if p := l.Kernels[0].Behavior; p == nil && len(program.Warnings()) == 0 || p != nil && p.Proofs[0].Holds {
			t.Errorf("%s: the profile is %+v, and the warnings %q", name, p, program.Warnings())
		}
	}
}
