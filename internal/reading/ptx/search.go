package ptx

import (
	"bytes"
	"iter"
	"slices"
)

// A keyword is the start of a token that is searched for.
type keyword struct {
	text string
	// rare is the index of a letter that PTX seldom has. Searching for the text from there on is much faster.
	rare int
}

var (
	entryKeyword  = keyword{text: ".entry", rare: 5}
	funcKeyword   = keyword{text: ".func", rare: 1}
	sharedKeyword = keyword{text: ".shared", rare: 2}
	// This one also starts "barrier".
	barKeyword = keyword{text: "bar"}
)

// A match is a tokenizer that stands at a token which was searched for.
type match struct {
	tokenizer
	// previous is the token before it. It may be the zero token where that is on another line.
	previous token
}

// search yields the tokens that start with a keyword. It tokenises only the lines in which the keyword's text
// occurs, which is enough to tell a token from a part of a comment, a string or a longer word.
func search(text []byte, part span, word keyword) iter.Seq[*match] {
	return func(yield func(*match) bool) {
		var found match
		for from := part.start; ; {
			at := nextOccurrence(text[:part.end], from, word)
			if at < 0 {
				return
			}
			lineStart := from + bytes.LastIndexByte(text[from:at], '\n') + 1
			found = match{tokenizer: newTokenizer(text, span{start: lineStart, end: part.end})}
			for found.start < at {
				found.previous = found.token
				found.advance()
			}
			if found.start > at {
				from = found.start
				continue
			}
			from = found.end
			if !yield(&found) {
				return
			}
		}
	}
}

// nextOccurrence returns the first place of a keyword's text that may start a token, or -1.
func nextOccurrence(text []byte, from int, word keyword) int {
	tail := []byte(word.text[word.rare:])
	for next := from + word.rare; next < len(text); {
		distance := bytes.Index(text[next:], tail)
		if distance < 0 {
			break
		}
		at := next + distance - word.rare
		if string(text[at:at+len(word.text)]) == word.text && mayEndBeforeToken(text[:at]) {
			return at
		}
		next += distance + 1
	}
	return -1
}

// mayEndBeforeToken is false for a text that ends in the middle of a word, as "ld" does in "ld.shared".
func mayEndBeforeToken(text []byte) bool {
	if len(text) == 0 || !isNameByte(text[len(text)-1]) {
		return true
	}
	endsWith := func(linkage string) bool { return bytes.HasSuffix(text, []byte(linkage)) }
	return endsWith(".visible") || endsWith(".extern") || endsWith(".weak")
}

// Mentions reports whether a text occurs anywhere in the function's body, even in a comment or a longer word.
// It is much faster than parsing.
func (f *Function) Mentions(text string) bool {
	if found, searched := f.mentions[text]; searched {
		return found
	}
	body := f.bodyText()
	found := bytes.Contains(body, []byte(text))
	// A large function is searched once, however many kernels call it.
	const largeBytes = 1024
	if !f.Kernel && len(body) > largeBytes {
		if f.mentions == nil {
			f.mentions = map[string]bool{}
		}
		f.mentions[text] = found
	}
	return found
}

// Occurrences counts the tokens of the function's body that are a name.
func (f *Function) Occurrences(name string) int {
	count := 0
	for found := range search(f.module.text, f.bodySpan(), keyword{text: name}) {
		if found.is(name) {
			count++
		}
	}
	return count
}

// Barriers returns the function's bar and barrier instructions, without parsing the rest. They have neither a
// Guard nor a Position, and the Number of a Register means nothing.
func (f *Function) Barriers() ([]Instruction, error) {
	var p *parser
	for found := range search(f.module.text, f.bodySpan(), barKeyword) {
		word := found.text
		name, _, hasModifier := bytes.Cut(word, []byte("."))
		if string(name) != "bar" && string(name) != "barrier" {
			continue
		}
		found.advance()
		if !hasModifier && found.kind != directiveToken {
			continue // It is the name of a variable or a function.
		}
		if p == nil {
			p = newParser(f, maxBodyBytes)
			p.openScope()
		}
		p.tokenizer = found.tokenizer
		p.instruction(Operand{}, word)
		if p.err != nil {
			return nil, f.withLine(p.err)
		}
	}
	if p == nil {
		return nil, nil
	}
	return p.body.Instructions, nil
}

// sharedVariables is a list of variables in shared memory, with why it may be incomplete.
type sharedVariables struct {
	list []*Variable
	err  error
}

// SharedVariables returns the variables that the function declares in shared memory, without parsing the rest.
// They are not the pointers that its Body has. With an error, some may be missing.
func (f *Function) SharedVariables() ([]*Variable, error) {
	if f.shared == nil {
		f.shared = f.findSharedVariables()
	}
	return slices.Clip(f.shared.list), f.shared.err
}

func (f *Function) findSharedVariables() *sharedVariables {
	shared := &sharedVariables{}
	for found := range search(f.module.text, f.bodySpan(), sharedKeyword) {
		external := string(found.previous.text) == ".extern"
		// In "ld .shared" and ".ptr .shared" it is a modifier.
		isModifier := found.previous.kind == wordToken || found.previous.kind == directiveToken
		if isModifier && !external {
			continue
		}
		found.variables(func(v *Variable) {
			f.module.sharedCount++
			if f.module.sharedCount > maxDeclarations {
				found.fail(errTooManyDeclarations)
			}
			if found.err == nil {
				v.External = external
				shared.list = append(shared.list, v)
			}
		})
		if found.err != nil {
			shared.err = f.withLine(found.err)
			break
		}
	}
	return shared
}
