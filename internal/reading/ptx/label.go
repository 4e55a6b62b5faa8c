package ptx

import "strconv"

// A jump is a branch whose target is not known yet. A label may stand after the branch, and in any scope
// around it, so labels are looked up as each scope closes.
type jump struct {
	block int
	// name is a label, or for brx.idx a table of them.
	name    string
	toTable bool
	// entry is the label's place in that table, or noEntry.
	entry int
}

const noEntry = -1

// jumpTarget reads the name that a branch goes to, and returns the operand that resolveJumps will fill in.
func (p *parser) jumpTarget(kind OperandKind) Operand {
	name := string(p.take(wordToken, "a label"))
	s := p.innermost()
	s.jumps = append(s.jumps, jump{block: len(p.body.Blocks) - 1, name: name, toTable: kind == List, entry: noEntry})
	p.spend(entryBytes + len(name))
	return Operand{Kind: kind, Name: name}
}

// labelled reads what follows "name:".
func (p *parser) labelled(name string) {
	s := p.innermost()
	if _, taken := s.labels[name]; taken || s.tables[name] != nil {
		p.failf("the label %.40q is defined twice", name)
	}
	p.spend(entryBytes + len(name))
	switch {
	case p.accept(".callprototype"), p.accept(".calltargets"):
		p.skipPast(";")
	case p.accept(".branchtargets"):
		if s.tables == nil {
			s.tables = map[string][]string{}
		}
		s.tables[name] = p.branchTargets()
	default:
		// Labels in a row share a block, but the entry has none, so that nothing branches to it.
		last := len(p.body.Blocks) - 1
		if last == 0 || p.body.Blocks[last].End > p.body.Blocks[last].First {
			p.startBlock()
		}
		if s.labels == nil {
			s.labels = map[string]int{}
		}
		s.labels[name] = len(p.body.Blocks) - 1
	}
}

// branchTargets reads a list of labels, in which L<2> stands for L0 and L1.
func (p *parser) branchTargets() []string {
	var labels []string
	add := func(label string) {
		labels = append(labels, label)
		p.spend(operandBytes + len(label))
	}
	for more := true; more; more = p.accept(",") {
		name := string(p.take(wordToken, "a label"))
		if !p.accept("<") {
			add(name)
			continue
		}
		count := p.number()
		for i := int64(0); i < count && p.err == nil; i++ {
			add(name + strconv.FormatInt(i, 10))
		}
		p.expect(">")
	}
	p.expect(";")
	return labels
}

// resolveJumps fills in the branches to the labels of a scope that has closed, and passes the others outwards.
func (p *parser) resolveJumps(closed *scope) {
	// The list grows while it is read, by a jump for each label of a table.
	for i := 0; i < len(closed.jumps) && p.err == nil; i++ {
		j := closed.jumps[i]
		target, isLabel := closed.labels[j.name]
		table := closed.tables[j.name]
		switch {
		case j.toTable && table != nil:
			closed.jumps = append(closed.jumps, p.expandTable(j.block, table)...)
		case !j.toTable && isLabel:
			p.setTarget(j, target)
		case len(p.scopes) > 0:
			p.innermost().jumps = append(p.innermost().jumps, j)
		default:
			p.failf("the label %.40q is not defined", j.name)
		}
	}
}

// branchOperand returns the last operand of the branch that ends a block.
func (p *parser) branchOperand(block int) *Operand {
	operands := p.body.Instructions[p.body.Blocks[block].End-1].Operands
	return &operands[len(operands)-1]
}

// expandTable makes room for the targets of the brx.idx that ends a block, and returns a jump for each.
func (p *parser) expandTable(block int, table []string) []jump {
	p.spend(len(table) * (operandBytes + entryBytes))
	*p.branchOperand(block) = Operand{Kind: List, Elements: make([]Operand, len(table))}
	p.body.Blocks[block].Targets = make([]int, len(table))
	jumps := make([]jump, len(table))
	for entry, label := range table {
		jumps[entry] = jump{block: block, name: label, entry: entry}
	}
	return jumps
}

func (p *parser) setTarget(j jump, target int) {
	label := Operand{Kind: Label, Name: j.name, Number: int64(target)}
	block := &p.body.Blocks[j.block]
	if j.entry == noEntry {
		*p.branchOperand(j.block) = label
		block.Targets = []int{target}
		return
	}
	p.branchOperand(j.block).Elements[j.entry] = label
	block.Targets[j.entry] = target
}
