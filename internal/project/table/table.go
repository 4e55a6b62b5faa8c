// Package table reads a launch_config.toml that tune wrote earlier.
package table

import (
	"cmp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// Version is the format of the tables that this release reads and writes.
const Version = 1

// A File is a launch_config.toml.
//
// tuner.Table has the same fields, so a field that is exported here is promised to users.
type File struct {
	// Archs lists the architectures that it has picks for.
	Archs []devices.CC
	doc   tomlfile.Value
}

// Read reads a launch_config.toml.
func Read(path string) (*File, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	doc, err := tomlfile.Parse(path, text)
	if err != nil {
		return nil, err
	}
	f := &File{doc: doc}
	keys, keysErr := doc.Keys()
	for _, key := range keys {
		target, err := devices.ParseTarget(key)
		if err == nil && strings.HasPrefix(key, "sm_") {
			f.Archs = append(f.Archs, target.CC)
		} else if key != "version" {
			return nil, doc.Get(key).Errorf("expected an architecture such as sm_53; is this a table that tune wrote?")
		}
	}
	return f, cmp.Or(keysErr, doc.CheckVersion(Version))
}

// WithoutRule returns the sorted names of the entries that have a block, and no rule in a config. withSuggestions
// includes those that had no rule when the table was written either.
func (f *File) WithoutRule(c *config.File, withSuggestions bool) []string {
	hasRule := map[string]bool{}
	for _, r := range c.Rules() {
		hasRule[r.Name] = !r.BoundsOnly
	}
	var names []string
	for _, cc := range f.Archs {
		entries := f.doc.Get(cc.String())
		keys, _ := entries.Keys() // What is no table has no entries.
		for _, name := range keys {
			entry := entries.Get(name)
			isSuggestion := entry.Get("basis").Raw() == "assumed"
			if entry.Get("block").Exists() && !hasRule[name] && (withSuggestions || !isSuggestion) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Launch returns the table's launch for a rule on a device.
func (f *File) Launch(r *config.Rule, d *devices.Device) (occupancy.Launch, error) {
	const largest = 1 << 62
	row := f.doc.Get(d.CC.String()).Get(r.Name)
	if !row.Get("block").Exists() {
		return occupancy.Launch{},
			row.Errorf("the table has no block for this rule and architecture; run launchfit tune again")
	}
	var read config.Reader
	launch := occupancy.Launch{
		Block:       read.Dim(row.Get("block"), largest),
		DynamicSmem: read.Int(row.Get("dynamic_smem"), 0, largest),
		SmemOptIn:   read.Bool(row.Get("smem_opt_in")),
		Cooperative: r.Grid == config.Cooperative,
	}

	// Without a grid that holds for the device, one cluster or one SM's blocks stand in.
	launch.Grid = occupancy.Dim3{max(read.Int(row.Get("blocks_per_sm"), 1, 1<<20), 1), 1, 1}
	if cluster := row.Get("cluster"); cluster.Exists() {
		launch.Grid = read.Dim(cluster, largest)
	}
	if read.Bool(row.Get("grid_counts_clusters")) {
		launch.Grid = occupancy.Dim3{1, 1, 1}
	}
	if row.Get("grid").Exists() {
		grid := read.Dim(row.Get("grid"), largest)
		if !launch.Cooperative || d.SMs > 0 {
			launch.Grid = grid
		}
	}
	return launch, read.Err
}
