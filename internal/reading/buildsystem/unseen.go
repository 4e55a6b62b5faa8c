package buildsystem

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// nvcc also takes flags that its command does not show: those of an options file, and those of two variables of the
// environment. They can only add to a -gencode. But the last -arch wins, and any architecture replaces the default.

const appendVariable = "NVCC_APPEND_FLAGS"

var (
	optionsFile = newPattern(`\s["']?(?:@\S|-optf|--options-file)`, "@", "-opt")
	// cmakeOptionsFile matches the files in which CMake passes only include folders, objects or libraries.
	cmakeOptionsFile = regexp.MustCompile(`(?:@|--options-file[= ])"?\S*CMakeFiles[/\\]\S*` +
		`(?:includes_CUDA|[oO]bjects\d*|[lL]inkLibs)\.rsp`)

	// flagsVariable captures the name of such a variable, in the syntax of any shell or build system.
	flagsVariable = newPattern(`(NVCC_(?:APPEND|PREPEND)_FLAGS)["'\]}]*\s*[:?+,]?=?\s*`, "PEND_FLAGS")
	// harmlessReference matches what may stand in its value and is no flag: its earlier value, a host compiler
	// or a number of threads.
	harmlessReference = regexp.MustCompile(`\$+[({]?NVCC_(?:APPEND|PREPEND)_FLAGS(?::?-)?[)}]?` +
		`|(?:-ccbin|--compiler-bindir|--threads)[= ]+\S+`)
	quotedWord      = regexp.MustCompile(`^(?:"[^"\\]*"|'[^']*')\s`)
	nvccWord        = regexp.MustCompile(`\s\S*nvcc(?:\.exe)?["']?\s`)
	archFlagOfValue = regexp.MustCompile(`-(?:arch|code|gencode|gpu-|generate-code|optf|options-file)`)
)

// An archOption is what the -arch of a command has added to its list. It is zero if there is none.
type archOption struct {
	// value is that of the flag, such as sm_86.
	value string
	// others are the targets that the command has without it.
	others []toolchain.Target
}

// allowForUnseenFlags reduces a list to what is built whatever some more flags are. comeLast is true if they may
// follow the command's -arch.
func (b *builder) allowForUnseenFlags(gap Gap, comeLast bool) {
	b.Gap = cmp.Or(b.Gap, gap)
	// Wherever it stands, a -code takes away the PTX that -arch=compute_86 would embed.
	losesArch := b.arch.value != "" && (comeLast || strings.HasPrefix(b.arch.value, "compute_"))
	if losesArch {
		b.Targets = b.arch.others
	}
	if comeLast || b.keyword == defaultArch {
		b.keyword = ""
	}
}

// hasOptionsFile reports whether a part of a command names a file that may hold any flags.
func hasOptionsFile(text string) bool {
	return optionsFile.MatchString(text) && optionsFile.MatchString(cmakeOptionsFile.ReplaceAllString(text, ""))
}

// allowForHiddenParts reduces the list of a command that has an options file or a variable.
func (r *Reader) allowForHiddenParts(b *builder, command string) {
	_, afterArch := lastArchFlag(command)
	if hasOptionsFile(command) {
		b.allowForUnseenFlags(Gap{cause: unseenFlags, word: "an options file"}, hasOptionsFile(afterArch))
	}
	if !hidesFlags(command) {
		return
	}
	b.Gap = cmp.Or(b.Gap, Gap{cause: unreadFlags})
	// A shell's variable is not followed, so it may hold any -arch that the text has outside its commands.
	if r.standing.hasArchFlag && hidesFlags(strings.ReplaceAll(afterArch, unsetText, "")) {
		b.allowForUnseenFlags(Gap{cause: unreadFlags}, true)
	}
}

// environment holds what a text shows of the flags that nvcc takes from its environment. They are taken to apply to
// all of the text, wherever they are set.
type environment struct {
	// variable may hold an architecture, or is "". If both do, it is the one whose flags come last.
	variable string
	// repeatsArch is true once a line has had two -arch flags, which explains nvcc's warning about that.
	repeatsArch bool
}

// readLine takes a line without its comment.
func (e *environment) readLine(line string) {
	if strings.Count(line, "-arch") > 1 {
		e.repeatsArch = e.repeatsArch || len(archFlag.FindAllStringSubmatch(line, 2)) == 2
	}
	if !e.repeatsArch && strings.Contains(line, "incompatible redefinition for option 'gpu-architecture'") {
		e.variable = appendVariable
	}
	for _, at := range flagsVariable.FindAllStringSubmatchIndex(line, maxAlternatives) {
		value := leadingFlags(line[at[1]:min(at[1]+maxTextBytes, len(line))])
		value = harmlessReference.ReplaceAllString(value, "")
		mayHoldArch := archFlagOfValue.MatchString(value) || hidesFlags(value)
		if mayHoldArch && e.variable != appendVariable {
			e.variable = line[at[2]:at[3]]
		}
	}
}

// leadingFlags returns the value of a variable, given the text after its name. Without quotes that may be all of it,
// as in a Makefile, but for a command of nvcc.
func leadingFlags(text string) string {
	if quoted := quotedWord.FindString(text); quoted != "" {
		return quoted
	}
	return nvccWord.Split(text, 2)[0]
}

// applyTo reduces a list to what is built whatever the environment adds.
func (e *environment) applyTo(b *builder) {
	if e.variable != "" {
		b.allowForUnseenFlags(Gap{cause: unseenFlags, word: e.variable}, e.variable == appendVariable)
	}
}
