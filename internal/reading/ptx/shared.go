package ptx

import (
	"bytes"
	"sort"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// A oldScope knows the shared variables and the functions of a module, and which of them a kernel reaches.
type oldScope struct {
	module *Module
	own    map[*Function][]variable
	// outer holds the variables that are declared outside any function.
	outer map[string]variable
	// dynamicAlign is the alignment of dynamic shared memory, to which the static part is padded.
	dynamicAlign int
	dynamic      map[string]bool // The names of dynamic shared memory.
	// elsewhere says that some variable is not a kernel's own, so that references must be followed.
	elsewhere  bool
	functions  map[string]*Function
	references map[*Function]*references
	// steps counts the references that have been followed, for all kernels together.
	steps int
}

// sharedDeclaration returns the text of the nth, which ends at the next at the latest.
func (m *Module) sharedDeclaration(n int) []byte {
	end := min(m.shared[n]+1<<16, len(m.text))
	if n+1 < len(m.shared) {
		end = min(end, m.shared[n+1])
	}
	declaration, _, _ := bytes.Cut(m.text[m.shared[n]:end], []byte(";"))
	return declaration
}

func (m *Module) oldScope() *oldScope {
	s := &oldScope{module: m, own: map[*Function][]variable{}, outer: map[string]variable{}, dynamic: map[string]bool{}, dynamicAlign: 1}
	for n, at := range m.shared {
		line := lineBefore(m.text, at)
		if bytes.Contains(line, []byte(".param")) {
			continue // A pointer's address space.
		}
		variables := splitVariables(m.sharedDeclaration(n), nil)
		i := sort.Search(len(m.Functions), func(i int) bool { return m.Functions[i].end > at })
		switch {
		case bytes.Contains(line, []byte(".extern")):
			s.dynamicAlign, s.dynamic[string(variables[0].name)] = max(s.dynamicAlign, variables[0].align), true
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

// staticSmem bounds a kernel's static shared memory. The bounds differ by padding, and by variables that
// only functions which may never be called use.
func (s *oldScope) staticSmem(kernel *Function) occupancy.Range {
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
		if s.visitReachable(kernel, add); s.steps > mostSteps {
			size.Max = max(size.Max, code.AnyStaticSmem.Max)
		}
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

func (s *oldScope) visitReachable(kernel *Function, visit func(v variable, certain bool)) {
	reached, _ := s.reach(kernel)
	seen := map[string]bool{}
	for _, f := range reached {
		s.steps += len(s.own[f])
		for _, v := range s.own[f] {
			visit(v, f == kernel)
		}
		if len(s.outer) == 0 {
			continue
		}
		s.steps += len(s.referencesOf(f).variables)
		for _, name := range s.referencesOf(f).variables {
			if !seen[name] {
				seen[name] = true
				visit(s.outer[name], f == kernel)
			}
		}
	}
}
