// Package toolchain holds the names that CUDA's tools use: releases such as 12.9, and targets such as sm_90a.
//
// The public types devices.Version and devices.Target do their work through this package. It is for the
// packages that devices itself imports, which therefore cannot use those types.
package toolchain

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Version is a CUDA release or a PTX ISA version. The zero Version is an unknown one.
// It converts to and from devices.Version.
type Version struct{ Major, Minor int }

var versionForm = regexp.MustCompile(`^(?i:cuda[ -]?|v)?([1-9]\d?)(?:\.(\d\d?)(?:\.\d+)?)?$`)

// ParseVersion reads "12", "12.9" or "12.9.86".
func ParseVersion(s string) (Version, error) {
	m := versionForm.FindStringSubmatch(strings.TrimSpace(s))
	if m == nil {
		return Version{}, fmt.Errorf("%q is not a version such as 10.2 or 12.9", s)
	}
	return Version{Major: number(m[1]), Minor: number(m[2])}, nil
}

// number converts digits that a pattern has matched. No digits give 0.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Known reports whether v is not the zero Version.
func (v Version) Known() bool { return v != Version{} }

// Compare returns -1, 0 or +1 as v is older than, equal to or newer than other.
func (v Version) Compare(other Version) int {
	return cmp.Or(cmp.Compare(v.Major, other.Major), cmp.Compare(v.Minor, other.Minor))
}

// String returns "12.9".
func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major, v.Minor) }

// UnmarshalText reads what ParseVersion reads.
func (v *Version) UnmarshalText(text []byte) (err error) {
	*v, err = ParseVersion(string(text))
	return err
}

// A Span is the CUDA releases from First to Last, both included. Last is zero if the span has no end.
type Span struct{ First, Last Version }

// Contains reports whether a release is in the span.
func (s Span) Contains(v Version) bool {
	if s.Last.Known() && v.Compare(s.Last) > 0 {
		return false
	}
	return v.Compare(s.First) >= 0
}

// String returns "7.0 to 12.9" or "11.1 or newer".
func (s Span) String() string {
	if s.Last.Known() {
		return fmt.Sprintf("%s to %s", s.First, s.Last)
	}
	return s.First.String() + " or newer"
}
