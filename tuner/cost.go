package tuner

import (
	"math"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

// score ranks a launch: the logarithm of its estimated time, so that sums over devices weigh each alike.
func score(at *site, sh *shape, launch *occupancy.Launch, r occupancy.Result) float64 {
	threads := float64(divideUp(sh.block.Size(), devices.WarpSize) * devices.WarpSize)
	perSM := math.Ceil(float64(launch.Grid.Size()) / float64(max(at.device().VisibleSMs(), 1)))
	work := perSM * threads
	if at.member.rank == 0 || at.member.grid != Cover {
		work = threads / float64(sh.block.Size())
	}
	start := 1 + 32/threads
	refill := 1 + 0.15/float64(r.BlocksPerSM)
	latency := math.Pow(r.Occupancy, -0.3)
	narrow := 1 + 2/float64(min(sh.block[0], devices.WarpSize))
	return math.Log(work * start * refill * latency * narrow)
}
