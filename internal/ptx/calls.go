package ptx

import (
	"bytes"
	"slices"
)

type references struct {
	variables []string
	callees   []*Function
	// indirect marks a call through a pointer, and external one to another module.
	indirect, external bool
	dynamic            bool // It names dynamic shared memory.
}

// reach returns the kernel, and then the functions that it may call. It reports false if it also
// calls one that the module does not define.
func (s *scope) reach(kernel *Function) (reached []*Function, complete bool) {
	if !bytes.Contains(kernel.Body, []byte("call")) {
		return []*Function{kernel}, true
	}
	reached, complete = []*Function{kernel}, true
	seen, followedAll := map[*Function]bool{}, false
	for i := 0; i < len(reached); i++ {
		refs := s.referencesOf(reached[i])
		callees := refs.callees
		if complete = complete && !refs.external; refs.indirect && !followedAll {
			callees, followedAll = s.module.Functions, true
		}
		for _, callee := range callees {
			if !seen[callee] && !callee.Kernel {
				seen[callee], reached = true, append(reached, callee)
			}
		}
	}
	return reached, complete
}

func (s *scope) referencesOf(f *Function) *references {
	if s.functions == nil {
		s.functions, s.references = map[string]*Function{}, map[*Function]*references{}
		for _, f := range s.module.Functions {
			s.functions[f.Name] = f
		}
	}
	if refs := s.references[f]; refs != nil {
		return refs
	}
	refs := &references{}
	for body := f.Body; len(body) > 0; {
		name := identifier(body)
		if len(name) == 0 && bytes.HasPrefix(body, []byte(".shared")) {
			body = body[len(".shared"):] // The state space, and not a variable of that name.
			continue
		}
		body = body[max(len(name), 1):]
		if len(name) == 0 || name[0] == '%' {
			continue
		}
		if v, ok := s.outer[string(name)]; ok {
			refs.variables = append(refs.variables, string(v.name))
		} else if s.dynamic[string(name)] {
			refs.dynamic = true
		} else if callee := s.functions[string(name)]; callee != nil {
			refs.callees = append(refs.callees, callee)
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
func (s *scope) usesDynamicSmem(functions []*Function) bool {
	return len(s.dynamic) > 0 && slices.ContainsFunc(functions, func(f *Function) bool { return s.referencesOf(f).dynamic })
}
