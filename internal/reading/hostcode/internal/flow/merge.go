package flow

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// merge returns a new state for where paths meet, or nil if none of them is taken.
func (r *run) merge(inputs []*state) *state {
	var room [4]*state
	states := room[:0]
	for _, s := range inputs {
		if s != nil {
			states = append(states, s)
		}
	}
	if len(states) == 0 {
		return nil
	}
	r.spend(8 * len(states))
	if len(states) == 1 {
		return states[0].clone()
	}

	// A path whose frame is known goes first, and tells where the others' is.
	slices.SortStableFunc(states, func(a, b *state) int {
		return cmp.Compare(boolean(a.foreign).bits, boolean(b.foreign).bits)
	})
	merged := states[0].clone()
	j := &join{guards: make([]*guard, len(states))}
	for i, s := range states {
		j.guards[i] = s.guards
		merged.guards = commonGuards(merged.guards, s.guards)
		if s.epoch != merged.epoch {
			merged.epoch = r.newEpoch()
		}
		merged.lowestWrite = min(merged.lowestWrite, s.lowestWrite)
		merged.callersIntact = merged.callersIntact && s.callersIntact
		for _, place := range s.escaped {
			grow(&merged.escaped, place)
		}
		for _, place := range s.newPointers {
			grow(&merged.newPointers, place)
		}
	}
	values := make([]Value, len(states))
	for register, first := range merged.registers {
		if len(states) == 2 && first == states[1].registers[register] && !states[1].foreign {
			continue
		}
		for i, s := range states {
			values[i] = r.seenFrom(merged, s, register)
		}
		merged.registers[register] = j.of(values)
	}
	merged.slots = r.mergeSlots(j, states, values)
	return merged
}

// seenFrom returns a register of another state, in terms of a state's frame.
func (r *run) seenFrom(s, other *state, register int) Value {
	v := other.registers[register]
	if s.foreign || !other.foreign {
		return v
	}
	locatesFrame := lift.Register(register) == r.processor.StackPointer || lift.Register(register) == r.framePointer()
	switch {
	case locatesFrame && s.registers[register].node == frame:
		return s.registers[register]
	case v.InFrame():
		return Value{}
	}
	return v
}

// of returns the value that is one of several by the path taken.
func (j *join) of(values []Value) Value {
	allEqual, anyKnown := true, false
	for _, v := range values {
		allEqual = allEqual && v == values[0]
		anyKnown = anyKnown || v.node != nil || v.known&0xff != 0 || v.bits != 0
	}
	switch {
	case allEqual:
		return values[0]
	case !anyKnown:
		return Value{}
	}
	n := &node{expression: expression{form: joined}, join: j, inputs: slices.Clone(values)}
	n.mayBeAnyOf(values...)
	n.marks = marksOf(values...)
	return Value{node: n}
}

// mergeSlots merges each place that any of the states has a slot for. values is room for one from each state.
func (r *run) mergeSlots(j *join, states []*state, values []Value) []slot {
	first := states[0].slots
	if !slices.ContainsFunc(states[1:], func(s *state) bool { return !slices.Equal(s.slots, first) }) {
		return first
	}
	var merged []slot
	// next holds each state's first slot that ends after the place.
	next := make([]int, len(states))
	for at := int64(vectorArea); ; {
		place, found := nextPlace(states, next, at)
		if !found {
			return merged
		}
		r.spend(len(states))
		size := uint8(place.end - place.start)
		for i, s := range states {
			rest := memory{slots: s.slots[next[i]:min(next[i]+1, len(s.slots))]}
			values[i] = rest.read(r.expressions, place.start, size)
		}
		if v := j.of(values); v.node != nil || v.known&lowBytes(size) != 0 {
			merged = append(merged, slot{offset: place.start, size: size, value: v})
		}
		at = place.end
	}
}

// nextPlace returns the first span from an offset on that some slot covers and none starts or ends within.
func nextPlace(states []*state, next []int, from int64) (place span, found bool) {
	for i, s := range states {
		for next[i] < len(s.slots) && s.slots[next[i]].end() <= from {
			next[i]++
		}
		if next[i] < len(s.slots) && (!found || max(s.slots[next[i]].offset, from) < place.start) {
			place = span{max(s.slots[next[i]].offset, from), s.slots[next[i]].end()}
			found = true
		}
	}
	for i, s := range states {
		if next[i] < len(s.slots) {
			if slot := &s.slots[next[i]]; slot.offset > place.start {
				place.end = min(place.end, slot.offset)
			} else {
				place.end = min(place.end, slot.end())
			}
		}
	}
	return place, found
}
