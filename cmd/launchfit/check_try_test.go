package main

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestTryFixes(t *testing.T) {
	dir := t.TempDir()
	source := testenv.Path(t, "internal/analysis/tryfix/testdata/kernels.cu")
	log := testenv.Nvcc(t, dir, "-arch=sm_53", "-DWORK=moments", "--resource-usage", "-c", source)
	object := testenv.Read(t, dir+"/kernels.o")
	launches := testenv.Write(t, dir, "launches.csv", "kernel,block_x\nkernel,1024\nkernel,64\n")

	for _, c := range []struct {
		input       []byte
		result, fix string
	}{
		{input: object, result: "works", fix: "for sm_53 then gives 32 registers, with "},
		{input: []byte(log), result: "not-tried", fix: "not tried, since there is no PTX to compile; a log has none"},
	} {
		var out, notes bytes.Buffer
		args := []string{"check", "-", "-d", "sm_53", "--launches", launches, "--try-fixes", "--json"}
		if status := run(args, bytes.NewReader(c.input), &out, &notes); status != exitFails {
			t.Fatalf("exit status %d\n%s", status, &notes)
		}
		var report struct {
			Launches []struct {
				Fixes    []string
				TriedFix *triedFixJSON `json:"tried_fix"`
			}
		}
		if err := json.Unmarshal(out.Bytes(), &report); err != nil {
			t.Fatal(err)
		}
		failing, passing := report.Launches[0], report.Launches[1]
		if string(failing.TriedFix.Result) != c.result || !strings.Contains(failing.Fixes[0], c.fix) {
			t.Errorf("want %s and %q in\n%s", c.result, c.fix, &out)
		}
		if hasSpills := failing.TriedFix.SpillStores != nil; hasSpills != (c.result == "works") ||
			passing.TriedFix != nil {
			t.Errorf("got\n%s", &out)
		}
	}
}
