package plan

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// WithStandIns returns a plan for when there is no code yet. Each rule gets one made-up kernel of modest needs.
func WithStandIns(c *config.File, targets []devices.Device) *Plan {
	const registers = 32
	assumptions := []string{"These are stand-ins for a first build. They rest on no kernel's resource usage."}
	var kernels []occupancy.Kernel
	var bindings []Binding
	for _, r := range c.Rules() {
		if r.BoundsOnly {
			continue
		}
		bindings = append(bindings, Binding{Rule: r, Symbols: []string{r.Name}})
		for _, d := range targets {
			kernels = append(kernels, occupancy.Kernel{
				Symbol:       r.Name,
				Target:       devices.Target{CC: d.CC},
				Registers:    occupancy.Exactly(registers),
				LaunchBounds: max(r.LaunchBounds, 0),
				Assumptions:  assumptions,
			})
		}
	}
	return &Plan{Program: input.NewProgram(kernels), Groups: groupsOf(bindings)}
}
