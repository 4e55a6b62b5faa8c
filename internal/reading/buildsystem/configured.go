package buildsystem

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

var (
	// cmakeAssignment matches the start of a call of CMake that gives a variable or a property its value.
	cmakeAssignment = regexp.MustCompile(`^(?i:set|list|string|set_property|set_target_properties)\s*\(|PROPERT`)
	// bazelConfig matches a line of a .bazelrc that counts only under --config.
	bazelConfig = regexp.MustCompile(`^(?:build|common):\S+\s`)
	// openCVSign matches what shows that OpenCV itself is being configured, and not a project that uses it.
	openCVSign = newPattern(`OPENCV_(?:EXTRA_MODULES|DNN_CUDA)|BUILD_opencv_|WITH_CUDA\b`+
		`|CUDA_ARCH_(?:BIN|PTX)|CUDA_GENERATION|configuration for OpenCV|\bcmake\s.*[\s/]opencv[-\d.]*/?(?:\s|$)`,
		"OPENCV_", "opencv", "OpenCV", "WITH_CUDA", "CUDA_ARCH_", "CUDA_GENERATION")
	// cutlassOption captures the kind of image that CUTLASS is told to leave out.
	cutlassOption = newPattern(`CUTLASS_NVCC_EMBED_(PTX|CUBIN)(?::BOOL)?[= ](?i:OFF|0|FALSE|NO)\b`,
		"CUTLASS")
)

// settingValues holds what a text has said of build systems' settings.
type settingValues struct {
	// byName holds the texts that each setting may have, by its standard name.
	byName map[string]alternatives
	// ofTargets holds the lists that CMake targets have of their own.
	ofTargets listSet

	sawCMakeCache, sawOpenCV           bool
	cutlassOmitsPTX, cutlassOmitsCubin bool
}

// A settingForm is how a setting is written, which decides where its value ends.
type settingForm int

const (
	shellWord  settingForm = iota // -DNAME=VALUE
	restOfLine                    // NAME = VALUE, or NAME: VALUE
	cmakeCall                     // set(NAME VALUE)
)

// An occurrence is one place where a command names a setting.
type occurrence struct {
	command, name string
	// operator stands between the name and rest. It is "" for a space.
	operator, rest string
	form           settingForm
	// mayBeSkipped is true for a command of a recipe or of a definition.
	mayBeSkipped bool
}

// readSettings records the value of each setting in a command.
func (r *Reader) readSettings(command string, mayBeSkipped bool) error {
	const maxValueBytes = 4096
	r.settings.noteOptions(command)
	if m := kokkosOption.FindStringSubmatch(command); m != nil {
		r.settings.assign(kokkosArch, alternatives{m[1]}, mayBeSkipped || r.conditions.areOpen())
	}
	for _, at := range settingName.FindAllStringSubmatchIndex(command, -1) {
		operator := command[at[4]:at[5]]
		o := occurrence{
			command:      command,
			name:         standardName(command[at[2]:at[3]]),
			operator:     strings.TrimSpace(operator),
			rest:         command[at[1]:min(at[1]+maxValueBytes, len(command))],
			form:         restOfLine,
			mayBeSkipped: mayBeSkipped,
		}
		switch {
		case operator == "=":
			o.form = shellWord
		case o.operator == "" && cmakeAssignment.MatchString(command[:min(at[2], maxValueBytes)]):
			o.form = cmakeCall
		}
		if err := r.readSetting(o); err != nil {
			return fmt.Errorf("%s: %w", o.name, err)
		}
	}
	return nil
}

// noteOptions records what changes the meaning of a setting.
func (s *settingValues) noteOptions(command string) {
	s.sawOpenCV = s.sawOpenCV || openCVSign.MatchString(command)
	for _, m := range cutlassOption.FindAllStringSubmatch(command, -1) {
		s.cutlassOmitsPTX = s.cutlassOmitsPTX || m[1] == "PTX"
		s.cutlassOmitsCubin = s.cutlassOmitsCubin || m[1] == "CUBIN"
	}
}

// value returns the list that an occurrence gives its setting, in which an empty one clears the setting.
// It reports false if the occurrence changes nothing.
func (o occurrence) value() (string, bool) {
	value := leadingList(o.rest, o.name == openCVGeneration && o.operator == "=")
	isMention := o.operator == "" && o.form != cmakeCall
	if isMention {
		return value, value != ""
	}
	keepsValue := strings.Trim(o.rest, `"'$(){} `) == o.name // As in Docker's ENV NAME=${NAME}.
	switch {
	case keepsValue, cmakeRemoval.MatchString(o.command):
		return "", false
	case isPartlyUnread(o.rest, o.form):
		return value + " " + unreadText, true
	}
	return value, value != "" || o.operator != ""
}

