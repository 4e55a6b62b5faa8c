package ptx

import "iter"

// Written yields the numbers of the registers that the instruction may write. It goes by PTX's convention that
// results come first, and knows only the common instructions whose first register is a source.
func (in *Instruction) Written() iter.Seq[int64] {
	return func(yield func(int64) bool) {
		if !in.hasResult() {
			return
		}
		result := &in.Operands[0]
		if result.Kind == Register {
			yield(result.Number)
			return
		}
		for i := range result.Elements {
			if element := &result.Elements[i]; element.Kind == Register && !yield(element.Number) {
				return
			}
		}
	}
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
