package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// printed runs launchfit, and returns its standard output.
func printed(t *testing.T, wantStatus int, args ...string) string {
	t.Helper()
	var out, notes bytes.Buffer
	if status := run(args, nil, &out, &notes); status != wantStatus {
		t.Fatalf("%s: exit status %d, want %d\n%s%s", args, status, wantStatus, &out, &notes)
	}
	return out.String()
}

var remarks = regexp.MustCompile(`  # .*`)

func TestInitWritesTheLaunchesOfABinary(t *testing.T) {
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-arch=sm_53", "-O2", "-c", testenv.Path(t, "testdata/kernels/launched.cu"))
	t.Chdir(dir)
	config := printed(t, 0, "init", "launched.o", "-d", "jetson-nano")

	const anyX = "block = { x = { min = 1 } }\n"
	tables := remarks.ReplaceAllString(config, "") + "\n"
	for _, want := range []string{
		"[kernel.two_blocks_256]\nmatch = \"two_blocks\"\nblock = [256]\n",
		"[kernel.two_blocks_32x4]\nmatch = \"two_blocks\"\nblock = [32, 4]\n",
		"[kernel.sized_64]\nmatch = \"sized<64>\"\nblock = [64]\n",
		"[kernel.typed]\nblock = [256]\n",
		"[kernel.overloaded_int]\nmatch = \"overloaded(int*)\"\nblock = [64]\n",
		"[kernel.guarded]\n" + anyX + "code_blocks = [\n  [128], [256],\n]\n",
		"[kernel.guarded_open]\n" + anyX,
		"[kernel.image]\nblock = { x = { min = 1 }, y = { min = 1 } }\ncode_blocks = [[16, 16]]\n",
		"[kernel.unguarded]\n" + anyX + "require = [\"192 % block_x == 0\"]\ncode_blocks = [[192]]\n",
		"[kernel.unguarded_constant]\nproblem = [9600]\ncode_blocks = [[96]]\n",
		"[kernel.rows]\nproblem = [480]\ntile = [1]\ncode_blocks = [[128]]\n",
		"[kernel.within_proof]\n" + anyX + "require = [\"block_x >= 64\"]\ncode_blocks = [[128]]\n",
		"[kernel.outside_proof]\nblock = [32]\n",
		"[kernel.constant_smem]\nblock = [256]\ndynamic_smem = 1024\n",
		"[kernel.open_smem]\nblock = [256]\n# dynamic_smem = \"\"\n",
		"# [kernel.perhaps_within_proof]\n# block = []\n",
		"# [kernel.unguarded_open]\n# block = []\n",
		"# [kernel.partly_open]\n# block = []\n",
		"# [kernel.never_launched]\n# block = []\n",
	} {
		if !strings.Contains(tables, "\n"+want+"\n") {
			t.Errorf("the config lacks\n%s", want)
		}
	}
	if !strings.Contains(config, "mends that, once the code launches it.\n[kernel.hungry_proven]") {
		t.Errorf("the config does not say that a free rule mends a launch:\n%s", config)
	}

	var tuned struct {
		Configs []struct {
			Kernel, Resizable string
			CodeBlocks        json.RawMessage `json:"code_blocks"`
		}
		Failures []struct{ Kernel string }
	}
	if err := json.Unmarshal([]byte(printed(t, exitFails, "tune", "launched.o", "--json")), &tuned); err != nil {
		t.Fatal(err)
	}
	if got := fmt.Sprint(tuned.Failures); got != "[{hungry} {too_tall}]" {
		t.Errorf("the failures are %s", got)
	}
	var picks []string
	for _, c := range tuned.Configs {
		picks = append(picks, fmt.Sprintf("%s %s %s", c.Kernel, c.Resizable, c.CodeBlocks))
	}
	for _, want := range []string{
		"hungry_proven yes [[1024,1,1]]",
		"guarded yes [[128,1,1],[256,1,1]]",
		"unguarded if-divisible [[192,1,1]]",
		"partly_open no [[null,4,1]]",
		"never_launched no []",
	} {
		if !slices.Contains(picks, want) {
			t.Errorf("%q is not among %q", want, picks)
		}
	}
	table := printed(t, exitFails, "tune", "launched.o")
	if !regexp.MustCompile(`(?s)BLOCK +IN CODE .*\nimage +\S+ +16x16 `).MatchString(table) {
		t.Errorf("the table lacks the code's block:\n%s", table)
	}
}
