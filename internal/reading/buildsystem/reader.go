package buildsystem

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// maxContinuedLine is the bytes after which a backslash at the end of a line stops joining it to the next.
const maxContinuedLine = 1 << 20

// lineHints are texts of which a line must have one to be read. They spare most lines of a log the patterns.
var lineHints = []string{
	"nvcc", ".cu", "CUDA", "Cuda", "cuda", // compilers and toolkits
	"arch", "sm_", "compute_", "-code", "-gencode", // flags of nvcc and clang
	"-gpu=", "-ta=", "-acc", "-stdpar", "=gpu", // flags of the HPC compilers
	"ARCH", "CUTLASS", "computes", "SMS", "OPENCV_", "opencv", "OpenCV", // settings
	"PyTorch", "hardware CC", "was compiled", // messages
}

var (
	// innerTool matches the tools that nvcc runs. Their -arch is one step of a build, and not its list.
	innerTool = newPattern(`(?:^|[\s/\\])(?:ptxas|nvlink|cuobjdump|fatbinary|cicc)["']?\s+-`,
		"ptxas", "nvlink", "cuobjdump", "fatbinary", "cicc")
	// rejectedTarget captures the architecture in one of its groups.
	rejectedTarget = newPattern(`Unsupported gpu architecture '(\w+)'`+
		`|Value '(`+nvccTarget+`)' is not defined for option 'gpu-`, "gpu")
	// plainPunctuation undoes what editors and web pages do to pasted text.
	plainPunctuation = strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "\u00a0", " ", "\t", " ")
)

// A Reader collects architecture lists from the lines of a command, a build file, a CMake cache, the log of a
// configure or build step, or a program's message. It is ready once it has a Catalogue.
type Reader struct {
	Catalogue Catalogue
	// Toolkit is the CUDA release that builds, whatever the text says. It may be zero, and may change between lines.
	Toolkit toolchain.Version
	// Driver stands in for the toolkit, to expand keywords such as "all", where nothing names that.
	// Zero stands for CUDA 12.9.
	Driver toolchain.Version
	// IsPasted is true if the user gave the text as the list itself. Flags in it then need no command.
	IsPasted bool

	// commands holds the lists that compilers were run with, and branches those of commands that may be skipped.
	commands, branches listSet
	// reported holds the flags that a build system says it uses.
	reported listSet
	standing standingText
	makefile makefile
	settings settingValues
	messages messages
	named    namedTargets
	cmake    cmakeLines
	targets  cmakeTargets

	conditions   conditions
	environment  environment
	toolkitSigns toolkitSigns
	mentionsNvcc bool
	// isGenerated is true for CMake's flags.make and build.ninja, which hold only flags that are used.
	isGenerated bool
	// lines counts those that are neither empty nor a comment, and start holds the first of them.
	lines int
	start strings.Builder
	// continued holds the lines so far of a line that goes on in the next.
	continued strings.Builder
}

// newBuilder starts the list of a setting, or of flags if variable is "".
func (r *Reader) newBuilder(variable string) *builder {
	return &builder{
		Build:     Build{Variable: variable, Toolkit: cmp.Or(r.Toolkit, r.NamedToolkit())},
		catalogue: r.Catalogue,
	}
}

// finish returns a list as it stands at the end of the text.
func (r *Reader) finish(b *builder) Build {
	final := *b
	final.Toolkit = cmp.Or(b.Toolkit, r.NamedToolkit(), r.toolkitSigns.otherMajorThan(r.Driver))
	r.environment.applyTo(&final)
	return final.expanded(r.Driver)
}

// ReadLine takes the next line. It is an error if the line names an architecture that does not exist.
func (r *Reader) ReadLine(line string) error {
	line, complete := r.joinContinued(line)
	if !complete {
		return nil
	}
	return r.readWholeLine(line)
}

