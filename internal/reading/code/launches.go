package code

import (
	"math"
	"slices"
)

// HostLaunches is what the host code of some inputs shows of their launches.
type HostLaunches struct {
	Sites []Site
	// FilesRead counts the objects, libraries and executables whose host code was read.
	FilesRead int
	// Unread lists the inputs whose launches were not read.
	Unread []Unread
}

// An Unread is an input whose launches were not read.
type Unread struct {
	// Source names the file, and the member of an archive.
	Source string
	// Reason is a clause, such as "a cubin has no host code".
	Reason string
	// HasHostCode is false for a format that cannot hold a launch, such as a log.
	HasHostCode bool
}

// A HostFile is the outcome of looking for launches in one file or member of an archive.
type HostFile struct {
	// Linked is true for an executable or a shared library.
	Linked bool
	Sites  []Site
	// Unread is nil if the file's launches were read.
	Unread *Unread
}

// WithoutHostCode returns the outcome for a file of a format that holds no launches. format is a noun: "a cubin".
func WithoutHostCode(source, format string) HostFile {
	return HostFile{Unread: &Unread{Source: source, Reason: format + " has no host code"}}
}

// OpenSize returns a block, a grid or a cluster of which no axis is known.
func OpenSize() [3]int64 { return [3]int64{AtRunTime, AtRunTime, AtRunTime} }

// IsKnown reports whether no axis of a block, a grid or a cluster is AtRunTime.
func IsKnown(size [3]int64) bool { return !slices.Contains(size[:], AtRunTime) }

// IsPlaceholder reports whether an axis of a block or a grid is a constant that a program has without meaning to
// launch it: 0 as a default that it overwrites or skips, and UINT_MAX as the bound to which it clamps a size.
func IsPlaceholder(axis int64) bool { return axis == 0 || axis == math.MaxUint32 }

// HasPlaceholder reports whether any axis of the site's block or grid is a placeholder.
func (s *Site) HasPlaceholder() bool {
	return slices.ContainsFunc(s.Block[:], IsPlaceholder) || slices.ContainsFunc(s.Grid[:], IsPlaceholder)
}
