package ptx

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
)

// maxSteps bounds the time on a module in which thousands of kernels each reach thousands of functions.
const maxSteps = 1 << 24

// ErrTooManyCalls is the error for a kernel whose calls are not followed, because its module is over a limit.
var ErrTooManyCalls = errors.New("its module has too many calls")

// driverFunctions are the functions that every module may call without defining them.
var driverFunctions = []string{"vprintf", "malloc", "free", "__assertfail"}

// A Reach is the code that a kernel may run. It goes by the names in each body and ignores { } scopes, so it
// may hold too much.
type Reach struct {
	// Functions holds the kernel, and then the device functions that it may call.
	Functions []*Function
	// Named counts the first of those, which are reached by name. Only a call through a pointer leads to the rest.
	Named int
	// External is true if it may call a function of another module.
	External bool
	// Err is ErrTooManyCalls if Functions may be incomplete, and otherwise nil.
	Err error
}

// references holds what a function names of its module.
type references struct {
	callees []*Function
	shared  []*Variable
	// indirect is true for a call through a pointer, and external for a function of another module.
	indirect, external bool
}

// Reach returns the code that a kernel may run.
func (m *Module) Reach(kernel *Function) Reach {
	r := Reach{Functions: []*Function{kernel}, Named: 1}
	if !kernel.Mentions("call") {
		return r
	}
	seen := map[*Function]bool{}
	add := func(callees []*Function) {
		m.steps += len(callees)
		for _, callee := range callees {
			if !seen[callee] && !callee.Kernel {
				seen[callee] = true
				r.Functions = append(r.Functions, callee)
			}
		}
	}
	indirect := false
	for i := 0; i < len(r.Functions) && m.steps <= maxSteps; i++ {
		refs := r.Functions[i].referenced()
		r.External = r.External || refs.external
		indirect = indirect || refs.indirect
		add(refs.callees)
	}
	r.Named = len(r.Functions)
	if indirect && m.steps <= maxSteps {
		add(m.Functions)
		callsOut := func(f *Function) bool { return f.referenced().external }
		r.External = slices.ContainsFunc(r.Functions, callsOut)
	}
	if m.steps > maxSteps {
		r.Err = ErrTooManyCalls
	}
	return r
}

// SharedVariablesOf returns the variables in shared memory that some functions declare or name, each once.
// With an error, some may be missing.
func (m *Module) SharedVariablesOf(functions []*Function) ([]*Variable, error) {
	outer := m.moduleScope()
	firstErr := outer.err
	var all []*Variable
	seen := map[*Variable]bool{}
	for _, f := range functions {
		own, err := f.SharedVariables()
		firstErr = cmp.Or(firstErr, err)
		all = append(all, own...)
		m.steps += len(own)
		if f.mayNameAny(outer.shared) {
			m.steps += len(f.referenced().shared)
			for _, v := range f.referenced().shared {
				if !seen[v] {
					seen[v] = true
					all = append(all, v)
				}
			}
		}
		// A kernel's own variables take time only once, so they are always worth giving.
		if m.steps > maxSteps && len(functions) > 1 {
			return all, ErrTooManyCalls
		}
	}
	return all, firstErr
}

// mayNameAny is false if the function certainly names none of the variables. That saves tokenising it.
func (f *Function) mayNameAny(variables []*Variable) bool {
	const maxSearches = 8 // More would take as long as the tokens.
	if len(variables) > maxSearches || f.references != nil {
		return true
	}
	return slices.ContainsFunc(variables, func(v *Variable) bool { return f.Mentions(v.Name) })
}

// isRegisterOrOpcode recognises most of the words that need no looking up.
func isRegisterOrOpcode(word []byte) bool {
	isNumbered := word[0] == '%' && isDigit(word[len(word)-1])
	return isNumbered || bytes.IndexByte(word, '.') >= 0
}

// referenced looks every word of the body up among the module's names.
func (f *Function) referenced() *references {
	if f.references != nil {
		return f.references
	}
	m := f.module
	outer := m.moduleScope()
	refs := &references{}
	seen := map[string]bool{}
	for t := newTokenizer(m.text, f.bodySpan()); !t.atEnd(); t.advance() {
		if t.is(".callprototype") || t.is(".calltargets") {
			refs.indirect = true
		}
		if t.kind != wordToken || isRegisterOrOpcode(t.text) || seen[string(t.text)] {
			continue
		}
		variable := outer.variables[string(t.text)]
		callee := cmp.Or(m.byName[string(t.text)], m.byName[outer.aliases[string(t.text)]])
		switch {
		case variable != nil && variable.Space == Shared:
			refs.shared = append(refs.shared, variable)
		case callee != nil:
			refs.callees = append(refs.callees, callee)
		case m.declared[string(t.text)]:
			refs.external = refs.external || !slices.Contains(driverFunctions, string(t.text))
		default:
			continue
		}
		seen[string(t.text)] = true
	}
	f.references = refs
	return refs
}
