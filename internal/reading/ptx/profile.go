package ptx

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/behavior"
)

// isTooLarge bounds the body that is followed. Only generated code is larger.
func isTooLarge(body []byte) bool {
	const mostBytes, mostStatements, mostOperands = 8 << 20, 1 << 19, 1 << 19
	count := func(separator string) int { return bytes.Count(body, []byte(separator)) }
	return len(body) > mostBytes || count(";")+count("\n") > mostStatements || count(",") > mostOperands
}

// A reading is the analysis of one kernel. Its flow is nil if the code is not followed.
type reading struct {
	*flow
	behavior.Profile
	debug   bool
	reached []*Function    // The kernel, and what it may call.
	shared  map[string]int // The sizes of the fixed shared arrays.
	// threads is the most that a block may have.
	threads  int
	loops    []loop
	weights  []weight
	patterns []pattern // Of Accesses.
}

func mention(functions []*Function, text string) bool {
	return slices.ContainsFunc(functions, func(f *Function) bool { return f.mention(text) })
}

// mention searches a large function once, however many kernels call it.
func (f *Function) mention(text string) bool {
	const small = 1024
	found, searched := f.mentions[text]
	if searched {
		return found
	}
	if found = bytes.Contains(f.text, []byte(text)); !f.Kernel && len(f.text) > small {
		if f.mentions == nil {
			f.mentions = map[string]bool{}
		}
		f.mentions[text] = found
	}
	return found
}

// profile reads what a kernel does.
func (s *oldScope) profile(kernel *Function, threads int) *behavior.Profile {
	r := reading{debug: s.module.debug, shared: map[string]int{}, threads: threads}
	var complete bool
	// A callee in another module is taken to compute, and not to index, unless the kernel does none.
	if r.reached, complete = s.reach(kernel); !complete && !mention(r.reached, "%tid") {
		return &behavior.Profile{Opaque: "it calls code that its PTX does not hold"}
	}
	if s.steps > mostSteps && kernel.mention("call") {
		return &behavior.Profile{Opaque: "its module has too many calls"}
	}
	for axis, name := range "xyz" {
		// A lane's number runs across all axes of a narrow block.
		r.IgnoresAxis[axis] = !mention(r.reached, "%tid."+string(name)) && !mention(r.reached, "%tid;") && (axis > 0 || !mention(r.reached, "%laneid"))
	}
	r.DynamicSmem = s.usesDynamicSmem(r.reached)
	r.SyncsGrid = mention(r.reached, "%envreg2") && mention(r.reached, "atom.") // The barrier's address, and the arrival at it.
	switch {
	case mention(r.reached[1:], "%tid") || mention(r.reached[1:], ".shared"):
		r.Opaque = "it uses threadIdx or shared memory in a function that is not inlined"
	case isTooLarge(kernel.text):
		r.Opaque = "it is too large"
	default:
		s.visitReachable(kernel, func(v variable, _ bool) { r.shared[string(v.name)] = v.size })
		r.follow(kernel)
	}
	if r.ShapeBound = cmp.Or(r.axisWithoutSize(), r.ShapeBound); r.Opaque == "" {
		r.readGrid()
	}
	return new(r.Profile)
}

func (r *reading) follow(kernel *Function) {
	r.flow = newFlow(kernel)
	r.loops = r.findLoops()
	r.weights = r.weigh(r.loops)
	r.ShapeBound = r.findDependence()
	if r.debug {
		r.Opaque = "it is a debug build"
		return
	}
	r.count()
}

// axisWithoutSize finds an axis on which the kernel places threads without asking how many there are.
// It also marks the axes that turn out to be read for nothing.
func (r *reading) axisWithoutSize() (why string) {
	if r.IgnoresAxis == [3]bool{true, true, true} {
		return "it never reads threadIdx, so all threads of a block do the same"
	}
	for axis, name := range "xyz" {
		places, reachesMemory := !r.IgnoresAxis[axis], true
		if places && axis > 0 && r.flow != nil {
			places, reachesMemory = r.placesThreads(axis)
		}
		r.IgnoresAxis[axis] = r.IgnoresAxis[axis] || !places && !reachesMemory
		if places && why == "" && !mention(r.reached, "%ntid."+string(name)) {
			why = fmt.Sprintf("it uses threadIdx.%c and never reads blockDim.%[1]c", name)
		}
	}
	return why
}
