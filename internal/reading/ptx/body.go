package ptx

import (
	"errors"
	"slices"
)

// ErrTooLarge is the error of a body that would take too much memory. Only generated code is that large.
var ErrTooLarge = errors.New("it is too large")

// Parsed code takes about ten times the memory of its text, so it has limits of its own. All are bytes.
const (
	maxBodyBytes = 96 << 20
	// maxKeptBytes is for the device functions of a module together.
	maxKeptBytes = 192 << 20

	// These are about what an instruction, an operand, and a block or a declared name take.
	instructionBytes = 128
	operandBytes     = 64
	entryBytes       = 128
)

// Body parses the function's code. An error says that this one body cannot be known in full.
//
// The bodies of device functions are kept, since many kernels may call them. That of a kernel is kept
// until another kernel's is asked for. Callers must not change a body.
func (f *Function) Body() (*Body, error) {
	if f.body != nil || f.bodyErr != nil {
		return f.body, f.bodyErr
	}
	m := f.module
	budget := maxBodyBytes
	if f.Kernel {
		if m.lastKernel != nil {
			m.lastKernel.body = nil
		}
		m.lastKernel = f
	} else {
		budget = min(budget, maxKeptBytes-m.keptBytes)
	}
	p := newParser(f, budget)
	p.function(f.parsedHeader())
	if p.err != nil {
		f.bodyErr = f.withLine(p.err)
		return nil, f.bodyErr
	}
	if !f.Kernel {
		m.keptBytes += budget - p.budget
	}
	f.body = p.body
	return f.body, nil
}

// A parser reads the body of one function.
type parser struct {
	tokenizer
	module *Module
	body   *Body
	// budget is the bytes that the body may still take.
	budget int

	// scopes holds the { } scopes that are open, the outermost first.
	scopes []*scope
	// blockIsOpen is false after an instruction that ends its block.
	blockIsOpen bool
	// position is that of the last .loc. outermost maps each place that a .loc has named to its Position.
	position  Position
	outermost map[sourcePlace]Position
	// pending holds the operands of the lists that are being read, and storage is room for finished lists.
	pending, storage []Operand
}

func newParser(f *Function, budget int) *parser {
	const maxOpcodes = 1 << 14 // Real modules have a few hundred.
	m := f.module
	if m.opcodes == nil || len(m.opcodes) > maxOpcodes {
		m.opcodes = map[string]*Opcode{}
	}
	return &parser{
		tokenizer: newTokenizer(m.text, f.bodySpan()),
		module:    m,
		body:      &Body{},
		budget:    budget,
		outermost: map[sourcePlace]Position{},
	}
}

// spend counts memory against the budget.
func (p *parser) spend(bytes int) {
	p.budget -= bytes
	if p.budget < 0 {
		p.fail(ErrTooLarge)
	}
}

func (p *parser) function(h *header) {
	if h.err != nil {
		p.fail(h.err)
	}
	if h.inRegisters {
		p.failf("parameters in registers are not supported")
	}
	// The parameters have a scope around that of the body.
	p.openScope()
	for _, v := range slices.Concat(h.results, h.params) {
		p.declare(v.Name, Operand{Kind: Symbol, Name: v.Name, Variable: v})
	}
	p.startBlock()
	p.braces()
	if !p.atEnd() {
		p.unexpected("the end of the function")
	}
	p.closeScope()
}

// braces reads the statements from a { to its }.
func (p *parser) braces() {
	if len(p.scopes) > maxNesting {
		p.failf("scopes are nested too deeply")
		return
	}
	p.expect("{")
	p.openScope()
	for !p.atEnd() && !p.is("}") {
		p.statement()
	}
	p.closeScope()
	p.expect("}")
}

func (p *parser) statement() {
	switch {
	case p.kind == wordToken:
		word := p.take(wordToken, "an instruction")
		if p.accept(":") {
			p.labelled(string(word))
		} else {
			p.instruction(Operand{}, word)
		}
	case p.accept("@"):
		guard := p.operand(0)
		if guard.Kind != Register {
			p.failf("a guard is no register")
		}
		p.instruction(guard, p.take(wordToken, "an instruction"))
	case p.accept(".loc"):
		p.location()
	case p.is("{"):
		p.braces()
	case p.is(".reg"):
		p.registers()
	case p.is(".pragma"):
		p.skipPragma()
	case p.startsVariable():
		p.variables(func(v *Variable) {
			p.body.Variables = append(p.body.Variables, v)
			p.declare(v.Name, Operand{Kind: Symbol, Name: v.Name, Variable: v})
		})
	default:
		p.expect(";") // Inline assembly leaves empty statements.
	}
}

// instruction reads what follows an instruction's first word.
func (p *parser) instruction(guard Operand, word []byte) {
	in := Instruction{Guard: guard, Opcode: p.opcode(word), Position: p.position}
	if !p.blockIsOpen {
		p.startBlock()
	}
	switch in.Name {
	case "call":
		in.Operands = p.callOperands()
	case "bra":
		in.Operands = []Operand{p.jumpTarget(Label)}
	case "brx":
		index := p.operand(0)
		p.expect(",")
		in.Operands = []Operand{index, p.jumpTarget(List)}
	default:
		in.Operands = p.operands(";", 0)
	}
	p.expect(";")
	p.spend(instructionBytes)
	p.body.Instructions = append(p.body.Instructions, in)

	block := &p.body.Blocks[len(p.body.Blocks)-1]
	block.End = len(p.body.Instructions)
	switch in.Name {
	case "bra", "brx", "ret", "exit", "trap":
		block.FallsThrough = guard.Kind != NoOperand
		p.blockIsOpen = false
	}
}

func (p *parser) startBlock() {
	next := len(p.body.Instructions)
	p.body.Blocks = append(p.body.Blocks, Block{First: next, End: next, FallsThrough: true})
	p.blockIsOpen = true
	p.spend(entryBytes)
}

// A sourcePlace is a file, a line and a column, as .loc gives them.
type sourcePlace struct{ file, line, column int }

func (p *parser) sourcePlace() sourcePlace {
	return sourcePlace{file: int(p.number()), line: int(p.number()), column: int(p.number())}
}

// location reads the rest of `.loc 2 107 3, function_name $L__info_string0, inlined_at 1 12 5`.
func (p *parser) location() {
	place := p.sourcePlace()
	p.position = Position{File: place.file, Line: place.line}
	if p.accept(",") {
		p.expect("function_name")
		p.advance() // This is a label, or the name of a section.
		p.offset()
		p.expect(",")
		p.expect("inlined_at")
		// The call may be in inlined code itself. The latest .loc for its place then says where.
		call := p.sourcePlace()
		p.position = Position{File: call.file, Line: call.line}
		if outer, ok := p.outermost[call]; ok {
			p.position = outer
		}
	}
	if _, seen := p.outermost[place]; !seen {
		p.spend(entryBytes)
	}
	p.outermost[place] = p.position
}
