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

	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/basics/atomicfile"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

const constantsFile = "internal/analysis/cost/constants.toml"

// prior is where the fit starts, and what it is drawn back to: figures that the hardware suggests.
var prior = cost.Constants{
	BlockStart: 0.6, BlockAtomic: 0.5, Issue: 1, WarpStart: 8, BlockWork: 1, StagedByte: 1,
	Line: 1, StoreLine: 2, Sector: 0.7, Store: 1, Halo: 2, Broadcast: 0.2,
	BaseLatency: 400, InstructionLatency: 4, RoundTrip: 400, LineLatency: 2, Contention: 0.3,
	Refill: 0.25, BarrierRefill: 0.15, DivergentRefill: 0.2,
	Tiny: 0.05, Huge: 0.1, UnevenWarps: 0.01, Spread: 0.05, Narrow: 0.1,
	Reuse: 0.1, WideRecords: 0.5, ShortRows: 0.04, OneRow: 0.05,
	GuessInstructions: 30, GuessLoads: 4, GuessBlockWork: 8, GuessRows: 0.04, GuessHalo: 0.02, GuessColumns: 0.02,
}

// A sample is one kernel's timed launches.
type sample struct {
	kernel   *occupancy.Kernel
	problem  occupancy.Dim3
	launches []cost.Launch
	// regrets holds the logarithm of each launch's time over the best.
	regrets []float64
}

func (s *suite) samples() (all []sample) {
	for _, t := range s.trials {
		withPTX := sample{kernel: t.Kernel, problem: t.Subject.Problem}
		for i := range t.Launches {
			l := &t.Launches[i]
			if slowdown := s.slowdown(t.Subject.Rule, l.Block); !math.IsNaN(slowdown) && isRanked(l.Block, t.Subject.Problem) {
				resident := occupancy.Evaluate(&s.device, t.Kernel, l).BlocksPerSM
				withPTX.launches = append(withPTX.launches, cost.Launch{Launch: l, Tile: new(tileOf(l, &t)), BlocksPerSM: resident, Strides: t.Grid != tuner.Cover})
				withPTX.regrets = append(withPTX.regrets, math.Log(slowdown))
			}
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

// loss is the regret of a pick that is blurred over the near-best estimates, so that it is smooth,
// with a little of the error in the estimates themselves, so that the terms keep their meaning.
func (s *suite) loss(samples []sample, c *cost.Constants) (total float64) {
	const blur, errorWeight = 0.015, 0.05
	// No reading of a log can foresee a transposed access, and such a kernel must not sway the rest.
	// Work that is done once per block does show, as a barrier.
	const mostRegret = 0.4
	for _, sample := range samples {
		var model cost.Model
		model.Init(c, &s.device, sample.kernel, sample.problem)
		estimates := make([]float64, len(sample.launches))
		for i, l := range sample.launches {
			terms := model.Estimate(l)
			estimates[i] = math.Log(terms.Total())
		}
		floats.AddConst(-slices.Min(estimates), estimates)
		unforeseeable := sample.kernel.Behavior == nil && sample.kernel.Barriers.Max == 0
		chances, regrets, misses := make([]float64, len(estimates)), make([]float64, len(estimates)), make([]float64, len(estimates))
		for i, e := range estimates {
			chances[i], regrets[i] = math.Exp(-e/blur), sample.regrets[i]
			if misses[i] = min(math.Abs(min(e, 1)-min(regrets[i], 1)), mostRegret); unforeseeable {
				regrets[i] = mostRegret * math.Tanh(regrets[i]/mostRegret)
			}
		}
		total += stat.Mean(regrets, chances) + errorWeight*stat.Mean(misses, nil)
	}
	return total / float64(len(samples))
}

// minimise returns the constants with the least loss on the samples.
func (s *suite) minimise(samples []sample) (*cost.Constants, error) {
	const pull = 0.0004 // Towards the prior, against fitting the suite's accidents.
	problem := optimize.Problem{Func: func(x []float64) float64 { return s.loss(samples, constantsAt(x)) + pull*floats.Dot(x, x) }}
	problem.Grad = func(grad, x []float64) { fd.Gradient(grad, problem.Func, x, &fd.Settings{Step: 1e-4}) }
	start := make([]float64, reflect.TypeFor[cost.Constants]().NumField())
	result, err := optimize.Minimize(problem, start, &optimize.Settings{MajorIterations: 40}, &optimize.BFGS{Linesearcher: &optimize.Backtracking{}})
	// The loss has corners, and one of them may end the search early.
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
