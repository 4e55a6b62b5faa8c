package profile

import "math"

// A source is a set of things that a value is computed from, and of what was done to them.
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

// threadAxis returns the source for threadIdx on an axis.
func threadAxis(axis int) source { return threadX << axis }

// has reports whether the two sets have a member in common.
func (s source) has(other source) bool { return s&other != 0 }

// A slope is how much a value changes from a thread to its neighbour, on each axis.
type slope [3]float32

func (s slope) isZero() bool { return s == slope{} }

// A value is what is known of a register. The zero value is the same in all threads, and otherwise unknown.
type value struct {
	from source
	// step is the change between neighbours. rows is the change in units of something that is known only at
	// run time, such as a pitch.
	step, rows slope
	// unwrapped is the part of step that goes on across the block, with no mask or clamp to end it.
	unwrapped slope
	// number is the sum of the constants in it. isConstant is true if it is nothing else.
	number     float32
	isConstant bool
	// isBlockHeight is true for blockDim.y itself.
	isBlockHeight bool
	// array names the parameter or the variable that it points into, or is empty.
	array string
	// loads counts the global loads that it had to wait for, one after another.
	loads float32
}

func constant(n float64) value { return value{isConstant: true, number: float32(n)} }

// varies reports whether the value differs between the threads of a block.
func (v *value) varies() bool { return v.from.has(anyThread) }

// followsBlockSize reports whether the value is computed from the block's size alone.
func (v value) followsBlockSize() bool { return v.from&^wrapped == blockSize && v.array == "" }

// isSmooth reports whether neighbouring threads have nearly the same value.
func (v *value) isSmooth() bool { return v.step.isZero() && v.rows.isZero() }

// withSourcesOf returns a value that changes as v does, and is computed from other too.
func (v value) withSourcesOf(other value) value {
	v.from |= other.from
	v.loads = max(v.loads, other.loads)
	v.isConstant = false
	v.isBlockHeight = false
	return v
}

func (v value) scaled(factor float32) value {
	for axis := range v.step {
		v.step[axis] *= factor
		v.rows[axis] *= factor
		v.unwrapped[axis] *= factor
	}
	v.number *= factor
	v.array = ""
	return v
}

func (v value) roundedOff() value {
	if v.varies() {
		v.from |= rounded
	}
	return v
}

// irregular returns what is computed from the values in no regular way. Neighbours count as a row apart.
func irregular(values ...value) value {
	var v value
	for i := range values {
		v.from |= values[i].from
		v.loads = max(v.loads, values[i].loads)
	}
	for axis := range v.rows {
		if v.from.has(threadAxis(axis)) {
			v.rows[axis] = 1
		}
	}
	return v
}

// smooth returns a function of coordinates, such as a radius or a sine, which neighbours nearly share.
func smooth(a, b value) value { return value{}.withSourcesOf(a).withSourcesOf(b) }

// either returns what holds of a choice between two values, such as a clamped index: the steeper slopes.
func either(a, b value) value {
	if a == b {
		return a
	}
	v := a.withSourcesOf(b)
	for axis := range v.step {
		v.step[axis] = steeper(a.step[axis], b.step[axis])
		v.rows[axis] = steeper(a.rows[axis], b.rows[axis])
		v.unwrapped[axis] = steeper(a.unwrapped[axis], b.unwrapped[axis])
	}
	if v.array == "" {
		v.array = b.array
	}
	return v
}

func abs(x float32) float32 { return float32(math.Abs(float64(x))) }

func steeper(a, b float32) float32 {
	if abs(b) > abs(a) {
		return b
	}
	return a
}

// nearlyZero reports whether x is no more than the rounding error of numbers as large as scale.
func nearlyZero(x, scale float32) bool { return abs(x) < abs(scale)/1024 }
