package ptx

import (
	"bytes"
	"sort"

	"github.com/launchfit/launchfit/occupancy"
)

// sharedMemory knows the static shared variables of a module.
type sharedMemory struct {
	module *Module
	own    map[*Function][]variable
	// outer holds the variables that are declared outside any function.
	outer map[string]variable
	// dynamicAlign is the alignment of dynamic shared memory, to which the static part is padded.
	dynamicAlign int
	// elsewhere says that some variable is not a kernel's own, so that references must be followed.
	elsewhere  bool
	functions  map[string]*Function
	references map[*Function]*references
}

type references struct {
	variables []string
	callees   []*Function
	// indirect marks a call through a pointer, and external one to another module.
	indirect, external bool
}

func (m *Module) sharedMemory() *sharedMemory {
	s := &sharedMemory{module: m, own: map[*Function][]variable{}, outer: map[string]variable{}, dynamicAlign: 1}
	for _, at := range directives(m.text, ".shared", 2) {
		declaration, _, _ := bytes.Cut(m.text[at:min(at+1<<16, len(m.text))], []byte(";"))
		line := lineBefore(m.text, at)
		if bytes.Contains(line, []byte(".param")) {
			continue // A pointer's address space.
		}
		variables := parseVariables(declaration, nil)
		i := sort.Search(len(m.Functions), func(i int) bool { return m.Functions[i].end > at })
		switch {
		case bytes.Contains(line, []byte(".extern")):
			s.dynamicAlign = max(s.dynamicAlign, variables[0].align)
		case i < len(m.Functions) && m.Functions[i].start < at:
			f := m.Functions[i]
			s.own[f], s.elsewhere = append(s.own[f], variables...), s.elsewhere || !f.Kernel
		default:
			for _, v := range variables {
				s.outer[string(v.name)], s.elsewhere = v, true
			}
		}
	}
	return s
}

// of bounds a kernel's static shared memory. The bounds differ by padding, and by variables that
// only functions which may never be called use.
func (s *sharedMemory) of(kernel *Function) occupancy.Range {
	var size occupancy.Range
	align, padding, uniform := 0, 0, true
	add := func(v variable, certain bool) {
		if certain {
			size.Min = min(size.Min+v.size, mostBytes)
		}
		size.Max, padding = min(size.Max+v.size, mostBytes), min(padding+v.align-1, mostBytes)
		uniform = uniform && v.size%v.align == 0 && (align == 0 || align == v.align)
		align = v.align
	}
	if s.elsewhere {
		s.visitReachable(kernel, add)
	} else {
		for _, v := range s.own[kernel] {
			add(v, true)
		}
	}
	if !uniform {
		size.Max += padding
	}
	size.Max = alignUp(size.Max, s.dynamicAlign)
	return size
}

// reach returns the kernel, and then the functions that it may call. It reports false if it also
// calls one that the module does not define.
func (s *sharedMemory) reach(kernel *Function) (reached []*Function, complete bool) {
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

func (s *sharedMemory) visitReachable(kernel *Function, visit func(v variable, certain bool)) {
	reached, _ := s.reach(kernel)
	seen := map[string]bool{}
	for _, f := range reached {
		for _, v := range s.own[f] {
			visit(v, f == kernel)
		}
		if len(s.outer) == 0 {
			continue
		}
		for _, name := range s.referencesOf(f).variables {
			if !seen[name] {
				seen[name] = true
				visit(s.outer[name], f == kernel)
			}
		}
	}
}

func (s *sharedMemory) referencesOf(f *Function) *references {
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
		body = body[max(len(name), 1):]
		if len(name) == 0 || name[0] == '%' {
			continue
		}
		if v, ok := s.outer[string(name)]; ok {
			refs.variables = append(refs.variables, string(v.name))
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
