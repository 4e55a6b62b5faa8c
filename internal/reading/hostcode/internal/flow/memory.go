package flow

import (
	"slices"
	"sort"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// A slot is some bytes of the frame, and what they hold.
type slot struct {
	offset int64
	size   uint8
	value  Value
}

func (s *slot) end() int64 { return s.offset + int64(s.size) }

// A span is the offsets in the frame from start up to, but without, end.
type span struct{ start, end int64 }

// A memory is what is known of memory at one moment.
type memory struct {
	// slots is sorted, and they do not overlap. What none of them covers is unknown.
	slots []slot
	// callersIntact is true while nothing can have written to the frames of the function's callers.
	callersIntact bool
}

// overlapping returns the range of the slots that have bytes in a span.
func (m *memory) overlapping(s span) (first, end int) {
	first = sort.Search(len(m.slots), func(i int) bool { return m.slots[i].end() > s.start })
	for end = first; end < len(m.slots) && m.slots[end].offset < s.end; {
		end++
	}
	return first, end
}

// read returns some bytes of the frame. They may be made up of several slots, or of a part of one.
func (m *memory) read(x expressions, offset int64, size uint8) Value {
	first, end := m.overlapping(span{offset, offset + int64(size)})
	if end == first+1 && m.slots[first].offset == offset && m.slots[first].size == size {
		return m.slots[first].value
	}
	whole := Constant(0)
	uncovered := lowBytes(size)
	for _, s := range m.slots[first:end] {
		from, to := max(s.offset, offset), min(s.end(), offset+int64(size))
		place := Constant(8 * uint64(from-offset))
		whole = x.compute(lift.Or, whole, x.compute(lift.ShiftLeft, s.part(x, from, to).value, place, 8), 8)
		uncovered &^= lowBytes(uint8(to-from)) << place.bits
	}
	return x.compute(lift.Or, whole, partly(0, ^uncovered), 8)
}

// part returns some of a slot's bytes.
func (s *slot) part(x expressions, from, to int64) slot {
	part := slot{offset: from, size: uint8(to - from)}
	if s.value.InFrame() {
		part.value = partly(0, ^lowBytes(part.size))
		return part
	}
	shifted := x.compute(lift.ShiftRight, s.value, Constant(8*uint64(from-s.offset)), 8)
	part.value = x.low(shifted, part.size)
	return part
}

// replace forgets a span, and puts the given slots in it. The slots must be the state's own.
func (m *memory) replace(x expressions, s span, with ...slot) {
	first, end := m.overlapping(s)
	var room [3]slot
	kept := room[:0]
	if first < end && m.slots[first].offset < s.start {
		kept = append(kept, m.slots[first].part(x, m.slots[first].offset, s.start))
	}
	kept = append(kept, with...)
	if first < end && m.slots[end-1].end() > s.end {
		kept = append(kept, m.slots[end-1].part(x, s.end, m.slots[end-1].end()))
	}
	m.slots = slices.Replace(m.slots, first, end, kept...)
}

// withSpan returns sorted spans that also cover s, and whether that took a change. It leaves its argument alone.
func withSpan(spans []span, s span) (all []span, changed bool) {
	first := sort.Search(len(spans), func(i int) bool { return spans[i].end >= s.start })
	if first < len(spans) && spans[first].start <= s.start && spans[first].end >= s.end {
		return spans, false
	}
	end := first
	for ; end < len(spans) && spans[end].start <= s.end; end++ {
		s = span{min(s.start, spans[end].start), max(s.end, spans[end].end)}
	}
	return slices.Concat(spans[:first], []span{s}, spans[end:]), true
}
