package config

import (
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/tomlfile"
)

const (
	// MaxParams is the most parameters of a rule, and maxValues the most values of one.
	MaxParams = 32
	maxValues = 4096
	// CapName is the key for a cap on registers, and its name among the parameters of a measurement.
	CapName = "max_registers"
)

// A Source is CUDA C++ that launchfit compiles itself.
type Source struct {
	// Path is the file as the config names it. It and the paths in Flags are relative to Dir.
	Path, Dir string
	Flags     []string
}

// File returns the source's path from the working folder.
func (s *Source) File() string {
	if filepath.IsAbs(s.Path) {
		return s.Path
	}
	return filepath.Join(s.Dir, s.Path)
}

// A Param is a macro of a source, with the values that it may have. The first is the author's own.
type Param struct {
	Name   string
	Values []int64
}

// Caps says which caps on a thread's registers a rule allows. The zero Caps leaves the registers to the compiler.
type Caps struct {
	// Fixed is the one cap that the kernel is built with, or 0.
	Fixed int
	// Listed are caps to try beside the compiler's own choice. Search has launchfit choose them.
	Listed []int
	Search bool
}

// Tries reports whether a cap may be picked beside the compiler's own choice.
func (c Caps) Tries(registers int) bool { return c.Search || slices.Contains(c.Listed, registers) }

// Exist reports whether the rule has max_registers.
func (c *Caps) Exist() bool { return c.Fixed > 0 || c.Listed != nil || c.Search }

// HasVariants reports whether the rule's kernels are compiled by launchfit, and not only read from an input.
func (r *Rule) HasVariants() bool { return r.Source != nil || r.Caps.Exist() }

// variants reads a rule's source, flags, params and max_registers. Its other keys may use the parameters.
func (read *Reader) variants(r *Rule, v tomlfile.Value, dir string) {
	if path := v.Get("source"); path.Exists() {
		r.Source = &Source{Path: read.Text(path), Dir: dir}
		if r.Source.Path == "" {
			read.Keep(path.Errorf("name a file of CUDA C++"))
		}
		for _, flag := range v.Get("flags").List() {
			r.Source.Flags = append(r.Source.Flags, read.Text(flag))
		}
	}
	for _, key := range []string{"flags", "params"} {
		if v.Get(key).Exists() && r.Source == nil {
			read.Keep(v.Get(key).Errorf(`the rule needs a source to compile, as in source = "kernel.cu"`))
		}
	}
	read.params(r, v.Get("params"))
	r.Caps = read.caps(v.Get(CapName))
	if r.HasVariants() && v.Get("same_block_as").Exists() {
		read.Keep(v.Get("same_block_as").Errorf(cannotShareBlock, r.Name))
	}
}

const cannotShareBlock = "the rule %s has a source or max_registers, so it cannot share its block"

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func (read *Reader) params(r *Rule, table tomlfile.Value) {
	names, err := table.Keys()
	read.Keep(err)
	if len(names) > MaxParams {
		read.Keep(table.Errorf("a rule may have %d parameters, and this has %d", MaxParams, len(names)))
		return
	}
	for _, name := range names {
		v := table.Get(name)
		switch {
		case !macroName.MatchString(name):
			read.Keep(v.Errorf("a macro's name has only letters, digits and _, and does not start with a digit"))
		case name == CapName || slices.Contains(blockVariables, name) || slices.Contains(problemVariables, name):
			read.Keep(v.Errorf("%s has a meaning of its own in a rule; try %s", name, strings.ToUpper(name)))
		}
		if values := read.values(v); len(values) > 0 {
			r.Params = append(r.Params, Param{Name: name, Values: values})
			r.Values = append(r.Values, values[0])
		}
	}
}

// values reads those of one parameter, in their order and each once.
func (read *Reader) values(v tomlfile.Value) (values []int64) {
	items := v.List()
	if len(items) == 0 || len(items) > maxValues {
		read.Keep(v.Errorf("list from 1 to %d values, the author's own first", maxValues))
		return nil
	}
	for _, item := range items {
		var value int64
		if isSet, isBool := item.Raw().(bool); !isBool {
			value = read.Int(item, math.MinInt64+1, math.MaxInt64) // C++ has no literal for the least.
		} else if isSet {
			value = 1
		}
		if !slices.Contains(values, value) {
			values = append(values, value)
		}
	}
	return values
}

func (read *Reader) caps(v tomlfile.Value) (caps Caps) {
	// ptxas raises a lower cap to this, and no GPU gives a thread more.
	const least, most = 16, 255
	switch raw := v.Raw().(type) {
	case nil:
	case string:
		caps.Search = true
		if raw != "search" {
			read.Keep(v.Errorf(`%q is not "search", a number or a list of numbers`, raw))
		}
	case []any:
		for _, item := range v.List() {
			caps.Listed = append(caps.Listed, int(read.Int(item, least, most)))
		}
		slices.Sort(caps.Listed)
		caps.Listed = slices.Compact(caps.Listed)
		if len(raw) == 0 {
			read.Keep(v.Errorf("this allows no value"))
		}
	default:
		caps.Fixed = int(read.Int(v, least, most))
	}
	return caps
}
