package ptx

import (
	"bytes"
	"slices"
)

// mostSteps bounds the time on a module in which thousands of kernels each reach thousands of functions.
const mostSteps = 1 << 24

type references struct {
	variables []string
	callees   []*Function
	// indirect marks a call through a pointer, and external one to another module.
	indirect, external bool
	dynamic            bool // It names dynamic shared memory.
}

// reach returns the kernel, and then the functions that it may call. It reports false if it also
// calls one that the module does not define. After mostSteps it follows no more calls.
func (s *oldScope) reach(kernel *Function) (reached []*Function, complete bool) {
	if !bytes.Contains(kernel.text, []byte("call")) {
		return []*Function{kernel}, true
	}
	reached, complete = []*Function{kernel}, true
	seen, followedAll := map[*Function]bool{}, false
	for i := 0; i < len(reached) && s.steps <= mostSteps; i++ {
		refs := s.referencesOf(reached[i])
		callees := refs.callees
		if complete = complete && !refs.external; refs.indirect && !followedAll {
			callees, followedAll = s.module.Functions, true
		}
		s.steps += len(callees)
		for _, callee := range callees {
			if !seen[callee] && !callee.Kernel {
				seen[callee], reached = true, append(reached, callee)
			}
		}
	}
	return reached, complete
}

func (s *oldScope) referencesOf(f *Function) *references {
	if s.functions == nil {
		s.functions, s.references = map[string]*Function{}, map[*Function]*references{}
		for _, f := range s.module.Functions {
			s.functions[f.Name] = f
		}
	}
	if refs := s.references[f]; refs != nil {
		return refs
	}
	refs, seen := &references{}, map[string]bool{}
	for body := f.text; len(body) > 0; {
		name := identifier(body)
		if len(name) == 0 && bytes.HasPrefix(body, []byte(".shared")) {
			body = body[len(".shared"):] // The state space, and not a variable of that name.
			continue
		}
		body = body[max(len(name), 1):]
		if len(name) == 0 || name[0] == '%' || seen[string(name)] {
			continue
		}
		if v, ok := s.outer[string(name)]; ok {
			refs.variables, seen[string(name)] = append(refs.variables, string(v.name)), true
		} else if s.dynamic[string(name)] {
			refs.dynamic = true
		} else if callee := s.functions[string(name)]; callee != nil {
			refs.callees, seen[callee.Name] = append(refs.callees, callee), true
		} else if string(name) == "callprototype" || string(name) == "calltargets" {
			refs.indirect = true
		} else if s.module.declared[string(name)] {
			refs.external = true
		}
	}
	s.references[f] = refs
	return refs
}

// usesDynamicSmem reports whether one of the functions names dynamic shared memory.
func (s *oldScope) usesDynamicSmem(functions []*Function) bool {
	return len(s.dynamic) > 0 && slices.ContainsFunc(functions, func(f *Function) bool { return s.referencesOf(f).dynamic })
}
