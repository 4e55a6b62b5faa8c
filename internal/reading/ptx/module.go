package ptx

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"

	"github.com/launchfit/launchfit/devices"
)

var (
	versionDirective = regexp.MustCompile(`\A(?:\x{FEFF}|\s|//.*\n|/\*(?s:.*?)\*/)*\.version\s+(\d\d?\.\d\d?)`)
	targetDirective  = regexp.MustCompile(`(?m)^[^/\n]*\.target\s+(sm_\d+[af]?)`)
	debugTarget      = regexp.MustCompile(`\.target.*\bdebug\b`)
)

// headSize is the bytes within which a module must give its version and its target.
const headSize = 4096

// maxDeclarations keeps one module within a gigabyte. It bounds the functions with their parameters, the
// variables outside functions, and the shared variables inside them.
const maxDeclarations = 1 << 20

var errTooManyDeclarations = fmt.Errorf(
	"the PTX has more than the limit of %d functions, parameters or variables", maxDeclarations)

// Is reports whether a file that starts with head is PTX.
func Is(head []byte) bool { return versionDirective.Match(head) }

// A Module is parsed PTX. It refers to the text that it was parsed from.
type Module struct {
	// Version is that of the PTX ISA.
	Version devices.Version
	Target  devices.Target
	// Debug is true for a module that was compiled with -G.
	Debug bool
	// Functions holds the kernels and device functions that have a body, in the order of the text.
	Functions []*Function

	text   []byte
	byName map[string]*Function
	// declared holds the names of the functions that are declared without a body.
	declared map[string]bool
	// outer is what the module declares outside its functions, or nil until that is needed.
	outer   *moduleScope
	opcodes map[string]*Opcode

	// lastKernel is the one kernel whose body is kept.
	lastKernel *Function
	// reaches numbers the calls of Reach, from 1.
	reaches int

	// These count against limits for the whole module: the memory of the device functions' bodies, the shared
	// variables of all functions, and the references that have been followed.
	keptBytes   int
	sharedCount int
	steps       int
}

// A span is the part of a module's text from start up to, but without, end.
type span struct{ start, end int }

// Parse finds a module's target and functions. It blanks the block comments in text.
func Parse(text []byte) (*Module, error) {
	text = bytes.TrimRight(text, "\x00")
	head := text[:min(len(text), headSize)]
	version := versionDirective.FindSubmatch(head)
	target := targetDirective.FindSubmatch(head)
	if version == nil || target == nil {
		return nil, errors.New("the PTX does not start with .version and .target")
	}
	m := &Module{
		Debug:    debugTarget.Match(head),
		text:     text,
		byName:   map[string]*Function{},
		declared: map[string]bool{},
	}
	var err error
	m.Version, err = devices.ParseVersion(string(version[1]))
	if err != nil {
		return nil, err
	}
	m.Target, err = devices.ParseTarget(string(target[1]))
	if err != nil {
		return nil, err
	}
	m.Target.PTX = true
	blankBlockComments(text)
	if err := m.findFunctions(); err != nil {
		return nil, err
	}
	return m, nil
}

// Function returns the function with a name, or nil if the module has no body for it.
func (m *Module) Function(name string) *Function { return m.byName[name] }

// IsEmpty reports whether the module has neither code nor data.
func (m *Module) IsEmpty() bool {
	if len(m.Functions) > 0 {
		return false
	}
	return !bytes.Contains(m.text, []byte(".global")) && !bytes.Contains(m.text, []byte(".const"))
}

// blankBlockComments overwrites comments with spaces, since a copy of the text may not fit in memory.
// After that no token or comment spans lines, so a tokenizer can start at any line.
func blankBlockComments(text []byte) {
	// The search for one byte is the faster, and most PTX has no asterisk.
	if bytes.IndexByte(text, '*') < 0 || !bytes.Contains(text, []byte("*/")) {
		return
	}
	inString := false
	for at := 0; at+1 < len(text); at++ {
		switch c := text[at]; {
		case c == '"':
			inString = !inString
		case c == '\n':
			inString = false
		case inString || c != '/':
		case text[at+1] == '/':
			at = endOfLine(text, at)
		case text[at+1] == '*':
			length := bytes.Index(text[at+len("/*"):], []byte("*/"))
			if length < 0 {
				return
			}
			blank(text[at : at+length+len("/**/")])
		}
	}
}

// blank overwrites text with spaces, but keeps its lines.
func blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}
