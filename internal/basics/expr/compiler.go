package expr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
)

// A compiler turns a syntax tree into nested closures, and checks its types on the way.
type compiler struct {
	variables []string
	// uses collects the variables that the tree reads.
	uses []string
}

// compileAs compiles a node that must be of the given type.
func (c *compiler) compileAs(node ast.Expr, want valueType) (evaluator, error) {
	eval, got, err := c.compile(node)
	switch {
	case err != nil:
		return nil, err
	case got == want:
		return eval, nil
	case want == condition:
		return nil, fmt.Errorf("column %d: expected a condition such as threads >= 64, found a number", node.Pos())
	}
	return nil, fmt.Errorf("column %d: expected a number, found a condition", node.Pos())
}

func (c *compiler) compile(node ast.Expr) (evaluator, valueType, error) {
	switch n := node.(type) {
	case *ast.ParenExpr:
		return c.compile(n.X)
	case *ast.BasicLit:
		value, err := parseLiteral(n.Value)
		return constant(value), number, err
	case *ast.Ident:
		eval, err := c.variable(n.Name)
		return eval, number, err
	case *ast.UnaryExpr:
		switch n.Op {
		case token.SUB:
			x, err := c.compileAs(n.X, number)
			return apply(subtract, constant(0), x), number, err
		case token.NOT: // A condition is 0 or 1, so its opposite is 1 minus it.
			x, err := c.compileAs(n.X, condition)
			return apply(subtract, constant(1), x), condition, err
		}
	case *ast.BinaryExpr:
		if n.Op == token.LAND || n.Op == token.LOR {
			eval, err := c.logical(n)
			return eval, condition, err
		}
		return c.binary(n)
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok {
			return c.call(name.Name, n.Args)
		}
	}
	return nil, number, fmt.Errorf("column %d: expected numbers, operators, %s", node.Pos(), words.Or(c.variables))
}

func parseLiteral(text string) (int64, error) {
	base := 10 // A leading zero does not make a number octal.
	if strings.HasPrefix(text, "0x") || strings.Contains(text, "_") {
		base = 0 // ParseInt takes a prefix and underscores only with this.
	}
	value, err := strconv.ParseInt(text, base, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s overflows 64 bits", text)
	case err != nil:
		return 0, fmt.Errorf("%s is not a whole number", text)
	}
	return value, nil
}

func (c *compiler) variable(name string) (evaluator, error) {
	index := slices.Index(c.variables, name)
	if index < 0 {
		return nil, fmt.Errorf("unknown name %s; the names here are %s", name, words.And(c.variables))
	}
	c.uses = append(c.uses, name)
	return func(vars []int64) (int64, error) { return vars[index], nil }, nil
}

// logical compiles && or ||. As in C, the right side is evaluated only if the left does not decide.
func (c *compiler) logical(n *ast.BinaryExpr) (evaluator, error) {
	x, y, err := c.operands(n, condition)
	if err != nil {
		return nil, err
	}
	decisive := truth(n.Op == token.LOR) // True decides ||, and false decides &&.
	return func(vars []int64) (int64, error) {
		if value, err := x(vars); err != nil || value == decisive {
			return value, err
		}
		return y(vars)
	}, nil
}

// binary compiles an operator that takes two numbers.
func (c *compiler) binary(n *ast.BinaryExpr) (evaluator, valueType, error) {
	op, ok := operators[n.Op]
	if !ok {
		return nil, number, fmt.Errorf("column %d: there is no operator %s", n.OpPos, n.Op)
	}
	if op.result == number {
		if err := checkBrackets(n); err != nil {
			return nil, number, err
		}
	}
	x, y, err := c.operands(n, number)
	return apply(op.apply, x, y), op.result, err
}

// checkBrackets refuses a bit operator that meets another operator without brackets. C and Go rank the
// bit operators differently, and a silent misreading is worse than a bracket.
func checkBrackets(outer *ast.BinaryExpr) error {
	for _, operand := range []ast.Expr{outer.X, outer.Y} {
		inner, isBinary := operand.(*ast.BinaryExpr)
		if !isBinary || inner.Op == outer.Op {
			continue
		}
		if operators[outer.Op].bitwise || operators[inner.Op].bitwise {
			return fmt.Errorf("column %d: add brackets to show whether %s or %s comes first",
				outer.OpPos, inner.Op, outer.Op)
		}
	}
	return nil
}

func (c *compiler) operands(n *ast.BinaryExpr, want valueType) (x, y evaluator, err error) {
	x, err = c.compileAs(n.X, want)
	if err != nil {
		return nil, nil, err
	}
	y, err = c.compileAs(n.Y, want)
	return x, y, err
}

func (c *compiler) call(name string, args []ast.Expr) (evaluator, valueType, error) {
	if name == "sizeof" && len(args) == 1 {
		size, err := sizeOf(args[0])
		return constant(size), number, err
	}
	f, ok := functions[name]
	if !ok {
		known := strings.Join(slices.Sorted(maps.Keys(functions)), ", ")
		return nil, number, fmt.Errorf("unknown function %s; there are %s and sizeof", name, known)
	}
	if len(args) != f.arity {
		return nil, number, fmt.Errorf("%s takes %s", name, words.Count(f.arity, "argument"))
	}
	operands := [2]evaluator{constant(0), constant(0)} // A function of one argument ignores the second.
	for i, arg := range args {
		operand, err := c.compileAs(arg, number)
		if err != nil {
			return nil, number, err
		}
		operands[i] = operand
	}
	return apply(f.apply, operands[0], operands[1]), f.result, nil
}

func sizeOf(typ ast.Expr) (int64, error) {
	if name, ok := typ.(*ast.Ident); ok && typeSizes[name.Name] > 0 {
		return typeSizes[name.Name], nil
	}
	return 0, errors.New("sizeof knows built-in types of one word, such as float, int4 and uint8_t; " +
		"write the size for others")
}

func constant(value int64) evaluator {
	return func([]int64) (int64, error) { return value, nil }
}

// apply returns an evaluator that gives op the values of x and y.
func apply(op operation, x, y evaluator) evaluator {
	return func(vars []int64) (int64, error) {
		a, err := x(vars)
		if err != nil {
			return 0, err
		}
		b, err := y(vars)
		if err != nil {
			return 0, err
		}
		return op(a, b)
	}
}
