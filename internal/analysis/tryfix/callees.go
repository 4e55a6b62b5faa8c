package tryfix

import (
	"bytes"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/blob"
	"github.com/launchfit/launchfit/internal/reading/cubin"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A callee is a device function, with its registers per thread.
type callee struct {
	symbol    string
	registers int
}

// A linkInput is a relocatable module. Its PTX shows what each function calls, and its cubin their registers.
type linkInput struct {
	module    *ptx.Module
	registers map[string]int
}

// largestExternalCallee returns the function with the most registers among those that the kernel reaches in other
// files. isKnown is false if the input lacks one of them, or a call goes through a pointer.
func (s *source) largestExternalCallee(cc devices.CC) (largest callee, isKnown bool) {
	type call struct {
		// from is the caller's module, or nil for the kernel's own.
		from   *linkInput
		symbol string
	}
	var pending []call
	for _, f := range s.reach.Functions {
		names, indirect := f.Callees()
		if indirect {
			return callee{}, false
		}
		for _, name := range names {
			if s.module.Function(name) == nil {
				pending = append(pending, call{symbol: name})
			}
		}
	}

	link := link{source: s, cc: cc, parsed: map[int]*linkInput{}}
	seen := map[*ptx.Function]bool{}
	for len(pending) > 0 {
		next := pending[0]
		pending = pending[1:]
		input := link.definitionOf(next.symbol, next.from)
		if input == nil {
			return callee{}, false
		}
		function := input.module.Function(next.symbol)
		if seen[function] {
			continue
		}
		seen[function] = true
		registers, isCompiled := input.registers[next.symbol]
		names, indirect := function.Callees()
		if !isCompiled || indirect {
			return callee{}, false
		}
		if registers > largest.registers {
			largest = callee{symbol: next.symbol, registers: registers}
		}
		for _, name := range names {
			pending = append(pending, call{from: input, symbol: name})
		}
	}
	return largest, true
}

// A link finds functions among a program's relocatable modules, and parses only those that it needs.
type link struct {
	source *source
	cc     devices.CC
	// parsed is by the index of the module. It holds nil for one that cannot be read.
	parsed map[int]*linkInput
}

// definitionOf returns the module that has a function's body, or nil. The caller's own module comes first.
func (l *link) definitionOf(symbol string, caller *linkInput) *linkInput {
	if caller != nil && caller.module.Function(symbol) != nil {
		return caller
	}
	for i, input := range l.source.origin.LinkInputs {
		text := input.PTX[int(l.source.module.Target.CC)]
		if !bytes.Contains(text, []byte(symbol)) {
			continue
		}
		if _, isParsed := l.parsed[i]; !isParsed {
			l.parsed[i] = parseLinkInput(text, input.Cubins[int(l.cc)])
		}
		if parsed := l.parsed[i]; parsed != nil && parsed.module.Function(symbol) != nil {
			return parsed
		}
	}
	return nil
}

// parseLinkInput returns nil if either image is missing or cannot be read. The fix's outcome is then unknown.
func parseLinkInput(text, compiled []byte) *linkInput {
	module, err := ptx.Parse(slices.Clone(text))
	if err != nil {
		return nil
	}
	registers, err := cubin.RegistersOfFunctions(blob.Of("a relocatable cubin", compiled))
	if err != nil {
		return nil
	}
	return &linkInput{module: module, registers: registers}
}
