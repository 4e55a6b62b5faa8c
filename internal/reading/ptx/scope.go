package ptx

import (
	"regexp"
	"slices"
	"strconv"
)

// A scope holds what is declared between a { and its }. Its maps are nil until they are needed.
type scope struct {
	// names holds the registers and the variables.
	names map[string]Operand
	// ranges holds the counts of declarations such as %r<100>, by the name before the <. Such a register
	// enters names when it is first used, so that a large count costs nothing.
	ranges map[string]int

	// labels holds the block of each label, and tables the labels of each .branchtargets.
	labels map[string]int
	tables map[string][]string
	// jumps holds the branches in this scope whose labels have not been found yet.
	jumps []jump
}

var specialRegister = regexp.MustCompile(`^%(` +
	`n?tid|laneid|n?warpid|n?ctaid|n?smid|gridid|lanemask_(eq|le|lt|ge|gt)|` +
	`is_explicit_cluster|n?clusterid|cluster_n?cta(id|rank)|` +
	`clock(_hi|64)?|globaltimer(_lo|_hi)?|pm[0-7](_64)?|envreg\d\d?|` +
	`(total|aggr|dynamic)_smem_size|reserved_smem_offset_\w+|current_graph_exec)$`)

func (p *parser) openScope() { p.scopes = append(p.scopes, &scope{}) }

func (p *parser) innermost() *scope { return p.scopes[len(p.scopes)-1] }

func (p *parser) closeScope() {
	closed := p.innermost()
	p.scopes = p.scopes[:len(p.scopes)-1]
	p.resolveJumps(closed)
}

// declare adds a name to the innermost scope.
func (p *parser) declare(name string, meaning Operand) {
	if _, taken := p.innermost().names[name]; taken {
		p.failf("%.40q is declared twice", name)
	}
	p.bind(p.innermost(), name, meaning)
}

func (p *parser) bind(s *scope, name string, meaning Operand) Operand {
	if s.names == nil {
		s.names = map[string]Operand{}
	}
	s.names[name] = meaning
	p.spend(entryBytes + len(name))
	return meaning
}

func (p *parser) newRegister(name string) Operand {
	p.body.Registers = append(p.body.Registers, name)
	return Operand{Kind: Register, Number: int64(len(p.body.Registers) - 1)}
}

// registers reads a declaration such as `.reg .b32 a, b, %r<100>;`.
func (p *parser) registers() {
	p.variableType()
	for more := true; more; more = p.accept(",") {
		name := string(p.take(wordToken, "a name"))
		if !p.accept("<") {
			p.declare(name, p.newRegister(name))
			continue
		}
		s := p.innermost()
		if s.ranges == nil {
			s.ranges = map[string]int{}
		}
		s.ranges[name] = int(min(uint64(p.number()), MaxVariableBytes))
		p.spend(entryBytes + len(name))
		p.expect(">")
	}
	p.expect(";")
}

// resolve returns what a name with no suffix means here.
func (p *parser) resolve(name []byte) Operand {
	for _, s := range slices.Backward(p.scopes) {
		if meaning, ok := s.names[string(name)]; ok {
			return meaning
		}
		if p.inRange(s, name) {
			text := string(name)
			return p.bind(s, text, p.newRegister(text))
		}
	}
	text := string(name)
	return p.bind(p.scopes[0], text, p.resolveOutside(text))
}

// inRange reports whether a name such as %r12 is among those that a scope declares as %r<100>.
func (p *parser) inRange(s *scope, name []byte) bool {
	const maxDigits = 9
	if len(s.ranges) == 0 {
		return false
	}
	split := len(name)
	for split > 0 && isDigit(name[split-1]) && len(name)-split < maxDigits {
		split--
	}
	digits := string(name[split:])
	index, err := strconv.Atoi(digits)
	if err != nil || index >= s.ranges[string(name[:split])] {
		return false
	}
	if len(digits) > 1 && digits[0] == '0' {
		p.failf("%.40q may be another name of a register", name)
	}
	return true
}

// resolveOutside returns the meaning of a name that the function does not declare.
func (p *parser) resolveOutside(name string) Operand {
	variable := p.module.moduleScope().variables[name]
	switch {
	case name == "_":
		return Operand{Kind: Sink}
	case variable != nil, name == "", name[0] != '%', p.module.byName[name] != nil:
		return Operand{Kind: Symbol, Name: name, Variable: variable}
	case specialRegister.MatchString(name):
		return Operand{Kind: Special, Name: name}
	}
	return p.newRegister(name)
}
