package term_test

import (
	"fmt"
	"maps"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
)

// evaluate returns a term's value at the point, by the meaning that the package gives each Op.
func (at point) evaluate(x *term.Term) int64 { return maps.Clone(at).remember(x) }

// remember adds the values of a term and of its parts to the point, since terms share their parts.
func (at point) remember(x *term.Term) int64 {
	if value, isKnown := at[x]; isKnown {
		return value
	}
	args := make([]int64, len(x.Args))
	for i, arg := range x.Args {
		args[i] = at.remember(arg)
	}
	at[x] = valueOf(x, args)
	return at[x]
}

func valueOf(x *term.Term, args []int64) int64 {
	switch x.Op {
	case term.Constant, term.Truth:
		return x.Value
	case term.Sum:
		sum := x.Value
		for i, arg := range args {
			sum += x.Coefficients[i] * arg
		}
		return sum
	case term.Product:
		product := int64(1)
		for _, arg := range args {
			product *= arg
		}
		return product
	case term.Floor:
		return floor(args[0], x.Value)
	case term.Divide:
		if x.Name == "s" {
			return quotient(args[0], args[1])
		}
		return unsignedQuotient(args[0], args[1])
	case term.Mask:
		return args[0] & x.Value
	case term.Sign:
		return -flag(args[0] < 0)
	case term.Select, term.Choice:
		return args[2-flag(args[0] != 0)]
	case term.Less:
		return flag(args[0] < args[1])
	case term.LessUnsigned:
		return flag(uint64(args[0]) < uint64(args[1]))
	case term.Equal:
		return flag(args[0] == args[1])
	}
	return valueOfFunction(x.Name, args)
}

// valueOfFunction knows the functions that the table falls back on where it has no rule.
func valueOfFunction(name string, args []int64) int64 {
	switch name {
	case "wrapping sum":
		return args[0] + args[1]*args[2]
	case "wrapping product":
		return args[0] * args[1]
	case "bitwise or":
		return args[0] | args[1]
	case "rem":
		return remainder(args[0], args[1])
	}
	panic(fmt.Sprintf("the test does not know the function %q", name))
}

func flag(holds bool) int64 {
	if holds {
		return 1
	}
	return 0
}

func floor(a, b int64) int64 { return a/b - flag(a%b < 0) }

// PTX leaves the result of a division by zero open. Here it is zero.
func quotient(a, b int64) int64 {
	if b == 0 {
		return 0
	}
	return a / b
}

func unsignedQuotient(a, b int64) int64 {
	if b == 0 {
		return 0
	}
	return int64(uint64(a) / uint64(b))
}

func remainder(a, b int64) int64 { return a - b*quotient(a, b) }
