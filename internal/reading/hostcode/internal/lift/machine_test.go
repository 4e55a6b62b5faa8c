package lift

import "slices"

// A number has bits that are known and bits that are not. Those that are not are 0.
type number struct{ bits, known uint64 }

const allBits = ^uint64(0)

func exactly(n uint64) number { return number{bits: n, known: allBits} }

func partly(bits, known uint64) number { return number{bits: bits & known, known: known} }

func truth(holds bool) number {
	if holds {
		return exactly(1)
	}
	return exactly(0)
}

// answers holds what each Condition gives.
type answers [NotNegative + 1]number

// answersFor turns a processor's flags into answers. Below is the carry of x86-64, and its opposite on arm64.
func answersFor(negative, zero, below, overflow bool) (all answers) {
	less := negative != overflow
	for condition, holds := range map[Condition]bool{
		Equal: zero, Less: less, Greater: !less && !zero, Below: below, Above: !below && !zero, Negative: negative,
	} {
		all[condition] = truth(holds)
		all[condition^1] = truth(!holds)
	}
	return all
}

// A machine runs operations.
type machine struct {
	processor *Processor
	registers [EndOfRegisters]number
	flags     answers
	pc        number
	initial   func(address uint64) number // It gives a byte of memory that was not written.
	written   map[uint64]number
	forgotten uint64   // Memory from here on is unknown unless it was written since.
	lost      []uint64 // The values that Forget operations read.
	stopped   bool
}

func newMachine(p *Processor, pc uint64, initial func(uint64) number) *machine {
	return &machine{processor: p, pc: exactly(pc), initial: initial, written: map[uint64]number{}, forgotten: allBits}
}

// step runs the instruction at the start of code, and returns its operations.
func (m *machine) step(code []byte) []Op {
	ops, length := m.processor.Lift(nil, code, m.pc.bits)
	m.pc.bits += uint64(length)
	clear(m.registers[FirstTemporary:FirstVector])
	for _, op := range ops {
		m.run(op)
	}
	return ops
}

func (m *machine) run(op Op) {
	var a number
	if op.A != None {
		a = m.registers[op.A]
	}
	b := exactly(uint64(op.Immediate))
	if op.B != None {
		b = m.registers[op.B]
	}
	address := arithmetic(Add, a, exactly(uint64(op.Immediate)), 0)
	switch op.Kind {
	case Forget:
		m.lost = append(m.lost, a.bits, b.bits)
		m.registers[op.To] = number{}
	case Select:
		m.registers[op.To] = choice(m.registers[op.If], a, b)
	case Load:
		m.registers[op.To] = m.load(address, op.Size)
	case Store:
		m.store(address, uint64(op.Size), b)
	case ForgetMemory:
		m.forgetMemory(op, address, b)
	case Synchronize:
	case Compare:
		m.flags = compared(a, b, op.Size)
	case ForgetFlags:
		m.flags = answers{}
		if op.Size != 0 {
			all := compared(a, exactly(0), op.Size)
			copy(m.flags[Equal:NotEqual+1], all[Equal:])
			copy(m.flags[Negative:], all[Negative:])
		}
	case Test:
		m.registers[op.To] = m.flags[op.Condition]
	case Jump, Branch, Call, Return, Stop:
		m.transfer(op, b)
	default:
		m.registers[op.To] = arithmetic(op.Kind, a, b, op.Size)
	}
}

// transfer also does to the stack or the link register what Call and Return leave out.
func (m *machine) transfer(op Op, target number) {
	stack := &m.registers[m.processor.StackPointer]
	usesStack := m.processor.ReturnAddressSize != 0
	switch {
	case op.Kind == Stop:
		m.stopped = true
	case op.Kind == Branch:
		target = choice(m.registers[op.If], target, m.pc)
	case op.Kind == Call && usesStack:
		stack.bits -= 8
		m.store(*stack, 8, m.pc)
	case op.Kind == Call:
		m.registers[x30] = m.pc
	case op.Kind == Return && usesStack:
		target = m.load(*stack, 8)
		stack.bits += 8
	case op.Kind == Return:
		target = m.registers[x30]
	}
	m.pc = target
}

