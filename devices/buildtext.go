package devices

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A setting is a variable, or a line of a configure log, that holds an architecture list.
type setting struct {
	name    string
	dialect dialect
}

const (
	openCVGeneration, openCVBin, openCVPTXList = "CUDA_GENERATION", "CUDA_ARCH_BIN", "CUDA_ARCH_PTX"
	openCVSummary, openCVSummaryPTX            = "NVIDIA GPU arch", "NVIDIA PTX archs"
)

// settings is in order of precedence: what a configure log reports, then what overrides what.
var settings = []setting{
	{openCVSummary, openCVCubins},
	{"RPU_CUDA_ARCHITECTURES", cmakeList},
	{"HERMETIC_CUDA_COMPUTE_CAPABILITIES", tensorFlowList},
	{"TF_CUDA_COMPUTE_CAPABILITIES", tensorFlowList},
	{"TORCH_CUDA_ARCH_LIST", torchList},
	{"CUDA_ARCHITECTURES", cmakeList}, // The target's property, and projects' own variables that end so.
	{"CMAKE_CUDA_ARCHITECTURES", cmakeList},
	{"CUDAARCHS", cmakeList},
	{openCVGeneration, openCVCubins},
	{openCVBin, openCVCubins},
	{openCVPTXList, openCVPTX},
	{"MXNET_CUDA_ARCH", plainList},
	{"CUDA_ARCH_LIST", plainList},
	{"Kokkos_ARCH", allWithPTX},
	{"computes", allWithPTX},
	{"SMS", lastWithPTX},
}

var (
	settingName = regexp.MustCompile(`(?:^|[^A-Za-z0-9_${]|-D)(NVIDIA GPU arch|NVIDIA PTX archs|[A-Z][A-Z0-9_]*_CUDA_(?:ARCHITECTURES|ARCH_LIST|ARCH|COMPUTE_CAPABILITIES)|` +
		`CUDA_(?:ARCHITECTURES|ARCH_LIST|ARCH_BIN|ARCH_PTX|GENERATION)|CUDAARCHS|computes|SMS)(?::[A-Z]+)?["']?(\s*[:?+]?=|:\s|:$|\s)[ \t]*`)
	kokkosOption   = regexp.MustCompile(`Kokkos_ARCH_(?:KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)(\d+)(?::BOOL)?=(?i:ON|1|TRUE)`)
	nvccCommand    = regexp.MustCompile(`(?:^|[\s/\\"'])nvcc(?:\.exe)?["']?\s.*\.cu["']?(?:\s|$)`)
	clangCommand   = regexp.MustCompile(`(?:^|[\s/\\"'])clang\S*\s.*\.cu["']?(?:\s|$)`)
	innerTool      = regexp.MustCompile(`(?:^|[\s/\\])(?:ptxas|nvlink|cuobjdump|fatbinary|cicc)\s+-|^\s*#(?:\D|$)`)
	rejectedTarget = regexp.MustCompile(`Unsupported gpu architecture '(\w+)'`)
	listLike       = regexp.MustCompile(`^(?i:(?:sm_|compute_)?\d[\d.]*[af]?(?:\([\d.]+\))?(?:\+PTX|-real|-virtual)?|native|auto|all|all-major|common|off|` +
		`(?:fermi|kepler|maxwell|pascal|volta|turing|ampere|ada|lovelace|hopper|blackwell)[+\w]*)$`)
)

// A BuildReader collects architecture lists from the lines of a command, a Makefile, a CMake cache,
// or the log of a configure or build step. The zero BuildReader is ready.
type BuildReader struct {
	// Toolkit resolves lists such as "all". Zero stands for CUDA 12.9.
	Toolkit Version

	commands  []Build // One for each distinct list that a compiler was run with.
	loose     Build   // Flags outside any command, which add up.
	values    map[string]string
	continued strings.Builder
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
	hints := []string{"arch", "ARCH", "nvcc", "CUDA_", "computes", "SMS"}
	if !slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(line, hint) }) || innerTool.MatchString(line) {
		return nil
	}
	if m := rejectedTarget.FindStringSubmatch(line); m != nil {
		if _, err := realTarget(m[1]); err != nil {
			return err
		}
	}
	if err := r.readSettings(line); err != nil {
		return err
	}
	if !nvccCommand.MatchString(line) && !clangCommand.MatchString(line) {
		_, err := r.loose.addFlags(line, r.Toolkit)
		return err
	}
	var b Build
	found, err := b.addFlags(line, r.Toolkit)
	if !found {
		// A variable or an options file may hold the flags.
		if strings.ContainsAny(line, "$@") || strings.Contains(line, "-optf") || strings.Contains(line, "--options-file") || !nvccCommand.MatchString(line) {
			return nil
		}
		b.addDefault(r.Toolkit)
	}
	if !slices.ContainsFunc(r.commands, func(other Build) bool { return slices.Equal(other.Targets, b.Targets) && other.Open == b.Open }) {
		r.commands = append(r.commands, b)
	}
	return err
}

