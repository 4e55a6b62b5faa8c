package lift

// An access says how a register is loaded or stored.
type access struct {
	size       int // In bytes.
	isLoad     bool
	isVector   bool
	isPrefetch bool
	signedTo   int // The bytes to which a load extends the sign, or 0 if it does not.
}

func (a *arm64) base() Register { return Register(a.rn()) }

func (a *arm64) loadOrStore() {
	switch {
	case a.isUnpredictable():
		a.only(Stop)
	case a.matches(0x3B000000, 0x39000000): // ldr and str with a scaled offset
		how := a.singleAccess()
		a.transfer(how, a.rd(), location{base: a.base(), offset: int64(a.field(21, 10) * how.size)})
	case a.matches(0x3A000000, 0x28000000):
		a.pair()
	case a.matches(0x3B200000, 0x38000000): // ldur and stur, and ldr and str that move their base
		mode := a.field(11, 10)
		offset := a.signedField(20, 12)
		a.transfer(a.singleAccess(), a.rd(), a.beforeAccess(mode, offset))
		a.afterAccess(mode, offset)
	case a.matches(0x3B200C00, 0x38200800): // ldr and str with a register as offset
		how := a.singleAccess()
		shift := 0
		if a.bit(12) {
			shift = a.sizeBits()
		}
		a.apply(Add, tempAddress, a.base(), a.extendedOperand(shift))
		a.transfer(how, a.rd(), location{base: tempAddress})
	case a.matches(0x3B000000, 0x18000000):
		a.literal()
	case a.matches(0x3F000000, 0x08000000):
		a.exclusiveOrOrdered()
	case a.matches(0x3F200C00, 0x38200000):
		a.atomic()
	case a.matches(0x3F200C00, 0x19000000): // ldapur, stlur
		a.only(Synchronize)
		a.transfer(a.singleAccess(), a.rd(), location{base: a.base(), offset: a.signedField(20, 12)})
	case a.matches(0xBF000000, 0x0C000000):
		a.wholeStructures()
	case a.matches(0xBF000000, 0x0D000000):
		a.singleStructure()
	default: // Memory tags, authenticated loads and the instructions for memcpy, any of which may move its base.
		a.forgetEverything()
		a.forget(a.base(), a.base(), None)
	}
}

// isUnpredictable reports whether an instruction gives one register two roles, which a processor may refuse.
func (a *arm64) isUnpredictable() bool {
	isBase := func(number int) bool { return number == a.rn() && number != zeroRegister && !a.bit(26) }
	switch {
	case a.matches(0x3B200400, 0x38000400): // ldr and str that move their base
		return isBase(a.rd())
	case a.matches(0x3A000000, 0x28000000): // ldp, stp
		loadsTwice := a.bit(22) && a.rd() == a.ra()
		movesBase := a.bit(23)
		return loadsTwice || movesBase && (isBase(a.rd()) || isBase(a.ra()))
	case a.matches(0xBFE00000, 0x88600000): // ldxp
		return a.rd() == a.ra()
	}
	return false
}

// sizeBits returns the logarithm of the size of a single load or store.
func (a *arm64) sizeBits() int {
	if a.bit(26) && a.bit(23) {
		return 4
	}
	return a.field(31, 30)
}

func (a *arm64) singleAccess() access {
	how := access{size: 1 << a.sizeBits(), isLoad: a.bit(22), isVector: a.bit(26)}
	if a.bit(23) && !how.isVector {
		how.isLoad = true
		how.isPrefetch = how.size == 8
		how.signedTo = 8 >> a.field(22, 22)
	}
	return how
}

// The modes of addressing that move the base.
const (
	postIndex = 0b01
	preIndex  = 0b11
)

// beforeAccess returns the address of an access. It moves the base first if the mode says so.
func (a *arm64) beforeAccess(mode int, offset int64) location {
	switch mode {
	case preIndex:
		a.apply(Add, a.base(), a.base(), constant(offset))
		return location{base: a.base()}
	case postIndex:
		return location{base: a.base()}
	}
	return location{base: a.base(), offset: offset}
}

func (a *arm64) afterAccess(mode int, offset int64) {
	if mode == postIndex {
		a.apply(Add, a.base(), a.base(), constant(offset))
	}
}

