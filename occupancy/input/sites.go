package input

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/code"
)

// HostLaunches returns the launch sites in the inputs' host code, and the inputs whose launches were not read.
// It is empty unless the program was read with FindLaunches. The content serves launchfit's own commands: it
// may change in any release, and the caller must not change it.
func (p *Program) HostLaunches() code.HostLaunches { return p.launches }

// settleSites joins the launch sites of all the inputs, once the program's kernels are known.
func (p *Program) settleSites() {
	if len(p.hostFiles) == 0 {
		return
	}
	isKernel := map[string]bool{}
	for k := range p.kernels() {
		isKernel[k.Symbol] = true
	}
	var linked, objects []code.Site
	for _, file := range p.hostFiles {
		if file.Unread != nil {
			p.launches.Unread = append(p.launches.Unread, *file.Unread)
			continue
		}
		p.launches.FilesRead++
		for _, site := range file.Sites {
			if site.Unconfirmed && !isKernel[site.Symbol] {
				continue
			}
			site.Unconfirmed = false
			if file.Linked {
				linked = append(linked, site)
			} else {
				objects = append(objects, site)
			}
		}
	}
	p.hostFiles = nil
	p.launches.Sites = foldObjects(withoutCopies(linked), withoutCopies(objects))
}

// withoutCopies drops the sites of a file that was given twice, such as an object beside its archive.
func withoutCopies(sites []code.Site) []code.Site {
	firstSource := map[code.Site]string{}
	kept := map[code.Site]bool{}
	return slices.DeleteFunc(sites, func(site code.Site) bool {
		anywhere := site
		anywhere.Source = fileName(site.Source)
		if firstSource[anywhere] == "" {
			firstSource[anywhere] = site.Source
		}
		isCopy := firstSource[anywhere] != site.Source || kept[site]
		kept[site] = true
		return isCopy
	})
}

// fileName returns "k.o" for both "build/k.o" and "lib.a(k.o)".
func fileName(source string) string {
	if start := strings.LastIndexByte(source, '('); start >= 0 && strings.HasSuffix(source, ")") {
		source = strings.TrimRight(source[start+1:], ")")
	}
	return filepath.Base(source)
}

// foldObjects returns the sites of linked files, and those of objects that no linked file repeats. The linked
// file's site is the one kept, since only a whole program shows that it never opts in to more shared memory.
func foldObjects(linked, objects []code.Site) []code.Site {
	byLaunch := map[code.Site][]int{}
	for i, site := range linked {
		byLaunch[launchOf(site)] = append(byLaunch[launchOf(site)], i)
	}
	all := linked
	for _, site := range objects {
		candidates := byLaunch[launchOf(site)]
		at := slices.IndexFunc(candidates, func(i int) bool { return mayBeSamePlace(all[i], site) })
		if at < 0 {
			all = append(all, site)
			continue
		}
		// A stripped library does not name the place, while its object does.
		same := &all[candidates[at]]
		if same.Function == "" {
			same.Function = site.Function
		}
		if same.File == "" {
			same.File = site.File
			same.Line = site.Line
		}
	}
	return all
}

// launchOf returns the part of a site that linking does not change.
func launchOf(site code.Site) code.Site {
	return code.Site{
		Symbol:      site.Symbol,
		Block:       site.Block,
		Grid:        site.Grid,
		DynamicSmem: site.DynamicSmem,
		Cluster:     site.Cluster,
		Cooperative: site.Cooperative,
	}
}

// mayBeSamePlace reports whether two sites agree on all that both say about their place.
func mayBeSamePlace(a, b code.Site) bool {
	functionsDiffer := a.Function != "" && b.Function != "" && a.Function != b.Function
	linesDiffer := a.File != "" && b.File != "" && (a.File != b.File || a.Line != b.Line)
	return !functionsDiffer && !linesDiffer
}

// launchesKernels reports whether one of the program's sites is in the input at a path.
func (p *Program) launchesKernels(path string) bool {
	return slices.ContainsFunc(p.launches.Sites, func(site code.Site) bool {
		return site.Source == path || strings.HasPrefix(site.Source, path+"(")
	})
}
