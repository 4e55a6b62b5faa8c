package config

import (
	"cmp"
	"math"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/occupancy"
)

var (
	// AxisNames spells the axes as CUDA does.
	AxisNames = []string{"x", "y", "z"}
	// AxisLimit is the longest that each axis of a block can be on any GPU.
	AxisLimit = occupancy.Dim3{devices.MaxThreadsPerBlock, devices.MaxThreadsPerBlock, devices.MaxBlockZ}
)

// FailsOnAnyGPU reports whether a block has more threads than any GPU allows, in all or on an axis.
func FailsOnAnyGPU(block occupancy.Dim3) bool {
	return block.Size() > devices.MaxThreadsPerBlock || block[2] > AxisLimit[2]
}

// block reads a rule's block key: a list for the one correct block, or a table of choices for each axis.
func (read *Reader) block(r *Rule, v tomlfile.Value) {
	_, isTable := v.Raw().(map[string]any)
	switch {
	case !v.Exists():
	case isTable:
		read.Keep(v.Only(AxisNames...))
		for axis, name := range AxisNames {
			if choices := v.Get(name); isExpression(r, choices) {
				read.axisExpr(r, axis, choices)
			} else if choices.Exists() {
				r.Axes[axis] = read.choices(choices, AxisLimit[axis])
			}
		}
		r.makeExactIfOneBlock()
	case len(v.List()) == 0:
		read.Keep(v.Errorf("fill in the block that the kernel is launched with, such as [256] or [16, 16]"))
	default:
		// An exact block that no GPU takes is a launch that fails, not a fault in the file.
		r.Axes = [3][]int64{{1}, {1}, {1}}
		r.Exact = true
		for axis, item := range read.perAxis(v) {
			if isExpression(r, item) {
				read.axisExpr(r, axis, item)
			} else {
				r.Axes[axis] = []int64{read.Int(item, 1, math.MaxInt32)}
			}
		}
	}
	if read.Err != nil {
		return
	}
	objection, err := r.evaluateAxes()
	read.Keep(err)
	if objection.Exists() {
		read.Keep(v.Errorf("%q gives no usable size%s, the author's own values", objection.Expr, r.withValues()))
	}
}

// isExpression reports whether an axis of a block is an expression. Only parameters give it anything to depend on.
func isExpression(r *Rule, v tomlfile.Value) bool {
	_, isText := v.Raw().(string)
	return isText && len(r.Params) > 0
}

// axisExpr reads an axis that is an expression. It has one value, which evaluateAxes fills in.
func (read *Reader) axisExpr(r *Rule, axis int, v tomlfile.Value) {
	r.axisExprs[axis] = read.size(v, 1, r.names())
	r.Axes[axis] = []int64{1}
}

// evaluateAxes sets the axes that are expressions, for the rule's Values.
func (r *Rule) evaluateAxes() (Objection, error) {
	for axis, e := range r.axisExprs {
		if e == nil {
			continue
		}
		threads, err := e.Eval(r.Values)
		if err != nil {
			return Objection{}, r.Errorf("block", "%q: %w%s", e, err, r.withValues())
		}
		if threads < 1 || threads > math.MaxInt32 {
			return Objection{Rule: r, Key: "block", Expr: e}, nil
		}
		r.Axes[axis] = []int64{threads}
	}
	return Objection{}, nil
}

// choices reads the values of one axis: a number, a list, or {min, max, step}.
func (read *Reader) choices(v tomlfile.Value, limit int64) []int64 {
	var values []int64
	if _, isRange := v.Raw().(map[string]any); isRange {
		read.Keep(v.Only("min", "max", "step"))
		step := cmp.Or(read.Int(v.Get("step"), 1, limit), 1)
		most := min(cmp.Or(read.Int(v.Get("max"), 1, math.MaxInt32), limit), limit)
		least := cmp.Or(read.Int(v.Get("min"), 1, limit), step)
		for n := least; n <= most; n += step {
			values = append(values, n)
		}
	} else {
		for _, item := range v.List() {
			values = append(values, read.Int(item, 1, math.MaxInt32))
		}
	}
	if len(values) == 0 {
		read.Keep(v.Errorf("this allows no value"))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// makeExactIfOneBlock treats a table such as {x = 16, y = 16} like the list [16, 16].
func (r *Rule) makeExactIfOneBlock() {
	// The axes after the last one that the table or the problem mentions are 1, unless another rule may use them.
	used := max(r.Rank, 1)
	for axis, values := range r.Axes {
		if values != nil {
			used = max(used, axis+1)
		}
	}
	if r.source.Get("same_block_as").Exists() {
		used = len(r.Axes)
	}
	for _, values := range r.Axes[:used] {
		if len(values) != 1 {
			return
		}
	}
	for axis := used; axis < len(r.Axes); axis++ {
		r.Axes[axis] = []int64{1}
	}
	r.Exact = true
}
