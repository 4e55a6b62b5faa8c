package replay

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/measuring/fakedriver"
	"github.com/launchfit/launchfit/internal/measuring/worker"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

// The tests start this test binary as their worker. It is the real worker, on a fake driver that plays each piece of
// the recording's code with the kernels below.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "worker" {
		m.Run()
		return
	}
	driver := &fakedriver.Driver{Images: map[string]fakedriver.Module{}}
	for _, path := range testenv.Must(filepath.Glob(filepath.Join(os.Args[2], "code", "*"))) {
		driver.Images[string(testenv.Must(os.ReadFile(path)))] = kernels
	}
	if err := worker.Serve(driver, os.Stdin, os.Stdout); err != nil {
		panic(err)
	}
}

// elements is the floats of each of the two arrays that every kernel takes: (float* out, const float* in, int n).
const elements = 1024

// source is what the compiler and the proof see of the kernels.
const source = `
#define KERNEL(name) extern "C" __global__ void name(float* out, const float* in, int n)
#define I (blockIdx.x * blockDim.x + threadIdx.x)
KERNEL(checked) { if (I < n) out[I] += in[I]; }
KERNEL(unchecked) { out[I] = in[I]; }
KERNEL(rows) {
  for (int i = threadIdx.x; i < 256; i += blockDim.x) out[blockIdx.x * 256 + i] = in[blockIdx.x * 256 + i];
}
KERNEL(tiled) { out[blockIdx.x * 256 + threadIdx.x] = in[blockIdx.x * 256 + threadIdx.x]; }
KERNEL(staged) {
  extern __shared__ float s[];
  s[threadIdx.x] = in[I % n];
  __syncthreads();
  if (I < n) out[I] = s[threadIdx.x];
}
KERNEL(image) { int y = blockIdx.y * blockDim.y + threadIdx.y; if (I < 32) out[y * 32 + I] = in[y * 32 + I]; }
KERNEL(racy) { if (I < n) out[I] = in[I]; }
KERNEL(flaky) { if (I < n) out[I] = in[I]; }
KERNEL(repeats) { if (threadIdx.x < 256 || n) out[(blockIdx.x * 256 + threadIdx.x) % n] = in[0]; }
KERNEL(range) { if (out + I < in) out[I] = n; }
KERNEL(idle) {}
KERNEL(dangling) { **(float**)in = 0; }
KERNEL(erratic) { out[0] = clock(); }
`

var calls float32

