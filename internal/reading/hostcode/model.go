package hostcode

import "github.com/launchfit/launchfit/internal/reading/hostcode/internal/flow"

// The notes that flow carries from a push to its launch.
const (
	// notePlace is the address of the push, 0 if nothing is pushed, or fromCaller.
	notePlace = iota
	// noteOuterPlace is that of the push before, since a launch's arguments may make a launch of their own.
	noteOuterPlace
	// notePopped is 1 from a pop to its launch, and otherwise 0.
	notePopped
)

// fromCaller is the place of a configuration that a stub has popped.
const fromCaller = 1

// A model tells flow what the runtime's functions, the stubs and the usual library functions do.
type model struct{ *finder }

func (m model) Knows(callee uint64) bool {
	return m.seeksRuntime || m.roles[callee] != noRole || m.stubs[callee]
}

func (m model) NeverReturns(callee uint64) bool { return neverReturns(m.nameOf(callee)) }

func (m model) Apply(call *flow.Call, machine flow.Machine) bool {
	switch m.roles[call.Callee] {
	case pushes:
		machine.SetNotes([flow.Notes]flow.Value{flow.Constant(call.Address), call.Notes[notePlace], flow.Constant(0)})
		machine.Return(flow.Constant(0)) // If it fails, nothing is launched.
	case pops:
		pop(call, machine)
	case launches:
		if followsPop(call) {
			takeConfiguration(call, machine)
		}
	case getsHandle:
		machine.Forget(call.Argument(0), 8)
	case launchesCooperatively, launchesWithConfig, registers, setsAttribute: // They only read what they are given.
	default:
		if !m.stubs[call.Callee] && (!followsPop(call) || !m.passesLaunchOn(call.Callee)) {
			return m.applyEffect(m.nameOf(call.Callee), call, machine)
		}
		takeConfiguration(call, machine)
	}
	return true
}

func takeConfiguration(call *flow.Call, machine flow.Machine) {
	machine.SetNotes([flow.Notes]flow.Value{call.Notes[noteOuterPlace], flow.Constant(0), flow.Constant(0)})
}

// followsPop reports whether a call may be the launch of a stub.
func followsPop(call *flow.Call) bool {
	popped, isKnown := call.Notes[notePopped].Number()
	return !isKnown || popped != 0
}

// pop applies a pop. What it writes is left unknown, since the launch is read off the push.
func pop(call *flow.Call, machine flow.Machine) {
	notes := call.Notes
	if notes[notePlace] == flow.Constant(0) {
		notes[notePlace] = flow.Constant(fromCaller)
	}
	notes[notePopped] = flow.Constant(1)
	machine.SetNotes(notes)
	for argument, bytes := range []int64{12, 12, 8, 8} {
		machine.Forget(call.Argument(argument), bytes)
	}
	machine.Return(flow.Constant(0))
}
