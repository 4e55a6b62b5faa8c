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
		own, "-gencode=arch=compute_75,code=sm_75", "-gencode=arch=compute_80,code=sm_80", "-gencode=arch=compute_75,code=compute_75",
		"-arch=sm_120", "-arch=sm_100f", "-arch=sm_75 -rdc=true", "-gencode=arch=compute_75,code=sm_75 -rdc=true", own + " -rdc=true", own + " -G",
	}
	if d.CC == 90 {
		builds = append(builds, "-DCLUSTERS -arch=sm_90", "-DCLUSTERS -gencode=arch=compute_90a,code=sm_90a", "-DCLUSTERS -arch=compute_90")
	}
	for _, flags := range builds {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			probe := filepath.Join(dir, "probe")
			testenv.Nvcc(t, dir, append(strings.Fields(flags), testenv.Path(t, "testdata/kernels/probe.cu"), "-o", probe)...)
			list := testenv.Run(t, dir, probe)
			rows, decided := strings.Fields(list)[1:], 0
			predicted := runJSON(t, "check", probe, "-d", "native", "--launches", testenv.Write(t, dir, "l.csv", list))
			for i, l := range predicted.Launches {
				if l.Verdict == "unknown" {
					continue
				}
				if decided++; !strings.HasSuffix(rows[i], ","+cmp.Or(l.Error, "cudaSuccess")) {
					t.Errorf("%s: predicted %s %s", rows[i], l.Verdict, l.Error)
				}
			}
			if t.Logf("%s: %s; %d of %d launches decided", d.Name, predicted.Images[0].Verdict, decided, len(rows)); decided < len(rows)/2 {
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
bench = { reference = [256], args = [{ type = "float", count = "problem_x" }, { type = "int", value = "problem_x" }] }

[kernel.tiles]
problem = [1024, 1024]
bench = { reference = [32, 32], args = [{ type = "float", count = 1048576 }, { type = "float", count = 1048576, fill = "random" }, { type = "int", value = 1024 }] }
`

func TestGPUBenchSurvivesFaultsHangsAndKills(t *testing.T) {
	d, dir := nativeGPU(t), t.TempDir()
	testenv.Nvcc(t, dir, "-c", "-arch="+d.CC.String(), testenv.Path(t, "testdata/kernels/troubled.cu"))
	testenv.Write(t, dir, "launchfit.toml", troubledConfig)
	file, args := filepath.Join(dir, tuner.MeasurementsName), []string{"bench", "troubled.o", "--timeout", "2s", "--html", "times.html"}

	killed := exec.CommandContext(t.Context(), "launchfit", args...)
	killed.Dir = dir
	if err := killed.Start(); err != nil {
		t.Fatal(err)
	}
	var before []tuner.Measurement
	for start := time.Now(); len(before) < 1 || !before[0].Complete; time.Sleep(5 * time.Millisecond) {
		if before, _ = tuner.ReadMeasurements(file); time.Since(start) > time.Minute {
			t.Fatal("no rule was finished")
		}
	}
	_, _ = killed.Process.Kill(), killed.Wait()

	t.Log(testenv.Run(t, dir, "launchfit", args...))
	after := testenv.Must(tuner.ReadMeasurements(file))
	if !reflect.DeepEqual(after[0], before[0]) {
		t.Error("the finished rule was not kept")
	}
	for _, m := range after {
		for _, timing := range m.Timings {
			wrong := m.Rule == "tiles" && timing.Block.String() != "32x32" || m.Rule == "moody" && (timing.Block[0] == 64 || timing.Block[0] == 128)
			if wrong != (timing.Rejected != "") || len(m.Timings) < 30 {
				t.Errorf("%s: %+v", m.Rule, timing)
			}
		}
	}
	testenv.Run(t, dir, "launchfit", "tune", "troubled.o", "-d", "native", "--out", ".")
	header := string(testenv.Read(t, filepath.Join(dir, render.HeaderName(d.CC))))
	for _, m := range after {
		if want := fmt.Sprintf("namespace %s {\nconstexpr int block_x = %d;\nconstexpr int block_y = %d;", m.Rule, m.Winner[0], m.Winner[1]); !strings.Contains(header, want) || strings.Count(header, "timed on") != 2 {
			t.Errorf("the header lacks %q:\n%s", want, header)
		}
	}
}
