// Package measurements is the format of launchfit-measurements.toml: it reads, checks, merges and
// writes the file. tuner.Measurement documents what the values mean.
package measurements

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

const version = 1

// An Entry is the timing of one rule's candidates on one GPU.
type Entry struct {
	Subject
	Method   string `toml:"method"`
	Complete bool   `toml:"complete"`

	// Winner, WinnerParams and WinnerCode name one of the timings. Winner is zero if there is none.
	Winner       occupancy.Dim3   `toml:"winner"`
	WinnerParams map[string]int64 `toml:"winner_params"`
	WinnerCode   string           `toml:"winner_code"`
	Timings      []Timing         `toml:"timings"`
}

// A Subject says what was timed, and where.
type Subject struct {
	Rule string     `toml:"rule"`
	GPU  string     `toml:"gpu"`
	Arch devices.CC `toml:"arch"`
	SMs  int        `toml:"sm_count"`

	Code          string         `toml:"code"`
	ResourceUsage string         `toml:"figures"`
	Problem       occupancy.Dim3 `toml:"problem"`
	Setup         string         `toml:"setup"`
}

// A Timing is what became of one candidate, which Block, Params and Code name.
type Timing struct {
	Block  occupancy.Dim3   `toml:"block"`
	Params map[string]int64 `toml:"params"`
	Code   string           `toml:"code"`

	Rejected string  `toml:"rejected"`
	Samples  int     `toml:"n"`
	Median   float64 `toml:"median"`
	Low      float64 `toml:"low"`
	High     float64 `toml:"high"`
}

// Hash returns the digest that a Subject's Code and Setup are. The parts must encode as JSON.
func Hash(parts ...any) string {
	text, _ := json.Marshal(parts)
	return code.Hash(text)
}

// SameRuleAndGPU reports whether both are of one rule on one kind of GPU.
func (s Subject) SameRuleAndGPU(other Subject) bool {
	return s.Rule == other.Rule && s.GPU == other.GPU && s.SMs == other.SMs
}

// StaleFor says why timings of s do not hold for current, or "" if they do.
func (s Subject) StaleFor(current Subject) string {
	// A log has no hash of the code, so its resource usage must do.
	bothHashed := s.Code != "" && current.Code != ""
	switch {
	case s.ResourceUsage != current.ResourceUsage, bothHashed && s.Code != current.Code:
		return "the kernel's code has changed"
	case s.Problem != current.Problem:
		return "the problem has changed"
	case s.Setup != current.Setup:
		return "the rule or its arguments have changed"
	}
	return ""
}

// Read reads and merges files. Of two entries for the same code, rule and GPU, a complete one wins,
// and then the later.
func Read(paths ...string) ([]Entry, error) {
	var all []Entry
	for _, path := range paths {
		found, err := readFile(path)
		if err != nil {
			return nil, err
		}
		for _, e := range found {
			i := slices.IndexFunc(all, func(old Entry) bool {
				return old.SameRuleAndGPU(e.Subject) && old.StaleFor(e.Subject) == ""
			})
			if i < 0 {
				all = append(all, e)
			} else if e.Complete || !all[i].Complete {
				all[i] = e
			}
		}
	}
	return all, nil
}

func readFile(path string) ([]Entry, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var file struct {
		Version     int64
		Measurement []Entry
	}
	if err := tomlfile.Decode(path, text, version, &file); err != nil {
		return nil, err
	}
	for i := range file.Measurement {
		if err := file.Measurement[i].validate(); err != nil {
			return nil, &textfile.Error{File: path, Err: fmt.Errorf("measurement %d: %w", i+1, err)}
		}
	}
	return file.Measurement, nil
}
