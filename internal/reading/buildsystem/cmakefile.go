package buildsystem

import (
	"regexp"
	"strings"
)

// maxCallLines bounds the lines of one call, in case a line only resembles the start of one.
const maxCallLines = 64

var (
	// cmakeCallStart matches the calls of CMake whose arguments may hold a setting, flags, a command or sources.
	cmakeCallStart = regexp.MustCompile(`^(?i:set|list|string|option|message|set_property|set_target_properties` +
		`|add_custom_command|add_custom_target|execute_process|ExternalProject_Add|` + targetCallName + `)\s*\(`)
	quotedArgument = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	// bracketComment captures the equals signs that the end of such a comment repeats.
	bracketComment = regexp.MustCompile(`^#\[(=*)\[`)
	// cmakeRemoval captures the variable from which a call takes items away.
	cmakeRemoval = regexp.MustCompile(`^(?i:unset\s*\(|list\s*\(\s*(?:FILTER|POP_\w+|REMOVE_(?:ITEM|AT)|TRANSFORM)\s)` +
		`\s*(\w+)`)
	// ownInclude matches the inclusion of a file by its path. CMake's own modules go by their names.
	ownInclude = regexp.MustCompile(`^(?i:include)\s*\(.*(?:\.cmake\b|[/$])`)
)

// cmakeLines turns the lines of a CMake file into whole calls.
type cmakeLines struct {
	// call holds the lines so far of a call that is not closed.
	call []string
	// commentEnd is what ends the bracket comment that is open, or "".
	commentEnd string
}

// isInComment takes each line, and reports whether it is part of a bracket comment.
func (c *cmakeLines) isInComment(line string) bool {
	if c.commentEnd == "" && strings.HasPrefix(line, "#[") {
		if m := bracketComment.FindStringSubmatch(line); m != nil {
			c.commentEnd = "]" + m[1] + "]"
		}
	}
	if c.commentEnd == "" {
		return false
	}
	if strings.Contains(line, c.commentEnd) {
		c.commentEnd = ""
	}
	return true
}

// join returns a line together with the earlier ones of its call, or "" if the call goes on.
func (c *cmakeLines) join(line string) string {
	if len(c.call) == 0 && !isCMakeCall(line) {
		return line
	}
	c.call = append(c.call, line)
	whole := strings.Join(c.call, " ")
	unquoted := quotedArgument.ReplaceAllString(whole, "")
	isOpen := strings.Count(unquoted, "(") > strings.Count(unquoted, ")")
	if isOpen && len(c.call) < maxCallLines && len(whole) < maxTextBytes {
		return ""
	}
	return c.flush()
}

// flush returns the call so far, and forgets it.
func (c *cmakeLines) flush() string {
	whole := strings.Join(c.call, " ")
	c.call = nil
	return whole
}

func isCMakeCall(line string) bool {
	return strings.Contains(line, "(") && cmakeCallStart.MatchString(line)
}

// readCMakeEdit takes the calls that may change a setting without giving it a value.
func (r *Reader) readCMakeEdit(line string) {
	if len(r.settings.byName) == 0 {
		return
	}
	if m := cmakeRemoval.FindStringSubmatch(line); m != nil {
		if name := settingOf(m[1]).name; settingName.MatchString(m[1]) && r.settings.byName[name] != nil {
			r.settings.assign(name, unread(), r.conditions.mayIgnore(line))
		}
	}
	if r.settings.byName[cmakeVariable] != nil && !r.conditions.hasTargets && ownInclude.MatchString(line) {
		r.settings.assign(cmakeVariable, unread(), true)
	}
}
