package ptx

import "iter"

// Written yields the numbers of the registers that the instruction may write. It goes by PTX's convention that
// results come first, and knows only the common instructions whose first register is a source.
func (in *Instruction) Written() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if in.hasResult() {
			in.Operands[0].yieldRegisters(yield)
		}
	}
}

// yieldRegisters reports false if yield has asked to stop.
func (o *Operand) yieldRegisters(yield func(int64) bool) bool {
	if o.Kind == Register {
		return yield(o.Number)
	}
	for i := range o.Elements {
		if !o.Elements[i].yieldRegisters(yield) {
			return false
		}
	}
	return true
}

func (in *Instruction) hasResult() bool {
	switch {
	case len(in.Operands) == 0, in.Operands[0].Kind == Address:
		return false
	case in.Name == "bar", in.Name == "barrier":
		return in.Has("red")
	}
	return in.Name != "brx" && in.Name != "nanosleep"
}
