package ptx

import (
	"math"
	"strconv"
	"strings"
)

// A flow follows values through a function's instructions, in the order of the text.
type flow struct {
	code      []instruction
	labels    map[string]int
	registers map[string]value
	// results holds what each instruction computed on the last pass, and for a memory access its address.
	results []value
	// folded holds the axes of threadIdx that are multiplied by blockDim, as in a thread's number.
	folded source
	// tiles says that blockIdx is, as in the usual global index.
	tiles bool
}

// newFlow takes two passes, so that what a loop's end adds to a value also reaches its start.
func newFlow(f *Function) *flow {
	w := &flow{registers: map[string]value{}}
	w.code, w.labels = splitBody(f.text)
	w.results = make([]value, len(w.code))
	definitions := map[string]int{}
	for i := range w.code {
		for _, name := range w.code[i].destinations() {
			definitions[name]++
		}
	}
	for range 2 {
		for i := range w.code {
			in := &w.code[i]
			v := w.compute(in, &w.results[i])
			for _, name := range in.destinations() {
				if old, seen := w.registers[name]; seen && definitions[name] > 1 {
					w.registers[name] = merge(old, v)
				} else {
					w.registers[name] = v
				}
			}
		}
	}
	return w
}

// merge joins the values of a register that is written in several places. Its first pattern stands,
// so that a loop that doubles a value does not go on doubling its step.
func merge(old, v value) value {
	if !old.varies() {
		return either(old, v)
	}
	return old.like(v)
}

func (in *instruction) destinations() []string {
	switch {
	case len(in.operands) == 0, in.op == "st", in.op == "red", in.op == "bra", in.op == "call":
		return nil
	case (in.op == "bar" || in.op == "barrier") && !in.has(".red"):
		return nil
	case identifierLength(in.operands[0]) == len(in.operands[0]):
		return in.operands[:1]
	}
	return names(in.operands[0])
}

var oldSpecials = map[string]source{"%tid": threadX, "%ctaid": blockIndex, "%ntid": blockSize, "%nctaid": gridSize}

func (w *flow) operand(in *instruction, i int) value {
	if i < 0 || i >= len(in.operands) {
		return value{}
	}
	text := in.operands[i]
	if v, ok := w.registers[text]; ok {
		return v
	}
	if text[0] != '[' && text[0] != '{' {
		return w.named(text)
	}
	var v value
	for _, name := range names(text) {
		v = sum(v, w.named(name))
	}
	return v
}

func (w *flow) named(name string) value {
	if v, ok := w.registers[name]; ok {
		return v
	}
	if register, axis, ok := strings.Cut(name, "."); ok && oldSpecials[register] != 0 && len(axis) == 1 && axis >= "x" && axis <= "z" {
		v := value{from: oldSpecials[register], isHeight: name == "%ntid.y"}
		if v.from == threadX {
			v.from, v.step[axis[0]-'x'] = threadX<<(axis[0]-'x'), 1
			v.unwrapped = v.step
		}
		return v
	}
	switch {
	case name == "%laneid":
		return value{from: threadX | wrapped, step: [3]float32{1}}
	case name == "WARP_SZ":
		return constant(32)
	case len(name) == 10 && strings.HasPrefix(name, "0f"):
		bits, _ := strconv.ParseUint(name[2:], 16, 32) // What is no number counts as 0.
		return constant(float64(math.Float32frombits(uint32(bits))))
	case name[0] == '-' || name[0] >= '0' && name[0] <= '9':
		if n, err := strconv.ParseInt(strings.TrimSuffix(name, "U"), 0, 64); err == nil {
			return constant(float64(n))
		}
		return value{}
	case name[0] == '%':
		return value{}
	}
	return value{array: name}
}

// compute returns an instruction's result, and keeps it, or the address of an access, in kept.
func (w *flow) compute(in *instruction, kept *value) value {
	switch in.op {
	case "st", "red":
		*kept = w.operand(in, 0)
		return value{}
	case "ld", "ldu", "atom", "tex":
		address := w.operand(in, 1)
		if *kept = address; in.has(".param") && len(in.operands) > 0 {
			return value{array: in.operands[len(in.operands)-1]}
		}
		v := blend(address)
		if !in.has(".shared") && !in.has(".const") && !in.has(".local") {
			v.loads++
		}
		return v
	}
	*kept = w.arithmetic(in)
	return *kept
}

func (w *flow) arithmetic(in *instruction) value {
	a, b := w.operand(in, 1), w.operand(in, 2)
	isFloat := in.isFloat()
	if b.isHeight && a.from&(threadX|blockIndex) == threadX && (in.op == "div" || in.op == "rem") {
		a.from |= turned
	}
	w.noteProduct(in, a, b)
	switch in.op {
	case "mov", "cvt", "cvta", "abs", "not":
		return a
	case "neg":
		return a.scaled(-1)
	case "add", "or":
		return displaced(a, b, isFloat)
	case "sub":
		return displaced(a, b.scaled(-1), isFloat)
	case "mul", "mul24":
		if in.has(".hi") {
			return upperHalf(in, a, b)
		}
		return product(a, b, isFloat)
	case "mad", "mad24", "fma":
		return displaced(product(a, b, isFloat), w.operand(in, 3), isFloat)
	case "div":
		return quotient(a, b, isFloat)
	case "shl":
		return product(a, powerOfTwo(b), false)
	case "shr":
		return quotient(a, powerOfTwo(b), false)
	case "bfi":
		return sum(product(a, powerOfTwo(w.operand(in, 3)), false), b)
	case "and", "rem":
		return masked(a, b)
	case "min":
		v := either(a, b)
		v.unwrapped = [3]float32{}
		return v
	case "max", "selp":
		return either(a, b)
	case "prmt":
		return packed(a, b, w.operand(in, 3))
	case "shfl", "redux":
		return blend(a, b, value{from: shuffled})
	case "xor":
		if !b.varies() { // A butterfly's partners keep their order in runs.
			return a.like(b)
		}
	}
	if v := blend(a, b, w.operand(in, 3)); !isFloat || v.loads > 0 {
		return v
	}
	return smooth(a, b)
}

// noteProduct records what an instruction multiplies by blockDim.
func (w *flow) noteProduct(in *instruction, index, size value) {
	if index.from&blockSize != 0 && !index.varies() && (size.varies() || size.from&blockIndex != 0) {
		index, size = size, index
	}
	switch {
	case !strings.HasPrefix(in.op, "mul") && !strings.HasPrefix(in.op, "mad") || size.from&blockSize == 0 || size.varies():
	case index.from&blockIndex != 0:
		w.tiles = true
	default:
		w.folded |= index.from & anyThread
	}
}

// upperHalf returns the high word of a product, which is the compiler's way to divide by a constant.
func upperHalf(in *instruction, a, b value) value {
	if !b.known {
		return blend(a, b)
	}
	share := b.number / float32(math.Exp2(8*in.width()))
	if share < 0 && in.has(".u") {
		share++
	}
	return a.scaled(share)
}
