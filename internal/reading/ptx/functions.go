package ptx

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// maxHeaderBytes bounds the text before one function's body.
const maxHeaderBytes = 16 << 20

// A Function is a kernel or a device function.
type Function struct {
	Name   string
	Kernel bool

	module *Module
	// These are places in the module's text: the .entry or .func, the end of the name, the opening brace,
	// and the end of the closing one.
	start, nameEnd, bodyStart, end int

	// The rest is filled in on demand. line is that of start, from 1.
	line       int
	header     *header
	body       *Body
	bodyErr    error
	shared     *sharedVariables
	references *references
	mentions   map[string]bool
	// lastReach is the number of the last Reach that holds the function, which saves each of them a set.
	lastReach int
}

// Text returns the function as it is written: from its name to its opening brace, and from there to its end.
func (f *Function) Text() (header, body []byte) {
	return f.module.text[f.nameEnd:f.bodyStart], f.bodyText()
}

func (f *Function) bodyText() []byte { return f.module.text[f.bodyStart:f.end] }

func (f *Function) bodySpan() span { return span{start: f.bodyStart, end: f.end} }

func (m *Module) findFunctions() error {
	starts := slices.Concat(m.placesOf(entryKeyword), m.placesOf(funcKeyword))
	slices.Sort(starts)
	declarations := len(starts)
	for i, start := range starts {
		if declarations > maxDeclarations {
			break
		}
		part := span{start: start, end: len(m.text)}
		if i+1 < len(starts) {
			part.end = starts[i+1]
		}
		f, err := m.readFunction(part)
		if err != nil {
			return fmt.Errorf("line %d: %w", 1+countLines(m.text[:start]), err)
		}
		if f != nil {
			m.Functions = append(m.Functions, f)
			m.byName[f.Name] = f
			declarations += bytes.Count(m.text[f.start:f.bodyStart], []byte(","))
		}
	}
	if declarations > maxDeclarations {
		return errTooManyDeclarations
	}
	return nil
}

// placesOf returns where a directive stands in the module. It stops once it has found too many.
func (m *Module) placesOf(directive keyword) []int {
	var places []int
	for found := range search(m.text, span{end: len(m.text)}, directive) {
		if found.is(directive.text) {
			places = append(places, found.start)
		}
		if len(places) > maxDeclarations {
			break
		}
	}
	return places
}

// readFunction finds the name and the body of the function that a part of the text starts with.
// It returns nil for a declaration without a body.
func (m *Module) readFunction(part span) (*Function, error) {
	t := newTokenizer(m.text, part)
	f := &Function{Kernel: t.is(".entry"), module: m, start: part.start}
	t.advance()
	if t.accept(".attribute") {
		t.skipParentheses()
	}
	if t.is("(") {
		t.skipParentheses() // These hold the results.
	}
	f.Name = string(t.text)
	f.nameEnd = t.end
	hasName := t.kind == wordToken

	f.bodyStart = headerEnd(m.text, span{start: f.nameEnd, end: part.end})
	switch {
	case !hasName || f.bodyStart < 0:
		return nil, errCutShort
	case f.bodyStart-f.start > maxHeaderBytes:
		return nil, fmt.Errorf("the header of %.200s is over the limit of %d MiB", f.Name, maxHeaderBytes>>20)
	case m.text[f.bodyStart] == ';':
		m.declared[f.Name] = true
		return nil, nil
	}
	f.end = bodyEnd(m.text, span{start: f.bodyStart, end: part.end})
	if f.end < 0 {
		return nil, fmt.Errorf("the body of %.200s is never closed", f.Name)
	}
	return f, nil
}

var errCutShort = errors.New("a function is cut short, or has no name")

// headerEnd returns the place of the brace that opens a body or the semicolon that ends a declaration, or -1.
func headerEnd(text []byte, part span) int {
	// Without a comment, a pragma or a semicolon before it, the first brace is the one.
	header, _, hasBrace := bytes.Cut(text[part.start:part.end], []byte("{"))
	if hasBrace && bytes.IndexByte(header, ';') < 0 && bytes.IndexByte(header, '/') < 0 {
		return part.start + len(header)
	}
	t := newTokenizer(text, part)
	for !t.atEnd() {
		switch {
		case t.is("{"), t.is(";"):
			return t.start
		case t.is(".pragma"):
			t.skipPragma()
		default:
			t.advance()
		}
	}
	return -1
}

// bodyEnd returns the end of the braced block that a part of the text starts with, or -1.
func bodyEnd(text []byte, part span) int {
	// Compilers close a body at the start of a line, and up to there braces can be counted in bulk. A brace in
	// a comment upsets the count, which then mostly finds no end. If it finds a wrong one, the body does not parse.
	depth := 0
	counted := part.start
	for at := part.start; ; at++ {
		distance := bytes.IndexByte(text[at:part.end], '}')
		if distance < 0 {
			return bodyEndByTokens(text, part)
		}
		at += distance
		depth--
		if text[at-1] != '\n' {
			continue
		}
		depth += bytes.Count(text[counted:at], []byte("{"))
		counted = at
		if depth == 0 {
			return at + len("}")
		}
	}
}

// bodyEndByTokens is bodyEnd for any layout.
func bodyEndByTokens(text []byte, part span) int {
	depth := 0
	for t := newTokenizer(text, part); !t.atEnd(); t.advance() {
		switch {
		case t.is("{"):
			depth++
		case t.is("}") && depth == 1:
			return t.end
		case t.is("}"):
			depth--
		}
	}
	return -1
}

func countLines(text []byte) int { return bytes.Count(text, []byte("\n")) }

// withLine adds the line to a syntax error in the function. Other errors stay as they are.
func (f *Function) withLine(err error) error {
	syntax, ok := errors.AsType[*syntaxError](err)
	if !ok {
		return err
	}
	m := f.module
	if f.line == 0 {
		// One pass numbers all functions, since a damaged module may have an error in each.
		line, counted := 1, 0
		for _, other := range m.Functions {
			line += countLines(m.text[counted:other.start])
			counted = other.start
			other.line = line
		}
	}
	return fmt.Errorf("line %d: %w", f.line+countLines(m.text[f.start:syntax.at]), err)
}
