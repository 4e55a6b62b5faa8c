package symbol

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
)

// An Index finds symbols by name.
type Index struct {
	names map[string]string // By symbol.
	// keys holds the ways to spell a symbol, most exact first: the symbol, its signature, its name,
	// its name without template arguments, and those names without leading namespaces.
	keys [5]map[string][]string
}

// NewIndex returns an empty index.
func NewIndex() *Index {
	x := &Index{names: map[string]string{}}
	for i := range x.keys {
		x.keys[i] = map[string][]string{}
	}
	return x
}

// Add makes a symbol, whose NameOf is name, findable. Adding it again changes nothing.
func (x *Index) Add(symbol, name string) {
	if _, seen := x.names[symbol]; seen {
		return
	}
	x.names[symbol] = name
	add := func(level int, key string) {
		if found := x.keys[level][key]; len(found) == 0 || found[len(found)-1] != symbol {
			x.keys[level][key] = append(found, symbol)
		}
	}
	full := key(name)
	bare := WithoutTemplates(full, "")
	add(0, symbol)
	add(1, key(Signature(symbol)))
	add(2, full)
	add(3, bare)
	for _, rest := range []string{full, bare} {
		for {
			scope, inner, ok := strings.Cut(rest, "::")
			if !ok || strings.Contains(scope, "<") {
				break
			}
			rest = inner
			add(4, rest)
		}
	}
}

// find returns the symbols that a name means, by the most exact spelling that fits any. The name
// may be a symbol or a C++ name, with or without parameters, template arguments and namespaces.
func (x *Index) find(name string) []string {
	name = strings.TrimSpace(name)
	if signature := Signature(name); signature != name {
		if exact := x.keys[0][name]; exact != nil {
			return exact
		}
		// The symbol may come from a build in which file hashes or library versions differ.
		return x.keys[1][key(signature)]
	}
	plain := key(bareName(name))
	if strings.HasSuffix(name, ")") && x.keys[1][key(name)] != nil {
		return x.keys[1][key(name)]
	}
	// One name can stand for a plain kernel and for templates, and the caller may mean any of them.
	if found := slices.Concat(x.keys[0][name], x.keys[2][plain], x.keys[3][plain]); len(found) > 0 {
		return slices.Compact(slices.Sorted(slices.Values(found)))
	}
	return slices.Sorted(slices.Values(x.keys[4][plain]))
}

// Match is find for a pattern in which * stands for any text. A pattern leaves out Thrust's and
// CUB's kernels, unless it matches nothing else.
func (x *Index) Match(pattern string) []string {
	if !strings.Contains(pattern, "*") {
		return x.find(pattern)
	}
	// Among parameters and template arguments, a star may be a pointer's.
	if exact := x.find(pattern); len(exact) > 0 {
		return exact
	}
	parts := strings.Split(key(pattern), "*")
	for _, levels := range [][]int{{2, 3, 4}, {0, 1}} {
		var own, library []string
		for _, level := range levels {
			for k, symbols := range x.keys[level] {
				if !matches(parts, k) {
					continue
				}
				for _, s := range symbols {
					if IsLibrary(x.names[s]) {
						library = append(library, s)
					} else {
						own = append(own, s)
					}
				}
			}
		}
		for _, found := range [][]string{own, library} {
			if len(found) > 0 {
				slices.Sort(found)
				return slices.Compact(found)
			}
		}
	}
	return nil
}

// matches reports whether s is the parts with any text between them.
func matches(parts []string, s string) bool {
	s, ok := strings.CutPrefix(s, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if !ok {
			break
		}
		_, s, ok = strings.Cut(s, part)
	}
	return ok && strings.HasSuffix(s, parts[len(parts)-1])
}

// Nearest returns the C++ names that are closest to one that was not found.
func (x *Index) Nearest(name string) []string {
	names := slices.Sorted(maps.Values(x.names))
	for i := range names {
		names[i] = Short(names[i])
	}
	return words.Nearest(Short(NameOf(name)), names)
}

var (
	// Tools differ on "3u" and "(unsigned int)3", on "true" and "(bool)1", and on where const goes.
	literalCast   = regexp.MustCompile(`\([\w: ]+\)(-?\d)`)
	literalSuffix = regexp.MustCompile(`\b(\d+)[uUlL]+\b`)
	respelled     = regexp.MustCompile(`\b(const|true|false)\b`)
	spellings     = map[string]string{"true": "1", "false": "0"}
)

// key is equal for spellings of one C++ name.
func key(name string) string {
	name = Stable(strings.TrimPrefix(strings.TrimPrefix(name, "void "), "::"))
	if strings.Contains(name, "<") {
		name = literalSuffix.ReplaceAllString(literalCast.ReplaceAllString(name, "$1"), "$1")
	}
	if strings.Contains(name, "const") || strings.Contains(name, "true") || strings.Contains(name, "false") {
		name = respelled.ReplaceAllStringFunc(name, func(word string) string { return spellings[word] })
	}
	return strings.Join(strings.Fields(name), "")
}
