package buildsystem

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var (
	// compilerCommand captures the name of a compiler.
	compilerCommand = newPattern(`(?:^|[\s/\\"'>])`+
		`(nvcc(?:\.exe|_wrapper)?|clang[-+\d]*|nvfortran|nvc\+\+|nvc|pgfortran|pgf9[05]|pgc\+\+|pgcc)["']?\s`,
		"nvc", "clang", "fortran", "pgf9", "pgc")
	compilerMessage = newPattern(`nvcc(?:\.exe)?\s+(?:warning|error|fatal)\s*:`,
		"warning", "error", "fatal")
	sourceFile = regexp.MustCompile(`\.(?i:cuf?|c|cc|cpp|cxx|f|f[09]\d)["']?(?:[\s;]|$)`)
	cudaSource = newPattern(`\.cu["']?(?:[\s;]|$)|\s-x[ =]cu(?:da)?\b`, ".cu", "-x")
	// compileFlag tells a command from a sentence, where the compiler is a wrapper such as mpif90.
	compileFlag = newPattern(`\s-[co]\s`, " -c ", " -o ")
	// insideCall matches text that ends among the arguments of a function of make, CMake or Python.
	insideCall = regexp.MustCompile(`[\w$]\([^)]*$|^COMMAND\s`)
	// hiddenFlags matches a word that may stand for any flags: a variable, or the output of a command.
	hiddenFlags = regexp.MustCompile("(?:^|\\s)\"?(?:\\$+(?:[\\w?@*]+|\\{[^}]*\\})\"?(?:\\s|$)|\\$+\\(|`)")
	// pkgConfig matches the output of pkg-config, which has only the flags of libraries.
	pkgConfig = regexp.MustCompile("`pkg-config[^`]*`|\\$+\\(pkg-config[^)]*\\)")
	// brokenArchFlag matches an -arch of any value, and the start of such a flag at the end of a line that is cut.
	brokenArchFlag = regexp.MustCompile(`\s"?(?:-arch|--gpu-arch|(?:--?|-a|-arc?|-ge\w*|--g[\w-]*)$)`)
	// reportedFlags matches a line in which a build says which flags it uses: a status line of CMake, an entry of
	// its cache, or a line such as PyTorch's "NVCC architecture flags: ...".
	reportedFlags = newPattern(`(?:^|\s)-- +[A-Z]|^\w+:[A-Z]+=|(?i:nvcc|cuda)[\w ]* (?i:flags)[\w ]*:`,
		"-- ", ":")
)

// addFlags adds what any compiler's flags in a line ask for, and reports whether it has any.
func (b *builder) addFlags(line string) (found bool, err error) {
	foundNvcc, nvccErr := b.addNvccFlags(line)
	foundClang, clangErr := b.addClangFlags(line)
	foundNvhpc, nvhpcErr := b.addNvhpcFlags(line)
	return foundNvcc || foundClang || foundNvhpc, cmp.Or(nvccErr, clangErr, nvhpcErr)
}

// newBuilderFor starts the list of a command. The path of its own nvcc says more than the rest of the text.
func (r *Reader) newBuilderFor(command string) *builder {
	b := r.newBuilder("")
	b.Toolkit = cmp.Or(r.Toolkit, releaseIn(nvccPath, command), b.Toolkit)
	return b
}

// flagsOf returns the list that the flags in a text ask for, or nil if it has none.
func (r *Reader) flagsOf(text string) (*builder, error) {
	b := r.newBuilderFor(text)
	found, err := b.addFlags(text)
	if !found || err != nil {
		return nil, err
	}
	r.allowForHiddenParts(b, text)
	return b, nil
}

func hidesFlags(text string) bool {
	return strings.ContainsAny(text, "$`") && hiddenFlags.MatchString(pkgConfig.ReplaceAllString(text, ""))
}

// mayNameArch reports whether a command of nvcc in which no architecture was found may have one all the same.
func mayNameArch(command string) bool {
	return hasOptionsFile(command) || brokenArchFlag.MatchString(command)
}

// runsCompiler reports whether a text is a command that compiles.
func runsCompiler(command string) bool {
	at := compilerCommand.FindStringSubmatchIndex(command)
	if at == nil {
		isWrapper := compileFlag.MatchString(command) && sourceFile.MatchString(command)
		return isWrapper && !strings.Contains(command, "(")
	}
	return !insideCall.MatchString(command[:at[2]])
}

// listOfCommand returns what a compiler's command builds, or nil if it builds no device code.
func (r *Reader) listOfCommand(command string) (*builder, error) {
	if preprocessFlag.MatchString(command) {
		return nil, nil
	}
	if b, err := r.flagsOf(command); b != nil || err != nil {
		return b, err
	}
	m := compilerCommand.FindStringSubmatch(command)
	if m == nil {
		return nil, nil
	}
	compiler := m[1]
	isNvcc := strings.HasPrefix(compiler, "nvcc")
	isClang := strings.HasPrefix(compiler, "clang")

	b := r.newBuilderFor(command)
	b.output = outputOf(command)
	switch {
	case isNvcc && hidesFlags(command), isNvcc && cudaSource.MatchString(command) && mayNameArch(command):
		b.Gap = Gap{cause: unreadFlags}
	case isNvcc && cudaSource.MatchString(command):
		b.keyword = defaultArch
	case isClang && cudaSource.MatchString(command) && !strings.Contains(command, "offload-arch"):
		b.Gap = Gap{cause: compilerDefault}
	case !isNvcc && !isClang && nvhpcOffload.MatchString(command) && sourceFile.MatchString(command):
		b.Variable = nvhpcFlag
		b.Gap = Gap{cause: compilerDefault}
	default:
		return nil, nil
	}
	return b, nil
}

// readFlags records the flags of a command, or of any other text that is no recipe. kind is that of its line.
func (r *Reader) readFlags(text string, kind lineKind) error {
	if kind == otherLine && runsCompiler(text) {
		b, err := r.listOfCommand(text)
		if r.conditions.shellDepth > 0 {
			r.branches.add(b)
		} else {
			r.commands.add(b)
		}
		return err
	}
	b, err := r.flagsOf(text)
	switch {
	case b == nil:
	case r.isGenerated, kind == otherLine && reportedFlags.MatchString(text):
		r.reported.add(b)
	default:
		r.standing.add(text, r.conditions.areOpen() || kind == definitionLine)
	}
	return err
}

// A listSet holds lists in the order of the text, each once.
type listSet struct {
	lists []*builder
	seen  map[string]bool
}

// add does nothing for nil.
func (s *listSet) add(b *builder) {
	if b == nil {
		return
	}
	key := fmt.Sprint(b.Build, b.keyword, b.output, b.arch)
	if s.seen[key] {
		return
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	s.seen[key] = true
	s.lists = append(s.lists, b)
}