func (r *BuildReader) readSettings(line string) error {
	if r.values == nil {
		r.values = map[string]string{}
	}
	if m := kokkosOption.FindStringSubmatch(line); m != nil {
		r.values["Kokkos_ARCH"] = m[1]
	}
	for _, at := range settingName.FindAllStringSubmatchIndex(line, -1) {
		name, operator := line[at[2]:at[3]], strings.TrimSpace(line[at[4]:at[5]])
		value := leadingList(line[at[1]:min(at[1]+4096, len(line))])
		if strings.HasPrefix(name, "__") || value == "" && (operator == "" || strings.Contains(line[at[1]:], "$")) {
			continue
		}
		name, d := settingOf(name)
		if err := new(Build).addList(value, d, r.Toolkit); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if operator == "+=" {
			value = r.values[name] + " " + value
		}
		if operator != "?=" || r.values[name] == "" {
			r.values[name] = value
		}
	}
	return nil
}

// leadingList returns the architectures that text starts with.
func leadingList(text string) string {
	if quoted := strings.TrimLeft(text, `\`); quoted != "" && strings.ContainsRune(`"'`, rune(quoted[0])) {
		text, _, _ = strings.Cut(quoted[1:], quoted[:1])
	}
	var items []string
	for _, item := range listItems(text) {
		if !strings.Contains(item, "(") {
			item = strings.TrimRight(item, ")")
		}
		if !listLike.MatchString(item) {
			break
		}
		items = append(items, item)
	}
	return strings.Join(items, " ")
}

// settingOf maps a project's own variable to the standard one that it is modelled on.
func settingOf(name string) (string, dialect) {
	for _, known := range []func(setting) bool{
		func(s setting) bool { return s.name == name },
		func(s setting) bool { return strings.HasSuffix(name, s.name) },
	} {
		if i := slices.IndexFunc(settings, known); i >= 0 {
			return settings[i].name, settings[i].dialect
		}
	}
	if name == openCVSummaryPTX {
		return name, openCVPTX
	}
	return "CUDA_ARCH_LIST", plainList
}

// Builds returns the lists that count: those that compilers were run with, or else the setting
// that takes precedence. It is empty if the text has none.
func (r *BuildReader) Builds() ([]Build, error) {
	if err := r.ReadLine(""); err != nil {
		return nil, err
	}
	configured, err := r.configured()
	builds := slices.Clone(r.commands)
	if len(builds) == 0 && (len(r.loose.Targets) > 0 || r.loose.Open != "") {
		builds = append(builds, r.loose)
	}
	if configured == nil {
		return builds, err
	}
	if len(builds) == 0 {
		builds = append(builds, *configured)
	}
	for i := range builds {
		b := &builds[i]
		b.Variable, b.Note, b.Fix = configured.Variable, cmp.Or(configured.Note, b.Note), configured.Fix
	}
	return builds, err
}

func (r *BuildReader) configured() (*Build, error) {
	i := slices.IndexFunc(settings, func(s setting) bool { return r.values[s.name] != "" })
	if i < 0 {
		return nil, nil
	}
	s := settings[i]
	b := &Build{Variable: s.name}
	err := b.addList(r.values[s.name], s.dialect, r.Toolkit)
	if ptx, ok := map[string]string{openCVSummary: openCVSummaryPTX, openCVBin: openCVPTXList}[s.name]; ok {
		err = cmp.Or(err, b.addList(r.values[ptx], openCVPTX, r.Toolkit))
	}
	if s.dialect == openCVCubins || s.dialect == openCVPTX {
		b.Variable = openCVBin
		if generation := r.values[openCVGeneration]; generation != "" {
			b.Fix = "clear the generation with -DCUDA_GENERATION="
			b.Note = fmt.Sprintf("CUDA_GENERATION=%s overrides CUDA_ARCH_BIN and CUDA_ARCH_PTX, and no generation includes a Jetson", generation)
		}
	}
	return b, err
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
