package flow

import "slices"

// upwardsFrom returns all that an object at an offset may cover: the rest of the frame that it is in.
func (r *run) upwardsFrom(offset int64) span {
	for _, top := range slices.Backward(r.frameTops) {
		if offset < top && (offset > bottomOfFrame || top == 0) {
			return span{offset, top}
		}
	}
	return span{offset, 1 << 50}
}

// lose notes that an address in the frame goes where it cannot be followed, and returns an unknown in its
// place. It returns any other value as it is.
func (r *run) lose(v Value) Value {
	if !v.InFrame() {
		return v
	}
	grow(&r.state.escaped, r.upwardsFrom(v.lowestOffset()))
	return Value{}
}

// losePointersIn loses the addresses that are kept in a part of the frame.
func (r *run) losePointersIn(place span) {
	first, end := r.state.overlapping(place)
	for _, s := range r.state.slots[first:end] {
		r.lose(s.value)
	}
}

// forgetEscaped forgets all that someone else may write.
func (r *run) forgetEscaped() {
	s := r.state
	s.callersIntact = false
	s.epoch = r.newEpoch()
	// What has escaped may hold further addresses.
	for done := []span(nil); !slices.Equal(done, s.escaped); {
		done = s.escaped
		for _, place := range done {
			r.losePointersIn(place)
			r.replace(place)
		}
	}
}

// forget applies a write of unknown content through a pointer. A size of 0 is not known either.
func (r *run) forget(address Value, size int64) {
	if address.isNumber() {
		r.state.epoch = r.newEpoch() // It is a global variable.
		return
	}
	if address.InFrame() {
		offset := address.lowestOffset()
		if address.node == frame && size > 0 {
			r.replace(span{offset, offset + size})
			return
		}
		r.losePointersIn(r.upwardsFrom(offset))
		r.replace(r.upwardsFrom(offset))
	}
	if address.node != frame {
		r.forgetEscaped()
	}
}
