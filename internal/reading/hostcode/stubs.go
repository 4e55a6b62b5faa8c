package hostcode

import (
	"regexp"
	"strconv"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
)

// registrationIn returns the stub and the kernel's symbol, if a call has the arguments of __cudaRegisterFunction.
func (f *finder) registrationIn(call *flow.Call) (stub uint64, symbol string, isRegistration bool) {
	const noThreadLimit = ^uint32(0)
	stub, hasStub := call.Argument(1).Number()
	first, hasFirst := call.Argument(2).Number()
	second, hasSecond := call.Argument(3).Number()
	if limit, _ := call.Argument(4).Half(0); !hasStub || !hasFirst || !hasSecond || limit != noThreadLimit {
		return 0, "", false
	}
	symbol, _ = f.image.String(first)
	again, _ := f.image.String(second)
	return f.image.Target(stub), symbol, symbol != "" && symbol == again
}

func (f *finder) readRegistrations() {
	for _, function := range f.callersOf(f.withRole(registers)...) {
		for _, call := range f.callsOf(function) {
			if stub, symbol, ok := f.registrationIn(call); ok && f.roles[call.Callee] == registers {
				f.kernels[stub] = symbol
			}
		}
	}
}

// findStubs finds the functions that pop a configuration without pushing one, and those that only call them.
// nvcc gives a kernel up to three of them, and any may be what a site calls.
func (f *finder) findStubs() {
	const deepest = 3
	pushers := map[*image.Function]bool{}
	for _, function := range f.callersOf(f.withRole(pushes)...) {
		pushers[function] = true
	}
	level := f.withRole(pops)
	for range deepest {
		var next []uint64
		for _, callee := range level {
			for _, reference := range f.image.References(callee) {
				caller := reference.From
				isCall := caller != nil && (reference.IsCall || f.roles[callee] == pops)
				if isCall && !pushers[caller] && !f.stubs[caller.Start] {
					f.stubs[caller.Start] = true
					next = append(next, caller.Start)
				}
			}
		}
		level = next
	}
	for stub := range f.kernels {
		f.stubs[stub] = true
	}
	f.startAfresh()
}

// kernelOfStub returns the symbol of the kernel that a stub launches, or "".
func (f *finder) kernelOfStub(stub uint64) string {
	symbol, isKnown := f.kernels[stub]
	if isKnown || !f.stubs[stub] {
		return symbol
	}
	f.kernels[stub] = "" // This ends a recursion.
	for _, call := range f.callsOf(f.functionStartingAt(stub)) {
		if f.stubs[call.Callee] {
			symbol = f.kernelOfStub(call.Callee)
		} else if place, _ := call.Notes[notePlace].Number(); place == fromCaller {
			symbol = f.kernelIn(call, call.Argument(0))
		}
		if symbol != "" {
			break
		}
	}
	f.kernels[stub] = symbol
	return symbol
}

// kernelIn returns the symbol of the kernel that a value of a call stands for, as a stub's address or as a
// handle, or "".
func (f *finder) kernelIn(call *flow.Call, v flow.Value) string {
	if stub, isNumber := v.Number(); isNumber {
		return f.kernels[f.image.Target(stub)]
	}
	variable, isHandle := v.LoadedFrom()
	if !isHandle {
		return ""
	}
	// The variable is set the first time only, which may be in a part of the function that was moved out as cold.
	setters := []*image.Function{call.From}
	for _, callee := range f.analyzer.Callees(call.From) {
		const largestPart = 4096
		function := f.image.FunctionAt(callee)
		if function != nil && !f.stubs[function.Start] && function.End-function.Start < largestPart {
			setters = append(setters, function)
		}
	}
	for _, function := range setters {
		for _, other := range f.callsOf(function) {
			if place, _ := other.Argument(0).Number(); f.roles[other.Callee] == getsHandle && place == variable {
				stub, _ := other.Argument(1).Number()
				return f.kernels[f.image.Target(stub)]
			}
		}
	}
	return ""
}

const clangStubPrefix = "__device_stub__"

var clangStubName = regexp.MustCompile(`(\d+)` + clangStubPrefix + `|^` + clangStubPrefix)

// kernelNamedLike returns the symbol that the kernel of a stub in another file has. nvcc gives both the same
// one, and clang puts a prefix before the stub's name.
func kernelNamedLike(stub string) string {
	found := clangStubName.FindStringSubmatchIndex(stub)
	if found == nil {
		return stub
	}
	length := ""
	if found[2] >= 0 {
		n, _ := strconv.Atoi(stub[found[2]:found[3]])
		length = strconv.Itoa(n - len(clangStubPrefix))
	}
	return stub[:found[0]] + length + stub[found[1]:]
}
