package image

import (
	"bytes"
	"debug/elf"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
)

// forms are the ways to build a file. A prefix names the only compilers that one applies to.
var forms = []string{
	"-c -O0 -fPIC",
	"-c -O2 -fPIC -ffunction-sections",
	"-c -O2 -fno-pic",
	"clang: -c -O2 -fno-pic -mcmodel=large",
	"-O2 -fPIC -shared",
	"-O2 -fPIE -pie",
	"-O2 -fno-pic -no-pie",
	"clang: -O1 -fno-pic -no-pie -mcmodel=large",
	"x86: -O2 -fPIC -shared -mcmodel=large",
	"x86: -O2 -fPIC -shared -fno-plt",
	"x86: -O2 -fPIE -pie -fcf-protection -Wl,-z,ibtplt,-z,now,-z,pack-relative-relocs",
	"gcc-arm64: -c -O2 -fpic",
	"arm64: -O2 -fPIE -pie -mcmodel=tiny",
	"arm64: -O2 -fno-pic -no-pie -mbranch-protection=standard -Wl,-z,force-bti",
}

func TestEveryFormOfFile(t *testing.T) {
	eachBuild(t, forms, func(t *testing.T, c compiler, flags, path string) {
		m := open(t, path)
		isObject := strings.HasPrefix(flags, "-c ")
		isExecutable := !isObject && !strings.Contains(flags, "-shared")
		if m.IsObject != isObject || m.IsExecutable != isExecutable {
			t.Errorf("IsObject is %v and IsExecutable %v", m.IsObject, m.IsExecutable)
		}
		checkFunctions(t, m)
		// The large code model calls through registers, so that a call takes the address.
		checkReferences(t, m, !strings.Contains(flags, "large"))
		checkData(t, m)
		if !isObject {
			testenv.Run(t, "", c.binutils+"strip", path)
			checkStripped(t, m, open(t, path))
		}
	})
}

func checkFunctions(t *testing.T, m *Image) {
	for name, want := range map[string]bool{"only_called": false, "calls": !m.IsExecutable, "main": true} {
		address := addressOf(t, m, name)
		f := m.FunctionAt(address + 1)
		if f == nil || f.Start != address || f.Exported != want || len(m.Code(f)) != int(f.End-f.Start) {
			t.Errorf("%s is %+v; want it at %#x with Exported %v", name, f, address, want)
		}
	}
	if name, isImport := m.NameOf(addressOf(t, m, "notify")); name != "notify" || !isImport {
		t.Errorf("the import notify is %q, %v", name, isImport)
	}
	if got := m.InitializerFunctions(); !slices.Contains(got, addressOf(t, m, "initializer")) {
		t.Errorf("the initializers are %#x", got)
	}
}

func checkReferences(t *testing.T, m *Image, callsAreDirect bool) {
	for target, want := range map[string][]string{
		"only_called":   {"call in calls"},
		"jumped_to":     {"call in jumps"},
		"taken":         {"address in takes"},
		"taken_in_loop": {"address in takes_in_loop"},
		"in_variable":   {"address in data"},
		"in_table":      {"address in data"},
		"initializer":   {"address in data"},
		"notify":        {"address in takes_import", "call in calls_import"},
		"calls":         nil,
	} {
		var got []string
		for _, r := range m.References(addressOf(t, m, target)) {
			if !callsAreDirect && r.From != nil && nameOfSymbol(r.From.Name) == target {
				continue // In the large code model, a function finds the GOT from its own address.
			}
			description := "address in "
			if r.IsCall {
				description = "call in "
			}
			if r.From == nil {
				got = append(got, description+"data")
			} else {
				got = append(got, description+nameOfSymbol(r.From.Name))
			}
		}
		normalised := func(list []string) []string {
			for i := range list {
				if !callsAreDirect {
					_, list[i], _ = strings.Cut(list[i], " in ")
				}
			}
			slices.Sort(list)
			return slices.Compact(list)
		}
		if got, want := normalised(got), normalised(want); !slices.Equal(got, want) {
			t.Errorf("the references to %s are %q, want %q", target, got, want)
		}
	}
}

// afterTag returns the address of the field that follows a table's tag.
func afterTag(t *testing.T, m *Image, tag string) uint64 {
	for _, s := range m.sections {
		if i := bytes.Index(s.read(s.start, s.end-s.start), []byte(tag)); i >= 0 {
			return s.start + uint64(i) + 8
		}
	}
	t.Fatalf("there is no table %s", tag)
	return 0
}

