package buildsystem

import (
	"regexp"
	"slices"
	"strings"
)

var (
	compilerCommand = regexp.MustCompile(`(?:^|[\s/\\"'])(nvcc(?:\.exe)?|clang[-+\d]*)["']?\s`)
	// assignment captures the variable and the operator of a line of make, or the variable of CMake's set().
	assignment = regexp.MustCompile(`^(?:export |override )?(\w+)\s*([:?+]?=)|^(?i:set)\s*\(\s*(\w+)`)
)

// addFlags adds what any compiler's flags in a line ask for, and reports whether it has any.
func (b *builder) addFlags(line string) (found bool, err error) {
	foundNvcc, err := b.addNvccFlags(line)
	if err != nil {
		return foundNvcc, err
	}
	foundClang, err := b.addClangFlags(line)
	return foundNvcc || foundClang, err
}

// readFlags records the flags in a line, as those of a command or those of a variable.
func (r *Reader) readFlags(line string) error {
	b := r.newBuilder("")
	found, err := b.addFlags(line)
	compiler := compilerCommand.FindStringSubmatch(line)
	runsNvcc := compiler != nil && strings.HasPrefix(compiler[1], "nvcc")
	switch {
	case found && r.conditionDepth > 0:
		r.gap = Gap{cause: conditional}
	case found && compiler != nil:
		r.addCommand(b.Build)
	case found:
		r.addVariableFlags(line, &b.Build)
	case runsNvcc && usesNvccDefault(line):
		b.addDefault()
		r.addCommand(b.Build)
	}
	return err
}

// addCommand records the list of a compiler's command or of a CMake target, unless an earlier one is the same.
func (r *Reader) addCommand(b Build) {
	if b.Variable == "" {
		r.sawCompiler = true
	}
	same := func(other Build) bool { return slices.Equal(other.Targets, b.Targets) && other.Gap == b.Gap }
	if !slices.ContainsFunc(r.commands, same) {
		r.commands = append(r.commands, b)
	}
}

// addVariableFlags records flags that stand outside any command, under the variable that the line assigns.
func (r *Reader) addVariableFlags(line string, flags *Build) {
	var name string
	if m := assignment.FindStringSubmatch(line); m != nil {
		name = m[1] + m[3] // One of the two is empty.
		operator := m[2]
		if operator == "?=" && r.variableFlags[name] != nil {
			return
		}
		mentionsItself := strings.Contains(line, "("+name+")") || strings.Contains(line, "{"+name+"}")
		if operator != "+=" && !mentionsItself {
			delete(r.variableFlags, name)
		}
	}
	if r.variableFlags[name] == nil {
		r.variableFlags[name] = &Build{}
	}
	r.variableFlags[name].merge(flags)
}
