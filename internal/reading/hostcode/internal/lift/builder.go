package lift

// The temporaries. Each has one role, so that a helper never overwrites what its caller holds.
const (
	tempAddress = FirstTemporary + iota // The base of a memory operand.
	tempLeft                            // The first operand.
	tempRight                           // The second operand.
	tempScratch                         // It does not outlive a call of a helper.
	tempResult                          // The result. A vector result takes this and the next three.
	tempExtra1
	tempExtra2
	tempExtra3
)

// A value is a register, or if that is None a constant.
type value struct {
	register Register
	constant int64
}

func in(r Register) value { return value{register: r} }

func constant(n int64) value { return value{register: None, constant: n} }

// A location is an address in memory. If its base is None, it is in thread-local storage, which is not followed.
type location struct {
	base   Register
	offset int64
}

func (l location) plus(bytes int) location {
	return location{base: l.base, offset: l.offset + int64(bytes)}
}

// A builder appends operations. It sets the registers that an operation does not use to None.
type builder struct {
	ops []Op
}

// apply appends to = left KIND right.
func (b *builder) apply(kind Kind, to, left Register, right value) {
	b.ops = append(b.ops, Op{Kind: kind, To: to, A: left, B: right.register, If: None, Immediate: right.constant})
}

// sized is apply for the kinds that have a Size.
func (b *builder) sized(kind Kind, to, left Register, right value, size int) {
	b.apply(kind, to, left, right)
	b.last().Size = uint8(size)
}

func (b *builder) last() *Op { return &b.ops[len(b.ops)-1] }

// only appends an operation without operands.
func (b *builder) only(kind Kind) { b.apply(kind, None, None, constant(0)) }

func (b *builder) move(to Register, from value) {
	if from.register != to {
		b.apply(Move, to, None, from)
	}
}

// hold returns a register that holds v, which is temp if v is a constant.
func (b *builder) hold(v value, temp Register) Register {
	if v.register != None {
		return v.register
	}
	b.move(temp, v)
	return temp
}

// extend sets to to the low size bytes of from. The kind is ZeroExtend or SignExtend.
func (b *builder) extend(kind Kind, to Register, from value, size int) {
	switch {
	case size == 8:
		b.move(to, from)
	case from.register != None:
		b.sized(kind, to, from.register, constant(0), size)
	case kind == SignExtend:
		b.move(to, constant(signed(from.constant, 8*size)))
	default:
		b.move(to, constant(from.constant&ones(8*size)))
	}
}

// extended is like extend, but returns the register itself where nothing has to be done.
func (b *builder) extended(kind Kind, temp Register, from value, size int) Register {
	if size == 8 {
		return b.hold(from, temp)
	}
	b.extend(kind, temp, from, size)
	return temp
}

func (b *builder) forget(to, read1, read2 Register) { b.apply(Forget, to, read1, in(read2)) }

// lose records that the values of two registers go somewhere that is not followed.
func (b *builder) lose(read1, read2 Register) {
	if read1 != None || read2 != None {
		b.forget(tempScratch, read1, read2)
	}
}

// forgetRange forgets the registers from first up to, but without, end.
func (b *builder) forgetRange(first, end Register) {
	for r := first; r < end; r++ {
		b.forget(r, r, None)
	}
}

func (b *builder) load(to Register, from location, size int) {
	if from.base == None {
		b.forget(to, None, None)
		return
	}
	b.sized(Load, to, from.base, constant(from.offset), size)
}

func (b *builder) store(to location, from value, size int) {
	if to.base == None {
		b.lose(from.register, None)
		return
	}
	b.sized(Store, None, to.base, value{register: b.hold(from, tempScratch), constant: to.offset}, size)
}

// forgetMemory forgets size bytes, or if size is 0 all from there on.
func (b *builder) forgetMemory(at location, size int) {
	if at.base != None {
		b.sized(ForgetMemory, None, at.base, constant(at.offset), size)
	}
}

// loseMemory records that the size bytes at a location go somewhere that is not followed.
func (b *builder) loseMemory(at location, size int) {
	for i := 0; i < size; i += 8 {
		b.load(tempScratch, at.plus(i), min(size, 8))
		b.lose(tempScratch, None)
	}
}

func (b *builder) compare(left Register, right value, size int) {
	b.sized(Compare, None, left, right, size)
}

// flagsOfResult leaves flags that tell only whether a result is zero or negative.
func (b *builder) flagsOfResult(result Register, size int) {
	b.sized(ForgetFlags, None, result, constant(0), size)
}

// untracked stands for a question about the flags that is no Condition, such as one about overflow or parity.
const untracked Condition = 254

func (b *builder) test(to Register, condition Condition) {
	if condition >= untracked {
		b.forget(to, None, None)
		return
	}
	b.apply(Test, to, None, constant(0))
	b.last().Condition = condition
}

// choose appends to = yes if the register condition is not 0, and otherwise no.
func (b *builder) choose(to, condition, yes Register, no value) {
	b.apply(Select, to, yes, no)
	b.last().If = condition
}

func (b *builder) branch(condition Register, target int64) {
	b.apply(Branch, None, None, constant(target))
	b.last().If = condition
}

func (b *builder) branchOnFlags(condition Condition, target int64) {
	b.test(tempResult, condition)
	b.branch(tempResult, target)
}

// ones returns a mask of the low bits.
func ones(bits int) int64 { return int64(1)<<bits - 1 }

// signed returns the low bits of n with their sign.
func signed(n int64, bits int) int64 { return n << (64 - bits) >> (64 - bits) }
