package ptx

import (
	"bytes"
	"fmt"
)

// A token is one word, number, string or punctuation mark. Its text is part of the module's.
type token struct {
	kind tokenKind
	text []byte
}

type tokenKind uint8

const (
	endToken       tokenKind = iota
	wordToken                // A name with any suffixes: %r1, %tid.x, ld.shared::cta.u32
	directiveToken           // One word after a dot: .reg, .b32
	numberToken              // 42, 0x1F, 0f3F800000, 1.5e-3
	stringToken              // "nounroll", with its quotes
	markToken                // Any other byte, or << or >>
)

// A tokenizer reads a part of a module's text, in which block comments are already blank.
//
// It keeps the first error and then acts as if the text had ended. Every loop of the parser stops
// at the end of the text, so errors need checking only once, when the parser is done.
type tokenizer struct {
	// token is the next one to be consumed. It starts at start and ends at end.
	token
	start, end int
	source     []byte

	err error
}

// newTokenizer returns a tokenizer that stands at the first token of a part of the text.
func newTokenizer(text []byte, part span) tokenizer {
	t := tokenizer{source: text[:part.end], end: part.start}
	t.advance()
	return t
}

// advance moves on to the next token.
func (t *tokenizer) advance() {
	t.start = skipBlanks(t.source, t.end)
	kind, length := measureToken(t.source[t.start:])
	t.end = t.start + length
	t.token = token{kind: kind, text: t.source[t.start:t.end]}
}

// skipBlanks returns the first place from at on that is neither white space nor in a line comment.
func skipBlanks(text []byte, at int) int {
	for at < len(text) {
		switch {
		case isSpace(text[at]):
			at++
		case text[at] == '/' && at+1 < len(text) && text[at+1] == '/':
			at = endOfLine(text, at)
		default:
			return at
		}
	}
	return at
}

// endOfLine returns the place of the next line break, or the end of the text.
func endOfLine(text []byte, at int) int {
	if length := bytes.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length
	}
	return len(text)
}

// measureToken returns the kind and the length of the token that text starts with.
func measureToken(text []byte) (tokenKind, int) {
	if len(text) == 0 {
		return endToken, 0
	}
	switch first := text[0]; {
	case isDigit(first):
		return numberToken, numberLength(text)
	case isNameByte(first):
		return wordToken, wordLength(text)
	case suffixLength(text) > 0:
		return directiveToken, suffixLength(text)
	case first == '"':
		if length := bytes.IndexAny(text[1:], "\"\n"); length >= 0 && text[1+length] == '"' {
			return stringToken, length + len(`""`)
		}
	case (first == '<' || first == '>') && len(text) > 1 && text[1] == first:
		return markToken, 2
	}
	return markToken, 1
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// nameBytes is a table because names are most of the text.
var nameBytes = func() (table [256]bool) {
	for _, c := range "_$%0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		table[c] = true
	}
	return table
}()

func isNameByte(c byte) bool { return nameBytes[c] }

// wordLength measures a name with its suffixes.
func wordLength(text []byte) int {
	length := 1
	for length < len(text) && isNameByte(text[length]) {
		length++
	}
	for {
		suffix := suffixLength(text[length:])
		if suffix == 0 {
			return length
		}
		length += suffix
	}
}

// suffixLength measures a suffix such as ".u32" or ".L2::128B". It is 0 if text starts with none.
func suffixLength(text []byte) int {
	if len(text) < 2 || text[0] != '.' || !isNameByte(text[1]) || text[1] == '%' {
		return 0
	}
	length := 1
	for length < len(text) {
		switch c := text[length]; {
		case isNameByte(c) && c != '%': // A register may follow an opcode with no space between.
			length++
		case c == ':' && length+1 < len(text) && text[length+1] == ':':
			length += len("::")
		default:
			return length
		}
	}
	return length
}

func numberLength(text []byte) int {
	isDecimal := len(text) < 2 || text[0] != '0' || !bytes.ContainsAny(text[1:2], "xXfFdD")
	hasPoint := false
	for at := 1; at < len(text); at++ {
		c := text[at]
		isExponentSign := (c == '+' || c == '-') && isDecimal && text[at-1]|0x20 == 'e'
		// In ".align 4.b8" the dot starts a directive.
		isPoint := c == '.' && isDecimal && !hasPoint && !startsWithLetter(text[at+1:])
		if !isNameByte(c) && !isExponentSign && !isPoint {
			return at
		}
		hasPoint = hasPoint || isPoint
	}
	return len(text)
}

func startsWithLetter(text []byte) bool {
	return len(text) > 0 && text[0]|0x20 >= 'a' && text[0]|0x20 <= 'z'
}

func (t *tokenizer) atEnd() bool { return t.kind == endToken }

// is reports whether the next token is spelled as text.
func (t *tokenizer) is(text string) bool { return string(t.text) == text }

// accept consumes the next token if it is spelled as text.
func (t *tokenizer) accept(text string) bool {
	if !t.is(text) {
		return false
	}
	t.advance()
	return true
}

// expect consumes the next token, which must be spelled as text.
func (t *tokenizer) expect(text string) {
	if !t.accept(text) {
		t.unexpected(fmt.Sprintf("%q", text))
	}
}

// take consumes the next token, which must be of a kind, and returns its text. what names it for the error.
func (t *tokenizer) take(kind tokenKind, what string) []byte {
	if t.kind != kind {
		t.unexpected(what)
		return nil
	}
	text := t.text
	t.advance()
	return text
}

func (t *tokenizer) unexpected(wanted string) {
	if t.atEnd() {
		t.failf("%s is missing", wanted)
	} else {
		t.failf("found %.40q in place of %s", t.text, wanted)
	}
}

func (t *tokenizer) failf(format string, args ...any) {
	if t.err == nil {
		t.fail(&syntaxError{at: t.start, problem: fmt.Sprintf(format, args...)})
	}
}

// fail keeps the first error, and moves to the end of the text.
func (t *tokenizer) fail(err error) {
	if t.err == nil {
		t.err = err
	}
	t.end = len(t.source)
	t.advance()
}

// A syntaxError is a problem at a place in a module's text. [Function.withLine] turns the place into a line.
type syntaxError struct {
	at      int
	problem string
}

func (e *syntaxError) Error() string { return e.problem }
