package ptxdecl_test

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/internal/reading/ptxdecl"
	"github.com/launchfit/launchfit/occupancy"
)

const head = ".version 8.0\n.target sm_90\n.address_size 64\n"

func declared(text string) []*occupancy.Kernel {
	return ptxdecl.Image(testenv.Must(ptx.Parse([]byte(text)))).Kernels
}

// compareWithPtxas checks that each kernel's declarations equal those of its cubin. Where mayBeOpen says so,
// a range has only to hold the cubin's number.
func compareWithPtxas(t *testing.T, text string, mayBeOpen func(symbol string) bool) {
	t.Helper()
	dir := t.TempDir()
	testenv.Run(t, dir, "ptxas", "-arch=sm_90", testenv.Write(t, dir, "k.ptx", text), "-o", "k.cubin")
	image := testenv.Must(cubin.Read(blob.Of("k.cubin", testenv.Read(t, filepath.Join(dir, "k.cubin"))), false))
	bySymbol := map[string]*occupancy.Kernel{}
	for _, k := range declared(text) {
		bySymbol[k.Symbol] = k
	}
	if len(bySymbol) != len(image.Kernels) {
		t.Fatalf("read %d kernels, and ptxas %d", len(bySymbol), len(image.Kernels))
	}
	attributes := func(k *occupancy.Kernel) string {
		return fmt.Sprint(k.LaunchBounds, k.RequiredBlock, k.Cluster, k.NeedsCluster, k.MaxCluster, k.ParamSizes)
	}
	for _, want := range image.Kernels {
		got := bySymbol[want.Symbol]
		agree := func(read, compiled occupancy.Range) bool {
			holds := read.Min <= compiled.Min && compiled.Max <= read.Max
			return read == compiled || holds && mayBeOpen(want.Symbol)
		}
		if attributes(got) != attributes(want) {
			t.Errorf("%s: read %s, and ptxas made %s", want.Symbol, attributes(got), attributes(want))
		}
		if !agree(got.StaticSmem, want.StaticSmem) || !agree(got.Barriers, want.Barriers) {
			t.Errorf("%s: read %v bytes and %v barriers, and ptxas made %v and %v",
				want.Symbol, got.StaticSmem, got.Barriers, want.StaticSmem, want.Barriers)
		}
	}
}

func TestDeclarationsEqualPtxas(t *testing.T) {
	text := string(testenv.Read(t, "testdata/forms.ptx"))
	compareWithPtxas(t, text, func(symbol string) bool { return strings.HasPrefix(symbol, "open_") })
}

func TestCompiledKernelsEqualPtxas(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"idioms", "zoo", "clusters"} {
		testenv.Nvcc(t, dir, "-ptx", "-arch=sm_90", testenv.Path(t, "testdata/kernels/"+name+".cu"))
		compareWithPtxas(t, string(testenv.Read(t, filepath.Join(dir, name+".ptx"))), func(string) bool {
			return false
		})
	}
}

// randomLayouts returns kernels with shared variables of many sizes and alignments. The names of those that
// call a function, or leave a variable unused, start with "open_".
func randomLayouts(random *rand.Rand) string {
	declare := func(name string) string {
		return fmt.Sprintf(".shared .align %d .b8 %s[%d];\n", 1<<random.IntN(6), name, 1+random.IntN(40))
	}
	use := func(name string) string { return "st.volatile.shared.u8 [" + name + "], 1;\n" }
	text := declare("outer0") + declare("outer1") + declare("outer2")
	text += ".func callee() {\n" + declare("inner") + use("inner") + use("outer1") + "ret;\n}\n"
	for i := range 60 {
		name, body := fmt.Sprint("k", i), ""
		for _, n := range random.Perm(3) {
			if own := fmt.Sprint("own", n); random.IntN(2) == 0 {
				body = declare(own) + body + use(own)
			}
			if random.IntN(3) == 0 {
				body += use(fmt.Sprint("outer", n))
			}
		}
		switch i % 4 {
		case 0:
			name = "open_" + name
			body += "call callee;\n"
		case 1:
			name = "open_" + name
			body = declare("unused") + body
		}
		text += ".entry " + name + "() {\n" + body + "ret;\n}\n"
	}
	return text
}

func TestSharedMemoryIsLaidOutAsByPtxas(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, dynamic := range []string{
		"", ".extern .shared .align 4 .b8 rest[];\n", ".extern .shared .align 64 .b8 rest[];\n",
	} {
		text := head + dynamic + randomLayouts(random)
		compareWithPtxas(t, text, func(symbol string) bool { return strings.HasPrefix(symbol, "open_") })
	}
}

func TestADebugBuildsSharedMemoryIsBounded(t *testing.T) {
	dir := t.TempDir()
	source := testenv.Write(t, dir, "k.cu", `__shared__ char first[100], second[7], third[64];
__device__ char* pick(int i) { __shared__ double own[3]; return i ? second : (char*)own; }
__global__ void a(char* p) { first[*p] = third[*p]; }
__global__ void b(char* p) { first[*p] = *pick(*p); }
__global__ void c(char* p) { __shared__ short own[5]; third[*p] = own[*p] + *pick(*p); }
__global__ void d(char* p) { *p = second[*p]; }`)
	testenv.Nvcc(t, dir, "-ptx", "-G", "-arch=sm_90", source)
	compareWithPtxas(t, string(testenv.Read(t, filepath.Join(dir, "k.ptx"))), func(string) bool { return true })
}

func TestWhatDoesNotParseStaysOpen(t *testing.T) {
	kernels := declared(head + `
.entry bad_variable() { .shared .b99 s[4]; }
.entry bad_barrier() { bar.sync ?; }
.entry new_type(.param .q7 p) .maxntid 64 { }
.entry sound() { .shared .b8 s[4]; bar.sync 0; }`)
	if k := kernels[0]; k.StaticSmem != code.AnyStaticSmem {
		t.Errorf("%s has %v bytes", k.Symbol, k.StaticSmem)
	}
	if k := kernels[1]; k.Barriers != (occupancy.Range{Max: 16}) {
		t.Errorf("%s has %v barriers", k.Symbol, k.Barriers)
	}
	if k := kernels[2]; k.ParamSizes != nil || k.LaunchBounds != 64 {
		t.Errorf("%s has the parameters %v and the bounds %d", k.Symbol, k.ParamSizes, k.LaunchBounds)
	}
	if k := kernels[3]; k.StaticSmem != occupancy.Exactly(4) || k.Barriers != occupancy.Exactly(1) {
		t.Errorf("%s has %v bytes and %v barriers", k.Symbol, k.StaticSmem, k.Barriers)
	}
}

func TestTooManyCallsLeaveSharedMemoryOpen(t *testing.T) {
	var text strings.Builder
	text.WriteString(head + ".func f0()\n{\n.shared .b8 s[4];\n}\n")
	for i := range 6000 {
		fmt.Fprintf(&text, ".func f%d()\n{\ncall f%d;\n}\n.entry k%[1]d()\n{\ncall f%[1]d;\n}\n", i+1, i)
	}
	kernels := declared(text.String())
	first, last := kernels[0].StaticSmem, kernels[len(kernels)-1].StaticSmem
	if first != occupancy.Exactly(4) || last.Max < code.AnyStaticSmem.Max {
		t.Errorf("the first kernel has %v bytes, and the last %v", first, last)
	}
}
