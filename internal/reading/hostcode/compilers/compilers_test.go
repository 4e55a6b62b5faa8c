package compilers

import (
	"flag"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy/input"
)

var allBuilds = flag.Bool("all", false, "build at every optimisation level with every code model")

// flagSets returns the host compiler's flags for each build.
func flagSets(c toolchain) []string {
	// Ubuntu's compilers have these by default.
	hardening := " -fstack-protector-strong -mbranch-protection=standard"
	if c.isX86() {
		hardening = " -fstack-protector-strong -fstack-clash-protection -fcf-protection"
	}
	if !*allBuilds {
		return []string{"-O0 -fPIC", "-O1 -fno-pic", "-O2 -fPIE" + hardening, "-O3 -fPIC"}
	}
	var sets []string
	for _, level := range []string{"-O0", "-O1", "-O2", "-O3", "-Os"} {
		sets = append(sets, level+" -fPIC", level+" -fno-pic", level+" -fPIE"+hardening)
	}
	return sets
}

// reference returns what the program launches, which does not depend on how it is built.
func reference(t *testing.T, w workspace) launches {
	w.compile(t, "launches.ii", "-O0 -fPIE")
	logged := run(t, w.link(t, "reference", "-pie", w.linkages(t)[0]))

	// A case that the program never reaches would test nothing.
	for _, file := range testenv.Must(filepath.Glob(source(t, "*.cuh"))) {
		for line := range strings.Lines(string(testenv.Read(t, file))) {
			if arguments, ok := strings.CutPrefix(strings.TrimSpace(line), "KERNEL("); ok {
				name := strings.NewReplacer(", ", "::", ")", "").Replace(arguments)
				if len(logged[name]) == 0 {
					t.Fatalf("the program never launches %s", name)
				}
			}
		}
	}
	return logged
}

func TestEveryCompiler(t *testing.T) {
	first := newWorkspace(t, toolchains[0])
	logged := reference(t, first)
	for _, c := range toolchains {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			w := first
			if c != first.toolchain {
				w = newWorkspace(t, c)
			}
			for _, flags := range flagSets(c) {
				t.Run(nameOfBuild(flags), func(t *testing.T) { testBuild(t, w, flags, logged) })
			}
		})
	}
}

// From CUDA 13 on, a stub launches a handle that it has asked for, and CUDA 12.9 does so without a macro. With a
// default stream per thread, the runtime's functions have other names.
func TestHandlesAndStreamPerThread(t *testing.T) {
	w := newWorkspace(t, toolchains[0], "--default-stream=per-thread", "-Xcompiler=-U__NV_LEGACY_LAUNCH")
	logged := reference(t, w)
	for _, flags := range []string{"-O0 -fPIE", "-O2 -fPIE"} {
		t.Run(nameOfBuild(flags), func(t *testing.T) { testBuild(t, w, flags, logged) })
	}
}

func nameOfBuild(flags string) string { return strings.Join(strings.Fields(flags)[:2], "") }

// testBuild compiles launches.cu once, and reads it in each form of file.
func testBuild(t *testing.T, w workspace, flags string, logged launches) {
	w.compile(t, "launches.ii", flags+" -g")
	check := func(name string, paths ...string) {
		t.Run(name, func(t *testing.T) {
			sites := find(t, paths...)
			compare(t, sites, logged)
			if !strings.HasSuffix(name, "stripped") {
				checkPlaces(t, sites)
			}
		})
	}
	check("objects", w.path("launches.o"), w.path("elsewhere.o"))
	check("archive", w.archive(t))

	kinds := []string{"-pie"}
	if strings.Contains(flags, "-fno-pic") {
		kinds = []string{"-no-pie"}
	} else if strings.Contains(flags, "-fPIC") {
		kinds = append(kinds, "-shared")
	}
	for _, kind := range kinds {
		for _, with := range w.linkages(t) {
			name := with.name + kind
			path := w.link(t, name, kind, with)
			canRun := w.isX86() && kind != "-shared" && with.name != "cudart_static"
			if canRun && !reflect.DeepEqual(run(t, path), logged) {
				t.Errorf("%s launches other things than the reference build", name)
			}
			check(name, path)
			check(name+"-stripped", w.stripped(t, path))
		}
	}
}

// find reads files the way that the commands do.
func find(t *testing.T, paths ...string) []code.Site {
	t.Helper()
	program, err := input.Read(paths, input.Options{FindLaunches: true, FiguresOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	found := program.HostLaunches()
	if len(found.Unread) > 0 {
		t.Fatalf("launches were not read: %+v", found.Unread)
	}
	return found.Sites
}

// checkPlaces looks at a few sites that no compiler merges with another.
func checkPlaces(t *testing.T, sites []code.Site) {
	t.Helper()
	for _, want := range []struct{ function, file string }{
		{function: "literal", file: "constants.cuh"},
		{function: "from_caller", file: "constants.cuh"},
		{function: "on_cold_path", file: "constants.cuh"},
		{function: "correlated_axes", file: "choices.cuh"},
		{function: "plain_api", file: "api.cuh"},
		{function: "template_api", file: "api.cuh"},
		{function: "extended", file: "api.cuh"},
	} {
		kernel := "exact::" + want.function
		file := source(t, want.file)
		lines := strings.Split(string(testenv.Read(t, file)), "\n")
		line := 1 + slices.IndexFunc(lines, func(line string) bool { return strings.Contains(line, kernel) })
		for _, site := range sites {
			isRight := site.Function == want.function && site.File == file && site.Line == line
			if symbol.NameOf(site.Symbol) == kernel && !isRight {
				t.Errorf("%s: misplaced: in %s at %s:%d, want %s:%d",
					kernel, site.Function, filepath.Base(site.File), site.Line, want.file, line)
			}
		}
	}
}
