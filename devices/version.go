package devices

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// A Version is a CUDA release or a PTX ISA version. The zero Version is an unknown one.
type Version struct{ Major, Minor int }

var versionForm = regexp.MustCompile(`^(?i:cuda[ -]?|v)?([1-9]\d?)(?:\.(\d\d?)(?:\.\d+)?)?$`)

// ParseVersion reads "12", "12.9" or "12.9.86".
func ParseVersion(s string) (Version, error) {
	m := versionForm.FindStringSubmatch(strings.TrimSpace(s))
	if m == nil {
		return Version{}, fmt.Errorf("%q is not a version such as 10.2 or 12.9", s)
	}
	return Version{number(m[1]), number(m[2])}, nil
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

// MarshalText writes what String writes.
func (v Version) MarshalText() ([]byte, error) { return []byte(v.String()), nil }

// ToolkitForPTX returns the first CUDA release that reads a PTX ISA version.
func ToolkitForPTX(isa Version) Version {
	if !isa.Known() {
		return Version{}
	}
	known := releases()
	for _, r := range known {
		if r.PTX.Compare(isa) >= 0 {
			return r.CUDA
		}
	}
	// Past the table, the two numberings are taken to advance together, as they have since CUDA 13.
	last := known[len(known)-1]
	return Version{last.CUDA.Major + isa.Major - last.PTX.Major, isa.Minor}
}
