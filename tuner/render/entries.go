// Package render writes a tuning result as C++ headers or as a TOML table.
//
// [Headers] and [TOML] return the files' content, which depends on the result alone: it has no dates
// and no paths. [Starter] returns a first launchfit.toml. None of them touches the disk.
package render

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/tuner"
)

// An entry is a rule, or a kernel without one, with its pick for each architecture.
type entry struct {
	id string
	// identity is the rule's name, or the kernel's signature without the parts that rebuilds change.
	identity string
	ruled    bool
	picks    map[devices.CC]*tuner.Pick
}

// An architecture is the devices that share one header.
type architecture struct {
	cc          devices.CC
	devices     words.Set
	assumptions words.Set
	libraries   int // Kernels of Thrust and CUB, which are left out.
}

type layout struct {
	archs   []*architecture
	entries []*entry
}

var errFailures = errors.New("nothing is rendered from a result with failures")

func arrange(r *tuner.Result) (*layout, error) {
	if len(r.Failures) > 0 {
		return nil, errFailures
	}
	archs := map[devices.CC]*architecture{}
	for _, d := range r.Devices {
		if archs[d.CC] == nil {
			archs[d.CC] = &architecture{cc: d.CC}
		}
		archs[d.CC].devices.Add(d.Name)
	}
	l := &layout{archs: slices.SortedFunc(maps.Values(archs), func(a, b *architecture) int { return cmp.Compare(a.cc, b.cc) })}

	type key struct {
		name, symbol string
	}
	byKey, byIdentity := map[key]*entry{}, map[key]*entry{}
	for i := range r.Picks {
		p := &r.Picks[i]
		a := archs[p.Device.CC]
		if p.Library {
			a.libraries++
			continue
		}
		a.assumptions.Add(p.Assumptions...)
		a.assumptions.Add(p.Caveats...)
		k := key{name: p.Name}
		if p.Basis == tuner.Assumed {
			k = key{symbol: p.Kernels[0].Symbol}
		}
		if byKey[k] == nil {
			stable := key{k.name, symbol.Stable(symbol.Signature(k.symbol))}
			if byIdentity[stable] == nil {
				byIdentity[stable] = newEntry(p, stable.name+stable.symbol)
				l.entries = append(l.entries, byIdentity[stable])
			}
			byKey[k] = byIdentity[stable]
		}
		byKey[k].keep(p)
	}
	l.makeIDsUnique()
	return l, nil
}

func newEntry(p *tuner.Pick, identity string) *entry {
	e := &entry{identity: identity, ruled: p.Basis != tuner.Assumed, picks: map[devices.CC]*tuner.Pick{}}
	if e.id = cppname.Legal(p.Name); !e.ruled {
		e.id = cppname.Legal(symbol.Stable(p.Name))
	}
	return e
}

// keep records a pick. Products of one architecture share a block, and the rest of what is written
// for them is the least that any of them offers.
func (e *entry) keep(p *tuner.Pick) {
	old := e.picks[p.Device.CC]
	if old == nil {
		e.picks[p.Device.CC] = p
		return
	}
	merged := *old
	if p.Grid.Size() < old.Grid.Size() {
		merged = *p
	}
	merged.Kernels = slices.Concat(old.Kernels, p.Kernels)
	merged.MaxThreads = min(old.MaxThreads, p.MaxThreads)
	merged.BlocksPerSM, merged.Occupancy = min(old.BlocksPerSM, p.BlocksPerSM), min(old.Occupancy, p.Occupancy)
	merged.SmemOptIn = old.SmemOptIn || p.SmemOptIn
	e.picks[p.Device.CC] = &merged
}

// makeIDsUnique gives entries whose identifiers clash a suffix that depends on the entry alone, so
// that it does not change with the order or number of other kernels. Rules keep their names.
func (l *layout) makeIDsUnique() {
	claim := func(e *entry) int {
		switch {
		case e.ruled && e.id == e.identity:
			return 0
		case e.ruled:
			return 1
		}
		return 2
	}
	slices.SortFunc(l.entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(claim(a), claim(b)), cmp.Compare(a.identity, b.identity))
	})
	count, rules, taken := map[string]int{}, map[string]int{}, map[string]bool{}
	for _, e := range l.entries {
		if count[e.id]++; e.ruled {
			rules[e.id]++
		}
	}
	for _, e := range l.entries {
		if keeps := count[e.id] == 1 || claim(e) == 0 || e.ruled && rules[e.id] == 1; !keeps {
			for e.id = cppname.Legal(e.id + "_" + cppname.Hash(e.identity)); count[e.id] > 0 || taken[e.id]; {
				e.id += "x"
			}
		}
		taken[e.id] = true
	}
	slices.SortStableFunc(l.entries, func(a, b *entry) int { return cmp.Compare(max(claim(a), 1), max(claim(b), 1)) })
}
