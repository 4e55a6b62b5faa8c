package starter

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A family is the kernels with one name: a template's instances, and overloads.
type family struct {
	// name is their C++ name, with namespaces and without template arguments.
	name string
	// shortName is the name with only those inner namespaces that tell it from the other families.
	shortName string
	// members are in the order of their names.
	members []*kernel
}

// familiesOf returns the families of the program's own kernels, in the order of their names.
func familiesOf(p *input.Program, sites []code.Site) []*family {
	byName := map[string]*family{}
	bySymbol := map[string]*kernel{}
	for _, k := range p.Kernels() {
		if k.Name == "" || symbol.IsLibrary(k.Name) {
			continue
		}
		if bySymbol[k.Symbol] == nil {
			member := &kernel{symbol: k.Symbol, name: symbol.Stable(k.Name)}
			name := symbol.WithoutTemplates(member.name, "")
			if byName[name] == nil {
				byName[name] = &family{name: name}
			}
			byName[name].members = append(byName[name].members, member)
			bySymbol[k.Symbol] = member
		}
		bySymbol[k.Symbol].compiled = append(bySymbol[k.Symbol].compiled, k)
	}
	for i := range sites {
		if member := bySymbol[sites[i].Symbol]; member != nil {
			member.sites = append(member.sites, &sites[i])
		}
	}

	families := slices.SortedFunc(maps.Values(byName), func(a, b *family) int { return cmp.Compare(a.name, b.name) })
	familiesNamed := map[string]int{}
	for _, f := range families {
		for _, ending := range endingsOf(f.name) {
			familiesNamed[ending]++
		}
	}
	for _, f := range families {
		for _, ending := range endingsOf(f.name) {
			f.shortName = ending
			if familiesNamed[ending] == 1 {
				break
			}
		}
		slices.SortFunc(f.members, func(a, b *kernel) int {
			return cmp.Or(cmp.Compare(a.name, b.name), cmp.Compare(a.symbol, b.symbol))
		})
	}
	return families
}

// endingsOf returns "k", "b::k" and "a::b::k" for the last of those.
func endingsOf(name string) []string {
	scopes := strings.Split(name, "::")
	var endings []string
	for first := range slices.Backward(scopes) {
		endings = append(endings, strings.Join(scopes[first:], "::"))
	}
	return endings
}

// rules returns one set of rules for the whole family if its members all need the same, and otherwise a set for each.
func (f *family) rules(p *input.Program) []*Rule {
	ofMembers := make([][]*Rule, len(f.members))
	allAlike := true
	for i, member := range f.members {
		ofMembers[i] = member.rules()
		// What bench finds for one member says nothing of another.
		standsAlone := member.replayed != nil && len(f.members) > 1
		allAlike = allAlike && !standsAlone && slices.EqualFunc(ofMembers[0], ofMembers[i], haveSameMeaning)
	}
	if allAlike && (len(f.members) == 1 || matchesOnly(p, f.name, len(f.members))) {
		shared := ofMembers[0]
		for _, rules := range ofMembers[1:] {
			for i, r := range rules {
				shared[i].absorb(r)
			}
		}
		match := f.name
		// The program may have instances that its recording lacks, and those were not replayed.
		if f.members[0].replayed != nil || !matchesOnly(p, match, len(f.members)) {
			match = f.members[0].pattern(p)
		}
		nameRules(shared, f.shortName, match)
		return shared
	}

	for i, member := range f.members {
		match := member.pattern(p)
		// What follows the family's name is the template arguments, and for an overload the parameters.
		distinction, isName := strings.CutPrefix(match, f.name)
		if !isName {
			distinction = "_" + cppname.Hash(member.symbol)
		}
		// Punctuation is dropped from a name, so k<1> and k<-1> would differ only by hashes.
		nameRules(ofMembers[i], f.shortName+strings.ReplaceAll(distinction, "-", "minus"), match)
	}
	return slices.Concat(ofMembers...)
}

func haveSameMeaning(a, b *Rule) bool { return a.meaning() == b.meaning() }

// matchesOnly reports whether a name of some kernels matches them and no others.
func matchesOnly(p *input.Program, name string, kernels int) bool {
	symbols, err := p.Match(name)
	return err == nil && len(symbols) == kernels
}

// pattern returns the most readable text that matches this kernel alone.
func (k *kernel) pattern(p *input.Program) string {
	signature := strings.TrimPrefix(symbol.Stable(symbol.Signature(k.symbol)), "void ")
	for _, candidate := range []string{k.name, signature} {
		if symbols, _ := p.Match(candidate); slices.Equal(symbols, []string{k.symbol}) {
			return candidate
		}
	}
	return k.symbol
}

// nameRules names the rules of the same kernels. If there are several, each name ends in the rule's block.
func nameRules(rules []*Rule, name, match string) {
	for _, r := range rules {
		r.match = match
		r.name = cppname.Legal(name)
		if len(rules) > 1 {
			r.name = cppname.Legal(name + "_" + r.suffix)
		}
	}
}

// makeNamesUnique gives rules whose names clash a suffix that depends on the rule alone, so that it stays when
// other kernels come and go.
func makeNamesUnique(rules []*Rule) {
	rulesNamed := map[string]int{}
	for _, r := range rules {
		rulesNamed[r.name]++
	}
	for _, r := range rules {
		if rulesNamed[r.name] == 1 {
			continue
		}
		identity := r.match
		if !r.isReplayed {
			identity += "\n" + r.meaning()
		}
		name := cppname.Legal(r.name + "_" + cppname.Hash(identity))
		for rulesNamed[name] > 0 {
			name += "x"
		}
		rulesNamed[name] = 1
		r.name = name
	}
}
