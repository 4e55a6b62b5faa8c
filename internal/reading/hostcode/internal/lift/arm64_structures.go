package lift

// This file lifts ld1 to ld4 and st1 to st4, which move up to four vector registers in a row.

// wholeStructures lifts the forms that move whole registers.
func (a *arm64) wholeStructures() {
	operation := a.field(15, 12)
	count := [16]int{0b0000: 4, 0b0010: 4, 0b0100: 3, 0b0110: 3, 0b0111: 1, 0b1000: 2, 0b1010: 2}[operation]
	if count == 0 {
		a.only(Stop)
		return
	}
	interleaves := operation&0b0010 == 0
	how := access{size: a.vectorBytes(), isLoad: a.bit(22), isVector: true}
	for i := range count {
		number := (a.rd() + i) % 32
		at := location{base: a.base()}.plus(i * how.size)
		switch {
		case !interleaves:
			a.transfer(how, number, at)
		case how.isLoad:
			a.loseMemory(at, how.size)
			a.forgetVector(neon(number), 16)
		default:
			a.loseVector(neon(number), how.size)
			a.forgetMemory(at, how.size)
		}
	}
	a.advanceBase(count * how.size)
}

// singleStructure lifts the forms that move one lane of each register, or load into all lanes.
func (a *arm64) singleStructure() {
	const replicates = 0b11
	count := a.field(13, 13)<<1 | a.field(21, 21) + 1
	form := a.field(15, 14)
	size := 1 << form
	switch {
	case form == replicates:
		size = 1 << a.field(11, 10)
	case size == 4 && a.bit(10):
		size = 8
	}
	index := (a.field(30, 30)<<3 | a.field(12, 10)) / size
	memory := vectorAt(location{base: a.base()})
	for i := range count {
		v := neon(a.rd() + i)
		switch {
		case form == replicates:
			a.repeat(in(a.lane(tempLeft, memory, i, size)), size)
			a.fillVector(v, in(tempResult))
		case a.bit(22):
			a.setLane(v, index, size, in(a.lane(tempLeft, memory, i, size)))
		default:
			a.setLane(memory, i, size, in(a.lane(tempLeft, v, index, size)))
		}
	}
	a.advanceBase(count * size)
}

// advanceBase moves the base past the bytes that were moved, or by a register, if the instruction says so.
func (a *arm64) advanceBase(bytes int) {
	if !a.bit(23) {
		return
	}
	step := constant(int64(bytes))
	if a.rm() != zeroRegister {
		step = source(a.rm())
	}
	a.apply(Add, a.base(), a.base(), step)
}
