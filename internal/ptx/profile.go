package ptx

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"github.com/launchfit/launchfit/internal/behavior"
)

// mostAnalysed bounds the body that is followed, in bytes. Only generated code is larger.
const mostAnalysed = 8 << 20

// A reading is the analysis of one kernel.
type reading struct {
	*flow
	behavior.Profile
	shared map[string]int // The sizes of the fixed shared arrays.
	// threads is the most that a block may have.
	threads  int
	patterns []pattern // Of Accesses.
	weights  []weight
}

type pattern struct {
	behavior.Access
	array string
}

// profile reads what a kernel does.
func (s *sharedMemory) profile(kernel *Function, threads int) *behavior.Profile {
	r := reading{shared: map[string]int{}, threads: threads}
	reached, complete := s.reach(kernel)
	reads := func(functions []*Function, register string) bool {
		return slices.ContainsFunc(functions, func(f *Function) bool { return bytes.Contains(f.Body, []byte(register)) })
	}
	if !complete {
		r.Opaque = "it calls code that its PTX does not hold"
		return &r.Profile
	}
	for axis, name := range "xyz" {
		// A lane's number runs across all axes of a narrow block.
		r.IgnoresAxis[axis] = !reads(reached, "%tid."+string(name)) && !reads(reached, "%tid;") && (axis > 0 || !reads(reached, "%laneid"))
		if !r.IgnoresAxis[axis] && !reads(reached, "%ntid."+string(name)) && r.ShapeBound == "" {
			r.ShapeBound = fmt.Sprintf("it uses threadIdx.%c and never reads blockDim.%[1]c", name)
		}
	}
	switch {
	case r.IgnoresAxis == [3]bool{true, true, true}:
		r.ShapeBound = "it never reads threadIdx, so all threads of a block do the same"
	case s.module.debug:
		r.Opaque = "it is a debug build"
	case reads(reached[1:], "%tid") || reads(reached[1:], ".shared"):
		r.Opaque = "it uses threadIdx or shared memory in a function that is not inlined"
	case len(kernel.Body) > mostAnalysed:
		r.Opaque = "it is too large"
	default:
		s.visitReachable(kernel, func(v variable, _ bool) { r.shared[string(v.name)] = v.size })
		r.flow = newFlow(kernel)
		r.count()
		if r.ShapeBound == "" {
			r.ShapeBound = r.findShapeDependence()
		}
	}
	return new(r.Profile)
}

func (in *instruction) isAccess() bool { return in.op == "ld" || in.op == "ldu" || in.writes() }

func (in *instruction) writes() bool { return in.op == "st" || in.op == "red" || in.op == "atom" }

// isGlobal takes an access with no state space to be global, as most are.
func (in *instruction) isGlobal() bool {
	return in.isAccess() && !in.has(".shared") && !in.has(".param") && !in.has(".const") && !in.has(".local")
}

// issueCost is an instruction's share of an SM's time, where that is not 1. Moves and parameters cost none.
var issueCost = map[string]float64{
	"mov": 0.1, "cvta": 0, "div": 8, "rem": 12, "sqrt": 6, "rcp": 4, "rsqrt": 4, "sin": 4, "cos": 4, "ex2": 4, "lg2": 4, "call": 20, "atom": 4, "red": 4,
}

func (r *reading) count() {
	loops := r.findLoops()
	r.weights = r.weigh(loops)
	r.Divergent = slices.ContainsFunc(loops, func(l loop) bool { return l.divergent })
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
			r.BlockInstructions += cost * w.times * warpSize // One thread takes its warp's whole turn.
		case w.perBlock:
			r.BlockInstructions += cost * w.times
		default:
			r.Instructions += cost * w.times
		}
		if (in.op == "bar" || in.op == "barrier") && !in.has(".warp") {
			r.Barriers += w.times
		} else if in.isGlobal() {
			r.countGlobal(in, &r.results[i], w, alone)
		}
	}
}

const warpSize = 32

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
		r.BlockAtomics += max(w.times/warpSize, 1)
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

// findShapeDependence looks for the two usual ways in which a kernel that does read blockDim still
// counts on one size.
func (r *reading) findShapeDependence() string {
	followsSize := false // Whether some condition depends on the block's size and not on its place.
	for i := range r.code {
		followsSize = followsSize || r.code[i].op == "setp" && r.results[i].from&(blockSize|blockIndex) == blockSize
	}
	for i := range r.code {
		in, address := &r.code[i], &r.results[i]
		if !in.isAccess() || !address.varies() || r.weights[i].perBlock && address.from&blockSize != 0 {
			continue
		}
		if in.isGlobal() && address.from&(blockIndex|blockSize|wrapped) == blockIndex {
			return "it combines blockIdx with threadIdx without blockDim"
		}
		size, isFixed := r.shared[address.array]
		if !isFixed || !in.writes() || address.from&wrapped != 0 || address.loads > 0 {
			continue
		}
		perThread := float64(abs(address.step[0]))
		if address.step[1] != 0 || address.step[2] != 0 || perThread*float64(r.threads) > float64(size)*1.01 || perThread >= 1 && !followsSize {
			return "it indexes a shared array of fixed size by threadIdx"
		}
	}
	return ""
}
