package trace

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// call follows a callee in place.
func (fr *frame) call(in *ptx.Instruction, guard *term.Term) {
	results, target, arguments := fr.operand(in, 0).Elements, fr.operand(in, 1), fr.operand(in, 2).Elements
	if target.Kind != ptx.Symbol || target.Variable != nil {
		fr.stop("it calls a function through a pointer")
	}
	values := make([]*term.Term, len(arguments))
	for i := range arguments {
		values[i] = fr.read(fr.passedIn(&arguments[i]))
	}

	var returned []*term.Term
	switch definition := fr.module.Function(target.Name); {
	case definition != nil && !definition.Kernel:
		if len(definition.Params()) != len(arguments) || len(definition.Results()) < len(results) {
			fr.stop("its call of %s does not fit that function", shortName(target.Name))
		}
		returned = fr.run(fr.callee(definition), fr.Table.And(fr.when, guard), values)
	case target.Name == "vprintf" || target.Name == "__assertfail":
		// Their arguments are in local memory, and the order of the lines is as open as that of atomics.
		e := &Event{Kind: Store, Name: target.Name, Space: ptx.Global, MayBeLocal: target.Name == "vprintf"}
		e.Operands = append(fr.noAddress(), values...)
		fr.emit(e, guard)
		returned = slices.Repeat([]*term.Term{fr.Table.Apply(target.Name, fr.Private)}, len(results))
	default:
		fr.stop("it calls %s, which its PTX does not hold", shortName(target.Name))
	}
	for i := range results {
		fr.write(fr.passedIn(&results[i]), returned[i], guard)
	}
}

func shortName(function string) string { return symbol.Short(symbol.NameOf(function)) }

// passedIn returns the register of a call's argument or result.
func (fr *frame) passedIn(o *ptx.Operand) int {
	register, isParameter := fr.f.parameters[o.Variable]
	if !isParameter {
		fr.stop("it passes a call's arguments in registers")
	}
	return register
}

func (fr *frame) callee(definition *ptx.Function) *function {
	if fr.callees[definition] == nil {
		fr.callees[definition] = fr.prepare(definition)
	}
	f := fr.callees[definition]
	if slices.Contains(fr.calls, f) {
		fr.stop("it calls %s, which is recursive", shortName(f.Name))
	}
	if len(fr.calls) > deepestCall {
		fr.stop("%v", errTooLarge)
	}
	return f
}
