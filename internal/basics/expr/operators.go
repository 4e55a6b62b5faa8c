package expr

import (
	"errors"
	"go/token"
	"math"
)

var (
	errOverflow = errors.New("the value overflows 64 bits")
	errZero     = errors.New("division by zero")
)

type operator struct {
	apply             func(a, b int64) (int64, error)
	compares, bitwise bool
	arity             int // Of functions.
}

var operators = map[token.Token]operator{
	token.ADD: {apply: add},
	token.SUB: {apply: subtract},
	token.MUL: {apply: multiply},
	token.QUO: {apply: divide},
	token.REM: {apply: remainder},
	token.SHL: {apply: shiftLeft, bitwise: true},
	token.SHR: {apply: shiftRight, bitwise: true},
	token.AND: {apply: total(func(a, b int64) int64 { return a & b }), bitwise: true},
	token.OR:  {apply: total(func(a, b int64) int64 { return a | b }), bitwise: true},
	token.EQL: comparison(func(a, b int64) bool { return a == b }),
	token.NEQ: comparison(func(a, b int64) bool { return a != b }),
	token.LSS: comparison(func(a, b int64) bool { return a < b }),
	token.LEQ: comparison(func(a, b int64) bool { return a <= b }),
	token.GTR: comparison(func(a, b int64) bool { return a > b }),
	token.GEQ: comparison(func(a, b int64) bool { return a >= b }),
}

var functions = map[string]operator{
	"pow2":     {arity: 1, compares: true, apply: total(func(a, _ int64) int64 { return truth(a > 0 && a&(a-1) == 0) })},
	"min":      {arity: 2, apply: total(func(a, b int64) int64 { return min(a, b) })},
	"max":      {arity: 2, apply: total(func(a, b int64) int64 { return max(a, b) })},
	"ceil_div": {arity: 2, apply: divideUp},
	"round_up": {arity: 2, apply: roundUp},
}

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

func total(f func(a, b int64) int64) func(a, b int64) (int64, error) {
	return func(a, b int64) (int64, error) { return f(a, b), nil }
}

func comparison(holds func(a, b int64) bool) operator {
	return operator{compares: true, apply: total(func(a, b int64) int64 { return truth(holds(a, b)) })}
}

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
	if a != 0 && (product/a != b || a == -1 && b == math.MinInt64) {
		return 0, errOverflow
	}
	return product, nil
}

func divide(a, b int64) (int64, error) {
	switch {
	case b == 0:
		return 0, errZero
	case a == math.MinInt64 && b == -1:
		return 0, errOverflow
	}
	return a / b, nil
}

func remainder(a, b int64) (int64, error) {
	if b == 0 {
		return 0, errZero
	}
	return a % b, nil
}

func divideUp(a, b int64) (int64, error) {
	quotient, err := divide(a, b)
	if err == nil && a%b != 0 && (a < 0) == (b < 0) {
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
	if b < 0 || b > 62 {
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
