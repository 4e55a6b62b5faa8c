// Package term is the algebra of the proof: what a register holds, as an expression over the
// launch's special registers, the kernel's parameters and the results of its loads.
//
// A [Table] makes each term once, and in a normal form, so equal terms are the same pointer. Integer
// arithmetic becomes polynomials, in which parts can cancel. Conditions become decision diagrams, in
// which the two arms of a branch add up to the condition before it. Every other operation stays an
// uninterpreted function of its operands, which loses nothing about what it depends on.
//
// Polynomials have no width. That is right as long as index arithmetic does not wrap around, which
// is one of the proof's stated assumptions. Rules that rest on it apply only to [small] terms, so
// that a hash of an index, which wraps on purpose, is left alone.
package term

import (
	"encoding/binary"
	"errors"
)

// An Op is the kind of a term.
type Op uint8

// The kinds of term.
const (
	Constant Op = iota // Value.
	Atom               // An unknown, such as a special register.
	Sum                // Value, plus each of Args times its coefficient.
	Product            // Args, none of which is a Constant, a Sum or a Product.
	Apply              // The function Name of Args. Value tells apart results that differ for equal Args.
	Floor              // Args[0] divided by Value, rounded down.
	Divide             // Args[0] divided by Args[1]. Name is "s" or "u".
	Mask               // Args[0] & Value.
	Sign               // -1 if Args[0] is negative, and otherwise 0.
	Select             // Args[1] where the condition Args[0] holds, and otherwise Args[2].

	// Counter is the number of a loop's iteration, from 0, and after the loop that of its last.
	// Args[0] is the condition on which the loop goes on.
	Counter
	// Carried is a register's value at the start of an iteration. Args are its first value, its value at
	// the end of an iteration, and the loop's Counter.
	Carried

	Less         // The test Args[0] < Args[1], signed.
	LessUnsigned // The same, unsigned.
	Equal        // The test Args[0] == Args[1].

	Truth  // The condition that always holds if Value is 1, and never if it is 0.
	Choice // The condition Args[1] where the test Args[0] passes, and otherwise Args[2].
)

// Deps is a set of things that a term depends on. The table's user gives the bits their meaning.
type Deps uint64

// A Term is an expression. It must not be changed, except through [Table.Close].
type Term struct {
	Op           Op
	Name         string
	Value        int64
	Args         []*Term
	Coefficients []int64

	// Deps holds what its atoms depend on.
	Deps Deps
	// Time is when its newest part was read from memory or entered a loop, by the table's clock. It is 0
	// for a term that is the same throughout a thread's life.
	Time int
	// ClosedForm is what a Carried value equals, in terms of its loop's Counter, or nil if that is not known.
	ClosedForm *Term

	id          int
	nonNegative bool
	// hides holds the bits that do not pass from Args to Deps.
	hides Deps
}

// ErrTooLarge is what a table panics with when it is full.
var ErrTooLarge = errors.New("too many terms")

// capacity bounds a table's terms and remembered operations, and so its memory, to about 100 MB.
const capacity = 400_000

// mostSteps bounds the rewriting in a table, and so its time, to a few seconds.
const mostSteps = 4_000_000

// cheapSteps is how many looks at a term cost as much as rewriting one.
const cheapSteps = 16

// A Table holds the terms of one kernel.
type Table struct {
	True, False *Term

	terms     []*Term
	byKey     map[string]*Term
	key       []byte
	constants map[int64]*Term
	choices   map[[3]*Term]*Term
	// products holds the atom that stands for each product of two atoms that has a name.
	products map[[2]*Term]*Term
	clock    int
	steps    int
}

// NewTable returns an empty table.
func NewTable() *Table {
	t := &Table{
		byKey:     map[string]*Term{},
		constants: map[int64]*Term{},
		choices:   map[[3]*Term]*Term{},
		products:  map[[2]*Term]*Term{},
	}
	t.False = t.add(Term{Op: Truth})
	t.True = t.add(Term{Op: Truth, Value: 1})
	return t
}

// All returns every term so far, oldest first.
func (t *Table) All() []*Term { return t.terms }

// Tick advances the clock, and returns the new time.
func (t *Table) Tick() int {
	t.clock++
	return t.clock
}

