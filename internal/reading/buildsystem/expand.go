package buildsystem

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// maxNesting bounds how deep variables refer to others, which also ends a cycle of them.
	maxNesting = 16
	// maxExpandedBytes bounds the work on one Makefile. Beyond it every variable is unreadText.
	maxExpandedBytes = 16 << 20
	// referenceCost is what a reference counts towards that, however short its text is.
	referenceCost = 64
)

var leadingName = regexp.MustCompile(`^[A-Za-z]\w*`)

// builtIn holds the variables that make defines itself, of those that a recipe often starts with.
var builtIn = map[string]string{"AR": "ar", "CC": "cc", "CXX": "g++", "FC": "f77", "RM": "rm -f"}

// expandRecipe returns what a line of a recipe may come to.
func (m *makefile) expandRecipe(r recipe) alternatives {
	first, _, _ := strings.Cut(r.prerequisites, " ")
	automatic := strings.NewReplacer("$$", "$$", "$<", first, "$^", r.prerequisites, "$@", "target")
	if len(r.prerequisites)*strings.Count(r.command, "$") > maxTextBytes {
		return unread()
	}
	return m.expand(automatic.Replace(r.command))
}

// expand returns what a text may come to, with its variables as they are so far.
func (m *makefile) expand(text string) alternatives { return m.expandNested(text, 0) }

func (m *makefile) expandNested(text string, depth int) alternatives {
	texts := alternatives{""}
	for text != "" {
		before, reference, after := m.cutReference(text)
		texts = texts.followedBy(before)
		if reference != "" {
			texts = texts.followedBy(m.valuesOf(reference, depth)...)
		}
		for _, t := range texts {
			m.expandedBytes += referenceCost + len(t)
		}
		if m.expandedBytes > maxExpandedBytes {
			return unread()
		}
		text = after
	}
	return texts
}

// valuesOf returns what $(reference) may come to.
func (m *makefile) valuesOf(reference string, depth int) alternatives {
	v := m.variables[reference]
	switch {
	case v == nil && builtIn[reference] != "":
		return alternatives{builtIn[reference]}
	case strings.HasPrefix(reference, "shell pkg-config "):
		return alternatives{""} // It gives only the flags of libraries.
	case m.hasHiddenParts, depth == maxNesting, strings.ContainsAny(reference, " :$"):
		return unread()
	case v == nil:
		return alternatives{unsetText}
	case v.isUnread, v.values == nil:
		return unread()
	}
	var values alternatives
	for _, text := range v.values {
		values = values.or(m.expandNested(text, depth+1))
	}
	return values
}

// cutReference splits a text around its first $(...), ${...} or $X. reference is the name or what stands inside the
// brackets, or "" if there is no such thing.
func (m *makefile) cutReference(text string) (before, reference, after string) {
	for start := 0; start+1 < len(text); start++ {
		if text[start] != '$' {
			continue
		}
		opening := text[start+1]
		switch name := leadingName.FindString(text[start+1:]); {
		case len(name) == 1:
			return text[:start], name, text[start+2:]
		case name != "" && m.variables[name[:1]] != nil:
			// make reads $FLAGS as $(F)LAGS, and a shell does not. The text may be meant for either.
			return text[:start] + unreadText, "", text[start+1+len(name):]
		}
		if opening != '(' && opening != '{' {
			start++ // This passes over both characters of $$, which is for the shell.
			continue
		}
		closing := map[byte]byte{'(': ')', '{': '}'}[opening]
		open := 0
		for end := start + 1; end < len(text); end++ {
			switch text[end] {
			case opening:
				open++
			case closing:
				open--
			}
			if open == 0 {
				return text[:start], text[start+2 : end], text[end+1:]
			}
		}
		return text[:start] + unreadText, "", ""
	}
	return text, "", ""
}

// recipeCommands returns every command that a recipe may run.
func (m *makefile) recipeCommands() []string {
	var commands []string
	for _, r := range m.recipes {
		for _, line := range m.expandRecipe(r) {
			// make's own prefixes say whether to print a command, and whether it may fail.
			commands = append(commands, commandsOf(strings.TrimLeft(line, "@+- \t"))...)
		}
	}
	if m.isTooLong {
		commands = append(commands, unreadText)
	}
	slices.Sort(commands)
	return slices.Compact(commands)
}
