package config

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/expr"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/project/workload"
	"github.com/launchfit/launchfit/occupancy"
)

// A GridKind says how a kernel's grid follows from its problem. tuner.GridKind documents the kinds.
type GridKind string

// The values of a rule's grid key.
const (
	Cover       GridKind = "cover"
	Stride      GridKind = "stride"
	Cooperative GridKind = "cooperative"
)

// MaxProblem is the most elements on an axis of a problem.
const MaxProblem = 1 << 48

var ruleKeys = []string{
	"match", "problem", "block", "dynamic_smem", "require", "tile", "grid", "smem_opt_in", "launch_bounds",
	"same_block_as", "not_on", "verified", "code_blocks", "bench", "source", "flags", "params", CapName,
}

// A Rule says which launches of some kernels are correct.
type Rule struct {
	// Name is the rule's key in the file, and Match the pattern for its kernels.
	Name, Match string

	// Source is nil if the kernels come from an input.
	Source *Source
	// Params are sorted by name. Values has one value for each, for which all the fields below hold. Those of a
	// config's rule are the author's own, and [Rule.At] gives it others.
	Params []Param
	Values []int64
	Caps   Caps

	// Problem is the elements on each axis, or zero if the rule gives none.
	Problem occupancy.Dim3
	// Rank counts the axes that the problem was written with.
	Rank int
	// Axes holds the values, ascending, that each axis of the block may take. Nil leaves the axis open.
	Axes [3][]int64
	// Exact is true if Axes leaves one block.
	Exact bool
	// Verified lists the only blocks that may be picked, at which the kernels were seen to be right. Axes is narrowed
	// to their values. It is nil if the rule has no such list.
	Verified []occupancy.Dim3
	// CodeBlocks are those that the program's author gave the kernels. It is nil if the rule does not say.
	CodeBlocks []occupancy.Dim3

	// DynamicSmem is nil if the kernel needs none.
	DynamicSmem *expr.Expr
	SmemOptIn   bool
	// Tile is the elements that a block covers on its leading axes. On the others it covers one per thread.
	Tile    []*expr.Expr
	Require []*expr.Expr
	Grid    GridKind

	// LaunchBounds is occupancy.NotShown if the rule does not state them.
	LaunchBounds int
	// BoundsOnly is true if the rule only has launch_bounds or not_on, so that its kernels count as having no rule.
	BoundsOnly bool
	// SameBlockAs is the rule that must get the same block, or nil.
	SameBlockAs *Rule
	// Workload is nil if the rule has no bench table.
	Workload *workload.Workload

	// axisExprs holds the axes of the block that are expressions in the parameters.
	axisExprs [3]*expr.Expr
	// lastParamOf has, for each of Require, the index of the last parameter that it uses.
	lastParamOf []int
	// statedAxes is Axes as the block key alone gives it.
	statedAxes [3][]int64
	notOn      []namedDevice
	source     tomlfile.Value
}

// Errorf returns an error that names the file and the line of one of the rule's keys.
func (r *Rule) Errorf(key, format string, args ...any) error {
	return r.source.Get(key).Errorf(format, args...)
}

// ExactBlock returns the block of an exact rule.
func (r *Rule) ExactBlock() occupancy.Dim3 {
	return occupancy.Dim3{r.Axes[0][0], r.Axes[1][0], r.Axes[2][0]}
}

// A Reader reads the kinds of value that rules have, and keeps the first error.
type Reader struct{ tomlfile.Check }

