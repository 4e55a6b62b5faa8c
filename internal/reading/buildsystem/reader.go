package buildsystem

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// maxContinuedLine is the bytes after which a backslash at the end of a line stops joining it to the next.
const maxContinuedLine = 1 << 20

// lineHints are texts of which a line must have one to be read. They spare most lines of a log the patterns.
var lineHints = []string{"arch", "ARCH", "nvcc", "CUDA_", "computes", "SMS"}

var (
	// innerTool matches the tools that nvcc runs. Their -arch is one step of a build, and not its list.
	innerTool = regexp.MustCompile(`(?:^|[\s/\\])(?:ptxas|nvlink|cuobjdump|fatbinary|cicc)\s+-`)
	// comment leaves # before a digit alone, because Docker numbers its steps as #12.
	comment        = regexp.MustCompile(`(?:^|\s)#(?:\D.*|$)|^//.*`)
	opensCondition = regexp.MustCompile(`^(?i:ifn?eq|ifn?def|if\s*\()`)
	rejectedTarget = regexp.MustCompile(`Unsupported gpu architecture '(\w+)'`)
)

// A Reader collects architecture lists from the lines of a command, a Makefile, a CMake cache,
// or the log of a configure or build step. It is ready once it has a Catalogue.
type Reader struct {
	Catalogue Catalogue
	// Toolkit expands keywords such as "all". Zero stands for CUDA 12.9. It may change between lines.
	Toolkit toolchain.Version

	// commands holds each distinct list that a compiler or a CMake target was given.
	commands []Build
	// variableFlags holds the flags outside any command, by the variable that holds them or under "".
	variableFlags map[string]*Build
	// settingValues holds the text of each setting, by its standard name.
	settingValues map[string]string
	// gap says why all of the above may be incomplete.
	gap Gap

	sawCompiler   bool
	sawCMakeCache bool
	// conditionDepth counts the ifs of make or CMake that are open.
	conditionDepth int
	// continued holds the lines so far of a line that ended in a backslash.
	continued strings.Builder
}

// newBuilder starts the list of a setting, or of flags if variable is "".
func (r *Reader) newBuilder(variable string) *builder {
	return &builder{
		Build:     Build{Variable: variable},
		catalogue: r.Catalogue,
		toolkit:   cmp.Or(r.Toolkit, assumedToolkit),
	}
}

// ReadLine takes the next line. It is an error if the line names an architecture that does not exist.
func (r *Reader) ReadLine(line string) error {
	line, complete := r.joinContinued(strings.TrimSpace(line))
	if !complete {
		return nil
	}
	r.followConditions(line)
	hasHint := slices.ContainsFunc(lineHints, func(hint string) bool { return strings.Contains(line, hint) })
	if !hasHint || innerTool.MatchString(line) {
		return nil
	}
	if m := rejectedTarget.FindStringSubmatch(line); m != nil {
		if _, err := r.Catalogue.parseTarget(m[1]); err != nil {
			return err
		}
		return fmt.Errorf("the build failed, because its toolkit does not know %s", m[1])
	}
	if r.settingValues == nil {
		r.settingValues = map[string]string{}
		r.variableFlags = map[string]*Build{}
	}
	for command := range strings.SplitSeq(comment.ReplaceAllString(line, ""), " && ") {
		settingsErr := r.readSettings(command)
		flagsErr := r.readFlags(command)
		if err := cmp.Or(settingsErr, flagsErr); err != nil {
			return err
		}
	}
	return nil
}

// joinContinued returns a line together with the earlier ones that it continues.
// It reports false if the line goes on in the next one.
func (r *Reader) joinContinued(line string) (whole string, complete bool) {
	if start, ok := strings.CutSuffix(line, `\`); ok && r.continued.Len() < maxContinuedLine {
		r.continued.WriteString(start + " ")
		return "", false
	}
	if r.continued.Len() > 0 {
		line = r.continued.String() + line
		r.continued.Reset()
	}
	return line, true
}

// followConditions keeps conditionDepth up to date. CMake's if(NOT DEFINED ...) does not count, because it
// is the usual way to give a setting its default.
func (r *Reader) followConditions(line string) {
	start := strings.ToLower(line[:min(len(line), len("endif"))])
	switch {
	case start == "endif":
		r.conditionDepth = max(r.conditionDepth-1, 0)
	case strings.HasPrefix(start, "if") && opensCondition.MatchString(line) && !strings.Contains(line, "NOT DEFINED"):
		r.conditionDepth++
	}
}

// Builds returns the lists that count: those that compilers were run with, or else the flags in variables, or
// else the settings. It is empty if the text has none.
func (r *Reader) Builds() ([]Build, error) {
	// An empty line ends a last line that has a backslash.
	if err := r.ReadLine(""); err != nil {
		return nil, err
	}
	configured, err := r.configuredBuild()
	builds := slices.Clone(r.commands)
	switch {
	case r.sawCompiler:
		// The commands show what variables and settings came to.
	case len(r.variableFlags) > 0:
		var all Build
		for _, name := range slices.Sorted(maps.Keys(r.variableFlags)) {
			all.merge(r.variableFlags[name])
		}
		builds = append(builds, all)
	case configured != nil:
		builds = append(builds, *configured)
	case len(builds) == 0 && r.gap.cause != noGap:
		builds = []Build{{}}
	}
	for i := range builds {
		b := &builds[i]
		b.Gap = cmp.Or(b.Gap, r.gap)
		// Where flags came from a setting, that is the place to change them.
		if configured != nil && b.Variable == "" && slices.Equal(b.Targets, configured.Targets) {
			*b = *configured
		}
	}
	return builds, err
}

// Parse reads a pasted command or setting, or else a bare list such as "sm_72,compute_70" or "75-real;86".
// It returns at least one Build, or an error. The zero toolkit stands for CUDA 12.9.
func Parse(text string, catalogue Catalogue, toolkit toolchain.Version) ([]Build, error) {
	r := Reader{Catalogue: catalogue, Toolkit: toolkit}
	for line := range strings.Lines(text) {
		if err := r.ReadLine(line); err != nil {
			return nil, err
		}
	}
	if builds, err := r.Builds(); err != nil || len(builds) > 0 {
		return builds, err
	}

	d := plainList
	if strings.Contains(text, "-real") || strings.Contains(text, "-virtual") {
		d = cmakeList
	}
	b := r.newBuilder("")
	if err := b.addList(text, d); err != nil {
		return nil, err
	}
	if len(b.Targets) == 0 && b.Gap.cause == noGap {
		return nil, errors.New("the list names no architecture")
	}
	return []Build{b.Build}, nil
}
