package profile

import (
	"math"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// arithmetic returns the result of an instruction that does not touch memory. a, b and c are its sources.
func arithmetic(in *ptx.Instruction, a, b, c value) value {
	float := isFloat(in)
	switch in.Name {
	case "mov", "cvt", "cvta", "abs", "not":
		return a
	case "neg":
		return a.scaled(-1)
	case "add", "or":
		return displaced(a, b, float)
	case "sub":
		return displaced(a, b.scaled(-1), float)
	case "mul", "mul24":
		if in.Has("hi") {
			return upperHalf(in, a, b)
		}
		return product(a, b, float)
	case "mad", "mad24", "fma":
		return displaced(product(a, b, float), c, float)
	case "div":
		return quotient(a, b, float)
	case "shl":
		return product(a, powerOfTwo(b), false)
	case "shr":
		return quotient(a, powerOfTwo(b), false)
	case "bfi":
		return sum(product(a, powerOfTwo(c), false), b)
	case "and", "rem":
		return masked(a, b)
	case "min":
		v := either(a, b)
		v.unwrapped = slope{}
		return v
	case "max", "selp":
		return either(a, b)
	case "prmt":
		return packed(a, b, c)
	case "shfl", "redux":
		return irregular(a, b, value{from: shuffled})
	case "xor":
		if !b.varies() { // A butterfly's partners keep their order in runs.
			return a.withSourcesOf(b)
		}
	}
	if v := irregular(a, b, c); !float || v.loads > 0 {
		return v
	}
	return smooth(a, b)
}

func sum(a, b value) value {
	v := a.withSourcesOf(b)
	for axis := range v.step {
		v.step[axis] += b.step[axis]
		v.rows[axis] += b.rows[axis]
		v.unwrapped[axis] += b.unwrapped[axis]
	}
	v.number += b.number
	v.isConstant = a.isConstant && b.isConstant
	if v.array == "" {
		v.array = b.array
	}
	return v
}

// displaced is sum, but takes a coordinate that is moved by data, as by a flow field, to keep its slope.
func displaced(a, b value, float bool) value {
	if a.loads > b.loads {
		a, b = b, a
	}
	isMovedByData := a.varies() && a.loads == 0 && b.loads > 0
	if float && isMovedByData {
		return a.withSourcesOf(b)
	}
	if a.from.has(rounded) {
		a, b = b, a
	}
	// The compiler takes a lane's number, if it is signed, by subtracting the rounded index from the index.
	onlyOneIsRounded := b.from.has(rounded) && !a.from.has(rounded)
	stepsCancel := nearlyZero(a.unwrapped[0]+b.unwrapped[0], a.unwrapped[0])
	if onlyOneIsRounded && stepsCancel && !a.from.has(blockIndex) {
		return masked(a, constant(devices.WarpSize-1))
	}
	return sum(a, b)
}

func product(a, b value, float bool) value {
	// The factor that is a constant, or else the same in all threads, goes second.
	if a.isConstant || b.varies() && !b.isConstant {
		a, b = b, a
	}
	switch {
	case b.isConstant:
		return a.scaled(b.number)
	case float && (a.isSmooth() || b.isSmooth()):
		// A scale or a rotation that is given at run time is taken to be mild.
		const mildScale = 0.75
		return either(a, b).withSourcesOf(b).scaled(mildScale)
	case float && a.loads+b.loads == 0:
		return smooth(a, b)
	case b.varies():
		return irregular(a, b)
	}
	// The second factor is taken to be a pitch, so steps become rows.
	v := a.withSourcesOf(b)
	for axis := range v.rows {
		v.rows[axis] = abs(a.rows[axis]) + abs(a.step[axis])
	}
	v.step = slope{}
	v.unwrapped = slope{}
	v.array = ""
	return v
}

func quotient(a, b value, float bool) value {
	byConstant := b.isConstant && b.number != 0
	switch {
	case byConstant && float:
		return a.scaled(1 / b.number)
	case byConstant:
		return a.scaled(1 / b.number).roundedOff()
	case float || b.varies():
		return product(a, b, true)
	}
	// Dividing by a pitch undoes the multiplying by it.
	v := a.withSourcesOf(b)
	v.step = a.rows
	v.rows = slope{}
	v.unwrapped = slope{}
	return v
}

// upperHalf returns the high word of a product, which is the compiler's way to divide by a constant.
func upperHalf(in *ptx.Instruction, a, b value) value {
	if !b.isConstant {
		return irregular(a, b)
	}
	fraction := b.number / float32(math.Exp2(8*widthOf(in)))
	if fraction < 0 && in.Type().Kind == ptx.Unsigned {
		fraction++ // PTX writes a large unsigned constant as a negative one.
	}
	return a.scaled(fraction)
}

func powerOfTwo(exponent value) value {
	exponent.number = float32(math.Exp2(float64(exponent.number)))
	return exponent
}

// masked returns what a mask or a remainder leaves of a value.
func masked(a, mask value) value {
	// Masks with their high bits set only align. Below fewValues, all results lie close together.
	const largeMask, fewValues = 1024, 8
	v := either(a, mask)
	halfOfRange := abs(a.unwrapped[0]) * devices.MaxThreadsPerBlock / 2
	wrapsInBlock := mask.number >= 0 && mask.number < max(halfOfRange, devices.WarpSize)
	if !mask.isConstant || wrapsInBlock {
		v.unwrapped = slope{}
	}
	if !mask.isConstant || mask.number < 0 || mask.number >= largeMask {
		return v.roundedOff()
	}
	if mask.number < fewValues {
		v = smooth(a, mask)
	}
	v.from |= wrapped
	return v
}

// packed returns the bytes of two values as prmt's selector joins them, which is how a*256 + b may be compiled.
func packed(a, b, selector value) value {
	// The selector has four bits for each byte of the result. These two choose the lowest byte of a source.
	const lowByteOfA, lowByteOfB = 0, 4
	v := irregular(a, b, selector)
	if !selector.isConstant {
		return v
	}
	for place := range 4 {
		scale := float32(int(1) << (8 * place))
		switch (int(selector.number) >> (4 * place)) & 0xf {
		case lowByteOfA:
			v.unwrapped[0] += a.unwrapped[0] * scale
		case lowByteOfB:
			v.unwrapped[0] += b.unwrapped[0] * scale
		}
	}
	return v
}
