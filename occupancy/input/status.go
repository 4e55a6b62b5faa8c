package input

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
)

// A Status says whether code loads, and what to do about it if not.
type Status struct {
	Verdict devices.LoadVerdict
	// Error is the runtime's name for a failure.
	Error       string
	Reason      string
	Fixes       []string
	Assumptions []string
	// Estimate is true if the verdict is unknown only because the code is from a newer toolkit than the device has.
	Estimate bool
}

// statusOf returns the status of one module, given the image that the device's driver chooses from it.
func statusOf(d *devices.Device, m *code.Module, choice devices.Choice) *Status {
	s := &Status{Verdict: choice.Verdict, Error: choice.Error, Reason: choice.Reason, Estimate: choice.Estimate}
	switch {
	case choice.Estimate:
		s.Fixes = []string{fmt.Sprintf("build with CUDA %s", d.CUDA)}
		s.Assumptions = []string{toolkitTooNew(d, m.Images[choice.Index].Toolkit)}
	case choice.Verdict >= devices.LoadUnknown:
		s.Fixes = []string{d.Remedy(m.Build, m.Toolkit())}
	case m.Images[choice.Index].Target.CC == 0:
		s.Verdict = devices.LoadUnknown
		s.Reason = "the input does not say which architecture its resource usage is for"
		s.Fixes = []string{"pass the binary, or a log with ptxas's lines (-Xptxas -v)"}
	}
	if m.Build != nil {
		s.addListAssumptions(d, m.Build, choice)
	}
	if s.Verdict == devices.LoadFails {
		s.refineFailure(d, m)
	}
	return s
}

// addListAssumptions adds what is assumed about a module that is known from its architecture list.
func (s *Status) addListAssumptions(d *devices.Device, b *devices.Build, choice devices.Choice) {
	if choice.Verdict == devices.LoadJIT && d.CUDA.Known() {
		if needed := firstToolkit(b); needed.Compare(d.CUDA) > 0 {
			s.Assumptions = append(s.Assumptions, fmt.Sprintf(
				"The whole list needs CUDA %s, whose PTX is too new for %s. "+
					"It loads only if built with CUDA %s or older, without the newer architectures.",
				needed, d.Name, d.CUDA))
		}
	}
	if b.Note != "" {
		s.Assumptions = append(s.Assumptions, sentence(b.Note))
		if s.Verdict == devices.LoadFails {
			s.Reason = b.Note + "; " + s.Reason
		}
	}
}

// refineFailure turns a failure into unknown if the input may not show all of the module's code.
// Otherwise it adds what helps with this kind of failure.
func (s *Status) refineFailure(d *devices.Device, m *code.Module) {
	// The PTX that a log hides would be for one of its cubins, and PTX serves only newer GPUs.
	notNewer := func(i code.Image) bool { return i.Target.CC <= d.CC }
	driverCanBeUpdated := !d.LastCUDA.Known()
	switch {
	case hasIncompleteList(m):
		s.Verdict = devices.LoadUnknown
		s.Error = ""
		s.Reason = m.Build.Open
		s.Fixes = append(s.Fixes, "pass the binary, which shows what was built")
	case m.MayHidePTX && slices.ContainsFunc(m.Images, notNewer):
		s.Verdict = devices.LoadUnknown
		s.Error = ""
		s.Reason += "; it fails unless the build also embeds PTX, which this input does not show"
		s.Fixes = append(s.Fixes, "pass the binary, which shows its PTX")
	case s.Error == devices.ErrorUnsupportedPTX && driverCanBeUpdated:
		s.Fixes = append(s.Fixes, fmt.Sprintf("update the driver to one for CUDA %s", m.Toolkit()))
	case s.Error == devices.ErrorUnsupportedPTX:
		s.Fixes = []string{fmt.Sprintf("build with CUDA %s: %s", d.CUDA, d.Remedy(m.Build, d.CUDA))}
	case d.CUDA.Known() && d.CUDA.Major <= 10:
		s.Reason += ` (CUDA 10 may report this as "invalid device symbol" or "invalid device function")`
	}
}

// hasIncompleteList reports whether the module is known from an architecture list that may lack some targets.
func hasIncompleteList(m *code.Module) bool { return m.Build != nil && m.Build.Open != "" }
