package flow

import (
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/image"
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// Limits on exploring one call.
const (
	mostWays        = 600
	deepestCaller   = 5
	mostCallers     = 100
	mostEvaluations = 20_000
)

// Explore calls evaluate once for each way in which the values that it asks for can come about. After each it
// calls keep, unless the branches on that way contradict each other. It reports whether it has seen them all.
func (a *Analyzer) Explore(call *Call, evaluate func(*Way), keep func()) (isComplete bool) {
	var decisions []decision
	for range mostWays {
		w := &Way{analyzer: a, decisions: decisions, chosen: map[question]int{}, known: map[question]evaluated{}}
		w.root = &context{call: call}
		w.guards = []guardsIn{{call.guards, w.root}}
		evaluate(w)
		if w.isPossible() {
			keep()
		}
		// Count up, as an odometer does.
		decisions = w.decisions
		for len(decisions) > 0 && decisions[len(decisions)-1].isLast() {
			decisions = decisions[:len(decisions)-1]
		}
		if len(decisions) == 0 {
			return true
		}
		decisions[len(decisions)-1].option++
	}
	return false
}

type decision struct{ option, options int }

func (d decision) isLast() bool { return d.option+1 >= d.options }

// A context is one function of the chain of calls that leads to the explored one.
type context struct {
	// call is the one that the function makes, and caller the context that it is called from, once that is decided.
	call   *Call
	caller *context
	depth  int
}

// A question is a node, a join or, with neither, the caller, in one context.
type question struct {
	in   *context
	node *node
	join *join
}

// An evaluated value has no node, unless it is an address in the frame of a context.
type evaluated struct {
	Value
	in *context
}

type guardsIn struct {
	*guard
	in *context
}

// A Way is one choice of the callers, and of the paths to each join, that lead to a call.
type Way struct {
	analyzer  *Analyzer
	root      *context
	decisions []decision
	decided   int
	chosen    map[question]int
	known     map[question]evaluated
	guards    []guardsIn
	// onlyLooks is true while no further choices are made.
	onlyLooks   bool
	evaluations int
}

// Settle returns a value of the call's function, and makes the choices that it depends on.
func (w *Way) Settle(v Value) Value {
	w.onlyLooks = false
	return w.evaluate(v, w.root).number()
}

// Look returns a value as far as the choices so far settle it. Nothing can be settled after it.
func (w *Way) Look(v Value) Value {
	w.onlyLooks = true
	return w.evaluate(v, w.root).number()
}

// Outermost returns the call of the furthest caller that the choices so far have reached.
func (w *Way) Outermost() *Call {
	in := w.root
	for in.caller != nil {
		in = in.caller
	}
	return in.call
}

func (e evaluated) number() Value {
	if e.node != nil {
		return Value{}
	}
	return e.Value
}

// choose returns the option that is taken for a question, or false if none is.
func (w *Way) choose(q question, options int) (option int, isChosen bool) {
	option, isChosen = w.chosen[q]
	if isChosen || w.onlyLooks {
		return option, isChosen
	}
	if w.decided == len(w.decisions) {
		w.decisions = append(w.decisions, decision{options: options})
	}
	option = w.decisions[w.decided].option
	w.decided++
	w.chosen[q] = option
	return option, true
}

func (w *Way) evaluate(v Value, in *context) evaluated {
	if v.node == nil || v.node == frame {
		return evaluated{v, in}
	}
	q := question{in: in, node: v.node}
	e, isKnown := w.known[q]
	if !isKnown && w.evaluations < mostEvaluations {
		w.evaluations++
		e = w.evaluateNode(v.node, in)
		w.known[q] = e
	}
	return e
}

func (w *Way) evaluateNode(n *node, in *context) evaluated {
	switch n.form {
	case entryRegister, entrySlot:
		return w.argument(n, in)
	case loaded:
		return w.load(n, in)
	case computed:
		a, b := w.evaluate(n.a, in), w.evaluate(n.b, in)
		if b.node == frame {
			a, b = b, a
		}
		if a.node == frame && n.kind == lift.Add && b.isNumber() {
			return evaluated{atFrame(int64(a.bits + b.bits)), a.in}
		}
		if a.node == nil {
			return evaluated{Value: fold(n.kind, a.Value, b.Value, n.size)}
		}
	case tested:
		a, b := w.evaluate(n.a, in).number(), w.evaluate(n.b, in).number()
		if holds, isKnown := compare(n.condition, a, b, n.size); isKnown {
			return evaluated{Value: boolean(holds)}
		}
		if option, isChosen := w.choose(question{in: in, node: n}, 2); isChosen {
			return evaluated{Value: Constant(uint64(option))}
		}
	case selected:
		if holds, isKnown := w.evaluate(n.c, in).isNonZero(); isKnown && holds {
			return w.evaluate(n.a, in)
		} else if isKnown {
			return w.evaluate(n.b, in)
		}
	case joined:
		if path, isChosen := w.choose(question{in: in, join: n.join}, len(n.inputs)); isChosen {
			w.guards = append(w.guards, guardsIn{n.join.guards[path], in})
			return w.evaluate(n.inputs[path], in)
		}
	}
	return evaluated{}
}

// argument returns what a caller passes.
func (w *Way) argument(n *node, in *context) evaluated {
	if in.caller == nil && in.depth < deepestCaller {
		calls, hasOthers := w.analyzer.callersOf(in.call.From)
		options := len(calls)
		if hasOthers {
			options++
		}
		if option, isChosen := w.choose(question{in: in}, options); isChosen && option < len(calls) {
			in.caller = &context{call: calls[option], depth: in.depth + 1}
			w.guards = append(w.guards, guardsIn{calls[option].guards, in.caller})
		}
	}
	switch {
	case in.caller == nil:
		return evaluated{}
	case n.form == entryRegister:
		return w.evaluate(in.caller.call.arguments[n.a.bits], in.caller)
	}
	return w.evaluate(in.caller.call.Load(in.caller.call.entry, int64(n.a.bits), 8), in.caller)
}

// load reads read-only data, the function's frame as the load saw it, or the frame of a caller if nothing can
// have changed that since its call.
func (w *Way) load(n *node, in *context) evaluated {
	unknown := evaluated{Value: partly(0, ^lowBytes(n.size))}
	address := w.evaluate(n.a, in)
	if address.node != frame {
		if content, isConstant := w.analyzer.image.Constant(address.bits, int(n.size)); isConstant && address.isNumber() {
			return evaluated{Value: Constant(content)}
		}
		return unknown
	}
	seen := &n.memory
	for ; in != address.in; in = in.caller {
		if !seen.callersIntact || in.caller == nil {
			return unknown
		}
		seen = &in.caller.call.memory
	}
	return w.evaluate(seen.read(in.call.expressions, int64(address.bits), n.size), in)
}

// isPossible reports whether the branches on the way agree with its choices, and with each other.
func (w *Way) isPossible() bool {
	w.onlyLooks = true
	seen := map[guardsIn]bool{}
	for i := 0; i < len(w.guards); i++ { //nolint:intrange // Evaluating a guard may add more.
		for g := w.guards[i]; g.guard != nil && !seen[g]; g.guard = g.before {
			seen[g] = true
			test := Value{node: g.test}
			if passes, isKnown := w.evaluate(test, g.in).isNonZero(); isKnown && passes != g.passes {
				return false
			}
			w.known[question{in: g.in, node: g.test}] = evaluated{Value: boolean(g.passes)}
		}
	}
	return true
}

// callersOf returns the calls of a function, and whether there may be others that cannot be followed.
func (a *Analyzer) callersOf(f *image.Function) (calls []*Call, hasOthers bool) {
	if known := a.callers[f]; known != nil {
		return known.calls, known.hasOthers
	}
	hasOthers = f.Exported
	seen := map[*image.Function]bool{}
	for _, reference := range a.image.References(f.Start) {
		if !reference.IsCall || reference.From == nil || len(seen) == mostCallers {
			hasOthers = true
			continue
		}
		if seen[reference.From] {
			continue
		}
		seen[reference.From] = true
		all, err := a.Calls(reference.From)
		hasOthers = hasOthers || err != nil
		for _, c := range all {
			if c.Callee == f.Start {
				calls = append(calls, c)
			}
		}
	}
	hasOthers = hasOthers || len(calls) == 0
	a.callers[f] = &callers{calls: calls, hasOthers: hasOthers}
	return calls, hasOthers
}

type callers struct {
	calls     []*Call
	hasOthers bool
}
