package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/detect"
	"github.com/launchfit/launchfit/internal/testenv"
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
