package profile

import (
	"math"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A pattern is what the accesses of one behavior.Access have in common. Its counts are zero.
type pattern struct {
	access behavior.Access
	array  string
}

// tallies holds the counts of a profile while they are added up.
type tallies struct {
	instructions, roundTrips, blockInstructions, blockAtomics tally
	// accesses has an element for each of the profile's Accesses.
	accesses []tally
}

// unusualCosts holds an instruction's share of an SM's time, where that is not 1.
var unusualCosts = map[string]float64{
	"mov": 0.1, "cvta": 0,
	"div": 8, "rem": 12, "sqrt": 6,
	"rcp": 4, "rsqrt": 4, "sin": 4, "cos": 4, "ex2": 4, "lg2": 4,
	"atom": 4, "red": 4,
	"call": 20,
}

func costOf(in *ptx.Instruction) float64 {
	if cost, unusual := unusualCosts[in.Name]; unusual {
		return cost
	}
	if in.Space == ptx.Param {
		return 0 // Parameters become operands of other instructions.
	}
	return 1
}

// countWork estimates what a thread and a block execute, and where they touch memory.
func (a *analysis) countWork() {
	a.Divergent = slices.ContainsFunc(a.loops, func(l loop) bool { return l.divergent })
	a.GridStride = slices.ContainsFunc(a.loops, func(l loop) bool { return l.gridStride })
	var usedAxes source
	for axis, ignored := range a.IgnoresAxis {
		if !ignored {
			usedAxes |= threadAxis(axis)
		}
	}
	for i, w := range a.weights {
		if w.times == 0 {
			continue
		}
		in := &a.code[i]
		cost := costOf(in) * w.times
		byOneThread := w.oneThreadOn&usedAxes == usedAxes
		switch {
		case byOneThread:
			// One thread takes its warp's whole turn.
			a.tallies.blockInstructions[w.certainty] += cost * devices.WarpSize
		case w.perBlock:
			a.tallies.blockInstructions[w.certainty] += cost
		default:
			a.tallies.instructions[w.certainty] += cost
		}
		if isBarrier(in) {
			a.Barriers += w.times
		} else if isGlobalAccess(in) {
			a.countGlobalAccess(in, &a.results[i], w, byOneThread)
		}
	}
	a.Instructions, a.InstructionsDoubt = a.tallies.instructions.total()
	a.BlockInstructions, a.BlockInstructionsDoubt = a.tallies.blockInstructions.total()
	a.BlockAtomics, a.BlockAtomicsDoubt = a.tallies.blockAtomics.total()
	a.RoundTrips, a.RoundTripsDoubt = a.tallies.roundTrips.total()
	for i := range a.Accesses {
		a.Accesses[i].Count, a.Accesses[i].Doubt = a.tallies.accesses[i].total()
	}
}

func (a *analysis) countGlobalAccess(in *ptx.Instruction, address *value, w weight, byOneThread bool) {
	threadsCooperate := len(a.staticShared) > 0 || a.Barriers >= 1
	sameForAllBlocks := !address.from.has(blockIndex)
	switch {
	case isAtomic(in) && w.oneThreadOn != 0:
		a.countBlockAtomic(in, w)
	case isAtomic(in) && threadsCooperate && sameForAllBlocks:
		// Every block adds to the same few places. A warp's worth of them goes in one request.
		a.tallies.blockAtomics[w.certainty] += max(w.times/devices.WarpSize, 1)
	case byOneThread, w.perBlock && sameForAllBlocks:
		// One thread's accesses are few, and a table that every block reads stays in the cache.
	default:
		a.addAccess(in, address, w)
		if !isWrite(in) && !w.perBlock {
			longest := &a.tallies.roundTrips[w.certainty]
			*longest = max(*longest, float64(address.loads+1)*w.times)
		}
	}
}

// countBlockAtomic counts an atomic that only the first thread on some axis makes.
func (a *analysis) countBlockAtomic(in *ptx.Instruction, w weight) {
	a.tallies.blockAtomics[w.certainty] += w.times
	if isFloat(in) {
		a.tallies.blockAtomics[w.certainty] += w.times // It holds its address about twice as long.
	}
	for axis, ignored := range a.IgnoresAxis {
		if !ignored && !w.oneThreadOn.has(threadAxis(axis)) {
			a.AtomicsAlong[axis] = true
		}
	}
}

// addAccess counts an access with the others of its pattern.
func (a *analysis) addAccess(in *ptx.Instruction, address *value, w weight) {
	const maxPatterns = 16
	access := behavior.Access{
		Store:    isWrite(in),
		PerBlock: w.perBlock,
		Turned:   address.from.has(turned),
		Bytes:    widthOf(in),
	}
	for axis := range access.Step {
		access.Step[axis] = distance(address.step[axis])
		access.Rows[axis] = min(distance(address.rows[axis])/access.Bytes, 1)
	}
	p := pattern{access: access, array: address.array}
	i := slices.Index(a.patterns, p)
	if i < 0 {
		if len(a.patterns) == maxPatterns {
			return
		}
		i = len(a.patterns)
		a.patterns = append(a.patterns, p)
		a.Accesses = append(a.Accesses, access)
		a.tallies.accesses = append(a.tallies.accesses, tally{})
	}
	a.tallies.accesses[i][w.certainty] += w.times
	a.Accesses[i].Sites++
}

// distance returns the size of a step as a finite number. It drops the rounding errors that a remainder leaves.
func distance(step float32) float64 {
	const farthest, resolution = 1e9, 1024
	if size := math.Abs(float64(step)); size < farthest {
		return math.Round(size*resolution) / resolution
	}
	return farthest // A NaN comes here too.
}
