package compilers

import (
	"bytes"
	"debug/elf"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode"
)

// smallFiles returns small.cpp for both processors, as objects and as stripped libraries with their own runtime.
func smallFiles(t testing.TB) [][]byte {
	const library = "-O2 -DWITH_RUNTIME -shared -nostdlib -s -Wl,-z,max-page-size=16,-z,noseparate-code"
	var files [][]byte
	for _, c := range []toolchain{toolchains[0], toolchains[2]} {
		w := workspace{toolchain: c, dir: t.TempDir()}
		for _, flags := range []string{"-O0 -c", "-O2 -g1 -c", library} {
			w.tool(t, "g++", append(strings.Fields(flags), "-fPIC", source(t, "small.cpp"), "-o", "small")...)
			files = append(files, testenv.Read(t, w.path("small")))
		}
	}
	return files
}

// findInAnything fails unless Find gives an error or well-formed sites.
func findInAnything(t *testing.T, file []byte) []code.Site {
	sites, err := hostcode.Find(blob.Of("file", file))
	if err != nil && len(sites) > 0 {
		t.Fatalf("there are both sites and the error %v", err)
	}
	for _, site := range sites {
		for _, number := range launchOf(site).numbers() {
			if number < code.AtRunTime {
				t.Fatalf("%+v has a negative number", site)
			}
		}
	}
	return sites
}

func FuzzFind(f *testing.F) {
	for _, file := range smallFiles(f) {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file []byte) { findInAnything(t, file) })
}

// The fuzzer's changes seldom fall on instructions, so this test changes nothing else.
func TestDamagedInstructions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i, file := range smallFiles(t) {
		if len(findInAnything(t, file)) == 0 {
			t.Errorf("file %d has no site even when it is whole", i)
		}
		text := testenv.Must(elf.NewFile(bytes.NewReader(file))).Section(".text")
		for range 300 {
			damaged := bytes.Clone(file)
			for range 1 + random.IntN(16) {
				damaged[text.Offset+random.Uint64N(text.Size)] = byte(random.Uint32())
			}
			findInAnything(t, damaged)
		}
	}
}