// joinContinued returns a line together with the earlier ones that it continues.
// It reports false if the line goes on in the next one.
func (r *Reader) joinContinued(line string) (whole string, complete bool) {
	start, hasBackslash := strings.CutSuffix(strings.TrimRight(line, " \t\r\n"), `\`)
	if r.continued.Len() > 0 {
		r.continued.WriteString(start)
		start = r.continued.String()
	}
	goesOn := hasBackslash || isUnfinishedMessage(start)
	if !goesOn || len(start) >= maxContinuedLine {
		r.continued.Reset()
		return start, true
	}
	if r.continued.Len() == 0 {
		r.continued.WriteString(start)
	}
	r.continued.WriteString(" ")
	return "", false
}

func (r *Reader) readWholeLine(line string) error {
	indentation := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	r.isGenerated = r.isGenerated || strings.HasPrefix(line, "# CMAKE generated file")
	line = strings.TrimSpace(line)
	if r.cmake.isInComment(line) {
		return nil
	}
	if setting, isVerbose := strings.CutPrefix(line, "#$ NVCC_"); isVerbose {
		r.environment.readLine("NVCC_" + setting) // nvcc -v prints its environment like a comment.
	}
	line = withoutComment(line)
	// In a log, what resembles a call is source code that a compiler quotes.
	if isLog := len(r.commands.lists) > 0; line != "" && !isLog {
		line = r.cmake.join(line)
	}
	return r.readStatement(indentation, line)
}

// readStatement reads a line, or the joined lines of a call of CMake, without indentation and comments.
func (r *Reader) readStatement(indentation, line string) error {
	if line == "" {
		return nil
	}
	r.lines++
	if r.start.Len() <= maxBareList {
		r.start.WriteString(plainPunctuation.Replace(line[:min(len(line), maxBareList)]) + "\n")
	}
	kind := otherLine
	if isDirective := r.conditions.followLine(line); !isDirective {
		kind = r.makefile.readLine(indentation, line, r.conditions.areOpen())
	}
	r.readCMakeEdit(line)
	if r.isGenerated {
		r.targets.readGenerated(line)
	} else {
		r.targets.readCall(line)
	}
	r.environment.readLine(line)
	r.mentionsNvcc = r.mentionsNvcc || strings.Contains(line, "nvcc") || strings.Contains(line, "NVCC")
	if !hasAny(line, lineHints) && !r.conditions.mayBranch(line) {
		return nil
	}
	if m := rejectedTarget.FindStringSubmatch(line); m != nil {
		target := m[1] + m[2]
		if _, err := r.Catalogue.parseTarget(target); err != nil {
			return err
		}
		return fmt.Errorf("the build failed, because its toolkit does not know %s", target)
	}
	for _, command := range commandsOf(plainPunctuation.Replace(line)) {
		r.conditions.followCommand(command)
		if err := r.readCommand(command, kind); err != nil {
			return err
		}
	}
	return nil
}

// readCommand reads one command of a line, or the whole line if it is no command.
func (r *Reader) readCommand(command string, kind lineKind) error {
	if innerTool.MatchString(command) || compilerMessage.MatchString(command) {
		return nil
	}
	if isMessage, err := r.readMessage(command); isMessage || err != nil {
		return err
	}
	mayBeSkipped := kind == recipeLine || kind == definitionLine
	isConditionalAssignment := kind == assignmentLine && r.conditions.areOpen()
	if !mayBeSkipped && !isConditionalAssignment {
		r.toolkitSigns.read(command)
	}
	if len(r.commands.lists) == 0 {
		r.nameFlags(command)
	}
	if err := r.readSettings(command, mayBeSkipped); err != nil || kind == recipeLine {
		return err // A recipe's flags are read at the end, when its variables have their values.
	}
	return r.readFlags(command, kind)
}

// ReadText reads a whole text. It returns at least one Build, or an error.
func (r *Reader) ReadText(text string) ([]Build, error) {
	for line := range strings.Lines(text) {
		if err := r.ReadLine(line); err != nil {
			return nil, err
		}
	}
	builds, err := r.Builds()
	if err == nil && len(builds) == 0 {
		err = fmt.Errorf("no architecture list was recognised in %.60q; give one such as sm_53,compute_80, "+
			"or a command or a setting that has one", text)
	}
	return builds, err
}