func (r *Reader) readSetting(o occurrence) error {
	value, isAssignment := o.value()
	if !isAssignment {
		return nil
	}
	s := settingOf(o.name)
	b := r.newBuilder(o.name)
	if err := b.addList(value, s.dialect); err != nil {
		return err
	}
	r.named.add(b, r.conditions.areOpen())
	// A line of CMakeCache.txt has the form NAME:TYPE=VALUE.
	if strings.HasPrefix(o.command, o.name+":") && o.operator == "=" {
		r.settings.sawCMakeCache = true
	}
	// A project's own variable counts only if its build file goes on to use it.
	isInBuildFile := o.form == cmakeCall || (o.form == restOfLine && strings.HasSuffix(o.operator, "="))
	if isOwn := s.name != o.name; isOwn && isInBuildFile && !r.IsPasted {
		value = unreadText
	}
	earlier := r.settings.byName[s.name]
	// What stands inside another argument of a call is help text, or is meant for another project.
	isInArgument := o.form != cmakeCall && isCMakeCall(o.command)
	mayBeIgnored := o.mayBeSkipped || isInArgument || r.conditions.mayIgnore(o.command)
	switch {
	case o.name == cmakeProperty && strings.Contains(strings.ToUpper(o.command), "PROPERT"):
		// set_property and set_target_properties give one target a list of its own.
		if r.conditions.areOpen() {
			b = &builder{Build: Build{Variable: o.name, Gap: Gap{cause: conditional}}}
		}
		r.settings.ofTargets.add(b)
		r.targets.giveOwnList(o.command)
	case bazelConfig.MatchString(o.command):
		r.settings.assign(s.name, earlier.or(alternatives{value}), false)
	case earlier != nil && (o.operator == "+=" || strings.Contains(o.command, "APPEND")):
		r.settings.assign(s.name, earlier.followedBy(" "+value), mayBeIgnored)
	case o.operator != "?=" || !earlier.hasText():
		r.settings.assign(s.name, alternatives{value}, mayBeIgnored)
	}
	return nil
}

// assign gives a setting its values. If that may be ignored, the setting may also keep what it had.
func (s *settingValues) assign(name string, values alternatives, mayBeIgnored bool) {
	if s.byName == nil {
		s.byName = map[string]alternatives{}
	}
	if mayBeIgnored {
		values = s.valuesOf(name).or(values)
	}
	s.byName[name] = values
}

// valuesOf returns the texts that a setting may have. That of one which was never assigned is empty.
func (s *settingValues) valuesOf(name string) alternatives {
	if values := s.byName[name]; values != nil {
		return values
	}
	return alternatives{""}
}

// ignoredByOpenCV returns the keyword of CMAKE_CUDA_ARCHITECTURES that OpenCV passes over with a warning, or "".
func (s *settingValues) ignoredByOpenCV() string {
	for _, value := range s.byName[cmakeVariable] {
		if s.sawOpenCV && slices.Contains([]string{"all", "all-major", "native"}, value) {
			return value
		}
	}
	return ""
}

// configuredBuild returns the list of the setting that takes precedence, or nil if none has a value.
func (r *Reader) configuredBuild() (*Build, error) {
	ignored := r.settings.ignoredByOpenCV()
	i := slices.IndexFunc(settings, func(s setting) bool {
		isIgnored := s.name == cmakeVariable && ignored != ""
		return r.settings.byName[s.name].hasText() && !isIgnored
	})
	switch {
	case i < 0 && ignored != "":
		gap := Gap{cause: foreignKeyword, word: ignored, variable: "OpenCV"}
		return &Build{Variable: openCVArchBin, Gap: gap}, nil
	case i < 0:
		return nil, nil
	}
	s := settings[i]
	var lists []Build
	for _, value := range r.settings.valuesOf(s.name) {
		for _, ptx := range r.settings.valuesOf(s.ptxName) {
			b, err := r.listOfSetting(s, value, ptx)
			if err != nil {
				return nil, err
			}
			lists = append(lists, b)
		}
	}
	return new(oneOf(lists)), nil
}

// listOfSetting returns what a setting builds with one of its values, and one of those of its ptxName.
func (r *Reader) listOfSetting(s setting, value, ptx string) (Build, error) {
	b := r.newBuilder(s.name)
	if value == "" {
		b.Gap = Gap{cause: conditional} // A condition may leave the setting to its default.
	}
	if r.settings.sawCMakeCache {
		b.Note = "a CMake cache does not show targets that set their own architectures"
	}
	err := cmp.Or(b.addList(value, s.dialect), b.addList(ptx, openCVPTX))
	switch {
	case s.name == cutlassArchs:
		b.Targets = slices.DeleteFunc(b.Targets, r.settings.cutlassOmits)
	case s.dialect == openCVCubins || s.dialect == openCVPTX:
		// Whichever of OpenCV's settings gave the list, this is the one to add an architecture to.
		b.Variable = openCVArchBin
		if generation := r.settings.byName[openCVGeneration]; generation.hasText() {
			b.Fix = "clear the generation with -DCUDA_GENERATION="
			b.Note = fmt.Sprintf("CUDA_GENERATION=%s overrides CUDA_ARCH_BIN and CUDA_ARCH_PTX, "+
				"and no generation includes a Jetson", slices.Max(generation))
		}
	}
	return r.finish(b), err
}

// cutlassOmits reports whether CUTLASS's options leave a target out.
func (s *settingValues) cutlassOmits(t toolchain.Target) bool {
	if t.PTX {
		return s.cutlassOmitsPTX
	}
	return s.cutlassOmitsCubin
}
