package buildsystem

import "fmt"

// A Gap is a reason why a text does not show all the targets of a build. The zero Gap is none.
type Gap struct {
	cause gapCause
	// word is the item of the list or the source of flags that causes the gap, and variable the setting that holds
	// it. They are set only where the message names them.
	word, variable string
}

type gapCause int

const (
	noGap           gapCause = iota
	nativeKeyword            // "native" or "auto"
	commonKeyword            // FindCUDA's "Common"
	foreignKeyword           // "all", given to a build system that has its own meaning for it
	linkTimeTarget           // code=lto_80
	compilerDefault          // no architecture, given to another compiler than nvcc
	partialMessage           // a message that gives only the ends of a list
	unreadFlags              // a flag that holds a variable, or has an unknown form
	conditional              // a flag or a setting inside an if, or in one of several recipes
	standingFlags            // flags or a variable that no command is seen to use
	unseenFlags              // an options file, or a variable of the environment that nvcc reads
	targetOnDefault          // a CMake target with no list, beside one that has its own
)

// Exists reports whether g is not the zero Gap.
func (g Gap) Exists() bool { return g.cause != noGap }

// String returns the reason as a clause for a message, or "" for the zero Gap.
func (g Gap) String() string {
	switch g.cause {
	case nativeKeyword:
		return fmt.Sprintf("%q stands for the GPUs of the machine that builds", g.word)
	case commonKeyword:
		return `"Common" stands for a list that depends on the versions of CMake and CUDA`
	case foreignKeyword:
		return fmt.Sprintf("%q does not mean to %s what it means to nvcc", g.word, g.variable)
	case linkTimeTarget:
		return "code=lto_ leaves the architecture to the link"
	case compilerDefault:
		return "the command names no architecture, and its compiler's default depends on the version or the machine"
	case partialMessage:
		return "the message does not give the whole list; torch.cuda.get_arch_list() does"
	case unreadFlags:
		return "some of the flags hold a variable, or are in a form that launchfit does not read"
	case conditional:
		return "the architectures depend on conditions in the build files, or on which target is made"
	case standingFlags:
		return "the text has architectures, but does not show that the compiler is given them"
	case unseenFlags:
		return g.word + " may give nvcc other architectures than its command shows"
	case targetOnDefault:
		return "only some of CMake's targets have architectures, and others may be left on the compiler's default"
	}
	return ""
}

// IsInBuildFile reports whether the gap comes from how a build file is written, so that the commands which the
// build runs would close it.
func (g Gap) IsInBuildFile() bool {
	switch g.cause {
	case unreadFlags, conditional, standingFlags, targetOnDefault:
		return true
	}
	return false
}
