package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/names"
	"github.com/launchfit/launchfit/internal/reading/code"
)

// openCell is a table's cell for a number that is known only at run time.
const openCell = "?"

// siteJSON is one launch site with one of its blocks. What the binary does not say is null.
type siteJSON struct {
	Symbol *string `json:"symbol"`
	Kernel *string `json:"kernel"`

	Block       [3]*int64 `json:"block"`
	Grid        [3]*int64 `json:"grid"`
	DynamicSmem *int64    `json:"dynamic_smem"`
	// Cluster is null for a launch that gives none.
	Cluster     *[3]*int64 `json:"cluster"`
	Cooperative bool       `json:"cooperative"`
	SmemOptIn   *bool      `json:"smem_opt_in"`

	Function *string `json:"function"`
	File     *string `json:"file"`
	Line     *int    `json:"line"`
	Source   string  `json:"source"`
	Address  uint64  `json:"address"`
	// Count is null unless the launch is from a recording.
	Count *int64 `json:"count"`
}

func newSiteJSON(site code.Site) siteJSON {
	return siteJSON{
		Symbol:      orNull(site.Symbol),
		Kernel:      orNull(symbol.NameOf(site.Symbol)),
		Block:       axesJSON(site.Block),
		Grid:        axesJSON(site.Grid),
		DynamicSmem: when(site.DynamicSmem != code.AtRunTime, site.DynamicSmem),
		Cluster:     when(site.Cluster != [3]int64{}, axesJSON(site.Cluster)),
		Cooperative: site.Cooperative,
		SmemOptIn:   when(site.SmemOptIn != code.MayOptIn, site.SmemOptIn == code.OptsIn),
		Function:    orNull(site.Function),
		File:        orNull(site.File),
		Line:        orNull(site.Line),
		Source:      site.Source,
		Address:     site.Address,
		Count:       orNull(site.Count),
	}
}

func axesJSON(size [3]int64) (axes [3]*int64) {
	for axis, n := range size {
		axes[axis] = when(n != code.AtRunTime, n)
	}
	return axes
}

// unreadJSON is an input whose launches were not read.
type unreadJSON struct {
	Source string `json:"source"`
	Reason string `json:"reason"`
}

func newUnreadJSON(u code.Unread) unreadJSON { return unreadJSON{Source: u.Source, Reason: u.Reason} }

// noteUnread says which inputs' launches were not read, once for each reason. Beside host code that was read, a
// log or PTX is there for its kernels, and is not worth a note.
func (c *console) noteUnread(found code.HostLaunches) {
	const mostNamed = 3
	var reasons []string
	sources := map[string][]string{}
	for _, u := range found.Unread {
		if !u.HasHostCode && found.FilesRead > 0 {
			continue
		}
		if sources[u.Reason] == nil {
			reasons = append(reasons, u.Reason)
		}
		sources[u.Reason] = append(sources[u.Reason], u.Source)
	}
	for _, reason := range reasons[:min(len(reasons), mostDiagnostics)] {
		named := words.Some(sources[reason], mostNamed)
		c.note("note", fmt.Sprintf("The launches of %s were not read: %s.", named, reason))
	}
	if len(reasons) > mostDiagnostics {
		c.note("note", "The launches of more inputs were not read; --json lists them all.")
	}
}

// siteKernel is a site's kernel for a table.
func siteKernel(site *code.Site) names.Kernel {
	if site.Symbol == "" {
		return names.Kernel{Name: "(chosen at run time)"}
	}
	return names.Kernel{Name: symbol.NameOf(site.Symbol), Symbol: site.Symbol}
}

// sizeCell writes a block or a grid as "256", "32x8" or "?x4".
func sizeCell(size [3]int64) string {
	axes := size[:]
	for len(axes) > 1 && axes[len(axes)-1] == 1 {
		axes = axes[:len(axes)-1]
	}
	cells := make([]string, len(axes))
	for i, n := range axes {
		cells[i] = strconv.FormatInt(n, 10)
		if n == code.AtRunTime {
			cells[i] = openCell
		}
	}
	return strings.Join(cells, "x")
}

func smemCell(bytes int64) string {
	if bytes == code.AtRunTime {
		return openCell
	}
	return nonZero(bytes)
}

// placeOf says where a site is, as closely as the binary allows: "in run, at src/filters.cu:61".
func placeOf(site *code.Site) string {
	switch {
	case site.Count > 0:
		return "in the recording " + site.Source
	case site.File != "" && site.Function != "":
		return fmt.Sprintf("in %s, at %s:%d", shortName(site.Function), site.File, site.Line)
	case site.File != "":
		return fmt.Sprintf("at %s:%d", site.File, site.Line)
	case site.Function != "":
		// An object has no addresses of its own, so a disassembler would not show the site's.
		return fmt.Sprintf("in %s, of %s", shortName(site.Function), site.Source)
	}
	return fmt.Sprintf("at %#x of %s", site.Address, site.Source)
}

// placeCells holds, by path, what a table calls the files of some sites.
type placeCells map[string]string

func placeCellsOf(sites []*code.Site) placeCells {
	var paths []string
	for _, site := range sites {
		paths = append(paths, cmp.Or(site.File, site.Source))
	}
	return fileCells(paths)
}

// of is placeOf for a table.
func (files placeCells) of(site *code.Site) string {
	switch {
	case site.Count > 0:
		return "" // A recording does not show the host code.
	case site.File != "":
		return fmt.Sprintf("%s:%d", files[site.File], site.Line)
	case site.Function != "":
		return site.Function
	}
	return fmt.Sprintf("%s+%#x", files[site.Source], site.Address)
}

// countPlaces counts the places in host code of some sites. A place has a site for each of its configurations.
func countPlaces(sites []*code.Site) int {
	places := map[code.Place]bool{}
	for _, site := range sites {
		places[site.Place()] = true
	}
	return len(places)
}
