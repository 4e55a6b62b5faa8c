package ptx

import (
	"math"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
)

type pattern struct {
	behavior.Access
	array string
}

// issueCost is an instruction's share of an SM's time, where that is not 1. Moves and parameters cost none.
var issueCost = map[string]float64{
	"mov": 0.1, "cvta": 0, "div": 8, "rem": 12, "sqrt": 6, "rcp": 4, "rsqrt": 4, "sin": 4, "cos": 4, "ex2": 4, "lg2": 4, "call": 20, "atom": 4, "red": 4,
}

// count estimates what a thread and a block execute, and where they touch memory.
func (r *reading) count() {
	r.Divergent = slices.ContainsFunc(r.loops, func(l loop) bool { return l.divergent })
	var used source
	for axis, ignored := range r.IgnoresAxis {
		if !ignored {
			used |= threadX << axis
		}
	}
	for i, w := range r.weights {
		in := &r.code[i]
		cost, unusual := issueCost[in.op]
		if !unusual && !in.has(".param") {
			cost = 1
		}
		alone := w.pinned&used == used
		switch {
		case alone:
			r.BlockInstructions += cost * w.times * devices.WarpSize // One thread takes its warp's whole turn.
		case w.perBlock:
			r.BlockInstructions += cost * w.times
		default:
			r.Instructions += cost * w.times
		}
		if in.isBarrier() {
			r.Barriers += w.times
		} else if in.isGlobal() {
			r.countGlobal(in, &r.results[i], w, alone)
		}
	}
}

func (r *reading) countGlobal(in *instruction, address *value, w weight, alone bool) {
	isAtomic, cooperates := in.op == "atom" || in.op == "red", len(r.shared)+int(r.Barriers) > 0
	switch {
	case isAtomic && w.pinned != 0:
		if r.BlockAtomics += w.times; in.isFloat() {
			r.BlockAtomics += w.times // It holds its address about twice as long.
		}
		for axis := range r.AtomicsAlong {
			r.AtomicsAlong[axis] = r.AtomicsAlong[axis] || !r.IgnoresAxis[axis] && w.pinned&(threadX<<axis) == 0
		}
	case isAtomic && cooperates && address.from&blockIndex == 0:
		// Every block adds to the same few places. A warp's worth of them goes in one request.
		r.BlockAtomics += max(w.times/devices.WarpSize, 1)
	case alone, w.perBlock && address.from&blockIndex == 0:
	default:
		if r.addAccess(in, address, w); !in.writes() && !w.perBlock {
			r.RoundTrips = max(r.RoundTrips, float64(address.loads+1)*w.times)
		}
	}
}

func (r *reading) addAccess(in *instruction, address *value, w weight) {
	const mostPatterns = 16
	a := behavior.Access{Store: in.writes(), PerBlock: w.perBlock, Turned: address.from&turned != 0, Bytes: in.width()}
	tame := func(x float32) float64 {
		if x := math.Abs(float64(x)); x < 1e9 {
			return math.Round(x*1024) / 1024 // What is left of a remainder is only rounding.
		}
		return 1e9
	}
	for axis := range a.Step {
		a.Step[axis], a.Rows[axis] = tame(address.step[axis]), min(tame(address.rows[axis])/a.Bytes, 1)
	}
	i := slices.Index(r.patterns, pattern{a, address.array})
	if i < 0 && len(r.Accesses) == mostPatterns {
		return
	}
	if i < 0 {
		i, r.Accesses, r.patterns = len(r.Accesses), append(r.Accesses, a), append(r.patterns, pattern{a, address.array})
	}
	r.Accesses[i].Count += w.times
	r.Accesses[i].Sites++
}