func (m *machine) byteAt(address uint64) number {
	if b, ok := m.written[address]; ok || address >= m.forgotten {
		return b
	}
	return m.initial(address)
}

func (m *machine) load(address number, size uint8) number {
	n := number{known: allBits << (8 * size)}
	if address.known != allBits {
		return n
	}
	for i := range uint64(size) {
		b := m.byteAt(address.bits + i)
		n.bits |= b.bits & 0xFF << (8 * i)
		n.known |= b.known & 0xFF << (8 * i)
	}
	return n
}

func (m *machine) store(address number, size uint64, n number) {
	if address.known != allBits {
		m.forgetFrom(0)
		return
	}
	for i := range size {
		m.written[address.bits+i] = partly(n.bits>>(8*i), n.known>>(8*i)&0xFF)
	}
}

func (m *machine) forgetMemory(op Op, address, limit number) {
	const longest = 1 << 16
	switch {
	case op.Size != 0:
		m.store(address, uint64(op.Size), number{})
	case op.B != None && limit.known == allBits && limit.bits < longest:
		m.store(address, limit.bits, number{})
	default:
		m.forgetFrom(address.bits)
	}
}

func (m *machine) forgetFrom(start uint64) {
	m.forgotten = min(m.forgotten, start)
	for address := range m.written {
		if address >= start {
			delete(m.written, address)
		}
	}
}

func (m *machine) hasLost(n uint64) bool { return slices.Contains(m.lost, n) }

func choice(condition, yes, no number) number {
	switch {
	case condition.bits != 0:
		return yes
	case condition.known == allBits:
		return no
	}
	return number{}
}

func compared(a, b number, size uint8) answers {
	unused := 64 - 8*size
	if ^(a.known&b.known)<<unused != 0 {
		return answers{}
	}
	left, right := int64(a.bits<<unused), int64(b.bits<<unused)
	negative := left-right < 0
	return answersFor(negative, left == right, uint64(left) < uint64(right), negative != (left < right))
}

func arithmetic(kind Kind, a, b number, size uint8) number {
	both := a.known & b.known
	belowFirstUnknown := both &^ (both + 1)
	unused := exactly(64 - 8*uint64(size))
	switch kind {
	case Move:
		return b
	case Add:
		return partly(a.bits+b.bits, belowFirstUnknown)
	case Subtract:
		return partly(a.bits-b.bits, belowFirstUnknown)
	case Multiply:
		return partly(a.bits*b.bits, belowFirstUnknown)
	case And:
		return partly(a.bits&b.bits, both|a.known&^a.bits|b.known&^b.bits)
	case Or:
		return partly(a.bits|b.bits, both|a.bits|b.bits)
	case Xor:
		return partly(a.bits^b.bits, both)
	case ZeroExtend:
		return shifted(ShiftRight, shifted(ShiftLeft, a, unused), unused)
	case SignExtend:
		return shifted(ShiftRightSigned, shifted(ShiftLeft, a, unused), unused)
	case ShiftLeft, ShiftRight, ShiftRightSigned:
		return shifted(kind, a, b)
	}
	switch {
	case both != allBits || b.bits == 0:
		return number{}
	case kind == Divide:
		return exactly(a.bits / b.bits)
	}
	return exactly(uint64(int64(a.bits) / int64(b.bits)))
}

func shifted(kind Kind, a, count number) number {
	switch n := count.bits; {
	case count.known != allBits:
		return number{}
	case n >= 64:
		panic("a shift by 64 or more")
	case kind == ShiftLeft:
		return partly(a.bits<<n, ^(^a.known << n))
	case kind == ShiftRight:
		return partly(a.bits>>n, ^(^a.known >> n))
	default:
		return partly(uint64(int64(a.bits)>>n), uint64(int64(a.known)>>n))
	}
}
