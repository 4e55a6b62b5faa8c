package tuner

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/table"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Table is a launch_config.toml that was generated earlier.
//
// Its one exported field is Archs, a []devices.CC: the architectures that it has picks for.
type Table table.File

// ReadTable reads a launch_config.toml.
func ReadTable(path string) (*Table, error) {
	file, err := table.Read(path)
	return (*Table)(file), err
}

// Launches returns the table's launch for each rule of the config on a device.
func (t *Table) Launches(c *Config, d *devices.Device) ([]RuleLaunch, error) {
	var launches []RuleLaunch
	for _, r := range c.file().Rules() {
		if r.BoundsOnly || r.NotOn(d) {
			continue
		}
		launch, err := (*table.File)(t).Launch(r, d)
		if err != nil {
			return nil, err
		}
		launches = append(launches, RuleLaunch{Rule: r.Name, Launch: input.Launch{Kernel: r.Match, Launch: launch}})
	}
	return launches, nil
}
