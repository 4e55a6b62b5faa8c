package compilers

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/code"
)

// A launch is what a site and a line of the runtime's log have in common. A site's numbers may be code.AtRunTime.
type launch struct {
	Grid, Block, Cluster [3]int64
	DynamicSmem          int64
	Cooperative          bool
}

func launchOf(site code.Site) launch {
	return launch{
		Grid:        site.Grid,
		Block:       site.Block,
		Cluster:     site.Cluster,
		DynamicSmem: site.DynamicSmem,
		Cooperative: site.Cooperative,
	}
}

func (l launch) numbers() []int64 {
	return slices.Concat(l.Grid[:], l.Block[:], l.Cluster[:], []int64{l.DynamicSmem})
}

// covers reports whether a site's launch allows for one that happened.
func (l launch) covers(logged launch) bool {
	allows := func(found, actual int64) bool { return found == actual || found == code.AtRunTime }
	return l.Cooperative == logged.Cooperative && slices.EqualFunc(l.numbers(), logged.numbers(), allows)
}

func (l launch) hasKnownBlock() bool { return !slices.Contains(l.Block[:], code.AtRunTime) }

func (l launch) String() string {
	text := fmt.Sprintf("<<<%v, %v, %d>>>", l.Grid, l.Block, l.DynamicSmem)
	if l.Cluster != [3]int64{} {
		text += fmt.Sprint(" cluster ", l.Cluster)
	}
	if l.Cooperative {
		text += " cooperative"
	}
	return strings.ReplaceAll(text, "-1", "?")
}

// launches holds different launches by their kernel's C++ name, which is empty for a kernel that is not known.
type launches map[string][]launch

func (all launches) add(site code.Site) {
	var name string
	if site.Symbol != "" {
		name = symbol.NameOf(site.Symbol)
	}
	if l := launchOf(site); !slices.Contains(all[name], l) {
		all[name] = append(all[name], l)
	}
}

// run returns what an executable launches on the stand-in runtime.
func run(t *testing.T, path string) launches {
	t.Helper()
	logged := launches{}
	for line := range strings.Lines(testenv.Run(t, "", path)) {
		var site code.Site
		if err := json.Unmarshal([]byte(line), &site); err != nil {
			t.Fatalf("%q: %v", line, err)
		}
		logged.add(site)
	}
	return logged
}

// compare holds the sites to what launches.cu says of each namespace.
func compare(t *testing.T, sites []code.Site, logged launches) {
	t.Helper()
	if len(sites) == 0 {
		t.Fatal("no site is found")
	}
	found := launches{}
	for _, site := range sites {
		found.add(site)
	}

	var mayBeUnnamed []launch
	for _, kernel := range slices.Sorted(maps.Keys(logged)) {
		items := found[kernel]
		if strings.HasPrefix(kernel, "unnamed::") {
			items = slices.Concat(items, found[""])
			mayBeUnnamed = append(mayBeUnnamed, logged[kernel]...)
		}
		if complaint := missing(kernel, items, logged[kernel]); complaint != "" {
			t.Errorf("%s: %s; found %v", kernel, complaint, items)
		}
	}

	for _, kernel := range slices.Sorted(maps.Keys(found)) {
		possible := logged[kernel]
		if kernel == "" {
			possible = mayBeUnnamed
		}
		for _, item := range found[kernel] {
			if !slices.ContainsFunc(possible, item.covers) {
				t.Errorf("%s: wrong: %v is never launched", kernel, item)
			}
		}
	}
}

// missing says what the items of one kernel lack, or returns "".
func missing(kernel string, items, logged []launch) string {
	for _, actual := range logged {
		if !slices.ContainsFunc(items, func(item launch) bool { return item.covers(actual) }) {
			return fmt.Sprintf("missed: %v", actual)
		}
	}

	all := func(holds func(launch) bool) bool {
		return !slices.ContainsFunc(items, func(item launch) bool { return !holds(item) })
	}
	var isPrecise bool
	switch {
	case strings.HasPrefix(kernel, "exact"):
		isPrecise = all(func(item launch) bool { return !slices.Contains(item.numbers(), code.AtRunTime) })
	case strings.HasPrefix(kernel, "block::"):
		isPrecise = all(launch.hasKnownBlock)
	case strings.HasPrefix(kernel, "rows::"):
		isPrecise = all(func(item launch) bool { return !slices.Contains(item.Block[1:], code.AtRunTime) })
	case strings.HasPrefix(kernel, "partly::"):
		isPrecise = slices.ContainsFunc(items, launch.hasKnownBlock)
	default:
		isPrecise = true
	}
	if !isPrecise {
		return "vague: a constant is not found"
	}
	return ""
}
