// Package testenv finds the tools and files that tests use.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Required reports whether a missing tool fails a test instead of skipping it. CI sets the variable.
func Required() bool { return os.Getenv("LAUNCHFIT_REQUIRE_TOOLS") != "" }

// Tool returns the path of a program, or skips the test.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		if Required() {
			t.Fatal(err)
		}
		t.Skipf("%s is not installed", name)
	}
	return path
}

// Run runs a tool in dir, and returns what it printed to both streams.
func Run(t testing.TB, dir, tool string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Tool(t, tool), args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

// Nvcc is Run for nvcc, with the flags that every test needs.
func Nvcc(t testing.TB, dir string, args ...string) string {
	t.Helper()
	return Run(t, dir, "nvcc", append([]string{"-Wno-deprecated-gpu-targets", "-L", Toolkit(t, "lib")}, args...)...)
}

// Toolkit returns the "include" or "lib" folder of the toolkit that nvcc belongs to.
func Toolkit(t testing.TB, folder string) string {
	t.Helper()
	nvcc, err := filepath.EvalSymlinks(Tool(t, "nvcc"))
	if err != nil {
		t.Fatal(err)
	}
	prefix := filepath.Dir(filepath.Dir(nvcc))
	if found, _ := filepath.Glob(filepath.Join(prefix, "targets", "*", folder)); len(found) > 0 {
		return found[0]
	}
	return filepath.Join(prefix, folder)
}

// Path returns the absolute form of a slash-separated path from the module's root.
func Path(t testing.TB, path string) string {
	t.Helper()
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return filepath.Join(dir, filepath.FromSlash(path))
		}
	}
	t.Fatal("the test does not run inside the module")
	return ""
}

// Sample returns the path of one of the third-party samples, which are kept beside the
// repository and not in it. Without them it skips the test.
func Sample(t testing.TB, name string) string {
	t.Helper()
	path := Path(t, "../shared/samples/"+name)
	if _, err := os.Stat(path); err != nil {
		t.Skip("the third-party samples are not present")
	}
	return path
}

// Read returns a file's content.
func Read(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Write puts a file, and its folders, into dir and returns its path.
func Write[T string | []byte](t testing.TB, dir, name string, content T) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// Must returns value, and panics if there is an error. It keeps a test's set-up short.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
