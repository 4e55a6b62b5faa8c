package worker

import (
	"cmp"
	_ "embed"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
	"github.com/launchfit/launchfit/occupancy"
)

//go:embed helpers.ptx
var helpersPTX []byte

// GPU is the Session that runs real kernels. The zero GPU is ready.
type GPU struct {
	wait, compare cuda.Function
	start, end    cuda.Event
	// scratch is larger than the L2 cache. Its start also takes the results of comparisons.
	scratch     cuda.Address
	scratchSize int64
	sms         int
	staging     []byte

	job          *Job
	module       cuda.Module
	kernel       cuda.Function
	args         []uint64
	buffers      []*buffer
	owned        []cuda.Address
	hasReference bool
}

// steps runs each function until one fails.
func steps(all ...func() error) error {
	for _, step := range all {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (g *GPU) open(index int) error {
	gpu, err := cuda.Number(index)
	if err != nil {
		return err
	}
	report, err := gpu.Report()
	if err != nil {
		return err
	}
	g.sms, g.scratchSize = report.SMs, max(2*int64(report.L2), 1<<20)
	var helpers cuda.Module
	return steps(gpu.Use,
		func() (err error) { helpers, err = cuda.Load(helpersPTX); return err },
		func() (err error) { g.wait, err = helpers.Function("wait"); return err },
		func() (err error) { g.compare, err = helpers.Function("compare"); return err },
		func() (err error) { g.start, err = cuda.NewEvent(); return err },
		func() (err error) { g.end, err = cuda.NewEvent(); return err },
		func() (err error) { g.scratch, err = cuda.Alloc(g.scratchSize); return err })
}

func (g *GPU) alloc(size int64) (cuda.Address, error) {
	address, err := cuda.Alloc(size)
	if err != nil {
		return 0, fmt.Errorf("%w for %s bytes; bench keeps up to three copies of each buffer", err, words.Number(size))
	}
	g.owned = append(g.owned, address)
	return address, nil
}

// unload frees the last job, or before the first opens the GPU.
func (g *GPU) unload(next *Job) error {
	if g.job == nil {
		return g.open(next.GPU)
	}
	err := g.module.Unload()
	for _, address := range g.owned {
		err = cmp.Or(err, address.Free())
	}
	g.args, g.buffers, g.owned, g.hasReference = nil, nil, nil, false
	return err
}

// Load prepares a job. The next Verify must be of its reference.
func (g *GPU) Load(job *Job) error {
	err := steps(
		func() error { return g.unload(job) },
		func() (err error) { g.module, err = cuda.Load(job.Code); return err },
		func() (err error) { g.kernel, err = g.module.Function(job.Symbol); return err })
	g.job = job
	for i := 0; err == nil && i < len(job.Workload.Args); i++ {
		a := &job.Workload.Args[i]
		if g.args = append(g.args, a.Bits); a.IsBuffer() {
			var b *buffer
			if b, err = g.newBuffer(a, i+1); err == nil {
				g.args[i], g.buffers = uint64(b.live), append(g.buffers, b)
			}
		}
	}
	return err
}

// restore gives the kernel fresh inputs.
func (g *GPU) restore() error {
	for _, b := range g.buffers {
		if b.dirty || b.expected != b.initial {
			if err := b.live.CopyFrom(b.initial, b.size); err != nil {
				return err
			}
		}
		b.dirty = false
	}
	return nil
}

// run times count launches after warmUps others, and returns the microseconds of one.
func (g *GPU) run(l *occupancy.Launch, warmUps, count int) (float64, error) {
	// This is well above what the host takes to queue one launch.
	const queueing = 12 * time.Microsecond
	one := occupancy.Dim3{1, 1, 1}
	launches := func(n int) func() error {
		return func() (err error) {
			for i := 0; i < n && err == nil; i++ {
				err = g.kernel.Launch(l, g.args...)
			}
			return err
		}
	}
	if l.SmemOptIn {
		if err := g.kernel.Set(cuda.MaxDynamicSmem, int(l.DynamicSmem)); err != nil {
			return 0, err
		}
	}
	var elapsed time.Duration
	err := steps(
		func() error {
			return g.wait.Launch(&occupancy.Launch{Block: one, Grid: one}, uint64(queueing)*uint64(warmUps+count+2))
		},
		launches(warmUps), g.start.Record, launches(count), g.end.Record, cuda.Synchronize,
		func() (err error) { elapsed, err = g.end.Since(g.start); return err })
	return max(float64(elapsed)/float64(time.Microsecond)/float64(count), 0.001), err
}

// Time takes one sample.
func (g *GPU) Time(l *occupancy.Launch, expected float64) (float64, error) {
	// Short launches are timed in batches, since an event costs about as much as one of them.
	const batchMicroseconds, longestBatch, needsNoWarmUp = 80, 8, 2000
	// The last launch that was verified may have been a wrong one, which spoiled the inputs.
	if g.job.Workload.Reset || slices.ContainsFunc(g.buffers, func(b *buffer) bool { return b.dirty }) {
		if err := g.restore(); err != nil {
			return 0, err
		}
	}
	if g.job.Flush {
		if err := g.scratch.Zero(g.scratchSize); err != nil {
			return 0, err
		}
	}
	if g.job.Flush || g.job.Workload.Reset || expected > needsNoWarmUp {
		return g.run(l, 0, 1)
	}
	return g.run(l, 1, int(min(max(batchMicroseconds/expected, 1), longestBatch)))
}

// Verify runs a launch on fresh inputs. The first one of a job is kept as the reference.
func (g *GPU) Verify(l *occupancy.Launch) (remark string, microseconds float64, err error) {
	var counts []uint64
	err = steps(g.restore,
		func() (err error) { microseconds, err = g.run(l, 0, 1); return err },
		func() (err error) { counts, err = g.compareAll(); return err })
	if err != nil {
		return "", 0, err
	}
	if !g.hasReference {
		remark, err = g.keepReference(counts)
		return remark, microseconds, err
	}
	for i, b := range g.buffers {
		if b.dirty = counts[2*i] != 0; counts[2*i+1] > 0 && !b.Unchecked && remark == "" {
			remark = fmt.Sprintf("argument %d differs from the reference's in %s", b.position, words.Count(int64(counts[2*i+1]), "place"))
		}
	}
	return remark, microseconds, nil
}

func (g *GPU) keepReference(counts []uint64) (warning string, err error) {
	g.hasReference, warning = true, "at the reference block the kernel changes no buffer that is compared, so wrong output cannot be noticed"
	for i, b := range g.buffers {
		if counts[2*i] == 0 {
			continue
		}
		if !b.Unchecked {
			warning = ""
		}
		if b.expected, err = g.alloc(b.size); err != nil {
			return "", err
		}
		if err := b.expected.CopyFrom(b.live, b.size); err != nil {
			return "", err
		}
	}
	return warning, nil
}

// compareAll returns two figures for each buffer: whether any bit is not as expected, and how many
// places are beyond the tolerance.
func (g *GPU) compareAll() ([]uint64, error) {
	const resultSize = 16
	w, results := &g.job.Workload, make([]byte, resultSize*(len(g.buffers)+1))
	launch := occupancy.Launch{Block: occupancy.Dim3{256, 1, 1}, Grid: occupancy.Dim3{8 * int64(g.sms), 1, 1}}
	err := g.scratch.Zero(int64(len(results)))
	for i, b := range g.buffers {
		kind, unit := map[string]uint64{"float": 1, "double": 2}[b.Type], int64(4)
		if b.Type == "double" {
			unit = 8
		}
		err = cmp.Or(err, g.compare.Launch(&launch, uint64(b.live), uint64(b.expected), uint64(b.size/unit), kind,
			math.Float64bits(w.Tolerance), math.Float64bits(w.AbsTolerance), uint64(g.scratch)+uint64(resultSize*i)))
	}
	if err = cmp.Or(err, g.scratch.Read(results)); err != nil {
		return nil, err
	}
	counts := make([]uint64, len(results)/8)
	_, err = binary.Decode(results, binary.LittleEndian, counts)
	return counts, err
}
