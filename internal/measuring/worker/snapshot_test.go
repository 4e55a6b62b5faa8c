package worker

import (
	"encoding/binary"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
	"github.com/launchfit/launchfit/internal/measuring/fakedriver"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy"
)

// The program's addresses.
const (
	outAddress      = 0x7f00_0100_0200
	inAddress       = 0x7f00_0100_0600
	tableAddress    = 0x7f00_0100_0a00
	variableAddress = 0x7f00_0900_0000
)

// A scene is a snapshot in the making, for the kernel scale(float* out, const float* in, int n).
type scene struct {
	*testing.T
	writer   *recording.Writer
	snapshot *Snapshot
	driver   *fakedriver.Driver
}

func bytesOf(values any) []byte { return testenv.Must(binary.Append(nil, binary.LittleEndian, values)) }

func newScene(t *testing.T, b body) *scene {
	w := testenv.Must(recording.Create(filepath.Join(t.TempDir(), "recording"), 1<<30))
	s := &scene{T: t, writer: w, driver: driverOf(b)}
	s.snapshot = &Snapshot{Dir: w.Dir(), Code: testenv.Must(w.AddCode([]byte("code"), "cubin"))}
	s.snapshot.Params = [][]byte{bytesOf(uint64(outAddress)), bytesOf(uint64(inAddress)), bytesOf(int32(count))}
	s.add(recording.Allocation{Address: outAddress}, slices.Repeat([]float32{1}, count+1))
	s.add(recording.Allocation{Address: inAddress}, slices.Repeat([]float32{3}, count))
	return s
}

func (s *scene) contentOf(values any) (content recording.Content) {
	if err := s.writer.Append(&content, bytesOf(values)); err != nil {
		s.Fatal(err)
	}
	return content
}

func (s *scene) add(a recording.Allocation, values any) {
	a.Content = s.contentOf(values)
	s.snapshot.Allocations = append(s.snapshot.Allocations, a)
}

func (s *scene) job() *Job {
	return &Job{Symbol: "scale", Snapshot: s.snapshot, Reference: launchOf(referenceThreads).Config}
}

// start returns a session that has run the reference, which must change something.
func (s *scene) start() *session {
	s.Helper()
	started := &session{driver: s.driver}
	if warning, err := loadAndRun(started, s.job()); warning != "" || err != nil {
		s.Fatal(warning, err)
	}
	return started
}

// firstOutput returns out[0] as the last launch has left it.
func (s *scene) firstOutput(started *session) float32 {
	value := make([]byte, 4)
	if err := s.driver.Read(value, started.moves[0].to); err != nil {
		s.Fatal(err)
	}
	return math.Float32frombits(binary.LittleEndian.Uint32(value))
}

func TestOverrunsShowInTheGuardZones(t *testing.T) {
	for index, want := range map[int64]string{
		-1:        "it writes before the start of the memory of argument 1",
		count + 1: "it writes beyond the end of the memory of argument 1",
		10_000:    "it writes beyond the end of the memory of argument 1",
	} {
		// It copies from one guard zone to another, which would go unnoticed if they were filled alike.
		s := newScene(t, scaleThen(func(t *fakedriver.Thread, out, in uint64, _ int64) {
			t.SetFloat(out, index, t.Float(in, index))
		}))
		started := s.start()
		expectDifference(t, started, launchOf(oddThreads), want)
		expectDifference(t, started, launchOf(128), "")
		if to := started.moves[0].to; to == outAddress || to%512 != outAddress%512 {
			t.Errorf("out is at %#x", to)
		}
	}
}

func TestPointersInMemoryStayValid(t *testing.T) {
	for _, noVirtualMemory := range []bool{false, true} {
		s := newScene(t, func(t *fakedriver.Thread, out, table uint64, i int64) {
			end, variable := t.Pointer(table, 0), t.Pointer(table, 1)
			t.SetFloat(out, i, t.Float(end, -1-i)*t.Float(variable, 0))
		})
		s.driver.NoVirtualMemory = noVirtualMemory
		s.driver.Variables = map[string]map[string]int64{"code": {"gain": 4}}
		s.add(recording.Allocation{Address: tableAddress, HasPointers: true},
			[]uint64{inAddress + 4*count, variableAddress})
		s.add(recording.Allocation{Address: variableAddress, Kind: recording.ModuleVariable, Variable: "gain"},
			float32(5))
		s.snapshot.Params = [][]byte{bytesOf([]uint64{outAddress, tableAddress, count})}
		s.snapshot.Packed = true
		started := s.start()
		if got, stayed := s.firstOutput(started), started.moves[0].to == outAddress; got != 15 ||
			stayed == noVirtualMemory {
			t.Errorf("without virtual memory %t: out[0] is %g, at its own address %t", noVirtualMemory, got, stayed)
		}
		if err := started.loadKernel("variant", &Variant{Code: []byte("code")}); err == nil {
			t.Error("a variant loads, though memory points to the variables of other code")
		}
		if err := started.release(); err != nil || s.driver.Allocated != started.helpers.scratchSize {
			t.Errorf("%d bytes are left, and %v", s.driver.Allocated, err)
		}
	}
}

