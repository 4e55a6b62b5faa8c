package compilers

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// A toolchain is a host compiler for one processor.
type toolchain struct {
	name, compiler string
	// target is the flag that makes clang compile for another processor.
	target string
	// binutils is the prefix of the processor's g++, ar and strip. It is empty for x86-64.
	binutils string
}

var toolchains = []toolchain{
	{name: "gcc-x86", compiler: "g++"},
	{name: "clang-x86", compiler: "clang++"},
	{name: "gcc-arm64", compiler: "aarch64-linux-gnu-g++", binutils: "aarch64-linux-gnu-"},
	{name: "clang-arm64", compiler: "clang++", target: "--target=aarch64-linux-gnu", binutils: "aarch64-linux-gnu-"},
}

func (c toolchain) isX86() bool { return c.binutils == "" }

// A workspace is a folder with what all the builds of one toolchain share.
type workspace struct {
	toolchain
	dir string
}

func source(t testing.TB, name string) string {
	return testenv.Path(t, "internal/reading/hostcode/compilers/testdata/"+name)
}

// newWorkspace builds everything but launches.cu, of which it keeps the host code as launches.ii.
func newWorkspace(t testing.TB, c toolchain, nvccFlags ...string) workspace {
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the builds need Linux on x86-64")
	}
	w := workspace{toolchain: c, dir: t.TempDir()}
	include := testenv.Toolkit(t, "include")
	flags := append([]string{"-arch=sm_75", "-ccbin", testenv.Tool(t, c.compiler), "-I", include}, nvccFlags...)
	if c.target != "" {
		flags = append(flags, "-Xcompiler", c.target)
	} else if !c.isX86() {
		// The toolkit's headers serve both processors, and only those for x86-64 are installed.
		flags = append(flags, "-target-dir", filepath.Base(filepath.Dir(include)))
	}
	for _, name := range []string{"launches", "elsewhere"} {
		testenv.Nvcc(t, w.dir, append(flags, "--cuda", source(t, name+".cu"), "-o", name+".ii")...)
	}
	w.compile(t, "elsewhere.ii", "-O2 -fPIC")

	// The runtime is always GCC's work, as NVIDIA's is.
	common := []string{"-O2", "-w", "-fPIC", "-I", include}
	w.tool(t, "g++", append(common, "-c", source(t, "opaque.cpp"), source(t, "main.cpp"))...)
	w.tool(t, "g++", append(common, "-shared", source(t, "runtime.cpp"), "-o", "libruntime.so")...)
	w.tool(t, "g++", append(common, "-c", source(t, "runtime.cpp"))...)
	w.tool(t, "ar", "rc", "libruntime_static.a", "runtime.o")
	return w
}

func (w workspace) path(name string) string { return filepath.Join(w.dir, name) }

func (w workspace) tool(t testing.TB, name string, args ...string) {
	t.Helper()
	testenv.Run(t, w.dir, w.binutils+name, args...)
}

func (w workspace) compile(t testing.TB, file, flags string) {
	t.Helper()
	testenv.Run(t, w.dir, w.compiler, strings.Fields(w.target+" -w -c "+flags+" "+file)...)
}

// A linkage is a way to link the runtime.
type linkage struct {
	name  string
	flags []string
}

// linkages returns the stand-in runtime as a shared and as a static library, and on x86-64 also NVIDIA's static one.
func (w workspace) linkages(t testing.TB) []linkage {
	// NVIDIA's static runtime hides its symbols.
	const hide = "-Wl,--exclude-libs=ALL"
	linkages := []linkage{
		{name: "shared-runtime", flags: []string{w.path("libruntime.so")}},
		{name: "static-runtime", flags: []string{"libruntime_static.a", hide}},
	}
	if w.isX86() {
		archive := filepath.Join(testenv.Toolkit(t, "lib"), "libcudart_static.a")
		linkages = append(linkages, linkage{name: "cudart_static", flags: []string{archive, "-ldl", "-lrt"}})
	}
	return linkages
}

// link makes an executable of launches.o, or with the flag -shared a library, and returns its path.
func (w workspace) link(t testing.TB, name, kind string, with linkage) string {
	t.Helper()
	inputs := []string{"launches.o", "elsewhere.o", "opaque.o"}
	if kind != "-shared" {
		inputs = append(inputs, "main.o")
	}
	w.tool(t, "g++", slices.Concat([]string{kind, "-pthread", "-o", name}, inputs, with.flags)...)
	return w.path(name)
}

// archive returns the path of a static library of the objects with device code.
func (w workspace) archive(t testing.TB) string {
	path := w.path("liblaunches.a")
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
	w.tool(t, "ar", "rc", path, "launches.o", "elsewhere.o")
	return path
}

// stripped returns the path of a copy without symbols and DWARF.
func (w workspace) stripped(t testing.TB, path string) string {
	w.tool(t, "strip", path, "-o", path+"-stripped")
	return path + "-stripped"
}
