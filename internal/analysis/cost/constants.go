package cost

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/BurntSushi/toml"
)

// Constants are the model's fitted figures. All are positive.
type Constants struct {
	// BlockStart and BlockAtomic are nanoseconds of the whole GPU, for each block and for each of its atomics.
	BlockStart, BlockAtomic float64
	// Issue is the cycles of a scheduler for an instruction, and WarpStart the instructions to start a warp.
	Issue, WarpStart float64
	// BlockWork weighs work that a block shares out, and StagedByte is that for a byte of dynamic shared memory.
	BlockWork, StagedByte float64
	// Line is the cycles to look up a cache line, and StoreLine the further lookups that writing one is worth.
	Line, StoreLine float64
	// Sector scales the time of a sector at the device's bandwidth, and Store that of a written one.
	// Halo is a stencil's reach in threads. Broadcast is the share of a small array's sectors that counts.
	Sector, Store, Halo, Broadcast float64
	// These are the cycles that a warp on its own takes: to start, and for an instruction, a load and a line.
	BaseLatency, InstructionLatency, RoundTrip, LineLatency float64
	// Contention is the share of an SM's compute time that also delays each warp.
	Contention float64
	// These are the shares of a block's time for which its room is idle.
	Refill, BarrierRefill, DivergentRefill float64
	// These are the shares of the time that shapeFactor adds.
	Tiny, Huge, UnevenWarps, Spread, Narrow, Reuse, WideRecords, ShortRows, OneRow float64
	// These describe a kernel with no PTX.
	GuessInstructions, GuessLoads, GuessBlockWork, GuessRows, GuessHalo, GuessColumns float64
}

//go:embed constants.toml
var fitted string

// Fitted returns the constants that bench/costfit wrote.
var Fitted = sync.OnceValue(func() *Constants {
	c := new(Constants)
	if _, err := toml.Decode(fitted, c); err != nil {
		panic(fmt.Sprintf("cost: embedded constants: %v", err))
	}
	return c
})
