package tuner

import (
	"fmt"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/expr"
	"github.com/launchfit/launchfit/occupancy"
)

// A shape is a block with what one rule derives from it.
type shape struct {
	block, tile occupancy.Dim3
	dynamicSmem int64
}

// An objection is the expression of a rule that turns a block down, with its key.
type objection struct {
	key  string
	expr *expr.Expr
}

func (o objection) String() string {
	if o.key == "require" {
		return fmt.Sprintf("require = %q", o.expr)
	}
	return fmt.Sprintf("%s = %q, which gives no usable size", o.key, o.expr)
}

// variables holds the values of conditionVariables.
type variables [8]int64

// shapeOf applies the rule's expressions to a block. The objection is zero if the rule allows it.
// vars is scratch space, which spares an allocation for each block.
func (r *rule) shapeOf(block occupancy.Dim3, vars *variables) (shape, objection, error) {
	s := shape{block: block, tile: block}
	threads := block.Size()
	*vars = variables{block[0], block[1], block[2], threads, divideUp(threads, devices.WarpSize), r.problem[0], r.problem[1], r.problem[2]}
	var refusal objection
	var err error
	// eval reports whether to go on.
	eval := func(key string, e *expr.Expr, least, most int64, into *int64) bool {
		if *into, err = e.Eval(vars[:]); err != nil {
			err = r.source.Get(key).Errorf("%q: %w at block %s", e, err, block)
		} else if *into < least || *into > most {
			refusal = objection{key, e}
		}
		return err == nil && refusal.expr == nil
	}
	// Conditions come first, so that they can guard a division.
	var holds int64
	for _, e := range r.require {
		if !eval("require", e, 1, 1, &holds) {
			return s, refusal, err
		}
	}
	for axis, e := range r.tile {
		if !eval("tile", e, 1, devices.MaxGridX, &s.tile[axis]) {
			return s, refusal, err
		}
	}
	if r.dynamicSmem != nil {
		eval("dynamic_smem", r.dynamicSmem, 0, 1<<63-1, &s.dynamicSmem)
	}
	return s, refusal, err
}
