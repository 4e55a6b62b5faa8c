package input

import (
	"cmp"
	"io"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/toolchain"
	"github.com/launchfit/launchfit/internal/reading/buildlog"
	"github.com/launchfit/launchfit/internal/reading/buildsystem"
	"github.com/launchfit/launchfit/internal/reading/code"
)

// readLog reads the resource usage and the architecture lists in a text.
func readLog(name string, r io.Reader, opts Options) (*Program, error) {
	lists := buildsystem.Reader{Catalogue: buildCatalogue()}
	var listErr error
	log, err := buildlog.Read(name, r, func(number int, line string, toolkit devices.Version) {
		lists.Toolkit = toolchain.Version(cmp.Or(toolkit, opts.Toolkit))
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
	if opts.FindLaunches {
		p.hostFiles = []code.HostFile{code.WithoutHostCode(name, "a log")}
	}
	hasUsage := log.NoResourceUsage == nil
	switch {
	case hasUsage && listErr != nil:
		// The resource usage is good without the lists.
		p.warnings = append(p.warnings, listErr.Error())
		builds = nil
	case hasUsage:
	case !opts.AllowLists:
		return nil, errNothing{error: log.NoResourceUsage}
	case listErr != nil:
		return nil, &ListError{Err: listErr}
	case len(builds) == 0 && len(log.Modules) == 0:
		return nil, errNothing{error: log.NoResourceUsage}
	}
	p.addBuilds(name, publicBuilds(builds))
	return p, nil
}
