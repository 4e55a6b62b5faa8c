package flow

import (
	"slices"

	"github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"
)

// expressions makes each node once, so that a test that is made twice is known to be the same.
type expressions map[expression]*node

func (x expressions) value(e expression) Value {
	n := x[e]
	if n == nil {
		n = &node{expression: e, marks: marksOf(e.a, e.b, e.c)}
		if e.form == selected || e.form == computed && (e.kind == lift.Add || e.kind == lift.Subtract) {
			n.mayBeAnyOf(e.a, e.b)
		}
		// An index counts up from an object's start, unless the compiler has made it count from the end.
		if n.inFrame && e.form == computed && (e.kind == lift.Subtract || countsBack(e.a, 0) || countsBack(e.b, 0)) {
			n.lowest = bottomOfFrame
		}
		x[e] = n
	}
	return Value{node: n}
}

// countsBack reports whether an index is a negation, or starts below zero.
func countsBack(index Value, depth int) bool {
	const deepest = 4
	switch n := index.node; {
	case n == nil || n.inFrame || depth == deepest:
		return false
	case n.form == joined:
		return slices.ContainsFunc(n.inputs, func(v Value) bool { return v.isNumber() && int64(v.bits) < -1 })
	case n.form == computed:
		return n.kind == lift.Subtract && n.a == Constant(0) || countsBack(n.a, depth+1) || countsBack(n.b, depth+1)
	}
	return false
}

// smallestAddress tells the address of a table from an offset.
const smallestAddress = 4096

// compute applies an operation. Its operands may be addresses in the frame only for Add and Subtract.
func (x expressions) compute(kind lift.Kind, a, b Value, size uint8) Value {
	n, isNumber := b.Number()
	switch {
	case kind == lift.Subtract && isNumber:
		return x.add(a, Constant(-n))
	case kind == lift.Add:
		return x.add(a, b)
	case a.node == nil && b.node == nil:
		return fold(kind, a, b, size)
	case kind == lift.Subtract && a.node == frame && b.node == frame:
		return Constant(a.bits - b.bits)
	case kind == lift.Subtract && b.InFrame():
		return Value{}
	case kind == lift.And && isNumber && a.node.staysUnder(n):
		return a
	case isNumber && n == 0 && (kind == lift.Or || kind == lift.ShiftLeft || kind == lift.ShiftRight):
		return a
	case kind == lift.Or && a == Constant(0):
		return b
	}
	return x.value(expression{form: computed, kind: kind, a: a, b: b, size: size})
}

// staysUnder reports whether a mask leaves the node's value as it is.
func (n *node) staysUnder(mask uint64) bool {
	var possible uint64
	switch {
	case n.form == tested || n.isNegatedTest():
		possible = 1
	case n.form == loaded:
		possible = lowBytes(n.size)
	case n.form == computed && n.kind == lift.And && n.b.node == nil:
		possible = n.b.bits | ^n.b.known
	default:
		possible = ^uint64(0)
	}
	return possible&^mask == 0
}

// withoutMask returns the value that another is the low half of, or that one itself.
func withoutMask(v Value) Value {
	if n := v.node; n != nil && n.form == computed && n.kind == lift.And && n.b == Constant(lowBytes(4)) {
		return n.a
	}
	return v
}

func (n *node) isNegatedTest() bool {
	return n.form == computed && n.kind == lift.Xor && n.b == Constant(1) && n.a.node != nil && n.a.node.form == tested
}

// add keeps a constant addend outermost, where a load finds the start of a table.
func (x expressions) add(a, b Value) Value {
	if _, isNumber := a.Number(); isNumber {
		a, b = b, a
	}
	n, isNumber := b.Number()
	_, bothAreNumbers := a.Number()
	switch {
	case isNumber && n == 0:
		return a
	case isNumber && a.node == frame:
		return atFrame(int64(a.bits + n))
	case isNumber && a.node != nil && a.node.form == computed && a.node.kind == lift.Add && a.node.b.isNumber():
		return x.add(a.node.a, Constant(a.node.b.bits+n))
	case a.node == nil && b.node == nil && (bothAreNumbers || !isNumber || int64(n) < smallestAddress):
		return fold(lift.Add, a, b, 8)
	}
	sum := x.value(expression{form: computed, kind: lift.Add, a: a, b: b})
	if isNumber && a.InFrame() {
		sum.node.lowest = a.node.lowest
		if a.node.lowest > bottomOfFrame {
			sum.node.lowest += int64(n)
		}
	}
	return sum
}

func (v Value) isNumber() bool { return v.node == nil && v.known == ^uint64(0) }

func (x expressions) low(v Value, size uint8) Value {
	if size >= 8 {
		return v
	}
	return x.compute(lift.And, v, Constant(lowBytes(size)), 8)
}

// test returns 1 where a and b meet a condition, and otherwise 0.
func (x expressions) test(condition lift.Condition, a, b Value, size uint8) Value {
	if condition&1 != 0 {
		return x.compute(lift.Xor, x.test(condition&^1, a, b, size), Constant(1), 8)
	}
	switch {
	case a.node == frame && b.node == frame:
		const awayFromZero = 1 << 40
		a, b = Constant(a.bits+awayFromZero), Constant(b.bits+awayFromZero)
	case a.node == frame && b == Constant(0) && condition == lift.Equal:
		return Constant(0)
	}
	if a.node == nil && b.node == nil {
		if holds, isKnown := compare(condition, a, b, size); isKnown {
			return boolean(holds)
		}
	}
	return x.value(expression{form: tested, condition: condition, a: a, b: b, size: size})
}

// asTest returns the test that passes, or fails, exactly where a value that is not known is not 0.
func (x expressions) asTest(v Value) (test *node, passes bool) {
	switch {
	case v.node != nil && v.node.form == tested:
		return v.node, true
	case v.node != nil && v.node.isNegatedTest():
		return v.node.a.node, false
	}
	isZero := expression{form: tested, condition: lift.Equal, a: x.identify(v), b: Constant(0), size: 8}
	return x.value(isZero).node, false
}

// identify gives a value that is not known a node of its own. Two unknowns would otherwise pass for the same.
func (x expressions) identify(v Value) Value {
	if v.node != nil || v.isNumber() {
		return v
	}
	return Value{node: &node{expression: expression{form: computed, kind: lift.Or, a: v, b: Constant(0)}}}
}

// isNonZero reports whether a value is not 0, if that is known.
func (v Value) isNonZero() (nonZero, isKnown bool) {
	if v.node != nil {
		return true, v.node == frame
	}
	return v.bits != 0, v.bits != 0 || v.isNumber()
}

func (x expressions) choose(condition, a, b Value) Value {
	if nonZero, isKnown := condition.isNonZero(); isKnown && nonZero || a == b {
		return a
	} else if isKnown {
		return b
	}
	test, passes := x.asTest(condition)
	if !passes {
		a, b = b, a
	}
	return x.value(expression{form: selected, a: a, b: b, c: Value{node: test}})
}
