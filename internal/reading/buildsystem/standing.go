package buildsystem

import "strings"

// standingText collects the flags that stand in a text outside any command. That they stand there does not show
// that a compiler is given them, so they count only where the user has given nothing else.
type standingText struct {
	// count is the number of pieces of text with such flags, and bare the number of those that start with a flag.
	count, bare int
	// flags joins the pieces, up to about maxTextBytes.
	flags string
	// variable is the one that the first piece assigns, or "". hasOthers is true if some piece assigns another.
	variable  string
	hasOthers bool
	// isDoubtful is true if a piece depends on a condition, or was not kept.
	isDoubtful bool
	// hasArchFlag is true if a piece has an -arch.
	hasArchFlag bool
}

func (s *standingText) add(text string, isConditional bool) {
	var variable string
	if parts := assignment.FindStringSubmatch(text); parts != nil {
		variable = parts[2]
	}
	if s.count == 0 {
		s.variable = variable
	}
	s.hasOthers = s.hasOthers || variable != s.variable
	s.hasArchFlag = s.hasArchFlag || archFlag.MatchString(text)
	s.count++
	if strings.HasPrefix(strings.TrimLeft(text, `"'`), "-") {
		s.bare++
	}
	isKept := len(s.flags)+len(text) <= maxTextBytes
	if isKept {
		s.flags += " " + text
	}
	s.isDoubtful = s.isDoubtful || isConditional || !isKept
}

// standingBuild returns what is known from flags that no command is seen to use. There must be some.
func (r *Reader) standingBuild() (Build, error) {
	s := &r.standing
	isOnlyFlags := s.bare == s.count && s.count == r.lines
	isOnePiece := r.IsPasted && (s.count == 1 || s.bare == s.count)
	var texts alternatives
	switch {
	case r.IsPasted && s.variable != "" && !s.hasOthers:
		texts = r.makefile.expand("$(" + s.variable + ")")
	case (isOnlyFlags || isOnePiece) && !s.isDoubtful:
		texts = alternatives{s.flags}
	default:
		return Build{Gap: Gap{cause: standingFlags}}, nil
	}
	var lists []Build
	for _, text := range texts {
		b, err := r.flagsOf(text)
		if err != nil {
			return Build{}, err
		}
		if b == nil {
			return Build{Gap: Gap{cause: conditional}}, nil
		}
		lists = append(lists, r.finish(b))
	}
	return oneOf(lists), nil
}
