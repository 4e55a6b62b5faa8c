package flow

import "github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"

// lowBytes returns the mask of a number's low bytes.
func lowBytes(size uint8) uint64 { return ^uint64(0) >> (64 - 8*uint(min(max(size, 1), 8))) }

func signExtended(n uint64, size uint8) int64 {
	shift := 64 - 8*uint(min(max(size, 1), 8))
	return int64(n) << shift >> shift
}

// partly returns a value of which some bits are known.
func partly(bits, known uint64) Value { return Value{bits: bits & known, known: known} }

// fold applies an operation to values that have no node. It keeps the bits that are known of a packed
// pair, such as the x and y of a dim3, when only the other half is unknown.
func fold(kind lift.Kind, a, b Value, size uint8) Value {
	zerosA, zerosB := a.known&^a.bits, b.known&^b.bits
	switch kind {
	case lift.And:
		return partly(a.bits&b.bits, a.known&b.known|zerosA|zerosB)
	case lift.Or:
		return partly(a.bits|b.bits, a.known&b.known|a.bits|b.bits)
	case lift.Xor:
		return partly(a.bits^b.bits, a.known&b.known)
	case lift.SignExtend:
		return partly(uint64(signExtended(a.bits, size)), uint64(signExtended(a.known, size)))
	case lift.ShiftLeft, lift.ShiftRight, lift.ShiftRightSigned:
		return shift(kind, a, b)
	case lift.Add:
		// A carry is known where it is the same for the least and for the greatest operands.
		mostA, mostB := a.bits|^a.known, b.bits|^b.known
		carriesDiffer := ((mostA + mostB) ^ mostA ^ mostB) ^ ((a.bits + b.bits) ^ a.bits ^ b.bits)
		return partly(a.bits+b.bits, a.known&b.known&^carriesDiffer)
	}
	// A difference or a product is known up to the lowest bit that is unknown in an operand.
	both := a.known & b.known
	low := both &^ (both + 1)
	switch {
	case kind == lift.Subtract:
		return partly(a.bits-b.bits, low)
	case kind == lift.Multiply:
		return partly(a.bits*b.bits, low)
	case both != ^uint64(0) || b.bits == 0:
		return Value{}
	case kind == lift.Divide:
		return Constant(a.bits / b.bits)
	case kind == lift.DivideSigned:
		return Constant(uint64(int64(a.bits) / int64(b.bits)))
	}
	return Value{}
}

func shift(kind lift.Kind, a, b Value) Value {
	count, isKnown := b.Number()
	switch {
	case !isKnown || count >= 64:
		return Value{}
	case kind == lift.ShiftLeft:
		return partly(a.bits<<count, ^(^a.known << count))
	case kind == lift.ShiftRight:
		return partly(a.bits>>count, ^(^a.known >> count))
	}
	return partly(uint64(int64(a.bits)>>count), uint64(int64(a.known)>>count))
}

// compare returns whether two values without nodes meet a condition whose lowest bit is clear, if that is known.
func compare(condition lift.Condition, a, b Value, size uint8) (holds, isKnown bool) {
	mask := lowBytes(size)
	if condition == lift.Equal && (a.bits^b.bits)&a.known&b.known&mask != 0 {
		return false, true
	}
	if a.known&b.known&mask != mask {
		return false, false
	}
	switch condition {
	case lift.Less:
		return signExtended(a.bits, size) < signExtended(b.bits, size), true
	case lift.Greater:
		return signExtended(a.bits, size) > signExtended(b.bits, size), true
	case lift.Below:
		return a.bits&mask < b.bits&mask, true
	case lift.Above:
		return a.bits&mask > b.bits&mask, true
	case lift.Negative:
		return signExtended(a.bits-b.bits, size) < 0, true
	}
	return true, true
}

func boolean(holds bool) Value {
	if holds {
		return Constant(1)
	}
	return Constant(0)
}
