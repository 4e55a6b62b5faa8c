//go:build linux

package installtest

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// A user runs one copy of launchfit in a folder, with a home of their own and no Go on the PATH.
type user struct {
	program, dir string
	environment  []string
}

// expect runs launchfit, and checks its exit status and a part of what it prints.
func (u user) expect(t *testing.T, status int, text string, args ...string) {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), u.program, args...)
	cmd.Dir = u.dir
	cmd.Env = append([]string{"HOME=" + t.TempDir()}, u.environment...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || !strings.Contains(string(output), text) {
		t.Errorf("%s: %v, want status %d and %q in\n%s", cmd, err, status, text, output)
	}
}

func TestInstalledOutsideTheCheckout(t *testing.T) {
	clone := publish(t)
	installed := install(t, clone)
	archive := layOutArchive(t, clone, installed)
	if err := os.RemoveAll(clone); err != nil {
		t.Fatal(err)
	}
	users := []user{{program: installed, dir: t.TempDir()}, {program: "./launchfit", dir: archive}}

	t.Run("check", func(t *testing.T) {
		example := filepath.Join(archive, "examples/nano/filters.o")
		for _, u := range users {
			u.expect(t, 0, "launchfit "+tag, "version")
			u.expect(t, 1, "median fails on Jetson Nano", "check", example, "-d", "jetson-nano")
		}
	})
	t.Run("record", func(t *testing.T) {
		dir := buildDriverAndProgram(t)
		record := []string{"record", "--", filepath.Join(dir, "program"), filepath.Join(dir, "basic.ptx")}
		for _, u := range users {
			u.expect(t, 2, "recording needs a C compiler", record...)
			u.environment = []string{"PATH=" + folderOfTools(t, "cc", "as", "ld"), "LD_LIBRARY_PATH=" + dir}
			u.expect(t, 0, "6 launches of 1 kernel on Stand-in GPU", record...)
			u.expect(t, 0, "3 launches: 0 failing", "check", "launchfit-recording", "-d", "h100")
		}
	})
}

// buildDriverAndProgram returns a folder with the stand-in driver of package endtoend, and a program that runs on it.
func buildDriverAndProgram(t *testing.T) string {
	dir := t.TempDir()
	programs := testenv.Path(t, "testdata/record")
	driver := testenv.Path(t, "internal/endtoend/testdata/driver")
	compile := []string{"-std=c++17", "-U_FORTIFY_SOURCE", "-isystem", testenv.Toolkit(t, "include"), "-I", programs}

	// As one file, the sources read their headers only once.
	library := []string{"-shared", "-fPIC", "-DCUDA_12_9", "-o", "libcuda.so.1", "-x", "c++", os.DevNull}
	for _, source := range testenv.Must(filepath.Glob(filepath.Join(driver, "*.cpp"))) {
		library = append(library, "-include", source)
	}
	link := "-Wl,-Bsymbolic,-soname,libcuda.so.1,--version-script=" + filepath.Join(driver, "cuda-12.9.map")
	testenv.Run(t, dir, "g++", slices.Concat(compile, library, []string{link, "-ldl", "-pthread"})...)
	program := []string{"-o", "program", filepath.Join(programs, "driver.cpp"), "libcuda.so.1"}
	testenv.Run(t, dir, "g++", slices.Concat(compile, program)...)
	testenv.Nvcc(t, dir, "-x", "cu", "-ptx", "-arch=sm_53", "-o", "basic.ptx", filepath.Join(programs, "basic.cuh"))
	return dir
}

// folderOfTools returns a folder with links to some programs.
func folderOfTools(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.Symlink(testenv.Tool(t, name), filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
