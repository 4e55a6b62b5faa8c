package trace

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A function is a body, prepared once for all the times that it is followed.
//
// Most registers are written once, before every use, and so need one slot for the whole function. Only
// the others, the merged ones, can differ between paths and are kept for each path.
type function struct {
	*ptx.Function
	*graph
	// parameters numbers the variables that pass arguments and results, after the registers. They are
	// followed as registers are.
	parameters map[*ptx.Variable]int
	// mergedSlot is each register's place in a path, or -1.
	mergedSlot []int
	merged     int
	// writtenIn holds the merged slots that each block writes.
	writtenIn [][]int
	// hasLocals is true if it declares a variable in local memory.
	hasLocals bool
}

// A usage says where a register is accessed.
type usage struct {
	writes int
	// firstBlock has the first access in the graph's order, and firstWrites says that it is a write with no guard.
	firstBlock  int
	firstWrites bool
	seen        bool
	// elsewhere is true if another block accesses it too, and undominated if one can be reached without firstBlock.
	elsewhere, undominated bool
}

func prepare(f *ptx.Function) (*function, error) {
	body, err := f.Body()
	if err != nil {
		return nil, err
	}
	if len(body.Instructions) > mostInstructions || len(body.Blocks) > mostBlocks {
		return nil, errTooLarge
	}
	g, err := newGraph(body)
	if err != nil {
		return nil, err
	}
	prepared := &function{Function: f, graph: g, parameters: map[*ptx.Variable]int{}}
	variables := slices.Clone(body.Variables)
	if !f.Kernel {
		variables = slices.Concat(variables, f.Params(), f.Results())
	}
	for _, v := range variables {
		prepared.hasLocals = prepared.hasLocals || v.Space == ptx.Local
		if _, isKnown := prepared.parameters[v]; v.Space == ptx.Param && !isKnown {
			prepared.parameters[v] = prepared.carry() + 1 + len(prepared.parameters)
		}
	}
	prepared.assignSlots()
	return prepared, nil
}

// carry is the number of the condition code, which add.cc and addc pass on as if in a register.
func (f *function) carry() int { return len(f.Registers) }

func (f *function) registerCount() int { return f.carry() + 1 + len(f.parameters) }

func (f *function) assignSlots() {
	usages := make([]usage, f.registerCount())
	written := make([][]int, f.end)
	for _, block := range f.order {
		for i := f.Blocks[block].First; i < f.Blocks[block].End; i++ {
			in := &f.Instructions[i]
			f.forRegisters(in, func(register int, isWrite bool) {
				usages[register].note(f.graph, block, isWrite, in.Guard.Kind != ptx.NoOperand)
				if isWrite {
					written[block] = append(written[block], register)
				}
			})
		}
	}
	// The caller writes the parameters before the first block, and reads the results after the last.
	if !f.Kernel {
		for _, v := range slices.Concat(f.Params(), f.Results()) {
			usages[f.parameters[v]].firstWrites = false
		}
	}

	f.mergedSlot = slices.Repeat([]int{-1}, len(usages))
	for register, u := range usages {
		staysInBlock := u.firstWrites && !u.elsewhere
		isAssignedOnce := u.firstWrites && u.writes == 1 && !u.undominated
		if u.writes > 0 && !staysInBlock && !isAssignedOnce {
			f.mergedSlot[register] = f.merged
			f.merged++
		}
	}
	f.writtenIn = make([][]int, f.end)
	for block, registers := range written {
		for _, register := range registers {
			if slot := f.mergedSlot[register]; slot >= 0 {
				f.writtenIn[block] = append(f.writtenIn[block], slot)
			}
		}
	}
}

func (u *usage) note(g *graph, block int, isWrite, isGuarded bool) {
	if isWrite {
		u.writes++
	}
	if !u.seen {
		u.seen = true
		u.firstBlock = block
		u.firstWrites = isWrite && !isGuarded
	}
	if block != u.firstBlock {
		u.elsewhere = true
		u.undominated = u.undominated || !g.dominates(u.firstBlock, block)
	}
}

// forRegisters visits the registers that an instruction reads, and then those that it writes.
func (f *function) forRegisters(in *ptx.Instruction, visit func(register int, isWrite bool)) {
	var walk func(o *ptx.Operand, isWrite bool)
	walk = func(o *ptx.Operand, isWrite bool) {
		if o.Kind == ptx.Register {
			visit(int(o.Number), isWrite)
		} else if register, isParameter := f.parameters[o.Variable]; isParameter {
			visit(register, isWrite)
		}
		for i := range o.Elements {
			walk(&o.Elements[i], isWrite)
		}
	}
	sources := in.Operands
	if hasDestination(in) {
		sources = sources[1:]
	}
	walk(&in.Guard, false)
	for i := range sources {
		walk(&sources[i], false)
	}
	if readsCarry(in) {
		visit(f.carry(), false)
	}
	if in.Has("cc") {
		visit(f.carry(), true)
	}
	if hasDestination(in) {
		walk(&in.Operands[0], true)
	}
}

// hasDestination reports whether an instruction writes its first operand.
func hasDestination(in *ptx.Instruction) bool {
	switch {
	case len(in.Operands) == 0:
		return false
	case in.Operands[0].Kind == ptx.Address:
		return in.Name == "st" && in.Space == ptx.Param
	}
	return !slices.Contains([]string{"bra", "brx", "bar", "barrier", "nanosleep"}, in.Name)
}

func readsCarry(in *ptx.Instruction) bool {
	return in.Name == "addc" || in.Name == "subc" || in.Name == "madc"
}
