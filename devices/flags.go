package devices

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
)

// CoverOptions adjust Cover. The zero CoverOptions give a cubin for each architecture, and PTX for the newest.
type CoverOptions struct {
	// Shortest leaves out the cubins of devices that load an older one of the list.
	Shortest bool
	// NoPTX leaves out the PTX from which the drivers of future GPUs compile.
	NoPTX bool
	// Toolkit is the CUDA release that will build. Zero stands for any.
	Toolkit Version
}

// A Coverage is what to build for a set of devices.
type Coverage struct {
	Targets []Target
	// FirstToolkit and LastToolkit bound the toolkits that can build all targets. LastToolkit may be zero.
	FirstToolkit, LastToolkit Version
	Warnings                  []string
}

// Cover returns the targets that serve the devices. It is an error if no one toolkit builds them all.
func Cover(targets []Device, opts CoverOptions) (Coverage, error) {
	var c Coverage
	var newest, oldest *Device // The devices that set the two bounds.
	sorted := slices.SortedStableFunc(slices.Values(targets), func(a, b Device) int { return cmp.Compare(a.CC, b.CC) })
	for i := range sorted {
		d := &sorted[i]
		if opts.Shortest && slices.ContainsFunc(c.Targets, func(t Target) bool { return d.runs(t) == yes }) {
			continue
		}
		a := d.nameIn(opts.Toolkit)
		if opts.Toolkit.Known() && !a.buildsWith(opts.Toolkit) {
			return c, fmt.Errorf("CUDA %s cannot build for %s, which needs CUDA %s", opts.Toolkit, d, a.Toolkits())
		}
		if t := (Target{CC: a.CC}); !slices.Contains(c.Targets, t) {
			c.Targets = append(c.Targets, t)
		}
		if a.FirstToolkit.Compare(c.FirstToolkit) > 0 {
			c.FirstToolkit, newest = a.FirstToolkit, d
		}
		if a.LastToolkit.Known() && (oldest == nil || a.LastToolkit.Compare(c.LastToolkit) < 0) {
			c.LastToolkit, oldest = a.LastToolkit, d
		}
	}
	if oldest != nil && c.FirstToolkit.Compare(c.LastToolkit) > 0 {
		return c, fmt.Errorf("no one toolkit builds for both %s, which needs CUDA %s or older, and %s, which needs %s or newer; build for them separately",
			oldest, c.LastToolkit, newest, c.FirstToolkit)
	}
	for _, d := range sorted {
		if toolkit := cmp.Or(opts.Toolkit, c.FirstToolkit); d.LastCUDA.Known() && toolkit.Major > d.LastCUDA.Major {
			c.Warnings = append(c.Warnings, fmt.Sprintf("%s runs only what CUDA %d or older builds, and this list is for CUDA %s or newer; build for it separately",
				d, d.LastCUDA.Major, toolkit))
		}
	}
	slices.SortFunc(c.Targets, Target.Compare)
	if !opts.NoPTX && len(c.Targets) > 0 {
		c.Targets = append(c.Targets, Target{CC: c.Targets[len(c.Targets)-1].CC, PTX: true})
	}
	return c, nil
}

// nameIn returns the architecture as a toolkit knows it: Thor is sm_101 to CUDA 12, and sm_110 to 13.
func (a *Arch) nameIn(toolkit Version) *Arch {
	if !toolkit.Known() || a.buildsWith(toolkit) {
		return a
	}
	for _, other := range archs() {
		if (other.loading.RenamedTo == a.CC || a.loading.RenamedTo == other.CC) && other.buildsWith(toolkit) {
			return &other
		}
	}
	return a
}

// Toolkits returns "7.0 to 12.9" or "11.1 or newer".
func (a *Arch) Toolkits() string {
	if a.LastToolkit.Known() {
		return fmt.Sprintf("%s to %s", a.FirstToolkit, a.LastToolkit)
	}
	return a.FirstToolkit.String() + " or newer"
}

