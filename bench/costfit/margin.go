package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/occupancy"
)

// authorsBlocks stand in for the blocks that programs give their kernels, by the rank of the problem.
var authorsBlocks = map[int][]occupancy.Dim3{
	1: {{128, 1, 1}, {256, 1, 1}, {512, 1, 1}},
	2: {{16, 16, 1}, {32, 8, 1}, {32, 16, 1}},
	3: {{8, 8, 4}, {16, 16, 1}, {32, 8, 1}},
}

// An offer is the model's best block against an author's.
type offer struct {
	// gain is the model's, and speedup the timed one. Both are logarithms.
	gain, speedup float64
}

// offers returns the model's offer against each of the authors' blocks that was timed.
func (s *sample) offers(c *cost.Constants) (all []offer) {
	model, estimates := s.estimate(c)
	for own, l := range s.launches {
		if !slices.Contains(authorsBlocks[s.problem.Rank], l.Block) {
			continue
		}
		var best offer
		for other := range estimates {
			if gain := model.Gain(&estimates[own], &estimates[other]); gain > best.gain {
				best = offer{gain: gain, speedup: s.regrets[own] - s.regrets[other]}
			}
		}
		all = append(all, best)
	}
	return all
}

// margin returns the model's error on some samples: the median distance between an offer's gain and its speedup.
func margin(samples []sample, c *cost.Constants) float64 {
	// A large gain has a large error too, but seldom the wrong sign. Only the close calls need a margin.
	const closeCall = 0.05
	var distances []float64
	for i := range samples {
		for _, o := range samples[i].offers(c) {
			if 0 < o.gain && o.gain < closeCall {
				distances = append(distances, math.Abs(o.gain-o.speedup))
			}
		}
	}
	slices.Sort(distances)
	return stat.Quantile(0.5, stat.Empirical, distances, nil)
}
