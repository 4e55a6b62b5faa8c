package expr

import (
	"errors"
	"go/token"
	"math"
)

var (
	errOverflow       = errors.New("the value overflows 64 bits")
	errDivisionByZero = errors.New("division by zero")
)

// An operation computes a value from two numbers.
type operation func(a, b int64) (int64, error)

type operator struct {
	apply   operation
	result  valueType
	bitwise bool
}

type function struct {
	apply  operation
	result valueType
	arity  int // 1 or 2.
}

var operators = map[token.Token]operator{
	token.ADD: {apply: add},
	token.SUB: {apply: subtract},
	token.MUL: {apply: multiply},
	token.QUO: {apply: divide},
	token.REM: {apply: remainder},
	token.SHL: {apply: shiftLeft, bitwise: true},
	token.SHR: {apply: shiftRight, bitwise: true},
	token.AND: {apply: infallible(func(a, b int64) int64 { return a & b }), bitwise: true},
	token.OR:  {apply: infallible(func(a, b int64) int64 { return a | b }), bitwise: true},
	token.EQL: comparison(func(a, b int64) bool { return a == b }),
	token.NEQ: comparison(func(a, b int64) bool { return a != b }),
	token.LSS: comparison(func(a, b int64) bool { return a < b }),
	token.LEQ: comparison(func(a, b int64) bool { return a <= b }),
	token.GTR: comparison(func(a, b int64) bool { return a > b }),
	token.GEQ: comparison(func(a, b int64) bool { return a >= b }),
}

var functions = map[string]function{
	"pow2":     {arity: 1, apply: isPowerOfTwo, result: condition},
	"min":      {arity: 2, apply: infallible(func(a, b int64) int64 { return min(a, b) })},
	"max":      {arity: 2, apply: infallible(func(a, b int64) int64 { return max(a, b) })},
	"ceil_div": {arity: 2, apply: divideUp},
	"round_up": {arity: 2, apply: roundUp},
}

// typeSizes is in bytes.
var typeSizes = map[string]int64{
	"bool": 1, "char": 1, "int8_t": 1, "uint8_t": 1,
	"short": 2, "half": 2, "__half": 2, "__nv_bfloat16": 2, "int16_t": 2, "uint16_t": 2,
	"int": 4, "unsigned": 4, "float": 4, "half2": 4, "uchar4": 4, "short2": 4, "int32_t": 4, "uint32_t": 4,
	"double": 8, "size_t": 8, "float2": 8, "int2": 8, "uint2": 8, "int64_t": 8, "uint64_t": 8,
	"float3": 12, "int3": 12, "float4": 16, "int4": 16, "uint4": 16, "double2": 16, "double4": 32,
}

func truth(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// infallible makes an operation of a function that cannot overflow.
func infallible(f func(a, b int64) int64) operation {
	return func(a, b int64) (int64, error) { return f(a, b), nil }
}

func comparison(holds func(a, b int64) bool) operator {
	return operator{
		apply:  func(a, b int64) (int64, error) { return truth(holds(a, b)), nil },
		result: condition,
	}
}

func isPowerOfTwo(a, _ int64) (int64, error) { return truth(a > 0 && a&(a-1) == 0), nil }

// add notices an overflow by the sum lying on the wrong side of a, and so does subtract.
func add(a, b int64) (int64, error) {
	if sum := a + b; (sum > a) == (b > 0) {
		return sum, nil
	}
	return 0, errOverflow
}

func subtract(a, b int64) (int64, error) {
	if difference := a - b; (difference < a) == (b > 0) {
		return difference, nil
	}
	return 0, errOverflow
}

func multiply(a, b int64) (int64, error) {
	product := a * b
	// Dividing back shows every overflow but one, in which the division overflows in the same way.
	negatesMinimum := a == -1 && b == math.MinInt64
	if negatesMinimum || (a != 0 && product/a != b) {
		return 0, errOverflow
	}
	return product, nil
}

func divide(a, b int64) (int64, error) {
	switch {
	case b == 0:
		return 0, errDivisionByZero
	case a == math.MinInt64 && b == -1:
		return 0, errOverflow
	}
	return a / b, nil
}

func remainder(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errDivisionByZero
	}
	return a % b, nil
}

func divideUp(a, b int64) (int64, error) {
	quotient, err := divide(a, b)
	// Division rounds towards zero, which is already up for a negative quotient.
	sameSign := (a < 0) == (b < 0)
	if err == nil && sameSign && a%b != 0 {
		quotient++
	}
	return quotient, err
}

func roundUp(a, b int64) (int64, error) {
	quotient, err := divideUp(a, b)
	if err != nil {
		return 0, err
	}
	return multiply(quotient, b)
}

func shiftLeft(a, b int64) (int64, error) {
	if b < 0 || b > 62 { // 1<<62 is the largest power of two in an int64.
		return 0, errOverflow
	}
	return multiply(a, 1<<b)
}

func shiftRight(a, b int64) (int64, error) {
	if b < 0 {
		return 0, errOverflow
	}
	return a >> b, nil
}
