package main

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/launchfit/launchfit/internal/analysis/cost"
)

// loss is what the fit minimises: the mean regret of the picks, with a little of the error in the estimates.
func loss(samples []sample, c *cost.Constants) float64 {
	const misfitWeight = 0.15
	total := 0.0
	for i := range samples {
		s := &samples[i]
		model, estimates := s.estimate(c)
		total += s.expectedRegret(model, estimates) + misfitWeight*s.misfit(model, estimates)
	}
	return total / float64(len(samples))
}

// expectedRegret is that of a random pick that favours the best scores. Unlike the regret of the one best score,
// it changes smoothly with the constants.
func (s *sample) expectedRegret(model *cost.Model, estimates []cost.Estimate) float64 {
	// A score that is worse by this much is picked e times less often.
	const softness = 0.015
	chances := make([]float64, len(estimates))
	for i := range estimates {
		chances[i] = model.Score(&estimates[i])
	}
	best := slices.Min(chances)
	for i, score := range chances {
		chances[i] = math.Exp((best - score) / softness)
	}
	return stat.Mean(s.regrets, chances)
}

// misfit is how far the timings are from the scenarios that explain them best, allowing for their chances. It keeps
// the meaning of the terms and of the chances, which the regret alone would trade against each other.
func (s *sample) misfit(model *cost.Model, estimates []cost.Estimate) float64 {
	const (
		// A scenario whose ratios are further off by this much is e times less likely.
		ratioError = 0.03
		// Timings differ by this much from noise alone.
		noise = 0.01
		// The whole time may be off by far more than the ratios, so it only makes a scenario a little less likely.
		timeError, timeWeight = 0.2, 0.3
	)
	weights := make([]float64, len(estimates))
	for i, regret := range s.regrets {
		weights[i] = math.Exp(-2 * regret) // The fast blocks matter most.
	}
	misses := make([]float64, len(estimates))
	logLikelihoods := make([]float64, len(model.Chances()))
	for scenario, chance := range model.Chances() {
		for i := range estimates {
			misses[i] = estimates[i].LogTimes[scenario] - s.logBest - s.regrets[i]
		}
		commonMiss := stat.Mean(misses, weights)
		for i, miss := range misses {
			misses[i] = math.Hypot(miss-commonMiss, noise)
		}
		logLikelihoods[scenario] = math.Log(chance) - stat.Mean(misses, weights)/ratioError
		if !s.problem.Size.IsZero() {
			logLikelihoods[scenario] -= timeWeight * math.Log1p(commonMiss*commonMiss/(timeError*timeError))
		}
	}
	return -ratioError * floats.LogSumExp(logLikelihoods)
}
