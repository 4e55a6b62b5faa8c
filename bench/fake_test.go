package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
	"github.com/launchfit/launchfit/internal/measuring/fakedriver"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// The tests of Run start this test binary as their worker. It is the real worker, on a fake driver.
func TestMain(m *testing.M) {
	// A rule's command needs a shell and its usual tools, and an example cannot be skipped.
	if _, err := exec.LookPath("sh"); err != nil {
		_ = os.Setenv("PATH", "/usr/bin:/bin") // This fails only for a malformed name.
	}
	if len(os.Args) != 3 || os.Args[1] != "worker" {
		m.Run()
		return
	}
	driver := &loggingDriver{log: os.Args[2]}
	driver.Images = map[string]fakedriver.Module{
		"code":       blurModule(2, time.Microsecond),
		"fast":       blurModule(2, time.Microsecond/2),
		"fast-wrong": blurModule(3, time.Microsecond/4),
	}
	if err := worker.Serve(driver, os.Stdin, os.Stdout); err != nil {
		panic(err)
	}
}

// problemSize is the elements of each buffer.
const problemSize = 1024

// The blocks at which blur misbehaves.
const (
	faults = iota + 1
	crashes
	hangs
	differs
	neverRepeats
	spoilsInput
)

// blurModule has the kernel blur(float* out, const float* in, int n), which adds gain times in to out.
// A launch takes perThread for each thread of its block.
func blurModule(gain float32, perThread time.Duration) fakedriver.Module {
	var calls float32
	run := func(t *fakedriver.Thread) {
		out, in := t.Args[0], t.Args[1]
		i := t.GlobalX()
		if i >= int64(t.Args[2]) {
			return
		}
		t.SetFloat(out, i, t.Float(out, i)+gain*t.Float(in, i))
		if i > 0 {
			return
		}
		fmt.Print("a kernel's printf, with no end of line")
		switch t.BlockDim[0] {
		case faults:
			t.SetFloat(out, problemSize, 0)
		case crashes:
			os.Exit(3)
		case hangs:
			time.Sleep(time.Hour)
		case differs:
			t.SetFloat(out, 0, -1)
		case neverRepeats:
			calls++
			t.SetFloat(out, 0, calls)
		case spoilsInput:
			t.SetFloat(in, 0, -1)
		}
	}
	duration := func(l *occupancy.Launch) time.Duration { return time.Duration(l.Block[0]) * perThread }
	return fakedriver.Module{"blur": {Run: run, Duration: duration}}
}

// A loggingDriver adds a line to a file for each image that it is asked to load, apart from the worker's PTX.
type loggingDriver struct {
	fakedriver.Driver
	log string
}

func (d *loggingDriver) Load(image []byte) (cuda.Module, error) {
	if !strings.Contains(string(image), ".entry") {
		earlier, _ := os.ReadFile(d.log) // There is none before the first.
		if err := os.WriteFile(d.log, fmt.Appendf(earlier, "%s\n", image), 0o666); err != nil {
			return 0, err
		}
	}
	return d.Driver.Load(image)
}

func options(t *testing.T) Options {
	self := testenv.Must(os.Executable())
	file := filepath.Join(t.TempDir(), tuner.MeasurementsName)
	return Options{
		File:   file,
		Limit:  time.Minute,
		Worker: func() *exec.Cmd { return exec.Command(self, "worker", file+".log") },
	}
}

// takeLoads returns the images that workers have loaded since the last call, as in "code fast".
// Each new worker loads "code" again.
func takeLoads(t *testing.T, opts Options) string {
	t.Helper()
	log := opts.File + ".log"
	loads := strings.Fields(string(testenv.Read(t, log)))
	if err := os.Remove(log); err != nil {
		t.Fatal(err)
	}
	return strings.Join(loads, " ")
}

func row(threads int64) occupancy.Dim3 { return occupancy.Dim3{threads, 1, 1} }

func launchOf(threads int64) occupancy.Launch {
	return occupancy.Launch{Block: row(threads), Grid: row((problemSize + threads - 1) / threads)}
}

// trialOf returns a trial of 1-D blocks, of which the first is the model's pick. It has no code.
func trialOf(threads ...int64) tuner.Trial {
	t := tuner.Trial{
		Subject: tuner.Measurement{
			Rule:    "blur",
			GPU:     "A test GPU",
			Arch:    90,
			SMs:     4,
			Code:    "c0de",
			Problem: row(problemSize),
		},
		Kernel: &occupancy.Kernel{Name: "blur", Symbol: "blur"},
	}
	for _, n := range threads {
		t.Launches = append(t.Launches, launchOf(n))
	}
	return t
}

// kernelTrial returns a trial of blur, whose first block is also the reference.
func kernelTrial(threads ...int64) tuner.Trial {
	t := trialOf(threads...)
	t.Code = []byte("code")
	t.Reference = t.Launches[0]
	t.Workload.Args = []tuner.Argument{
		{Type: "float", Count: problemSize},
		{Type: "float", Count: problemSize, Random: true, Min: 1, Max: 2},
		{Type: "int32", Bits: problemSize},
	}
	return t
}
