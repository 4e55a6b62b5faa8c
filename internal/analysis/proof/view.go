package proof

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/behavior"
)

// A scope says what a dimension counts.
type scope int

const (
	threadsOfGrid  scope = iota // blockIdx * blockDim + threadIdx, up to gridDim * blockDim.
	threadsOfBlock              // threadIdx, up to blockDim.
	blocksOfGrid                // blockIdx, up to gridDim.
)

// allAxes is the axis of the dimension that numbers a block's threads across all of its axes.
const allAxes = -1

// A dimension is an index that runs from 0 up to a total.
type dimension struct {
	scope scope
	axis  int
	// total is a multiple of the atom unit: 32 of them where blocks have whole warps, and otherwise one.
	index, total, unit *term.Term
	// indexDep and totalDep are what a term depends on if it has the index or the total in it.
	indexDep, totalDep term.Deps
}

// shapeDep is what a term depends on if it has a part of the launch in it that no dimension accounts for.
func shapeDep(axis int) term.Deps { return trace.FirstFreeDep << axis }

var anyShape = shapeDep(0) | shapeDep(1) | shapeDep(2)

// A view rewrites a trace's special registers in terms of dimensions. What is left of them besides
// depends on the block's shape.
type view struct {
	*trace.Trace
	dimensions []*dimension
	// values holds what each special register stands for.
	values map[*term.Term]*term.Term
	base   *term.Rewriter
	// strided holds, for each dimension that has been asked about, the strided loop of each event, or nil.
	strided map[*dimension][]*stridedLoop
}

// newView returns a view in which every axis has a block and a grid of 1.
func newView(k *kernel, family launches) *view {
	v := &view{Trace: k.Trace, values: map[*term.Term]*term.Term{}, strided: map[*dimension][]*stridedLoop{}}
	for axis := range 3 {
		v.setThreads(axis, k.Table.Constant(0), k.Table.Constant(1))
		v.setBlocks(axis, k.Table.Constant(0), k.Table.Constant(1))
	}
	// With a block for each row, a block has the same work in every launch, and so the same sums.
	if axis := slices.Index(family.layouts[:], behavior.GlobalIndex); axis >= 0 {
		for _, x := range k.perBlock {
			v.values[x] = v.shape(axis)
		}
	}
	v.base = k.Table.NewRewriter(func(x *term.Term) *term.Term {
		if x.Deps == 0 && x.Time == 0 {
			return x
		}
		return v.values[x]
	})
	return v
}

func (v *view) setThreads(axis int, threadIdx, blockDim *term.Term) {
	v.values[v.Specials[trace.ThreadIdx][axis]] = threadIdx
	v.values[v.Specials[trace.BlockDim][axis]] = blockDim
}

func (v *view) setBlocks(axis int, blockIdx, gridDim *term.Term) {
	v.values[v.Specials[trace.BlockIdx][axis]] = blockIdx
	v.values[v.Specials[trace.GridDim][axis]] = gridDim
}

func (v *view) addDimension(s scope, axis int, multipleOf int64) *dimension {
	d := &dimension{scope: s, axis: axis}
	d.indexDep = shapeDep(3) << (2 * len(v.dimensions))
	d.totalDep = d.indexDep << 1
	d.index = v.Table.Index("index", d.indexDep)
	d.unit = v.Table.Index("total", d.totalDep)
	d.total = v.Table.Scale(multipleOf, d.unit)
	v.dimensions = append(v.dimensions, d)
	return d
}

func (v *view) shape(axis int) *term.Term { return v.Table.Index("shape", shapeDep(axis)) }

// threadsPerUnit returns what the block's size on an axis is known to be a multiple of.
func (family launches) threadsPerUnit(axis int) int64 {
	if axis == 0 && family.wholeWarps {
		return devices.WarpSize
	}
	return 1
}

