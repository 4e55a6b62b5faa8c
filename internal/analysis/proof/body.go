package proof

import (
	"fmt"
	"maps"

	"github.com/launchfit/launchfit/internal/analysis/proof/internal/term"
	"github.com/launchfit/launchfit/internal/analysis/proof/internal/trace"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

// A body is one copy of a strided loop's body, as a function of the element.
//
// A compiler orders the arms of a branch, and loads that nothing writes, as it likes in each copy. So a body
// is a set of events, and each of them names the writes that come before it.
type body struct {
	// events counts each distinct event, written as one term.
	events map[*term.Term]int
	// addresses holds those of its accesses to global and shared memory.
	addresses map[*trace.Event]*term.Term
}

// isBody reports whether the events of a moment depend on its element alone, as all copies so far do.
func (s *stride) isBody(m moment) bool {
	t := s.Table
	m.inRange = true
	m.writesBefore = map[*trace.Event]*term.Term{}
	r := s.at(m)
	b := &body{events: map[*term.Term]int{}, addresses: map[*trace.Event]*term.Term{}}
	var writes []write
	for _, e := range m.events {
		terms := e.Terms()
		for n, x := range terms {
			terms[n] = r.Rewrite(x)
		}
		m.writesBefore[e] = s.writesBefore(e, terms[0], writes)
		event := t.Apply(fmt.Sprint(e.Kind, e.Space, e.Name), append(terms, m.writesBefore[e])...)
		if event.Deps&s.d.totalDep != 0 {
			return false
		}
		b.events[event]++
		if e.Space == ptx.Global || e.Space == ptx.Shared {
			b.addresses[e] = terms[1]
		}
		if e.Kind != trace.Load && s.copies > 1 {
			writes = append(writes, write{event: event, when: terms[0], source: e})
		}
	}
	if s.body == nil {
		s.body = b
	}
	return maps.Equal(s.body.events, b.events)
}

// A write is an event of a body whose place among the others matters.
type write struct {
	event, when *term.Term
	source      *trace.Event
}

// writesBefore returns a term that stands for the earlier writes that may bear on an event, in any order.
func (s *stride) writesBefore(e *trace.Event, when *term.Term, earlier []write) *term.Term {
	t := s.Table
	if s.copies == 1 {
		return t.Constant(int64(e.Time)) // There is nothing to compare it with.
	}
	before := t.Constant(0)
	t.Spend(len(earlier))
	for _, w := range earlier {
		isElsewhere := e.Space != w.source.Space && e.Space != ptx.Generic && w.source.Space != ptx.Generic &&
			!e.MayBeLocal && !w.source.MayBeLocal
		if !e.ReadOnly && !isElsewhere && t.And(when, w.when) != t.False {
			t.Spend(len(before.Args))
			before = t.Add(before, w.event)
		}
	}
	return before
}

// resultInBody rewrites what a load, an atomic or a warp operation of the body gives. What is private to a
// thread elsewhere is private to the element here.
func (s *stride) resultInBody(r *term.Rewriter, result, writesBefore *term.Term) *term.Term {
	var args []*term.Term
	for _, arg := range result.Args {
		if arg.Op == term.Apply && arg.Name == trace.PrivateOperand {
			args = append(args, s.d.index)
		} else {
			args = append(args, r.Rewrite(arg))
		}
	}
	if writesBefore == nil {
		writesBefore = s.Table.Constant(result.Value) // A loop within the body reaches ahead to it.
	}
	return s.Table.Apply(result.Name, append(args, writesBefore)...)
}
