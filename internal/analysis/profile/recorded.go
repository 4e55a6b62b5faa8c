package profile

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// useLaunch reads the kernel again, with what the arguments of a real launch show of its loops, its branches and
// its pitches. The signs of dependence on the block stay as they are, since they must hold for any arguments.
func (a *analysis) useLaunch(kernel *ptx.Function, launch *Launch) {
	t := newTrace(kernel, a.flow, launch)
	if t == nil {
		return
	}
	a.flow = newFlow(a.body, t)
	for i := range a.loops {
		l := &a.loops[i]
		if !a.showsTrips(l) {
			continue
		}
		start := t.visits[l.first]
		l.trips = float64(start.all) / float64(max(start.fromAbove, 1))
		l.guessed = false
		if l.blockStrided {
			l.trips *= launch.blockThreads()
		}
	}
	a.weights = a.weigh(a.loops)
	for i, isReached := range t.mayRun() {
		if !isReached {
			a.weights[i].times = 0
		}
	}
	// The trips of a grid-stride loop depend on the grid, so its counts are for this launch only if they are known.
	hasOpenStride := slices.ContainsFunc(a.loops, func(l loop) bool {
		return l.gridStride && t.visits[l.first].all > 0 && !a.showsTrips(&l)
	})
	if !hasOpenStride {
		a.RecordedThreads = launch.threads()
	}
}

// showsTrips reports whether the trace ran a loop, and knew each time whether to go on.
func (f *flow) showsTrips(l *loop) bool {
	for exit := range f.exits(*l) {
		if f.trace.visits[exit].isOpen {
			return false
		}
	}
	return f.trace.visits[l.first].all > 0
}

// withRecordedPitch returns an instruction's nth operand. If that is a short pitch which the trace shows, it returns
// it as a constant. The rows of a longer one share no cache line, which is what an unknown pitch is taken to mean.
func (f *flow) withRecordedPitch(in *ptx.Instruction, n int) value {
	const longPitch = 32
	v := f.operand(in, n)
	register := registerAt(in, n)
	if f.trace == nil || register == noRegister || v.from != 0 || f.writes[register] != 1 {
		return v
	}
	if pitch := f.trace.registers[register]; pitch.isKnown && 0 <= pitch.n && pitch.n < longPitch {
		return constant(float64(pitch.n))
	}
	return v
}
