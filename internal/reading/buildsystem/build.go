package buildsystem

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// A Build is a list of architectures, as a build system was given it.
type Build struct {
	// Targets are sorted and distinct.
	Targets []toolchain.Target
	// Variable is the setting that gave the list, or "" for a compiler's flags.
	Variable string
	// Gap says why Targets may lack some. It is zero if the list is complete.
	Gap Gap
	// Note says what may surprise about the list, and Fix how to undo that. Both may be empty.
	Note, Fix string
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

// merge adds the targets of other. Where both have a gap or a note, b keeps its own.
func (b *Build) merge(other *Build) {
	for _, t := range other.Targets {
		b.add(t)
	}
	b.Gap = cmp.Or(b.Gap, other.Gap)
	b.Note = cmp.Or(b.Note, other.Note)
}

// A Gap is a reason why a text does not show all the targets of a build. The zero Gap is none.
type Gap struct {
	cause gapCause
	// word is the item of the list that causes the gap, and variable the setting that holds it.
	// They are set only where the message names them.
	word, variable string
}

type gapCause int

const (
	noGap          gapCause = iota
	nativeKeyword           // "native" or "auto"
	commonKeyword           // FindCUDA's "Common"
	foreignKeyword          // "all", given to a build system that has its own meaning for it
	linkTimeTarget          // code=lto_80
	unreadFlags             // a flag that holds a variable, or has an unknown form
	conditional             // a flag or a setting inside an if
)

// String returns the reason as a clause for a message, or "" for the zero Gap.
func (g Gap) String() string {
	switch g.cause {
	case nativeKeyword:
		return fmt.Sprintf("%q stands for the GPUs of the machine that builds", g.word)
	case commonKeyword:
		return `"Common" stands for a list that depends on the versions of CMake and CUDA`
	case foreignKeyword:
		return fmt.Sprintf("%q does not mean to %s what it means to nvcc", g.word, g.variable)
	case linkTimeTarget:
		return "code=lto_ leaves the architecture to the link"
	case unreadFlags:
		return "some of the flags hold a variable, or are in a form that launchfit does not read"
	case conditional:
		return "some of the architectures depend on conditions in the build files"
	}
	return ""
}

// A builder is a Build that is being read, with what it takes to interpret the text.
type builder struct {
	Build
	catalogue Catalogue
	// toolkit is the CUDA release for which keywords are expanded. It is never zero.
	toolkit toolchain.Version
}
