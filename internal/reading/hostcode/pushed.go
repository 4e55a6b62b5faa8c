package hostcode

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
)

// byAddress holds the configuration of each push.
type byAddress = map[uint64]*configuration

// pushedLaunches pairs each push among a function's calls with the kernel that takes its configuration.
func (f *finder) pushedLaunches(calls []*flow.Call) (sites []code.Site) {
	pushed := byAddress{}
	var maybeStubs []*flow.Call
	for _, call := range calls {
		if f.roles[call.Callee] == pushes {
			pushed[call.Address] = &configuration{address: call.Address}
			pushed[call.Address].setFrom(call, 0)
		}
	}
	for _, call := range calls {
		if place, isKnown := call.Notes[notePlace].Number(); isKnown && place <= fromCaller {
			continue
		}
		// Without optimisation, the launch after a pop goes through a template of cuda_runtime.h.
		isInlined := followsPop(call) && (f.roles[call.Callee] == launches || f.passesLaunchOn(call.Callee))
		if !isInlined && !f.stubs[call.Callee] {
			maybeStubs = append(maybeStubs, call)
			continue
		}
		ofStub := f.kernelOfStub(call.Callee)
		sites = append(sites, f.explore(call, func(w *flow.Way, site *code.Site) *configuration {
			site.Symbol = ofStub
			if isInlined {
				site.Symbol = f.kernelIn(call, w.Pick(call.Argument(0)))
			}
			return takenBy(call, w, pushed)
		})...)
	}
	for _, site := range sites {
		delete(pushed, site.Address)
	}
	return append(sites, f.unpairedLaunches(calls, maybeStubs, pushed)...)
}

// takenBy returns the one of some configurations that is the latest at a call, or nil.
func takenBy(call *flow.Call, w *flow.Way, pushed byAddress) *configuration {
	if place, isKnown := w.Settle(call.Notes[notePlace]).Number(); isKnown {
		return pushed[place]
	}
	return nil
}

// unpairedLaunches returns the sites of the pushes that no known stub takes. Their kernel may be behind a
// pointer, or in another file.
func (f *finder) unpairedLaunches(calls, maybeStubs []*flow.Call, pushed byAddress) (sites []code.Site) {
	if len(pushed) == 0 {
		return nil
	}
	for _, call := range slices.DeleteFunc(maybeStubs, f.isNoStub) {
		sites = append(sites, f.explore(call, func(w *flow.Way, site *code.Site) *configuration {
			c := takenBy(call, w, pushed)
			if c != nil {
				f.setKernel(site, w.Settle(call.Target))
			}
			return c
		})...)
	}
	// Nothing shows which of these calls has taken the configuration. So a call through a pointer after that of
	// another file's function is not counted, and one before it is.
	isTaken := map[uint64]bool{}
	sites = slices.DeleteFunc(sites, func(s code.Site) bool {
		isLate := s.Symbol == "" && isTaken[s.Address]
		isTaken[s.Address] = isTaken[s.Address] || s.Unconfirmed
		return isLate || pushed[s.Address] == nil
	})
	for _, push := range calls {
		_, hasSite := isTaken[push.Address]
		if c := pushed[push.Address]; c != nil && !hasSite {
			sites = append(sites, f.explore(push, func(*flow.Way, *code.Site) *configuration { return c })...)
		}
	}
	return sites
}

// isNoStub reports whether a call is of one of the file's own functions, or of a library's.
func (f *finder) isNoStub(call *flow.Call) bool {
	name, isImport := f.image.NameOf(call.Callee)
	_, isLibrary := effectOf(name)
	return call.Callee != 0 && (!isImport || isLibrary || neverReturns(name) || f.roles[call.Callee] != noRole)
}
