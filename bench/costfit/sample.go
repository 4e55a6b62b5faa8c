package main

import (
	"math"
	"math/bits"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A sample is one kernel's timed launches, with what the model is told of it.
type sample struct {
	device   *devices.Device
	kernel   *occupancy.Kernel
	problem  cost.Problem
	launches []cost.Launch
	// regrets holds the logarithm of each launch's time over the best.
	regrets []float64
	// logBest is the logarithm of that best time, in microseconds.
	logBest float64
}

// samples returns each of the suite's kernels as a user may give it: with its PTX, as a log shows it, and with its
// PTX but no problem.
func (s *suite) samples() []sample {
	var all []sample
	for i := range s.trials {
		t := &s.trials[i]
		withPTX := s.sampleOf(t)
		fromLog := withPTX
		fromLog.kernel = new(*t.Kernel)
		fromLog.kernel.Behavior = nil
		all = append(all, withPTX, fromLog)
		if t.Grid == tuner.Cover && !t.Kernel.Behavior.FixedGrid {
			withoutProblem := withPTX
			withoutProblem.problem.Size = occupancy.Dim3{}
			all = append(all, withoutProblem)
		}
	}
	return all
}

func (s *suite) sampleOf(t *tuner.Trial) sample {
	problem := t.Subject.Problem
	timed := sample{
		device:  &s.device,
		kernel:  t.Kernel,
		problem: cost.Problem{Size: problem, Rank: problem.Rank()},
		logBest: math.Log(s.bestTime(t.Subject.Rule)),
	}
	for i := range t.Launches {
		l := &t.Launches[i]
		slowdown := s.slowdown(t.Subject.Rule, l.Block)
		if math.IsNaN(slowdown) || !isRanked(l.Block, problem) {
			continue
		}
		timed.launches = append(timed.launches, cost.Launch{
			Launch:      l,
			Tile:        new(tileOf(l, t)),
			BlocksPerSM: occupancy.Evaluate(&s.device, t.Kernel, l).BlocksPerSM,
			Strides:     t.Grid != tuner.Cover,
		})
		timed.regrets = append(timed.regrets, math.Log(slowdown))
	}
	return timed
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

// estimate returns the sample's model, and its estimate for each launch.
func (s *sample) estimate(c *cost.Constants) (*cost.Model, []cost.Estimate) {
	model := cost.New(c, s.device, s.kernel, s.problem)
	estimates := make([]cost.Estimate, len(s.launches))
	for i, l := range s.launches {
		estimates[i] = model.Estimate(l)
		if l.Block == model.CustomaryBlock() {
			model.Anchor(estimates[i])
		}
	}
	return model, estimates
}