func parseRule(name string, v tomlfile.Value, dir string) (*Rule, error) {
	if err := v.Only(ruleKeys...); err != nil {
		return nil, err
	}
	var read Reader
	r := &Rule{Name: name, LaunchBounds: occupancy.NotShown, source: v}
	r.Match = cmp.Or(read.Text(v.Get("match")), name)
	r.SmemOptIn = read.Bool(v.Get("smem_opt_in"))
	read.Text(v.Get("same_block_as")) // It is resolved once all the rules are read.
	if bounds := v.Get("launch_bounds"); bounds.Exists() {
		r.LaunchBounds = int(read.Int(bounds, 0, devices.MaxThreadsPerBlock))
	}
	r.notOn = read.notOn(v.Get("not_on"), dir)
	statesFacts := v.Get("launch_bounds").Exists() || v.Get("not_on").Exists()
	r.BoundsOnly = statesFacts && v.Only("match", "launch_bounds", "not_on") == nil
	r.Grid = read.gridKind(v.Get("grid"))
	if problem := v.Get("problem"); problem.Exists() {
		r.Problem = read.Dim(problem, MaxProblem)
		r.Rank = len(problem.List())
	}
	read.variants(r, v, dir)
	read.block(r, v.Get("block"))
	read.verified(r, v.Get("verified"))
	r.CodeBlocks = read.blocks(v.Get("code_blocks"), math.MaxInt32) // A program may have a block that no GPU takes.
	if smem := v.Get("dynamic_smem"); smem.Exists() {
		r.DynamicSmem = read.size(smem, 0, r.names(blockVariables))
	}
	if tile := v.Get("tile"); tile.Exists() {
		for _, item := range read.perAxis(tile) {
			r.Tile = append(r.Tile, read.size(item, 1, r.names(blockVariables)))
		}
	}
	for _, item := range v.Get("require").List() {
		condition := read.condition(r, item)
		r.Require = append(r.Require, condition)
		r.lastParamOf = append(r.lastParamOf, r.lastParamIn(condition))
	}
	if bench := v.Get("bench"); bench.Exists() && read.Err == nil {
		r.Workload = read.workload(r, bench, dir)
	}
	return r, read.Err
}

func (read *Reader) gridKind(v tomlfile.Value) GridKind {
	kind := cmp.Or(GridKind(read.Text(v)), Cover)
	if kind != Cover && kind != Stride && kind != Cooperative {
		read.Keep(v.Errorf("%q is not %q, %q or %q", kind, Cover, Stride, Cooperative))
	}
	return kind
}

func (read *Reader) perAxis(v tomlfile.Value) []tomlfile.Value {
	items := v.List()
	if len(items) < 1 || len(items) > 3 {
		read.Keep(v.Errorf("expected one to three values, for x, y and z; found %d", len(items)))
		return nil
	}
	return items
}

// Dim reads one to three sizes, each from 1 to most. Axes that are left out are 1.
func (read *Reader) Dim(v tomlfile.Value, most int64) occupancy.Dim3 {
	d := occupancy.Dim3{1, 1, 1}
	for axis, item := range read.perAxis(v) {
		d[axis] = read.Int(item, 1, most)
	}
	return d
}

// blocks reads a list of blocks, whose axes have up to most threads.
func (read *Reader) blocks(v tomlfile.Value, most int64) []occupancy.Dim3 {
	var blocks []occupancy.Dim3
	for _, item := range v.List() {
		if _, isList := item.Raw().([]any); !isList {
			read.Keep(v.Errorf("expected a list of blocks, such as [[128], [256]] or [[32, 8], [16, 16]]"))
			return nil
		}
		blocks = append(blocks, read.Dim(item, most))
	}
	return blocks
}

// size reads a number, or an expression that gives one.
func (read *Reader) size(v tomlfile.Value, least int64, names []string) *expr.Expr {
	source, isText := v.Raw().(string)
	if !isText {
		source = fmt.Sprint(read.Int(v, least, 1<<62))
	}
	e, err := expr.Number(source, names)
	if err != nil {
		read.Keep(v.Errorf("%w", err))
	}
	return e
}

func (read *Reader) condition(r *Rule, v tomlfile.Value) *expr.Expr {
	e, err := expr.Condition(read.Text(v), r.names(blockVariables, problemVariables))
	if err != nil {
		read.Keep(v.Errorf("%w", err))
	} else if r.Rank == 0 && slices.ContainsFunc(problemVariables, e.Uses) {
		read.Keep(v.Errorf("%q: the rule has no problem to refer to", e))
	}
	return e
}
