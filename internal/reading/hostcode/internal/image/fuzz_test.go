package image

import (
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/blob"
)

func FuzzImage(f *testing.F) {
	const small = " -nostdlib -shared -fPIC -Wl,-z,max-page-size=16,-z,noseparate-code"
	for _, c := range compilers {
		for _, flags := range []string{"-c -O2 -gdwarf-5", "-O2 -gdwarf-4" + small} {
			f.Add(testenv.Read(f, c.build(f, f.TempDir(), "program.cpp", flags)))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Open(blob.Of("fuzzed", data))
		if err != nil {
			return
		}
		m.Users(m.StringsWithPrefix("_Z"))
		m.InitializerFunctions()
		end := uint64(0)
		for i := range m.Functions {
			function := &m.Functions[i]
			if function.Start < end || function.End <= function.Start {
				t.Fatalf("%+v is empty or begins before %#x", function, end)
			}
			end = function.End
			if size := len(m.Code(function)); uint64(size) != function.End-function.Start {
				t.Fatalf("%+v has %d bytes of code", function, size)
			}
			m.NameOf(m.Target(function.Start))
			m.References(function.Start)
			m.Place(function.End - 1)
		}
	})
}
