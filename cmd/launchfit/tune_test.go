package main

import (
	"encoding/json"
	"path/filepath"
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
