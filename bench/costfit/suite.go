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

const (
	fittingSuite = "bench/suite/fitting"
	heldOutSuite = "bench/suite/heldout"
)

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
	s.device, err = devices.Lookup(sweeps[0].GPU)
	if err != nil {
		return nil, err
	}
	s.config, err = tuner.ReadConfig(filepath.Join(dir, "launchfit.toml"))
	if err != nil {
		return nil, err
	}
	binaries, err := filepath.Glob(recorded("*.fatbin"))
	if err != nil {
		return nil, err
	}
	s.withPTX, err = input.Read(binaries, input.Options{})
	if err != nil {
		return nil, err
	}
	s.fromLog, err = input.Read([]string{recorded("build.log")}, input.Options{})
	if err != nil {
		return nil, err
	}
	s.trials, err = tuner.Trials(s.withPTX, s.device, s.config)
	if err != nil {
		return nil, err
	}
	for _, t := range s.trials {
		if m := s.sweeps[t.Subject.Rule]; m == nil || m.StaleFor(&t.Subject) != "" {
			return nil, fmt.Errorf("%s: the sweep of %s is missing or stale", dir, t.Subject.Rule)
		}
	}
	return s, nil
}

// bestTime returns the microseconds of a rule's fastest block.
func (s *suite) bestTime(rule string) float64 {
	best := math.Inf(1)
	for _, t := range s.sweeps[rule].Timings {
		if t.Samples > 0 {
			best = min(best, t.Median)
		}
	}
	return best
}

// slowdown returns a block's time over that of the rule's best, or NaN if it was not timed.
func (s *suite) slowdown(rule string, block occupancy.Dim3) float64 {
	if t := s.sweeps[rule].Timing(block); t != nil && t.Samples > 0 {
		return t.Median / s.bestTime(rule)
	}
	return math.NaN()
}

// A score is one way to pick, with its block and slowdown for each of the suite's trials.
type score struct {
	name      string
	blocks    []occupancy.Dim3
	slowdowns []float64
}

// A blockByRule holds one way's pick for each rule.
type blockByRule map[string]occupancy.Dim3

// tunedBlocks returns the model's picks for a program.
func (s *suite) tunedBlocks(program *input.Program) (blockByRule, error) {
	result, err := tuner.Tune(program, []devices.Device{s.device}, tuner.Options{Config: s.config})
	if err != nil {
		return nil, err
	}
	blocks := blockByRule{}
	for _, p := range result.Picks {
		blocks[p.Name] = p.Block
	}
	return blocks, nil
}

// racedBlocks returns the winners of a recorded run of bench.
func (s *suite) racedBlocks() (blockByRule, error) {
	measurements, err := tuner.ReadMeasurements(filepath.Join(s.dir, "recorded", "race.toml"))
	if err != nil {
		return nil, err
	}
	blocks := blockByRule{}
	for _, m := range measurements {
		blocks[m.Rule] = m.Winner
	}
	return blocks, nil
}

// score returns the scores of launchfit's three ways to pick, and then those of the three baselines.
func (s *suite) score() ([]score, error) {
	raced, err := s.racedBlocks()
	if err != nil {
		return nil, err
	}
	withPTX, err := s.tunedBlocks(s.withPTX)
	if err != nil {
		return nil, err
	}
	fromLog, err := s.tunedBlocks(s.fromLog)
	if err != nil {
		return nil, err
	}
	flat, square, maxOccupancy := blockByRule{}, blockByRule{}, blockByRule{}
	for _, t := range s.trials {
		flat[t.Subject.Rule] = t.Flat
		square[t.Subject.Rule] = t.Flat
		if t.Subject.Problem.Rank() > 1 {
			square[t.Subject.Rule] = occupancy.Dim3{16, 16, 1}
		}
		maxOccupancy[t.Subject.Rule] = t.MaxOccupancy
	}
	return []score{
		s.scoreOf("launchfit bench", raced),
		s.scoreOf("launchfit, with PTX", withPTX),
		s.scoreOf("launchfit, from a log", fromLog),
		s.scoreOf("256 threads, or 32x8", flat),
		s.scoreOf("256 threads, or 16x16", square),
		s.scoreOf("cudaOccupancyMaxPotentialBlockSize", maxOccupancy),
	}, nil
}

func (s *suite) scoreOf(name string, picks blockByRule) score {
	sc := score{name: name}
	for _, t := range s.trials {
		block := picks[t.Subject.Rule]
		sc.blocks = append(sc.blocks, block)
		sc.slowdowns = append(sc.slowdowns, s.slowdown(t.Subject.Rule, block))
	}
	return sc
}

func printScores(w io.Writer, s *suite, scores []score, verbose bool) {
	fmt.Fprintf(w, "%s: %d kernels on %s\n\n", s.dir, len(s.trials), s.device.Name)
	fmt.Fprint(w, "| pick | geometric mean | worst | within 5% |\n|---|---|---|---|\n")
	for _, sc := range scores {
		mean := stat.GeometricMean(sc.slowdowns, nil)
		near := slices.DeleteFunc(slices.Clone(sc.slowdowns), func(x float64) bool { return x > 1.05 })
		fmt.Fprintf(w, "| %s | %.3f | %.2f | %d |\n", sc.name, mean, slices.Max(sc.slowdowns), len(near))
	}
	if verbose {
		for i, t := range s.trials {
			fmt.Fprintf(w, "%-22s", t.Subject.Rule)
			for _, sc := range scores {
				fmt.Fprintf(w, " %9s %.2f", sc.blocks[i], sc.slowdowns[i])
			}
			fmt.Fprintln(w)
		}
	}
	fmt.Fprintln(w)
}
