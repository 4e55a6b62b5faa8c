package hostcode

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
)

// In a stripped file with the static runtime, functions are recognised by how they are called.

// findRegistrar finds __cudaRegisterFunction among what runs at start-up. Separately compiled code reaches it
// through a callback.
func (f *finder) findRegistrar() {
	const deepest, mostFunctions = 3, 20_000
	level, seen := f.image.InitializerFunctions(), map[uint64]bool{}
	for range deepest {
		var next []uint64
		for _, address := range level {
			if seen[address] || len(seen) == mostFunctions {
				continue
			}
			seen[address] = true
			for _, call := range f.callsOf(f.functionStartingAt(address)) {
				if _, _, isRegistration := f.registrationIn(call); isRegistration && call.Callee != 0 {
					f.roles[call.Callee] = registers
					f.startAfresh()
					return
				}
				callback, _ := call.Argument(0).Number()
				next = append(next, call.Callee, f.image.Target(callback))
			}
		}
		level = next
	}
}

func (f *finder) functionStartingAt(address uint64) *image.Function {
	if function := f.image.FunctionAt(address); function != nil && function.Start == address {
		return function
	}
	return nil
}

var (
	errNoStubs = errors.New("the file is stripped, and its kernels' stubs are not of a known form")
	errNoPush  = errors.New("the file is stripped, and its CUDA runtime is not of a known form")
)

// findUnnamedRuntime finds the functions that launch, once the stubs are known.
func (f *finder) findUnnamedRuntime() error {
	f.nameByOwnStrings()
	// Files that are compiled with other flags call other functions, so a stub of each is looked at.
	sampled := map[uint64]bool{}
	for _, stub := range slices.Sorted(maps.Keys(f.kernels)) {
		const nearby = 16 // The bits of an address within which stubs are taken to come from one file.
		if !sampled[stub>>nearby] || len(f.withRole(pops)) == 0 {
			sampled[stub>>nearby] = true
			f.learnFromStub(stub, stub, 0)
		}
	}
	if len(f.withRole(pops)) == 0 {
		return errNoStubs
	}
	push, found := f.findPush()
	if !found {
		return errNoPush
	}
	f.roles[push] = pushes
	return nil
}

// nameByOwnStrings names the runtime's API functions. Each tells profilers its own name, and all start by asking
// for the runtime's state. That sets them apart from a program's functions with such a name in an error message.
func (f *finder) nameByOwnStrings() {
	const fewestFunctions = 50
	texts := f.image.StringsWithPrefix("cuda")
	byFirstCallee := map[uint64]map[uint64]string{}
	var most map[uint64]string
	for function, addresses := range f.image.Users(texts) {
		callees := f.analyzer.Callees(function)
		if len(slices.Compact(slices.Sorted(slices.Values(addresses)))) != 1 || len(callees) == 0 {
			continue
		}
		if byFirstCallee[callees[0]] == nil {
			byFirstCallee[callees[0]] = map[uint64]string{}
		}
		group := byFirstCallee[callees[0]]
		group[function.Start] = plainName(texts[addresses[0]])
		if len(group) > len(most) {
			most = group
		}
	}
	if len(most) < fewestFunctions {
		return
	}
	f.names = most
	for address, name := range most {
		if r := rolesByName[name]; r != noRole {
			f.roles[address] = r
		}
	}
	f.startAfresh()
}

// learnFromStub finds what a stub calls: a function with four places for the configuration, and after it one
// that launches. The registered function may only pass its arguments on to the one that does that.
func (f *finder) learnFromStub(address, stub uint64, depth int) {
	const deepest = 3
	calls := f.callsOf(f.functionStartingAt(address))
	var pop uint64
	var handle uint64
	for _, call := range calls {
		isStub := func(n int) bool {
			argument, isKnown := call.Argument(n).Number()
			return isKnown && f.image.Target(argument) == stub
		}
		variable, isHandle := call.Argument(0).LoadedFrom()
		switch first, isFixed := call.Argument(0).Number(); {
		case call.Callee == 0:
		case isStub(1) && isFixed:
			f.roles[call.Callee] = getsHandle
			handle = first
		case pop == 0 && takesFourPlaces(call):
			pop = call.Callee
		case pop != 0 && (isStub(0) || isHandle && (variable == handle || handle == 0)):
			f.roles[pop] = pops
			f.roles[call.Callee] = cmp.Or(f.roles[call.Callee], launches)
		}
	}
	if pop == 0 && depth < deepest && len(calls) > 0 {
		f.learnFromStub(calls[len(calls)-1].Callee, stub, depth+1)
	}
	// Without optimisation, the launch goes through a template of cuda_runtime.h.
	for _, launcher := range f.withRole(launches) {
		if f.names[launcher] == "" && f.onlyPassesOn(launcher) {
			delete(f.roles, launcher)
		}
	}
}

// onlyPassesOn reports whether a function does nothing but call one that launches.
func (f *finder) onlyPassesOn(address uint64) bool {
	function := f.functionStartingAt(address)
	if function == nil {
		return false
	}
	callees := f.analyzer.Callees(function)
	return len(callees) == 1 && f.roles[callees[0]] == launches && callees[0] != address
}

func takesFourPlaces(call *flow.Call) bool {
	for n := range 4 {
		if !call.Argument(n).InFrame() {
			return false
		}
	}
	return true
}

// findPush finds the function whose success leads to the calls of stubs.
func (f *finder) findPush() (push uint64, found bool) {
	const mostCallers, deepest = 64, 4
	votes := map[uint64]int{}
	level := slices.Concat(f.withRole(pops), slices.Sorted(maps.Keys(f.kernels)))
	seen := map[*image.Function]bool{}
	for range deepest {
		var next []uint64
		for _, caller := range f.callersOf(level...) {
			if seen[caller] || len(votes) > 0 && len(seen) > mostCallers {
				continue
			}
			seen[caller] = true
			next = append(next, caller.Start)
			for _, call := range f.callsOf(caller) {
				before := call.AfterZeroFrom()
				isUnnamed := before != 0 && f.roles[before] == noRole && f.names[before] == ""
				if isUnnamed && slices.Contains(level, call.Callee) {
					votes[before]++
				}
			}
		}
		for _, candidate := range slices.Sorted(maps.Keys(votes)) {
			if votes[candidate] > votes[push] {
				push = candidate
			}
		}
		if push != 0 {
			return push, true
		}
		level = next
	}
	return f.pushBesidePop()
}

// pushBesidePop serves where stubs are called only through pointers. In the runtime, the function that pushes
// stands just before the one that pops, and both start by asking for the thread's state.
func (f *finder) pushBesidePop() (push uint64, found bool) {
	pop := f.functionStartingAt(f.withRole(pops)[0])
	isPop := func(other image.Function) bool { return pop != nil && other.Start == pop.Start }
	i := slices.IndexFunc(f.image.Functions, isPop)
	if i < 1 {
		return 0, false
	}
	before := &f.image.Functions[i-1]
	ofPush, ofPop := f.analyzer.Callees(before), f.analyzer.Callees(pop)
	return before.Start, len(ofPush) > 0 && len(ofPop) > 0 && ofPush[0] == ofPop[0]
}
