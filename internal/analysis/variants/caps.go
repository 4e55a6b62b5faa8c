package variants

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// leastCap is the lowest cap that ptxas obeys on every architecture.
const leastCap = 24

// CapsToTime returns the caps, highest first, that are worth timing for a kernel that was compiled without one.
//
// A search has the most registers for each higher occupancy, since fewer would gain nothing. It also has the most with
// which the block launches, which may spare the compiler spills or let it unroll further.
func CapsToTime(caps config.Caps, d *devices.Device, k *occupancy.Kernel, l *occupancy.Launch) []int {
	most := occupancy.MaxRegisters(&d.Arch, int(l.Block.Size()))
	if !caps.Search {
		return listedUpTo(caps, most)
	}
	blocksWith := func(registers int) int {
		capped := *k
		capped.Registers = occupancy.Exactly(registers)
		return occupancy.Evaluate(d, &capped, l).BlocksPerSM
	}
	var found []int
	own := k.Registers.Max
	if most > own {
		found = append(found, most)
	}
	for registers := own - 1; registers >= leastCap; registers-- {
		if blocksWith(registers) > blocksWith(registers+1) {
			found = append(found, registers)
		}
	}
	return found
}

// CapsToLaunch returns the caps, highest first, that may mend a block for which a kernel has too many registers.
func CapsToLaunch(caps config.Caps, d *devices.Device, block occupancy.Dim3) []int {
	most := occupancy.MaxRegisters(&d.Arch, int(block.Size()))
	if caps.Search && most > 0 {
		return []int{most}
	}
	return listedUpTo(caps, most)
}

// AdoptedCap returns the cap that the input's kernel k was built with, if the rule could have picked it, or else 0.
func (r *Recipe) AdoptedCap(k *occupancy.Kernel) int {
	followsFromBounds := k.LaunchBounds > 0 && k.RegisterCap >= occupancy.MaxRegisters(&r.Device.Arch, k.LaunchBounds)
	isInputs := r.Rule.Source == nil && r.MaxRegisters == 0
	if !isInputs || followsFromBounds || !r.Rule.Caps.Tries(k.RegisterCap) {
		return 0
	}
	return k.RegisterCap
}

func listedUpTo(caps config.Caps, most int) []int {
	listed := slices.DeleteFunc(slices.Clone(caps.Listed), func(registers int) bool { return registers > most })
	slices.Reverse(listed)
	return listed
}
