package buildsystem

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// A Build is a list of architectures, as a build system was given it.
type Build struct {
	// Targets are certain to be built. They are sorted and distinct.
	Targets []toolchain.Target
	// Variable is the setting or the message that gave the list, or "" for the flags of nvcc or clang.
	Variable string
	// Gap says why Targets may lack some. It is zero if the list is complete.
	Gap Gap
	// Possible holds all that a list with a Gap may have, Targets included. It is nil if that may be anything.
	Possible []toolchain.Target
	// Named holds every target that stands in a build file whose list has a Gap. It may be nil.
	Named []toolchain.Target
	// HidesPTX marks a list of cubins that does not show whether their PTX is embedded too.
	HidesPTX bool
	// MayBePTX marks a list whose cubins may be only PTX.
	MayBePTX bool
	// WasRun is true if the list is that of a compiler's command or of a finished program, and not only a plan.
	WasRun bool
	// Toolkit is the CUDA release that builds, or zero. If nothing names one, and the list has a keyword such as
	// "all", it is the one that Note says was assumed.
	Toolkit toolchain.Version
	// Note says what is assumed or may surprise about the list, and Fix how to undo that. Both may be empty.
	Note, Fix string
	// Origin says where targets come from that the text does not spell out, if that is certain. It may be empty.
	Origin string
}

// add adds a target as it is.
func (b *Build) add(t toolchain.Target) {
	if at, found := slices.BinarySearchFunc(b.Targets, t, toolchain.Target.Compare); !found {
		b.Targets = slices.Insert(b.Targets, at, t)
	}
}

// addCubin adds the cubin for a target's architecture.
func (b *Build) addCubin(t toolchain.Target) {
	t.PTX = false
	b.add(t)
}

// addPTX adds the PTX for a target's architecture.
func (b *Build) addPTX(t toolchain.Target) {
	t.PTX = true
	b.add(t)
}

// oneOf returns what is known of a build that is any one of some lists. There must be at least one.
func oneOf(lists []Build) Build {
	common := lists[0]
	common.Targets = slices.Clone(common.Targets)
	var all Build
	for _, b := range lists {
		common.Targets = slices.DeleteFunc(common.Targets, func(t toolchain.Target) bool {
			return !slices.Contains(b.Targets, t)
		})
		for _, t := range b.Targets {
			all.add(t)
		}
		common.Gap = cmp.Or(common.Gap, b.Gap)
		common.Note = cmp.Or(common.Note, b.Note)
		common.HidesPTX = common.HidesPTX || b.HidesPTX
		if b.Toolkit.Compare(common.Toolkit) > 0 {
			common.Toolkit = b.Toolkit
		}
	}
	if len(all.Targets) == len(common.Targets) {
		return common
	}
	common.Origin = ""
	if common.Gap.cause == noGap {
		common.Gap = Gap{cause: conditional}
		common.Possible = all.Targets
	}
	return common
}

// A builder is a Build that is being read, with what it takes to interpret the text.
type builder struct {
	Build
	catalogue Catalogue
	// keyword waits for the end of the text, since the toolkit that gives it its meaning may be named later.
	keyword keyword
	// output is the kind of file that the command writes.
	output output
	// arch is kept apart, since flags that are found later may overrule it.
	arch archOption
}

// An output is the kind of device code that a compiler's command writes.
type output int

const (
	fatBinary output = iota
	cubinOnly        // nvcc -cubin
	ptxOnly          // nvcc -ptx
)
