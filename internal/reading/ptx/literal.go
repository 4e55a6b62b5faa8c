package ptx

import (
	"math"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/devices"
)

// maxNesting bounds the recursion into parentheses, operands and { } scopes.
const maxNesting = 128

// precedence ranks the binary operators of constant expressions as C does. Higher ones bind tighter.
var precedence = map[string]int{"|": 1, "^": 2, "&": 3, "<<": 4, ">>": 4, "+": additive, "-": additive, "*": 6, "/": 6}

const additive = 5

// literal reads a number, or a constant expression of integers such as inline assembly may have.
func (t *tokenizer) literal() Operand {
	ahead := *t
	negative := ahead.accept("-")
	if ahead.kind == numberToken {
		if value, ok := parseFloat(string(ahead.text)); ok {
			*t = ahead
			t.advance()
			if negative {
				value = -value
			}
			return Operand{Kind: FloatLiteral, Number: int64(math.Float64bits(value))}
		}
	}
	return Operand{Kind: Integer, Number: t.integer()}
}

// integer reads a constant expression.
func (t *tokenizer) integer() int64 { return t.expression(1, 0) }

// offset reads what is added to an address, as in "+4", "+-8" or "-8". It is 0 if there is nothing.
func (t *tokenizer) offset() int64 {
	if !t.is("+") && !t.is("-") {
		return 0
	}
	return t.expression(additive, 0)
}

// expression reads terms that are joined by operators of at least a precedence.
func (t *tokenizer) expression(least, depth int) int64 {
	value := t.term(depth)
	for t.kind == markToken && precedence[string(t.text)] >= least {
		operator := string(t.text)
		t.advance()
		value = t.apply(operator, value, t.expression(precedence[operator]+1, depth))
	}
	return value
}

func (t *tokenizer) term(depth int) int64 {
	switch {
	case depth > maxNesting:
		t.failf("an expression is nested too deeply")
		return 0
	case t.accept("+"):
		return t.term(depth + 1)
	case t.accept("-"):
		return -t.term(depth + 1)
	case t.accept("~"):
		return ^t.term(depth + 1)
	case t.accept("WARP_SZ"):
		return devices.WarpSize
	case t.accept("("):
		value := t.expression(1, depth+1)
		t.expect(")")
		return value
	}
	return t.number()
}

// number reads one integer, with no sign.
func (t *tokenizer) number() int64 {
	digits := strings.TrimSuffix(string(t.text), "U")
	value, err := strconv.ParseUint(digits, 0, 64)
	// Go also knows 1_000 and 0o17, which PTX does not.
	if err != nil || strings.ContainsAny(digits, "_oO") {
		t.unexpected("an integer")
		return 0
	}
	t.advance()
	return int64(value)
}

func (t *tokenizer) apply(operator string, a, b int64) int64 {
	switch operator {
	case "|":
		return a | b
	case "^":
		return a ^ b
	case "&":
		return a & b
	case "+":
		return a + b
	case "-":
		return a - b
	case "*":
		return a * b
	}
	// With a negative value, the others depend on whether it is signed, which is not tracked.
	validShift := b >= 0 && b < 64
	switch {
	case operator == "<<" && validShift:
		return a << b
	case operator == ">>" && validShift && a >= 0:
		return a >> b
	case operator == "/" && a >= 0 && b > 0:
		return a / b
	}
	t.failf("cannot evaluate %d %s %d", a, operator, b)
	return 0
}

// parseFloat reads 0f3F800000, 0d3FF0000000000000 and 1.5e3. It reports false for anything else, integers too.
func parseFloat(text string) (float64, bool) {
	switch prefix := text[:min(len(text), 2)]; prefix {
	case "0f", "0F":
		bits, err := strconv.ParseUint(text[2:], 16, 32)
		return float64(math.Float32frombits(uint32(bits))), err == nil && len(text) == len("0f3F800000")
	case "0d", "0D":
		bits, err := strconv.ParseUint(text[2:], 16, 64)
		return math.Float64frombits(bits), err == nil && len(text) == len("0d3FF0000000000000")
	case "0x", "0X":
		return 0, false
	}
	if !strings.ContainsAny(text, ".eE") {
		return 0, false
	}
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil
}
