package tuner

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/basics/words"
)

const configVersion = 1

// A Config is a launchfit.toml. The zero Config has no rules and no devices.
type Config struct {
	// Namespace is the outer C++ namespace of generated headers, or "" for the default.
	Namespace string

	rules   []*rule // Sorted by name.
	devices tomlfile.Value
	dir     string // What the file's paths are relative to.
}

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
	doc, err := tomlfile.Parse(file, text)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(doc.CheckVersion(configVersion), doc.Only("version", "devices", "namespace", "kernel")); err != nil {
		return nil, err
	}
	c := &Config{devices: doc.Get("devices"), dir: filepath.Dir(file)}
	if c.Namespace, err = doc.Get("namespace").Text(); err != nil {
		return nil, err
	}
	if doc.Get("namespace").Exists() {
		if err := cppname.CheckNamespace(c.Namespace); err != nil {
			return nil, doc.Get("namespace").Errorf("%w", err)
		}
	}
	names, err := doc.Get("kernel").Keys()
	if err != nil {
		return nil, err
	}
	byName := map[string]*rule{}
	for _, name := range names {
		r, err := parseRule(name, doc.Get("kernel").Get(name), c.dir)
		if err != nil {
			return nil, err
		}
		c.rules, byName[name] = append(c.rules, r), r
	}
	for _, r := range c.rules {
		if key := r.source.Get("same_block_as"); key.Exists() {
			leader := fmt.Sprint(key.Raw())
			if r.leader = byName[leader]; r.leader == nil {
				return nil, key.Errorf("there is no rule %q; did you mean %s?", leader, words.Or(words.Nearest(leader, names)))
			} else if r.leader == r {
				return nil, key.Errorf("the rule names itself")
			}
		}
	}
	return c, nil
}

// HasRules reports whether the config has any rule.
func (c *Config) HasRules() bool { return len(c.rules) > 0 }

// Devices returns the devices that the config names, as resolve finds them from the config's folder.
// [devices.Resolve] is the usual one.
func (c *Config) Devices(resolve func(name, dir string) ([]devices.Device, error)) ([]devices.Device, error) {
	var all []devices.Device
	for _, item := range c.devices.List() {
		name, err := item.Text()
		if err != nil {
			return nil, err
		}
		found, err := resolve(name, c.dir)
		if err != nil {
			return nil, item.Errorf("%w", err)
		}
		all = append(all, found...)
	}
	return all, nil
}
