package starter

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy/input"
)

// FromRecording is New for the launches of a recording. Only the program's own kernels that it launched get rules.
func FromRecording(p *input.Program, r *recording.Recording, targets []devices.Device, deviceNames []string) *Config {
	return forFamilies(p, launchedFamilies(p, r), targets, deviceNames)
}

func launchedFamilies(p *input.Program, r *recording.Recording) []*family {
	var sites []code.Site
	for _, k := range r.Kernels {
		if k.Library == "" {
			sites = append(sites, recordedSites(k)...)
		}
	}
	families := familiesOf(p, sites)
	for _, f := range families {
		f.members = slices.DeleteFunc(f.members, func(k *kernel) bool { return len(k.sites) == 0 })
	}
	return slices.DeleteFunc(families, func(f *family) bool { return len(f.members) == 0 })
}

// recordedSites returns a site for each of a kernel's launches. Its count tells it from a site of the host code.
func recordedSites(k *recording.Kernel) []code.Site {
	var sites []code.Site
	for _, l := range k.Launches {
		site := l.Site(k.Symbol)
		site.Count = l.Count + l.Refused
		sites = append(sites, site)
	}
	return sites
}
