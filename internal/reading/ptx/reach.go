package ptx

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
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
	// external holds the names of functions of other modules.
	external []string
	// indirect is true if it calls through a pointer.
	indirect bool
}

// Reach returns the code that a kernel may run.
func (m *Module) Reach(kernel *Function) Reach {
	r := Reach{Functions: []*Function{kernel}, Named: 1}
	if !kernel.Mentions("call") {
		return r
	}
	m.reaches++
	add := func(callees []*Function) {
		m.steps += len(callees)
		for _, callee := range callees {
			if callee.lastReach != m.reaches && !callee.Kernel {
				callee.lastReach = m.reaches
				r.Functions = append(r.Functions, callee)
			}
		}
	}
	indirect := false
	for i := 0; i < len(r.Functions) && m.steps <= maxSteps; i++ {
		refs := r.Functions[i].referenced()
		indirect = indirect || refs.indirect
		add(refs.callees)
	}
	r.Named = len(r.Functions)
	if indirect && m.steps <= maxSteps {
		add(m.Functions)
	}
	callsOut := func(f *Function) bool { return len(f.referenced().external) > 0 }
	r.External = slices.ContainsFunc(r.Functions, callsOut)
	if m.steps > maxSteps {
		r.Err = ErrTooManyCalls
	}
	return r
}

// Callees returns the names of the functions that this one names, with or without a body in the module.
// The driver's own are left out. indirect is true if it also calls through a pointer.
func (f *Function) Callees() (names []string, indirect bool) {
	if !f.Mentions("call") {
		return nil, false
	}
	refs := f.referenced()
	for _, callee := range refs.callees {
		names = append(names, callee.Name)
	}
	return append(names, refs.external...), refs.indirect
}

// StaticSharedOf returns the variables in static shared memory that some functions declare or name, each once.
// The module's come first, in the order of the text, and then each function's own.
// With an error, some may be missing.
func (m *Module) StaticSharedOf(functions []*Function) ([]*Variable, error) {
	outer := m.moduleScope()
	firstErr := outer.err
	var inFunctions []*Variable
	named := map[*Variable]bool{}
	for _, f := range functions {
		own, err := f.SharedVariables()
		firstErr = cmp.Or(firstErr, err)
		inFunctions = append(inFunctions, own...)
		m.steps += len(own)
		for _, v := range f.sharedAmong(outer.staticShared) {
			named[v] = true
			m.steps++
		}
		// A kernel's own variables take time only once, so they are always worth giving.
		if m.steps > maxSteps && len(functions) > 1 {
			firstErr = ErrTooManyCalls
			break
		}
	}
	inModule := slices.SortedFunc(maps.Keys(named), func(a, b *Variable) int { return cmp.Compare(a.place, b.place) })
	return slices.DeleteFunc(append(inModule, inFunctions...), isDynamic), firstErr
}

func isDynamic(shared *Variable) bool { return shared.External }

// UsesDynamicShared reports whether the function names dynamic shared memory.
func (f *Function) UsesDynamicShared() bool {
	own, _ := f.SharedVariables() // What does not parse declares nothing.
	named := f.sharedAmong(f.module.moduleScope().dynamicShared)
	return slices.ContainsFunc(own, isDynamic) || slices.ContainsFunc(named, isDynamic)
}

// sharedAmong returns those of some shared variables of the module that the function names. It may return others
// that it names too.
func (f *Function) sharedAmong(variables []*Variable) []*Variable {
	const maxSearches = 16 // More would take as long as tokenising the body.
	if len(variables) == 0 {
		return nil
	}
	// A device function is asked about for every kernel that calls it, so its answer is kept.
	if len(variables) > maxSearches || !f.Kernel {
		return f.referenced().shared
	}
	var named []*Variable
	for _, v := range variables {
		if f.Occurrences(v.Name) > 0 {
			named = append(named, v)
		}
	}
	return named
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
		case m.declared[string(t.text)] && !slices.Contains(driverFunctions, string(t.text)):
			refs.external = append(refs.external, string(t.text))
		default:
			continue
		}
		seen[string(t.text)] = true
	}
	f.references = refs
	return refs
}
