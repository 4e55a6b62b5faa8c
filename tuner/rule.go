package tuner

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/expr"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/occupancy"
)

// A GridKind says how a kernel's grid follows from its problem.
type GridKind string

// The kinds of grid.
const (
	// Cover has a block for every tile of the problem.
	Cover GridKind = "cover"
	// Stride has as many blocks as the GPU holds at once, and the kernel loops over the rest.
	Stride GridKind = "stride"
	// Cooperative is Stride for a cooperative launch.
	Cooperative GridKind = "cooperative"
)

const maxProblem = 1 << 48

var (
	ruleKeys  = []string{"match", "problem", "block", "dynamic_smem", "require", "tile", "grid", "smem_opt_in", "launch_bounds", "same_block_as", "bench"}
	axisNames = []string{"x", "y", "z"}
	axisLimit = occupancy.Dim3{devices.MaxThreadsPerBlock, devices.MaxThreadsPerBlock, devices.MaxBlockZ}
	// Sizes end up in headers as constants, so only conditions may depend on the problem.
	sizeVariables      = []string{"block_x", "block_y", "block_z", "threads", "warps"}
	conditionVariables = slices.Concat(sizeVariables, []string{"problem_x", "problem_y", "problem_z"})
)

// A rule says which launches of some kernels are correct.
type rule struct {
	name, match string
	source      tomlfile.Value

	// problem is zero if the rule gives none. rank counts the axes that the problem was given with.
	problem occupancy.Dim3
	rank    int
	// axes holds the values that each axis of the block may take. Nil leaves the axis to the search.
	axes  [3][]int64
	exact bool

	dynamicSmem *expr.Expr // Nil means none.
	tile        []*expr.Expr
	require     []*expr.Expr
	grid        GridKind
	smemOptIn   bool
	// launchBounds is occupancy.NotShown if the rule does not state them.
	launchBounds int
	leader       *rule // The rule named by same_block_as.
	workload     *Workload
}

// ruleReader keeps the first error in a rule.
type ruleReader struct{ tomlfile.Check }

func parseRule(name string, v tomlfile.Value, dir string) (*rule, error) {
	if err := v.Only(ruleKeys...); err != nil {
		return nil, err
	}
	var read ruleReader
	r := &rule{name: name, source: v, launchBounds: occupancy.NotShown}
	r.match = cmp.Or(read.Text(v.Get("match")), name)
	r.smemOptIn = read.Bool(v.Get("smem_opt_in"))
	read.Text(v.Get("same_block_as"))
	if bounds := v.Get("launch_bounds"); bounds.Exists() {
		r.launchBounds = int(read.Int(bounds, 0, devices.MaxThreadsPerBlock))
	}
	r.grid = GridKind(cmp.Or(read.Text(v.Get("grid")), string(Cover)))
	if r.grid != Cover && r.grid != Stride && r.grid != Cooperative {
		read.Keep(v.Get("grid").Errorf("%q is not %q, %q or %q", r.grid, Cover, Stride, Cooperative))
	}
	if problem := v.Get("problem"); problem.Exists() {
		r.problem, r.rank = read.dim(problem, maxProblem)
	}
	read.block(r, v.Get("block"))
	r.fixIfSingle()
	if smem := v.Get("dynamic_smem"); smem.Exists() {
		r.dynamicSmem = read.size(smem, 0)
	}
	if tile := v.Get("tile"); tile.Exists() {
		for _, item := range read.perAxis(tile) {
			r.tile = append(r.tile, read.size(item, 1))
		}
	}
	for _, item := range v.Get("require").List() {
		r.require = append(r.require, read.condition(item, r.rank > 0))
	}
	if bench := v.Get("bench"); bench.Exists() && read.Err == nil {
		r.workload = read.workload(r, bench, dir)
	}
	return r, read.Err
}

func (read *ruleReader) perAxis(v tomlfile.Value) []tomlfile.Value {
	items := v.List()
	if len(items) < 1 || len(items) > 3 {
		read.Keep(v.Errorf("expected one to three values, for x, y and z; found %d", len(items)))
		return nil
	}
	return items
}

