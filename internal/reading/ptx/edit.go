package ptx

import (
	"fmt"
	"slices"
)

// boundsDirectives are what __launch_bounds__ compiles to, and __maxnreg__, which a kernel cannot have beside it.
var boundsDirectives = []string{"maxntid", "minnctapersm", "maxnctapersm", "maxclusterrank", "maxnreg"}

// WithLaunchBounds returns a copy of the module's text in which this kernel has __launch_bounds__(threads) in
// place of its own. Every line keeps its number.
func (f *Function) WithLaunchBounds(threads int) ([]byte, error) {
	if !f.Kernel {
		return nil, fmt.Errorf("%.200s is not a kernel", f.Name)
	}
	text := f.module.text
	edited := slices.Clone(text[:f.bodyStart])
	t := newTokenizer(text, span{start: f.nameEnd, end: f.bodyStart})
	if t.is("(") {
		t.skipParentheses()
	}
	for !t.atEnd() {
		start := t.start
		switch {
		case t.is(".pragma"):
			t.skipPragma()
		case t.kind != directiveToken:
			t.unexpected("the function's body")
		default:
			directive := t.directive()
			if slices.Contains(boundsDirectives, directive.Name) {
				blank(edited[start:t.start])
			}
		}
	}
	if t.err != nil {
		return nil, f.withLine(t.err)
	}
	edited = fmt.Appendf(edited, " .maxntid %d, 1, 1 ", threads)
	return append(edited, text[f.bodyStart:]...), nil
}

// Text returns the whole module, with its block comments blank.
func (m *Module) Text() []byte { return m.text }

// NeedsLink reports whether the module declares a function that only a device link can supply.
func (m *Module) NeedsLink() bool {
	for name := range m.declared {
		isAlias := m.moduleScope().aliases[name] != ""
		if m.byName[name] == nil && !isAlias && !slices.Contains(driverFunctions, name) {
			return true
		}
	}
	return false
}
