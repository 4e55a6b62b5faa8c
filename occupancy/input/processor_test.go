package input_test

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy/input"
)

// hostObjects returns an object for x86-64 and one for arm64. Both have code for sm_72 and sm_75.
func hostObjects(t *testing.T) (amd64, arm64 []byte) {
	dir := t.TempDir()
	testenv.Write(t, dir, "k.cu", "__global__ void k(float *p) { *p = 1; }\n")
	testenv.Nvcc(t, dir, "-fatbin", "-gencode=arch=compute_72,code=[sm_72,sm_75]", "k.cu")
	testenv.Write(t, dir, "k.s", ".section .nv_fatbin,\"a\"\n.incbin \"k.fatbin\"\n")
	assemble := func(compiler string) []byte {
		testenv.Run(t, dir, compiler, "-c", "k.s")
		return testenv.Read(t, filepath.Join(dir, "k.o"))
	}
	return assemble("x86_64-linux-gnu-g++"), assemble("aarch64-linux-gnu-g++")
}

func wheelWith(tag string, libraries ...[]byte) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	testenv.Must(testenv.Must(w.Create("fast-1.0.dist-info/WHEEL")).Write([]byte("Tag: py3-none-" + tag + "\n")))
	for i, library := range libraries {
		testenv.Must(testenv.Must(w.Create(strings.Repeat("lib/", i+1) + "fast.so")).Write(library))
	}
	_ = w.Close()
	return b.Bytes()
}

func TestProcessors(t *testing.T) {
	amd64, arm64 := hostObjects(t)
	cubin := testenv.Read(t, fixture(t, "binaries/zoo-sm53.cubin"))
	for _, c := range []struct {
		name    string
		content []byte
		device  string
		verdict devices.LoadVerdict
		// says is a part of the reason, the fixes or the notes. Without it there must be none of those.
		says string
	}{
		{name: "a stand-in", content: amd64, device: "sm_72",
			says: "for x86-64 and sm_72 is arm64, so this build only"},
		{name: "a Jetson's own", content: arm64, device: "sm_72"},
		{name: "a card's usual", content: amd64, device: "t4"},
		{name: "Arm for a card", content: arm64, device: "t4", says: "is for arm64, so it runs only if"},
		{name: "a zip is no wheel", content: zipOf("fast.so", amd64), device: "sm_72", says: "only stands in"},
		{name: "a Jetson's wheel", content: wheelWith("linux_aarch64", arm64), device: "sm_72"},
		{name: "a wheel for both", content: wheelWith("any", amd64, arm64), device: "sm_72"},
		{
			name: "a foreign wheel", content: wheelWith("manylinux2014_x86_64", amd64), device: "sm_72",
			verdict: devices.LoadFails, says: "the wheel is for x86-64 and sm_72 is arm64",
		},
		{
			name: "only its library tells", content: wheelWith("any", amd64), device: "gh200",
			verdict: devices.LoadFails, says: "the wheel is for x86-64",
		},
		{
			name: "only its tag tells", content: wheelWith("win_amd64", cubin), device: "nano",
			verdict: devices.LoadFails, says: "the wheel is for x86-64",
		},
		{
			name: "a wheel for older GPUs", content: wheelWith("linux_x86_64", amd64), device: "a100",
			verdict: devices.LoadFails, says: "TORCH_CUDA_ARCH_LIST=8.0 CUDAARCHS=80 pip install --no-binary fast fast",
		},
	} {
		d := device(c.device)
		d.CUDA = devices.Version{} // The installed toolkit may be newer than a Xavier's.
		l := testenv.Must(readBytes(c.content)).On(d)
		said := l.Reason + strings.Join(l.Fixes, "\n") + strings.Join(l.Notes, "\n")
		saysIt := strings.Contains(said, c.says) && (c.says != "" || said == "")
		if l.Verdict != c.verdict || !saysIt || strings.Contains(said, "-gencode") || len(l.Assumptions) > 0 {
			t.Errorf("%s: %s, %q; want %s, %q", c.name, l.Verdict, said, c.verdict, c.says)
		}
	}
}

func TestLinksInAFolder(t *testing.T) {
	dir := t.TempDir()
	for _, folder := range []string{"build/lib", "elsewhere"} {
		if err := os.MkdirAll(filepath.Join(dir, folder), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	testenv.Write(t, dir, "build/lib/own.cubin", testenv.Read(t, fixture(t, "binaries/zoo-sm53.cubin")))
	testenv.Write(t, dir, "elsewhere/linked.ptx", testenv.Read(t, fixture(t, "binaries/shapes.ptx")))
	testenv.Write(t, dir, "outside.ptx", testenv.Read(t, fixture(t, "binaries/clusters.ptx")))
	for link, target := range map[string]string{
		"build/deps":       "../elsewhere",
		"build/deps-again": filepath.Join(dir, "elsewhere"),
		"build/alias":      "lib",
		"build/lib/self":   "..",
		"elsewhere/back":   "../build",
		"build/up":         "..",
		"build/lost":       "missing",
	} {
		if err := os.Symlink(target, filepath.Join(dir, link)); err != nil {
			t.Skip(err)
		}
	}
	t.Chdir(dir)
	p := testenv.Must(input.Read([]string{"build"}, input.Options{}))
	got := map[string]int{}
	for _, k := range p.Kernels() {
		got[filepath.ToSlash(k.Source)]++
	}
	for _, path := range []string{"build/lib/own.cubin", "build/deps/linked.ptx"} {
		if want := len(read(t, path).Kernels()); got[path] != want || len(got) != 2 {
			t.Errorf("the kernels by file are %v; want %d in %s, and two files", got, want, path)
		}
	}
	warnings := filepath.ToSlash(strings.Join(p.Warnings(), "\n"))
	for _, want := range []string{"build/up: the link leads up", "build/lost: the link leads nowhere"} {
		if !strings.Contains(warnings, want) || strings.Count(warnings, "the link") != 2 {
			t.Errorf("the warnings are %q; want two, with %q", warnings, want)
		}
	}
}
