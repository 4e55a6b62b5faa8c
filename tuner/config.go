package tuner

import (
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Config is a launchfit.toml. The zero Config has no rules and no devices.
//
// Its one exported field is Namespace, a string: the outer C++ namespace of generated headers, or ""
// for the default.
type Config config.File

func (c *Config) file() *config.File { return (*config.File)(c) }

// ReadConfig reads a launchfit.toml.
func ReadConfig(path string) (*Config, error) {
	text, err := textfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return ParseConfig(path, text)
}

// ParseConfig is ReadConfig for text that is already read. Errors start with file.
func ParseConfig(file, text string) (*Config, error) {
	parsed, err := config.Parse(file, text)
	return (*Config)(parsed), err
}

// HasRules reports whether the config has any rule.
func (c *Config) HasRules() bool { return len(c.file().Rules()) > 0 }

// Devices returns the devices that the config names, as resolve finds them from the config's folder.
// [devices.Resolve] is the usual one.
func (c *Config) Devices(resolve func(name, dir string) ([]devices.Device, error)) ([]devices.Device, error) {
	return c.file().Devices(resolve)
}

// Apply returns the program with the launch bounds that the rules state for kernels of a log.
// It is an error if a rule matches no kernel.
func (c *Config) Apply(p *input.Program) (*input.Program, error) {
	matched, err := plan.New(c.file(), p)
	if err != nil {
		return nil, err
	}
	return matched.Program, nil
}

// A RuleLaunch is the launch of a rule. Its Kernel is the rule's pattern. Where that has a wildcard, it
// also matches the kernels whose block another rule fixes, which the launch is not meant for.
type RuleLaunch struct {
	Rule string
	input.Launch
}

// ExactLaunches returns the launches, on one device, of the rules that fix their block, and of
// those that follow such a rule.
func (c *Config) ExactLaunches(p *input.Program, l *input.Loaded) ([]RuleLaunch, error) {
	matched, err := plan.New(c.file(), p)
	if err != nil {
		return nil, err
	}
	exact, err := matched.ExactLaunches(l)
	var launches []RuleLaunch
	for _, e := range exact {
		launches = append(launches, RuleLaunch{Rule: e.Name, Launch: input.Launch{Kernel: e.Match, Launch: e.Launch}})
	}
	return launches, err
}
