package ptx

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

// Directives returns the directives of the function's header, or why the header does not parse.
func (f *Function) Directives() ([]Directive, error) {
	h := f.parsedHeader()
	return h.directives, h.err
}

func (f *Function) parsedHeader() *header {
	if f.header != nil {
		return f.header
	}
	h := &header{}
	t := newTokenizer(f.module.text, span{start: f.start, end: f.end - len(f.text)})
	t.advance() // This is .entry or .func.
	if t.accept(".attribute") {
		t.skipParentheses()
	}
	h.results = h.parameterList(&t)
	t.take(wordToken, "the function's name")
	h.params = h.parameterList(&t)
	for !t.atEnd() {
		if t.is(".pragma") {
			t.skipPragma()
		} else {
			h.directives = append(h.directives, t.directive())
		}
	}
	if t.err != nil {
		h = &header{err: t.err}
	}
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

func (t *tokenizer) directive() Directive {
	name := t.take(directiveToken, "a directive")
	if name == nil {
		return Directive{}
	}
	d := Directive{Name: string(name[1:])}
	for more := t.kind == numberToken; more; more = t.accept(",") {
		d.Values = append(d.Values, t.number())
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
