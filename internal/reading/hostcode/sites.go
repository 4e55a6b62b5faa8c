package hostcode

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
)

// findSites reads the launches of every function that pushes a configuration, or calls the runtime to launch.
func (f *finder) findSites() []code.Site {
	var sites []code.Site
	covered := map[uint64]bool{}
	for _, function := range f.callersOf(f.withRole(pushes, launches, launchesCooperatively, launchesWithConfig)...) {
		if f.stubs[function.Start] || f.isOfRuntime(function) {
			continue
		}
		calls, err := f.analyzer.Calls(function)
		if err != nil {
			sites = append(sites, f.openSite(function.Start))
		}
		// A cold part is followed with its function, and then comes up again as a function of its own.
		calls = slices.DeleteFunc(slices.Clone(calls), func(c *flow.Call) bool { return covered[c.Address] })
		for _, call := range calls {
			covered[call.Address] = true
		}
		sites = append(sites, f.pushedLaunches(calls)...)
		for _, call := range calls {
			sites = append(sites, f.directLaunches(call)...)
		}
	}
	seen := map[code.Site]bool{}
	sites = slices.DeleteFunc(sites, func(s code.Site) bool {
		isRepeat := seen[s]
		seen[s] = true
		return isRepeat
	})
	f.setOptIns(sites)
	for i := range sites {
		sites[i].Function, sites[i].File, sites[i].Line = f.image.Place(sites[i].Address)
	}
	return sites
}

func (f *finder) isOfRuntime(function *image.Function) bool {
	return f.roles[function.Start] != noRole || f.names[function.Start] != ""
}

// openSite returns a site of which nothing is known but its place.
func (f *finder) openSite(address uint64) code.Site {
	open := [3]int64{code.AtRunTime, code.AtRunTime, code.AtRunTime}
	return code.Site{Source: f.source, Address: address, Block: open, Grid: open, DynamicSmem: code.AtRunTime}
}

// pushedLaunches pairs each push among a function's calls with the kernel that takes its configuration.
func (f *finder) pushedLaunches(calls []*flow.Call) (sites []code.Site) {
	paired := map[uint64]bool{}
	var maybeStubs []*flow.Call
	for _, call := range calls {
		if place, isKnown := call.Notes[notePlace].Number(); isKnown && place <= fromCaller {
			continue
		}
		// Without optimisation, the launch after a pop goes through a template of cuda_runtime.h.
		symbol := f.kernelOfStub(call.Callee)
		if followsPop(call) && (f.roles[call.Callee] == launches || f.passesLaunchOn(call.Callee)) {
			symbol = f.kernelIn(call, call.Argument(0))
		}
		if symbol == "" {
			maybeStubs = append(maybeStubs, call)
			continue
		}
		for _, site := range f.explore(call, pushedIn(call), func(*flow.Way, *code.Site) bool { return true }) {
			site.Symbol = symbol
			paired[site.Address] = true
			sites = append(sites, site)
		}
	}

	// The kernel of a push that is left may be behind a pointer, or in another file.
	for _, push := range calls {
		if f.roles[push.Callee] != pushes || paired[push.Address] {
			continue
		}
		var found []code.Site
		for _, call := range maybeStubs {
			found = append(found, f.launchesThrough(call, push.Address)...)
		}
		if len(found) == 0 {
			own := configuration{place: flow.Constant(push.Address)}
			own.setFrom(push, 0)
			found = f.explore(push, own, func(*flow.Way, *code.Site) bool { return true })
		}
		sites = append(sites, found...)
	}
	return sites
}

// launchesThrough returns what a call launches with the configuration of one push, if its callee turns out to
// be a stub.
func (f *finder) launchesThrough(call *flow.Call, push uint64) []code.Site {
	name, isImport := f.image.NameOf(call.Callee)
	_, isLibrary := effectOf(name)
	if place, isKnown := call.Notes[notePlace].Number(); isKnown && place != push {
		return nil
	}
	if call.Callee != 0 && (!isImport || isLibrary || f.roles[call.Callee] != noRole) {
		return nil
	}
	return f.explore(call, pushedIn(call), func(w *flow.Way, site *code.Site) bool {
		f.setKernel(site, w.Settle(call.Target))
		return site.Address == push
	})
}

