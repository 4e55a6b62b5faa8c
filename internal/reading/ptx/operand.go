package ptx

import "bytes"

// operands reads a list with commas between, which may be empty, up to but without the closing mark.
func (p *parser) operands(closer string, depth int) []Operand {
	if p.is(closer) {
		return nil
	}
	first := len(p.pending)
	for more := true; more; more = p.accept(",") {
		operand := p.operand(depth)
		p.pending = append(p.pending, operand)
	}
	list := p.store(p.pending[first:]...)
	p.pending = p.pending[:first]
	return list
}

// store returns a lasting copy of a list. Many lists share one allocation, which makes parsing much faster.
func (p *parser) store(list ...Operand) []Operand {
	const bytesOfTextPerOperand, mostAtOnce = 12, 512
	if len(list) > len(p.storage) {
		expected := (len(p.source) - p.start) / bytesOfTextPerOperand
		p.storage = make([]Operand, len(list)+min(expected, mostAtOnce))
	}
	stored := p.storage[:len(list):len(list)]
	p.storage = p.storage[len(list):]
	copy(stored, list)
	return stored
}

// operand reads one operand. depth counts the brackets that it is in.
func (p *parser) operand(depth int) Operand {
	p.spend(operandBytes)
	switch {
	case p.kind == wordToken && !p.is("WARP_SZ"):
		first := p.named()
		if first.Kind == Symbol {
			first.Number = p.offset()
		}
		return p.maybePair(first)
	case depth > maxNesting:
		p.failf("an operand is nested too deeply")
		return Operand{}
	case p.accept("!"):
		predicate := p.named()
		predicate.Negated = true
		return predicate
	case p.accept("["):
		return p.address(depth + 1)
	case p.accept("{"):
		vector := Operand{Kind: Vector, Elements: p.operands("}", depth+1)}
		p.expect("}")
		return p.maybePair(vector)
	}
	return p.literal()
}

// maybePair reads the predicate that may follow a result, as in %r1|%p1.
func (p *parser) maybePair(first Operand) Operand {
	if !p.accept("|") {
		return first
	}
	p.spend(2 * operandBytes)
	return Operand{Kind: Pair, Elements: p.store(first, p.named())}
}

// address reads the rest of [%rd1+8], [tile], [1024] or [texture, {%f1, %f2}].
func (p *parser) address(depth int) Operand {
	p.spend(operandBytes)
	var base Operand
	if p.kind == wordToken {
		base = p.named()
	} else {
		base = Operand{Kind: Integer, Number: p.integer()}
	}
	address := Operand{Kind: Address, Number: p.offset()}
	if p.accept(",") {
		address.Elements = append([]Operand{base}, p.operands("]", depth)...)
	} else {
		address.Elements = p.store(base)
	}
	p.expect("]")
	return address
}

// named reads a register, a variable, a function or the sink.
func (p *parser) named() Operand {
	word := p.take(wordToken, "a name")
	name, suffix, hasSuffix := bytes.Cut(word, []byte("."))
	operand := p.resolve(name)
	switch {
	case !hasSuffix:
		return operand
	case operand.Kind == Special:
		return Operand{Kind: Special, Name: string(word)}
	case operand.Kind == Register:
		p.spend(operandBytes + len(suffix))
		return Operand{Kind: Part, Name: string(suffix), Elements: p.store(operand)}
	}
	p.failf("%.40q is no part of a register", word)
	return Operand{}
}

// callOperands reads `(retval0), callee, (param0, param1), prototype`, of which only the callee must be there.
func (p *parser) callOperands() []Operand {
	const operandCount = 3
	p.spend(operandCount * operandBytes)
	results, arguments := Operand{Kind: List}, Operand{Kind: List}
	if p.is("(") {
		results = p.list()
		p.expect(",")
	}
	callee := p.named()
	more := p.accept(",")
	if more && p.is("(") {
		arguments = p.list()
		more = p.accept(",")
	}
	if more {
		// What a call through a pointer says of its possible callees is only a hint to the compiler.
		p.take(wordToken, "a prototype")
	}
	return p.store(results, callee, arguments)
}

func (p *parser) list() Operand {
	p.expect("(")
	list := Operand{Kind: List, Elements: p.operands(")", 1)}
	p.expect(")")
	return list
}
