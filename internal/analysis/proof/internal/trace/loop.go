package trace

import (
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
)

// followLoop follows one iteration of a loop, in which every register that the loop writes starts as an
// unknown. It returns the jumps out of the loop, whose values are those of the last iteration.
func (fr *frame) followLoop(natural *naturalLoop) []jump {
	t := fr.Table
	loop := &Loop{Parent: fr.loop, Entry: fr.when, First: len(fr.Events), Time: t.Tick()}
	loop.Counter = t.Open(term.Counter, loop.Time)
	before := slices.Clone(fr.merged)
	carried := make([]*term.Term, len(fr.merged))
	for _, block := range natural.blocks {
		fr.countCopies(len(fr.f.writtenIn[block]) + 1)
		for _, slot := range fr.f.writtenIn[block] {
			if carried[slot] == nil {
				carried[slot] = t.Open(term.Carried, loop.Time)
				fr.merged[slot] = carried[slot]
			}
		}
	}

	fr.loop = loop
	fr.arriving[natural.header] = []path{fr.path}
	var repeats []path
	var exits []jump
	for _, j := range fr.followBlocks(natural.blocks, natural) {
		if j.to == natural.header {
			repeats = append(repeats, j.path)
		} else {
			exits = append(exits, j)
		}
	}
	after := path{when: t.False, merged: carried}
	if len(repeats) > 0 {
		after = fr.join(repeats)
	}
	loop.Repeat = t.Within(after.when, loop.Entry)
	t.Close(loop.Counter, loop.Repeat)
	fr.closeCarried(loop, carried, before, after.merged)

	fr.when = loop.Entry
	fr.emit(&Event{Kind: Repeat, Operands: []*term.Term{loop.Repeat}}, t.True)
	loop.End = len(fr.Events)
	fr.loop = loop.Parent
	fr.Loops = append(fr.Loops, loop)
	fr.divideEntry(loop, exits)
	return exits
}

// divideEntry makes the conditions of a loop's exits add up to that of its entry, since a thread that
// enters leaves by one of them.
func (fr *frame) divideEntry(loop *Loop, exits []jump) {
	t := fr.Table
	thisOrLater := make([]*term.Term, len(exits))
	later := t.False
	for i, exit := range slices.Backward(exits) {
		later = t.Or(exit.when, later)
		thisOrLater[i] = later
	}
	remaining := loop.Entry
	for i := range exits {
		isTaken := t.Within(exits[i].when, thisOrLater[i])
		exits[i].when = t.And(remaining, isTaken)
		remaining = t.And(remaining, t.Not(isTaken))
	}
}

// closeCarried ties each carried value to its first and its next value, and finds the closed forms of
// induction variables.
func (fr *frame) closeCarried(loop *Loop, carried, first, next []*term.Term) {
	t := fr.Table
	steps := map[*term.Term]*term.Term{}
	var others []*term.Term
	for slot, value := range carried {
		if value == nil {
			continue
		}
		if first[slot] == nil {
			t.Close(value, fr.undefined, next[slot], loop.Counter)
			continue
		}
		t.Close(value, first[slot], next[slot], loop.Counter)
		if first[slot].IsCondition() || next[slot].IsCondition() {
			continue
		}
		if step := t.Sub(next[slot], value); step.Time < loop.Time {
			steps[value] = step
			value.ClosedForm = t.Add(first[slot], t.Mul(loop.Counter, step))
		} else {
			others = append(others, value)
		}
	}
	for _, value := range others {
		value.ClosedForm = fr.closedFormOfCopy(loop, value, steps)
	}
}

// closedFormOfCopy handles a value that each iteration computes afresh from induction variables, such as a
// 64-bit copy of the counter. It returns nil for any other.
func (fr *frame) closedFormOfCopy(loop *Loop, value *term.Term, steps map[*term.Term]*term.Term) *term.Term {
	t := fr.Table
	first, next := value.Args[0], value.Args[1]
	// start is what an iteration before the first would have left, and step what each one adds.
	start, step := t.Constant(next.Offset()), t.Constant(0)
	for c, part := range next.Monomials() {
		switch {
		case part.Time < loop.Time:
			start = t.Add(start, t.Scale(c, part))
		case steps[part] != nil:
			start = t.Add(start, t.Scale(c, t.Sub(part.Args[0], steps[part])))
			step = t.Add(step, t.Scale(c, steps[part]))
		default:
			return nil
		}
	}
	if start != first {
		return nil
	}
	return t.Add(first, t.Mul(loop.Counter, step))
}
