package proof

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A stridedLoop is a verified stride, with the events that it accounts for.
type stridedLoop struct {
	*stride
	first, end int
}

// stridedLoopOf returns the loop over a dimension that has an event once for each element, or nil.
func (v *view) stridedLoopOf(event int, d *dimension) *stridedLoop {
	if v.strided[d] == nil {
		v.strided[d] = v.findStrided(d)
	}
	return v.strided[d][event]
}

func (v *view) isStrided(event int, d *dimension) bool { return v.stridedLoopOf(event, d) != nil }

func (v *view) findStrided(d *dimension) []*stridedLoop {
	loopOf := make([]*stridedLoop, len(v.Events))
	var loops []*stridedLoop
	for _, loop := range v.Loops {
		s := v.newStride(loop, d)
		// Every thread must run the loop equally often, for its elements to be treated alike.
		if s == nil || v.depsOfLoops(loop.Parent)&(d.indexDep|d.totalDep) != 0 {
			continue
		}
		first, verified := loop.First, s.verifyLoop(0, nil, false)
		if !verified && s.copies > 1 {
			first, verified = s.verifyWithRemainder(loopOf)
		}
		if verified && !s.foldsElements() {
			l := &stridedLoop{stride: s, first: first, end: loop.End}
			loops = append(loops, l)
			for i := first; i < loop.End; i++ {
				loopOf[i] = l
			}
		}
	}
	if v.keepsStateInLocalMemory(loops) || v.reachesOtherElements(loops, d) {
		clear(loopOf)
	}
	return loopOf
}

// foldsElements reports whether the body stores to a place that several elements share, as a[i % 32] = x does.
// Which of them stays depends on the stride.
func (s *stride) foldsElements() bool {
	for e, address := range s.body.addresses {
		if e.Kind == trace.Store && address.Deps&s.d.indexDep != 0 && s.isPeriodic(address, s.d) {
			return true
		}
	}
	return false
}

// keepsStateInLocalMemory reports whether local memory may carry something into or out of a strided loop. It
// does not if only one loop uses it, and that loop runs once, as with the scratch space of sinf. The body cannot
// tell a thread's first element from its others, so it reads only what it has written for this one.
func (v *view) keepsStateInLocalMemory(loops []*stridedLoop) bool {
	isLocal := func(e *trace.Event) bool { return e.Space == ptx.Local || e.MayBeLocal }
	for _, l := range loops {
		inside := slices.ContainsFunc(v.Events[l.first:l.end], isLocal)
		outside := slices.ContainsFunc(v.Events[:l.first], isLocal) || slices.ContainsFunc(v.Events[l.end:], isLocal)
		if inside && (outside || l.loop.Parent != nil) {
			return true
		}
	}
	return false
}

// reachesOtherElements reports whether strided loops access a buffer that they write at a literal distance
// from the element, as in a[i] += a[i - 256]. Both are one thread's only for some strides.
func (v *view) reachesOtherElements(loops []*stridedLoop, d *dimension) bool {
	type span struct {
		least, most   int64
		reads, writes bool
	}
	byPlace := map[*term.Term]*span{}
	for _, l := range loops {
		for e, address := range l.body.addresses {
			if e.Kind == trace.Atomic || e.Space != ptx.Global {
				continue
			}
			offset := address.Offset()
			place := v.Table.Plus(address, -offset)
			if byPlace[place] == nil {
				byPlace[place] = &span{least: offset, most: offset}
			}
			s := byPlace[place]
			s.least, s.most = min(s.least, offset), max(s.most, offset)
			s.reads = s.reads || e.Kind == trace.Load
			s.writes = s.writes || e.Kind == trace.Store
			size := literalMultiple(place, d)
			if s.reads && s.writes && size != 0 && s.most-s.least >= max(size, -size) {
				return true
			}
		}
	}
	return false
}
