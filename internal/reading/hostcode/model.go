package hostcode

import "github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"

// The notes that flow carries from a push to its launch. A dim3 travels as two values: x and y, and then z.
const (
	noteGrid = iota
	noteGridZ
	noteBlock
	noteBlockZ
	noteSmem
	// notePlace is the address of the push, 0 if nothing is pushed, or fromCaller.
	notePlace
	// notePopped is 1 from a pop to its launch, and otherwise 0.
	notePopped
)

// fromCaller is the place of a configuration that a stub has popped.
const fromCaller = 1

var nothingPushed = [flow.Notes]flow.Value{notePlace: flow.Constant(0), notePopped: flow.Constant(0)}

// A model tells flow what the runtime's functions, the stubs and the usual library functions do.
type model struct{ *finder }

func (m model) Knows(callee uint64) bool {
	return m.seeksRuntime || m.roles[callee] != noRole || m.stubs[callee]
}

func (m model) NeverReturns(callee uint64) bool { return neverReturns(m.nameOf(callee)) }

func (m model) Apply(call *flow.Call, machine flow.Machine) bool {
	switch m.roles[call.Callee] {
	case pushes:
		machine.SetNotes([flow.Notes]flow.Value{
			call.Argument(0), call.Argument(1), call.Argument(2), call.Argument(3), call.Argument(4),
			flow.Constant(call.Address), flow.Constant(0),
		})
		machine.Return(flow.Constant(0)) // If it fails, nothing is launched.
	case pops:
		pop(call, machine)
	case launches, launchesCooperatively, launchesWithConfig:
		machine.SetNotes(nothingPushed) // They only read what they are given.
	case getsHandle:
		machine.Forget(call.Argument(0), 8)
	case registers, setsAttribute:
	default:
		if !m.stubs[call.Callee] {
			return applyEffect(m.nameOf(call.Callee), call, machine)
		}
		machine.SetNotes(nothingPushed)
	}
	return true
}

// followsPop reports whether a call may be the launch of a stub.
func followsPop(call *flow.Call) bool {
	popped, isKnown := call.Notes[notePopped].Number()
	return !isKnown || popped != 0
}

// pop writes the configuration to the places that the call is given.
func pop(call *flow.Call, machine flow.Machine) {
	notes := call.Notes
	if place, isKnown := notes[notePlace].Number(); isKnown && place == 0 {
		notes = [flow.Notes]flow.Value{notePlace: flow.Constant(fromCaller)}
	}
	notes[notePopped] = flow.Constant(1)
	machine.SetNotes(notes)
	for argument, note := range []int{noteGrid, noteBlock} {
		machine.Store(call.Argument(argument), 0, 8, notes[note])
		machine.Store(call.Argument(argument), 8, 4, notes[note+1])
	}
	machine.Store(call.Argument(2), 0, 8, notes[noteSmem])
	machine.Forget(call.Argument(3), 8)
	machine.Return(flow.Constant(0))
}
