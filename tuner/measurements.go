package tuner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/occupancy"
)

// MeasurementsName is the usual name of a file of measurements, beside the config.
const MeasurementsName = "launchfit-measurements.toml"

const measurementsVersion = 1

// A Measurement is the timing of one rule's blocks on one GPU.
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

// A Timing is what became of one block.
type Timing struct {
	Block   occupancy.Dim3 `toml:"block" json:"block"`
	Variant Variant        `toml:"-" json:"variant,omitzero"`
	// Rejected says why the block must not be used, such as output that differs. It is empty if it may.
	Rejected string `toml:"rejected" json:"rejected,omitempty"`
	Samples  int    `toml:"n" json:"samples"`
	// Median is in microseconds, or in the unit of a command's figure. Low and High bound it with 95% confidence.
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
func (m *Measurement) SamePlace(other *Measurement) bool {
	return m.Rule == other.Rule && m.GPU == other.GPU && m.SMs == other.SMs
}

// StaleFor says why the measurement does not hold for the subject that current describes, or "" if it does.
func (m *Measurement) StaleFor(current *Measurement) string {
	switch {
	case m.Figures != current.Figures, m.Code != current.Code && m.Code != "" && current.Code != "":
		return "the kernel's code has changed"
	case m.Problem != current.Problem:
		return "the problem has changed"
	case m.Setup != current.Setup:
		return "the rule or its arguments have changed"
	}
	return ""
}

// ReadMeasurements reads and merges files of measurements. Of two for the same code, rule and GPU,
// a complete one wins, and then the later.
func ReadMeasurements(paths ...string) ([]Measurement, error) {
	var all []Measurement
	for _, path := range paths {
		text, err := textfile.ReadFile(path)
		if err != nil {
			return nil, err
		}
		found, err := parseMeasurements(path, text)
		if err != nil {
			return nil, err
		}
		for _, m := range found {
			i := slices.IndexFunc(all, func(old Measurement) bool { return old.SamePlace(&m) && old.StaleFor(&m) == "" })
			if i < 0 {
				all = append(all, m)
			} else if m.Complete || !all[i].Complete {
				all[i] = m
			}
		}
	}
	return all, nil
}

func parseMeasurements(path, text string) ([]Measurement, error) {
	var file struct {
		Version     int64
		Measurement []Measurement
	}
	if err := tomlfile.Decode(path, text, measurementsVersion, &file); err != nil {
		return nil, err
	}
	for i := range file.Measurement {
		if err := file.Measurement[i].validate(); err != nil {
			return nil, &textfile.Error{File: path, Err: fmt.Errorf("measurement %d: %w", i+1, err)}
		}
	}
	return file.Measurement, nil
}

func (m *Measurement) validate() error {
	if m.Rule == "" || m.Arch == 0 {
		return errors.New("it lacks its rule or its arch")
	}
	isTime := func(x float64) bool { return x >= 0 && x <= 1e300 } // NaN is not.
	seen := map[occupancy.Dim3]bool{}
	for _, t := range m.Timings {
		switch {
		case slices.Min(t.Block[:]) < 1:
			return fmt.Errorf("%v is no block", t.Block[:])
		case seen[t.Block]:
			return fmt.Errorf("the block %s is listed twice", t.Block)
		case (t.Samples > 0) == (t.Rejected != ""):
			return fmt.Errorf("the block %s must have either samples or a reason for its rejection", t.Block)
		case t.Samples > 0 && (t.Median == 0 || !isTime(t.Median) || !isTime(t.Low) || !isTime(t.High)):
			return fmt.Errorf("the block %s has the time %g, from %g to %g", t.Block, t.Median, t.Low, t.High)
		}
		seen[t.Block] = true
	}
	if t := m.Timing(m.Winner); !m.Winner.IsZero() && (t == nil || t.Rejected != "") {
		return errors.New("its winner is not among the blocks that were timed")
	}
	return nil
}

// FormatMeasurements returns the file that ReadMeasurements reads. It is sorted, so that files from
// several machines merge well in version control.
func FormatMeasurements(all []Measurement) []byte {
	var b strings.Builder
	fmt.Fprintf(&b, "# Written by `launchfit bench`. Times are in microseconds, unless a command printed them.\nversion = %d\n", measurementsVersion)
	dim := func(d occupancy.Dim3) string { return fmt.Sprintf("[%d, %d, %d]", d[0], d[1], d[2]) }
	q := tomlfile.Quote
	for _, m := range slices.SortedStableFunc(slices.Values(all), func(a, b Measurement) int {
		return cmp.Or(cmp.Compare(a.GPU, b.GPU), cmp.Compare(a.SMs, b.SMs), cmp.Compare(a.Rule, b.Rule))
	}) {
		fmt.Fprintf(&b, "\n[[measurement]]\nrule = %s\ngpu = %s\narch = %q\nsm_count = %d\ncode = %s\nfigures = %s\n", q(m.Rule), q(m.GPU), m.Arch, m.SMs, q(m.Code), q(m.Figures))
		fmt.Fprintf(&b, "problem = %s\nsetup = %s\nmethod = %s\ncomplete = %t\nwinner = %s\ntimings = [\n", dim(m.Problem), q(m.Setup), q(m.Method), m.Complete, dim(m.Winner))
		for _, t := range m.Timings {
			fmt.Fprintf(&b, "  { block = %s", dim(t.Block))
			if t.Rejected != "" {
				fmt.Fprintf(&b, ", rejected = %s", q(t.Rejected))
			}
			if t.Samples > 0 {
				fmt.Fprintf(&b, ", n = %d, median = %.5g, low = %.5g, high = %.5g", t.Samples, t.Median, t.Low, t.High)
			}
			b.WriteString(" },\n")
		}
		b.WriteString("]\n")
	}
	return []byte(b.String())
}
