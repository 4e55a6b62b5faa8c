package input

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// Loaded is what one device makes of a program.
type Loaded struct {
	Device devices.Device
	// Status is that of the program's worst module.
	Status
	// Modules counts the program's modules, and Missing those with no code for the device.
	Modules, Missing int
	// Targets lists the images that the driver chooses.
	Targets []devices.Target
	// Kernels holds the kernels of those images.
	Kernels []*occupancy.Kernel

	program  *Program
	bySymbol map[string][]*occupancy.Kernel
	// unsure holds, by symbol, the status of modules that do not load or may not.
	unsure map[string]*Status
	code   map[*occupancy.Kernel][]byte
}

// A Status says whether code loads, and what to do about it if not.
type Status struct {
	Verdict devices.LoadVerdict
	// Error is the runtime's name for a failure.
	Error       string
	Reason      string
	Fixes       []string
	Assumptions []string
}

// On applies the driver's choice of image to each of the program's modules.
func (p *Program) On(d devices.Device) *Loaded {
	attempts := p.attempts(&d)
	l := &Loaded{Device: d, Modules: len(attempts), program: p,
		bySymbol: map[string][]*occupancy.Kernel{}, unsure: map[string]*Status{}, code: map[*occupancy.Kernel][]byte{}}
	if p.profiled {
		l.Status = profiledStatus
	}
	var sources words.Set
	worstIsMissing := false
	for i, a := range attempts {
		m, choice := a.Module, a.choice
		status := l.statusOf(m, choice)
		if runtime := cmp.Or(d.CUDA, m.Toolkit()); a.failedLink && runtime.Major >= 13 {
			status.Error = "cudaErrorSymbolNotFound" // Seen with CUDA 13.0, for separately compiled code.
		}
		missing := choice.Index < 0 && (m.Build == nil || m.Build.Open == "")
		if i == 0 || status.Verdict > l.Verdict || status.Verdict == l.Verdict && missing && !worstIsMissing {
			l.Status, worstIsMissing = *status, missing
		}
		if missing {
			if l.Missing++; len(sources) < 100 {
				sources.Add(m.Source)
			}
		} else if choice.Index >= 0 {
			l.load(m, choice)
		}
		if status.Verdict >= devices.LoadUnknown && !choice.Estimate {
			l.markUnsure(m, status)
		}
	}
	slices.SortFunc(l.Targets, devices.Target.Compare)
	if l.Missing > 0 && l.Missing < l.Modules {
		l.Reason = fmt.Sprintf("only %s of %s load; for the others (in %s), %s",
			words.Number(l.Modules-l.Missing), words.Count(l.Modules, "module"), words.Some(sources, 3), l.Reason)
	}
	return l
}

func (l *Loaded) statusOf(m *code.Module, choice devices.Choice) *Status {
	d := &l.Device
	s := &Status{Verdict: choice.Verdict, Error: choice.Error, Reason: choice.Reason}
	switch {
	case choice.Estimate:
		s.Fixes = []string{fmt.Sprintf("build with CUDA %s", d.CUDA)}
		s.Assumptions = []string{estimate(d, m.Images[choice.Index].Toolkit)}
	case choice.Verdict >= devices.LoadUnknown:
		s.Fixes = []string{d.Remedy(m.Build, m.Toolkit())}
	case m.Images[choice.Index].Target.CC == 0:
		s.Verdict, s.Reason = devices.LoadUnknown, "the input does not say which architecture its figures are for"
		s.Fixes = []string{"pass the binary, or a log with ptxas's lines (-Xptxas -v)"}
	}
	if m.Build != nil && choice.Verdict == devices.LoadJIT && d.CUDA.Known() {
		if needed := firstToolkit(m.Build); needed.Compare(d.CUDA) > 0 {
			s.Assumptions = append(s.Assumptions, fmt.Sprintf("The whole list needs CUDA %s, whose PTX is too new for %s. "+
				"It loads only if built with CUDA %s or older, without the newer architectures.", needed, d.Name, d.CUDA))
		}
	}
	if m.Build != nil && m.Build.Note != "" {
		if s.Assumptions = append(s.Assumptions, sentence(m.Build.Note)); s.Verdict == devices.LoadFails {
			s.Reason = m.Build.Note + "; " + s.Reason
		}
	}
	if s.Verdict != devices.LoadFails {
		return s
	}
	switch olderCubin := func(i code.Image) bool { return i.Target.CC <= d.CC }; {
	case m.Build != nil && m.Build.Open != "":
		s.Verdict, s.Error, s.Reason = devices.LoadUnknown, "", m.Build.Open
		s.Fixes = append(s.Fixes, "pass the binary, which shows what was built")
	case m.MayHidePTX && slices.ContainsFunc(m.Images, olderCubin):
		s.Verdict, s.Error = devices.LoadUnknown, ""
		s.Reason += "; it fails unless the build also embeds PTX, which this input does not show"
		s.Fixes = append(s.Fixes, "pass the binary, which shows its PTX")
	case s.Error == devices.ErrorUnsupportedPTX && !d.LastCUDA.Known():
		s.Fixes = append(s.Fixes, fmt.Sprintf("update the driver to one for CUDA %s", m.Toolkit()))
	case s.Error == devices.ErrorUnsupportedPTX:
		s.Fixes = []string{fmt.Sprintf("build with CUDA %s: %s", d.CUDA, d.Remedy(m.Build, d.CUDA))}
	case d.CUDA.Known() && d.CUDA.Major <= 10:
		s.Reason += ` (CUDA 10 may report this as "invalid device symbol" or "invalid device function")`
	}
	return s
}

