package main

import (
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

const fittingSuite, heldOutSuite = "bench/suite/fitting", "bench/suite/heldout"

// A suite is kernels with an exhaustive sweep of their blocks.
type suite struct {
	dir    string
	device devices.Device
	config *tuner.Config
	// withPTX is the binary that was timed, and fromLog nvcc's log of it.
	withPTX, fromLog *input.Program
	trials           []tuner.Trial
	sweeps           map[string]*tuner.Measurement
}

func loadSuite(dir string) (*suite, error) {
	recorded := func(name string) string { return filepath.Join(dir, "recorded", name) }
	sweeps, err := tuner.ReadMeasurements(recorded("sweep.toml"))
	if err != nil {
		return nil, err
	}
	s := &suite{dir: dir, sweeps: map[string]*tuner.Measurement{}}
	for i, m := range sweeps {
		s.sweeps[m.Rule] = &sweeps[i]
	}
	if s.device, err = devices.Lookup(sweeps[0].GPU); err != nil {
		return nil, err
	}
	if s.config, err = tuner.ReadConfig(filepath.Join(dir, "launchfit.toml")); err != nil {
		return nil, err
	}
	binaries, err := filepath.Glob(recorded("*.fatbin"))
	if err != nil {
		return nil, err
	}
	if s.withPTX, err = input.Read(binaries, input.Options{}); err != nil {
		return nil, err
	}
	if s.fromLog, err = input.Read([]string{recorded("build.log")}, input.Options{}); err != nil {
		return nil, err
	}
	if s.trials, err = tuner.Trials(s.withPTX, s.device, s.config); err != nil {
		return nil, err
	}
	for _, t := range s.trials {
		if m := s.sweeps[t.Subject.Rule]; m == nil || m.StaleFor(&t.Subject) != "" {
			return nil, fmt.Errorf("%s: the sweep of %s is missing or stale", dir, t.Subject.Rule)
		}
	}
	return s, nil
}

// slowdown returns a block's time over that of the rule's best, or NaN if it was not timed.
func (s *suite) slowdown(rule string, block occupancy.Dim3) float64 {
	m, best := s.sweeps[rule], math.Inf(1)
	for _, t := range m.Timings {
		if t.Samples > 0 {
			best = min(best, t.Median)
		}
	}
	if t := m.Timing(block); t != nil && t.Samples > 0 {
		return t.Median / best
	}
	return math.NaN()
}

// A score is one way to pick, with its block and slowdown for each of the suite's trials.
type score struct {
	name      string
	blocks    []occupancy.Dim3
	slowdowns []float64
}

func (s *suite) score() ([]score, error) {
	picks := map[*input.Program]map[string]occupancy.Dim3{s.withPTX: {}, s.fromLog: {}}
	for program, blocks := range picks {
		r, err := tuner.Tune(program, []devices.Device{s.device}, tuner.Options{Config: s.config})
		if err != nil {
			return nil, err
		}
		for _, p := range r.Picks {
			blocks[p.Name] = p.Block
		}
	}
	raced, err := tuner.ReadMeasurements(filepath.Join(s.dir, "recorded", "race.toml"))
	if err != nil {
		return nil, err
	}
	winners := map[string]occupancy.Dim3{}
	for _, m := range raced {
		winners[m.Rule] = m.Winner
	}
	scores := []score{{name: "launchfit bench"}, {name: "launchfit, with PTX"}, {name: "launchfit, from a log"}, {name: "256 threads"}, {name: "cudaOccupancyMaxPotentialBlockSize"}}
	for _, t := range s.trials {
		rule := t.Subject.Rule
		for i, block := range []occupancy.Dim3{winners[rule], picks[s.withPTX][rule], picks[s.fromLog][rule], t.Flat, t.MaxOccupancy} {
			scores[i].blocks, scores[i].slowdowns = append(scores[i].blocks, block), append(scores[i].slowdowns, s.slowdown(rule, block))
		}
	}
	return scores, nil
}

func printScores(w io.Writer, s *suite, scores []score, verbose bool) {
	fmt.Fprintf(w, "%s: %d kernels on %s\n\n| pick | geometric mean | worst | within 5%% |\n|---|---|---|---|\n", s.dir, len(s.trials), s.device.Name)
	for _, sc := range scores {
		near := len(slices.DeleteFunc(slices.Clone(sc.slowdowns), func(x float64) bool { return x > 1.05 }))
		fmt.Fprintf(w, "| %s | %.3f | %.2f | %d |\n", sc.name, stat.GeometricMean(sc.slowdowns, nil), slices.Max(sc.slowdowns), near)
	}
	for i := 0; verbose && i < len(s.trials); i++ {
		fmt.Fprintf(w, "%-22s", s.trials[i].Subject.Rule)
		for _, sc := range scores {
			fmt.Fprintf(w, " %9s %.2f", sc.blocks[i], sc.slowdowns[i])
		}
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w)
}
