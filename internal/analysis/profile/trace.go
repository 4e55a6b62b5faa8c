package profile

import (
	"encoding/binary"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A trace is the run of one thread of a launch, as far as the arguments and its indexes decide it. Memory and
// floats are unknown. The thread is the first of the middle block: it lies on no edge of the problem, and it does
// what a block leaves to one thread.
type trace struct {
	// flow is that of the kernel without the launch.
	flow   *flow
	params map[*ptx.Variable][]byte
	// specials holds the special registers that the launch decides.
	specials map[string]integer

	registers []integer
	// visits has an element for each instruction.
	visits []visits
	// isCutOff is true if the thread ran for too long to be followed to its end.
	isCutOff bool
}

// visits says how a thread came by one instruction.
type visits struct {
	// all counts the times that it ran, and fromAbove those that did not come by a branch backwards.
	all, fromAbove int
	// These are for a branch. It is open if its predicate was ever unknown.
	taken  int
	isOpen bool
}

// newTrace runs a kernel's thread. It returns nil if the thread leaves without touching global memory, as in a
// grid that is far larger than its problem. Such a thread says nothing of the others. It also returns nil for a
// launch or code that cannot be real.
func newTrace(kernel *ptx.Function, f *flow, launch *Launch) *trace {
	const maxSteps = 200_000 // A thread this long is long enough for any choice of block.
	if !launch.isPlausible() || slices.ContainsFunc(f.code, isOutsize) {
		return nil
	}
	t := &trace{
		flow:      f,
		specials:  specialsOf(launch),
		params:    launch.paramBytes(kernel.Params()),
		registers: make([]integer, len(f.body.Registers)),
		visits:    make([]visits, len(f.code)),
	}
	touchesMemory := false
	previous := -1
	for i, steps := 0, 0; i < len(f.code); steps++ {
		if steps == maxSteps {
			t.isCutOff = true
			break
		}
		t.visits[i].all++
		if previous < i {
			t.visits[i].fromAbove++
		}
		touchesMemory = touchesMemory || isGlobalAccess(&f.code[i])
		previous = i
		i = t.step(i)
	}
	if !touchesMemory && !t.isCutOff {
		return nil
	}
	return t
}

// isOutsize reports whether an instruction is far longer than any that PTX defines. A loop over it would be slow to
// follow, however few the steps.
func isOutsize(in ptx.Instruction) bool {
	const maxModifiers, maxResults = 32, 512
	return len(in.Modifiers) > maxModifiers || len(in.Operands) > 0 && countElements(&in.Operands[0]) > maxResults
}

func countElements(operand *ptx.Operand) int {
	count := len(operand.Elements)
	for i := range operand.Elements {
		count += countElements(&operand.Elements[i])
	}
	return count
}

// step runs the ith instruction, and returns the index of the next.
func (t *trace) step(i int) int {
	in := &t.flow.code[i]
	guard := known(1)
	if in.Guard.Kind != ptx.NoOperand {
		guard = t.valueOf(&in.Guard)
	}
	switch {
	case in.Name == "bra":
		return t.branch(i, guard)
	case guard == known(0):
	case guard.isKnown && (in.Name == "ret" || in.Name == "exit" || in.Name == "trap"):
		return len(t.flow.code)
	default:
		t.execute(in, guard.isKnown)
	}
	return i + 1
}

// branch returns where the ith instruction goes. An open branch is never taken backwards, and only every second
// time forwards, so that the thread enters each loop and leaves it again.
func (t *trace) branch(i int, guard integer) int {
	v := &t.visits[i]
	target := t.flow.targetOf(&t.flow.code[i])
	isTaken := guard.n != 0
	if !guard.isKnown {
		v.isOpen = true
		isTaken = target > i && v.all%2 == 0
	}
	if !isTaken {
		return i + 1
	}
	v.taken++
	return target
}

// execute sets the registers that an instruction writes.
func (t *trace) execute(in *ptx.Instruction, surelyRuns bool) {
	var sources [3]integer
	for n := range sources {
		if n+1 < len(in.Operands) {
			sources[n] = t.valueOf(&in.Operands[n+1])
		}
	}
	for register := range in.Written() {
		t.registers[register] = integer{}
	}
	switch result := registerAt(in, 0); {
	case !surelyRuns:
	case in.Name == "ld" && in.Space == ptx.Param:
		t.loadParam(in)
	case result != noRegister && !isWrite(in):
		if n := compute(in, sources); n.isKnown {
			t.registers[result] = n
		}
	}
}

// loadParam runs an ld.param, which may load a vector.
func (t *trace) loadParam(load *ptx.Instruction) {
	if len(load.Operands) < 2 || load.Operands[1].Kind != ptx.Address || !load.Type().IsInteger() {
		return
	}
	address := &load.Operands[1]
	content := t.params[address.Elements[0].Variable]
	offset := address.Number
	size := int64(load.Type().Bits / 8)
	for register := range load.Written() {
		if offset < 0 || offset > int64(len(content))-size {
			return
		}
		var word [8]byte
		copy(word[:], content[offset:offset+size])
		t.registers[register] = known(int64(binary.LittleEndian.Uint64(word[:]))).as(load.Type())
		offset += size
	}
}

func (t *trace) valueOf(operand *ptx.Operand) integer {
	switch operand.Kind {
	case ptx.Integer:
		return known(operand.Number)
	case ptx.Special:
		return t.specials[operand.Name]
	case ptx.Register:
		v := t.registers[operand.Number]
		if operand.Negated && v.isKnown {
			return truth(v.n == 0)
		}
		return v
	}
	return integer{}
}

// specialsOf returns the special registers of the traced thread, by their names.
func specialsOf(launch *Launch) map[string]integer {
	specials := map[string]integer{"%laneid": known(0)}
	for axis, name := range axisNames {
		specials["%tid."+name] = known(0)
		specials["%ntid."+name] = known(launch.Block[axis])
		specials["%ctaid."+name] = known(launch.Grid[axis] / 2)
		specials["%nctaid."+name] = known(launch.Grid[axis])
	}
	return specials
}

// decides reports whether the trace shows all that the ith instruction, a branch, does.
func (t *trace) decides(i int) bool { return t != nil && t.visits[i].all > 0 && !t.visits[i].isOpen }

// mayRun says of each instruction whether the thread may run it, with any content of memory.
func (t *trace) mayRun() []bool {
	f := t.flow
	isReached := make([]bool, len(f.code))
	for pending := []int{0}; len(pending) > 0; {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if i >= len(f.code) || isReached[i] {
			continue
		}
		isReached[i] = true
		in, v := &f.code[i], t.visits[i]
		isDecided := t.decides(i) && !t.isCutOff
		switch {
		case in.Name == "brx":
			return slices.Repeat([]bool{true}, len(f.code))
		case in.Name == "bra":
			if !isDecided || v.taken > 0 {
				pending = append(pending, f.targetOf(in))
			}
			if isGuardedBranch(in) && (!isDecided || v.taken < v.all) {
				pending = append(pending, i+1)
			}
		case in.Name != "ret" || in.Guard.Kind != ptx.NoOperand:
			pending = append(pending, i+1)
		}
	}
	return isReached
}
