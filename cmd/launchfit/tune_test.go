package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestTuneTakesTheCodesBlockFromARecording(t *testing.T) {
	recording := testenv.Path(t, "internal/project/recording/testdata/version1")
	binaries := testenv.Must(filepath.Glob(recording + "/code/*.fatbin")) // They have no host code.
	t.Chdir(t.TempDir())
	outcome := func(args ...string) string {
		t.Helper()
		var tuned struct {
			Configs []struct {
				Kernel  string
				Outcome string `json:"code_block_outcome"`
			}
		}
		out := printed(t, 0, append([]string{"tune", "-d", "h100", "--json"}, args...)...)
		if err := json.Unmarshal([]byte(out), &tuned); err != nil {
			t.Fatal(err)
		}
		for _, c := range tuned.Configs {
			if c.Kernel == "from_linear" {
				return c.Outcome
			}
		}
		return "no pick"
	}
	if got := outcome(binaries...); got != "unknown" {
		t.Errorf("without the recording, the outcome is %q", got)
	}
	for _, inputs := range [][]string{binaries, nil} {
		if got := outcome(append(inputs, "--recording", recording)...); got != "kept" && got != "slower" {
			t.Errorf("with the recording and %d inputs, the outcome is %q", len(inputs), got)
		}
	}
	printed(t, exitUsage, "tune", binaries[0], "--recording", ".")
}

func TestTunesTableSaysWhyAtAnyWidth(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-arch=sm_53", "-O2", "-c", testenv.Path(t, "testdata/kernels/launched.cu"))
	t.Chdir(dir)
	// The host code does not show the block of guarded_open, as if it called the generated launch.
	testenv.Write(t, dir, "launchfit.toml", `
[kernel.hungry_proven]
problem = [65536]
[kernel.typed]
block = [256]
[kernel.guarded_open]
block = { x = [64] }
code_blocks = [[96]]
`)
	for columns, rows := range map[string][]string{
		"80":  {`hungry_proven .* 1024 .* code's fails`, `typed +256 +256 .* kept`},
		"120": {`hungry_proven .* 1024 .* code's fails`, `guarded_open +64 +96 .*`},
		"300": {`hungry_proven .* the code's 1024 fails on sm_53; .*`, `typed .* the rule fixes the block`},
	} {
		t.Setenv("COLUMNS", columns)
		table := printed(t, 0, "tune", "launched.o", "-d", "jetson-nano", "-d", "jetson-tx1")
		for _, row := range rows {
			if !regexp.MustCompile("(?m)^" + row + "$").MatchString(table) {
				t.Errorf("at %s columns, no row matches %q:\n%s", columns, row, table)
			}
		}
		if n := strings.Count(table, "\ntyped: "); n != 1 {
			t.Errorf("the reason against resizing typed is given %d times:\n%s", n, table)
		}
	}
}
