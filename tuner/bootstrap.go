package tuner

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// Bootstrap tunes the config's rules before there is any code, for kernels of modest needs. Sources
// that include the generated headers can be compiled against its result once, to learn their figures.
func Bootstrap(c *Config, targets []devices.Device) (*Result, error) {
	var kernels []occupancy.Kernel
	var members []member
	for _, r := range c.rules {
		if r.statesBoundsOnly() && !c.isFollowed(r) {
			continue
		}
		members = append(members, member{rule: r, symbols: []string{r.name}})
		for _, d := range targets {
			kernels = append(kernels, occupancy.Kernel{
				Symbol: r.name, Target: devices.Target{CC: d.CC}, Registers: occupancy.Exactly(32), LaunchBounds: max(r.launchBounds, 0),
				Assumptions: []string{"These are stand-ins for a first build. They rest on no kernel's figures."},
			})
		}
	}
	t := newTuning(input.NewProgram(kernels), targets, Options{Config: c})
	outcomes, err := t.runAll(ruleJobs(members))
	if err != nil {
		return nil, err
	}
	return t.gather(outcomes), nil
}
