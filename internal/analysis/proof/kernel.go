package proof

import (
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/behavior"
)

var axisNames = [3]string{"x", "y", "z"}

// A kernel is a trace, with the hints that choose which proof to attempt. A wrong hint can only make
// the attempt fail.
type kernel struct {
	*trace.Trace
	// used holds what any event depends on.
	used term.Deps
	// tiles marks the axes on which something from blockIdx is multiplied by something from blockDim.
	tiles [3]bool
	// dividesThreadIdx is true if threadIdx.x is divided or masked, as for the number of a warp.
	dividesThreadIdx bool

	// isRead marks the results of events that something is computed from.
	isRead map[*term.Term]bool

	hasSharedAtomics bool
	// perBlock holds what the kernel reads of shared memory that atomics have written, and flushes the
	// atomics that add it to global memory.
	perBlock []*term.Term
	flushes  []*trace.Event
}

func newKernel(t *trace.Trace) *kernel {
	k := &kernel{Trace: t, isRead: map[*term.Term]bool{}}
	for _, e := range t.Events {
		for _, x := range e.Terms() {
			k.used |= x.Deps
			k.noteRead(x)
		}
	}
	for _, x := range t.Table.All() {
		k.noteRead(x.Args...)
		if x.Op == term.Floor || x.Op == term.Mask {
			k.dividesThreadIdx = k.dividesThreadIdx || x.Deps&trace.ThreadIdx.Deps(0) != 0
		}
		if x.Op == term.Product || x.Op == term.Apply && x.Name == trace.Mul24 {
			k.noteProduct(x.Args)
		}
	}
	k.liftSums()
	return k
}

func (k *kernel) noteRead(terms ...*term.Term) {
	for _, x := range terms {
		if x.IsRead() {
			k.isRead[x] = true
		}
	}
}

func (k *kernel) noteProduct(factors []*term.Term) {
	for axis := range k.tiles {
		hasIndex, hasSize := false, false
		for _, factor := range factors {
			// The counter of a block-strided loop depends on both blockDim and threadIdx, and is no size.
			if factor.Deps&trace.ThreadIdx.Deps(axis) == 0 {
				hasIndex = hasIndex || factor.Deps&trace.BlockIdx.Deps(axis) != 0
				hasSize = hasSize || factor.Deps&trace.BlockDim.Deps(axis) != 0
			}
		}
		k.tiles[axis] = k.tiles[axis] || hasIndex && hasSize
	}
}

// reads reports whether any event depends on one of the special registers, on one axis.
func (k *kernel) reads(axis int, specials ...trace.Special) bool {
	for _, s := range specials {
		if k.used&s.Deps(axis) != 0 {
			return true
		}
	}
	return false
}

// launches is the family of launches that one attempt is about.
type launches struct {
	// rank counts their axes. On the others, the block and the grid are 1.
	rank    int
	layouts [3]behavior.Layout
	// wholeWarps is true if blockDim.x is a multiple of 32 in all of them.
	wholeWarps bool
}

func (k *kernel) launches(rank int, wholeWarps bool) launches {
	family := launches{rank: rank, wholeWarps: wholeWarps}
	for axis := range rank {
		switch {
		case k.tiles[axis] && k.reads(axis, trace.ThreadIdx, trace.BlockDim):
			family.layouts[axis] = behavior.GlobalIndex
		case k.reads(axis, trace.ThreadIdx, trace.BlockDim):
			family.layouts[axis] = behavior.BlockStrided
		}
	}
	return family
}
