package flow

import (
	"errors"
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// Limits on the work for one function. They bound the time that damaged code can take.
const (
	largestFunction = 2 << 20
	mostSteps       = 4_000_000
	mostRestarts    = 16
	// mostCached bounds the steps whose results are remembered for other functions.
	mostCached = 500_000
)

// An Effort bounds the work that is worth doing for each function and call of a file.
type Effort struct {
	// InlineSteps is the steps of a function after which only the smallest callees are followed in place.
	InlineSteps int
	// Evaluations bounds the values that are computed in exploring one call, over all its ways.
	Evaluations int
	// Callers bounds the functions that arguments are followed into, and Depth how far up that goes.
	Callers, Depth int
}

// errTooLarge is the error for a function that is beyond the limits.
var errTooLarge = errors.New("the function is too large to follow")

// A Model knows some of the functions that are called.
type Model interface {
	// Knows reports whether Apply may handle calls of a function. No function that calls one is followed in place.
	Knows(callee uint64) bool
	// Apply makes the changes that a call makes, and reports whether it did. Otherwise the callee is followed in
	// place if it is small, and else taken to write all that it can reach.
	Apply(call *Call, m Machine) bool
	// NeverReturns reports whether a function is known not to return.
	NeverReturns(callee uint64) bool
}

// An Analyzer follows the functions of one file. It is not safe for concurrent use.
type Analyzer struct {
	image     *image.Image
	processor *lift.Processor
	model     Model
	effort    Effort

	outlines map[*image.Function]*outline
	bodies   map[*image.Function]*body
	calls    map[*image.Function][]*Call
	callers  map[*image.Function]*callers
	cached   int
	// scratch takes the operations of an instruction that is only glanced at.
	scratch []lift.Op
}

// NewAnalyzer returns an analyzer for a file.
func NewAnalyzer(m *image.Image, processor *lift.Processor, model Model, effort Effort) *Analyzer {
	return &Analyzer{
		image:     m,
		processor: processor,
		model:     model,
		effort:    effort,
		outlines:  map[*image.Function]*outline{},
		bodies:    map[*image.Function]*body{},
		calls:     map[*image.Function][]*Call{},
		callers:   map[*image.Function]*callers{},
	}
}

// Calls returns the calls that a function can make, its tail calls included.
func (a *Analyzer) Calls(f *image.Function) ([]*Call, error) {
	if calls, isKnown := a.calls[f]; isKnown {
		return calls, nil
	}
	if f.End-f.Start > largestFunction {
		return nil, errTooLarge
	}
	if a.cached > mostCached {
		clear(a.bodies)
		clear(a.calls)
		clear(a.callers)
		a.cached = 0
	}
	b := a.newBody(f)
	calls, err := a.follow(b, deepestInline)
	if err != nil {
		calls, err = a.follow(b, 0)
	}
	if err == nil {
		a.calls[f] = calls
	}
	return calls, err
}

// follow runs a function from its entry, with callees in place down to the given depth.
func (a *Analyzer) follow(b *body, inlineDepth int) (calls []*Call, err error) {
	defer func() {
		if recovered := recover(); recovered == any(errTooLarge) { //nolint:errorlint // It is this very value.
			err = errTooLarge
		} else if recovered != nil {
			panic(recovered)
		}
	}()
	x := make(expressions, len(b.instructions)/4)
	r := &run{Analyzer: a, expressions: x, inlineDepth: inlineDepth, frameTops: []int64{0}}
	calls = r.walk(b, r.entryState()).calls()
	a.cached += r.steps
	return calls, nil
}

// An outline is what can be told of a function without following it.
type outline struct {
	// callees holds the functions that it calls, in the order of the text, and jumps its jumps out of itself.
	callees, jumps []uint64
	// mayReturn is true if it has a return or an indirect jump.
	mayReturn bool
}

func (a *Analyzer) outline(f *image.Function) *outline {
	if o := a.outlines[f]; o != nil {
		return o
	}
	o := &outline{mayReturn: f.End-f.Start > largestFunction}
	a.outlines[f] = o
	if o.mayReturn {
		return o
	}
	code := a.image.Code(f)
	for at := 0; at < len(code); {
		var length int
		a.scratch, length = a.processor.Lift(a.scratch[:0], code[at:], f.Start+uint64(at))
		at += length
		if len(a.scratch) == 0 {
			continue
		}
		op := a.scratch[len(a.scratch)-1]
		target, isJump := jumpTarget(op)
		switch {
		case isJump && (target < f.Start || target >= f.End):
			o.jumps = append(o.jumps, target)
		case op.Kind == lift.Return, op.Kind == lift.Jump && !isJump:
			o.mayReturn = true
		case op.Kind == lift.Call:
			if callee, isKnown := a.staticCallee(a.scratch); isKnown {
				o.callees = append(o.callees, callee)
			}
		}
	}
	return o
}

// Callees returns the functions that one calls by name, in the order of the text, and then those that it jumps to.
func (a *Analyzer) Callees(f *image.Function) []uint64 {
	o := a.outline(f)
	callees := slices.Clone(o.callees)
	for _, target := range o.jumps {
		callees = append(callees, a.image.Target(target))
	}
	return callees
}

// staticCallee returns the function that a call names, directly or by its slot in the global offset table.
func (a *Analyzer) staticCallee(ops []lift.Op) (callee uint64, isKnown bool) {
	call := ops[len(ops)-1]
	if call.B == lift.None {
		return a.image.Target(uint64(call.Immediate)), true
	}
	isThroughSlot := len(ops) == 3 && ops[0].Kind == lift.Move && ops[0].B == lift.None &&
		ops[1].Kind == lift.Load && ops[1].A == ops[0].To && ops[1].To == call.B
	if !isThroughSlot {
		return 0, false
	}
	callee, isKnown = a.image.Constant(uint64(ops[0].Immediate+ops[1].Immediate), 8)
	return a.image.Target(callee), isKnown
}

// returns reports whether a function may return. The code after a call of one that does not belongs to
// other paths, and must not get the caller's values.
func (a *Analyzer) returns(callee uint64, depth int) bool {
	const largestHandler, deepest = 2048, 3 // Functions that only report an error and exit are small.
	if a.model.NeverReturns(callee) {
		return false
	}
	f := a.image.FunctionAt(callee)
	if f == nil || f.Start != callee || f.End-f.Start > largestHandler || depth == deepest {
		return true
	}
	o := a.outline(f)
	return o.mayReturn || slices.ContainsFunc(o.jumps, func(target uint64) bool {
		return a.returns(a.image.Target(target), depth+1)
	})
}