func TestAnAllocationThatOnlyItsEndLeadsToStaysBesideTheNext(t *testing.T) {
	s := newScene(t, func(t *fakedriver.Thread, out, end uint64, i int64) { t.SetFloat(out, i, t.Float(end, -1-i)) })
	s.add(recording.Allocation{Address: inAddress + 4*count}, float32(9))
	s.snapshot.Params[1] = bytesOf(uint64(inAddress + 4*count))
	if got := s.firstOutput(s.start()); got != 3 {
		t.Errorf("out[0] is %g", got)
	}
}

func TestEachBuildGetsTheVariables(t *testing.T) {
	s := newScene(t, func(t *fakedriver.Thread, out, _ uint64, i int64) {
		t.SetFloat(out, i, t.Float(t.Variable("gain"), 0))
		if total := t.Variable("total"); t.BlockDim[0] != oddThreads {
			t.SetFloat(total, 0, t.Float(total, 0)+1)
		}
	})
	s.driver.Variables = map[string]map[string]int64{"code": {"gain": 4, "total": 4}}
	for i, name := range []string{"gain", "total", "dropped"} {
		address := variableAddress + 4*uint64(i)
		s.add(recording.Allocation{Address: address, Kind: recording.ModuleVariable, Variable: name}, float32(5))
	}
	started := s.start()
	if err := started.loadKernel("variant", &Variant{Code: []byte("code")}); err != nil {
		t.Fatal(err)
	}
	for _, variant := range []string{"variant", ""} {
		for threads, want := range map[int64]string{128: "", oddThreads: "the variable total differs in 1 place"} {
			expectDifference(t, started, &Launch{Config: launchOf(threads).Config, Variant: variant}, want)
		}
	}
	if answer := testenv.Must(started.repeat()); !answer.WritesVariables || s.firstOutput(started) != 5 {
		t.Errorf("%+v, and out[0] is %g", answer, s.firstOutput(started))
	}
}

func TestTexturesGetTheirHandles(t *testing.T) {
	s := newScene(t, func(t *fakedriver.Thread, out, _ uint64, i int64) {
		t.SetFloat(out, i, t.Fetch(2, i)+t.Fetch(5, i))
	})
	const linear = 2
	s.snapshot.Textures = []recording.Texture{
		{Handle: 5, Resource: bytesOf([]uint64{linear, inAddress})},
		{Handle: 2, Resource: make([]byte, 16),
			Array: &recording.Array{Content: s.contentOf(slices.Repeat([]float32{7}, count))}},
	}
	started := s.start()
	if got := s.firstOutput(started); got != 10 {
		t.Errorf("out[0] is %g", got)
	}
	if err := started.load(s.job()); err == nil || !strings.Contains(err.Error(), "the handle 2") {
		t.Errorf("with the handles taken: %v", err)
	}
}

func TestEqualChunksAreCopiedOnTheGPU(t *testing.T) {
	const floats = recording.ChunkSize / 4
	s := newScene(t, func(t *fakedriver.Thread, out, in uint64, i int64) {
		t.SetFloat(out, i, t.Float(in, floats)+10*t.Float(in, 2*floats)+100*t.Float(in, 3*floats))
	})
	chunk := func(value float32) []float32 { return slices.Repeat([]float32{value}, floats) }
	s.snapshot.Allocations[1].Content = s.contentOf(slices.Concat(chunk(1), chunk(1), chunk(2), []float32{3}))
	if got := s.firstOutput(s.start()); got != 321 {
		t.Errorf("out[0] is %g", got)
	}
}

