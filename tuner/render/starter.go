package render

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/output/starter"
	"github.com/launchfit/launchfit/occupancy/input"
)

// Starter returns a launchfit.toml with rules for each of the program's own kernels. What the program does not show
// is commented out, and it shows its blocks only if it was read with FindLaunches.
// deviceNames are the targets as the user wrote them. Without any, the program's architectures stand in.
func Starter(p *input.Program, targets []devices.Device, deviceNames []string) []byte {
	return starter.New(p, p.HostLaunches().Sites, targets, deviceNames).Text()
}
