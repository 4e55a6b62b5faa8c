package report

import (
	"encoding/json"

	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/tuner"
)

// A t4File is version 1.0.0 of the Open Autotuning Results Schema, known as T4.
type t4File struct {
	SchemaVersion string     `json:"schema_version"`
	Results       []t4Result `json:"results"`
}

type t4Result struct {
	Configuration map[string]int64 `json:"configuration"`
	Times         t4Times          `json:"times"`
	Invalidity    string           `json:"invalidity"`
	Correctness   int              `json:"correctness"`
	Measurements  []t4Measurement  `json:"measurements"`
	Objectives    []string         `json:"objectives"`
}

type t4Times struct {
	// Runtimes has the median alone, since a measurement does not keep its samples.
	Runtimes []float64 `json:"runtimes"`
}

type t4Measurement struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
	Unit  string  `json:"unit"`
}

var t4Invalidity = map[measurements.Cause]string{
	measurements.NotRejected: "correct",
	measurements.NotCompiled: "compile",
	measurements.NotLaunched: "runtime",
	measurements.TooSlow:     "timeout",
	measurements.Hung:        "timeout",
	measurements.Faulted:     "runtime",
	measurements.WrongOutput: "correctness",
}

// T4 returns one rule's timings in the results format that other autotuners read. Every configuration has the same
// names: the rule's parameters, the block unless it follows from those, and the cap if any timing has one.
func T4(m *Timed) ([]byte, error) {
	file := t4File{SchemaVersion: "1.0.0", Results: []t4Result{}}
	anyCapped := false
	for _, t := range m.Timings {
		result := newT4Result(m, &t)
		anyCapped = anyCapped || result.Configuration[config.CapName] > 0
		file.Results = append(file.Results, result)
	}
	for _, result := range file.Results {
		if _, isCapped := result.Configuration[config.CapName]; anyCapped && !isCapped {
			result.Configuration[config.CapName] = 0
		}
	}
	text, err := json.MarshalIndent(file, "", " ")
	return append(text, '\n'), err
}

func newT4Result(m *Timed, t *tuner.Timing) t4Result {
	result := t4Result{
		Configuration: t.Variant.Params.Values(),
		Times:         t4Times{Runtimes: []float64{}},
		Invalidity:    t4Invalidity[measurements.CauseOf(t.Rejected)],
		Measurements:  []t4Measurement{},
		Objectives:    []string{"time"},
	}
	if result.Configuration == nil {
		result.Configuration = map[string]int64{}
	}
	if !m.BlockIsDerived {
		for axis, name := range config.AxisNames {
			result.Configuration["block_"+name] = t.Block[axis]
		}
	}
	if t.Rejected != "" {
		return result
	}
	time := t4Measurement{Name: "time", Value: t.Median / 1000, Unit: "ms"}
	if isFromTimePattern(&m.Measurement) {
		time = t4Measurement{Name: "time", Value: t.Median}
	}
	result.Correctness = 1
	result.Times.Runtimes = []float64{time.Value}
	result.Measurements = []t4Measurement{time}
	return result
}
