package flow

import (
	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// mostWays bounds the ways of one call.
const mostWays = 2000

// Explore calls visit once for each way in which the values that it asks for can come about. It reports whether
// it has seen them all.
func (a *Analyzer) Explore(call *Call, visit func(*Way)) (isComplete bool) {
	var decisions []decision
	w := &Way{analyzer: a, chosen: map[question]int{}, known: map[question]evaluated{}}
	for range mostWays {
		clear(w.chosen)
		clear(w.known)
		w.decisions, w.decided = decisions, 0
		w.root = &context{call: call}
		w.guards = append(w.guards[:0], guardsIn{call.guards, w.root})
		visit(w)
		if w.evaluations >= a.effort.Evaluations {
			return false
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

// Pick returns the one of several values that a value is on this way. Unlike Settle, it leaves that as it is.
func (w *Way) Pick(v Value) Value {
	w.onlyLooks = false
	for v.node != nil && (v.node.form == joined || v.node.form == selected) {
		v = w.pick(v.node, w.root)
	}
	return v
}

// Look returns a value as far as the choices so far settle it. What it finds unknown stays so on this way, so
// it comes after every Settle.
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
	if !isKnown && w.evaluations < w.analyzer.effort.Evaluations {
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
		a := w.evaluate(n.a, in)
		if a.Value == (Value{}) && n.kind != lift.And && n.kind != lift.Or && n.kind < lift.ShiftLeft {
			return evaluated{} // Nothing of it can be known, so the ways of b need not be told apart.
		}
		b := w.evaluate(n.b, in)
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
	case selected, joined:
		return w.evaluate(w.pick(n, in), in)
	}
	return evaluated{}
}

// pick returns the value that a selected or a joined node has on this way, or an unknown.
func (w *Way) pick(n *node, in *context) Value {
	if n.form == selected {
		if holds, isKnown := w.evaluate(n.c, in).isNonZero(); isKnown && holds {
			return n.a
		} else if isKnown {
			return n.b
		}
	} else if path, isChosen := w.choose(question{in: in, join: n.join}, len(n.inputs)); isChosen {
		w.guards = append(w.guards, guardsIn{n.join.guards[path], in})
		return n.inputs[path]
	}
	return Value{}
}

// argument returns what a caller passes.
func (w *Way) argument(n *node, in *context) evaluated {
	if in.caller == nil && in.depth < w.analyzer.effort.Depth && !w.onlyLooks {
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
		content, isConstant := w.analyzer.image.Constant(address.bits, int(n.size))
		if isConstant && address.isNumber() {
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
