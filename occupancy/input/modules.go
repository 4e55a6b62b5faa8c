package input

import (
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// dropEmpty removes modules with neither code nor data, such as the one that nvcc links into every
// executable for its default architecture. That they do not load harms nothing.
func (p *Program) dropEmpty() {
	empty := func(m code.Module) bool {
		return slices.ContainsFunc(m.Images, func(i code.Image) bool { return i.Empty }) &&
			!slices.ContainsFunc(m.Images, func(i code.Image) bool { return !i.Empty && !i.Unlisted })
	}
	for _, m := range p.modules {
		if empty(m) && mayBeLink(&m) {
			m.Host.EmptyModules++
		}
	}
	// A link of PTX alone leaves nothing, and then its inputs are all that the driver has.
	for i := range p.modules {
		m := &p.modules[i]
		m.Spare = m.Spare && m.Host.EmptyModules < m.Host.DeviceLinks
	}
	idle := func(m code.Module) bool { return empty(m) || isDeviceRuntime(m) }
	if slices.ContainsFunc(p.modules, func(m code.Module) bool { return !idle(m) }) {
		p.modules = slices.DeleteFunc(p.modules, idle)
	}
}

// isDeviceRuntime recognises libcudadevrt, which nvcc hands to every device link.
func isDeviceRuntime(m code.Module) bool {
	return m.Relocatable && slices.ContainsFunc(m.Images, func(i code.Image) bool {
		return slices.ContainsFunc(i.Kernels, func(k *occupancy.Kernel) bool { return strings.Contains(k.Symbol, "_cuda_device_runtime_cu_") })
	})
}

// mergeStandalone makes one module of cubin and PTX files that hold the same kernels for different
// targets, since a program loads whichever suits its GPU.
func (p *Program) mergeStandalone() {
	var merged []code.Module
	byKernels := map[[sha256.Size]byte]int{}
	for _, m := range p.modules {
		if m.Standalone {
			var symbols []string
			for _, k := range m.Images[0].Kernels {
				symbols = append(symbols, k.Symbol)
			}
			slices.Sort(symbols)
			key := sha256.Sum256([]byte(strings.Join(symbols, "\x00")))
			sameTarget := func(i code.Image) bool { return i.Target == m.Images[0].Target }
			if at, ok := byKernels[key]; ok && !slices.ContainsFunc(merged[at].Images, sameTarget) {
				merged[at].Images = append(merged[at].Images, m.Images[0])
				continue
			}
			byKernels[key] = len(merged)
		}
		merged = append(merged, m)
	}
	p.modules = merged
}

// shareToolkits gives images that do not name their toolkit that of a sibling.
func (p *Program) shareToolkits() {
	for _, m := range p.modules {
		toolkit := m.Toolkit()
		for i := range m.Images {
			if image := &m.Images[i]; !image.Toolkit.Known() {
				image.Toolkit = toolkit
			}
		}
	}
}

// dropSuperseded removes unlinked kernels of which the program also holds the linked form.
func (p *Program) dropSuperseded() {
	type place struct {
		symbol string
		cc     devices.CC
	}
	linked := map[place][]*occupancy.Kernel{}
	for k := range p.kernels() {
		if k.Stage == occupancy.Unlinked {
			linked[place{k.Symbol, k.Target.CC}] = nil
		}
	}
	if len(linked) == 0 {
		return
	}
	for k := range p.kernels() {
		if others, ok := linked[place{k.Symbol, k.Target.CC}]; ok && k.Stage == occupancy.Final {
			linked[place{k.Symbol, k.Target.CC}] = append(others, k)
		}
	}
	for _, m := range p.modules {
		for i := range m.Images {
			m.Images[i].Kernels = slices.DeleteFunc(m.Images[i].Kernels, func(k *occupancy.Kernel) bool {
				return k.Stage == occupancy.Unlinked &&
					slices.ContainsFunc(linked[place{k.Symbol, k.Target.CC}], func(final *occupancy.Kernel) bool { return code.CouldLinkTo(k, final) })
			})
		}
	}
}

// An attempt is a module with what the driver does with it.
type attempt struct {
	*code.Module
	choice devices.Choice
	// failedLink marks a module that does not load, and that a device link of spare modules may have made.
	failedLink bool
}

// attempts returns the modules that a device's driver tries to load. Where the result of a device
// link has no cubin for the GPU, the driver links the relocatable modules' PTX instead.
func (p *Program) attempts(d *devices.Device) []attempt {
	type inputs struct{ compiled, failed int }
	// The inputs to a link are its file's spare modules, or else the program's relocatable ones, under nil.
	linkInputs, failedCubins := map[*code.Host]inputs{}, map[*code.Host]int{}
	all := make([]attempt, len(p.modules))
	for i := range p.modules {
		m := &p.modules[i]
		a := attempt{Module: m, choice: d.Choose(m.Targets())}
		if all[i] = a; a.mayBeFailedLink() {
			failedCubins[m.Host]++
		} else if m.Relocatable {
			owner := m.Host
			if !m.Spare {
				owner = nil
			}
			count := linkInputs[owner]
			if a.choice.Verdict == devices.LoadJIT {
				count.compiled++
			} else if a.choice.Index < 0 {
				count.failed++
			}
			linkInputs[owner] = count
		}
	}
	// If more modules fail than were linked, some are whole programs, which have no such way out.
	relinks := func(h *code.Host) bool {
		count, hasSpares := linkInputs[h]
		if !hasSpares {
			count = linkInputs[nil]
		}
		return count.compiled > 0 && count.failed == 0 && failedCubins[h] > 0 && failedCubins[h] <= h.DeviceLinks
	}
	for i, a := range all {
		_, hasSpares := linkInputs[a.Host]
		all[i].failedLink = hasSpares && a.mayBeFailedLink()
	}
	return slices.DeleteFunc(all, func(a attempt) bool {
		return a.Spare && !relinks(a.Host) || a.mayBeFailedLink() && relinks(a.Host)
	})
}

func (a attempt) mayBeFailedLink() bool { return a.choice.Index < 0 && mayBeLink(a.Module) }

// mayBeLink reports whether a module could be the result of a device link, which never has PTX.
func mayBeLink(m *code.Module) bool {
	return m.Host != nil && !m.Relocatable && !slices.ContainsFunc(m.Images, func(i code.Image) bool { return i.Target.PTX })
}
