package input

import (
	"cmp"
	"io"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/reading/buildlog"
	"github.com/launchfit/launchfit/internal/reading/code"
)

func readLog(name string, r io.Reader, opts Options) (*Program, error) {
	var (
		lists   devices.BuildReader
		listErr error
	)
	log, err := buildlog.Read(name, r, func(number int, line string, toolkit devices.Version) {
		lists.Toolkit = cmp.Or(toolkit, opts.Toolkit)
		if err := lists.ReadLine(line); err != nil && listErr == nil {
			listErr = &textfile.Error{File: name, Line: number, Err: err}
		}
	})
	if err != nil {
		return nil, err
	}
	builds, err := lists.Builds()
	if err != nil && listErr == nil {
		listErr = &textfile.Error{File: name, Err: err}
	}
	p := &Program{modules: log.Modules, warnings: log.Warnings}
	switch {
	case log.NoFigures == nil && listErr != nil:
		p.warnings, builds = append(p.warnings, listErr.Error()), nil
	case log.NoFigures == nil:
	case !opts.AllowLists:
		return nil, errNothing{log.NoFigures}
	case listErr != nil:
		return nil, &ListError{listErr}
	case len(builds) == 0 && len(log.Modules) == 0:
		return nil, errNothing{log.NoFigures}
	}
	p.addBuilds(name, builds)
	return p, nil
}

// A ListError is a fault in an architecture list, such as a GPU that does not exist.
type ListError struct{ Err error }

func (e *ListError) Error() string { return e.Err.Error() }

func (e *ListError) Unwrap() error { return e.Err }

// BuiltFor returns a program of which only the architecture list is known. The list is anything that
// [devices.ParseBuilds] reads. A fault in it is a *ListError.
func BuiltFor(list string, toolkit devices.Version) (*Program, error) {
	builds, err := devices.ParseBuilds(list, toolkit)
	if err != nil {
		return nil, &ListError{err}
	}
	p := &Program{}
	p.addBuilds("the list", builds)
	return p, nil
}

// addBuilds completes a log's modules with the PTX that their command lines show. A command that
// left no figures in the log becomes a module of its own.
func (p *Program) addBuilds(source string, builds []devices.Build) {
	used := make([]bool, len(builds))
	for i := range p.modules {
		m := &p.modules[i]
		var ptx []devices.Target // What every build that could have made the module embeds.
		for j := range builds {
			b := &builds[j]
			if !made(b, m) {
				continue
			}
			if used[j] = true; m.Build == nil {
				m.Build, ptx = b, slices.Clone(b.Targets)
			}
			ptx = slices.DeleteFunc(ptx, func(t devices.Target) bool { return !t.PTX || !slices.Contains(b.Targets, t) })
		}
		if m.Build != nil && m.MayHidePTX {
			m.MayHidePTX, m.Images = false, append(m.Images, unlisted(ptx)...)
		}
	}
	for j := range builds {
		if b := &builds[j]; !used[j] && (b.Open == "" || len(p.modules) == 0) {
			p.modules = append(p.modules, code.Module{Source: source, Build: b, Images: unlisted(b.Targets)})
		}
	}
}

// made reports whether a build has exactly the module's cubins.
func made(b *devices.Build, m *code.Module) bool {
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

func unlisted(targets []devices.Target) []code.Image {
	images := code.ModuleFor(targets).Images
	for i := range images {
		images[i].Unlisted = true
	}
	return images
}
