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

// isStrided reports whether an event happens once for each element of a strided loop over a dimension.
func (v *view) isStrided(event int, d *dimension) bool {
	if v.strided[d] == nil {
		v.strided[d] = v.findStrided(d)
	}
	return v.strided[d][event]
}

func (v *view) findStrided(d *dimension) []bool {
	strided := make([]bool, len(v.Events))
	var loops []stridedLoop
	for _, loop := range v.Loops {
		s := v.newStride(loop, d)
		if s == nil {
			continue
		}
		first, verified := loop.First, s.verifyLoop(0, nil, false)
		if !verified && s.copies > 1 {
			first, verified = s.verifyWithRemainder(strided)
		}
		if verified {
			loops = append(loops, stridedLoop{stride: s, first: first, end: loop.End})
			for i := first; i < loop.End; i++ {
				strided[i] = true
			}
		}
	}
	if v.keepsStateInLocalMemory(loops) || v.reachesOtherElements(loops, d) {
		clear(strided)
	}
	return strided
}

// keepsStateInLocalMemory reports whether local memory may carry something into or out of a strided loop. It
// does not if it is used in one loop only, as the scratch space of sinf is: the body cannot tell a thread's
// first element from its others, so it reads only what it has written for this one.
func (v *view) keepsStateInLocalMemory(loops []stridedLoop) bool {
	isLocal := func(e *trace.Event) bool { return e.Space == ptx.Local || e.MayBeLocal }
	for _, l := range loops {
		inside := slices.ContainsFunc(v.Events[l.first:l.end], isLocal)
		outside := slices.ContainsFunc(v.Events[:l.first], isLocal) || slices.ContainsFunc(v.Events[l.end:], isLocal)
		if inside && outside {
			return true
		}
	}
	return false
}

// reachesOtherElements reports whether strided loops access a buffer that they write at a literal distance
// from the element, as in a[i] += a[i - 256]. Both are one thread's only for some strides.
func (v *view) reachesOtherElements(loops []stridedLoop, d *dimension) bool {
	type span struct {
		least, most   int64
		reads, writes bool
	}
	byPlace := map[*term.Term]*span{}
	for _, l := range loops {
		for e, address := range l.body.addresses {
			if e.Kind == trace.Atomic {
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
			if elementSize := slopeOf(place, d); s.reads && s.writes && float64(s.most-s.least) >= max(elementSize, 1) &&
				isMultipleOfIndex(place, d) {
				return true
			}
		}
	}
	return false
}

// isMultipleOfIndex reports whether an address has the index in it times a literal.
func isMultipleOfIndex(address *term.Term, d *dimension) bool {
	for _, part := range address.Monomials() {
		if part == d.index {
			return true
		}
	}
	return false
}
