package term

import "slices"

// A Rewriter substitutes in terms, and brings the results into normal form again.
type Rewriter struct {
	table *Table
	// replace returns what a term becomes, or nil to rebuild it from its rewritten parts.
	replace func(*Term) *Term
	done    map[*Term]*Term
	// open holds the loop values whose parts have yet to be rewritten. They may refer to themselves.
	open  []*Term
	depth int
}

// NewRewriter returns a rewriter. replace is asked once about each term, and returns what that becomes, or
// nil to have it rebuilt from its rewritten parts. It may call the rewriter.
func (t *Table) NewRewriter(replace func(*Term) *Term) *Rewriter {
	return &Rewriter{table: t, replace: replace, done: map[*Term]*Term{}}
}

// Rewrite returns what x becomes. A Carried value that has a closed form is replaced by it.
func (r *Rewriter) Rewrite(x *Term) *Term {
	if result := r.done[x]; result != nil {
		return result
	}
	r.table.Spend(1)
	r.depth++
	result := r.replace(x)
	if result == nil {
		result = r.Rebuild(x)
	}
	r.done[x] = result
	if r.depth == 1 && len(r.open) > 0 {
		r.closeLoopValues()
	}
	r.depth--
	return result
}

func (r *Rewriter) closeLoopValues() {
	first := r.done[r.open[0]]
	for len(r.open) > 0 {
		value := r.open[0]
		r.open = r.open[1:]
		r.table.Close(r.done[value], r.rewriteAll(value.Args)...) // This may open more.
	}
	r.table.Settle(first)
}

func (r *Rewriter) rewriteAll(terms []*Term) []*Term {
	results := make([]*Term, len(terms))
	// From the end, so that a diagram's older tests are made first and keep their order.
	for i, x := range slices.Backward(terms) {
		results[i] = r.Rewrite(x)
	}
	return results
}

// Rebuild returns x with its parts rewritten. It is for a replace function that wants to see the result.
func (r *Rewriter) Rebuild(x *Term) *Term {
	t := r.table
	switch {
	case x.ClosedForm != nil:
		return r.Rewrite(x.ClosedForm)
	case x.Op == Counter || x.Op == Carried:
		r.open = append(r.open, x)
		return t.Open(x.Op, x.Time)
	case len(x.Args) == 0:
		return x
	}
	args := r.rewriteAll(x.Args)
	switch x.Op {
	case Sum:
		p := polynomial{constant: x.Value}
		for i, arg := range args {
			p.add(x.Coefficients[i], arg)
		}
		return t.sum(p)
	case Product:
		product := args[0]
		for _, factor := range args[1:] {
			product = t.Mul(product, factor)
		}
		return product
	case Floor:
		return t.Floor(args[0], x.Value)
	case Divide:
		return t.Divide(args[0], args[1], x.Name == "s")
	case Mask:
		return t.Mask(args[0], x.Value)
	case Sign:
		return t.Sign(args[0])
	case Select, Choice:
		return t.Select(t.Condition(args[0]), args[1], args[2])
	case Less:
		return t.Less(args[0], args[1])
	case LessUnsigned:
		return t.LessUnsigned(args[0], args[1])
	case Equal:
		return t.Equal(args[0], args[1])
	}
	if x.Name == bitOr {
		return t.BitOr(args[0], args[1])
	}
	return t.Read(x.Name, int(x.Value), x.hides, args...)
}
