package profile

import (
	"math"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A flow follows values through a kernel's instructions. It goes in the order of the text and ignores branches.
type flow struct {
	body *ptx.Body
	code []ptx.Instruction
	// trace is nil unless a real launch is known.
	trace *trace
	// writes counts the instructions that write each register.
	writes []int
	// registers holds the value of each register, by its number.
	registers []value
	// results holds what each instruction computed, and for a memory access its address.
	results []value
	// foldedAxes holds the axes of threadIdx that are multiplied by blockDim, as in a thread's number in its block.
	foldedAxes source
	// globalIndex is true if blockIdx is multiplied by blockDim.
	globalIndex bool
}

// newFlow takes two passes, so that what a loop's end adds to a value also reaches its start.
func newFlow(body *ptx.Body, t *trace) *flow {
	f := &flow{
		body:      body,
		code:      body.Instructions,
		trace:     t,
		writes:    make([]int, len(body.Registers)),
		registers: make([]value, len(body.Registers)),
		results:   make([]value, len(body.Instructions)),
	}
	for i := range f.code {
		for register := range f.code[i].Written() {
			f.writes[register]++
		}
	}
	hasValue := make([]bool, len(body.Registers))
	for range 2 {
		for i := range f.code {
			v := f.execute(i)
			for register := range f.code[i].Written() {
				if hasValue[register] && f.writes[register] > 1 {
					f.registers[register] = merge(f.registers[register], v)
				} else {
					f.registers[register] = v
				}
				hasValue[register] = true
			}
		}
	}
	return f
}

// merge joins the values of a register that is written in several places. Its first slope stands,
// so that a loop that doubles a value does not go on doubling its step.
func merge(old, v value) value {
	if !old.varies() {
		return either(old, v)
	}
	return old.withSourcesOf(v)
}

// execute fills in the results of the ith instruction, and returns what it writes to its registers.
func (f *flow) execute(i int) value {
	in := &f.code[i]
	switch in.Name {
	case "st", "red":
		f.results[i] = f.operand(in, 0)
		return value{}
	case "ld", "ldu", "atom", "tex":
		f.results[i] = f.operand(in, 1)
		return f.loaded(in, f.results[i])
	}
	a, b := f.operand(in, 1), f.operand(in, 2)
	isThreadNumber := a.from&(threadX|blockIndex) == threadX
	if (in.Name == "div" || in.Name == "rem") && isThreadNumber && b.isBlockHeight {
		a.from |= turned
	}
	if strings.HasPrefix(in.Name, "mul") || strings.HasPrefix(in.Name, "mad") {
		f.noteProduct(a, b)
		a, b = f.withRecordedPitch(in, 1), f.withRecordedPitch(in, 2)
	}
	f.results[i] = arithmetic(in, a, b, f.operand(in, 3))
	return f.results[i]
}

// loaded returns what a load from an address gives.
func (f *flow) loaded(in *ptx.Instruction, address value) value {
	if in.Space == ptx.Param {
		return value{array: f.parameterName(in)} // Any parameter may be a pointer.
	}
	v := irregular(address)
	if in.Space == ptx.Global || in.Space == ptx.Generic {
		v.loads++
	}
	return v
}

// parameterName names the parameter, or the field of one, that an ld.param reads.
func (f *flow) parameterName(load *ptx.Instruction) string {
	if len(load.Operands) < 2 || load.Operands[1].Kind != ptx.Address {
		return ""
	}
	address := &load.Operands[1]
	name := address.Elements[0].Name
	if base := &address.Elements[0]; base.Kind == ptx.Register {
		name = f.body.Registers[base.Number]
	}
	return name + "+" + strconv.FormatInt(address.Number, 10)
}

// noteProduct records what a multiplication scales by blockDim.
func (f *flow) noteProduct(a, b value) {
	isSize := func(v value) bool { return v.from.has(blockSize) && !v.varies() }
	index, size := a, b
	if isSize(a) && b.from.has(anyThread|blockIndex) {
		index, size = b, a
	}
	switch {
	case !isSize(size):
	case index.from.has(blockIndex):
		f.globalIndex = true
	default:
		f.foldedAxes |= index.from & anyThread
	}
}

// operand returns the value of an instruction's nth operand, or the zero value if it has none.
func (f *flow) operand(in *ptx.Instruction, n int) value {
	if n < 0 || n >= len(in.Operands) {
		return value{}
	}
	operand := &in.Operands[n]
	if operand.Kind == ptx.FloatLiteral && in.Type().Bits == 64 {
		return value{} // A double may not fit a value's float32.
	}
	return f.valueOf(operand)
}

func (f *flow) valueOf(operand *ptx.Operand) value {
	switch operand.Kind {
	case ptx.Register:
		return f.registers[operand.Number]
	case ptx.Special:
		return specialValues[operand.Name]
	case ptx.Integer:
		return constant(float64(operand.Number))
	case ptx.FloatLiteral:
		return constant(math.Float64frombits(uint64(operand.Number)))
	case ptx.Symbol:
		return value{array: operand.Name}
	case ptx.Address, ptx.Vector:
		var v value
		for i := range operand.Elements {
			v = sum(v, f.valueOf(&operand.Elements[i]))
		}
		return v
	}
	return value{}
}

// specialValues holds the special registers that matter here. The others count as the same in all threads.
var specialValues = func() map[string]value {
	values := map[string]value{"%laneid": {from: threadX | wrapped, step: slope{1}}}
	for axis, suffix := range []string{".x", ".y", ".z"} {
		var step slope
		step[axis] = 1
		values["%tid"+suffix] = value{from: threadAxis(axis), step: step, unwrapped: step}
		values["%ctaid"+suffix] = value{from: blockIndex}
		values["%ntid"+suffix] = value{from: blockSize, isBlockHeight: axis == 1}
		values["%nctaid"+suffix] = value{from: gridSize}
	}
	return values
}()

// targetOf returns the index of the instruction that a bra goes to.
func (f *flow) targetOf(branch *ptx.Instruction) int {
	return f.body.Blocks[branch.Operands[0].Number].First
}

// anyInstruction reports whether a test holds for some instruction, given with its index and its results.
func (f *flow) anyInstruction(test func(i int, in *ptx.Instruction, result *value) bool) bool {
	for i := range f.code {
		if test(i, &f.code[i], &f.results[i]) {
			return true
		}
	}
	return false
}

// anyComparison reports whether a test holds for some setp, given with the two values that it compares.
func (f *flow) anyComparison(test func(setp *ptx.Instruction, a, b value) bool) bool {
	return f.anyInstruction(func(_ int, in *ptx.Instruction, _ *value) bool {
		return in.Name == "setp" && test(in, f.operand(in, 1), f.operand(in, 2))
	})
}
