// Package ptx reads the kernels of a PTX module, and what their declarations promise.
//
// Libraries hold hundreds of megabytes of PTX, so it searches for the few directives that it needs
// and does not tokenise the code between them.
package ptx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/code"
	"github.com/launchfit/launchfit/occupancy"
)

var (
	versionDirective = regexp.MustCompile(`\A(?:\x{FEFF}|\s|//.*\n|/\*(?s:.*?)\*/)*\.version\s+(\d\d?\.\d\d?)`)
	targetDirective  = regexp.MustCompile(`(?m)^[^/\n]*\.target\s+(sm_\d+[af]?)`)
	debugTarget      = regexp.MustCompile(`\.target.*\bdebug\b`)
	blockComment     = regexp.MustCompile(`//.*|"[^"\n]*"|/\*(?s:.*?)\*/`)
)

const headSize = 4096

// Is reports whether a file that starts with head is PTX.
func Is(head []byte) bool { return versionDirective.Match(head) }

// A Module is parsed PTX. It refers to the text that it was parsed from.
type Module struct {
	devices.Image
	// Functions holds the kernels and device functions that have a body.
	Functions []*Function

	text  []byte
	debug bool
	// declared holds the functions that are declared without a body, but for the driver's own.
	declared map[string]bool
}

// A Function is a kernel or a device function.
type Function struct {
	Name   string
	Kernel bool
	// Header runs from the name to the opening brace, and Body from there to the closing one.
	Header, Body []byte

	start, end int // In the module's text.
}

// Parse finds a module's target and functions.
func Parse(text []byte) (*Module, error) {
	text = bytes.TrimRight(text, "\x00")
	head := text[:min(len(text), headSize)]
	version, target := versionDirective.FindSubmatch(head), targetDirective.FindSubmatch(head)
	if version == nil || target == nil {
		return nil, errors.New("the PTX does not start with .version and .target")
	}
	m := &Module{text: withoutBlockComments(text), debug: debugTarget.Match(head), declared: map[string]bool{}}
	isa, errVersion := devices.ParseVersion(string(version[1]))
	var errTarget error
	m.Target, errTarget = devices.ParseTarget(string(target[1]))
	m.Target.PTX, m.Toolkit = true, devices.ToolkitForPTX(isa)
	return m, cmp.Or(errVersion, errTarget, m.findFunctions())
}

func withoutBlockComments(text []byte) []byte {
	if bytes.IndexByte(text, '*') < 0 || !bytes.Contains(text, []byte("*/")) {
		return text
	}
	return blockComment.ReplaceAllFunc(text, func(match []byte) []byte {
		if match[1] != '*' || match[0] != '/' {
			return match
		}
		return append(bytes.Repeat([]byte("\n"), bytes.Count(match, []byte("\n"))), ' ')
	})
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

// directives returns where a directive such as ".entry" stands as a word of its own, outside
// comments. The search is for the part from name[rare], a letter that PTX seldom has.
func directives(text []byte, name string, rare int) (found []int) {
	tail := []byte(name[rare:])
	for from := 0; ; {
		n := bytes.Index(text[from:], tail)
		if n < 0 {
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

func (m *Module) errorf(at int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", 1+bytes.Count(m.text[:at], []byte("\n")), fmt.Sprintf(format, args...))
}

func (m *Module) findFunctions() error {
	starts := append(directives(m.text, ".entry", 5), directives(m.text, ".func", 1)...)
	slices.Sort(starts)
	for i, start := range starts {
		limit := len(m.text)
		if i+1 < len(starts) {
			limit = starts[i+1]
		}
		f, err := m.readFunction(start, limit)
		if err != nil {
			return err
		}
		if f != nil {
			m.Functions = append(m.Functions, f)
		}
	}
	return nil
}

// readFunction returns nil for a declaration without a body.
func (m *Module) readFunction(start, limit int) (*Function, error) {
	text := m.text[start:limit]
	f := &Function{Kernel: text[1] == 'e', start: start}
	rest := text[1+len(identifier(text[1:])):]
	if rest = bytes.TrimSpace(rest); !f.Kernel && bytes.HasPrefix(rest, []byte("(")) {
		_, rest, _ = bytes.Cut(rest, []byte(")")) // The return value.
		rest = bytes.TrimSpace(rest)
	}
	f.Name = string(identifier(rest))
	open := bodyStart(rest)
	switch {
	case f.Name == "" || open < 0:
		return nil, m.errorf(start, "a function is cut short, or has no name")
	case rest[open] == ';':
		m.declared[f.Name] = !slices.Contains([]string{"vprintf", "malloc", "free", "__assertfail"}, f.Name)
		return nil, nil
	}
	length := bodyLength(rest[open:])
	if length < 0 {
		return nil, m.errorf(start, "the body of %.200s is never closed", f.Name)
	}
	f.Header, f.Body = rest[len(f.Name):open], rest[open:open+length]
	f.end = start + cap(text) - cap(f.Body) + length
	return f, nil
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

// Code returns the module as an image, whose kernels' registers are open until the driver compiles them.
// With inspect, it also reads their code.
func (m *Module) Code(inspect bool) code.Image {
	image := code.Image{Image: m.Image, Empty: len(m.Functions) == 0 && !bytes.Contains(m.text, []byte(".global")) && !bytes.Contains(m.text, []byte(".const"))}
	scope := m.scope()
	var callees []byte
	for _, f := range m.Functions {
		if inspect && !f.Kernel {
			callees = []byte(code.Hash(callees, f.Body))
		}
	}
	for _, f := range m.Functions {
		if !f.Kernel {
			continue
		}
		k := &occupancy.Kernel{
			Symbol: f.Name, Target: m.Target, Virtual: m.Target.CC, Toolkit: m.Toolkit, Stage: occupancy.Uncompiled,
			Registers: code.AnyRegisters, StaticSmem: scope.staticSmem(f), Barriers: barriersOf(f),
			Stack: occupancy.NotShown, SpillStores: occupancy.NotShown, SpillLoads: occupancy.NotShown,
		}
		if readHeader(k, f); inspect {
			k.CodeHash = code.Hash(f.Header, f.Body, callees)
			k.Behavior = scope.profile(f, cmp.Or(k.LaunchBounds, devices.MaxThreadsPerBlock))
		}
		image.Kernels = append(image.Kernels, k)
	}
	return image
}