func TestOnlyNumbersThatVaryByThemselvesGetATolerance(t *testing.T) {
	// Each case gives the first 8 bytes of the output in the reference, in its repeat, and at another block.
	for name, c := range map[string]struct {
		outputs         any
		repeats, agrees bool
	}{
		"steady floats":       {outputs: []float32{1, 1, 1, 1, 1.000001, 1}, repeats: true},
		"varying floats":      {outputs: []float32{1, 1, 1.000001, 1, 1, 1.0005}, repeats: true, agrees: true},
		"a wrong float":       {outputs: []float32{1, 1, 1.000001, 1, 2, 1}, repeats: true},
		"one erratic float":   {outputs: []float32{1, 1, 2, 1, 1, 1}},
		"varying doubles":     {outputs: []float64{1, 1 + 1e-15, 1.0005}, repeats: true, agrees: true},
		"a wrong double":      {outputs: []float64{1, 1 + 1e-15, 1.01}, repeats: true},
		"close integers":      {outputs: []int32{100_000, 0, 100_001, 0, 100_000, 0}},
		"close negative ones": {outputs: []int32{-5, -1, -6, -1, -5, -1}},
	} {
		outputs := bytesOf(c.outputs)
		s := newScene(t, func(t *fakedriver.Thread, out, _ uint64, i int64) {
			if i < 2 {
				t.SetFloat(out, i, math.Float32frombits(binary.LittleEndian.Uint32(outputs)))
				outputs = outputs[4:]
			} else {
				t.SetFloat(out, i, 2)
			}
		})
		started := s.start()
		repeats := testenv.Must(started.repeat()).Difference == ""
		difference, _, err := started.verify(launchOf(128))
		if repeats != c.repeats || repeats && c.agrees != (difference == "") || err != nil {
			t.Errorf("%s: it repeats %t, and the other block gives %q, %v", name, repeats, difference, err)
		}
	}
}

func TestMemoryIsResetWhereASecondLaunchDoesOtherWork(t *testing.T) {
	foundDone := false
	copies := func(t *fakedriver.Thread, out, in uint64, i int64) {
		foundDone = t.Float(out, i) == t.Float(in, i)
		t.SetFloat(out, i, t.Float(in, i))
	}
	for name, c := range map[string]struct {
		body             body
		skipsWork, reset bool
	}{
		"in place":            {body: scale, reset: true},
		"a copy":              {body: copies},
		"finds its work done": {body: copies, skipsWork: true, reset: true},
	} {
		s := newScene(t, c.body)
		kernel := s.driver.Images["code"]["scale"]
		kernel.Duration = func(*occupancy.Launch) time.Duration {
			if c.skipsWork && foundDone {
				return time.Microsecond
			}
			return 10 * time.Microsecond
		}
		s.driver.Images["code"]["scale"] = kernel
		started := s.start()
		reset := testenv.Must(started.rerun()).Findings.NeedsReset
		if sample := testenv.Must(started.time(launchOf(128), 10)); reset != c.reset || sample != 10 {
			t.Errorf("%s: reset %t, and a sample of %g", name, reset, sample)
		}
	}
}

func TestAWildWriteToTheWorkersCopiesIsNoticed(t *testing.T) {
	const outBytes = 4 * (count + 1)
	s := newScene(t, scaleThen(func(t *fakedriver.Thread, _, _ uint64, i int64) {
		if i == 0 {
			t.Scribble(outBytes)
		}
	}))
	if answer := testenv.Must(s.start().verifyWarily(launchOf(oddThreads))); !answer.Spoiled {
		t.Errorf("%+v", answer)
	}
	s = newScene(t, scaleThen(clearInput))
	if answer := testenv.Must(s.start().verifyWarily(launchOf(oddThreads))); answer.Spoiled || answer.Difference == "" {
		t.Errorf("after a write to an input: %+v", answer)
	}
}

func TestLargeClustersAreAllowedAsRecorded(t *testing.T) {
	started := newScene(t, scale).start()
	l := launchOf(128)
	l.Config.Cluster = occupancy.Dim3{16, 1, 1}
	l.Config.ClusterOptIn = true
	expectDifference(t, started, l, "")
}

func TestZonesAtTheProgramsAddressesDoNotOverlap(t *testing.T) {
	const unit = cuda.RangeAlignment
	at := func(address uint64, size int64) *recording.Allocation {
		return &recording.Allocation{Address: address, Content: recording.Content{Size: size}}
	}
	// The guard zone of the large allocation reaches back to the first.
	zones := zonesAsRecorded([]*recording.Allocation{at(10*unit+unit/2, 4), at(11*unit+unit/4, unit), at(20*unit, 4)})
	if len(zones) != 2 || zones[0].start != 10*unit || zones[0].end != 13*unit || zones[1].start != 19*unit {
		t.Errorf("%+v", zones)
	}
}
