package buildsystem

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A setting is a variable, or a line of a configure log, that holds an architecture list.
type setting struct {
	name    string
	dialect dialect
	// ptxName is a second setting that lists the PTX to go with these cubins, or "". Only OpenCV has such pairs.
	ptxName string
}

// The settings that need more than their entry in the table.
const (
	openCVGeneration = "CUDA_GENERATION"
	openCVArchBin    = "CUDA_ARCH_BIN"
	openCVArchPTX    = "CUDA_ARCH_PTX"
	// These two are lines of the summary that OpenCV prints when it is configured.
	openCVSummary    = "NVIDIA GPU arch"
	openCVSummaryPTX = "NVIDIA PTX archs"

	// cmakeProperty is the property of one target. Projects' own variables often end in it too.
	cmakeProperty = "CUDA_ARCHITECTURES"
	// kokkosArch stands for all the options such as Kokkos_ARCH_VOLTA70.
	kokkosArch = "Kokkos_ARCH"
	// genericList also stands for projects' own variables that resemble no other setting.
	genericList = "CUDA_ARCH_LIST"
)

// settings is in order of precedence. What a configure log reports comes first, and then each variable comes
// before those that it overrides.
var settings = []setting{
	{name: openCVSummary, dialect: openCVCubins, ptxName: openCVSummaryPTX},
	{name: "RPU_CUDA_ARCHITECTURES", dialect: cmakeList},
	{name: "HERMETIC_CUDA_COMPUTE_CAPABILITIES", dialect: tensorFlowList},
	{name: "TF_CUDA_COMPUTE_CAPABILITIES", dialect: tensorFlowList},
	{name: "TORCH_CUDA_ARCH_LIST", dialect: torchList},
	{name: cmakeProperty, dialect: cmakeList},
	{name: "CMAKE_CUDA_ARCHITECTURES", dialect: cmakeList},
	{name: "CUDAARCHS", dialect: cmakeList},
	{name: openCVGeneration, dialect: openCVCubins},
	{name: openCVArchBin, dialect: openCVCubins, ptxName: openCVArchPTX},
	{name: openCVArchPTX, dialect: openCVPTX},
	{name: "MXNET_CUDA_ARCH", dialect: plainList},
	{name: genericList, dialect: plainList},
	{name: kokkosArch, dialect: allWithPTX},
	{name: "computes", dialect: allWithPTX},
	{name: "SMS", dialect: lastWithPTX},
}

var (
	// settingName captures the name of a setting, and the operator between it and its value.
	settingName = regexp.MustCompile(`(?:-D|^|[^A-Za-z0-9_${])` +
		`(NVIDIA GPU arch|NVIDIA PTX archs` +
		`|[A-Z][A-Z0-9_]*_CUDA_(?:ARCHITECTURES|ARCH_LIST|ARCH|COMPUTE_CAPABILITIES)` +
		`|CUDA_(?:ARCHITECTURES|ARCH_LIST|ARCH_BIN|ARCH_PTX|GENERATION)` +
		`|CUDAARCHS|computes|SMS)` +
		`(?::[A-Z]+)?["']?` + // CMake may give a type, such as :STRING.
		`(\s*[:?+]?=|:\s|:$|\s)[ \t]*`)
	kokkosOption = regexp.MustCompile(`Kokkos_ARCH_(?:KEPLER|MAXWELL|PASCAL|VOLTA|TURING|AMPERE|ADA|HOPPER|BLACKWELL)` +
		`(\d+)(?::BOOL)?=(?i:ON|1|TRUE)`)
)

// settingOf returns the setting of a name. For a project's own variable, that is the standard one which it is
// modelled on.
func settingOf(name string) setting {
	i := slices.IndexFunc(settings, func(s setting) bool { return s.name == name })
	if i < 0 {
		i = slices.IndexFunc(settings, func(s setting) bool { return strings.HasSuffix(name, s.name) })
	}
	switch {
	case i >= 0:
		return settings[i]
	case name == openCVSummaryPTX:
		return setting{name: name, dialect: openCVPTX}
	}
	return setting{name: genericList, dialect: plainList}
}

// readSettings records the value of each setting in a line.
func (r *Reader) readSettings(line string) error {
	const maxValueBytes = 4096
	if m := kokkosOption.FindStringSubmatch(line); m != nil {
		r.settingValues[kokkosArch] = m[1]
	}
	for _, at := range settingName.FindAllStringSubmatchIndex(line, -1) {
		name := line[at[2]:at[3]]
		operator := strings.TrimSpace(line[at[4]:at[5]])
		rest := line[at[1]:min(at[1]+maxValueBytes, len(line))]
		if err := r.readSetting(line, name, operator, rest); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// readSetting records one setting of a line. rest is the text after the operator, which is "" for a space.
func (r *Reader) readSetting(line, name, operator, rest string) error {
	value := leadingList(rest, name == openCVGeneration && operator == "=")
	// An empty value clears the setting, but not where the name is only mentioned or is given a variable.
	if value == "" && (operator == "" || strings.Contains(rest, "$")) {
		return nil
	}
	s := settingOf(name)
	b := r.newBuilder(name)
	if err := b.addList(value, s.dialect); err != nil {
		return err
	}
	switch {
	case r.conditionDepth > 0:
		r.gap = Gap{cause: conditional}
	case name == cmakeProperty && strings.Contains(strings.ToUpper(line), "PROPERT"):
		// set_property and set_target_properties give one target a list of its own.
		r.addCommand(b.Build)
	case operator == "+=" || strings.Contains(line, "APPEND"):
		r.settingValues[s.name] += " " + value
	case operator != "?=" || r.settingValues[s.name] == "":
		r.settingValues[s.name] = value
	}
	// A line of CMakeCache.txt has the form NAME:TYPE=VALUE.
	if strings.HasPrefix(line, name+":") && operator == "=" {
		r.sawCMakeCache = true
	}
	return nil
}

// configuredBuild returns the list of the setting that takes precedence, or nil if none has a value.
func (r *Reader) configuredBuild() (*Build, error) {
	i := slices.IndexFunc(settings, func(s setting) bool { return r.settingValues[s.name] != "" })
	if i < 0 {
		return nil, nil
	}
	s := settings[i]
	b := r.newBuilder(s.name)
	if r.sawCMakeCache {
		b.Note = "a CMake cache does not show targets that set their own architectures"
	}
	err := b.addList(r.settingValues[s.name], s.dialect)
	if s.ptxName != "" {
		err = cmp.Or(err, b.addList(r.settingValues[s.ptxName], openCVPTX))
	}
	if s.dialect == openCVCubins || s.dialect == openCVPTX {
		// Whichever of OpenCV's settings gave the list, this is the one to add an architecture to.
		b.Variable = openCVArchBin
		if generation := r.settingValues[openCVGeneration]; generation != "" {
			b.Fix = "clear the generation with -DCUDA_GENERATION="
			b.Note = fmt.Sprintf("CUDA_GENERATION=%s overrides CUDA_ARCH_BIN and CUDA_ARCH_PTX, "+
				"and no generation includes a Jetson", generation)
		}
	}
	return &b.Build, err
}
