package flow

import "github.com/launchfit/launchfit/internal/reading/hostcode/internal/lift"

// mostCases bounds the entries that are read of a jump table.
const mostCases = 1024

// casesOf returns the instructions that an indirect jump may lead to within the function. A compiler computes
// the target from an entry of a table in read-only data, so each entry is tried in its place.
func (w *walk) casesOf(target Value) (cases []int) {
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
	for n := range w.caseCount(entry) {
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

// caseCount returns the entries of a table, going by the range check of its index on the way to the jump.
func (w *walk) caseCount(entry *node) uint64 {
	for g := w.state.guards; g != nil; g = g.before {
		bound, isNumber := g.test.b.Number()
		if !isNumber || bound >= mostCases || !hasPart(entry.a, withoutMask(g.test.a), 0) {
			continue
		}
		if g.test.condition == lift.Above && !g.passes {
			return bound + 1
		} else if g.test.condition == lift.Below && g.passes {
			return bound
		}
	}
	// Whatever follows a table of small entries would pass for more of them.
	if entry.size < 4 {
		return 0
	}
	return mostCases
}

func hasPart(v, part Value, depth int) bool {
	if v == part || v.node == nil || v.node.form != computed || depth == deepestTarget {
		return v == part
	}
	return hasPart(v.node.a, part, depth+1) || hasPart(v.node.b, part, depth+1)
}
