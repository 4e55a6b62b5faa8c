package ptxdecl

import (
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/occupancy"
)

// allBarriers is how many barriers a block can name.
const allBarriers = 16

// barriers counts a kernel's barriers up to the highest that it or one of its callees names.
func (r *reader) barriers(reach ptx.Reach) occupancy.Range {
	count := ownBarriers(reach.Functions[0])
	for i, f := range reach.Functions {
		count.Max = max(count.Max, r.barriersIn[f].Max)
		if i < reach.Named {
			count.Min = max(count.Min, r.barriersIn[f].Min)
		}
	}
	if reach.Err != nil {
		count.Max = allBarriers
	}
	return count
}

// ownBarriers counts the barriers of a function without its callees.
func ownBarriers(f *ptx.Function) occupancy.Range {
	instructions, err := f.Barriers()
	if err == nil {
		if count, known := countBarriers(instructions, nil); known {
			return occupancy.Exactly(count)
		}
	}
	// Some barrier is named by a register. Only the whole body shows whether that holds a constant.
	body, err := f.Body()
	if err != nil {
		return occupancy.Range{Max: allBarriers}
	}
	count, known := countBarriers(body.Instructions, constantRegisters(body))
	if !known {
		count = allBarriers // A barrier that is chosen at run time reserves every one.
	}
	return occupancy.Exactly(count)
}

// countBarriers reports false if an instruction names its barrier by something other than a constant.
func countBarriers(instructions []ptx.Instruction, constants map[int64]int64) (count int, known bool) {
	for i := range instructions {
		in := &instructions[i]
		if in.Name != "bar" && in.Name != "barrier" || in.Has("warp") {
			continue
		}
		if in.Has("cluster") {
			if in.Has("wait") {
				count = max(count, 1) // ptxas uses barrier 0 for it.
			}
			continue
		}
		operand := 0
		if in.Has("red") {
			operand = 1 // The result comes first.
		}
		if operand >= len(in.Operands) {
			return 0, false
		}
		id, ok := constantOf(in.Operands[operand], constants)
		if !ok {
			return 0, false
		}
		count = max(count, int(min(uint64(id), allBarriers-1))+1)
	}
	return count, true
}

// constantRegisters returns the values, by register, that ptxas is sure to see: those that one mov gives
// and nothing else changes. Inline assembly gets its barrier's number that way.
func constantRegisters(body *ptx.Body) map[int64]int64 {
	writes := make([]int, len(body.Registers))
	for i := range body.Instructions {
		for register := range body.Instructions[i].Written() {
			writes[register]++
		}
	}
	constants := map[int64]int64{}
	for i := range body.Instructions {
		in := &body.Instructions[i]
		isPlainMove := in.Name == "mov" && len(in.Operands) == 2 && in.Guard.Kind == ptx.NoOperand
		if !isPlainMove || in.Operands[0].Kind != ptx.Register || writes[in.Operands[0].Number] > 1 {
			continue
		}
		if value, ok := constantOf(in.Operands[1], constants); ok {
			constants[in.Operands[0].Number] = value
		}
	}
	return constants
}

func constantOf(operand ptx.Operand, constants map[int64]int64) (value int64, ok bool) {
	if operand.Kind == ptx.Register {
		value, ok = constants[operand.Number]
		return value, ok
	}
	return operand.Number, operand.Kind == ptx.Integer
}
