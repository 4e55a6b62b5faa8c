package devices

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A CC is a compute capability times ten: 53 for 5.3 and 120 for 12.0. Zero is an unknown one.
type CC int

// Major returns 5 for 5.3.
func (c CC) Major() int { return int(c) / 10 }

// Minor returns 3 for 5.3.
func (c CC) Minor() int { return int(c) % 10 }

// String returns "sm_53".
func (c CC) String() string { return "sm_" + strconv.Itoa(int(c)) }

// Dotted returns "5.3".
func (c CC) Dotted() string { return fmt.Sprintf("%d.%d", c.Major(), c.Minor()) }

// UnmarshalText reads "sm_53", "5.3" or "53".
func (c *CC) UnmarshalText(text []byte) error {
	t, err := ParseTarget(string(text))
	*c = t.CC
	return err
}

// MarshalText writes what String writes.
func (c CC) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// A Target is what a piece of code was compiled for. The zero Target is an unknown one.
type Target struct {
	CC CC
	// Suffix is 'a' for code bound to one architecture, 'f' for code bound to its family, or 0.
	Suffix byte
	// PTX marks code that the driver compiles when it loads it, as opposed to a cubin.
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
		return "compute_" + t.number()
	}
	return "sm_" + t.number()
}

// number returns "90a".
func (t Target) number() string {
	if t.Suffix == 0 {
		return strconv.Itoa(int(t.CC))
	}
	return strconv.Itoa(int(t.CC)) + string(t.Suffix)
}

// Compare orders targets as lists show them: by architecture, a cubin before its PTX.
func (t Target) Compare(other Target) int {
	if order := cmp.Or(cmp.Compare(t.CC, other.CC), cmp.Compare(t.Suffix, other.Suffix)); order != 0 || t == other {
		return order
	}
	if t.PTX {
		return 1
	}
	return -1
}
