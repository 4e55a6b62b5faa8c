// Package flow follows values through the machine code of one function, and tells what its calls are given.
//
// It works in two steps. [Analyzer.Calls] goes forwards through the function once, and keeps for each
// register and stack slot a [Value]: known bits, an address in the frame, or an expression over what is
// not settled yet, which is the function's arguments and the paths taken to each join. [Analyzer.Explore]
// then evaluates the few values that matter for each way to settle those, climbing into callers as needed.
// A join is settled once for all values, so two that are chosen together stay together.
//
// Whatever cannot be followed is unknown. Stack memory whose address has been handed out is forgotten at
// every call and at every store through an unknown pointer. Machine code does not show where an object
// ends, so that goes from the address up to the top of the frame, unless a [Model] knows the callee.
package flow

import "github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"

// A Value is what is known of 64 bits. The zero Value is unknown.
type Value struct {
	// Without a node, known marks the bits that are known, and bits holds them. With the node frame, bits is
	// the offset from the stack pointer at the function's entry.
	bits, known uint64
	node        *node
}

// Constant returns a known value.
func Constant(n uint64) Value { return Value{bits: n, known: ^uint64(0)} }

// Number returns the value, if all of it is known.
func (v Value) Number() (n uint64, isKnown bool) {
	return v.bits, v.node == nil && v.known == ^uint64(0)
}

// Half returns the lower or the upper 32 bits, for a half of 0 or 1, if they are known.
func (v Value) Half(half int) (n uint32, isKnown bool) {
	return uint32(v.bits >> (32 * half)), v.node == nil && uint32(v.known>>(32*half)) == ^uint32(0)
}

// InFrame reports whether the value may be an address in the function's stack frame.
func (v Value) InFrame() bool { return v.node != nil && v.node.inFrame }

// LoadedFrom returns the address of the variable that the value was read from, if it was read from one.
func (v Value) LoadedFrom() (address uint64, ok bool) {
	if v.node == nil || v.node.form != loaded {
		return 0, false
	}
	return v.node.a.Number()
}

func atFrame(offset int64) Value { return Value{bits: uint64(offset), node: frame} }

// lowestOffset returns the least offset that an address in the frame may have.
func (v Value) lowestOffset() int64 {
	if v.node == frame {
		return int64(v.bits)
	}
	return v.node.lowest
}

type form uint8

const (
	inFrame       form = iota // The one node of all addresses in the frame.
	entryRegister             // The argument in the register with the number a.
	entrySlot                 // The eight bytes at the offset a from the stack pointer at entry.
	result                    // What a call of the function at a has returned.
	loaded                    // The size bytes at the address a.
	computed                  // kind applied to a and b.
	tested                    // 1 if the low size bytes of a and b meet the condition, and otherwise 0.
	selected                  // a if c is not 0, and otherwise b.
	joined                    // One of inputs, by the path that was taken to join.
)

// An expression is the part of a node by which equal ones are recognised.
type expression struct {
	form      form
	kind      lift.Kind
	condition lift.Condition
	size      uint8
	a, b, c   Value
}

type node struct {
	expression
	// inFrame is true if it may be an address in the frame, from the offset lowest on.
	inFrame bool
	lowest  int64
	// marks holds those of the values that it is computed from, or may be.
	marks Marks

	join   *join
	inputs []Value
	// memory is what a load saw.
	memory memory
}

var frame = &node{inFrame: true}

// A join is a place where paths meet.
type join struct {
	// guards holds what is known on each path.
	guards []*guard
}

// A guard is the outcome of a branch, in a list of those on the way to a place.
type guard struct {
	// test is a tested node.
	test   *node
	passes bool
	before *guard
	depth  int
}

func (g *guard) length() int {
	if g == nil {
		return 0
	}
	return g.depth
}

// commonGuards returns the part of two lists that both have.
func commonGuards(a, b *guard) *guard {
	for a != b {
		if a.length() > b.length() {
			a = a.before
		} else {
			b = b.before
		}
	}
	return a
}

// Marks is a set of labels that a [Model] puts on unknown values. It gives the bits their meaning.
type Marks uint8

func marksOf(values ...Value) (marks Marks) {
	for _, v := range values {
		if v.node != nil {
			marks |= v.node.marks
		}
	}
	return marks
}

// mayBeAnyOf makes a node an address in the frame if one of the values is.
func (n *node) mayBeAnyOf(values ...Value) {
	for _, v := range values {
		if !v.InFrame() {
			continue
		}
		if offset := v.lowestOffset(); !n.inFrame || offset < n.lowest {
			n.lowest = offset
		}
		n.inFrame = true
	}
}
