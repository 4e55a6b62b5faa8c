package devices

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A productIndex maps the nameKey of a name to the products that have the name.
type productIndex map[string][]*product

func (index productIndex) add(p *product, names ...string) {
	for _, name := range names {
		if key := nameKey(name); !slices.Contains(index[key], p) {
			index[key] = append(index[key], p)
		}
	}
}

var nameIndexes = sync.OnceValues(func() (byOwnName, byDriverName productIndex) {
	byOwnName = productIndex{}
	byDriverName = productIndex{}
	all := products()
	for i := range all {
		p := &all[i]
		byOwnName.add(p, p.ID, p.Name)
		byOwnName.add(p, p.Aliases...)
		byDriverName.add(p, p.DriverNames...)
	}
	return byOwnName, byDriverName
})

// named returns the products that have the name as their own, or else those that drivers call so.
func named(name string) []*product {
	byOwnName, byDriverName := nameIndexes()
	key := nameKey(name)
	if found := byOwnName[key]; found != nil {
		return found
	}
	return byDriverName[key]
}

// containing returns the products whose names hold every word of name.
func containing(name string) []*product {
	wanted := nameWords(name)
	if len(wanted) == 0 {
		return nil
	}
	var found []*product
	plausible := false
	all := products()
	for i, p := range all {
		has := nameWords(p.Name + " " + strings.Join(p.DriverNames, " ") + " " + strings.Join(p.Aliases, " "))
		if slices.ContainsFunc(wanted, func(w string) bool { return !slices.Contains(has, w) }) {
			continue
		}
		found = append(found, &all[i])
		// "RTX 3000" is not the RTX 3000 Ada just because the catalogue lacks the older card. Products of
		// several architectures are returned all the same, so that the error can list them.
		omits := func(w string) bool { return slices.Contains(has, w) && !slices.Contains(wanted, w) }
		omitsGeneration := omits("ada") || omits("pro")
		if !omitsGeneration || p.CC != found[0].CC {
			plausible = true
		}
	}
	if !plausible {
		return nil
	}
	return found
}

var (
	wordForm    = regexp.MustCompile(`[a-z]*[0-9]+[a-z0-9]*|[a-z]+`)
	joinedWords = regexp.MustCompile(`^(rtx|gtx|gt)?([a-z]?\d{3,})(ti)?(super)?$`)
	brandWords  = []string{"nvidia", "corporation", "geforce", "gpu", "generation", ""}
)

// nameWords splits a name into lower-case words, and splits joined ones such as "rtx2080ti".
func nameWords(name string) []string {
	var parts []string
	for _, word := range wordForm.FindAllString(strings.ToLower(name), -1) {
		if m := joinedWords.FindStringSubmatch(word); m != nil {
			parts = append(parts, m[1:]...)
		} else {
			parts = append(parts, word)
		}
	}
	return slices.DeleteFunc(parts, func(w string) bool { return slices.Contains(brandWords, w) })
}

// nameKey is equal for names that differ only in case, spacing, punctuation and brand words.
func nameKey(name string) string { return strings.Join(nameWords(name), "") }
