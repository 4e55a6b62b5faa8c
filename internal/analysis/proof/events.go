package proof

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A judge builds the proof for one family of launches, event by event.
type judge struct {
	*kernel
	family launches
	grid   *view
	blocks []*view // They are made when they are first needed.

	fills []fill
	proof behavior.Proof
	// limits says why each axis's extent is no looser.
	limits [3]*trace.Obstacle
	// hasSlope marks the axes whose ElementsPerThread comes from a bounds check.
	hasSlope [3]bool
}

func newJudge(k *kernel, family launches) *judge {
	j := &judge{kernel: k, family: family, grid: gridView(k, family)}
	for axis := range family.rank {
		j.proof.Axes[axis] = behavior.Axis{
			Layout:            family.layouts[axis],
			Extent:            behavior.AnyExtent,
			ElementsPerThread: 1,
		}
	}
	return j
}

// A need is what one event asks of one dimension's total.
type need struct {
	extent behavior.Extent
	// why says what keeps extent from being looser.
	why string
	// least is the total from which on extent holds.
	least int64
	// slope is that of the bounds check, for a CoveringExtent.
	slope float64
}

// judgeEvent adds what an event needs to the proof, or panics with an obstacle.
func (j *judge) judgeEvent(i int) {
	e := j.Events[i]
	isOncePerBlock := e.Space == ptx.Shared && e.Kind == trace.Store || slices.Contains(j.flushes, e)
	var problem string
	if !isOncePerBlock {
		problem = j.judgeIn(j.grid, i)
		// A load or a loop does nothing by itself. It may serve to fill shared memory, and if it serves
		// anything else, that depends on the block too.
		if problem == "" || e.Kind != trace.Load && e.Kind != trace.Repeat {
			stopAt(e, problem)
			return
		}
	}
	if j.blocks == nil {
		j.blocks = blockViews(j.kernel, j.family)
	}
	for _, v := range j.blocks {
		inBlock := j.judgeIn(v, i)
		if inBlock == "" {
			return
		}
		problem = cmp.Or(problem, inBlock)
	}
	stopAt(e, problem)
}

// stopAt ends the attempt at an event, unless there is no problem.
func stopAt(e *trace.Event, problem string) {
	if problem != "" {
		panic(&trace.Obstacle{What: problem, Position: e.Position})
	}
}

// judgeIn adds what an event needs to the proof if it makes sense in a view. Otherwise it says why it does not.
func (j *judge) judgeIn(v *view, i int) (problem string) {
	e := j.Events[i]
	deps := v.depsOf(e)
	if deps&(anyShape|trace.Foreign) != 0 {
		return j.explainShape(v, e, deps)
	}
	needs := make([]need, len(v.dimensions))
	for n, d := range v.dimensions {
		needs[n] = v.needOf(i, d, deps)
		switch {
		case d.scope == threadsOfBlock && needs[n].extent != behavior.AnyExtent:
			return explainThreads(e, d, deps)
		case d.scope == threadsOfBlock && needs[n].least > devices.MaxThreadsPerBlock:
			return explainThreads(e, d, deps)
		case d.scope == blocksOfGrid && j.hasSharedAtomics:
			needs[n] = need{why: "each of its blocks keeps sums of its own"}
		case d.scope == blocksOfGrid && v != j.grid && deps&(d.indexDep|d.totalDep) != 0:
			// A block that went on to another row would take its shared memory along.
			needs[n] = need{why: "its shared memory depends on blockIdx." + axisNames[d.axis]}
		}
	}
	for n, d := range v.dimensions {
		j.require(d, needs[n], e)
	}
	if e.Space == ptx.Shared && e.Kind == trace.Store {
		j.noteFill(v, i, needs)
	}
	return ""
}

// needOf returns what an event with the given dependences asks of a dimension.
func (v *view) needOf(i int, d *dimension, deps term.Deps) need {
	e := v.Events[i]
	nothing := need{extent: behavior.AnyExtent}
	if deps&d.totalDep != 0 {
		if v.isStrided(i, d) || v.isOfLastThread(e, d) {
			return nothing
		}
		return need{why: describe(e) + " depends on the size of the grid on " + d.name()}
	}
	// All that copy the same value into shared memory might as well be one. Elsewhere each thread's write counts.
	isWrite := e.Kind == trace.Store || e.Kind == trace.Atomic
	repeatsHarmlessly := e.Space == ptx.Shared && e.Kind == trace.Store && deps&d.indexDep == 0
	switch {
	case e.Space == ptx.Local, repeatsHarmlessly:
		return nothing
	case e.Kind == trace.Load && isClamped(v.base.Rewrite(e.Operands[0]), d):
		return nothing
	case e.Kind == trace.Load && e.Space == ptx.Shared && v.isPeriodic(v.base.Rewrite(e.Operands[0]), d):
		return nothing
	case !isWrite && e.Kind != trace.Load:
		return nothing
	}

	// Any grid has a warp, so such a literal asks nothing of it, and serves better than a run-time size.
	g := v.guardOf(v.base.Rewrite(e.When), d)
	if v.repeatsElements(e, g, d) {
		g.literal = 0
	}
	prefersLiteral := g.slope == 0 || g.literal <= devices.WarpSize || d.scope == threadsOfBlock && isWrite
	switch {
	case g.literal > 0 && prefersLiteral:
		return need{extent: behavior.AnyExtent, least: g.literal}
	case g.slope > 0 && !isWrite:
		return nothing
	case g.slope > 0:
		why := describe(e) + " is in no grid-stride loop on " + d.name()
		return need{extent: behavior.CoveringExtent, why: why, slope: g.slope}
	case v.isStrided(i, d):
		return nothing
	}
	return need{why: describe(e) + " has no bounds check on " + d.name()}
}

// repeatsElements reports whether the threads that a literal check lets through may write elements a second time.
// In shared memory that only fills an entry twice.
func (v *view) repeatsElements(e *trace.Event, g guard, d *dimension) bool {
	return e.Kind != trace.Load && e.Space != ptx.Shared && g.literal > devices.WarpSize && v.takesLiteralSteps(d)
}

// require adds one need to the proof.
func (j *judge) require(d *dimension, n need, e *trace.Event) {
	if n.least == 1 {
		n.least = 0 // Every launch has that.
	}
	if d.axis == allAxes {
		j.proof.MinThreads = max(j.proof.MinThreads, n.least)
		return
	}
	axis := &j.proof.Axes[d.axis]
	if d.scope == threadsOfBlock {
		axis.MinBlock = max(axis.MinBlock, n.least)
		return
	}
	axis.MinExtent = max(axis.MinExtent, n.least)
	if n.extent < axis.Extent {
		axis.Extent = n.extent
		j.limits[d.axis] = &trace.Obstacle{What: n.why, Position: e.Position}
	}
	if n.slope > 0 && (!j.hasSlope[d.axis] || n.slope < axis.ElementsPerThread) {
		axis.ElementsPerThread = n.slope
		j.hasSlope[d.axis] = true
	}
}
