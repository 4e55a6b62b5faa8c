package ptx

import "bytes"

// blankBlockComments overwrites comments with spaces, since a copy of the text may not fit in memory.
func blankBlockComments(text []byte) {
	if bytes.IndexByte(text, '*') < 0 || !bytes.Contains(text, []byte("*/")) {
		return
	}
	inString := false
	for at := 0; at+1 < len(text); at++ {
		switch c := text[at]; {
		case c == '"' || c == '\n':
			inString = !inString && c == '"'
		case inString || c != '/':
		case text[at+1] == '/':
			line, _, _ := bytes.Cut(text[at:], []byte("\n"))
			at += len(line)
		case text[at+1] == '*':
			length := bytes.Index(text[at+2:], []byte("*/"))
			if length < 0 {
				return
			}
			for i, c := range text[at : at+length+len("/**/")] {
				if c != '\n' {
					text[at+i] = ' '
				}
			}
		}
	}
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// directives returns where a directive such as ".entry" stands as a word of its own, outside
// comments. The search is for the part from name[rare], a letter that PTX seldom has.
// It stops once it has found too many.
func directives(text []byte, name string, rare int) (found []int) {
	tail := []byte(name[rare:])
	for from := 0; ; {
		n := bytes.Index(text[from:], tail)
		if n < 0 || len(found) > mostDeclarations {
			return found
		}
		at, end := from+n-rare, from+n+len(tail)
		from = end
		if at < 1 || end == len(text) || !isSpace(text[end]) && text[end] != '(' || string(text[at:end]) != name {
			continue
		}
		if before := text[at-1]; !isSpace(before) && before != ';' && before != '{' && before != '}' {
			continue
		}
		if line := lineBefore(text, at); !bytes.Contains(line, []byte("//")) && bytes.Count(line, []byte(`"`))%2 == 0 {
			found = append(found, at)
		}
	}
}

// lineBefore returns the start of the line that at is in, or a bounded part of a very long one.
func lineBefore(text []byte, at int) []byte {
	line := text[max(at-512, 0):at]
	return line[bytes.LastIndexByte(line, '\n')+1:]
}

// bodyStart returns the brace that opens a body or the semicolon that ends a declaration, or -1.
func bodyStart(text []byte) int {
	brace := bytes.IndexByte(text, '{')
	header := text
	if brace >= 0 {
		header = text[:brace]
	}
	if end := bytes.IndexByte(header, ';'); end >= 0 && !bytes.Contains(header[:end], []byte(".pragma")) {
		return end
	}
	return brace
}

// bodyLength returns the length of the braced block that text starts with, or -1.
func bodyLength(text []byte) int {
	// Compilers close a body at the start of a line, and up to there braces can be counted in bulk.
	for at, from, depth := 0, 0, 0; ; at++ {
		n := bytes.IndexByte(text[at:], '}')
		if n < 0 {
			break
		}
		if at, depth = at+n, depth-1; text[at-1] == '\n' {
			if depth, from = depth+bytes.Count(text[from:at], []byte("{")), at; depth == 0 {
				return at + 1
			}
		}
	}
	return nestedLength(text)
}

// nestedLength is bodyLength for any layout, with braces in comments too.
func nestedLength(text []byte) int {
	inComment := func(at int) bool { return bytes.Contains(lineBefore(text, at), []byte("//")) }
	for at, depth := 0, 0; ; {
		closer := bytes.IndexByte(text[at:], '}')
		if closer < 0 {
			return -1
		}
		for end := at + closer; ; at++ {
			opener := bytes.IndexByte(text[at:end], '{')
			if opener < 0 {
				at = end
				break
			}
			if at += opener; !inComment(at) {
				depth++
			}
		}
		if !inComment(at) {
			if depth--; depth <= 0 {
				return at + 1
			}
		}
		at++
	}
}

func isNameByte(c byte) bool {
	return c == '_' || c == '$' || c == '%' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z'
}

func identifier(text []byte) []byte {
	for i, c := range text {
		if !isNameByte(c) {
			return text[:i]
		}
	}
	return text
}
