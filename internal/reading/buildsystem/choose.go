package buildsystem

import (
	"cmp"
	"regexp"
	"slices"
)

// hiddenCommand matches a command of a recipe that may run a compiler out of sight.
var hiddenCommand = regexp.MustCompile(`^(?:(?:do|then|else)\s+)?(?:\$|(?:g?make|cmake|ninja|bazel|sh|bash)\s)`)

// Builds returns the lists that count. It is empty if the text has none.
//
// Programs' messages count beside anything else. Of the rest, the first of these that the text has counts:
// compilers' commands and recipes, the flags that a build system reports, other flags, settings, or a bare list.
func (r *Reader) Builds() ([]Build, error) {
	last := r.continued.String()
	r.continued.Reset()
	if err := r.readWholeLine(last); err != nil {
		return nil, err
	}
	if err := r.readStatement("", r.cmake.flush()); err != nil {
		return nil, err
	}
	fromMessages, messagesErr := r.messageBuilds()
	configured, settingsErr := r.configuredBuild()
	builds, err := r.compiledBuilds()
	if err := cmp.Or(messagesErr, settingsErr, err); err != nil {
		return nil, err
	}
	switch {
	case len(builds) > 0:
		// The commands show what variables and settings came to.
	case len(fromMessages) > 0:
		// Any flags or settings beside a message are mostly advice on how to rebuild.
	default:
		builds, err = r.plannedBuilds(configured)
	}
	for i := range builds {
		b := &builds[i]
		if len(builds) == 1 && len(r.commands.lists) == 0 && b.Gap.IsInBuildFile() {
			b.Named = r.named.targets()
		}
		// Where flags came from a setting, that is the place to change them.
		if configured != nil && b.Variable == "" && slices.Equal(b.Targets, configured.Targets) {
			b.Variable = configured.Variable
			b.Fix = configured.Fix
			if configured.Fix != "" {
				b.Note = configured.Note
			}
		}
	}
	return append(builds, fromMessages...), err
}

// compiledBuilds returns the list of each command that runs, and one for all commands that may run.
func (r *Reader) compiledBuilds() ([]Build, error) {
	builds := r.finishAll(r.commands)
	for i := range builds {
		builds[i].WasRun = true
	}
	optional := r.finishAll(r.branches)
	hasHiddenCommand := false
	for _, command := range r.makefile.recipeCommands() {
		b, err := r.listOfCommand(command)
		switch {
		case err != nil:
			return nil, err
		case b != nil:
			optional = append(optional, r.finish(b))
		case hiddenCommand.MatchString(command):
			hasHiddenCommand = true
		}
	}
	isAboutCUDA := len(optional) > 0 || r.standing.count > 0 || r.mentionsNvcc
	if hasHiddenCommand && isAboutCUDA && len(builds) == 0 {
		optional = append(optional, Build{Gap: Gap{cause: unreadFlags}})
	}
	if len(optional) == 0 {
		return builds, nil
	}
	either := oneOf(optional)
	if len(builds) > 0 {
		// The program may consist of the other commands alone, so it is no failure if none of these loads.
		either.Gap = cmp.Or(either.Gap, Gap{cause: conditional})
		either.Possible = nil
	}
	return append(builds, either), nil
}

// plannedBuilds returns the lists of a text that shows no command. configured is that of its settings, or nil.
func (r *Reader) plannedBuilds(configured *Build) ([]Build, error) {
	builds := r.finishAll(r.settings.ofTargets)
	isForSomeTargets := len(builds) > 0 && configured == nil
	isGenerated := r.isGenerated && len(r.reported.lists) > 0
	if (isForSomeTargets || isGenerated) && r.targets.mayUseDefault() {
		builds = append(builds, Build{Variable: cmakeVariable, Gap: Gap{cause: targetOnDefault}})
	}
	switch {
	case len(r.reported.lists) > 0:
		return append(builds, r.finishAll(r.reported)...), nil
	case r.standing.count > 0:
		standing, err := r.standingBuild()
		return append(builds, standing), err
	case configured != nil:
		return append(builds, *configured), nil
	case len(builds) > 0:
		return builds, nil
	}
	return r.bareBuilds()
}

// finishAll returns the distinct lists of a set. Some become equal only once their toolkit is known.
func (r *Reader) finishAll(set listSet) []Build {
	var distinct listSet
	for _, b := range set.lists {
		distinct.add(&builder{Build: r.finish(b)})
	}
	var builds []Build
	for _, b := range distinct.lists {
		builds = append(builds, b.Build)
	}
	return builds
}