// gridView sees each axis as its layout says. Events in global memory must make sense in it.
func gridView(k *kernel, family launches) *view {
	v, t := newView(k, family), k.Table
	for axis, layout := range family.layouts[:family.rank] {
		multipleOf := family.threadsPerUnit(axis)
		if layout == behavior.GlobalIndex {
			d := v.addDimension(threadsOfGrid, axis, multipleOf)
			blockIdx, gridDim, blockUnits := v.shape(axis), v.shape(axis), v.shape(axis)
			blockDim := t.Scale(multipleOf, blockUnits)
			t.NameProduct(gridDim, blockUnits, d.unit)
			v.setThreads(axis, t.Sub(d.index, t.Mul(blockIdx, blockDim)), blockDim)
			v.setBlocks(axis, blockIdx, gridDim)
			continue
		}
		blocks := v.addDimension(blocksOfGrid, axis, 1)
		v.setBlocks(axis, blocks.index, blocks.total)
		if layout == behavior.BlockStrided {
			threads := v.addDimension(threadsOfBlock, axis, multipleOf)
			v.setThreads(axis, threads.index, threads.total)
		}
	}
	var indexes []*term.Term
	for _, d := range v.dimensions {
		indexes = append(indexes, d.index)
	}
	v.values[k.Private] = t.Apply("private", indexes...)
	return v
}

// withinBlock returns a view of one block, whose threads are yet to be set. Which block it is matters
// only where blocks are rows.
func withinBlock(k *kernel, family launches) *view {
	v := newView(k, family)
	for axis, layout := range family.layouts[:family.rank] {
		if layout == behavior.GlobalIndex {
			v.setBlocks(axis, v.shape(axis), v.shape(axis))
		} else {
			blocks := v.addDimension(blocksOfGrid, axis, 1)
			v.setBlocks(axis, blocks.index, blocks.total)
		}
	}
	v.values[k.Private] = v.shape(0)
	return v
}

// blockViews returns the ways to see the threads of one block: axis by axis, and if there are several
// axes, also numbered across them. Writes to shared memory must make sense in one of them.
func blockViews(k *kernel, family launches) []*view {
	perAxis := withinBlock(k, family)
	var axes []int
	for axis, layout := range family.layouts {
		if layout != behavior.OneThread {
			d := perAxis.addDimension(threadsOfBlock, axis, family.threadsPerUnit(axis))
			perAxis.setThreads(axis, d.index, d.total)
			axes = append(axes, axis)
		}
	}
	if len(axes) == 1 {
		return []*view{perAxis}
	}
	flat := withinBlock(k, family)
	flat.numberThreads(axes)
	return []*view{perAxis, flat}
}

// numberThreads adds the dimension threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z),
// for two or three axes of which x is the first.
func (v *view) numberThreads(axes []int) {
	t := v.Table
	d := v.addDimension(threadsOfBlock, allAxes, 1)
	sizes := make([]*term.Term, len(axes))
	for i, axis := range axes {
		sizes[i] = v.shape(axis)
	}
	if len(axes) == 2 {
		t.NameProduct(sizes[0], sizes[1], d.unit)
	} else {
		for i, size := range sizes {
			otherTwo := v.shape(axes[i])
			t.NameProduct(sizes[(i+1)%3], sizes[(i+2)%3], otherTwo)
			t.NameProduct(size, otherTwo, d.unit)
		}
	}
	x, pitch := d.index, sizes[0]
	for i, axis := range axes[1:] {
		index := v.shape(axis)
		v.setThreads(axis, index, sizes[i+1])
		x = t.Sub(x, t.Mul(index, pitch))
		pitch = t.Mul(pitch, sizes[i+1])
	}
	v.setThreads(0, x, sizes[0])
}

// depsOfLoops returns what the number of iterations of a loop, and of those around it, depends on.
func (v *view) depsOfLoops(l *trace.Loop) (deps term.Deps) {
	for ; l != nil; l = l.Parent {
		deps |= v.base.Rewrite(l.Repeat).Deps
	}
	return deps
}

// depsOf returns what an event depends on in the view, and how often it happens.
func (v *view) depsOf(e *trace.Event) term.Deps {
	deps := v.depsOfLoops(e.Loop)
	for _, x := range e.Terms() {
		deps |= v.base.Rewrite(x).Deps
	}
	return deps
}

// substitute replaces atoms or counters that depend on a dimension, in a term of the view. It does not
// look into the values of loops, which keep their dependences.
func (v *view) substitute(x *term.Term, d *dimension, values map[*term.Term]*term.Term) *term.Term {
	return v.Table.NewRewriter(func(part *term.Term) *term.Term {
		if values[part] != nil {
			return values[part]
		}
		if part.Deps&(d.indexDep|d.totalDep) == 0 || part.Op == term.Counter || part.Op == term.Carried {
			return part
		}
		return nil
	}).Rewrite(x)
}
