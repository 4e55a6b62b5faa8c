package ptx

import (
	"math"

	"github.com/launchfit/launchfit/devices"
)

// A source is something that a value is computed from.
type source uint16

const (
	threadX source = 1 << iota
	threadY
	threadZ
	blockIndex
	blockSize
	gridSize
	// wrapped marks an index that a mask or a remainder keeps small.
	wrapped
	// turned marks an index that comes of dividing a thread's number by blockDim.y.
	turned
	// shuffled marks what has come from other lanes of the warp.
	shuffled
	// rounded marks an index that was divided or aligned, so that runs of threads share it.
	rounded

	anyThread = threadX | threadY | threadZ
)

// A value is what is known of a register: how it changes from a thread to its neighbour on each axis.
type value struct {
	from source
	// step is the change, and rows the change in units of something that is known only at run time.
	step, rows [3]float32
	// unwrapped is the part of step that goes on across the block, with no mask or clamp to end it.
	unwrapped [3]float32
	known     bool // It is the constant number.
	number    float32
	isHeight  bool // It is blockDim.y itself.
	// array is the parameter or the variable that it points into.
	array string
	// loads counts the global loads that it had to wait for in a row.
	loads float32
}

func constant(n float64) value { return value{known: true, number: float32(n)} }

func (v *value) varies() bool { return v.from&anyThread != 0 }

// isOfSize reports whether the value follows from the block's size alone.
func (v value) isOfSize() bool { return v.from&^wrapped == blockSize && v.array == "" }

// blend returns what is computed from the values in no regular way.
func blend(values ...value) (v value) {
	for i := range values {
		v.from, v.loads = v.from|values[i].from, max(v.loads, values[i].loads)
	}
	for axis := range v.rows {
		if v.from&(threadX<<axis) != 0 {
			v.rows[axis] = 1
		}
	}
	return v
}

// smooth returns a function of coordinates, such as a radius or a sine, which neighbours nearly share.
func smooth(a, b value) value { return value{}.like(a).like(b) }

func (v *value) isSmooth() bool { return v.step == [3]float32{} && v.rows == [3]float32{} }

// like returns v's pattern, with the sources of both.
func (v value) like(other value) value {
	v.from, v.loads, v.known, v.isHeight = v.from|other.from, max(v.loads, other.loads), false, false
	return v
}

func sum(a, b value) value {
	v := a.like(b)
	for axis := range v.step {
		v.step[axis], v.rows[axis] = a.step[axis]+b.step[axis], a.rows[axis]+b.rows[axis]
		v.unwrapped[axis] = a.unwrapped[axis] + b.unwrapped[axis]
	}
	if v.known, v.number = a.known && b.known, a.number+b.number; v.array == "" {
		v.array = b.array
	}
	return v
}

// displaced is sum, but takes a coordinate that is moved by data, as by a flow field, to keep its pattern.
func displaced(a, b value, isFloat bool) value {
	if a.loads > b.loads {
		a, b = b, a
	}
	if isFloat && a.loads == 0 && b.loads > 0 && a.varies() {
		return a.like(b)
	}
	if a.from&rounded != 0 {
		a, b = b, a
	}
	// The compiler takes a lane's number, if it is signed, by subtracting the rounded index.
	if step := a.unwrapped[0]; b.from&^a.from&rounded != 0 && a.from&blockIndex == 0 && abs(step+b.unwrapped[0]) < abs(step)/1024 {
		return masked(a, constant(devices.WarpSize-1))
	}
	return sum(a, b)
}

func (v value) scaled(factor float32) value {
	for axis := range v.step {
		v.step[axis] *= factor
		v.rows[axis] *= factor
		v.unwrapped[axis] *= factor
	}
	v.number, v.array = v.number*factor, ""
	return v
}

func product(a, b value, isFloat bool) value {
	if a.known || b.varies() && !b.known {
		a, b = b, a
	}
	switch {
	case b.known:
		return a.scaled(b.number)
	case isFloat && (a.isSmooth() || b.isSmooth()):
		// A scale or a rotation that is given at run time is taken to be mild.
		return either(a, b).like(b).scaled(0.75)
	case isFloat && a.loads+b.loads == 0:
		return smooth(a, b)
	case b.varies():
		return blend(a, b)
	}
	v := a.like(b)
	for axis := range v.step {
		v.step[axis], v.rows[axis] = 0, abs(a.rows[axis])+abs(a.step[axis])
	}
	v.array, v.unwrapped = "", [3]float32{}
	return v
}

func quotient(a, b value, isFloat bool) value {
	switch {
	case b.known && b.number != 0 && !isFloat:
		return a.scaled(1 / b.number).roundedOff()
	case b.known && b.number != 0:
		return a.scaled(1 / b.number)
	case isFloat || b.varies():
		return product(a, b, true)
	}
	// Dividing by a pitch undoes the multiplying by it.
	v := a.like(b)
	v.step, v.rows, v.unwrapped = a.rows, [3]float32{}, [3]float32{}
	return v
}

func (v value) roundedOff() value {
	if v.varies() {
		v.from |= rounded
	}
	return v
}

func powerOfTwo(exponent value) value {
	exponent.number = float32(math.Exp2(float64(exponent.number)))
	return exponent
}

// masked returns what a mask or a remainder leaves of a value.
func masked(a, mask value) value {
	v := either(a, mask)
	if top := abs(a.unwrapped[0]) * devices.MaxThreadsPerBlock / 2; !mask.known || mask.number >= 0 && mask.number < max(top, devices.WarpSize) {
		v.unwrapped = [3]float32{}
	}
	if !mask.known || mask.number < 0 || mask.number >= 1024 {
		return v.roundedOff() // Masks with their high bits set only align.
	}
	if mask.number < 8 {
		v = smooth(a, mask) // So few values lie close together.
	}
	v.from |= wrapped
	return v
}

// either returns what holds of a choice between two values, such as a clamped index: the livelier pattern.
func either(a, b value) value {
	if a == b {
		return a
	}
	v := a.like(b)
	for axis := range v.step {
		v.step[axis], v.rows[axis] = larger(a.step[axis], b.step[axis]), larger(a.rows[axis], b.rows[axis])
		v.unwrapped[axis] = larger(a.unwrapped[axis], b.unwrapped[axis])
	}
	if v.array == "" {
		v.array = b.array
	}
	return v
}

func abs(x float32) float32 { return float32(math.Abs(float64(x))) }

func larger(a, b float32) float32 {
	if abs(b) > abs(a) {
		return b
	}
	return a
}

// packed returns the bytes of two values as a selector joins them, which is how a*256 + b may be compiled.
func packed(a, b, selector value) value {
	v := blend(a, b, selector)
	for place := 0; place < 4 && selector.known; place++ {
		switch scale := float32(int(1) << (8 * place)); int(selector.number) >> (4 * place) & 0xf {
		case 0:
			v.unwrapped[0] += a.unwrapped[0] * scale
		case 4:
			v.unwrapped[0] += b.unwrapped[0] * scale
		}
	}
	return v
}
