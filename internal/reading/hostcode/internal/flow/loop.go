package flow

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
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
	// entered is the state that came back although the block had not been reached, or nil.
	entered *state
}

// enterLoop returns the state at the start of any iteration. What changes is either its first value, or unknown.
func (r *run) enterLoop(l *loop) *state {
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
			s.registers[register] = j.of([]Value{s.registers[register], {}})
		}
	}
	if len(l.places) > 0 {
		s.slots = slices.Clone(s.slots)
	}
	for _, place := range l.places {
		first, end := s.overlapping(place)
		for i := first; i < end; i++ {
			s.slots[i].value = j.of([]Value{s.slots[i].value, partly(0, ^lowBytes(s.slots[i].size))})
		}
	}
	for _, place := range l.escaped {
		s.escaped, _ = withSpan(s.escaped, place)
	}
	s.callersIntact = s.callersIntact && !l.writesCallers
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
	// An address in the frame is lost unless the value at the start allows for it.
	check := func(start, end Value) (differs bool) {
		if end.InFrame() {
			offset := end.lowestOffset()
			if !start.InFrame() || offset < start.lowestOffset() {
				r.lose(end)
			}
		}
		return start != end
	}
	for register, start := range l.start.registers {
		if check(start, r.seenFrom(l.start, back, register)) && !l.registers[register] {
			l.registers[register] = true
			changed = changed || start != Value{}
		}
	}
	for _, s := range l.start.slots {
		if check(s.value, back.read(r.expressions, s.offset, s.size)) {
			changed = grow(&l.places, span{s.offset, s.end()}) || changed
		}
	}
	for _, s := range back.slots {
		if s.value.InFrame() && s.offset >= vectorSpan(lift.EndOfRegisters).start {
			check(l.start.read(r.expressions, s.offset, s.size), s.value)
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

func grow(spans *[]span, s span) (changed bool) {
	*spans, changed = withSpan(*spans, s)
	return changed
}
