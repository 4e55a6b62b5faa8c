package term_test

import (
	"fmt"

	"pgregory.net/rapid"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
)

// A point gives each atom a value.
type point map[*term.Term]int64

// An expression is a term, beside the values that plain arithmetic gives at each point. True is 1.
type expression struct {
	text   string
	term   *term.Term
	values []int64
}

// A program is random straight-line code, in which each step combines the results of earlier ones.
type program struct {
	t     *rapid.T
	table *term.Table
	// atoms holds four indexes, and then two parameters, which may be negative.
	atoms               []*term.Term
	points              []point
	numbers, conditions []expression
}

func drawProgram(t *rapid.T) *program {
	const pointCount = 6
	p := &program{t: t, table: term.NewTable()}
	for range pointCount {
		p.points = append(p.points, point{})
	}
	for _, name := range []string{"thread", "block", "size", "blocks"} {
		p.addAtom(p.table.Index(name, 0), 0)
	}
	for _, name := range []string{"n", "m"} {
		p.addAtom(p.table.Atom(name, 0), -40)
	}
	p.conditions = []expression{{text: "false", term: p.table.False, values: make([]int64, pointCount)}}
	for range rapid.IntRange(10, 80).Draw(t, "steps") {
		if rapid.IntRange(0, 2).Draw(t, "kind") > 0 {
			p.addNumber()
		} else {
			p.addCondition()
		}
	}
	return p
}

func (p *program) addAtom(atom *term.Term, least int64) {
	x := expression{text: atom.Name, term: atom}
	for _, at := range p.points {
		at[atom] = rapid.Int64Range(least, 70).Draw(p.t, atom.Name)
		x.values = append(x.values, at[atom])
	}
	p.atoms = append(p.atoms, atom)
	p.numbers = append(p.numbers, x)
}

// literal draws a number, and often one that the algebra has a rule for.
func (p *program) literal() int64 {
	special := rapid.SampledFrom([]int64{0, 1, -1, 2, 3, 4, -4, 7, 8, 31, 32, -32, 64, 1023, 1024, 2048})
	return rapid.OneOf(special, rapid.Int64Range(-40, 40)).Draw(p.t, "literal")
}

func (p *program) constant(n int64) expression {
	x := expression{text: fmt.Sprint(n), term: p.table.Constant(n)}
	for range p.points {
		x.values = append(x.values, n)
	}
	return x
}

// pick prefers recent expressions, so that programs grow deep.
func (p *program) pick(from []expression) expression {
	return from[len(from)-1-rapid.IntRange(0, len(from)-1).Draw(p.t, "age")]
}

func (p *program) operand() expression {
	if rapid.IntRange(0, 2).Draw(p.t, "is literal") == 0 {
		return p.constant(p.literal())
	}
	return p.pick(p.numbers)
}

// An operation is one function, as the table builds it and as Go computes it.
type operation struct {
	name    string
	build   func(a, b *term.Term) *term.Term
	compute func(a, b int64) int64
}

func (o operation) apply(a, b expression) expression {
	x := expression{text: fmt.Sprintf("(%.200s %s %.200s)", a.text, o.name, b.text), term: o.build(a.term, b.term)}
	for i := range a.values {
		x.values = append(x.values, o.compute(a.values[i], b.values[i]))
	}
	return x
}

func (p *program) choose(c, a, b expression) expression {
	x := expression{
		text: fmt.Sprintf("(%.200s ? %.200s : %.200s)", c.text, a.text, b.text),
		term: p.table.Select(c.term, a.term, b.term),
	}
	for i, holds := range c.values {
		x.values = append(x.values, holds*a.values[i]+(1-holds)*b.values[i])
	}
	return x
}

func (p *program) addNumber() {
	t := p.table
	a, b := p.pick(p.numbers), p.operand()
	var o operation
	switch rapid.IntRange(0, 11).Draw(p.t, "operation") {
	case 0:
		o = operation{name: "+", build: t.Add, compute: func(a, b int64) int64 { return a + b }}
	case 1:
		o = operation{name: "-", build: t.Sub, compute: func(a, b int64) int64 { return a - b }}
	case 2, 3:
		o = operation{name: "*", build: t.Mul, compute: func(a, b int64) int64 { return a * b }}
	case 4:
		o = operation{name: "|", build: t.BitOr, compute: func(a, b int64) int64 { return a | b }}
	case 5:
		b = p.constant(p.literal())
		o = operation{name: "&", compute: func(a, b int64) int64 { return a & b }}
		o.build = func(a, b *term.Term) *term.Term { return t.Mask(a, b.Value) }
	case 6:
		b = p.constant(max(p.literal(), 1))
		o = operation{name: "floor /", compute: floor}
		o.build = func(a, b *term.Term) *term.Term { return t.Floor(a, b.Value) }
	case 7:
		o = operation{name: "/", compute: quotient}
		o.build = func(a, b *term.Term) *term.Term { return t.Divide(a, b, true) }
	case 8:
		o = operation{name: "unsigned /", compute: unsignedQuotient}
		o.build = func(a, b *term.Term) *term.Term { return t.Divide(a, b, false) }
	case 9:
		o = operation{name: "%", compute: remainder}
		o.build = func(a, b *term.Term) *term.Term { return t.Remainder("rem", a, b) }
	case 10:
		b = p.constant(31)
		o = operation{name: ">>", compute: func(a, b int64) int64 { return a >> b }}
		o.build = func(a, _ *term.Term) *term.Term { return t.Sign(a) }
	default:
		p.numbers = append(p.numbers, p.choose(p.pick(p.conditions), p.operand(), b))
		return
	}
	// The algebra assumes that nothing wraps around.
	const largest = 1 << 24
	x := o.apply(a, b)
	for _, value := range x.values {
		if value > largest || value < -largest {
			return
		}
	}
	p.numbers = append(p.numbers, x)
}

func (p *program) addCondition() {
	t := p.table
	comparisons := []operation{
		{name: "<", build: t.Less, compute: func(a, b int64) int64 { return flag(a < b) }},
		{name: "unsigned <", build: t.LessUnsigned, compute: func(a, b int64) int64 {
			return flag(uint64(a) < uint64(b))
		}},
		{name: "==", build: t.Equal, compute: func(a, b int64) int64 { return flag(a == b) }},
	}
	connectives := []operation{
		{name: "&&", build: t.And, compute: func(a, b int64) int64 { return a & b }},
		{name: "||", build: t.Or, compute: func(a, b int64) int64 { return a | b }},
		{
			name:    "&& !",
			build:   func(a, b *term.Term) *term.Term { return t.And(a, t.Not(b)) },
			compute: func(a, b int64) int64 { return a &^ b },
		},
	}
	which := rapid.IntRange(0, 2).Draw(p.t, "operation")
	var c expression
	switch rapid.IntRange(0, 3).Draw(p.t, "form") {
	case 0, 1:
		c = comparisons[which].apply(p.operand(), p.operand())
	case 2:
		c = connectives[which].apply(p.pick(p.conditions), p.pick(p.conditions))
	default:
		c = p.choose(p.pick(p.conditions), p.pick(p.conditions), p.pick(p.conditions))
	}
	p.conditions = append(p.conditions, c)
}