func checkData(t *testing.T, m *Image) {
	if value, ok := m.Constant(afterTag(t, m, "@fixed")+1, 2); !ok || value != 0x6677 {
		t.Errorf("read-only data gives %#x, %v", value, ok)
	}
	if value, ok := m.Constant(afterTag(t, m, "@reloc"), 8); !ok || value != addressOf(t, m, "in_table") {
		t.Errorf("relocated data gives %#x, %v", value, ok)
	}
	if value, ok := m.Constant(afterTag(t, m, "@mut"), 8); ok {
		t.Errorf("a variable gives the constant %d", value)
	}

	found := m.StringsWithPrefix("_Z6")
	users := m.Users(found)[m.FunctionAt(addressOf(t, m, "names_kernel"))]
	if len(found) != 1 || len(users) != 1 || found[users[0]] != "_Z6kernelv" {
		t.Errorf("the strings are %v, of which names_kernel uses %v", found, users)
	}
}

// checkStripped compares a stripped file with the same file before it was stripped.
func checkStripped(t *testing.T, whole, stripped *Image) {
	for _, name := range []string{"only_called", "jumped_to", "taken", "in_variable"} {
		want := whole.FunctionAt(addressOf(t, whole, name))
		got := stripped.FunctionAt(want.Start)
		if got == nil || *got != (Function{Start: want.Start, End: want.End}) {
			t.Fatalf("stripped, %+v is %+v", want, got)
		}
		if got, want := stripped.References(want.Start), whole.References(want.Start); len(got) != len(want) {
			t.Errorf("stripped, %s has the references %v, want %v", name, got, want)
		}
	}
}

func TestTailOfAString(t *testing.T) {
	eachBuild(t, []string{"gcc-x86: -O2 -fPIE -pie"}, func(t *testing.T, _ compiler, _, path string) {
		got := slices.Sorted(maps.Values(open(t, path).StringsWithPrefix("_Z")))
		if want := []string{"_Z4tailv", "_Z6kernelv"}; !slices.Equal(got, want) {
			t.Errorf("the strings are %q, want %q", got, want)
		}
	})
}

func TestVeneers(t *testing.T) {
	// The linker needs a veneer for a call of more than 128 MB, and another kind for one of more than 4 GB.
	for _, address := range []string{"0x40000000", "0x400000000"} {
		dir := t.TempDir()
		testenv.Write(t, dir, "far.s", `
			.globl _start; .type _start, %function; _start: bl far; ret; .size _start, 8
			.section .far, "ax"; .globl far; .type far, %function; far: ret; .size far, 4`+"\n")
		testenv.Run(t, dir, "aarch64-linux-gnu-g++", "-nostdlib", "-static", "far.s", "-o", "far",
			"-Wl,--section-start=.far="+address)
		m := open(t, dir+"/far")
		got := m.References(addressOf(t, m, "far"))
		if len(got) != 1 || !got[0].IsCall || got[0].Address != addressOf(t, m, "_start") {
			t.Errorf("at %s, the references are %+v, want the call in _start", address, got)
		}
	}
}

func TestPlace(t *testing.T) {
	lines := strings.Split(string(testenv.Read(t, "testdata/program.cpp")), "\n")
	place := func(function, marker string) string {
		index := slices.IndexFunc(lines, func(line string) bool { return strings.HasSuffix(line, marker) })
		return function + " program.cpp:" + strconv.Itoa(index+1)
	}
	flagSets := []string{
		"-c -O0 -gdwarf-5",
		"-c -O2 -gdwarf-4",
		"-c -O2 -gdwarf-5 -gz -ffunction-sections",
		"-O2 -gdwarf-5 -fPIC -shared -gz",
		"-O2 -gdwarf-4 -Wl,--compress-debug-sections=zlib-gnu",
		"-O2 -gdwarf-5 -ffunction-sections -Wl,--gc-sections,--compress-debug-sections=zstd",
		"-O2 -g0",
	}
	eachBuild(t, flagSets, func(t *testing.T, _ compiler, flags, path string) {
		want := []string{place("outer::inlined", "PLACE inlined"), place("outer::host<3>", "PLACE host")}
		if strings.Contains(flags, "-g0") {
			want = []string{"outer::host<3> :0", "outer::host<3> :0"}
		}
		m := open(t, path)
		var got []string
		for _, r := range m.References(addressOf(t, m, "launch")) {
			function, file, line := m.Place(r.Address)
			file = strings.TrimPrefix(file, testenv.Path(t, "internal/reading/hostcode/internal/image/testdata")+"/")
			got = append(got, function+" "+file+":"+strconv.Itoa(line))
		}
		if !slices.Equal(got, want) {
			t.Errorf("the places are %q, want %q", got, want)
		}
	})
}

func TestRefusals(t *testing.T) {
	object := testenv.Read(t, compilers[0].build(t, t.TempDir(), "program.cpp", "-c"))

	other := bytes.Clone(object)
	const machineOffset = 18
	le.PutUint16(other[machineOffset:], uint16(elf.EM_PPC64))
	if _, err := Open(blob.Of("a.o", other)); !errors.Is(err, ErrProcessor) {
		t.Errorf("another processor gives %v", err)
	}

	_, err := Open(blob.Of("a.o", object[:len(object)-1]))
	if err == nil || !strings.Contains(err.Error(), "truncated") {
		t.Errorf("a truncated file gives %v", err)
	}
}
