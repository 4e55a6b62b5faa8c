package image

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
)

// A compiler is a command, with the prefix of the binutils for its target.
type compiler struct{ name, command, binutils string }

var compilers = []compiler{
	{name: "gcc-x86", command: "g++"},
	{name: "clang-x86", command: "clang++"},
	{name: "gcc-arm64", command: "aarch64-linux-gnu-g++", binutils: "aarch64-linux-gnu-"},
	{name: "clang-arm64", command: "clang++ --target=aarch64-linux-gnu", binutils: "aarch64-linux-gnu-"},
}

// build compiles a file of testdata into dir, and returns the output's path.
func (c compiler) build(t testing.TB, dir, source, flags string) string {
	t.Helper()
	output := filepath.Join(dir, strings.TrimSuffix(source, ".cpp"))
	command := append(strings.Fields(c.command), testenv.Must(filepath.Abs("testdata/"+source)), "-o", output)
	command = append(command, strings.Fields(flags)...)
	testenv.Run(t, dir, command[0], command[1:]...)
	return output
}

// eachBuild runs a test on program.cpp, as every compiler builds it with each set of flags.
func eachBuild(t *testing.T, flagSets []string, test func(t *testing.T, c compiler, flags, path string)) {
	for _, c := range compilers {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			runtime := c.build(t, dir, "runtime.cpp", "-shared -fPIC")
			for _, flags := range flagSets {
				only, rest, isRestricted := strings.Cut(flags, ": ")
				if isRestricted && !strings.Contains(c.name, only) {
					continue
				}
				if isRestricted {
					flags = rest
				}
				t.Run(flags, func(t *testing.T) {
					inputs := " " + runtime
					if strings.HasPrefix(flags, "-c ") {
						inputs = ""
					}
					test(t, c, flags, c.build(t, dir, "program.cpp", flags+inputs))
				})
			}
		})
	}
}

func open(t testing.TB, path string) *Image {
	t.Helper()
	m, err := Open(blob.Of(filepath.Base(path), testenv.Read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func addressOf(t *testing.T, m *Image, name string) uint64 {
	t.Helper()
	if address, ok := m.AddressOf(name); ok {
		return address
	}
	// Clang mangles the names of static functions, even within extern "C".
	for _, f := range m.Functions {
		if nameOfSymbol(f.Name) == name {
			return f.Start
		}
	}
	t.Fatalf("there is no symbol %s", name)
	return 0
}