// kernels are fastest with 128 threads.
var kernels = fakedriver.Module{
	"checked": kernelOf(func(t *fakedriver.Thread) {
		if i := t.GlobalX(); i < elements {
			t.SetFloat(t.Args[0], i, t.Float(t.Args[0], i)+t.Float(t.Args[1], i))
		}
	}),
	"unchecked": kernelOf(func(t *fakedriver.Thread) { copyElement(t, t.GlobalX()) }),
	"rows": kernelOf(func(t *fakedriver.Thread) {
		for i := t.ThreadIdx[0]; i < 256; i += t.BlockDim[0] {
			copyElement(t, t.BlockIdx[0]*256+i)
		}
	}),
	// At a larger block it faults, as an overrun of shared memory would.
	"tiled": kernelOf(func(t *fakedriver.Thread) {
		if t.ThreadIdx[0] >= 256 {
			t.SetFloat(0, 0, 0)
		}
		copyElement(t, t.BlockIdx[0]*256+t.ThreadIdx[0])
	}),
	"staged": kernelOf(func(t *fakedriver.Thread) {
		if i := t.GlobalX(); i < elements && 4*t.ThreadIdx[0] < t.DynamicSmem {
			copyElement(t, i)
		}
	}),
	"image": kernelOf(func(t *fakedriver.Thread) {
		if x, y := t.GlobalX(), t.BlockIdx[1]*t.BlockDim[1]+t.ThreadIdx[1]; x < 32 {
			copyElement(t, 32*y+x)
		}
	}),
	// With 128 threads it goes wrong only after a few launches.
	"racy": kernelOf(func(t *fakedriver.Thread) {
		if t.BlockDim[0] == 128 && t.GlobalX() == 0 {
			calls++
		}
		if i := t.GlobalX(); i < elements && (t.BlockDim[0] != 128 || calls < 3) {
			copyElement(t, i)
		}
	}),
	// With 128 threads it faults, but only after a few launches.
	"flaky": kernelOf(func(t *fakedriver.Thread) {
		if t.BlockDim[0] == 128 && t.GlobalX() == 0 {
			calls++
		}
		if t.BlockDim[0] == 128 && calls >= 3 {
			t.SetFloat(0, 0, 0)
		}
		if i := t.GlobalX(); i < elements {
			copyElement(t, i)
		}
	}),
	// A larger block does some of the next one's work too, and faster, which on a GPU is a race.
	"repeats": {
		Run:      func(t *fakedriver.Thread) { copyElement(t, (t.BlockIdx[0]*256+t.ThreadIdx[0])%elements) },
		Duration: func(l *occupancy.Launch) time.Duration { return time.Second / time.Duration(100*l.Block[0]) },
	},
	// Its second parameter is the end of its output. If that is moved away, no two blocks agree.
	"range": kernelOf(func(t *fakedriver.Thread) {
		for i := t.GlobalX(); t.Args[0]+4*uint64(i) < t.Args[1]; i += t.GridDim[0] * t.BlockDim[0] {
			t.SetFloat(t.Args[0], i, float32(i/elements*t.BlockDim[0]))
		}
	}),
	"idle": kernelOf(func(*fakedriver.Thread) {}),
	// It follows a pointer to memory that no snapshot has.
	"dangling": kernelOf(func(t *fakedriver.Thread) { t.SetFloat(0, 0, 0) }),
	"erratic": kernelOf(func(t *fakedriver.Thread) {
		calls++
		t.SetFloat(t.Args[0], 0, calls)
	}),
}

func copyElement(t *fakedriver.Thread, i int64) { t.SetFloat(t.Args[0], i, t.Float(t.Args[1], i)) }

func kernelOf(run func(*fakedriver.Thread)) fakedriver.Kernel {
	return fakedriver.Kernel{Run: run, Duration: func(l *occupancy.Launch) time.Duration {
		distance := math.Abs(math.Log2(float64(l.Block.Size()) / 128))
		return time.Duration(100_000*(1+distance/4)) + time.Duration(l.Block[1]-1)*time.Microsecond
	}}
}

// builds holds the fat binary for each set of nvcc's flags.
var builds sync.Map

const (
	withoutPTX = "-gencode=arch=compute_53,code=sm_53 -gencode=arch=compute_90,code=sm_90"
	withPTX    = withoutPTX + " -gencode=arch=compute_53,code=compute_53"
	rebuilt    = withoutPTX + " -Xptxas=-O0"
)

func build(t *testing.T, flags string) []byte {
	t.Helper()
	if code, ok := builds.Load(flags); ok {
		return code.([]byte)
	}
	dir := t.TempDir()
	testenv.Write(t, dir, "kernels.cu", source)
	testenv.Nvcc(t, dir, append(strings.Fields(flags), "-fatbin", "kernels.cu")...)
	code := testenv.Read(t, filepath.Join(dir, "kernels.fatbin"))
	builds.Store(flags, code)
	return code
}

func row(n int64) occupancy.Dim3 { return occupancy.Dim3{n, 1, 1} }

// launched returns a kernel that ran ten times, with four blocks of 256 threads.
func launched(symbol string) *recording.Kernel {
	launch := &recording.Launch{Config: recording.Config{Block: row(256), Grid: row(4)}, Count: 10, Microseconds: 125}
	return &recording.Kernel{Symbol: symbol, Launches: []*recording.Launch{launch}}
}

// A project is a recording with the files that bench leaves beside it.
type project struct {
	*testing.T
	recording *recording.Recording
	options   Options
	// workers counts those that were started.
	workers int
	// rules is the text of the config, or "".
	rules string
}

