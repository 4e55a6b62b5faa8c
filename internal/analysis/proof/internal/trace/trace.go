// Package trace follows one thread through a kernel with symbols in place of numbers. The result is a
// list of everything that the thread does which could be seen from outside it, each with its condition
// and its operands as terms. Nothing else about a kernel can bear on its results.
//
// Both arms of a branch are followed, callees are followed in place, and a loop's body is followed once,
// for an iteration with an unknown number. The package knows what instructions do, and nothing about
// blocks. At an instruction that it does not know, it stops.
package trace

import (
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A Special is one of the four vectors of special registers that describe a launch.
type Special int

// The vectors.
const (
	ThreadIdx Special = iota
	BlockDim
	BlockIdx
	GridDim
)

// Deps returns the bit of one axis of the vector.
func (s Special) Deps(axis int) term.Deps { return 1 << (3*int(s) + axis) }

// The other things that a trace's terms may depend on.
const (
	// Foreign is a special register that the launch does not settle, such as %smid or %clock.
	Foreign term.Deps = 1 << (12 + iota)
	// SharedAddress and LocalAddress are the addresses of variables in those spaces.
	SharedAddress
	LocalAddress
	// privateData is the bit of Trace.Private.
	privateData
	// FirstFreeDep is the lowest bit that this package leaves to its users.
	FirstFreeDep
)

// The names of some uninterpreted terms.
const (
	PrivateOperand = "private"        // Trace.Private, with the counters of the loops around the event.
	Mul24          = "24-bit product" // A 24-bit product that may not be the whole product.
	FloatLiteral   = "float literal"  // Its operand is the bits of a float64.
	Vector         = "vector of"      // Several values, as a store takes them.
)

// A Trace is what a thread of one kernel does.
type Trace struct {
	Table *term.Table
	// Events are in an order in which a thread may meet them. Those of a loop stand together.
	Events []*Event
	// Loops holds each loop after those inside it.
	Loops []*Loop
	// Divisions holds the quotients of unsigned divisions, by which a compiler counts a loop's iterations.
	Divisions []*term.Term

	// Specials holds the atom of each special register, by vector and axis.
	Specials [4][3]*term.Term
	// Private is in an operand of every result that may differ between threads even where the other operands
	// do not: that of an atomic, of a shuffle, or of a load from local memory.
	Private *term.Term
	// Pointers holds the terms that may be the start of a buffer: parameters of 64 bits, and variables.
	Pointers map[*term.Term]bool
	// Narrow holds terms that have been in a register of 32 bits, and so are no pointers to global memory.
	Narrow map[*term.Term]bool

	// UsesWarps is true if a result depends on which threads share a warp.
	UsesWarps bool
	// NarrowGrid is true if blockIdx or gridDim goes into a multiplication of 24 bits.
	NarrowGrid bool
}

// A Kind is a kind of event.
type Kind uint8

// The kinds of event.
const (
	Load    Kind = iota
	Store        // Also printf and a trap, which are seen from outside as a store is.
	Atomic       // A read, a write or both.
	Barrier      // __syncthreads.
	Warp         // A shuffle, a vote, or another operation of a whole warp.
	Repeat       // The end of a loop's iteration. Its one operand is the condition to go on.
)

// An Event is one thing that a thread does.
type Event struct {
	Kind Kind
	// Name is the instruction's opcode, or the function's name.
	Name string
	// When is the condition on which the thread gets there, in one iteration of each loop around it.
	When *term.Term
	// Operands start with the address, for an access.
	Operands []*term.Term
	// Results holds what the event gives the thread.
	Results []*term.Term
	// Space is where an access goes. It is ptx.Generic only for an event that is no access.
	Space ptx.Space
	// MayBeLocal is true for an access with a generic address that may also be in local memory.
	MayBeLocal bool
	// Type and Bytes are those of an access.
	Type  ptx.Type
	Bytes int64
	// ReadOnly is true for a load of what no thread writes, and Adds for an atomic add.
	ReadOnly, Adds bool

	// Loop is the innermost loop around it, or nil.
	Loop     *Loop
	Time     int
	Position ptx.Position
}

// Terms returns the event's condition and its operands.
func (e *Event) Terms() []*term.Term { return append([]*term.Term{e.When}, e.Operands...) }

// A Loop is a natural loop.
type Loop struct {
	Parent *Loop
	// Entry is the condition on which the first iteration starts, and Repeat that on which the one with the
	// number Counter is followed by another.
	Entry, Repeat, Counter *term.Term
	// First and End delimit the loop's events. The last of them is its Repeat.
	First, End int
	// Time is when the loop starts. Terms that are older do not change in it.
	Time int
}

// Contains reports whether an inner loop is l or lies within it. The nil Loop is the whole kernel.
func (l *Loop) Contains(inner *Loop) bool {
	for inner != nil && inner != l {
		inner = inner.Parent
	}
	return inner == l
}

// An Obstacle is something in a kernel that cannot be followed, or that a proof cannot get past.
type Obstacle struct {
	// What is a clause, such as "it calls a function through a pointer".
	What     string
	Position ptx.Position
}

func (o *Obstacle) Error() string { return o.What }
