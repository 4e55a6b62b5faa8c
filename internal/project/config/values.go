package config

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/expr"
	"github.com/launchfit/launchfit/internal/project/workload"
)

// names returns the rule's parameters, followed by the given groups of names. An expression takes values in that order.
func (r *Rule) names(groups ...[]string) []string {
	var names []string
	for _, p := range r.Params {
		names = append(names, p.Name)
	}
	return append(names, slices.Concat(groups...)...)
}

// NamedValues returns Values by the names of the parameters, or nil if there are none.
func (r *Rule) NamedValues() map[string]int64 {
	if len(r.Params) == 0 {
		return nil
	}
	named := map[string]int64{}
	for i, p := range r.Params {
		named[p.Name] = r.Values[i]
	}
	return named
}

// ValuesOf is the reverse of NamedValues. It reports false unless the rule allows each value, and there is no other.
func (r *Rule) ValuesOf(named map[string]int64) (values []int64, ok bool) {
	for _, p := range r.Params {
		value, exists := named[p.Name]
		if !exists || !slices.Contains(p.Values, value) {
			return nil, false
		}
		values = append(values, value)
	}
	return values, len(named) == len(values)
}

// At returns the rule with other Values, which it keeps. The objection is to values at which its block has no size, or
// that break a condition which the block has no part in. The error is for an expression that overflows or divides by 0.
func (r *Rule) At(values []int64) (*Rule, Objection, error) {
	at := *r
	at.Values = values
	objection, err := at.objectionToValues()
	if err == nil && !objection.Exists() {
		objection, err = at.evaluateAxes()
	}
	return &at, objection, err
}

// objectionToValues returns the first condition that the rule's Values break, whatever the block.
func (r *Rule) objectionToValues() (Objection, error) {
	var vars Variables
	values := r.fill(&vars, r.Values, [3]int64{})
	for i, e := range r.Require {
		if r.lastParamOf[i] == usesBlock {
			continue
		}
		holds, err := e.Eval(values)
		if err != nil {
			return Objection{}, r.Errorf("require", "%q: %w%s", e, err, r.withValues())
		}
		if holds == 0 {
			return Objection{Rule: r, Key: "require", Expr: e}, nil
		}
	}
	return Objection{}, nil
}

// usesBlock stands in lastParamOf for a condition that the parameters alone do not decide.
const usesBlock = -1

// lastParamIn returns an item of lastParamOf. A condition that uses no parameter is tested with the first.
func (r *Rule) lastParamIn(e *expr.Expr) (index int) {
	if e == nil || slices.ContainsFunc(blockVariables, e.Uses) {
		return usesBlock
	}
	for i, p := range r.Params {
		if e.Uses(p.Name) {
			index = i
		}
	}
	return index
}

// ObjectionUpTo returns the first condition that values break, of those whose last parameter is the one at index. The
// later values do not count, so a search can rule them all out at once. It passes over a condition that has an error,
// since one that is tested later may guard it.
func (r *Rule) ObjectionUpTo(values []int64, index int, vars *Variables) Objection {
	for i, e := range r.Require {
		if r.lastParamOf[i] != index {
			continue
		}
		if holds, err := e.Eval(r.fill(vars, values, [3]int64{})); err == nil && holds == 0 {
			return Objection{Rule: r, Key: "require", Expr: e}
		}
	}
	return Objection{}
}

// WithBlock returns the rule as it would be with an exact block.
func (r *Rule) WithBlock(block [3]int64) *Rule {
	exact := *r
	exact.Axes = [3][]int64{{block[0]}, {block[1]}, {block[2]}}
	exact.Exact = true
	return &exact
}

// withValues returns " with TILE=32 UNROLL=4" for the end of a message, or "" for a rule without parameters.
func (r *Rule) withValues() string {
	if len(r.Params) == 0 {
		return ""
	}
	return " with " + r.SpellValues()
}

// SpellValues returns "TILE=32 UNROLL=4".
func (r *Rule) SpellValues() string { return strings.Join(r.Macros(), " ") }

// SpellVariant returns "TILE=16 UNROLL=4 max_registers=32": the values in the order of their names, and then any cap.
func SpellVariant(named map[string]int64) string {
	var parts []string
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if name != CapName {
			parts = append(parts, fmt.Sprintf("%s=%d", name, named[name]))
		}
	}
	if named[CapName] > 0 {
		parts = append(parts, fmt.Sprintf("%s=%d", CapName, named[CapName]))
	}
	return strings.Join(parts, " ")
}

// Macros returns NAME=value for each parameter.
func (r *Rule) Macros() []string {
	macros := make([]string, len(r.Params))
	for i, p := range r.Params {
		macros[i] = p.Name + "=" + strconv.FormatInt(r.Values[i], 10)
	}
	return macros
}

// SizesUseParams reports whether a launch of the rule depends on its parameters.
func (r *Rule) SizesUseParams() bool { return slices.ContainsFunc(r.names(), r.sizesUse) }

func (r *Rule) sizesUse(name string) bool {
	return r.BlockUses(name) || anyUses(r.Tile, name) || anyUses([]*expr.Expr{r.DynamicSmem}, name)
}

// BlockUses reports whether the rule's block depends on a parameter.
func (r *Rule) BlockUses(name string) bool { return anyUses(r.axisExprs[:], name) }

func anyUses(exprs []*expr.Expr, name string) bool {
	return slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e != nil && e.Uses(name) })
}

// LaunchUses reports whether a parameter has a part in the sizes or the arguments of the rule's launch.
func (r *Rule) LaunchUses(name string) bool { return r.sizesUse(name) || r.argumentsUse(name) }

// ArgumentsUseParams reports whether a scalar or a count in the rule's bench table depends on its parameters.
func (r *Rule) ArgumentsUseParams() bool { return slices.ContainsFunc(r.names(), r.argumentsUse) }

func (r *Rule) argumentsUse(name string) bool {
	for _, item := range r.source.Get("bench").Get("args").List() {
		for _, key := range []string{"count", "value"} {
			source, _ := item.Get(key).Raw().(string)
			e, err := expr.Number(source, r.names(problemVariables))
			if err == nil && e.Uses(name) {
				return true
			}
		}
	}
	return false
}

// Arguments returns those of the rule's bench table for its Values. Workload has them for the author's.
func (r *Rule) Arguments() ([]workload.Argument, error) {
	var read Reader
	var args []workload.Argument
	for _, item := range r.source.Get("bench").Get("args").List() {
		args = append(args, read.argument(r, item, r.Workload.Dir))
	}
	return args, read.Err
}