// transfer loads or stores one register.
func (a *arm64) transfer(how access, number int, at location) {
	partSize := min(how.size, 8)
	switch {
	case how.isPrefetch:
	case how.isVector && how.isLoad:
		a.load(lowerHalf(number), at, partSize)
		if how.size == 16 {
			a.load(lowerHalf(number)+1, at.plus(8), 8)
		} else {
			a.move(lowerHalf(number)+1, constant(0))
		}
	case how.isVector:
		a.store(at, in(lowerHalf(number)), partSize)
		if how.size == 16 {
			a.store(at.plus(8), in(lowerHalf(number)+1), 8)
		}
	case how.isLoad:
		to := target(number)
		a.load(to, at, how.size)
		if how.signedTo != 0 {
			a.extend(SignExtend, to, in(to), how.size)
			a.extend(ZeroExtend, to, in(to), how.signedTo)
		}
	default:
		a.store(at, source(number), how.size)
	}
}

// pair lifts ldp and stp.
func (a *arm64) pair() {
	const withSign, unallocated = 0b01, 0b11
	form := a.field(31, 30)
	how := access{size: 4 << form, isLoad: a.bit(22), isVector: a.bit(26)}
	scale := how.size
	switch {
	case form == unallocated:
		a.only(Stop)
		return
	case how.isVector:
	case form == withSign && !how.isLoad: // stgp
		scale = 16
	case form == withSign: // ldpsw
		how.size = 4
		how.signedTo = 8
		scale = 4
	default:
		how.size = 4 << (form / 2)
		scale = how.size
	}
	mode := a.field(24, 23)
	offset := a.signedField(21, 15) * int64(scale)
	a.transferPair(how, a.beforeAccess(mode, offset))
	a.afterAccess(mode, offset)
}

func (a *arm64) transferPair(how access, at location) {
	if how.isLoad && !how.isVector && a.rd() == a.rn() {
		a.move(tempAddress, in(at.base))
		at.base = tempAddress
	}
	a.transfer(how, a.rd(), at)
	a.transfer(how, a.ra(), at.plus(how.size))
}

// literal lifts ldr from an address relative to the instruction.
func (a *arm64) literal() {
	form := a.field(31, 30)
	how := access{size: 4 << form, isLoad: true, isVector: a.bit(26), isPrefetch: form == 0b11}
	if form == 0b10 && !how.isVector { // ldrsw
		how.size = 4
		how.signedTo = 8
	}
	a.move(tempAddress, constant(a.relative(23, 5)))
	a.transfer(how, a.rd(), location{base: tempAddress})
}

// exclusiveOrOrdered lifts ldar, stlr, ldxr, stxr, cas and their forms for pairs.
func (a *arm64) exclusiveOrOrdered() {
	how := access{size: 1 << a.field(31, 30), isLoad: a.bit(22)}
	at := location{base: a.base()}
	ordered := a.bit(23)
	paired := a.bit(21)
	a.only(Synchronize)
	switch {
	case paired && ordered: // cas
		a.lose(source(a.rd()).register, source(a.rm()).register)
		a.forgetAtomically(at, how.size)
		a.forget(target(a.rm()), None, None)
	case paired && how.size < 4: // casp
		a.forgetAtomically(at, 8*how.size)
		for i := range 2 {
			a.lose(source(a.rd()&^1|i).register, source(a.rm()&^1|i).register)
			a.forget(target(a.rm()&^1|i), None, None)
		}
	case paired && how.isLoad:
		a.transferPair(how, at)
	case ordered || how.isLoad:
		a.transfer(how, a.rd(), at)
	default: // stxr and stxp, which may fail
		if paired {
			a.lose(source(a.ra()).register, None)
			how.size *= 2
		}
		a.lose(source(a.rd()).register, None)
		a.forgetAtomically(at, how.size)
		a.forget(target(a.rm()), None, None)
	}
}

// forgetAtomically forgets memory whose value may go to a register.
func (a *arm64) forgetAtomically(at location, size int) {
	a.loseMemory(at, size)
	a.forgetMemory(at, size)
}

// atomic lifts ldadd and its like, swp and ldapr.
func (a *arm64) atomic() {
	const swap, acquire = 0b1000, 0b1100
	size := 1 << a.field(31, 30)
	at := location{base: a.base()}
	a.only(Synchronize)
	switch operation := a.field(15, 12); {
	case operation == acquire:
		a.load(target(a.rd()), at, size)
	case operation <= swap:
		a.lose(source(a.rm()).register, None)
		a.forgetAtomically(at, size)
		a.forget(target(a.rd()), None, None)
	default: // ld64b, st64b
		a.forgetEverything()
	}
}
