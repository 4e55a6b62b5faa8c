// Package expr evaluates the integer expressions of launchfit.toml, with every overflow and
// division by zero reported.
package expr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
)

// maxLength is the longest expression, in bytes.
const maxLength = 4096

// An Expr is a compiled expression.
type Expr struct {
	source string
	eval   evaluator
	uses   []string
}

// An evaluator computes a value from the variables. Conditions give 0 or 1.
type evaluator func(vars []int64) (int64, error)

// Number compiles an expression that gives a number. Eval takes values in the order of variables.
func Number(source string, variables []string) (*Expr, error) {
	return compile(source, variables, false)
}

// Condition compiles an expression that is true or false.
func Condition(source string, variables []string) (*Expr, error) {
	return compile(source, variables, true)
}

// Eval computes the expression. A condition gives 1 for true and 0 for false.
func (e *Expr) Eval(vars []int64) (int64, error) { return e.eval(vars) }

// Uses reports whether the expression reads a variable.
func (e *Expr) Uses(variable string) bool { return slices.Contains(e.uses, variable) }

func (e *Expr) String() string { return e.source }

func compile(source string, variables []string, condition bool) (*Expr, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("the expression is longer than the limit of %d bytes", maxLength)
	}
	c := compiler{variables: variables}
	// Go's parser would end the expression at a line break.
	tree, err := parser.ParseExpr(strings.ReplaceAll(source, "\n", " "))
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		err = fmt.Errorf("column %d: %s", list[0].Pos.Column, strings.NewReplacer("'EOF'", "the end", "newline", "the end").Replace(list[0].Msg))
	}
	var eval evaluator
	if err == nil {
		eval, err = c.typed(tree, condition)
	}
	if err != nil {
		return nil, fmt.Errorf("%q: %w", source, err)
	}
	return &Expr{source, eval, c.uses}, nil
}

type compiler struct{ variables, uses []string }

// typed compiles a node that must be a condition, or must be a number.
func (c *compiler) typed(node ast.Expr, condition bool) (evaluator, error) {
	eval, isCondition, err := c.compile(node)
	switch {
	case err != nil:
		return nil, err
	case condition && !isCondition:
		return nil, fmt.Errorf("column %d: expected a condition such as threads >= 64, found a number", node.Pos())
	case !condition && isCondition:
		return nil, fmt.Errorf("column %d: expected a number, found a condition", node.Pos())
	}
	return eval, nil
}

func (c *compiler) compile(node ast.Expr) (eval evaluator, isCondition bool, err error) {
	switch n := node.(type) {
	case *ast.ParenExpr:
		return c.compile(n.X)
	case *ast.BasicLit:
		base := 10 // A leading zero does not make a number octal.
		if strings.HasPrefix(n.Value, "0x") || strings.Contains(n.Value, "_") {
			base = 0
		}
		value, err := strconv.ParseInt(n.Value, base, 64)
		if errors.Is(err, strconv.ErrRange) {
			return nil, false, fmt.Errorf("%s overflows 64 bits", n.Value)
		} else if err != nil {
			return nil, false, fmt.Errorf("%s is not a whole number", n.Value)
		}
		return constant(value), false, nil
	case *ast.Ident:
		index := slices.Index(c.variables, n.Name)
		if index < 0 {
			return nil, false, fmt.Errorf("unknown name %s; the names here are %s", n.Name, words.And(c.variables))
		}
		c.uses = append(c.uses, n.Name)
		return func(vars []int64) (int64, error) { return vars[index], nil }, false, nil
	case *ast.UnaryExpr:
		if n.Op == token.NOT || n.Op == token.SUB {
			x, err := c.typed(n.X, n.Op == token.NOT)
			return apply(operators[token.SUB].apply, constant(truth(n.Op == token.NOT)), x), n.Op == token.NOT, err
		}
	case *ast.BinaryExpr:
		return c.binary(n)
	case *ast.CallExpr:
		if name, ok := n.Fun.(*ast.Ident); ok {
			return c.call(name.Name, n.Args)
		}
	}
	return nil, false, fmt.Errorf("column %d: expected numbers, operators, %s", node.Pos(), words.Or(c.variables))
}

func (c *compiler) binary(n *ast.BinaryExpr) (evaluator, bool, error) {
	logical := n.Op == token.LAND || n.Op == token.LOR
	op, ok := operators[n.Op]
	if !ok && !logical {
		return nil, false, fmt.Errorf("column %d: there is no operator %s", n.OpPos, n.Op)
	}
	// C and Go rank the bit operators differently, and a silent misreading is worse than a bracket.
	for _, operand := range []ast.Expr{n.X, n.Y} {
		if inner, ok := operand.(*ast.BinaryExpr); ok && inner.Op != n.Op && !logical && !op.compares && (op.bitwise || operators[inner.Op].bitwise) {
			return nil, false, fmt.Errorf("column %d: add brackets to show whether %s or %s comes first", n.OpPos, inner.Op, n.Op)
		}
	}
	x, errX := c.typed(n.X, logical)
	y, errY := c.typed(n.Y, logical)
	if errX != nil {
		errY = errX
	}
	if !logical {
		return apply(op.apply, x, y), op.compares, errY
	}
	decisive := truth(n.Op == token.LOR)
	return func(vars []int64) (int64, error) {
		if value, err := x(vars); err != nil || value == decisive {
			return value, err
		}
		return y(vars)
	}, true, errY
}

func (c *compiler) call(name string, args []ast.Expr) (evaluator, bool, error) {
	if name == "sizeof" && len(args) == 1 {
		if typ, ok := args[0].(*ast.Ident); ok && typeSizes[typ.Name] > 0 {
			return constant(typeSizes[typ.Name]), false, nil
		}
		return nil, false, errors.New("sizeof knows built-in types of one word, such as float, int4 and uint8_t; write the size for others")
	}
	f, ok := functions[name]
	if !ok {
		return nil, false, fmt.Errorf("unknown function %s; there are %s and sizeof", name, strings.Join(slices.Sorted(maps.Keys(functions)), ", "))
	}
	if len(args) != f.arity {
		return nil, false, fmt.Errorf("%s takes %s", name, words.Count(f.arity, "argument"))
	}
	operands := []evaluator{nil, constant(0)}
	for i, arg := range args {
		var err error
		if operands[i], err = c.typed(arg, false); err != nil {
			return nil, false, err
		}
	}
	return apply(f.apply, operands[0], operands[1]), f.compares, nil
}

func constant(value int64) evaluator { return func([]int64) (int64, error) { return value, nil } }

func apply(op func(a, b int64) (int64, error), x, y evaluator) evaluator {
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