func (l *Loaded) markUnsure(m *code.Module, status *Status) {
	for _, image := range m.Images {
		if image.Target.CC == 0 {
			continue // Such figures are used on trust, and each kernel says so.
		}
		for _, k := range image.Kernels {
			if earlier := l.unsure[k.Symbol]; earlier == nil || earlier.Verdict < status.Verdict {
				l.unsure[k.Symbol] = status
			}
		}
	}
}

// load adds the chosen image's kernels, each with what it takes on trust on this device.
func (l *Loaded) load(m *code.Module, choice devices.Choice) {
	image := &m.Images[choice.Index]
	if image.Target.CC != 0 && !slices.Contains(l.Targets, image.Target) {
		l.Targets = append(l.Targets, image.Target)
	}
	kernels := image.Kernels
	if image.Unlisted {
		kernels = borrowKernels(m, image)
	}
	shared := imageAssumptions(&l.Device, image, choice)
	var previous, combined []string
	for _, k := range kernels {
		own := kernelAssumption(&l.Device, k)
		if len(shared) > 0 || own != "" {
			// Neighbours mostly assume the same, and then share one slice.
			if combined == nil || own != "" || !slices.Equal(k.Assumptions, previous) {
				previous, combined = k.Assumptions, slices.Concat(k.Assumptions, shared)
			}
			k = new(*k)
			k.Assumptions = combined
			if k.Target.CC == 0 {
				// Whether the figure counts the reserved memory depends on the architecture too.
				k.StaticSmem.Min = code.OwnSmem(k.StaticSmem.Min, l.Device.CC)
			}
			if own != "" {
				code.Assume(k, own)
			}
		}
		if l.Kernels = append(l.Kernels, k); image.Content != nil && !m.Relocatable {
			l.code[k] = image.Content
		}
		l.bySymbol[k.Symbol] = append(l.bySymbol[k.Symbol], k)
	}
}

// borrowKernels lists the kernels of an image that the input only names, from its nearest sibling.
func borrowKernels(m *code.Module, image *code.Image) []*occupancy.Kernel {
	distance := func(i code.Image) int {
		if i.Unlisted {
			return 1 << 20
		}
		return max(int(i.Target.CC-image.Target.CC), int(image.Target.CC-i.Target.CC))
	}
	sibling := slices.MinFunc(m.Images, func(a, b code.Image) int { return cmp.Compare(distance(a), distance(b)) })
	var kernels []*occupancy.Kernel
	for _, k := range sibling.Kernels {
		k = new(*k)
		if k.Target.CC != image.Target.CC {
			code.Assume(k, fmt.Sprintf("Shared memory is taken to be the same for %s as for %s.", image.Target, k.Target))
		}
		k.Target, k.Virtual, k.Stage, k.Registers = image.Target, image.Target.CC, occupancy.Uncompiled, code.AnyRegisters
		k.Stack, k.SpillStores, k.SpillLoads = occupancy.NotShown, occupancy.NotShown, occupancy.NotShown
		kernels = append(kernels, k)
	}
	return kernels
}

// KernelsOf returns the kernels with a symbol that the device loads; twins give several. If a module
// with that symbol does not load, or may not, the Status says so. Otherwise it is nil.
func (l *Loaded) KernelsOf(symbol string) ([]*occupancy.Kernel, *Status) {
	return l.bySymbol[symbol], l.unsure[symbol]
}

// CodeOf returns the cubin or PTX that holds one of the loaded kernels. It is nil unless the program
// was read with KeepCode, and for code that must be linked first.
func (l *Loaded) CodeOf(k *occupancy.Kernel) []byte { return l.code[k] }