// BuildSystems lists what Spell takes.
func BuildSystems() []string {
	return []string{"nvcc", "clang", "cmake", "findcuda", "opencv", "torch", "tensorflow", "make"}
}

// Spell returns the command-line words that ask a build system for the targets, whose PTX must
// have its cubin beside it. For findcuda and make, whose variables have no standard name, the words
// are the bare list.
func Spell(system string, targets []Target) ([]string, error) {
	// each writes every cubin by one format if its PTX is wanted too, and by another if not.
	each := func(withPTX, alone string, name func(Target) string) (items []string) {
		for _, t := range targets {
			format := alone
			if slices.Contains(targets, Target{t.CC, t.Suffix, true}) {
				format = withPTX
			}
			if !t.PTX && format != "" {
				items = append(items, strings.ReplaceAll(format, "N", name(t)))
			}
		}
		return items
	}
	plain, dotted := Target.number, func(t Target) string { return t.CC.Dotted() + strings.TrimLeft(t.number(), "0123456789") }
	switch system {
	case "nvcc":
		var flags []string
		for _, t := range targets {
			flags = append(flags, "-gencode", fmt.Sprintf("arch=compute_%s,code=%s", t.number(), t))
		}
		return flags, nil
	case "clang":
		return slices.Concat(each("--offload-arch=sm_N", "--offload-arch=sm_N", plain), []string{"--no-cuda-include-ptx=all"},
			each("--cuda-include-ptx=sm_N", "", plain)), nil
	case "cmake":
		return []string{"-DCMAKE_CUDA_ARCHITECTURES=" + strings.Join(each("N", "N-real", plain), ";")}, nil
	case "findcuda":
		if i := slices.IndexFunc(targets, func(t Target) bool { return t.CC >= 100 }); i >= 0 {
			return nil, fmt.Errorf("FindCUDA's lists cannot name %s; put nvcc's flags in CUDA_NVCC_FLAGS", targets[i])
		}
		return []string{strings.Join(each("N+PTX", "N", dotted), ";")}, nil
	case "opencv":
		return []string{"-DCUDA_GENERATION=", "-DCUDA_ARCH_BIN=" + strings.Join(each("N", "N", dotted), ","),
			"-DCUDA_ARCH_PTX=" + strings.Join(each("N", "", dotted), ",")}, nil
	case "torch":
		return []string{"TORCH_CUDA_ARCH_LIST=" + strings.Join(each("N+PTX", "N", dotted), ";")}, nil
	case "tensorflow":
		list := strings.Join(each("compute_N", "sm_N", plain), ",")
		return []string{"TF_CUDA_COMPUTE_CAPABILITIES=" + list, "HERMETIC_CUDA_COMPUTE_CAPABILITIES=" + list}, nil
	case "make":
		return each("N", "N", plain), nil
	}
	return nil, fmt.Errorf("%q is not %s", system, words.Or(BuildSystems()))
}

// Remedy says how to get code for the device. b is the list that lacks it, and may be nil. toolkit
// is the release that was built with, and may be zero.
func (d *Device) Remedy(b *Build, toolkit Version) string {
	a := d.nameIn(toolkit)
	remedy := fmt.Sprintf("rebuild with -gencode arch=compute_%d,code=%s", int(a.CC), a.CC)
	if b != nil && b.Variable != "" {
		item := fmt.Sprint(int(a.CC))
		switch _, dialect := settingOf(b.Variable); dialect {
		case plainList, openCVCubins, torchList:
			item = a.CC.Dotted()
		case tensorFlowList:
			item = a.CC.String()
		}
		remedy = fmt.Sprintf("add %s to %s, which gives nvcc -gencode arch=compute_%d,code=%s", item, b.Variable, int(a.CC), a.CC)
		if b.Fix != "" {
			remedy = b.Fix + " and " + strings.Replace(remedy, "add "+item+" to", "have "+item+" in", 1)
		}
	}
	if toolkit.Known() && !a.buildsWith(toolkit) {
		remedy += fmt.Sprintf(" (that takes CUDA %s, not %s)", a.Toolkits(), toolkit)
	}
	return remedy
}
