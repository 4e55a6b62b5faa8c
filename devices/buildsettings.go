package devices

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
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
	settingName = regexp.MustCompile(`(?:-D|^|[^A-Za-z0-9_${])(NVIDIA GPU arch|NVIDIA PTX archs|[A-Z][A-Z0-9_]*_CUDA_(?:ARCHITECTURES|ARCH_LIST|ARCH|COMPUTE_CAPABILITIES)|` +
		`CUDA_(?:ARCHITECTURES|ARCH_LIST|ARCH_BIN|ARCH_PTX|GENERATION)|CUDAARCHS|computes|SMS)(?::[A-Z]+)?["']?(\s*[:?+]?=|:\s|:$|\s)[ \t]*`)
	kokkosOption = regexp.MustCompile(`Kokkos_ARCH_(?:KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)(\d+)(?::BOOL)?=(?i:ON|1|TRUE)`)
	listLike     = regexp.MustCompile(`^(?i:(?:sm_|compute_)?\d[\d.]*[af]?(?:\([\d.]+\))?(?:\+PTX|-real|-virtual)?|native|auto|all|all-major|common|off|` +
		`(?:fermi|kepler|maxwell|pascal|volta|turing|ampere|ada|lovelace|hopper|blackwell)[+\w]*)$`)
)

func (r *BuildReader) readSettings(line string) error {
	if m := kokkosOption.FindStringSubmatch(line); m != nil {
		r.values["Kokkos_ARCH"] = m[1]
	}
	for _, at := range settingName.FindAllStringSubmatchIndex(line, -1) {
		name, operator, rest := line[at[2]:at[3]], strings.TrimSpace(line[at[4]:at[5]]), line[at[1]:min(at[1]+4096, len(line))]
		value := leadingList(rest, name == openCVGeneration && operator == "=")
		if value == "" && (operator == "" || strings.Contains(rest, "$")) {
			continue
		}
		standard, d := settingOf(name)
		b := Build{Variable: name}
		if err := b.addList(value, d, r.Toolkit); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		switch {
		case r.conditions > 0:
			r.open = conditional
		case name == "CUDA_ARCHITECTURES" && strings.Contains(strings.ToUpper(line), "PROPERT"):
			r.addCommand(b) // One target's own list.
		case operator == "+=" || strings.Contains(line, "APPEND"):
			r.values[standard] += " " + value
		case operator != "?=" || r.values[standard] == "":
			r.values[standard] = value
		}
		r.fromCache = r.fromCache || strings.HasPrefix(line, name+":") && operator == "="
	}
	return nil
}

// leadingList returns the architectures that text starts with. What is in quotes is taken whole, as
// is the first word if oneWord is set, so that a typo in it is an error and not its end.
func leadingList(text string, oneWord bool) string {
	if quoted := strings.TrimLeft(text, `\`); quoted != "" && strings.ContainsRune(`"'`, rune(quoted[0])) {
		if text, _, _ = strings.Cut(quoted[1:], quoted[:1]); !strings.Contains(text, "$") && len(listItems(text)) > 0 && listLike.MatchString(listItems(text)[0]) {
			return text
		}
	}
	var items []string
	for i, item := range listItems(text) {
		if !strings.Contains(item, "(") {
			item = strings.TrimRight(item, ")")
		}
		if !listLike.MatchString(item) && (!oneWord || i > 0 || !unicode.IsLetter(rune(text[0])) || strings.Contains(item, "=")) {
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

// configured returns the list of the setting that takes precedence, or nil.
func (r *BuildReader) configured() (*Build, error) {
	i := slices.IndexFunc(settings, func(s setting) bool { return r.values[s.name] != "" })
	if i < 0 {
		return nil, nil
	}
	s := settings[i]
	b := &Build{Variable: s.name}
	if r.fromCache {
		b.Note = "a CMake cache does not show targets that set their own architectures"
	}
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