// record writes a recording. A kernel gets a snapshot of its first launch, unless it says why it has none. Its Code,
// if it has any, is the flags to build it with.
func record(t *testing.T, flags string, all ...*recording.Kernel) *project {
	t.Helper()
	// The two arrays touch, as cudaMalloc often leaves them.
	const out = 0x7f00_0000_0000
	const in = out + 4*elements
	w := testenv.Must(recording.Create(filepath.Join(t.TempDir(), "recording"), 1<<30))
	contentOf := func(first float32) (content recording.Content) {
		values := make([]float32, elements)
		for i := range values {
			values[i] = first + float32(i)
		}
		check(t, w.Append(&content, testenv.Must(binary.Append(nil, binary.LittleEndian, values))))
		return content
	}
	for _, k := range all {
		k.Code = testenv.Must(w.AddCode(build(t, strings.TrimSpace(flags+" "+k.Code)), "fatbin"))
		if k.NoSnapshot != "" {
			continue
		}
		k.Snapshot = &recording.Snapshot{
			Config: k.Launches[0].Config,
			Params: [][]byte{
				binary.LittleEndian.AppendUint64(nil, out),
				binary.LittleEndian.AppendUint64(nil, in),
				binary.LittleEndian.AppendUint32(nil, elements),
			},
			Allocations: []recording.Allocation{
				{Address: out, Kind: recording.DeviceMemory, Content: contentOf(0.5)},
				{Address: in, Kind: recording.DeviceMemory, Content: contentOf(1)},
			},
		}
	}
	written := &recording.Recording{GPU: h100.Name, Arch: h100.CC, Kernels: all}
	check(t, w.Finish(written))

	p := &project{T: t, recording: testenv.Must(recording.Read(written.Dir))}
	p.options = Options{
		Device: h100,
		File:   filepath.Join(t.TempDir(), tuner.MeasurementsName),
		Budget: time.Hour,
		Limit:  time.Minute,
		Worker: func() *exec.Cmd {
			p.workers++
			return exec.Command(testenv.Must(os.Executable()), "worker", written.Dir)
		},
	}
	return p
}

var (
	h100 = testenv.Must(devices.Lookup("h100"))
	nano = testenv.Must(devices.Lookup("jetson-nano"))
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// bench replays the recording, and keeps the config that comes of it.
func (p *project) bench() *Result {
	p.Helper()
	p.workers = 0
	p.options.Config = nil
	if p.rules != "" {
		p.options.Config = testenv.Must(config.Parse("launchfit.toml", p.rules))
	}
	result, err := Run(p.Context(), p.recording, p.options)
	check(p.T, err)
	if result.Config != nil {
		p.rules = string(result.Config)
	}
	return result
}

// tune returns the picks by rule, with the recording as the input unless there is another.
func (p *project) tune(d devices.Device, paths ...string) (picks map[string]tuner.Pick, warnings []string) {
	p.Helper()
	if paths == nil {
		paths = []string{p.recording.Dir}
	}
	rules, err := tuner.ParseConfig("launchfit.toml", p.rules)
	if err != nil {
		p.Fatalf("%v\n%s", err, p.rules)
	}
	opts := tuner.Options{Config: rules, Measurements: testenv.Must(tuner.ReadMeasurements(p.options.File))}
	result := testenv.Must(tuner.Tune(testenv.Must(input.Read(paths, input.Options{})), []devices.Device{d}, opts))
	if len(result.Failures) > 0 {
		p.Fatalf("%+v\n%s", result.Failures, p.rules)
	}
	picks = map[string]tuner.Pick{}
	for _, pick := range result.Picks {
		if pick.Basis != tuner.Assumed {
			picks[pick.Name] = pick
		}
	}
	return picks, append(result.Warnings, result.Advisories...)
}

// summary returns each outcome as "rule: winner, grid, proven".
func summary(r *Result) string {
	var lines []string
	for _, o := range r.Outcomes {
		lines = append(lines, fmt.Sprintf("%s: %s %s proven=%t", o.Rule, o.Winner, o.Grid, o.Proven))
	}
	return strings.Join(lines, "\n")
}
