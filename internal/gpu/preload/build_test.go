//go:build linux

package preload

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"unsafe"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestLibraryCompilesWithoutWarningsForBothProcessors(t *testing.T) {
	for compiler, machine := range map[string]elf.Machine{
		"x86_64-linux-gnu-gcc":  elf.EM_X86_64,
		"aarch64-linux-gnu-gcc": elf.EM_AARCH64,
		"clang":                 elf.EM_NONE,
	} {
		t.Run(compiler, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			strict := []string{testenv.Tool(t, compiler), "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"}
			if err := compileWith(strict, dir); err != nil {
				t.Fatal(err)
			}
			library := testenv.Must(elf.Open(filepath.Join(dir, libraryName)))
			if machine != elf.EM_NONE && library.Machine != machine {
				t.Errorf("the library is for %s", library.Machine)
			}
			// Any other name could hide one of the program's own.
			for _, symbol := range testenv.Must(library.DynamicSymbols()) {
				isExported := symbol.Section != elf.SHN_UNDEF && elf.ST_BIND(symbol.Info) == elf.STB_GLOBAL
				if isExported && symbol.Name != "dlsym" && !strings.HasPrefix(symbol.Name, "cu") {
					t.Errorf("the library exports %s", symbol.Name)
				}
			}
		})
	}
}

func TestLayoutsAgreeWithTheLibrary(t *testing.T) {
	var m message
	var s *shared
	program := "#include <stddef.h>\n#include \"c/protocol.h\"\n"
	for expression, value := range map[string]uintptr{
		"sizeof(struct message)":                unsafe.Sizeof(m),
		"offsetof(struct message, kind)":        unsafe.Offsetof(m.kind),
		"offsetof(struct message, result)":      unsafe.Offsetof(m.result),
		"offsetof(struct message, caller)":      unsafe.Offsetof(m.caller),
		"offsetof(struct message, window)":      unsafe.Offsetof(m.window),
		"offsetof(struct message, ticket)":      unsafe.Offsetof(m.ticket),
		"offsetof(struct message, counter)":     unsafe.Offsetof(m.counter),
		"offsetof(struct message, launch)":      unsafe.Offsetof(m.launch),
		"offsetof(struct launch_key, cluster)":  unsafe.Offsetof(m.launch.Cluster),
		"offsetof(struct launch_key, is_graph)": unsafe.Offsetof(m.launch.IsGraph),
		"offsetof(struct counter, allowed)":     unsafe.Offsetof(s.counters[0].allowed),
		"offsetof(struct shared, window)":       unsafe.Offsetof(s.window),
		"sizeof(struct shared)":                 unsafe.Sizeof(*s),
		"AFTER":                                 kindAfter,
		"RESUME":                                kindResume,
		"PROPERTIES":                            uintptr(Properties),
	} {
		program += fmt.Sprintf("_Static_assert(%s == %d, \"Go differs\");\n", expression, value)
	}
	path := testenv.Write(t, t.TempDir(), "layouts.c", program)
	testenv.Run(t, ".", "cc", "-fsyntax-only", "-I.", path)
}

func TestLibraryIsCompiledOnce(t *testing.T) {
	testenv.Tool(t, "cc")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	first, _, err := Build()
	if err != nil {
		t.Fatal(err)
	}
	killed := testenv.Write(t, filepath.Join(filepath.Dir(first), "launchfit-scratch-1"), "channel.o", "")
	t.Setenv("CC", "no-such-compiler")
	if second, _, err := Build(); err != nil || second != first {
		t.Errorf("%s came after %s: %v", second, first, err)
	}
	if _, err := os.Stat(killed); err == nil {
		t.Error("what a killed build has left stays behind")
	}

	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	if _, _, err := Build(); err == nil || !strings.Contains(err.Error(), "CC names no-such-compiler") {
		t.Errorf("with an empty cache: %v", err)
	}
}

func TestALibraryForAnotherProcessorIsNotKept(t *testing.T) {
	testenv.Tool(t, "cc")
	cross := map[string]string{"amd64": "aarch64-linux-gnu-gcc", "arm64": "x86_64-linux-gnu-gcc"}[runtime.GOARCH]
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("CC", testenv.Tool(t, cross))
	if _, _, err := Build(); err == nil || !strings.Contains(err.Error(), "this machine's processor") {
		t.Errorf("with a cross compiler: %v", err)
	}
	t.Setenv("CC", "")
	if path, _, err := Build(); err != nil || !isForThisMachine(path) {
		t.Errorf("after it: %s, %v", path, err)
	}
}

func TestACacheThatLDPreloadCannotNameIsNotUsed(t *testing.T) {
	testenv.Tool(t, "cc")
	t.Setenv("XDG_CACHE_HOME", filepath.Join(t.TempDir(), "my cache"))
	path, cleanup, err := Build()
	if err != nil || strings.Contains(path, " ") {
		t.Fatalf("%q, %v", path, err)
	}
	cleanup()
	if _, err := os.Stat(filepath.Dir(path)); err == nil {
		t.Errorf("%s stays behind", path)
	}
}

func TestEnvironmentKeepsTheProgramsOwnLibraries(t *testing.T) {
	listener := testenv.Must(Listen(Launches))
	defer listener.Close()
	environ := strings.Join(listener.Environment([]string{"LD_PRELOAD=/lib/theirs.so"}, "/ours.so"), "\n")
	if !strings.Contains(environ, "\nLD_PRELOAD=/ours.so:/lib/theirs.so\n") {
		t.Error(environ)
	}
}
