package devices

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/words"
)

// MaxSMs is the largest SM count that a device may be given.
const MaxSMs = 4096

var (
	smSuffix  = regexp.MustCompile(`^(.+?)\s*@\s*(\d+)$`)
	migSuffix = regexp.MustCompile(`(?i)\s+MIG\s+\S+$`)
	// Sellers and drivers add these to a name without changing the architecture.
	memorySize = regexp.MustCompile(`(?i)\b\d+ ?gb?\b`)
	decoration = regexp.MustCompile(`(?i)\(.*?\)|\[.*?]|\b(with )?max-q( design)?` +
		`|\b(engineering reference )?dev(eloper)? ?kit\b`)
)

// Lookup finds a product or an architecture by a name as people and drivers write it: "jetson-nano",
// "NVIDIA RTX A5000", "2080Ti", "sm_53", "5.3". A suffix such as "@8" sets the SM count.
//
// A name that fits several products of one architecture gives the one with the fewest SMs. One that
// fits several architectures is an error that lists the candidates.
func Lookup(name string) (Device, error) {
	name = strings.TrimSpace(name)
	if m := smSuffix.FindStringSubmatch(name); m != nil {
		sms := number(m[2])
		if sms < 1 || sms > MaxSMs {
			return Device{}, fmt.Errorf("device %q: the SM count must be from 1 to %d", name, MaxSMs)
		}
		d, err := Lookup(m[1])
		d = d.WithSMs(sms)
		d.ID += "@" + m[2]
		d.Name += " with " + words.Count(sms, "SM")
		return d, err
	}
	if card := migSuffix.ReplaceAllString(name, ""); card != name {
		// The name of a MIG slice does not give its SM count.
		d, err := Lookup(card)
		d.ID = name
		d.Name = name
		return d.WithSMs(0), err
	}

	target, parseErr := ParseTarget(name)
	if a := findArch(target.CC); a != nil {
		return Generic(*a), nil
	}
	found := named(name)
	if len(found) == 0 && parseErr == nil {
		_, err := ArchOf(target.CC)
		return Device{}, err
	}
	// The name is tried as it is, then without decorations, and then without its memory size too.
	plain := decoration.ReplaceAllString(name, " ")
	for _, spelling := range []string{name, plain, memorySize.ReplaceAllString(plain, " ")} {
		if len(found) == 0 {
			found = named(spelling)
		}
		if len(found) == 0 {
			found = containing(spelling)
		}
	}
	return oneOf(name, found)
}

// number converts digits that a pattern has matched. Too many digits give the largest int.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// oneOf returns the device that a name means, given the products that it fits.
func oneOf(name string, found []*product) (Device, error) {
	if len(found) == 0 {
		return Device{}, unknownDevice(name)
	}
	// Listing one product of each architecture first keeps a long list informative.
	var distinct, others []string
	seen := map[CC]bool{}
	for _, p := range found {
		label := fmt.Sprintf("%s (%s)", p.ID, p.CC)
		if seen[p.CC] {
			others = append(others, label)
		} else {
			distinct = append(distinct, label)
		}
		seen[p.CC] = true
	}
	if len(distinct) > 1 {
		return Device{}, fmt.Errorf("device %q fits products of different architectures: %s",
			name, words.Some(append(distinct, others...), 8))
	}
	return slices.MinFunc(found, func(a, b *product) int { return cmp.Compare(a.SMs, b.SMs) }).device(), nil
}

func unknownDevice(name string) error {
	var spellings []string
	ids := map[string]string{}
	for _, p := range products() {
		for _, s := range append([]string{p.Name}, p.Aliases...) {
			spellings = append(spellings, nameKey(s))
			ids[nameKey(s)] = p.ID
		}
	}
	var nearest words.Set
	for _, s := range words.Nearest(nameKey(name), spellings) {
		nearest.Add(ids[s])
	}
	return fmt.Errorf("unknown device %q; the nearest are %s "+
		"(`launchfit devices` lists all, and an architecture such as sm_86 works too)", name, words.And(nearest))
}
