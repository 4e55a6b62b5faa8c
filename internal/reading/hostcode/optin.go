package hostcode

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
)

// setOptIns says for each site whether the file raises its kernel's limit on dynamic shared memory.
func (f *finder) setOptIns(sites []code.Site) {
	setters := slices.DeleteFunc(f.callersOf(f.withRole(setsAttribute)...), f.isOfRuntime)
	allowed := map[string]int64{}
	for _, function := range setters {
		for _, call := range f.callsOf(function) {
			if f.roles[call.Callee] == setsAttribute {
				f.noteOptIn(call, allowed)
			}
		}
	}
	// In a stripped file whose runtime could not be named, calls of cudaFuncSetAttribute do not show.
	isNamed := len(f.names) > 0 || len(f.withRole(pushes)) == 0 || f.nameOf(f.withRole(pushes)[0]) != ""
	for i := range sites {
		s := &sites[i]
		switch {
		case s.Symbol != "" && s.DynamicSmem > 0 && allowed[s.Symbol] >= s.DynamicSmem:
			s.SmemOptIn = code.OptsIn
		case f.image.IsExecutable && isNamed && len(setters) == 0:
			s.SmemOptIn = code.NeverOptsIn
		}
	}
}

// noteOptIn raises the bytes that kernels are allowed to those that a call of cudaFuncSetAttribute gives them.
func (f *finder) noteOptIn(call *flow.Call, allowed map[string]int64) {
	const maxDynamicSharedMemorySize = 8
	f.analyzer.Explore(call, func(w *flow.Way) {
		var site code.Site
		f.setKernel(&site, w.Settle(call.Argument(0)))
		if knownOr0(w.Settle(call.Argument(1))) != maxDynamicSharedMemorySize {
			return
		}
		if bytes := int64(knownOr0(w.Settle(call.Argument(2)))); bytes > allowed[site.Symbol] && w.IsPossible() {
			allowed[site.Symbol] = bytes
		}
	})
}

func knownOr0(v flow.Value) uint32 {
	if n, isKnown := v.Half(0); isKnown {
		return n
	}
	return 0
}
