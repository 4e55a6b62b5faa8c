package occupancy

import (
	"sort"

	"github.com/launchfit/launchfit/devices"
)

// Headroom says how far a launch is from losing or gaining a block per SM.
type Headroom struct {
	// Registers is how many more registers per thread the kernel could use without losing a block.
	Registers int
	// Smem is how many more bytes of shared memory a block could use without losing one.
	Smem int
	// RegistersForMore is the most registers per thread at which an SM holds more blocks,
	// or 0 if fewer registers alone gain none.
	RegistersForMore int
}

// HeadroomOf returns the headroom of a launch, or the zero Headroom if no block fits an SM.
func HeadroomOf(d *devices.Device, k *Kernel, l *Launch) Headroom {
	a := &d.Arch
	now := mostUsage(a, k)
	blocks := evaluate(d, k, now, l).BlocksPerSM
	if blocks == 0 {
		return Headroom{}
	}
	blocksWith := func(moreRegisters, moreSmem int) int {
		changed := now
		changed.registers += moreRegisters
		changed.staticSmem += moreSmem
		n, _ := residency(a, changed, l, int(l.Block.Size()))
		return n
	}
	var h Headroom
	h.Registers = sort.Search(a.MaxRegsPerThread, func(n int) bool { return blocksWith(n+1, 0) < blocks })
	h.Smem = sort.Search(a.SmemPerSM, func(n int) bool { return blocksWith(0, n+1) < blocks })
	shed := sort.Search(now.registers, func(n int) bool { return blocksWith(-n, 0) > blocks })
	h.RegistersForMore = now.registers - shed
	return h
}
