package ptx

// A weight says how often an instruction runs.
type weight struct {
	times float64
	// perBlock says that times is for the block as a whole, and not for each thread.
	perBlock bool
	// pinned holds the axes on which only one thread runs it, as after `if (threadIdx.x == 0)`.
	pinned source
}

func (w *flow) weigh(loops []loop) []weight {
	const mostTimes = 4096
	weights := make([]weight, len(w.code))
	for i, pinned := range w.narrowed(w.toOneThread) {
		weights[i] = weight{times: 1, pinned: pinned}
	}
	for _, l := range loops {
		for i := l.first; i <= l.last; i++ {
			weights[i].times, weights[i].perBlock = min(weights[i].times*l.trips, mostTimes), weights[i].perBlock || l.sharedOut
		}
	}
	return weights
}
