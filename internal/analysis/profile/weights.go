package profile

// A weight says how often an instruction runs.
type weight struct {
	times float64
	// perBlock is true if times is for the block as a whole, and not for each thread.
	perBlock bool
	// oneThreadOn holds the axes on which only one thread runs it, as after `if (threadIdx.x == 0)`.
	oneThreadOn source
}

// weigh returns the weight of each instruction.
func (f *flow) weigh(loops []loop) []weight {
	const maxTimes = 4096 // The guessed lengths of nested loops would multiply to far too much.
	weights := make([]weight, len(f.code))
	for i, axes := range f.guardedAxes(f.toOneThread) {
		weights[i] = weight{times: 1, oneThreadOn: axes}
	}
	for _, l := range loops {
		for i := l.first; i <= l.last; i++ {
			w := &weights[i]
			w.times = min(w.times*l.trips, maxTimes)
			w.perBlock = w.perBlock || l.blockStrided
		}
	}
	return weights
}
