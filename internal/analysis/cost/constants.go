package cost

import (
	_ "embed"
	"fmt"
	"sync"

	"github.com/BurntSushi/toml"
)

// Constants are the model's fitted parameters. All are positive. A penalty is a fraction that is
// added to the estimated time, so 0.1 makes it 10% longer.
type Constants struct {
	// BlockStart is the nanoseconds that the whole GPU takes to start a block. It is measured, not fitted.
	BlockStart float64
	// BlockAtomic is the nanoseconds that it takes for each global atomic of a block.
	BlockAtomic float64

	// Issue is the cycles that a warp scheduler takes for an instruction.
	Issue float64
	// WarpStart is the cost of starting a warp, in instructions.
	WarpStart float64
	// BlockWork scales the instructions that a block executes whatever its size, as in a block-strided loop.
	BlockWork float64
	// StagedByte is how many such instructions fill a byte of dynamic shared memory.
	StagedByte float64

	// Line is the cycles to look up a cache line.
	Line float64
	// StoreLine is the further cost of writing a line, in lookups.
	StoreLine float64

	// Sector scales the time that a sector takes at the device's memory bandwidth.
	Sector float64
	// Store is the cost of a written sector, in sectors that are read.
	Store float64
	// Halo is the elements that a stencil of nine or more points adds to each axis of a block.
	Halo float64
	// Broadcast is the fraction of the sectors that counts for a small array that many threads read.
	Broadcast float64

	// BaseLatency is the cycles that a warp takes to start if it has the SM to itself.
	BaseLatency float64
	// InstructionLatency is the cycles that such a warp takes for an instruction.
	InstructionLatency float64
	// FirstLoad is the cycles that it waits for its first load, and RoundTrip for each later one. Those often hit
	// a cache, or overlap.
	FirstLoad, RoundTrip float64
	// RowLoad is its wait in each trip of a block-strided loop, as a fraction of that for the first load.
	RowLoad float64
	// Miss is added to FirstLoad as the launch's data grows past Cached times the size of the L2 cache.
	Miss, Cached float64
	// LineLatency is the cycles that it takes for each cache line.
	LineLatency float64
	// Contention is the fraction of an SM's compute time that also delays each warp.
	Contention float64
	// CacheContention is that fraction of its time for looking up cache lines.
	CacheContention float64
	// BarrierLatency is the cycles that a warp waits at a barrier, for each warp of its block.
	BarrierLatency float64
	// Tail is how much of the rest of a whole wave's latency a last, partial wave takes.
	Tail float64

	// Refill is the fraction of a block's time for which its slot on the SM is idle.
	Refill float64
	// BarrierRefill is added to Refill if the kernel has a barrier.
	BarrierRefill float64
	// DivergentRefill is added to Refill if threads leave a loop at different times.
	DivergentRefill float64

	// Tiny is the penalty for a block of one warp. It falls as the warps increase.
	Tiny float64
	// Huge is the penalty for a block of 32 warps. It is proportional to the warps.
	Huge float64
	// UnevenWarps is the penalty for warps that do not divide evenly among the warp schedulers.
	UnevenWarps float64
	// Spread scales the penalty for a divergent kernel whose warps are long rather than compact.
	Spread float64
	// Narrow scales the penalty for rows shorter than a warp, in a kernel with a barrier.
	Narrow float64
	// Reuse is the penalty for a block of one warp, in a kernel whose threads share cache lines.
	Reuse float64
	// Cooperation is that penalty in a kernel that shares data across a barrier.
	Cooperation float64
	// Gather is that penalty in a kernel whose loads are scattered.
	Gather float64
	// CommonReads is that penalty in a kernel whose threads all read the same addresses in a loop.
	CommonReads float64
	// WideRecords is the penalty for many warps, in a kernel that stores a wide struct field by field.
	WideRecords float64
	// ShortRows is the penalty for a block that is one warp long in the direction of its accesses.
	ShortRows float64
	// OneRow is the penalty for a block of one row, in a kernel that gains from compact tiles.
	OneRow float64

	// ShortOdds and LongOdds are the chances of short and of long threads, over that of the usual ones.
	ShortOdds, LongOdds float64
	// SmallOdds is the chance that a problem of unknown size is too small to fill the GPU, over that of a large one.
	SmallOdds float64
	// ShortWork scales all the instructions of short threads, since the compiler removes some that PTX has.
	ShortWork float64
	// ShortBranch is the fraction of the skippable work that short threads do.
	ShortBranch float64
	// ShortLoop and LongLoop scale the loops of unknown length, for short and for long threads.
	ShortLoop, LongLoop float64

	// These describe a kernel without PTX.

	// GuessInstructions is the instructions of a thread, in a kernel with 16 registers.
	GuessInstructions float64
	// GuessLoads is the global loads of that thread.
	GuessLoads float64
	// GuessBlockWork is the instructions of a block for each byte of static shared memory, if it has a barrier.
	GuessBlockWork float64
	// GuessRowElements is the elements of a row, where several threads share each item of the problem.
	GuessRowElements float64
	// GuessTiny is added to Tiny.
	GuessTiny float64
	// GuessRows scales the penalty for short rows.
	GuessRows float64
	// GuessHalo scales the penalty for few rows, in case the kernel is a stencil.
	GuessHalo float64
	// GuessColumns scales the penalty for a wide, flat block, in case the kernel's accesses run down columns.
	GuessColumns float64
	// GuessLoop is the work in loops of unknown length over the rest, in a kernel with 16 registers.
	GuessLoop float64

	// Margin and GuessMargin are the model's error, with PTX and without: the least gain for which the code's own
	// block is given up.
	Margin, GuessMargin float64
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
