package tuner

import (
	"cmp"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner/internal/generated"
)

// A Table is a launch_config.toml that was generated earlier.
type Table struct {
	// Archs lists the architectures that it has picks for.
	Archs []devices.CC
	doc   tomlfile.Value
}

// ReadTable reads a launch_config.toml.
func ReadTable(path string) (*Table, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t := &Table{}
	if t.doc, err = tomlfile.Parse(path, text); err != nil {
		return nil, err
	}
	keys, err := t.doc.Keys()
	for _, key := range keys {
		if target, bad := devices.ParseTarget(key); bad == nil && strings.HasPrefix(key, "sm_") {
			t.Archs = append(t.Archs, target.CC)
		} else if key != "version" {
			return nil, t.doc.Get(key).Errorf("expected an architecture such as sm_53; is this a table that tune wrote?")
		}
	}
	return t, cmp.Or(err, t.doc.CheckVersion(generated.TableVersion))
}

// Launches returns the table's launch for each rule of the config on a device.
func (t *Table) Launches(c *Config, d *devices.Device) ([]RuleLaunch, error) {
	var launches []RuleLaunch
	for _, r := range c.rules {
		row := t.doc.Get(d.CC.String()).Get(r.name)
		if !row.Get("block").Exists() {
			if r.statesBoundsOnly() {
				continue
			}
			return nil, row.Errorf("the table has no block for this rule and architecture; run launchfit tune again")
		}
		var read ruleReader
		dim := func(key string, absent occupancy.Dim3) occupancy.Dim3 {
			if row.Get(key).Exists() {
				absent, _ = read.dim(row.Get(key), 1<<62)
			}
			return absent
		}
		// A grid for an unknown SM count is judged as one SM's share.
		grid := dim("cluster", occupancy.Dim3{max(read.Int(row.Get("blocks_per_sm"), 1, 1<<20), 1), 1, 1})
		launch := occupancy.Launch{
			Block: dim("block", occupancy.Dim3{}), Grid: dim("grid", grid), DynamicSmem: read.Int(row.Get("dynamic_smem"), 0, 1<<62),
			SmemOptIn: read.Bool(row.Get("smem_opt_in")), Cooperative: r.grid == Cooperative,
		}
		if launch.Cooperative && d.SMs == 0 {
			launch.Grid = grid
		}
		if read.Err != nil {
			return nil, read.Err
		}
		launches = append(launches, RuleLaunch{r.name, input.Launch{Kernel: r.match, Launch: launch}})
	}
	return launches, nil
}
