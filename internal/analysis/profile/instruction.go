package profile

import "github.com/launchfit/launchfit/internal/reading/ptx"

// isFloat reports whether an instruction works on float or double. Narrower formats count as integers.
func isFloat(in *ptx.Instruction) bool {
	t := in.Type()
	return t.Kind == ptx.Float && t.Bits >= 32
}

// widthOf returns the bytes that a load or a store moves.
func widthOf(in *ptx.Instruction) float64 { return float64(in.Lanes * max(in.Type().Bits/8, 1)) }

func isAtomic(in *ptx.Instruction) bool { return in.Name == "atom" || in.Name == "red" }

func isWrite(in *ptx.Instruction) bool { return in.Name == "st" || isAtomic(in) }

func isAccess(in *ptx.Instruction) bool { return in.Name == "ld" || in.Name == "ldu" || isWrite(in) }

// isGlobalAccess takes an access with no state space to be global, as most are.
func isGlobalAccess(in *ptx.Instruction) bool {
	return isAccess(in) && (in.Space == ptx.Global || in.Space == ptx.Generic)
}

func isBarrier(in *ptx.Instruction) bool {
	return (in.Name == "bar" || in.Name == "barrier") && !in.Has("warp")
}

func isGuardedBranch(in *ptx.Instruction) bool {
	return in.Name == "bra" && in.Guard.Kind == ptx.Register
}

// noRegister is the number that registerAt gives to an operand which is no register.
const noRegister = -1

// registerAt returns the number of the register that is the instruction's nth operand, or noRegister.
func registerAt(in *ptx.Instruction, n int) int64 {
	if n >= len(in.Operands) || in.Operands[n].Kind != ptx.Register || in.Operands[n].Negated {
		return noRegister
	}
	return in.Operands[n].Number
}
