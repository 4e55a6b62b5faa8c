package input_test

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

func fixture(t testing.TB, name string) string { return testenv.Path(t, "testdata/"+name) }

func device(name string) devices.Device { return testenv.Must(devices.Lookup(name)) }

func read(t testing.TB, paths ...string) *input.Program {
	t.Helper()
	p, err := input.Read(paths, input.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func readBytes(data []byte) (*input.Program, error) {
	return input.Read([]string{"-"}, input.Options{Stdin: bytes.NewReader(data)})
}

// resourceUsage lists what both binaries and cuobjdump show of each cubin's kernels.
func resourceUsage(p *input.Program) []string {
	var lines []string
	for _, k := range p.Kernels() {
		if !k.Target.PTX {
			lines = append(lines,
				fmt.Sprint(k.Symbol, " ", k.Target, " ", k.Registers.Min, " ", k.StaticSmem.Min, " ", k.Stack))
		}
	}
	slices.Sort(lines)
	return lines
}

func TestFatBinariesEqualTheCompilersLog(t *testing.T) {
	want := resourceUsage(read(t, fixture(t, "logs/zoo.log")))
	for _, name := range []string{"zoo-lz4.fatbin", "zoo-zstd.fatbin"} {
		if got := resourceUsage(read(t, fixture(t, "binaries/"+name))); !slices.Equal(got, want) {
			t.Errorf("%s:\n got %v\nwant %v", name, got, want)
		}
	}
}

func TestAttributesOfCubinsAndPTX(t *testing.T) {
	want := map[string]string{
		"bounded": "256 0x0x0 0x0x0 false 0 1 1024 [8 4 8]", "paired": "0 0x0x0 2 true 0 0 0 [8]",
		"clustered": "0 0x0x0 0x0x0 true 0 0 0 [8]", "capped": "128 0x0x0 0x0x0 false 4 0 0 [8]",
		"fixed": "0 64x2 1 false 0 0 0 [8]", "large_parameter": "0 0x0x0 0x0x0 false 0 0 0 [8000 8]",
	}
	targets := map[string]bool{}
	for _, k := range read(t, fixture(t, "binaries")).Kernels() {
		got := fmt.Sprint(k.LaunchBounds, k.RequiredBlock, k.Cluster, k.NeedsCluster, k.MaxCluster, k.Barriers,
			k.StaticSmem, k.ParamSizes)
		targets[k.Target.String()] = true
		if want[k.Symbol] != "" && got != want[k.Symbol] || k.Toolkit.String() != "12.9" {
			t.Errorf("%s for %s from CUDA %s: got %s, want %s", k.Symbol, k.Target, k.Toolkit, got, want[k.Symbol])
		}
	}
	if !targets["sm_120a"] || !targets["compute_90"] || !targets["sm_53"] {
		t.Errorf("the targets are %v", targets)
	}
}

func zipOf(name string, content []byte) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	testenv.Must(testenv.Must(w.Create("pkg/__init__.py")).Write([]byte("pass\n")))
	testenv.Must(testenv.Must(w.Create(name)).Write(content))
	_ = w.Close()
	return b.Bytes()
}

func TestEveryKindOfFileEqualsCuobjdump(t *testing.T) {
	dir, source := t.TempDir(), fixture(t, "kernels/zoo.cu")
	testenv.Nvcc(t, dir, "-c", "-Xcompiler=-fPIC", "-gencode=arch=compute_53,code=sm_53",
		"-gencode=arch=compute_90a,code=sm_90a",
		"-gencode=arch=compute_100f,code=sm_103", source, "-o", "a rather long member name.o")
	testenv.Nvcc(t, dir, "-c", "-G", "-arch=sm_86", source, "-o", "debug.o")
	object := "a rather long member name.o"
	testenv.Nvcc(t, dir, "-shared", object, "-o", "lib.so")
	testenv.Run(t, dir, "ar", "rcs", "lib.a", object)
	testenv.Run(t, dir, "ar", "rcsT", "thin.a", object)
	testenv.Write(t, dir, "pkg.whl", zipOf("pkg/lib.so", testenv.Read(t, filepath.Join(dir, "lib.so"))))
	same := []string{object, "lib.so", "lib.a", "thin.a", "pkg.whl"}

	// No Windows or 32-bit compiler is at hand, so binutils puts the real section into such files.
	testenv.Run(t, dir, "objcopy", "-O", "binary", "-j", ".nv_fatbin", object, "section")
	for _, format := range []string{"pe-x86-64", "pe-bigobj-x86-64", "pei-x86-64", "elf32-little"} {
		if strings.Contains(testenv.Run(t, dir, "objcopy", "--info"), format+"\n") {
			testenv.Run(t, dir, "objcopy", "-I", "binary", "-O", format, "-B", "i386:x86-64", "--rename-section",
				".data=.nv_fatbin", "section", format)
			same = append(same, format)
		}
	}
	for reference, names := range map[string][]string{object: same, "debug.o": {"debug.o"}} {
		dumped := testenv.Run(t, dir, "cuobjdump", "-res-usage", reference)
		want := resourceUsage(testenv.Must(readBytes([]byte(dumped))))
		for _, name := range names {
			if got := resourceUsage(read(t, filepath.Join(dir, name))); !slices.Equal(got, want) {
				t.Errorf("%s:\n got %v\nwant %v", name, got, want)
			}
		}
	}
	// The link adds an empty module for nvcc's default architecture.
	if l := read(t, filepath.Join(dir, "lib.so")).On(device("h100")); l.Verdict != devices.LoadOK {
		t.Errorf("%+v", l.Status)
	}
}

// TestLibrariesEqualCuobjdump is run by testdata/compare-cuobjdump.sh.
func TestLibrariesEqualCuobjdump(t *testing.T) {
	libraries := filepath.SplitList(os.Getenv("LAUNCHFIT_LIBRARIES"))
	if len(libraries) == 0 {
		dir := t.TempDir()
		testenv.Nvcc(t, dir, "-c", "-arch=all-major", fixture(t, "kernels/zoo.cu"))
		libraries = []string{filepath.Join(dir, "zoo.o")}
	}
	for _, path := range libraries {
		dump, err := readBytes([]byte(testenv.Run(t, ".", "cuobjdump", "-res-usage", path)))
		if err != nil {
			t.Logf("%s: no kernels", filepath.Base(path))
			continue
		}
		got, want := resourceUsage(read(t, path)), resourceUsage(dump)
		if t.Logf("%s: %d kernels", filepath.Base(path), len(want)); !slices.Equal(got, want) {
			i := 0
			for i < min(len(got), len(want))-1 && got[i] == want[i] {
				i++
			}
			t.Errorf("%s: %d kernels, and cuobjdump has %d; first difference:\n got %s\nwant %s", path, len(got),
				len(want), got[i], want[i])
		}
	}
}

func TestSeparateCompilation(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	testenv.Nvcc(t, dir, "-dc", "-Xcompiler=-fPIC", "-arch=sm_53", fixture(t, "kernels/caller.cu"),
		fixture(t, "kernels/callee.cu"))
	testenv.Nvcc(t, dir, "-dlink", "-arch=sm_53", "caller.o", "callee.o", "-o", "link.o")
	testenv.Nvcc(t, dir, "-shared", "-arch=sm_53", "caller.o", "callee.o", "-o", "lib.so")
	testenv.Run(t, dir, "ar", "rcs", "lib.a", "caller.o", "callee.o", "link.o")
	launch := input.Launch{Kernel: "caller",
		Launch: occupancy.Launch{Block: occupancy.Dim3{512, 1, 1}, Grid: occupancy.Dim3{1, 1, 1}}}
	if f := read(t, at("caller.o")).On(device("nano")).Check(launch); f.Verdict != occupancy.Unknown {
		t.Errorf("before the link: %+v", f)
	}
	testenv.Nvcc(t, t.TempDir(), "-shared", "-Xcompiler=-fPIC", "-rdc=true", "-arch=compute_80", "-o",
		at(".ptx-only.so"), fixture(t, "kernels/caller.cu"), fixture(t, "kernels/callee.cu"))
	if p := read(t, at(".ptx-only.so")); p.On(device("t4")).Verdict != devices.LoadFails ||
		p.On(device("a100")).Verdict != devices.LoadJIT || len(p.Kernels()) != 1 {
		t.Errorf("with PTX alone: %+v", p.On(device("t4")).Status)
	}
	testenv.Run(t, dir, "rm", ".ptx-only.so")
	for _, path := range []string{at("lib.so"), at("lib.a"), dir} {
		p := read(t, path)
		if f := p.On(device("nano")).Check(launch); f.Verdict != occupancy.Fails || f.Kernel.Stage != occupancy.Final {
			t.Errorf("%s: %+v", path, f)
		}
		// The link kept no PTX, but the driver links that of its inputs.
		if l := p.On(device("3090")); l.Verdict != devices.LoadJIT || l.Check(launch).Verdict != occupancy.Unknown {
			t.Errorf("%s on a newer GPU: %+v", path, l.Status)
		}
	}
}

func TestALibraryThatLoadsInPart(t *testing.T) {
	l := read(t, fixture(t, "binaries/zoo-lz4.fatbin"), fixture(t, "binaries/clusters.ptx")).On(device("3090"))
	launch := occupancy.Launch{Block: occupancy.Dim3{32, 1, 1}, Grid: occupancy.Dim3{2, 1, 1}}
	if l.Verdict != devices.LoadFails || l.Missing != 1 || !strings.Contains(l.Reason, "only 1 of 2 modules") ||
		l.Check(input.Launch{Kernel: "light", Launch: launch}).Verdict != occupancy.OK ||
		l.Check(input.Launch{Kernel: "paired", Launch: launch}).Error != devices.ErrorNoImage {
		t.Errorf("%+v", l.Status)
	}
}

func TestDamageIsAnErrorWithAnOffset(t *testing.T) {
	located := regexp.MustCompile(`^standard input.*: offset 0x[0-9a-f]+: `)
	fat := testenv.Read(t, fixture(t, "binaries/zoo-zstd.fatbin"))
	cubin := testenv.Read(t, fixture(t, "binaries/zoo-sm53.cubin"))
	with := func(data []byte, offset int, value uint64) []byte {
		data = slices.Clone(data)
		binary.LittleEndian.PutUint64(data[offset:], value)
		return data
	}
	nested := cubin
	for range 6 {
		nested = zipOf("inner.zip", nested)
	}
	for name, data := range map[string][]byte{
		"cut fat binary": fat[:len(fat)/2], "cut cubin": cubin[:len(cubin)/2], "cut wheel": zipOf("k", cubin)[:900],
		"false container size": with(fat, 8, 1<<62),
		"false image size":     with(fat, 24, 1<<40),
		"false plain size":     with(fat, 72, 400<<20),
		"size over the limit":  with(fat, 72, 1<<40),
		"false section table":  with(cubin, 40, 1<<63),
		"cut member":           zipOf("k", fat[:99]),
		"cut archive":          fmt.Appendf(nil, "!<arch>\n%-48s%-10d`\n", "k.o/", 999),
		"deep nesting":         nested,
	} {
		if _, err := readBytes(data); err == nil || !located.MatchString(err.Error()) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func fuzzFormat(f *testing.F, seeds ...[]byte) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	h100 := device("h100")
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := readBytes(data)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "standard input") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		p.On(h100).Check(input.Launch{Kernel: "*",
			Launch: occupancy.Launch{Block: occupancy.Dim3{64, 2, 1}, Grid: occupancy.Dim3{2, 1, 1}}})
	})
}

