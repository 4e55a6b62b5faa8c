package main

import (
	"cmp"
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/gpu/detect"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

func nativeGPU(t *testing.T) devices.Device {
	found, err := detect.Devices()
	testenv.NeedGPU(t, err)
	return found[0]
}

func TestGPUAnswersAsPredicted(t *testing.T) {
	d := nativeGPU(t)
	own := fmt.Sprintf("-gencode=arch=compute_%d,code=%s", int(d.CC), d.CC)
	builds := []string{
		own,
		own + " -rdc=true",
		own + " -G",
		"-gencode=arch=compute_75,code=sm_75",
		"-gencode=arch=compute_75,code=sm_75 -rdc=true",
		"-gencode=arch=compute_75,code=compute_75",
		"-gencode=arch=compute_80,code=sm_80",
		"-arch=sm_75 -rdc=true",
		"-arch=sm_100f",
		"-arch=sm_120",
	}
	if d.CC == 90 {
		builds = append(builds,
			"-DCLUSTERS -arch=sm_90",
			"-DCLUSTERS -gencode=arch=compute_90a,code=sm_90a",
			"-DCLUSTERS -arch=compute_90")
	}
	for _, flags := range builds {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			probe := filepath.Join(dir, "probe")
			source := testenv.Path(t, "testdata/kernels/probe.cu")
			testenv.Nvcc(t, dir, append(strings.Fields(flags), source, "-o", probe)...)
			list := testenv.Run(t, dir, probe)
			rows := strings.Fields(list)[1:]
			decided := 0
			predicted := runJSON(t, "check", probe, "-d", "native", "--launches", testenv.Write(t, dir, "l.csv", list))
			for i, l := range predicted.Launches {
				if l.Verdict == "unknown" {
					continue
				}
				decided++
				if !strings.HasSuffix(rows[i], ","+cmp.Or(l.Error, "cudaSuccess")) {
					t.Errorf("%s: predicted %s %s", rows[i], l.Verdict, l.Error)
				}
			}
			t.Logf("%s: %s; %d of %d launches decided", d.Name, predicted.Images[0].Verdict, decided, len(rows))
			if decided < len(rows)/2 {
				t.Error("too few")
			}
		})
	}
}

func TestGPUSelfTest(t *testing.T) {
	nativeGPU(t)
	t.Log(testenv.Run(t, ".", "launchfit", "bench", "--selftest"))
}

const troubledConfig = `
[kernel.moody]
problem = [100000]

[kernel.moody.bench]
reference = [256]
args = [{ type = "float", count = "problem_x" }, { type = "int", value = "problem_x" }]

[kernel.tiles]
problem = [1024, 1024]

[kernel.tiles.bench]
reference = [32, 32]
args = [
  { type = "float", count = 1048576 },
  { type = "float", count = 1048576, fill = "random" },
  { type = "int", value = 1024 },
]
`

// isTroubled reports whether a kernel of troubled.cu faults, hangs or is wrong at a block.
func isTroubled(rule string, block occupancy.Dim3) bool {
	if rule == "tiles" {
		return block != occupancy.Dim3{32, 32, 1}
	}
	return block[0] == 64 || block[0] == 128
}

// killAfterFirstRule starts launchfit in dir, kills it once a rule is finished, and returns that rule's measurement.
func killAfterFirstRule(t *testing.T, dir string, args ...string) tuner.Measurement {
	cmd := exec.CommandContext(t.Context(), "launchfit", args...)
	cmd.Dir = dir
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}()
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(5 * time.Millisecond) {
		stored, _ := tuner.ReadMeasurements(filepath.Join(dir, tuner.MeasurementsName)) // It is missing at first.
		if len(stored) > 0 && stored[0].Complete {
			return stored[0]
		}
	}
	t.Fatal("no rule was finished")
	return tuner.Measurement{}
}

func TestGPUBenchSurvivesFaultsHangsAndKills(t *testing.T) {
	d := nativeGPU(t)
	dir := t.TempDir()
	testenv.Nvcc(t, dir, "-c", "-arch="+d.CC.String(), testenv.Path(t, "testdata/kernels/troubled.cu"))
	testenv.Write(t, dir, "launchfit.toml", troubledConfig)
	args := []string{"bench", "troubled.o", "--timeout", "2s", "--html", "times.html"}

	finished := killAfterFirstRule(t, dir, args...)
	t.Log(testenv.Run(t, dir, "launchfit", args...))
	stored := testenv.Must(tuner.ReadMeasurements(filepath.Join(dir, tuner.MeasurementsName)))
	if !reflect.DeepEqual(stored[0], finished) {
		t.Error("the finished rule was not kept")
	}
	for _, m := range stored {
		if len(m.Timings) < 30 {
			t.Errorf("%s has only %d timings", m.Rule, len(m.Timings))
		}
		for _, timing := range m.Timings {
			if rejected := timing.Rejected != ""; rejected != isTroubled(m.Rule, timing.Block) {
				t.Errorf("%s: %+v", m.Rule, timing)
			}
		}
	}

	testenv.Run(t, dir, "launchfit", "tune", "troubled.o", "-d", "native", "--out", ".")
	header := string(testenv.Read(t, filepath.Join(dir, render.HeaderName(d.CC))))
	for _, m := range stored {
		want := fmt.Sprintf("namespace %s {\nconstexpr int block_x = %d;\nconstexpr int block_y = %d;",
			m.Rule, m.Winner[0], m.Winner[1])
		if !strings.Contains(header, want) || strings.Count(header, "timed on") != 2 {
			t.Errorf("the header lacks %q:\n%s", want, header)
		}
	}
}
