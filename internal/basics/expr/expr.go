// Package expr evaluates the integer expressions of launchfit.toml, with every overflow and
// division by zero reported.
package expr

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"slices"
	"strings"
)

// maxLength is the longest expression, in bytes.
const maxLength = 4096

// An Expr is a compiled expression.
type Expr struct {
	source string
	eval   evaluator
	uses   []string // The variables that it reads.
}

// An evaluator computes a value from the variables. Conditions give 0 or 1.
type evaluator func(vars []int64) (int64, error)

// A valueType is what an expression gives. Neither type converts to the other.
type valueType int

const (
	number valueType = iota
	condition
)

// Number compiles an expression that gives a number. Eval takes values in the order of variables.
func Number(source string, variables []string) (*Expr, error) {
	return compile(source, variables, number)
}

// Condition compiles an expression that is true or false.
func Condition(source string, variables []string) (*Expr, error) {
	return compile(source, variables, condition)
}

// Eval computes the expression. A condition gives 1 for true and 0 for false.
func (e *Expr) Eval(vars []int64) (int64, error) { return e.eval(vars) }

// Uses reports whether the expression reads a variable.
func (e *Expr) Uses(variable string) bool { return slices.Contains(e.uses, variable) }

func (e *Expr) String() string { return e.source }

func compile(source string, variables []string, want valueType) (*Expr, error) {
	if len(source) > maxLength {
		return nil, fmt.Errorf("the expression is longer than the limit of %d bytes", maxLength)
	}
	tree, err := parse(source)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", source, err)
	}
	c := compiler{variables: variables}
	eval, err := c.compileAs(tree, want)
	if err != nil {
		return nil, fmt.Errorf("%q: %w", source, err)
	}
	return &Expr{source: source, eval: eval, uses: c.uses}, nil
}

// rewordGoTerms replaces the words that Go's parser has for the end of an expression.
var rewordGoTerms = strings.NewReplacer("'EOF'", "the end", "newline", "the end")

// parse uses Go's parser, whose expressions are C's but for the precedence of the bit operators.
func parse(source string) (ast.Expr, error) {
	// The parser would end the expression at a line break. On one line, a position is also a column.
	tree, err := parser.ParseExpr(strings.ReplaceAll(source, "\n", " "))
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		first := list[0]
		return nil, fmt.Errorf("column %d: %s", first.Pos.Column, rewordGoTerms.Replace(first.Msg))
	}
	return tree, err
}
