package starter_test

import (
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/output/starter"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

func TestARecordingGivesRulesForWhatItLaunched(t *testing.T) {
	launch := func(threads, blocks int64) *recording.Launch {
		config := recording.Config{Block: occupancy.Dim3{threads, 1, 1}, Grid: occupancy.Dim3{blocks, 1, 1}}
		return &recording.Launch{Config: config, Count: 1}
	}
	r := &recording.Recording{Kernels: []*recording.Kernel{
		{Symbol: "blur", Launches: []*recording.Launch{launch(64, 10), launch(128, 3), launch(128, 4)}},
		{Symbol: "gemm", Library: "libcublas", Launches: []*recording.Launch{launch(256, 1)}},
	}}
	var keys []string
	text := string(starter.FromRecording(programOf("blur", "gemm", "unused"), r, h100, []string{"h100"}).Text())
	_, rules, _ := strings.Cut(text, "devices = [\"h100\"]")
	for line := range strings.Lines(rules) {
		if key, _, _ := strings.Cut(line, "#"); strings.TrimSpace(key) != "" {
			keys = append(keys, strings.TrimSpace(key))
		}
	}
	// Only the launch that always has one grid gets a problem.
	want := `[kernel.blur_64]; match = "blur"; block = [64]; problem = [640]; ` +
		`[kernel.blur_128]; match = "blur"; block = [128]`
	if got := strings.Join(keys, "; "); got != want || strings.Contains(text, "unused") {
		t.Errorf("the rules are\n%s", text)
	}
}

func TestNoRuleStandsForKernelsWithOneSymbolAndDifferentRequiredBlocks(t *testing.T) {
	var kernels []occupancy.Kernel
	r := &recording.Recording{}
	for _, threads := range []int64{64, 128} {
		block := occupancy.Dim3{threads, 1, 1}
		kernels = append(kernels, occupancy.Kernel{
			Symbol:        "add",
			Target:        devices.Target{CC: 90},
			Registers:     occupancy.Exactly(32),
			RequiredBlock: block,
		})
		launch := &recording.Launch{Config: recording.Config{Block: block, Grid: block}, Count: 1}
		r.Kernels = append(r.Kernels, &recording.Kernel{Symbol: "add", Launches: []*recording.Launch{launch}})
	}
	text := string(starter.FromRecording(input.NewProgram(kernels), r, h100, []string{"h100"}).Text())
	if strings.Contains(text, "\n[kernel.") || strings.Count(text, "compiled for different blocks") != 2 {
		t.Errorf("the rules are\n%s", text)
	}
}
