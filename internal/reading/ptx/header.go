package ptx

import "cmp"

// A Directive is a promise in a function's header, such as `.maxntid 256, 1, 1`.
type Directive struct {
	// Name has no dot.
	Name   string
	Values []int64
}

// A header is what stands before a function's body.
type header struct {
	results, params []*Variable
	directives      []Directive
	// inRegisters is true if a parameter or a result is declared with .reg.
	inRegisters bool
	err         error
}

// Params returns the function's parameters. Symbol operands of its body carry the same pointers.
func (f *Function) Params() []*Variable { return f.parsedHeader().params }

// Results returns the variables in which a device function returns its results.
func (f *Function) Results() []*Variable { return f.parsedHeader().results }

// Directives returns the directives of the function's header.
func (f *Function) Directives() []Directive { return f.parsedHeader().directives }

// HeaderErr says why the header does not parse, or is nil. With an error the function has no Params and no
// Results, and some Directives may be missing.
func (f *Function) HeaderErr() error { return f.withLine(f.parsedHeader().err) }

func (f *Function) parsedHeader() *header {
	if f.header != nil {
		return f.header
	}
	h := &header{}
	t := newTokenizer(f.module.text, span{start: f.start, end: f.bodyStart})
	t.advance() // This is .entry or .func.
	if t.accept(".attribute") {
		t.skipParentheses()
	}
	h.results = h.parameterList(&t)
	t.take(wordToken, "the function's name")
	h.params = h.parameterList(&t)
	if t.err != nil {
		// A parameter of a type that is newer than this parser must not hide the launch bounds.
		h = &header{err: t.err}
		t = newTokenizer(f.module.text, span{start: f.nameEnd, end: f.bodyStart})
		t.skipParentheses()
	}
	h.directives = t.directives()
	h.err = cmp.Or(h.err, t.err)
	f.header = h
	return h
}

// parameterList reads a list in parentheses, if there is one.
func (h *header) parameterList(t *tokenizer) []*Variable {
	if !t.accept("(") || t.accept(")") {
		return nil
	}
	var list []*Variable
	for more := true; more; more = t.accept(",") {
		of := t.variableType()
		h.inRegisters = h.inRegisters || of.isRegister
		list = append(list, t.declarator(of))
	}
	t.expect(")")
	return list
}

// directives reads the rest of a header.
func (t *tokenizer) directives() []Directive {
	const maxDirectives = 256 // PTX has about a dozen kinds.
	var all []Directive
	for !t.atEnd() {
		switch {
		case t.is(".pragma"):
			t.skipPragma()
		case t.kind != directiveToken || len(all) == maxDirectives:
			t.unexpected("the function's body")
		default:
			all = append(all, t.directive())
		}
	}
	return all
}

func (t *tokenizer) directive() Directive {
	d := Directive{Name: string(t.text[1:])}
	t.advance()
	for more := !t.atEnd() && t.kind != directiveToken; more; more = t.accept(",") {
		if t.kind == stringToken {
			t.advance()
		} else {
			d.Values = append(d.Values, t.integer())
		}
	}
	return d
}

// skipPragma moves past `.pragma "nounroll";`. No pragma changes what the code computes.
func (t *tokenizer) skipPragma() {
	t.expect(".pragma")
	for more := true; more; more = t.accept(",") {
		t.take(stringToken, "a string")
	}
	t.expect(";")
}