func (read *ruleReader) dim(v tomlfile.Value, most int64) (d occupancy.Dim3, rank int) {
	d = occupancy.Dim3{1, 1, 1}
	items := read.perAxis(v)
	for axis, item := range items {
		d[axis] = read.Int(item, 1, most)
	}
	return d, len(items)
}

func (read *ruleReader) block(r *rule, v tomlfile.Value) {
	if _, isTable := v.Raw().(map[string]any); isTable {
		read.Keep(v.Only(axisNames...))
		for axis, name := range axisNames {
			if choices := v.Get(name); choices.Exists() {
				r.axes[axis] = read.choices(choices, axisLimit[axis])
			}
		}
	} else if v.Exists() && len(v.List()) == 0 {
		read.Keep(v.Errorf("fill in the block that the kernel is launched with, such as [256] or [16, 16]"))
	} else if v.Exists() {
		// An exact block that no GPU takes is a launch that fails, not a fault in the file.
		block, _ := read.dim(v, 1<<31-1)
		r.axes, r.exact = [3][]int64{block[0:1], block[1:2], block[2:3]}, true
	}
}

// choices reads the values of one axis: a number, a list, or {min, max, step}.
func (read *ruleReader) choices(v tomlfile.Value, limit int64) []int64 {
	var values []int64
	if _, isRange := v.Raw().(map[string]any); isRange {
		read.Keep(v.Only("min", "max", "step"))
		step := cmp.Or(read.Int(v.Get("step"), 1, limit), 1)
		most := min(cmp.Or(read.Int(v.Get("max"), 1, 1<<31-1), limit), limit)
		for n := cmp.Or(read.Int(v.Get("min"), 1, limit), step); n <= most; n += step {
			values = append(values, n)
		}
	} else {
		for _, item := range v.List() {
			values = append(values, read.Int(item, 1, 1<<31-1))
		}
	}
	if len(values) == 0 {
		read.Keep(v.Errorf("this allows no value"))
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// size reads a number, or an expression that gives one.
func (read *ruleReader) size(v tomlfile.Value, least int64) *expr.Expr {
	source, isText := v.Raw().(string)
	if !isText {
		source = fmt.Sprint(read.Int(v, least, 1<<62))
	}
	e, err := expr.Number(source, sizeVariables)
	if err != nil {
		read.Keep(v.Errorf("%w", err))
	}
	return e
}

func (read *ruleReader) condition(v tomlfile.Value, hasProblem bool) *expr.Expr {
	e, err := expr.Condition(read.Text(v), conditionVariables)
	if err != nil {
		read.Keep(v.Errorf("%w", err))
	} else if !hasProblem && slices.ContainsFunc(conditionVariables[len(sizeVariables):], e.Uses) {
		read.Keep(v.Errorf("%q: the rule has no problem to refer to", e))
	}
	return e
}

// fixIfSingle makes a rule exact if its table of axes leaves one block.
func (r *rule) fixIfSingle() {
	fixed := r.axes
	for axis, values := range fixed {
		laterGiven := slices.ContainsFunc(r.axes[axis:], func(v []int64) bool { return v != nil })
		if values == nil && axis > 0 && axis >= r.rank && !laterGiven && !r.source.Get("same_block_as").Exists() {
			fixed[axis] = []int64{1}
		} else if len(values) != 1 {
			return
		}
	}
	r.axes, r.exact = fixed, true
}

// statesBoundsOnly reports whether the rule only adds what a log hides, and says nothing of blocks.
func (r *rule) statesBoundsOnly() bool {
	keys, _ := r.source.Keys() // The rule is a table.
	return r.launchBounds != occupancy.NotShown && !slices.ContainsFunc(keys, func(key string) bool { return key != "match" && key != "launch_bounds" })
}

// exactBlock returns the block of an exact rule.
func (r *rule) exactBlock() occupancy.Dim3 {
	return occupancy.Dim3{r.axes[0][0], r.axes[1][0], r.axes[2][0]}
}
