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
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

var (
	versionDirective = regexp.MustCompile(`\A(?:\x{FEFF}|\s|//.*\n|/\*(?s:.*?)\*/)*\.version\s+(\d\d?\.\d\d?)`)
	targetDirective  = regexp.MustCompile(`(?m)^[^/\n]*\.target\s+(sm_\d+[af]?)`)
	debugTarget      = regexp.MustCompile(`\.target.*\bdebug\b`)
)

const headSize = 4096

// Limits that keep one module within a gigabyte.
const (
	// mostDeclarations counts functions, their parameters and shared variables together.
	mostDeclarations = 1 << 20
	longestHeader    = 16 << 20
)

var errTooManyDeclarations = fmt.Errorf("the PTX has more than the limit of %d functions, parameters and shared variables", mostDeclarations)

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
	// shared holds where shared variables are declared.
	shared []int

	byName map[string]*Function
	// between holds the text outside the functions, and outer what it declares, once that is needed.
	between []span
	outer   *moduleScope
	opcodes map[string]*Opcode
	// lastKernel is the one kernel whose body is kept. keptBytes is the memory of the device functions' bodies.
	lastKernel *Function
	keptBytes  int
}

// A span is the part of a module's text from start up to, but without, end.
type span struct{ start, end int }

// Function returns the function with a name, or nil if the module has no body for it.
func (m *Module) Function(name string) *Function { return m.byName[name] }

// A Function is a kernel or a device function.
type Function struct {
	Name   string
	Kernel bool

	module *Module
	// headerText runs from the name to the opening brace, and text from there to the closing one.
	headerText, text []byte
	header           *header
	body             *Body
	bodyErr          error

	start, end int             // In the module's text.
	mentions   map[string]bool // What Body has been searched for.
}

// Parse finds a module's target and functions. It blanks the block comments in text.
func Parse(text []byte) (*Module, error) {
	text = bytes.TrimRight(text, "\x00")
	head := text[:min(len(text), headSize)]
	version, target := versionDirective.FindSubmatch(head), targetDirective.FindSubmatch(head)
	if version == nil || target == nil {
		return nil, errors.New("the PTX does not start with .version and .target")
	}
	m := &Module{text: text, debug: debugTarget.Match(head), declared: map[string]bool{}}
	isa, errVersion := devices.ParseVersion(string(version[1]))
	var errTarget error
	m.Target, errTarget = devices.ParseTarget(string(target[1]))
	m.Target.PTX, m.Toolkit = true, code.ToolkitForPTX(isa)
	blankBlockComments(text)
	m.shared = directives(text, ".shared", 2)
	return m, cmp.Or(errVersion, errTarget, m.findFunctions(), m.checkDeclarations())
}

func (m *Module) checkDeclarations() error {
	count, comma := len(m.Functions)+len(m.shared), []byte(",")
	for _, f := range m.Functions {
		count += bytes.Count(f.headerText, comma)
	}
	for i := range m.shared {
		count += bytes.Count(m.sharedDeclaration(i), comma)
	}
	if count > mostDeclarations {
		return errTooManyDeclarations
	}
	return nil
}

func (m *Module) errorf(at int, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", 1+bytes.Count(m.text[:at], []byte("\n")), fmt.Sprintf(format, args...))
}

func (m *Module) findFunctions() error {
	starts := append(directives(m.text, ".entry", 5), directives(m.text, ".func", 1)...)
	if len(starts) > mostDeclarations {
		return errTooManyDeclarations
	}
	slices.Sort(starts)
	m.byName = map[string]*Function{}
	previousEnd := 0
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
			m.byName[f.Name] = f
			m.between = append(m.between, span{start: previousEnd, end: f.start})
			previousEnd = f.end
		}
	}
	m.between = append(m.between, span{start: previousEnd, end: len(m.text)})
	return nil
}

// readFunction returns nil for a declaration without a body.
func (m *Module) readFunction(start, limit int) (*Function, error) {
	text := m.text[start:limit]
	f := &Function{Kernel: text[1] == 'e', start: start, module: m}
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
	case open > longestHeader:
		return nil, m.errorf(start, "the header of %.200s is over the limit of %d MiB", f.Name, longestHeader>>20)
	case rest[open] == ';':
		m.declared[f.Name] = !slices.Contains([]string{"vprintf", "malloc", "free", "__assertfail"}, f.Name)
		return nil, nil
	}
	length := bodyLength(rest[open:])
	if length < 0 {
		return nil, m.errorf(start, "the body of %.200s is never closed", f.Name)
	}
	f.headerText, f.text = rest[len(f.Name):open], rest[open:open+length]
	f.end = start + cap(text) - cap(f.text) + length
	return f, nil
}

// Code returns the module as an image, whose kernels' registers are open until the driver compiles them.
// With inspect, it also reads their code.
func (m *Module) Code(inspect bool) code.Image {
	image := code.Image{Image: m.Image, Empty: len(m.Functions) == 0 && !bytes.Contains(m.text, []byte(".global")) && !bytes.Contains(m.text, []byte(".const"))}
	oldScope := m.oldScope()
	var callees []byte
	for _, f := range m.Functions {
		if inspect && !f.Kernel {
			callees = []byte(code.Hash(callees, f.text))
		}
	}
	for _, f := range m.Functions {
		if !f.Kernel {
			continue
		}
		k := &occupancy.Kernel{
			Symbol: f.Name, Target: m.Target, Virtual: m.Target.CC, Toolkit: m.Toolkit, Stage: occupancy.Uncompiled,
			Registers: code.AnyRegisters, StaticSmem: oldScope.staticSmem(f), Barriers: barriersOf(f),
			Stack: occupancy.NotShown, SpillStores: occupancy.NotShown, SpillLoads: occupancy.NotShown,
		}
		if readHeader(k, f); inspect {
			k.CodeHash = code.Hash(f.headerText, f.text, callees)
			k.Behavior = oldScope.profile(f, cmp.Or(k.LaunchBounds, devices.MaxThreadsPerBlock))
		}
		image.Kernels = append(image.Kernels, k)
	}
	return image
}
