package term

// IsCondition reports whether the term is true or false, and not a number.
func (x *Term) IsCondition() bool { return x.Op == Truth || x.Op == Choice }

// Condition returns the condition that a test passes. A condition is returned as it is.
func (t *Table) Condition(test *Term) *Term {
	switch {
	case test.IsCondition():
		return test
	case test.Op == Constant:
		return t.truth(test.Value != 0)
	}
	return t.choice(test, t.True, t.False)
}

func (t *Table) truth(holds bool) *Term {
	if holds {
		return t.True
	}
	return t.False
}

func (t *Table) choice(test, ifPasses, otherwise *Term) *Term {
	if ifPasses == otherwise {
		return ifPasses
	}
	return t.intern(Term{Op: Choice, Args: []*Term{test, ifPasses, otherwise}})
}

// newestTest returns the test that a diagram of the conditions would make first, or nil if they have none.
// The newest comes first, so that adding a branch to a long path costs one node.
func newestTest(conditions ...*Term) (test *Term) {
	for _, c := range conditions {
		if c.Op == Choice && (test == nil || c.Args[0].id > test.id) {
			test = c.Args[0]
		}
	}
	return test
}

// given returns what remains of a condition once the newest test has passed or failed.
func given(c, test *Term, passes bool) *Term {
	switch {
	case c.Op != Choice || c.Args[0] != test:
		return c
	case passes:
		return c.Args[1]
	}
	return c.Args[2]
}

// Select returns a where the condition holds, and otherwise b. They may be numbers or conditions.
func (t *Table) Select(c, a, b *Term) *Term {
	switch {
	case c == t.True || a == b:
		return a
	case c == t.False:
		return b
	case !a.IsCondition() && !b.IsCondition():
		return t.intern(Term{Op: Select, Args: []*Term{c, a, b}})
	}
	a, b = t.Condition(a), t.Condition(b)
	if a == t.True && b == t.False {
		return c
	}
	key := [3]*Term{c, a, b}
	if t.choices[key] == nil {
		test := newestTest(c, a, b)
		otherwise := t.Select(given(c, test, false), given(a, test, false), given(b, test, false))
		ifPasses := t.Select(given(c, test, true), given(a, test, true), given(b, test, true))
		t.choices[key] = t.choice(test, ifPasses, otherwise)
		t.checkCapacity()
	}
	return t.choices[key]
}

// And returns the condition that both hold.
func (t *Table) And(a, b *Term) *Term {
	if a == b {
		return a
	}
	return t.Select(a, b, t.False)
}

// Or returns the condition that either holds.
func (t *Table) Or(a, b *Term) *Term {
	if a == b {
		return a
	}
	return t.Select(a, t.True, b)
}

// Not returns the opposite of a condition.
func (t *Table) Not(c *Term) *Term { return t.Select(c, t.False, t.True) }

// Implies reports whether b holds wherever a does, whatever their tests mean.
func (t *Table) Implies(a, b *Term) bool { return a == b || t.Select(a, b, t.True) == t.True }

// Within returns a simple condition that agrees with c wherever known holds. At the end of an if
// statement, it gives the statement's own test without those of the statements around it.
func (t *Table) Within(c, known *Term) *Term {
	switch {
	case c.Op == Truth || known.Op == Truth:
		return c
	case c == known:
		return t.True
	}
	key := [3]*Term{c, known, nil}
	if t.choices[key] != nil {
		return t.choices[key]
	}
	test := newestTest(c, known)
	ifPasses, otherwise := given(known, test, true), given(known, test, false)
	var simple *Term
	switch {
	case ifPasses == t.False:
		simple = t.Within(given(c, test, false), otherwise)
	case otherwise == t.False:
		simple = t.Within(given(c, test, true), ifPasses)
	case c.Args[0] != test:
		simple = t.Within(c, t.Or(ifPasses, otherwise))
	default:
		simple = t.choice(test, t.Within(c.Args[1], ifPasses), t.Within(c.Args[2], otherwise))
	}
	t.choices[key] = simple
	t.checkCapacity()
	return simple
}

// Tests returns the tests that a condition makes.
func Tests(c *Term) []*Term { return Find(c, func(x *Term) bool { return !x.IsCondition() }) }

// Assume returns what remains of a condition once some of its tests are known to pass or to fail.
func (t *Table) Assume(c *Term, outcomes map[*Term]bool) *Term {
	r := t.NewRewriter(func(x *Term) *Term {
		if passes, isKnown := outcomes[x]; isKnown {
			return t.truth(passes)
		}
		if x.IsCondition() {
			return nil
		}
		return x
	})
	return r.Rewrite(c)
}
