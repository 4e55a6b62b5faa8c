package main

import "github.com/launchfit/launchfit/internal/analysis/cost"

// prior is where the fit starts, and what it is drawn back to: values that the hardware suggests. The constants
// that it leaves out are not fitted, but read off the timings.
var prior = cost.Constants{
	BlockAtomic: 0.5,
	Issue:       1,
	WarpStart:   8,
	BlockWork:   1,
	StagedByte:  1,

	Line:      1,
	StoreLine: 2,
	Sector:    0.7,
	Store:     1,
	Halo:      2,
	Broadcast: 0.2,

	BaseLatency:        400,
	InstructionLatency: 4,
	FirstLoad:          250,
	RoundTrip:          200,
	RowLoad:            0.7,
	Miss:               450,
	Cached:             0.7,
	LineLatency:        2,
	Contention:         0.3,
	CacheContention:    0.3,
	BarrierLatency:     10,
	Tail:               0.5,

	Refill:          0.25,
	BarrierRefill:   0.15,
	DivergentRefill: 0.2,

	Tiny:        0.05,
	Huge:        0.1,
	UnevenWarps: 0.01,
	Spread:      0.05,
	Narrow:      0.1,

	Reuse:       0.1,
	Cooperation: 0.15,
	Gather:      0.2,
	CommonReads: 0.08,
	WideRecords: 0.5,
	ShortRows:   0.04,
	OneRow:      0.05,

	ShortOdds:   0.3,
	LongOdds:    1,
	SmallOdds:   0.3,
	ShortWork:   0.7,
	ShortBranch: 0.3,
	ShortLoop:   0.1,
	LongLoop:    30,

	GuessInstructions: 30,
	GuessLoads:        4,
	GuessBlockWork:    8,
	GuessRowElements:  2048,
	GuessTiny:         0.1,
	GuessRows:         0.04,
	GuessHalo:         0.02,
	GuessColumns:      0.02,
	GuessLoop:         0.3,
}
