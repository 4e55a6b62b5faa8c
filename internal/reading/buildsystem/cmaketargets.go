package buildsystem

import (
	"regexp"
	"strings"
)

var (
	// targetCall captures a call that makes a target or gives it sources, the target's name, and the other arguments.
	// Projects wrap CMake's own calls in functions with names of the same kind.
	targetCall = regexp.MustCompile(`^(?i)(` + targetCallName + `)\s*\(\s*"?([^\s")]+)"?(.*)`)
	// hasNoCode matches the arguments of a target for which nothing is compiled.
	hasNoCode = regexp.MustCompile(`^\s+(?:ALIAS|INTERFACE|(?:\w+\s+)?IMPORTED)\b`)
	// mayBeCUDA matches arguments that name a CUDA source, or a variable that may hold one.
	mayBeCUDA       = regexp.MustCompile(`\.cu\b|\$`)
	anyCall         = newPattern(`^(\w+)\s*\(`, "(")
	namesFilesOnly  = regexp.MustCompile(`^(?i:set|list|file|string|message|install|foreach|set_\w+|get_\w+)$`)
	addsFolder      = regexp.MustCompile(`^(?i:add_subdirectory)\s*\(`)
	setsLanguage    = regexp.MustCompile(`\bLANGUAGE\s+"?CUDA\b`)
	propertyTargets = regexp.MustCompile(`\(([^()]*?)\sPROPERT`)
)

const targetCallName = `\w*add_\w*(?:executable|library|module)|target_sources`

// cmakeTargets follows which targets of a CMake file are left on the default architectures.
type cmakeTargets struct {
	byName map[string]cmakeTarget
	// hasUnseen is true if there may be targets on the default that byName lacks, as in another folder.
	hasUnseen bool
	// anySourceMayBeCUDA is true if the file has CUDA compile sources of another extension.
	anySourceMayBeCUDA bool
	// awaitsFlags is true from a step of build.ninja that compiles CUDA, or the flags of a flags.make, until
	// an architecture.
	awaitsFlags bool
}

type cmakeTarget struct{ mayHaveCUDA, hasOwnList bool }

// readCall takes each line, or the joined lines of a call.
func (c *cmakeTargets) readCall(line string) {
	call := anyCall.FindStringSubmatch(line)
	if call == nil {
		return
	}
	c.anySourceMayBeCUDA = c.anySourceMayBeCUDA || setsLanguage.MatchString(line)
	m := targetCall.FindStringSubmatch(line)
	if m == nil {
		passesSource := strings.Contains(line, ".cu") && !namesFilesOnly.MatchString(call[1])
		c.hasUnseen = c.hasUnseen || passesSource || addsFolder.MatchString(line) || ownInclude.MatchString(line)
		return
	}
	name, arguments := m[2], m[3]
	if hasNoCode.MatchString(arguments) {
		return
	}
	target, isKnown := c.byName[name]
	if isKnown && !strings.EqualFold(m[1], "target_sources") {
		// The name is a variable that has another value by now.
		c.hasUnseen = c.hasUnseen || c.isOnDefault(target)
		target = cmakeTarget{}
	}
	target.mayHaveCUDA = target.mayHaveCUDA || mayBeCUDA.MatchString(arguments)
	c.put(name, target)
}

// readGenerated takes each line of a flags.make or a build.ninja.
func (c *cmakeTargets) readGenerated(line string) {
	if strings.HasPrefix(line, "build ") || strings.HasPrefix(line, "CUDA_FLAGS =") {
		c.hasUnseen = c.hasUnseen || c.awaitsFlags
		c.awaitsFlags = strings.HasPrefix(line, "CUDA_FLAGS") || strings.Contains(line, ": CUDA_COMPILER__")
	}
	if gencodeFlag.MatchString(line) || archFlag.MatchString(line) || clangArchFlag.MatchString(line) {
		c.awaitsFlags = false
	}
}

// giveOwnList takes a call of set_property or set_target_properties that sets CUDA_ARCHITECTURES.
func (c *cmakeTargets) giveOwnList(call string) {
	m := propertyTargets.FindStringSubmatch(call)
	if m == nil {
		return
	}
	for name := range strings.FieldsSeq(strings.ReplaceAll(m[1], `"`, "")) {
		target := c.byName[name]
		target.hasOwnList = true
		c.put(name, target)
	}
}

func (c *cmakeTargets) put(name string, target cmakeTarget) {
	if len(c.byName) == maxVariables {
		c.hasUnseen = true
		return
	}
	if c.byName == nil {
		c.byName = map[string]cmakeTarget{}
	}
	c.byName[name] = target
}

func (c *cmakeTargets) isOnDefault(target cmakeTarget) bool {
	return !target.hasOwnList && (target.mayHaveCUDA || c.anySourceMayBeCUDA)
}

// mayUseDefault reports whether some target may compile CUDA without a list of its own.
func (c *cmakeTargets) mayUseDefault() bool {
	for _, target := range c.byName {
		if c.isOnDefault(target) {
			return true
		}
	}
	return c.hasUnseen || c.awaitsFlags
}
