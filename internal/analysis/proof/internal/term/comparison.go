package term

func (x *Term) isChoiceOfConstants() bool {
	return x.Op == Select && x.Args[1].Op == Constant && x.Args[2].Op == Constant
}

// leadsNegative reports whether a polynomial's first coefficient is negative. Tests are turned so that
// it is not, which gives `i < n` and `n <= i` the same test.
func leadsNegative(x *Term) bool { return x.Op == Sum && x.Coefficients[0] < 0 }

// Less returns the condition a < b, signed.
func (t *Table) Less(a, b *Term) *Term {
	if a.Op == Constant && b.Op == Constant {
		return t.truth(a.Value < b.Value)
	}
	difference := t.Sub(a, b)
	if decided := t.decideLess(a, b, difference); decided != nil {
		return decided
	}
	if !small(a) || !small(b) || !small(difference) || difference.Op == Constant {
		return t.test(Less, a, b)
	}
	if leadsNegative(difference) {
		return t.Not(t.test(Less, t.Sub(t.Constant(-1), difference), t.Constant(0)))
	}
	return t.test(Less, difference, t.Constant(0))
}

// LessUnsigned returns the condition a < b, unsigned. Its sides stay apart, because programs and
// compilers let them wrap around on purpose, to test both ends of a range at once.
func (t *Table) LessUnsigned(a, b *Term) *Term {
	if a.Op == Constant && b.Op == Constant {
		return t.truth(uint64(a.Value) < uint64(b.Value))
	}
	if a.nonNegative && b.nonNegative {
		return t.Less(a, b)
	}
	if a.Op == Constant && a.Value >= 0 && a.Value < 1<<30 {
		return t.Not(t.test(LessUnsigned, b, t.Plus(a, 1)))
	}
	return t.test(LessUnsigned, a, b)
}

// decideLess returns True or False if the signs of a difference of indexes settle a < b, and otherwise nil.
func (t *Table) decideLess(a, b, difference *Term) *Term {
	switch {
	case !ofIndexes(a) || !ofIndexes(b):
		return nil
	case difference.nonNegative:
		return t.False
	case t.Sub(t.Constant(-1), difference).nonNegative:
		return t.True
	}
	return nil
}

// Equal returns the condition a == b.
func (t *Table) Equal(a, b *Term) *Term {
	if a.Op == Constant {
		a, b = b, a
	}
	switch {
	case a.Op == Constant:
		return t.truth(a == b)
	case a.isChoiceOfConstants() && b.Op == Constant:
		// A debug build keeps a bool in a register.
		return t.Select(a.Args[0], t.Equal(a.Args[1], b), t.Equal(a.Args[2], b))
	case a.Op == Apply && a.Name == bitOr && b == t.Constant(0):
		return t.And(t.Equal(a.Args[0], b), t.Equal(a.Args[1], b))
	}
	difference := t.Sub(a, b)
	if difference.Op == Constant || !small(a) || !small(b) {
		return t.test(Equal, a, b)
	}
	if leadsNegative(difference) {
		difference = t.Scale(-1, difference)
	}
	if difference.nonNegative && difference.Offset() > 0 {
		return t.False
	}
	return t.test(Equal, difference, t.Constant(0))
}

func (t *Table) test(op Op, a, b *Term) *Term {
	return t.Condition(t.intern(Term{Op: op, Args: []*Term{a, b}}))
}

// NegativeWhere returns the term that is negative exactly where a Less or LessUnsigned test has the given
// outcome, as long as neither of its sides has wrapped around. It returns nil for any other test.
func (t *Table) NegativeWhere(test *Term, passes bool) *Term {
	if test.Op != Less && test.Op != LessUnsigned {
		return nil
	}
	a, b := test.Args[0], test.Args[1]
	isHuge := func(x *Term) bool { return test.Op == LessUnsigned && x.Op == Constant && x.Value < 0 }
	switch {
	case !small(a) || !small(b) || isHuge(a) || isHuge(b):
		return nil
	case passes:
		return t.Sub(a, b)
	}
	return t.Plus(t.Sub(b, a), -1)
}
