// Package profile estimates from a kernel's PTX what the cost model needs to know of it, and looks for signs
// that the kernel depends on its block.
//
// All of it may guess. A wrong guess costs speed, or keeps a block fixed that could have been free. Whether a
// kernel may be resized is for package proof to say, which shares nothing with this one but the parser.
//
// A kernel is read in these steps:
//
//  1. flow.go follows values through the instructions, in the order of the text. A value (value.go) says what a
//     register is computed from, and how it changes from a thread to its neighbour (arithmetic.go).
//  2. loops.go finds the loops and guesses their lengths, and guards.go finds the code that only some threads
//     run. Together they give each instruction a weight (weights.go).
//  3. signs.go, signs_shared.go and axes.go look for signs of dependence on the block.
//  4. grid.go says how the grid covers the problem.
//  5. Where a real launch (launch.go) is known, trace.go runs one of its threads in integers (integer.go), and
//     recorded.go replaces the guesses with what that shows.
//  6. work.go adds up instructions and memory accesses.
package profile

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// An analysis is the reading of one kernel.
type analysis struct {
	// flow is nil if the kernel's instructions are not followed.
	*flow
	behavior.Profile

	debug bool
	// reached holds the kernel, and then the functions that it may call.
	reached []*ptx.Function
	// staticShared holds the bytes of each shared array of fixed size, by its name.
	staticShared map[string]int
	// maxThreads is the most that a block may have.
	maxThreads int

	loops []loop
	// weights has an element for each instruction, and patterns one for each of Accesses.
	weights  []weight
	patterns []pattern
	tallies  tallies
}

// Of returns the profile of a kernel of a module, without its Proofs. maxThreads is the largest block that
// the kernel's launch bounds allow. recorded is a real launch of the kernel, or nil.
func Of(m *ptx.Module, kernel *ptx.Function, maxThreads int, recorded *Launch) *behavior.Profile {
	reach := m.Reach(kernel)
	a := analysis{debug: m.Debug, reached: reach.Functions, maxThreads: maxThreads}
	// A callee in another module is taken to compute, and not to index, unless the kernel does no indexing.
	if reach.External && !a.mentions("%tid") {
		return &behavior.Profile{Opaque: callsOtherModule}
	}
	if reach.Err != nil {
		return &behavior.Profile{Opaque: reach.Err.Error()}
	}
	a.findUnreadAxes()
	a.findSharedMemory(m)
	// cooperative_groups takes the address of the grid's barrier from this register, and arrives with an atomic.
	a.SyncsGrid = a.mentions("%envreg2") && a.mentions("atom.")
	a.Opaque = a.follow(kernel)
	a.ShapeBound = cmp.Or(a.axisWithoutSize(), a.ShapeBound)
	if a.Opaque == "" {
		a.readGrid()
		a.HasBarrier = slices.ContainsFunc(a.code, func(in ptx.Instruction) bool { return isBarrier(&in) })
		if recorded != nil {
			a.useLaunch(kernel, recorded)
		}
		a.countWork()
	}
	return new(a.Profile) // A copy lets the rest of the analysis be freed.
}

// mentions reports whether a text occurs in the kernel, or in a function that it may call.
func (a *analysis) mentions(text string) bool { return anyMentions(a.reached, text) }

func anyMentions(functions []*ptx.Function, text string) bool {
	return slices.ContainsFunc(functions, func(f *ptx.Function) bool { return f.Mentions(text) })
}

func (a *analysis) findSharedMemory(m *ptx.Module) {
	variables, _ := m.StaticSharedOf(a.reached) // A variable that is missing only hides a sign.
	a.staticShared = map[string]int{}
	for _, v := range variables {
		a.staticShared[v.Name] = v.Size
	}
	a.DynamicSmem = slices.ContainsFunc(a.reached, (*ptx.Function).UsesDynamicShared)
}

// follow reads the kernel's instructions. It returns why it could not do so in full, or "".
func (a *analysis) follow(kernel *ptx.Function) (opaque string) {
	if callees := a.reached[1:]; anyMentions(callees, "%tid") || anyMentions(callees, ".shared") {
		return "it uses threadIdx or shared memory in a function that is not inlined"
	}
	body, err := kernel.Body()
	if errors.Is(err, ptx.ErrTooLarge) {
		return err.Error()
	}
	if err != nil {
		return fmt.Sprintf("it does not parse (%v)", err)
	}
	a.flow = newFlow(body, nil)
	a.loops = a.findLoops()
	a.weights = a.weigh(a.loops)
	a.ShapeBound = a.findSign()
	if a.debug {
		return "it is a debug build"
	}
	return ""
}
