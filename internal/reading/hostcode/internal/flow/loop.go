package flow

import (
	"maps"
	"slices"
)

// A loop records what is known to change on the way back to a block. It only ever grows, so repeating the
// loop until nothing is added comes to an end.
type loop struct {
	// start is the state in which the block was last followed, or nil.
	start *state

	registers [registerCount]bool
	// places holds the parts of the frame that change, and escaped those whose address is handed out.
	places, escaped []span
	writesCallers   bool
	// For the registers and the slots that come back with an address in the frame, these hold the least one.
	registerAddresses map[int]Value
	slotAddresses     map[int64]Value
	// entered is the state that came back although the block had not been reached, or nil.
	entered *state
}

// enterLoop returns the state at the start of any iteration. What changes is either its first value, or unknown.
func (r *run) enterLoop(l *loop, mayWait bool) *state {
	s := r.state
	if s == nil && l.entered != nil {
		s = l.entered.clone()
	}
	l.start = nil
	if s == nil {
		return nil
	}
	j := &join{guards: []*guard{s.guards, s.guards}}
	for register, changes := range l.registers {
		if changes {
			s.registers[register] = j.of([]Value{s.registers[register], l.registerAddresses[register]})
		}
	}
	if len(l.places) > 0 || len(l.slotAddresses) > 0 {
		s.slots = slices.Clone(s.slots)
	}
	for _, place := range l.places {
		first, end := s.overlapping(place)
		for i := first; i < end; i++ {
			s.slots[i].value = j.of([]Value{s.slots[i].value, partly(0, ^lowBytes(s.slots[i].size))})
		}
	}
	for _, offset := range slices.Sorted(maps.Keys(l.slotAddresses)) {
		either := j.of([]Value{s.read(r.expressions, offset, 8), l.slotAddresses[offset]})
		s.replace(r.expressions, span{offset, offset + 8}, slot{offset: offset, size: 8, value: either})
	}
	for _, place := range l.escaped {
		s.escaped, _ = withSpan(s.escaped, place)
	}
	isIntact := s.callersIntact && !l.writesCallers
	s.epoch = r.newEpoch()
	if mayWait {
		r.state = s
		r.forgetEscaped()
	}
	s.callersIntact = isIntact
	l.start = s.clone()
	return s
}

// repeatLoop takes in a state that comes back to a loop's start, and reports whether it adds anything.
func (r *run) repeatLoop(l *loop, back *state) (changed bool) {
	if l.start == nil {
		l.entered = back // The loop has another way in.
		return true
	}
	r.spend(8 + len(l.start.slots)/4)
	r.state = back.clone()
	for register, start := range l.start.registers {
		end := r.seenFrom(l.start, back, register)
		if start != end && !l.registers[register] {
			l.registers[register] = true
			changed = changed || start != Value{}
		}
		changed = allowFor(l.registerAddresses, register, start, end) || changed
	}
	for _, s := range l.start.slots {
		if s.value != back.read(r.expressions, s.offset, s.size) {
			changed = grow(&l.places, span{s.offset, s.end()}) || changed
		}
	}
	for _, s := range back.slots {
		if s.value.InFrame() && !back.foreign {
			start := l.start.read(r.expressions, s.offset, s.size)
			changed = allowFor(l.slotAddresses, s.offset, start, s.value) || changed
		}
	}
	for _, place := range r.state.escaped {
		if _, isNew := withSpan(l.start.escaped, place); isNew {
			changed = grow(&l.escaped, place) || changed
		}
	}
	if l.start.callersIntact && !back.callersIntact {
		l.writesCallers = true
		changed = true
	}
	return changed
}

// allowFor notes an address in the frame that comes back to a loop's start, unless the value there allows for
// it. It reports whether it did.
func allowFor[Key comparable](addresses map[Key]Value, key Key, start, end Value) (changed bool) {
	if !end.InFrame() || start.InFrame() && start.lowestOffset() <= end.lowestOffset() {
		return false
	}
	lowest := end.lowestOffset()
	if before, isNoted := addresses[key]; isNoted {
		if before.lowestOffset() == bottomOfFrame {
			return false
		}
		lowest = bottomOfFrame // It goes down with each iteration.
	}
	addresses[key] = Value{node: &node{expression: expression{form: result}, inFrame: true, lowest: lowest}}
	return true
}

func grow(spans *[]span, s span) (changed bool) {
	*spans, changed = withSpan(*spans, s)
	return changed
}
