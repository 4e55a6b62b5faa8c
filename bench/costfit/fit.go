package main

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"

	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/basics/atomicfile"
)

const constantsFile = "internal/analysis/cost/constants.toml"

// blockStart returns the nanoseconds for each block of the launch that got through its blocks fastest. No launch
// can beat the rate at which the GPU starts them, and short kernels reach it.
func blockStart(samples []sample) float64 {
	least := math.Inf(1)
	for _, s := range samples {
		for i, l := range s.launches {
			least = min(least, 1000*math.Exp(s.logBest+s.regrets[i])/float64(l.Grid.Size()))
		}
	}
	return least
}

// scaled multiplies each constant by the exponential of an offset, which keeps it positive.
func scaled(c cost.Constants, offsets []float64) *cost.Constants {
	for i, offset := range offsets {
		field := reflect.ValueOf(&c).Elem().Field(i)
		field.SetFloat(field.Float() * math.Exp(offset))
	}
	return &c
}

// minimise returns the constants with the least loss on the samples, without the margins.
func minimise(samples []sample) (*cost.Constants, error) {
	const (
		// pull draws the constants towards the prior, so that they do not fit the suite's accidents.
		pull = 0.0005
		// magnify makes the optimiser's first steps of a useful size.
		magnify = 200
	)
	start := blockStart(samples)
	constantsAt := func(offsets []float64) *cost.Constants {
		c := scaled(prior, offsets)
		c.BlockStart = start
		return c
	}
	objective := func(offsets []float64) float64 {
		return magnify * (loss(samples, constantsAt(offsets)) + pull*floats.Dot(offsets, offsets))
	}
	problem := optimize.Problem{
		Func: objective,
		Grad: func(gradient, offsets []float64) {
			fd.Gradient(gradient, objective, offsets, &fd.Settings{Step: 1e-3, Concurrent: true})
		},
	}
	atPrior := make([]float64, reflect.TypeFor[cost.Constants]().NumField())
	method := &optimize.BFGS{Linesearcher: &optimize.Backtracking{}}
	result, err := optimize.Minimize(problem, atPrior, &optimize.Settings{MajorIterations: 40}, method)
	// The loss has corners, and one of them may end the search early with an error. Its result still counts.
	if result == nil {
		return nil, err
	}
	return constantsAt(result.X), nil
}

// setMargins finds the model's error with PTX and without.
func setMargins(c *cost.Constants, samples []sample) {
	isFromLog := func(s sample) bool { return s.kernel.Behavior == nil }
	hasPTX := func(s sample) bool { return !isFromLog(s) }
	c.Margin = margin(slices.DeleteFunc(slices.Clone(samples), isFromLog), c)
	c.GuessMargin = margin(slices.DeleteFunc(slices.Clone(samples), hasPTX), c)
}

func fit(s *suite) error {
	samples := s.samples()
	c, err := minimise(samples)
	if err != nil {
		return err
	}
	setMargins(c, samples)
	text := []byte("# Written by `go run ./bench/costfit -fit`. constants.go says what each one means.\n")
	for field, value := range reflect.ValueOf(*c).Fields() {
		text = fmt.Appendf(text, "%s = %.3g\n", field.Name, value.Float())
	}
	fmt.Printf("loss %.4f; wrote %s\n", loss(samples, c), constantsFile)
	return atomicfile.Write(constantsFile, text)
}
