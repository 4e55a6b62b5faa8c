package main

import (
	"fmt"
	"math"
	"math/bits"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
	"gonum.org/v1/gonum/stat"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/basics/atomicfile"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

const constantsFile = "internal/analysis/cost/constants.toml"

// prior is where the fit starts, and what it is drawn back to: values that the hardware suggests.
var prior = cost.Constants{
	BlockStart:  0.6,
	BlockAtomic: 0.5,
	Issue:       1,
	WarpStart:   8,
	BlockWork:   1,
	StagedByte:  1,

	Line:      1,
	StoreLine: 2,
	Sector:    0.7,
	Store:     1,
	Halo:      2,
	Broadcast: 0.2,

	BaseLatency:        400,
	InstructionLatency: 4,
	RoundTrip:          400,
	LineLatency:        2,
	Contention:         0.3,

	Refill:          0.25,
	BarrierRefill:   0.15,
	DivergentRefill: 0.2,

	Tiny:        0.05,
	Huge:        0.1,
	UnevenWarps: 0.01,
	Spread:      0.05,
	Narrow:      0.1,

	Reuse:       0.1,
	WideRecords: 0.5,
	ShortRows:   0.04,
	OneRow:      0.05,

	GuessInstructions: 30,
	GuessLoads:        4,
	GuessBlockWork:    8,
	GuessRows:         0.04,
	GuessHalo:         0.02,
	GuessColumns:      0.02,
}

// A sample is one kernel's timed launches.
type sample struct {
	kernel   *occupancy.Kernel
	problem  occupancy.Dim3
	launches []cost.Launch
	// regrets holds the logarithm of each launch's time over the best.
	regrets []float64
}

// samples returns each of the suite's kernels twice: with its PTX, and as a log shows it.
func (s *suite) samples() []sample {
	var all []sample
	for _, t := range s.trials {
		withPTX := sample{kernel: t.Kernel, problem: t.Subject.Problem}
		for i := range t.Launches {
			l := &t.Launches[i]
			slowdown := s.slowdown(t.Subject.Rule, l.Block)
			if math.IsNaN(slowdown) || !isRanked(l.Block, t.Subject.Problem) {
				continue
			}
			withPTX.launches = append(withPTX.launches, cost.Launch{
				Launch:      l,
				Tile:        new(tileOf(l, &t)),
				BlocksPerSM: occupancy.Evaluate(&s.device, t.Kernel, l).BlocksPerSM,
				Strides:     t.Grid != tuner.Cover,
			})
			withPTX.regrets = append(withPTX.regrets, math.Log(slowdown))
		}
		fromLog := withPTX
		fromLog.kernel = new(*t.Kernel)
		fromLog.kernel.Behavior = nil
		all = append(all, withPTX, fromLog)
	}
	return all
}

// tileOf recovers what one block covers from a launch's grid.
func tileOf(l *occupancy.Launch, t *tuner.Trial) occupancy.Dim3 {
	tile := l.Block
	for axis, n := range t.Subject.Problem {
		if blocks := l.Grid[axis]; t.Grid == tuner.Cover && blocks != (n+tile[axis]-1)/tile[axis] {
			tile[axis] = (n + blocks - 1) / blocks
		}
	}
	return tile
}

// isRanked reports whether the tuner considers a block: on several axes, only powers of two.
func isRanked(block, problem occupancy.Dim3) bool {
	return problem[1] <= 1 || bits.OnesCount64(uint64(block.Size())) == 1
}

// constantsAt scales each constant of the prior by the exponential of an offset, which keeps it positive.
func constantsAt(offsets []float64) *cost.Constants {
	c := prior
	for i, offset := range offsets {
		field := reflect.ValueOf(&c).Elem().Field(i)
		field.SetFloat(field.Float() * math.Exp(offset))
	}
	return &c
}

// loss is what the fit minimises: the mean of the samples' losses.
func (s *suite) loss(samples []sample, c *cost.Constants) float64 {
	total := 0.0
	for i := range samples {
		total += samples[i].loss(samples[i].estimatedRegrets(c, &s.device))
	}
	return total / float64(len(samples))
}

// estimatedRegrets returns the logarithm of each launch's estimated time over the least estimate.
func (s *sample) estimatedRegrets(c *cost.Constants, d *devices.Device) []float64 {
	var model cost.Model
	model.Init(c, d, s.kernel, s.problem)
	estimates := make([]float64, len(s.launches))
	for i, l := range s.launches {
		terms := model.Estimate(l)
		estimates[i] = math.Log(terms.Total())
	}
	floats.AddConst(-slices.Min(estimates), estimates)
	return estimates
}

// loss is the expected regret of a random pick that favours the best estimates. Unlike the regret of
// the one best estimate, that changes smoothly with the constants. A little of the error in the
// estimates themselves is added, so that the model's terms keep their meaning.
func (s *sample) loss(estimates []float64) float64 {
	const (
		// An estimate that is worse by this share is picked e times less often.
		softness    = 0.015
		errorWeight = 0.05
		mostRegret  = 0.4
	)
	// A log cannot show a transposed access, so the regret of such a kernel is capped, or it would sway
	// the rest. Work that is done once per block does show in a log, as a barrier.
	unforeseeable := s.kernel.Behavior == nil && s.kernel.Barriers.Max == 0

	chances := make([]float64, len(estimates))
	regrets := make([]float64, len(estimates))
	misses := make([]float64, len(estimates))
	for i, estimate := range estimates {
		chances[i] = math.Exp(-estimate / softness)
		regrets[i] = s.regrets[i]
		misses[i] = min(math.Abs(min(estimate, 1)-min(regrets[i], 1)), mostRegret)
		if unforeseeable {
			regrets[i] = mostRegret * math.Tanh(regrets[i]/mostRegret)
		}
	}
	return stat.Mean(regrets, chances) + errorWeight*stat.Mean(misses, nil)
}

// minimise returns the constants with the least loss on the samples.
func (s *suite) minimise(samples []sample) (*cost.Constants, error) {
	// This draws the constants towards the prior, so that they do not fit the suite's accidents.
	const pull = 0.0004
	objective := func(offsets []float64) float64 {
		return s.loss(samples, constantsAt(offsets)) + pull*floats.Dot(offsets, offsets)
	}
	problem := optimize.Problem{
		Func: objective,
		Grad: func(gradient, offsets []float64) { fd.Gradient(gradient, objective, offsets, &fd.Settings{Step: 1e-4}) },
	}
	start := make([]float64, reflect.TypeFor[cost.Constants]().NumField())
	method := &optimize.BFGS{Linesearcher: &optimize.Backtracking{}}
	result, err := optimize.Minimize(problem, start, &optimize.Settings{MajorIterations: 40}, method)
	// The loss has corners, and one of them may end the search early with an error. Its result still counts.
	if result == nil {
		return nil, err
	}
	return constantsAt(result.X), nil
}

func fit(s *suite) error {
	samples := s.samples()
	c, err := s.minimise(samples)
	if err != nil {
		return err
	}
	text := []byte("# Written by `go run ./bench/costfit -fit`. constants.go says what each one means.\n")
	for field, value := range reflect.ValueOf(*c).Fields() {
		text = fmt.Appendf(text, "%s = %.3g\n", field.Name, value.Float())
	}
	fmt.Printf("loss %.4f; wrote %s\n", s.loss(samples, c), constantsFile)
	return atomicfile.Write(constantsFile, text)
}
