package flow

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

var (
	sizes = rapid.SampledFrom([]uint8{1, 2, 4, 8})
	// numbers favours those near the ends of the signed and unsigned ranges, where carries and signs change.
	numbers = rapid.Custom(func(t *rapid.T) uint64 {
		edges := []uint64{0, 1 << 7, 1 << 8, 1 << 15, 1 << 16, 1 << 31, 1 << 32, 1 << 63}
		edge := rapid.SampledFrom(edges).Draw(t, "edge")
		return edge + uint64(rapid.OneOf(rapid.Int64Range(-3, 3), rapid.Int64()).Draw(t, "distance"))
	})
	// knownBits favours all of a value, and either half of a dim3's x and y.
	knownBits = rapid.OneOf(rapid.SampledFrom([]uint64{^uint64(0), 0xffffffff, 0xffffffff << 32, 0}), rapid.Uint64())
)

// signed returns the low bytes of a number with their sign, by Go's own conversions.
func signed(n uint64, size uint8) int64 {
	switch size {
	case 1:
		return int64(int8(n))
	case 2:
		return int64(int16(n))
	case 4:
		return int64(int32(n))
	}
	return int64(n)
}

// unsigned returns the low bytes of a number.
func unsigned(n uint64, size uint8) uint64 {
	if size == 8 {
		return n
	}
	return n % (1 << (8 * size))
}

// plainResult returns the result of an operation on numbers, if it has one.
func plainResult(kind lift.Kind, a, b uint64, size uint8) (n uint64, isDefined bool) {
	switch kind {
	case lift.Add:
		return a + b, true
	case lift.Subtract:
		return a - b, true
	case lift.Multiply:
		return a * b, true
	case lift.And:
		return a & b, true
	case lift.Or:
		return a | b, true
	case lift.Xor:
		return a ^ b, true
	case lift.ShiftLeft:
		return a << b, b < 64
	case lift.ShiftRight:
		return a >> b, b < 64
	case lift.ShiftRightSigned:
		return uint64(int64(a) >> b), b < 64
	case lift.SignExtend:
		return uint64(signed(a, size)), true
	}
	switch {
	case b == 0:
		return 0, false
	case kind == lift.Divide:
		return a / b, true
	}
	return uint64(int64(a) / int64(b)), true
}

// conditions holds those whose lowest bit is clear. The others are their negations.
var conditions = []lift.Condition{lift.Equal, lift.Less, lift.Greater, lift.Below, lift.Above, lift.Negative}

// meets reports whether the low bytes of two numbers meet a condition.
func meets(condition lift.Condition, a, b uint64, size uint8) bool {
	switch condition {
	case lift.Less:
		return signed(a, size) < signed(b, size)
	case lift.Greater:
		return signed(a, size) > signed(b, size)
	case lift.Below:
		return unsigned(a, size) < unsigned(b, size)
	case lift.Above:
		return unsigned(a, size) > unsigned(b, size)
	case lift.Negative:
		return signed(a-b, size) < 0
	}
	return unsigned(a, size) == unsigned(b, size)
}

func TestFoldKnowsOnlyTrueBits(t *testing.T) {
	kinds := map[string]lift.Kind{
		"add":                lift.Add,
		"subtract":           lift.Subtract,
		"multiply":           lift.Multiply,
		"and":                lift.And,
		"or":                 lift.Or,
		"xor":                lift.Xor,
		"shift left":         lift.ShiftLeft,
		"shift right":        lift.ShiftRight,
		"shift right signed": lift.ShiftRightSigned,
		"divide":             lift.Divide,
		"divide signed":      lift.DivideSigned,
		"sign extend":        lift.SignExtend,
	}
	for name, kind := range kinds {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			a := numbers.Draw(t, "a")
			b := rapid.OneOf(rapid.Uint64Range(0, 64), numbers).Draw(t, "b")
			size := sizes.Draw(t, "size")
			want, isDefined := plainResult(kind, a, b, size)

			exact := Value{}
			if isDefined {
				exact = Constant(want)
			}
			if got := fold(kind, Constant(a), Constant(b), size); got != exact {
				t.Errorf("of constants: got %+v, want %+v", got, exact)
			}

			partOfA := partly(a, knownBits.Draw(t, "known of a"))
			partOfB := partly(b, knownBits.Draw(t, "known of b"))
			if got := fold(kind, partOfA, partOfB, size); got.bits != want&got.known {
				t.Errorf("got %#x in the bits %#x, but the result is %#x", got.bits, got.known, want)
			}
		}))
	}
}

func TestFoldKeepsHalfOfADim3(t *testing.T) {
	unknownInt := partly(0, 0xffffffff<<32)
	onlyY := partly(8<<32, 0xffffffff<<32)
	onlyX := partly(32, 0xffffffff)
	for _, test := range []struct {
		name string
		got  Value
		half int
		want uint32
	}{
		{name: "or", got: fold(lift.Or, unknownInt, Constant(8<<32), 8), half: 1, want: 8},
		{name: "add", got: fold(lift.Add, unknownInt, Constant(8<<32), 8), half: 1, want: 8},
		{name: "shift", got: fold(lift.ShiftRight, onlyY, Constant(32), 8), half: 0, want: 8},
		{name: "subtract", got: fold(lift.Subtract, onlyX, Constant(1), 8), half: 0, want: 31},
		{name: "multiply", got: fold(lift.Multiply, onlyX, Constant(3), 8), half: 0, want: 96},
	} {
		if n, isKnown := test.got.Half(test.half); !isKnown || n != test.want {
			t.Errorf("%s: half %d of %+v is not %d", test.name, test.half, test.got, test.want)
		}
	}
}

func TestCompareAgreesWithNumbers(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := numbers.Draw(t, "a")
		b := rapid.OneOf(rapid.Just(a), numbers).Draw(t, "b")
		size := sizes.Draw(t, "size")
		partOfA := partly(a, knownBits.Draw(t, "known of a"))
		partOfB := partly(b, knownBits.Draw(t, "known of b"))
		compared := unsigned(^uint64(0), size)
		for _, condition := range conditions {
			want := meets(condition, a, b, size)
			holds, isKnown := compare(condition, partly(a, compared), partly(b, compared), size)
			if !isKnown || holds != want {
				t.Errorf("condition %d of known bytes: got %t (known: %t), want %t", condition, holds, isKnown, want)
			}
			holds, isKnown = compare(condition, partOfA, partOfB, size)
			if isKnown && holds != want {
				t.Errorf("condition %d of partly known bytes: got %t, want %t", condition, holds, want)
			}
		}
	})
}
