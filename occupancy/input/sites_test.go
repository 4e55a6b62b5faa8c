package input

import (
	"slices"
	"testing"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

func settledSites(files ...code.HostFile) []code.Site {
	p := NewProgram([]occupancy.Kernel{{Symbol: "k"}})
	p.hostFiles = files
	p.settleSites()
	return p.WithLaunchBounds(map[string]int{"k": 0}).HostLaunches().Sites
}

func TestUnconfirmedSiteNeedsItsKernel(t *testing.T) {
	got := settledSites(code.HostFile{Sites: []code.Site{
		{Symbol: "printf", Unconfirmed: true}, {Symbol: "k", Unconfirmed: true},
	}})
	if want := []code.Site{{Symbol: "k"}}; !slices.Equal(got, want) {
		t.Errorf("%+v", got)
	}
}

func TestObjectBesideItsLibraryIsFolded(t *testing.T) {
	inObject := code.Site{Symbol: "k", Source: "build/k.o", Address: 0x10, File: "k.cu", Line: 7}
	inArchive := inObject
	inArchive.Source = "libk.a(k.o)"
	elsewhere := code.Site{Symbol: "k", Source: "main.o", Address: 0x10, File: "main.cu", Line: 7}
	stripped := code.Site{Symbol: "k", Source: "libk.so", Address: 0x4010}

	got := settledSites(
		code.HostFile{Sites: []code.Site{inObject}},
		code.HostFile{Sites: []code.Site{inArchive}},
		code.HostFile{Sites: []code.Site{elsewhere}},
		code.HostFile{Sites: []code.Site{stripped}, Linked: true},
	)
	named := code.Site{Symbol: "k", Source: "libk.so", Address: 0x4010, File: "k.cu", Line: 7}
	if want := []code.Site{named, elsewhere}; !slices.Equal(got, want) {
		t.Errorf("%+v", got)
	}
}
