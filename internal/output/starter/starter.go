package starter

import (
	"bytes"
	_ "embed"
	"fmt"
	"slices"
	"strings"
	"text/template"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Config is the content of a starter launchfit.toml.
type Config struct {
	// Devices is the items of a TOML array.
	Devices string
	// HowToGetPTX is a clause about some kernel that has no PTX, or "" if all have.
	HowToGetPTX string
	Rules       []*Rule
}

// New returns the rules for a program's own kernels, given the sites that launch them. deviceNames are the targets
// as the user wrote them. Without any, the program's architectures stand in.
func New(p *input.Program, sites []code.Site, targets []devices.Device, deviceNames []string) *Config {
	return forFamilies(p, familiesOf(p, sites), targets, deviceNames)
}

func forFamilies(p *input.Program, families []*family, targets []devices.Device, deviceNames []string) *Config {
	if len(targets) == 0 {
		for _, target := range p.Targets() {
			arch, err := devices.ArchOf(target.CC)
			if err == nil && !slices.Contains(deviceNames, arch.CC.String()) {
				targets = append(targets, devices.Generic(arch))
				deviceNames = append(deviceNames, arch.CC.String())
			}
		}
	}
	var loaded []*input.Loaded
	for _, d := range targets {
		loaded = append(loaded, p.On(d))
	}

	c := &Config{Devices: quoteDevices(deviceNames)}
	for _, f := range families {
		for _, member := range f.members {
			member.devices = loaded
			if k := resize.LackingPTX(member.compiled); k != nil && c.HowToGetPTX == "" {
				c.HowToGetPTX = resize.HowToGetPTX(k)
			}
		}
		c.Rules = append(c.Rules, f.rules(p)...)
	}
	makeNamesUnique(c.Rules)
	return c
}

// quoteDevices returns the items of a TOML array. Each of lists may hold several names, with commas between.
func quoteDevices(lists []string) string {
	var quoted []string
	for _, names := range lists {
		for name := range strings.SplitSeq(names, ",") {
			quoted = append(quoted, tomlfile.Quote(strings.TrimSpace(name)))
		}
	}
	return strings.Join(quoted, ", ")
}

// Incomplete counts the rules in which the user has something to fill in.
func (c *Config) Incomplete() int {
	count := 0
	for _, r := range c.Rules {
		if r.isIncomplete() {
			count++
		}
	}
	return count
}

// HasVerified reports whether any rule lists verified blocks.
func (c *Config) HasVerified() bool {
	return slices.ContainsFunc(c.Rules, func(r *Rule) bool { return slices.ContainsFunc(r.keys, key.isVerified) })
}

//go:embed launchfit.toml.tmpl
var layout string

// Text returns the file. The template is embedded and its data has a fixed type, so an error in it is a bug.
func (c *Config) Text() []byte {
	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(layout)).Execute(&text, c); err != nil {
		panic(fmt.Sprintf("starter: embedded template: %v", err))
	}
	return text.Bytes()
}