func (t *Table) checkCapacity() {
	if len(t.terms)+len(t.choices) > capacity {
		panic(ErrTooLarge)
	}
}

// Spend counts steps of work that may make no new term.
func (t *Table) Spend(steps int) {
	t.steps += steps
	if t.steps > mostSteps {
		panic(ErrTooLarge)
	}
}

// add makes a term that is distinct from every other.
func (t *Table) add(x Term) *Term {
	t.checkCapacity()
	x.id = len(t.terms)
	for _, arg := range x.Args {
		x.Deps |= arg.Deps &^ x.hides
		x.Time = max(x.Time, arg.Time)
	}
	t.terms = append(t.terms, &x)
	return &x
}

// intern returns the table's one copy of a term. It keeps x's slices.
func (t *Table) intern(x Term) *Term {
	key := t.key[:0]
	key = append(key, byte(x.Op))
	key = binary.AppendVarint(key, x.Value)
	key = binary.AppendUvarint(key, uint64(len(x.Args)))
	for _, arg := range x.Args {
		key = binary.AppendUvarint(key, uint64(arg.id))
	}
	for _, c := range x.Coefficients {
		key = binary.AppendVarint(key, c)
	}
	key = append(key, x.Name...)
	t.key = key
	if known := t.byKey[string(t.key)]; known != nil {
		return known
	}
	made := t.add(x)
	t.byKey[string(t.key)] = made
	return made
}

// Constant returns an integer, or the bits of a float.
func (t *Table) Constant(n int64) *Term {
	if t.constants[n] == nil {
		t.constants[n] = t.add(Term{Op: Constant, Value: n, nonNegative: n >= 0})
	}
	return t.constants[n]
}

// Atom returns a new unknown.
func (t *Table) Atom(name string, deps Deps) *Term {
	return t.add(Term{Op: Atom, Name: name, Deps: deps})
}

// Index returns a new unknown that is never negative.
func (t *Table) Index(name string, deps Deps) *Term {
	return t.add(Term{Op: Atom, Name: name, Deps: deps, nonNegative: true})
}

// Apply returns an uninterpreted function of args. A name that is not from the PTX has a space in it, so that no
// opcode or symbol passes for it.
func (t *Table) Apply(name string, args ...*Term) *Term {
	return t.intern(Term{Op: Apply, Name: name, Args: args})
}

// Read returns the result of an operation, such as a load, that may give another each time it runs.
// time tells it from the others. hides holds what args depend on and the result does not.
func (t *Table) Read(name string, time int, hides Deps, args ...*Term) *Term {
	return t.intern(Term{Op: Apply, Name: name, Value: int64(time), Time: time, hides: hides, Args: args})
}

// IsRead reports whether a term comes from [Table.Read].
func (x *Term) IsRead() bool { return x.Op == Apply && x.Value != 0 }

// Open returns a new Counter or Carried, whose Args are not known until its loop has been followed.
func (t *Table) Open(op Op, time int) *Term {
	return t.add(Term{Op: op, Time: time, nonNegative: op == Counter})
}

// Close gives an open term its Args. The Deps of the terms around it are right only after [Table.Settle].
func (t *Table) Close(open *Term, args ...*Term) { open.Args = args }

// Settle passes dependences around the cycles that loops form, in first and all newer terms.
func (t *Table) Settle(first *Term) {
	for changed := true; changed; {
		changed = false
		t.Spend((len(t.terms) - first.id) / cheapSteps)
		for _, x := range t.terms[first.id:] {
			deps := x.Deps
			for _, arg := range x.Args {
				deps |= arg.Deps &^ x.hides
			}
			changed = changed || deps != x.Deps
			x.Deps = deps
		}
	}
}

// Find returns the parts of x, x included, that match. It looks neither into a match nor into a loop's values.
func Find(x *Term, matches func(*Term) bool) []*Term {
	var found []*Term
	seen := map[*Term]bool{}
	var visit func(*Term)
	visit = func(x *Term) {
		if seen[x] {
			return
		}
		seen[x] = true
		if matches(x) {
			found = append(found, x)
		} else if x.Op != Counter && x.Op != Carried {
			for _, arg := range x.Args {
				visit(arg)
			}
		}
	}
	visit(x)
	return found
}