func binaries(f *testing.F, pattern string) (all [][]byte) {
	for _, path := range testenv.Must(filepath.Glob(fixture(f, "binaries/"+pattern))) {
		all = append(all, testenv.Read(f, path))
	}
	return all
}

const emptyFatBinary = "\x50\xed\x55\xba\x01\x00\x10\x00\x00\x00\x00\x00\x00\x00\x00\x00"

func FuzzCubin(f *testing.F)  { fuzzFormat(f, binaries(f, "*.cubin")...) }
func FuzzFatbin(f *testing.F) { fuzzFormat(f, binaries(f, "*.fatbin")...) }
func FuzzPTX(f *testing.F)    { fuzzFormat(f, binaries(f, "*.ptx")...) }
func FuzzWheel(f *testing.F)  { fuzzFormat(f, zipOf("k", []byte(emptyFatBinary))) }

func FuzzArchive(f *testing.F) {
	fuzzFormat(f,
		fmt.Appendf(nil, "!<arch>\n%-48s%-10d`\nlong name.o/\n\n%-48s%-10d`\n%s", "//", 14, "/0", 16, emptyFatBinary))
}

func FuzzHostELF(f *testing.F) {
	host := bytes.Replace(binaries(f, "zoo-sm53.cubin")[0], []byte(".text.light"), []byte(".nv_fatbin\x00"), 1)
	host[18] = 62
	fuzzFormat(f, host)
}

func FuzzCOFF(f *testing.F) {
	object := "\x64\x86\x01" + strings.Repeat("\x00", 17) +
		".nv_fatb\x00\x00\x00\x00\x00\x00\x00\x00\x10\x00\x00\x00\x3c" + strings.Repeat("\x00", 19) + emptyFatBinary
	fuzzFormat(f, []byte(object), []byte("MZ"+strings.Repeat("\x00", 58)+"\x40\x00\x00\x00PE\x00\x00"+object))
}
