package lift

// A vector is an operand of a vector instruction. It is made of parts of 8 bytes, which hold lanes of any size.
type vector struct {
	inMemory bool
	at       location
	// parts holds the registers of a vector that is not in memory. None is a part that is not followed.
	parts [4]Register
}

// result is the vector in which an instruction's result is put together, since its target may be an operand too.
var result = vector{parts: [4]Register{tempResult, tempExtra1, tempExtra2, tempExtra3}}

func vectorAt(at location) vector { return vector{inMemory: true, at: at} }

// scalar returns a vector whose first part is a general register.
func scalar(r Register) vector { return vector{parts: [4]Register{r, None, None, None}} }

// part returns the register of a part, or None.
func (v vector) part(index int) Register {
	if v.inMemory || index >= len(v.parts) {
		return None
	}
	return v.parts[index]
}

// lane returns a register that holds a lane of size bytes without a sign. It is temp unless a part is the lane.
func (b *builder) lane(temp Register, v vector, index, size int) Register {
	offset := index * size
	part := v.part(offset / 8)
	switch {
	case v.inMemory:
		b.load(temp, v.at.plus(offset), size)
	case part == None:
		b.forget(temp, None, None)
		b.extend(ZeroExtend, temp, in(temp), size)
	case size == 8:
		return part
	default:
		b.extract(temp, part, offset%8*8, size*8)
	}
	return temp
}

// setLane changes one lane of size bytes and keeps the others.
func (b *builder) setLane(v vector, index, size int, from value) {
	offset := index * size
	part := v.part(offset / 8)
	switch {
	case v.inMemory:
		b.store(v.at.plus(offset), from, size)
	case part == None:
		b.lose(from.register, None)
	default:
		b.insert(part, from, offset%8*8, size*8)
	}
}

// putResult sets the next lane of result to a value without a sign. Lanes must be put in order.
func (b *builder) putResult(index, size int, from value) {
	offset := index * size
	part := result.parts[offset/8]
	if offset%8 == 0 {
		b.move(part, from)
		return
	}
	b.apply(ShiftLeft, tempScratch, b.hold(from, tempScratch), constant(int64(offset%8*8)))
	b.apply(Or, part, part, in(tempScratch))
}

// pick puts a lane of from as the next lane of result.
func (b *builder) pick(index, size int, from vector, fromIndex int) {
	b.putResult(index, size, in(b.lane(tempLeft, from, fromIndex, size)))
}

// copyVector copies a multiple of 8 bytes.
func (b *builder) copyVector(to, from vector, bytes int) {
	for i := range bytes / 8 {
		temp := to.part(i)
		if temp == None {
			temp = tempLeft
		}
		b.setLane(to, i, 8, in(b.lane(temp, from, i, 8)))
	}
}

// fill sets the parts of a vector from the byte start up to the byte end.
func (b *builder) fill(v vector, start, end int, with value) {
	for i := start / 8; i < end/8; i++ {
		b.setLane(v, i, 8, with)
	}
}

// repeat sets tempResult to copies of the low size bytes of from.
func (b *builder) repeat(from value, size int) {
	b.extend(ZeroExtend, tempResult, from, size)
	for bits := 8 * size; bits < 64; bits *= 2 {
		b.apply(ShiftLeft, tempScratch, tempResult, constant(int64(bits)))
		b.apply(Or, tempResult, tempResult, in(tempScratch))
	}
}

// combine sets result to left KIND right, lane by lane.
func (b *builder) combine(kind Kind, left, right vector, size, bytes int) {
	for i := range bytes / size {
		b.apply(kind, tempLeft, b.lane(tempLeft, left, i, size), in(b.lane(tempRight, right, i, size)))
		b.putResult(i, size, in(b.extended(ZeroExtend, tempLeft, in(tempLeft), size)))
	}
}

// extremes sets result to the greater or the lesser of each two lanes of 4 bytes.
// The extension says whether they have a sign.
func (b *builder) extremes(extension Kind, greater bool, left, right vector, bytes int) {
	ifLess, otherwise := tempLeft, tempRight
	if greater {
		ifLess, otherwise = otherwise, ifLess
	}
	for i := range bytes / 4 {
		b.extend(extension, tempLeft, in(b.lane(tempLeft, left, i, 4)), 4)
		b.extend(extension, tempRight, in(b.lane(tempRight, right, i, 4)), 4)
		b.apply(Subtract, tempScratch, tempLeft, in(tempRight))
		b.apply(ShiftRight, tempScratch, tempScratch, constant(63))
		b.choose(tempLeft, tempScratch, ifLess, in(otherwise))
		b.putResult(i, 4, in(b.extended(ZeroExtend, tempLeft, in(tempLeft), 4)))
	}
}

// magnitudes sets result to the absolute value of each lane of 4 bytes.
func (b *builder) magnitudes(from vector, bytes int) {
	for i := range bytes / 4 {
		b.extend(SignExtend, tempLeft, in(b.lane(tempLeft, from, i, 4)), 4)
		b.apply(ShiftRightSigned, tempRight, tempLeft, constant(63))
		b.apply(Xor, tempLeft, tempLeft, in(tempRight))
		b.apply(Subtract, tempLeft, tempLeft, in(tempRight))
		b.putResult(i, 4, in(tempLeft))
	}
}

// clearBits sets result to kept without the bits of cleared.
func (b *builder) clearBits(kept, cleared vector, bytes int) {
	for i := range bytes / 8 {
		b.apply(Xor, tempRight, b.lane(tempRight, cleared, i, 8), constant(-1))
		b.apply(And, result.parts[i], b.lane(tempLeft, kept, i, 8), in(tempRight))
	}
}

// shiftLanes sets result to the lanes of from, each shifted by a count that may exceed its width.
func (b *builder) shiftLanes(kind Kind, from vector, count, size, bytes int) {
	if count >= 8*size && kind != ShiftRightSigned {
		b.fill(result, 0, bytes, constant(0))
		return
	}
	for i := range bytes / size {
		b.shift(kind, tempLeft, b.lane(tempLeft, from, i, size), constant(int64(min(count, 8*size-1))), size)
		b.putResult(i, size, in(b.extended(ZeroExtend, tempLeft, in(tempLeft), size)))
	}
}

// widen sets result to the first lanes of from, each extended from one size to another.
func (b *builder) widen(extension Kind, from vector, fromSize, toSize, bytes int) {
	for i := range bytes / toSize {
		b.extend(extension, tempLeft, in(b.lane(tempLeft, from, i, fromSize)), fromSize)
		b.putResult(i, toSize, in(b.extended(ZeroExtend, tempLeft, in(tempLeft), toSize)))
	}
}

// loseVector records that the first bytes of a vector go somewhere that is not followed.
func (b *builder) loseVector(v vector, bytes int) {
	if v.inMemory {
		b.loseMemory(v.at, bytes)
		return
	}
	for i := 0; 8*i < bytes; i += 2 {
		second := None
		if bytes > 8 {
			second = v.part(i + 1)
		}
		b.lose(v.part(i), second)
	}
}

// forgetVector forgets the first bytes of a vector.
func (b *builder) forgetVector(v vector, bytes int) {
	if v.inMemory {
		b.forgetMemory(v.at, bytes)
		return
	}
	for i := 0; 8*i < bytes && v.part(i) != None; i++ {
		b.forget(v.part(i), None, None)
	}
}
