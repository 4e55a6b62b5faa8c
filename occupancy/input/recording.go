package input

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/profile"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/launchlist"
	"github.com/launchfit/launchfit/occupancy"
)

// recorded is what a recording knows of a launch beyond a profile. It is zero for any other launch.
type recorded struct {
	// code is the name of the recording's file that the launch ran.
	code string
	// library is that of recording.Kernel.
	library string
	// as is the device that the program was shown, or "".
	as     string
	exists bool
}

// readRecording reads the kernels that a recording's program launched. Nothing is known of how the others in their
// modules are used, so they are left out.
func readRecording(dir string, opts Options, total *census) (*Program, error) {
	r, err := recording.Read(dir)
	if err != nil {
		return nil, err
	}
	names := r.OwnCode()
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: the recording has none of the program's own code; "+
			"give it to --launches, with or without the binary", dir)
	}
	parts := make([]*Program, len(names))
	err = parallel.For(len(names), func(i int) error {
		defer admit(r.CodePath(names[i]))()
		content, err := r.ReadCode(names[i])
		if err != nil {
			return err
		}
		isOfOtherCode := func(k *recording.Kernel) bool { return k.Code != names[i] }
		ofThisCode := opts
		ofThisCode.recorded = launchesWithArguments(slices.DeleteFunc(slices.Clone(r.Kernels), isOfOtherCode))
		parts[i], err = readBinary(blob.Of(r.CodePath(names[i]), content), dir, ofThisCode)
		if err != nil {
			return err
		}
		return total.add(parts[i])
	})
	if err != nil {
		return nil, err
	}

	p := &Program{warnings: r.Gaps()}
	type codeAndSymbol struct{ code, symbol string }
	launched := map[codeAndSymbol]bool{}
	for _, k := range r.Kernels {
		launched[codeAndSymbol{code: k.Code, symbol: k.Symbol}] = true
	}
	for i, part := range parts {
		isUnused := func(k *occupancy.Kernel) bool { return !launched[codeAndSymbol{code: names[i], symbol: k.Symbol}] }
		for _, m := range part.modules {
			m.WasLoaded = true
			for j := range m.Images {
				m.Images[j].Kernels = slices.DeleteFunc(m.Images[j].Kernels, isUnused)
			}
			p.modules = append(p.modules, m)
		}
		p.warnings = append(p.warnings, part.warnings...)
	}
	if opts.FindLaunches {
		p.hostFiles = []code.HostFile{{Linked: true, Sites: sitesOfRecording(r)}}
	}
	return p, nil
}

// launchesWithArguments returns the launches that the kernels' snapshots were taken of, by symbol.
func launchesWithArguments(kernels []*recording.Kernel) map[string]*profile.Launch {
	launches := map[string]*profile.Launch{}
	for _, k := range kernels {
		if s := k.Snapshot; s != nil {
			launches[k.Symbol] = &profile.Launch{
				Block:  s.Config.Block,
				Grid:   s.Config.Grid,
				Params: s.Params,
				Packed: s.Packed,
			}
		}
	}
	return launches
}

// adoptLaunches replaces the sites of the program's kernels that a recording launched with those launches.
func (p *Program) adoptLaunches(r *recording.Recording) {
	isKernel := map[string]bool{}
	for k := range p.kernels() {
		isKernel[k.Symbol] = true
	}
	recorded := slices.DeleteFunc(sitesOfRecording(r), func(site code.Site) bool { return !isKernel[site.Symbol] })
	if len(recorded) == 0 {
		p.warnings = append(p.warnings, r.Dir+": the recording has no launch of the input's kernels")
	}
	wasLaunched := map[string]bool{}
	for _, site := range recorded {
		wasLaunched[site.Symbol] = true
	}
	others := slices.DeleteFunc(p.launches.Sites, func(site code.Site) bool { return wasLaunched[site.Symbol] })
	p.launches.Sites = slices.Concat(others, recorded)
}

// sitesOfRecording returns a site for each launch of the program's own code.
func sitesOfRecording(r *recording.Recording) (sites []code.Site) {
	for _, k := range r.Kernels {
		if k.Code == "" || k.Library != "" {
			continue
		}
		for _, l := range k.Launches {
			site := l.Site(k.Symbol)
			site.Source = r.Dir
			site.Count = l.Count
			site.Address = uint64(len(sites) + 1) // It tells the launches apart.
			sites = append(sites, site)
		}
	}
	return sites
}

// readRecordedLaunches returns a recording's launches, each with its symbol for a name.
func readRecordedLaunches(dir string) ([]Launch, error) {
	r, err := recording.Read(dir)
	if err != nil {
		return nil, err
	}
	var launches []Launch
	for _, k := range r.Kernels {
		profile := launchlist.Profile{
			Recorded:   true,
			CC:         r.Arch,
			Registers:  max(k.Registers, 1), // With 0, a profile lacks the dynamic shared memory too.
			StaticSmem: occupancy.Exactly(k.StaticSmem),
		}
		for _, l := range k.Launches {
			launches = append(launches, Launch{
				Kernel:   k.Symbol,
				Launch:   l.ForOccupancy(),
				Count:    int(l.Count + l.Refused),
				profile:  profile,
				recorded: recorded{code: k.Code, library: k.Library, as: r.As, exists: true},
			})
		}
	}
	if len(launches) == 0 {
		return nil, fmt.Errorf("%s: the recording has no launches, since %s", dir, r.Unfinished)
	}
	return launches, nil
}

// checkFromRecording judges a launch by the code that it ran, if the program has that, and else by its symbol.
func (l *Loaded) checkFromRecording(launch Launch) Finding {
	d := &l.Device
	isSameArch := launch.profile.CC == d.CC
	symbols, _ := l.program.Match(launch.Kernel) // checkNamed gives the error.
	var f Finding
	switch {
	case launch.recorded.library != "" && !isSameArch:
		f.Verdict = occupancy.Unknown
		f.Reason = fmt.Sprintf("%s chooses its kernels by the GPU, so it will launch others on %s",
			launch.recorded.library, d.CC)
		return f
	case l.program.profiled, launch.recorded.library != "" && len(symbols) == 0:
		f = l.checkProfiled(launch)
	case len(symbols) == 0:
		return l.checkNamed(launch)
	default:
		f = l.checkKernels(symbols, l.sourceOf(launch), launch.Launch)
	}
	if f.Verdict == occupancy.Fails && f.Kernel != nil && !isSameArch {
		allowForAdapting(&f, launch, d)
	}
	return f
}

// sourceOf returns the name of the file that a launch ran, or "" if the program was not read from its recording.
func (l *Loaded) sourceOf(launch Launch) string {
	ran := func(m code.Module) bool { return m.WasLoaded && filepath.Base(m.Source) == launch.recorded.code }
	if slices.ContainsFunc(l.program.modules, ran) {
		return launch.recorded.code
	}
	return ""
}

// allowForAdapting amends the failure of a launch that was made on another architecture.
func allowForAdapting(f *Finding, launch Launch, d *devices.Device) {
	switch {
	case symbol.IsLibrary(f.Kernel.Name):
		f.Verdict = occupancy.Unknown
		f.Diagnosis = occupancy.Diagnosis{Reason: fmt.Sprintf(
			"Thrust and CUB choose their blocks by the architecture, and this one is for %s; on %s, %s",
			launch.profile.CC, d.CC, f.Reason)}
	case launch.recorded.as != d.String():
		f.Fixes = append(slices.Clip(f.Fixes), fmt.Sprintf(
			"if the program adapts this launch to the GPU, see what it launches there: launchfit record --as %s", d.ID))
	}
}
