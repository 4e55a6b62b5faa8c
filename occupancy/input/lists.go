package input

import (
	"slices"
	"sync"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/toolchain"
	"github.com/launchfit/launchfit/internal/reading/buildsystem"
	"github.com/launchfit/launchfit/internal/reading/code"
)

// A ListError is a mistake in an architecture list, such as a GPU that does not exist.
type ListError struct{ Err error }

func (e *ListError) Error() string { return e.Err.Error() }

func (e *ListError) Unwrap() error { return e.Err }

// BuiltFor returns a program of which only the architecture list is known. The list is anything that
// [devices.ParseBuilds] reads. A mistake in it is a *ListError.
func BuiltFor(list string, toolkit devices.Version) (*Program, error) {
	builds, err := devices.ParseBuilds(list, toolkit)
	if err != nil {
		return nil, &ListError{Err: err}
	}
	p := &Program{}
	p.addBuilds("the list", builds)
	return p, nil
}

// addBuilds completes a log's modules with the PTX that their command lines show. A command that
// left no resource usage in the log becomes a module of its own.
func (p *Program) addBuilds(source string, builds []devices.Build) {
	used := make([]bool, len(builds))
	for i := range p.modules {
		m := &p.modules[i]
		// ptx is what every build that could have made the module embeds.
		var ptx []devices.Target
		for j := range builds {
			b := &builds[j]
			if !couldHaveMade(b, m) {
				continue
			}
			used[j] = true
			if m.Build == nil {
				m.Build = b
				ptx = slices.Clone(b.Targets)
			}
			ptx = slices.DeleteFunc(ptx, func(t devices.Target) bool {
				return !t.PTX || !slices.Contains(b.Targets, t)
			})
		}
		if m.Build != nil && m.MayHidePTX {
			m.MayHidePTX = false
			m.Images = append(m.Images, unlisted(ptx)...)
		}
	}
	for j := range builds {
		b := &builds[j]
		// An incomplete list may well be that of one of the modules, so it counts only where there is none.
		mayBeUsed := used[j] || (b.Open != "" && len(p.modules) > 0)
		if !mayBeUsed {
			p.modules = append(p.modules, code.Module{Source: source, Build: b, Images: unlisted(b.Targets)})
		}
	}
}

// couldHaveMade reports whether a build has exactly the module's cubins.
func couldHaveMade(b *devices.Build, m *code.Module) bool {
	built := map[devices.CC]bool{}
	for _, t := range b.Targets {
		if !t.PTX {
			built[t.CC] = true
		}
	}
	for _, image := range m.Images {
		if !image.Target.PTX && !built[image.Target.CC] {
			return false
		}
	}
	for _, image := range m.Images {
		delete(built, image.Target.CC)
	}
	return len(built) == 0
}

// unlisted returns an image for each target, of which nothing more is known.
func unlisted(targets []devices.Target) []code.Image {
	images := code.ModuleFor(targets).Images
	for i := range images {
		images[i].Unlisted = true
	}
	return images
}

// buildCatalogue and publicBuilds translate between the packages devices and buildsystem. Package devices has the
// same two for ParseBuilds, but to export them would make them a promise.
var buildCatalogue = sync.OnceValue(func() buildsystem.Catalogue {
	var catalogue buildsystem.Catalogue
	for _, a := range devices.Archs() {
		toolkits := toolchain.Span{First: toolchain.Version(a.FirstToolkit), Last: toolchain.Version(a.LastToolkit)}
		catalogue = append(catalogue, buildsystem.Arch{CC: toolchain.CC(a.CC), Toolkits: toolkits})
	}
	return catalogue
})

func publicBuilds(builds []buildsystem.Build) []devices.Build {
	var converted []devices.Build
	for _, b := range builds {
		build := devices.Build{Variable: b.Variable, Open: b.Gap.String(), Note: b.Note, Fix: b.Fix}
		for _, t := range b.Targets {
			build.Targets = append(build.Targets, devices.Target{CC: devices.CC(t.CC), Suffix: t.Suffix, PTX: t.PTX})
		}
		converted = append(converted, build)
	}
	return converted
}

// firstToolkit returns the oldest CUDA release that knows all of a build's targets.
func firstToolkit(b *devices.Build) devices.Version {
	var first toolchain.Version
	for _, a := range buildCatalogue() {
		isTarget := slices.ContainsFunc(b.Targets, func(t devices.Target) bool { return toolchain.CC(t.CC) == a.CC })
		if isTarget && a.Toolkits.First.Compare(first) > 0 {
			first = a.Toolkits.First
		}
	}
	return devices.Version(first)
}
