package ptx

import "bytes"

// MaxVariableBytes is where the sizes of variables are cut off, which keeps their sums far from overflow.
// No kernel with this much shared memory, or with parameters this large, launches.
const MaxVariableBytes = 1 << 28

// A variableType is what a declaration says before its names, such as ".extern .shared .align 4 .b8".
type variableType struct {
	space      Space
	isRegister bool
	external   bool
	// size is the bytes of one element, and align its alignment.
	size, align int
}

// startsVariable reports whether the next token starts the declaration of a variable in memory.
func (t *tokenizer) startsVariable() bool {
	return t.kind == directiveToken && (spaceNamed(string(t.text[1:])) != Generic || t.is(".extern"))
}

func (t *tokenizer) variableType() variableType {
	var v variableType
	elementBytes, lanes := 0, 1
	// After .ptr, a state space and an alignment are those of what is pointed to.
	isPointer := false
	for t.kind == directiveToken {
		word := string(t.text[1:])
		t.advance()
		switch {
		case word == "align":
			if align := t.count(); !isPointer {
				v.align = align
			}
		case word == "attribute":
			t.skipParentheses()
		case word == "extern":
			v.external = true
		case word == "ptr":
			isPointer = true
		case word == "reg":
			v.isRegister = true
		case word == "texref", word == "samplerref", word == "surfref":
			elementBytes = 8 // The driver passes a handle.
		case spaceNamed(word) != Generic:
			if !isPointer {
				v.space = spaceNamed(word)
			}
		case vectorLanes[word] > 0:
			lanes = vectorLanes[word]
		case types[word].Kind != NoType:
			elementBytes = max(types[word].Bits/8, 1)
		default:
			t.failf("a declaration has the unknown word .%.40s", word)
		}
	}
	if elementBytes == 0 {
		t.unexpected("a type")
	}
	v.size = elementBytes * lanes
	v.align = max(v.align, v.size, 1)
	return v
}

// count reads a size or an alignment.
func (t *tokenizer) count() int { return int(min(uint64(t.integer()), MaxVariableBytes)) }

// declarator reads one name of a declaration, with its array bounds and its initialiser.
func (t *tokenizer) declarator(of variableType) *Variable {
	place := t.start
	v := &Variable{
		Name:     string(t.take(wordToken, "a name")),
		Space:    of.space,
		Size:     of.size,
		Align:    of.align,
		External: of.external,
		place:    place,
	}
	for t.accept("[") {
		elements := 0 // An array may leave its length open.
		if !t.is("]") {
			elements = t.count()
		}
		v.Size = int(min(int64(v.Size)*int64(elements), MaxVariableBytes))
		t.expect("]")
	}
	if t.accept("=") {
		t.skipInitialiser()
	}
	return v
}

// variables reads a declaration, which may name several variables of one type.
func (t *tokenizer) variables(declare func(*Variable)) {
	of := t.variableType()
	for more := true; more; more = t.accept(",") {
		declare(t.declarator(of))
	}
	t.expect(";")
}

// skipInitialiser moves to the comma or the semicolon after a variable's initial value.
func (t *tokenizer) skipInitialiser() {
	// Tables can take megabytes. Compilers write them as one list with no comments, which needs no tokens.
	if t.is("{") {
		list, _, closed := bytes.Cut(t.source[t.end:], []byte("}"))
		if closed && bytes.IndexByte(list, '{') < 0 && bytes.IndexByte(list, '/') < 0 {
			t.end += len(list) + len("}")
			t.advance()
			return
		}
	}
	for depth := 0; !t.atEnd() && !t.is(";") && (depth > 0 || !t.is(",")); t.advance() {
		switch {
		case t.is("{"), t.is("("):
			depth++
		case t.is("}"), t.is(")"):
			depth--
		}
	}
}

// skipParentheses moves past a group such as "(.unified(1, 2))".
func (t *tokenizer) skipParentheses() {
	t.expect("(")
	for depth := 1; depth > 0; t.advance() {
		switch {
		case t.atEnd():
			t.unexpected(`")"`)
			return
		case t.is("("):
			depth++
		case t.is(")"):
			depth--
		}
	}
}
