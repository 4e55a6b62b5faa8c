package flow

import "github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"

// mostCases bounds the entries that are read of a jump table.
const mostCases = 1024

// casesOf returns the instructions that an indirect jump may lead to within the function. A compiler computes
// the target from an entry of a table in read-only data, so each entry is tried in its place.
func (w *walk) casesOf(jump int, target Value) (cases []int) {
	if address, isNumber := target.Number(); isNumber {
		if index, isInside := w.body.indexOf(address); isInside && index > 0 {
			return []int{index}
		}
		return nil
	}
	entry := tableEntryIn(target, 0)
	if entry == nil {
		return nil
	}
	table := entry.a.node.b.bits
	for n := range w.body.caseCount(jump) {
		w.spend(8)
		content, isConstant := w.image.Constant(table+n*uint64(entry.size), int(entry.size))
		address, isNumber := withEntry(target, entry, content, 0).Number()
		index, isInside := w.body.indexOf(address)
		if !isConstant || !isNumber || !isInside {
			break
		}
		cases = append(cases, index)
	}
	return cases
}

// deepestTarget bounds the operations between a table's entry and the jump.
const deepestTarget = 6

// tableEntryIn returns a load from a constant address plus an index that a value is computed from, or nil.
func tableEntryIn(v Value, depth int) *node {
	n := v.node
	switch {
	case n == nil || depth > deepestTarget:
		return nil
	case n.form == loaded:
		if sum := n.a.node; sum != nil && sum.form == computed && sum.kind == lift.Add && sum.b.isNumber() {
			return n
		}
	case n.form == computed:
		if entry := tableEntryIn(n.a, depth+1); entry != nil {
			return entry
		}
		return tableEntryIn(n.b, depth+1)
	}
	return nil
}

func withEntry(v Value, entry *node, content uint64, depth int) Value {
	switch n := v.node; {
	case n == nil:
		return v
	case n == entry:
		return Constant(content)
	case n.form == computed && depth <= deepestTarget:
		return fold(n.kind, withEntry(n.a, entry, content, depth+1), withEntry(n.b, entry, content, depth+1), n.size)
	}
	return Value{}
}

// caseCount returns the entries of a jump's table, going by the range check just before it.
func (b *body) caseCount(jump int) uint64 {
	const furthest = 12
	for i := jump - 1; i >= max(jump-furthest, 0); i-- {
		if b.ending(i).Kind != lift.Branch || i == 0 {
			continue
		}
		for before := i - 1; before >= max(i-3, 0); before-- {
			for _, op := range b.opsOf(before) {
				if op.Kind == lift.Compare && op.B == lift.None && op.Immediate > 0 && op.Immediate < mostCases {
					return uint64(op.Immediate) + 1
				}
			}
		}
		break
	}
	return mostCases
}
