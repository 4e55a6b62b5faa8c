package flow

import (
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// Notes is how many values a [Model] can carry along the paths, as if in registers that no call changes.
const Notes = 3

// A state's registers are the processor's general ones and its temporaries, and then these.
const (
	comparedA = int(lift.FirstVector) + iota
	comparedB
	comparedSize
	firstNote
	registerCount = firstNote + Notes
)

// Vector registers are seldom of interest, so they are kept as slots, far below any real frame.
const vectorArea = -1 << 50

// bottomOfFrame is below every real offset, and above the vector registers.
const bottomOfFrame = -1 << 49

func vectorSpan(r lift.Register) span {
	start := vectorArea + 8*int64(r)
	return span{start, start + 8}
}

// A state is what is known at one place on the way through a function.
type state struct {
	registers [registerCount]Value
	memory
	// ownsSlots is false while another state or a load may refer to the same slots.
	ownsSlots bool
	// escaped holds the parts of the frame whose address others may have.
	escaped []span
	guards  *guard
	// epoch changes whenever memory outside the frame may. Within one, two loads of an address give the same.
	epoch uint64
	// Since the last call, lowestWrite is the least offset in the frame that has been written, and newPointers
	// holds the places that have been given an address in the frame.
	lowestWrite int64
	newPointers []span
	// foreign is true on paths that start in code that no jump leads to, such as a catch handler. Where
	// their frame lies is not known.
	foreign bool
}

func (s *state) clone() *state {
	s.ownsSlots = false
	return new(*s)
}

// snapshot returns the memory as it is, for good.
func (s *state) snapshot() memory {
	s.ownsSlots = false
	return s.memory
}

func (r *run) get(register lift.Register) Value {
	switch {
	case register == lift.None:
		return Value{}
	case register < lift.FirstVector:
		return r.state.registers[register]
	}
	return r.state.read(r.expressions, vectorSpan(register).start, 8)
}

func (r *run) set(register lift.Register, v Value) {
	switch {
	case register < lift.FirstVector:
		r.state.registers[register] = v
	case register != lift.None:
		r.write(vectorSpan(register).start, 8, v)
	}
}

// write stores to a known place in the frame.
func (r *run) write(offset int64, size uint8, v Value) {
	place := span{offset, offset + int64(size)}
	if size < 8 {
		v = r.low(r.lose(v), size)
	}
	if v.node == nil && v.known&lowBytes(size) == 0 {
		r.replace(place)
	} else {
		r.replace(place, slot{offset: offset, size: size, value: v})
	}
}

func (r *run) replace(place span, with ...slot) {
	s := r.state
	if first, end := s.overlapping(place); first == end && len(with) == 0 {
		return
	}
	if !s.ownsSlots {
		r.spend(len(s.slots) / 8)
		s.slots = append(make([]slot, 0, len(s.slots)+8), s.slots...)
		s.ownsSlots = true
	}
	s.replace(r.expressions, place, with...)
}

func (r *run) store(address Value, size uint8, v Value) {
	if address.node == frame {
		r.state.lowestWrite = min(r.state.lowestWrite, int64(address.bits))
		r.write(int64(address.bits), size, v)
		if v.InFrame() {
			grow(&r.state.newPointers, span{int64(address.bits), int64(address.bits) + int64(size)})
		}
		return
	}
	r.lose(v)
	r.forget(address, int64(size))
}

func (r *run) load(address Value, size uint8) Value {
	if address.node == frame {
		return r.state.read(r.expressions, int64(address.bits), size)
	}
	if n, isNumber := address.Number(); isNumber {
		if content, isConstant := r.image.Constant(n, int(size)); isConstant {
			return Constant(content)
		}
	} else if address.node == nil {
		return partly(0, ^lowBytes(size))
	}
	e := expression{form: loaded, a: address, b: Constant(r.state.epoch), size: size}
	if address.InFrame() {
		r.losePointersIn(r.upwardsFrom(address.node.lowest))
		e.b = Constant(r.newEpoch())
	}
	v := r.value(e)
	if v.node.memory.slots == nil {
		v.node.memory = r.state.snapshot()
	}
	return v
}
