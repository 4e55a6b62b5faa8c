package devices

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	compilerCommand = regexp.MustCompile(`(?:^|[\s/\\"'])(nvcc(?:\.exe)?|clang[-+\d]*)["']?\s`)
	cudaSource      = regexp.MustCompile(`\.cu["']?(?:\s|$)|\s-x[ =]cu\b`)
	assignment      = regexp.MustCompile(`^(?:export |override )?(\w+)\s*([:?+]?=)|^(?i:set)\s*\(\s*(\w+)`)
	innerTool       = regexp.MustCompile(`(?:^|[\s/\\])(?:ptxas|nvlink|cuobjdump|fatbinary|cicc)\s+-`)
	comment         = regexp.MustCompile(`(?:^|\s)#(?:\D.*|$)|^//.*`) // Docker numbers its steps as #12.
	opensCondition  = regexp.MustCompile(`^(?i:ifn?eq|ifn?def|if\s*\()`)
	rejectedTarget  = regexp.MustCompile(`Unsupported gpu architecture '(\w+)'`)
)

const conditional = "some of the architectures depend on conditions in the build files"

// A BuildReader collects architecture lists from the lines of a command, a Makefile, a CMake cache,
// or the log of a configure or build step. The zero BuildReader is ready.
type BuildReader struct {
	// Toolkit resolves lists such as "all". Zero stands for CUDA 12.9.
	Toolkit Version

	commands []Build           // One for each distinct list that a compiler or a target was given.
	loose    map[string]*Build // Flags outside any command, by the variable that holds them.
	values   map[string]string // Of settings.
	open     string            // Why these may be incomplete.

	fromCache, compiled bool
	conditions          int
	continued           strings.Builder
}

// ReadLine takes the next line. It is an error if the line names an architecture that does not exist.
func (r *BuildReader) ReadLine(line string) error {
	const longest = 1 << 20
	line = strings.TrimSpace(line)
	if start, ok := strings.CutSuffix(line, `\`); ok && r.continued.Len() < longest {
		r.continued.WriteString(start + " ")
		return nil
	}
	if r.continued.Len() > 0 {
		line = r.continued.String() + line
		r.continued.Reset()
	}
	if start := strings.ToLower(line[:min(len(line), 5)]); start == "endif" {
		r.conditions = max(r.conditions-1, 0)
	} else if strings.HasPrefix(start, "if") && opensCondition.MatchString(line) && !strings.Contains(line, "NOT DEFINED") {
		r.conditions++
	}
	hints := []string{"arch", "ARCH", "nvcc", "CUDA_", "computes", "SMS"}
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(line, hint) }) || innerTool.MatchString(line) {
		return nil
	}
	if m := rejectedTarget.FindStringSubmatch(line); m != nil {
		_, err := realTarget(m[1])
		return cmp.Or(err, fmt.Errorf("the build failed, because its toolkit does not know %s", m[1]))
	}
	if r.values == nil {
		r.values, r.loose = map[string]string{}, map[string]*Build{}
	}
	for part := range strings.SplitSeq(comment.ReplaceAllString(line, ""), " && ") {
		if err := cmp.Or(r.readSettings(part), r.readFlags(part)); err != nil {
			return err
		}
	}
	return nil
}

func (r *BuildReader) readFlags(line string) error {
	var b Build
	found, err := b.addFlags(line, r.Toolkit)
	compiler := compilerCommand.FindStringSubmatch(line)
	// A variable or an options file may hold more flags.
	indirect := strings.ContainsAny(line, "$@") || strings.Contains(line, "-optf") || strings.Contains(line, "--options-file")
	switch {
	case found && r.conditions > 0:
		r.open = conditional
	case found && compiler != nil:
		r.addCommand(b)
	case found:
		r.addLoose(line, b)
	case compiler != nil && strings.HasPrefix(compiler[1], "nvcc") && cudaSource.MatchString(line) && !indirect:
		b.addDefault(r.Toolkit)
		r.addCommand(b)
	}
	return err
}

func (r *BuildReader) addCommand(b Build) {
	r.compiled = r.compiled || b.Variable == ""
	if !slices.ContainsFunc(r.commands, func(other Build) bool { return slices.Equal(other.Targets, b.Targets) && other.Open == b.Open }) {
		r.commands = append(r.commands, b)
	}
}

func (r *BuildReader) addLoose(line string, b Build) {
	name, replaces := "", false
	if m := assignment.FindStringSubmatch(line); m != nil {
		name = m[1] + m[3]
		replaces = m[2] != "+=" && !strings.Contains(line, "("+name+")") && !strings.Contains(line, "{"+name+"}")
		if m[2] == "?=" && r.loose[name] != nil {
			return
		}
	}
	if r.loose[name] == nil || replaces {
		r.loose[name] = &Build{}
	}
	r.loose[name].merge(&b)
}

func (b *Build) merge(other *Build) {
	for _, t := range other.Targets {
		b.add(t, !t.PTX, t.PTX)
	}
	b.Open, b.Note = cmp.Or(b.Open, other.Open), cmp.Or(b.Note, other.Note)
}

// Builds returns the lists that count: those that compilers were run with, or else other flags, or
// else the settings. It is empty if the text has none.
func (r *BuildReader) Builds() ([]Build, error) {
	if err := r.ReadLine(""); err != nil {
		return nil, err
	}
	configured, err := r.configured()
	builds := slices.Clone(r.commands)
	switch {
	case r.compiled:
	case len(r.loose) > 0:
		var all Build
		for _, name := range slices.Sorted(maps.Keys(r.loose)) {
			all.merge(r.loose[name])
		}
		builds = append(builds, all)
	case configured != nil:
		builds = append(builds, *configured)
	case len(builds) == 0 && r.open != "":
		builds = []Build{{}}
	}
	for i := range builds {
		b := &builds[i]
		b.Open = cmp.Or(b.Open, r.open)
		// Where flags came from a setting, that is the place to change them.
		if configured != nil && b.Variable == "" && slices.Equal(b.Targets, configured.Targets) {
			*b = *configured
		}
	}
	return builds, err
}

// ParseBuilds reads an architecture list, or a pasted command or setting that holds one:
// "sm_72,compute_70", "8.6+PTX", "75-real;86", "-DCUDA_ARCH_BIN=7.2", "-arch=sm_86". In a list with
// no variable, a bare number is a cubin only. The zero toolkit stands for CUDA 12.9.
func ParseBuilds(text string, toolkit Version) ([]Build, error) {
	r := BuildReader{Toolkit: toolkit}
	for line := range strings.Lines(text) {
		if err := r.ReadLine(line); err != nil {
			return nil, err
		}
	}
	if builds, err := r.Builds(); err != nil || len(builds) > 0 {
		return builds, err
	}
	var b Build
	d := plainList
	if strings.Contains(text, "-real") || strings.Contains(text, "-virtual") {
		d = cmakeList
	}
	if err := b.addList(text, d, toolkit); err != nil {
		return nil, err
	}
	if len(b.Targets) == 0 && b.Open == "" {
		return nil, errors.New("the list names no architecture")
	}
	return []Build{b}, nil
}
