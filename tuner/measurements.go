package tuner

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/occupancy"
)

// MeasurementsName is the usual name of a file of measurements, beside the config.
const MeasurementsName = "launchfit-measurements.toml"

// A Measurement is the timing of one rule's candidates on one GPU.
type Measurement struct {
	Rule string `toml:"rule" json:"rule"`

	GPU  string     `toml:"gpu" json:"gpu"`
	Arch devices.CC `toml:"arch" json:"arch"`
	SMs  int        `toml:"sm_count" json:"sm_count"`

	// Code is a hash of the kernels' code, or empty if they were known from a log. Figures is their
	// registers and shared memory, which a log can be checked against.
	Code    string `toml:"code" json:"code"`
	Figures string `toml:"figures" json:"figures"`
	// Problem is the rule's. Setup is a hash of all else in the rule that a time depends on.
	Problem occupancy.Dim3 `toml:"problem" json:"problem"`
	Setup   string         `toml:"setup" json:"setup"`
	// Method says how the times were taken, such as "warm race".
	Method string `toml:"method" json:"method"`

	// Complete is false if the run was interrupted, or ran out of time.
	Complete bool `toml:"complete" json:"complete"`
	// Winner is the block to use, or zero if there is none yet.
	Winner occupancy.Dim3 `toml:"winner" json:"winner"`
	// WinnerVariant is the build of the kernel that won with that block.
	WinnerVariant Variant  `toml:"-" json:"winner_variant,omitzero"`
	Timings       []Timing `toml:"timings" json:"timings"`
}

// A Timing is what became of one candidate.
type Timing struct {
	Block   occupancy.Dim3 `toml:"block" json:"block"`
	Variant Variant        `toml:"-" json:"variant,omitzero"`
	// Rejected says why the block must not be used, such as output that differs. It is empty if it may.
	Rejected string `toml:"rejected" json:"rejected,omitempty"`
	Samples  int    `toml:"n" json:"samples"`
	// Median is in microseconds, or in the unit that a command prints. Low and High bound it with 95% confidence.
	Median float64 `toml:"median" json:"median"`
	Low    float64 `toml:"low" json:"low"`
	High   float64 `toml:"high" json:"high"`
}

// Candidate returns what was timed.
func (t *Timing) Candidate() Candidate { return Candidate{Block: t.Block, Variant: t.Variant} }

// Best returns the winning candidate. Its block is zero if there is none yet.
func (m *Measurement) Best() Candidate { return Candidate{Block: m.Winner, Variant: m.WinnerVariant} }

// TimingOf returns a candidate's timing, or nil.
func (m *Measurement) TimingOf(c Candidate) *Timing {
	for i := range m.Timings {
		if m.Timings[i].Candidate() == c {
			return &m.Timings[i]
		}
	}
	return nil
}

// Timing returns the timing of a block with the input's own code, or nil.
func (m *Measurement) Timing(block occupancy.Dim3) *Timing {
	return m.TimingOf(Candidate{Block: block})
}

// SamePlace reports whether both are of one rule on one kind of GPU.
//
// Deprecated: This is part of how files are merged. [ReadMeasurements] does that.
func (m *Measurement) SamePlace(other *Measurement) bool {
	return m.subject().SameRuleAndGPU(other.subject())
}

// StaleFor says why the measurement does not hold for the subject that current describes, or "" if it does.
func (m *Measurement) StaleFor(current *Measurement) string {
	return m.subject().StaleFor(current.subject())
}

// ReadMeasurements reads and merges files of measurements. Of two for the same code, rule and GPU,
// a complete one wins, and then the later.
func ReadMeasurements(paths ...string) ([]Measurement, error) {
	entries, err := measurements.Read(paths...)
	var all []Measurement
	for i := range entries {
		all = append(all, measurementOf(&entries[i]))
	}
	return all, err
}

// FormatMeasurements returns the file that ReadMeasurements reads. It is sorted, so that files from
// several machines merge well in version control.
func FormatMeasurements(all []Measurement) []byte {
	entries := make([]measurements.Entry, len(all))
	for i := range all {
		entries[i] = all[i].entry()
	}
	return measurements.Format(entries)
}

func (m *Measurement) subject() measurements.Subject {
	return measurements.Subject{
		Rule: m.Rule, GPU: m.GPU, Arch: m.Arch, SMs: m.SMs,
		Code: m.Code, ResourceUsage: m.Figures, Problem: m.Problem, Setup: m.Setup,
	}
}

// entry returns the measurement as the file holds it.
func (m *Measurement) entry() measurements.Entry {
	e := measurements.Entry{
		Subject: m.subject(), Method: m.Method, Complete: m.Complete,
		Winner: m.Winner, WinnerParams: m.WinnerVariant.Params.Values(), WinnerCode: m.WinnerVariant.Code,
		Timings: make([]measurements.Timing, len(m.Timings)),
	}
	for i, t := range m.Timings {
		e.Timings[i] = measurements.Timing{
			Block: t.Block, Params: t.Variant.Params.Values(), Code: t.Variant.Code,
			Rejected: t.Rejected, Samples: t.Samples, Median: t.Median, Low: t.Low, High: t.High,
		}
	}
	return e
}

func measurementOf(e *measurements.Entry) Measurement {
	m := Measurement{
		Rule: e.Rule, GPU: e.GPU, Arch: e.Arch, SMs: e.SMs,
		Code: e.Code, Figures: e.ResourceUsage, Problem: e.Problem, Setup: e.Setup,
		Method: e.Method, Complete: e.Complete,
		Winner: e.Winner, WinnerVariant: Variant{Params: NewParams(e.WinnerParams), Code: e.WinnerCode},
	}
	for _, t := range e.Timings {
		m.Timings = append(m.Timings, Timing{
			Block: t.Block, Variant: Variant{Params: NewParams(t.Params), Code: t.Code},
			Rejected: t.Rejected, Samples: t.Samples, Median: t.Median, Low: t.Low, High: t.High,
		})
	}
	return m
}
