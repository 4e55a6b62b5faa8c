package profile

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/behavior"
)

// A certainty says how far the code shows how often an instruction runs. The greater one wins.
type certainty int

const (
	sure certainty = iota
	// skippable is for a branch that a thread may not take.
	skippable
	// looped is for a loop whose length is a guess.
	looped
)

// A weight says how often an instruction runs.
type weight struct {
	times     float64
	certainty certainty
	// perBlock is true if times is for the block as a whole, and not for each thread.
	perBlock bool
	// oneThreadOn holds the axes on which only one thread runs it, as after `if (threadIdx.x == 0)`.
	oneThreadOn source
}

// weigh returns the weight of each instruction.
func (f *flow) weigh(loops []loop) []weight {
	maxTimes := 4096.0 // The guessed lengths of nested loops would multiply to far too much.
	if f.trace != nil {
		maxTimes *= devices.MaxThreadsPerBlock
	}
	weights := make([]weight, len(f.code))
	for i, axes := range f.guardedAxes(f.toOneThread) {
		weights[i] = weight{times: 1, oneThreadOn: axes}
	}
	// The code for the edges of a problem runs in few of its threads.
	const edgeFraction = 1.0 / 64
	for i, axes := range f.guardedAxes(f.toOneIndex) {
		if axes != 0 {
			weights[i].times = edgeFraction
		}
	}
	skippableUntil := 0
	for i := range f.code {
		if i < skippableUntil {
			weights[i].certainty = skippable
		}
		if in := &f.code[i]; in.Name == "bra" && f.maySkip(i, weights[i].certainty) {
			skippableUntil = max(skippableUntil, f.targetOf(in))
		}
	}
	for _, l := range loops {
		for i := l.first; i <= l.last; i++ {
			w := &weights[i]
			w.times = min(w.times*l.trips, maxTimes)
			w.perBlock = w.perBlock || l.blockStrided
			if l.guessed {
				w.certainty = looped
			}
		}
	}
	return weights
}

// maySkip reports whether most threads may take the ith instruction, a branch. Few take a bounds check, which
// tests only their index.
func (f *flow) maySkip(i int, own certainty) bool {
	branch := &f.code[i]
	if !isGuardedBranch(branch) {
		return own == skippable // It jumps over the other arm of an if.
	}
	if f.trace.decides(i) {
		return false
	}
	predicate := &f.registers[branch.Guard.Number]
	return predicate.loads > 0 || !predicate.from.has(anyThread|blockIndex)
}

// A tally is a count, in its parts by certainty.
type tally [looped + 1]float64

// total returns the count, and how much of it is in doubt.
func (t *tally) total() (float64, behavior.Doubt) {
	count := t[sure] + t[skippable] + t[looped]
	if count == 0 {
		return 0, behavior.Doubt{}
	}
	return count, behavior.Doubt{Skippable: t[skippable] / count, Looped: t[looped] / count}
}
