package buildsystem

import (
	"regexp"
	"strings"
)

// maxRecipes and maxVariables bound what is kept of a Makefile, or of a long log that resembles one.
const (
	maxRecipes   = 2_000
	maxVariables = 2_000
)

var (
	// assignment captures a line's modifiers, its variable, its operator and its value.
	assignment = regexp.MustCompile(`^((?:(?:export|override)\s+)*)(\w[\w.-]*)\s*((?:::|[:?+!])?=)\s*(.*)`)
	// rule captures the prerequisites of a line such as "%.o: %.cu".
	rule       = newPattern(`^(?:[^\s:=]|\$\([^)]*\))(?:[^:=]|\$\([^)]*\))*::?((?:[^=].*)?)$`, ":")
	definition = regexp.MustCompile(`^(?:(?:export|override)\s+)*define\s+(\S+)`)
	// hidesAssignments matches the lines that may assign any variable.
	hidesAssignments = newPattern(`^(?:-?s?include|undefine)\s|^[\w.-]*\$(?:[({]|\w+\s*[:?+!]*=)`,
		"include", "undefine", "$")
	// mayHoldTarget matches text that could change what a command builds.
	mayHoldTarget = regexp.MustCompile(`arch|code|gpu|optf|options-file|cubin|ptx|nvcc|\.cu|\$|(?:^|\s)[^-\s]`)
)

// A makefile follows flags from variables into the recipes that use them. It only puts each variable's text in
// its place: whatever takes more than that is unreadText, and each branch of a condition is an alternative.
type makefile struct {
	variables map[string]*variable
	recipes   []recipe
	// prerequisites are those of the rule whose recipe may go on, if inRule is true.
	prerequisites string
	inRule        bool
	inDefinition  bool
	// hasHiddenParts is true if an included file or a function may assign any variable.
	hasHiddenParts bool
	// isTooLong is true if some recipes were not kept.
	isTooLong bool
	// expandedBytes measures the work of expand so far.
	expandedBytes int
}

type recipe struct{ command, prerequisites string }

// A lineKind is the part that a line has in a Makefile. Lines of any other text are mostly otherLine.
type lineKind int

const (
	otherLine lineKind = iota
	assignmentLine
	recipeLine
	definitionLine // It stands between define and endef.
)

// readLine takes a line without its indentation and its comment. It must not be empty or part of an if.
func (m *makefile) readLine(indentation, line string, isConditional bool) lineKind {
	hasTab := strings.HasPrefix(indentation, "\t")
	hasReference := strings.Contains(line, "$(") || strings.Contains(line, "${")
	// Pasting turns the tab of a recipe into spaces.
	startsRecipe := hasTab || (indentation != "" && hasReference)
	parts := assignment.FindStringSubmatch(line)
	switch {
	case m.inDefinition:
		m.inDefinition = line != "endef"
		return definitionLine
	case m.inRule && startsRecipe, parts == nil && hasTab && hasReference:
		m.addRecipe(line)
		return recipeLine
	case parts != nil && !setsEnvironmentOfCompiler(line):
		m.inRule = false
		m.assign(parts, isConditional)
		return assignmentLine
	}
	return m.readOtherLine(line)
}

// setsEnvironmentOfCompiler tells a shell's "TMPDIR=/x nvcc a.cu" from an assignment.
func setsEnvironmentOfCompiler(line string) bool {
	first, rest, _ := strings.Cut(line, " ")
	isSetting := strings.Contains(first, "=") && !strings.HasSuffix(first, "=")
	isClosed := strings.Count(first, `"`)%2 == 0 || strings.Contains(rest, `" `)
	return isSetting && isClosed && compilerCommand.MatchString(rest) && sourceFile.MatchString(rest)
}

func (m *makefile) readOtherLine(line string) lineKind {
	m.inRule = false
	if name := definition.FindStringSubmatch(line); name != nil {
		m.variable(name[1]).isUnread = true
		m.inDefinition = true
		return definitionLine
	}
	parts := rule.FindStringSubmatch(line)
	if parts == nil {
		if hidesAssignments.MatchString(line) && !printingCall.MatchString(line) {
			m.hasHiddenParts = true
		}
		return otherLine
	}
	m.inRule = true
	m.prerequisites = strings.TrimSpace(parts[1])
	// A line such as "debug: FLAGS += -g" gives one target its own value.
	if own := assignment.FindStringSubmatch(m.prerequisites); own != nil && !addsNothing(own[3], own[4]) {
		m.variable(own[2]).isUnread = true
	}
	return otherLine
}

// addsNothing reports whether an assignment only appends flags that have no say in what is built.
func addsNothing(operator, value string) bool {
	return operator == "+=" && !mayHoldTarget.MatchString(value)
}

func (m *makefile) addRecipe(command string) {
	if len(m.recipes) == maxRecipes || len(command) > maxTextBytes {
		m.isTooLong = true
		return
	}
	m.recipes = append(m.recipes, recipe{command: command, prerequisites: m.prerequisites})
}
