package compiler

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
)

// hungryPTX returns a kernel that keeps 64 values alive at once, with some directives.
func hungryPTX(directives string) []byte {
	var loads, stores strings.Builder
	for i := range 64 {
		fmt.Fprintf(&loads, "ld.volatile.global.f32 %%f%d, [%%p+%d];\n", i, 4*i)
		fmt.Fprintf(&stores, "st.volatile.global.f32 [%%p+%d], %%f%d;\n", 4*i, 63-i)
	}
	return fmt.Appendf(nil, ".version 6.5\n.target sm_50\n.address_size 64\n.visible .entry k(.param .u64 p) %s {\n"+
		".reg .f32 %%f<64>;\n.reg .u64 %%p;\nld.param.u64 %%p, [p];\n%s%sret;\n}\n", directives, &loads, &stores)
}

// expectCaps shows that a cap of 48 both lowers and raises what the code asks for.
func expectCaps(t *testing.T, c Compiler, target devices.Target) {
	t.Helper()
	for _, directives := range []string{"", ".maxnreg 32", ".maxntid 256, 1, 1", ".maxntid 256, 1, 1 .minnctapersm 8"} {
		output, err := c.Compile(t.Context(), Job{Source: hungryPTX(directives), Target: target, MaxRegisters: 48})
		if err != nil {
			t.Fatal(err)
		}
		if registers := onlyKernel(t, output).Registers.Min; registers != 48 {
			t.Errorf("%q gives %d registers", directives, registers)
		}
		if output.Spills != nil && output.Spills["k"].Stores == 0 {
			t.Errorf("%q gives the spills %v", directives, output.Spills)
		}
	}
	_, err := c.Compile(t.Context(), Job{Source: append(hungryPTX(""), "nonsense"...), Target: target})
	if _, isRefused := errors.AsType[*Refusal](err); !isRefused {
		t.Errorf("nonsense gives %v", err)
	}
}

func TestPtxasCapsRegisters(t *testing.T) {
	testenv.Tool(t, "ptxas")
	t.Setenv("LAUNCHFIT_CACHE", t.TempDir())
	expectCaps(t, testenv.Must(ForPTX(t.Context())), sm80)
}

func TestTheDriverCapsRegistersOnAGPU(t *testing.T) {
	d, err := findDriver()
	testenv.NeedGPU(t, err)
	report := testenv.Must(testenv.Must(cuda.Number(0)).Report())
	expectCaps(t, d, devices.Target{CC: report.CC})
}

func TestTheDriversErrors(t *testing.T) {
	for _, c := range []struct {
		status    cuda.Status
		log, want string
	}{
		{status: cuda.ErrInvalidPTX, log: "ptxas application ptx input, line 3; error   : Odd",
			want: "refuses the code: Odd"},
		{status: cuda.ErrInvalidPTX, log: "ptxas fatal   : Unsupported .version 9.9", want: "is older than the PTX"},
		{status: cuda.ErrUnsupportedPTX, want: "is older than the PTX"},
		{status: cuda.ErrInvalidValue, want: "cannot compile for sm_80"},
	} {
		d := &driver{compile: func([]byte, devices.Target, int) ([]byte, string, error) { return nil, c.log, c.status }}
		if _, err := d.Compile(t.Context(), Job{Target: sm80}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the error is %v, want %q", err, c.want)
		}
	}
}

func TestABadCacheOnlyCostsTime(t *testing.T) {
	testenv.Tool(t, "ptxas")
	dir := t.TempDir()
	t.Setenv("LAUNCHFIT_CACHE", dir)
	fromCache := func() bool {
		output, err := testenv.Must(ForPTX(t.Context())).Compile(t.Context(), Job{Source: hungryPTX(""), Target: sm80})
		if err != nil || len(output.Cubin) == 0 {
			t.Errorf("the error is %v", err)
			return false
		}
		return output.FromCache
	}
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() { fromCache() })
	}
	writers.Wait()
	if !fromCache() {
		t.Error("concurrent writers left no entry")
	}
	for _, path := range testenv.Must(filepath.Glob(dir + "/*/*")) {
		if err := os.Truncate(path, 40); err != nil {
			t.Fatal(err)
		}
	}
	if fromCache() || !fromCache() {
		t.Error("damaged entries were used, or were not replaced")
	}
	t.Setenv("LAUNCHFIT_CACHE", testenv.Write(t, dir, "file", ""))
	for range 2 {
		if fromCache() {
			t.Error("a file serves as the cache's folder")
		}
	}
}
