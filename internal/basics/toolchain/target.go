package toolchain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
)

// A CC is a compute capability times ten: 53 for 5.3 and 120 for 12.0. Zero is an unknown one.
type CC int

// String returns "sm_53".
func (c CC) String() string { return "sm_" + strconv.Itoa(int(c)) }

// Dotted returns "5.3".
func (c CC) Dotted() string { return fmt.Sprintf("%d.%d", c/10, c%10) }

// Minor returns 3 for 5.3.
func (c CC) Minor() int { return int(c) % 10 }

// NoSuchArch returns the error for a compute capability that no GPU has. It names the nearest of the known
// ones, of which there must be at least two.
func NoSuchArch(cc CC, known []CC) error {
	distance := func(other CC) CC { return max(other-cc, cc-other) }
	nearest := slices.Clone(known)
	slices.SortStableFunc(nearest, func(a, b CC) int { return cmp.Compare(distance(a), distance(b)) })
	// The neighbour on the other side is as likely to be meant as the second nearest.
	isOlder := func(other CC) bool { return other < cc }
	otherSide := slices.IndexFunc(nearest, func(other CC) bool { return isOlder(other) != isOlder(nearest[0]) })
	var names words.Set
	names.Add(nearest[0].String(), nearest[max(otherSide, 1)].String(), nearest[1].String())
	return fmt.Errorf("no GPU is %s; the nearest real architectures are %s", cc, words.And(names))
}

// A Target is what a piece of code is compiled for. The zero Target is an unknown one.
type Target struct {
	CC CC
	// Suffix is 'a' for architecture-specific code, 'f' for family-specific code, or 0.
	Suffix byte
	// PTX is true for PTX, and false for a cubin.
	PTX bool
}

var targetForm = regexp.MustCompile(`^(sm|compute|cc)?[_ -]?([1-9]\d?)\.?(\d)([af])?$`)

// ParseTarget reads "sm_90a", "compute_80", "8.6" or "86". It does not ask whether such a GPU exists.
func ParseTarget(s string) (Target, error) {
	m := targetForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if m == nil {
		return Target{}, fmt.Errorf("%.40q is not an architecture such as sm_53, 5.3 or compute_80", s)
	}
	t := Target{CC: CC(number(m[2] + m[3])), PTX: m[1] == "compute"}
	if m[4] != "" {
		t.Suffix = m[4][0]
	}
	return t, nil
}

// String returns "sm_90a" or "compute_80".
func (t Target) String() string {
	switch {
	case t.CC == 0:
		return "unknown"
	case t.PTX:
		return "compute_" + t.Number()
	}
	return "sm_" + t.Number()
}

// Number returns "90a".
func (t Target) Number() string { return strconv.Itoa(int(t.CC)) + t.suffix() }

// Dotted returns "9.0a".
func (t Target) Dotted() string { return t.CC.Dotted() + t.suffix() }

func (t Target) suffix() string {
	if t.Suffix == 0 {
		return ""
	}
	return string(t.Suffix)
}

// Compare orders targets as lists show them: by architecture, and a cubin before its PTX.
func (t Target) Compare(other Target) int {
	switch {
	case t.CC != other.CC:
		return cmp.Compare(t.CC, other.CC)
	case t.Suffix != other.Suffix:
		return cmp.Compare(t.Suffix, other.Suffix)
	case t.PTX == other.PTX:
		return 0
	case t.PTX:
		return 1
	}
	return -1
}