// setKernel names the kernel whose stub a value is, if it is one.
func (f *finder) setKernel(site *code.Site, stub flow.Value) {
	address, isKnown := stub.Number()
	if !isKnown {
		return
	}
	address = f.image.Target(address)
	site.Symbol = f.kernelOfStub(address)
	if name, isImport := f.image.NameOf(address); isImport && site.Symbol == "" {
		site.Symbol = kernelNamedLike(name)
		site.Unconfirmed = true
	}
}

// passesLaunchOn reports whether a function is the template of cuda_runtime.h that only calls cudaLaunchKernel.
func (f *finder) passesLaunchOn(callee uint64) bool {
	return !f.stubs[callee] && f.onlyPassesOn(callee)
}

// directLaunches returns what a call of cudaLaunchKernel or one of its forms launches, outside <<<>>>.
func (f *finder) directLaunches(call *flow.Call) []code.Site {
	r := f.roles[call.Callee]
	if r == launches && followsPop(call) {
		return nil
	}
	c := configuration{place: flow.Constant(call.Address)}
	kernel := call.Argument(0)
	switch r {
	case launches, launchesCooperatively:
		c.setFrom(call, 1)
		c.smem = call.Argument(6)
		c.cooperative = r == launchesCooperatively
	case launchesWithConfig:
		kernel = call.Argument(1)
		c.setFromStruct(call, call.Argument(0))
	default:
		return nil
	}
	return f.explore(call, c, func(w *flow.Way, site *code.Site) bool {
		f.setKernel(site, w.Settle(kernel))
		// The place that names the kernel is the site, and not a wrapper that all launches go through.
		outermost := w.Outermost()
		site.Address = outermost.Address
		isOfTemplate := outermost == call && site.Symbol == "" && f.isOnlyForStubs(call.From)
		return !f.stubs[outermost.From.Start] && !followsPop(outermost) && !isOfTemplate
	})
}

// isOnlyForStubs reports whether a function is one through which stubs launch: a template of cuda_runtime.h, or
// a second entry of the runtime, which nothing may call.
func (f *finder) isOnlyForStubs(function *image.Function) bool {
	return f.onlyPassesOn(function.Start) && (!function.Exported || len(f.callersOf(function.Start)) > 0)
}

// setOptIns says for each site whether the file raises its kernel's limit on dynamic shared memory.
func (f *finder) setOptIns(sites []code.Site) {
	const maxDynamicSharedMemorySize = 8
	setters := f.callersOf(f.withRole(setsAttribute)...)
	setters = slices.DeleteFunc(setters, f.isOfRuntime)
	isNamed := len(f.names) > 0 || len(f.withRole(pushes)) == 0 || f.nameOf(f.withRole(pushes)[0]) != ""
	allowed := map[string]int64{}
	for _, function := range setters {
		for _, call := range f.callsOf(function) {
			if f.roles[call.Callee] != setsAttribute {
				continue
			}
			var site code.Site
			var attribute, bytes uint32
			f.analyzer.Explore(call, func(w *flow.Way) {
				site = code.Site{}
				f.setKernel(&site, w.Settle(call.Argument(0)))
				attribute = knownOr0(w.Settle(call.Argument(1)))
				bytes = knownOr0(w.Settle(call.Argument(2)))
			}, func() {
				if attribute == maxDynamicSharedMemorySize {
					allowed[site.Symbol] = max(allowed[site.Symbol], int64(bytes))
				}
			})
		}
	}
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

func knownOr0(v flow.Value) uint32 {
	if n, isKnown := v.Half(0); isKnown {
		return n
	}
	return 0
}
