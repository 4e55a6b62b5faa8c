package hostcode

import (
	"maps"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
)

// findSites reads the launches of every function that pushes a configuration, or calls the runtime to launch.
func (f *finder) findSites() []code.Site {
	// Neighbours share their callers, so each part is a run of functions. The parts are few, to bound memory.
	const smallestPart, mostParts = 256, 4
	functions := f.callersOf(f.withRole(pushes, launches, launchesCooperatively, launchesWithConfig)...)
	parts := slices.Collect(slices.Chunk(functions, max(smallestPart, len(functions)/mostParts+1)))
	found := make([][]code.Site, len(parts))
	parallel.Each(len(parts), func(i int) {
		own := *f
		own.kernels = maps.Clone(f.kernels)
		own.startAfresh()
		found[i] = own.sitesIn(parts[i])
	})

	sites := withoutRepeats(slices.Concat(found...))
	f.setOptIns(sites)
	for i := range sites {
		sites[i].Function, sites[i].File, sites[i].Line = f.image.Place(sites[i].Address)
	}
	return sites
}

// withoutRepeats keeps each site once, with the limits that are tested on every way to it.
func withoutRepeats(sites []code.Site) (distinct []code.Site) {
	indexes := map[code.Site]int{}
	for _, site := range sites {
		key := site
		key.Tested = 0
		if i, isRepeat := indexes[key]; isRepeat {
			distinct[i].Tested &= site.Tested
			continue
		}
		indexes[key] = len(distinct)
		distinct = append(distinct, site)
	}
	return distinct
}

func (f *finder) sitesIn(functions []*image.Function) (sites []code.Site) {
	covered := map[uint64]bool{}
	for _, function := range functions {
		if f.stubs[function.Start] || f.isOfRuntime(function) {
			continue
		}
		calls, err := f.analyzer.Calls(f.analyzer.Owner(function))
		if err != nil {
			sites = append(sites, f.openSite(function.Start))
		}
		// A function comes up again for its cold part.
		calls = slices.DeleteFunc(slices.Clone(calls), func(c *flow.Call) bool { return covered[c.Address] })
		for _, call := range calls {
			covered[call.Address] = true
		}
		sites = append(sites, f.pushedLaunches(calls)...)
		for _, call := range calls {
			sites = append(sites, f.directLaunches(call)...)
		}
	}
	return sites
}

func (f *finder) isOfRuntime(function *image.Function) bool {
	return f.roles[function.Start] != noRole || f.names[function.Start] != ""
}

// openSite returns a site of which nothing is known but its place.
func (f *finder) openSite(address uint64) code.Site {
	open := code.OpenSize()
	return code.Site{Source: f.source, Address: address, Block: open, Grid: open, DynamicSmem: code.AtRunTime}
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
	var c configuration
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
	return f.explore(call, func(w *flow.Way, site *code.Site) *configuration {
		f.setKernel(site, w.Settle(kernel))
		// The place that names the kernel is the site, and not a wrapper that all launches go through.
		outermost := w.Outermost()
		site.Address = outermost.Address
		isOfTemplate := outermost == call && site.Symbol == "" && f.isOnlyForStubs(call.From)
		if f.stubs[outermost.From.Start] || followsPop(outermost) || isOfTemplate {
			return nil
		}
		return &c
	})
}

// isOnlyForStubs reports whether a function is one through which stubs launch: a template of cuda_runtime.h, or
// a second entry of the runtime, which nothing may call.
func (f *finder) isOnlyForStubs(function *image.Function) bool {
	return f.onlyPassesOn(function.Start) && (!function.Exported || len(f.callersOf(function.Start)) > 0)
}
