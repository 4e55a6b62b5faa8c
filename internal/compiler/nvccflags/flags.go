// Package nvccflags reads the flags that a user gives for nvcc, and keeps those that bear on device code.
// What it keeps is safe to give to nvcc, which hands its arguments to a shell.
//
//   - -arch, -gencode and -code are dropped, but for a suffix such as that of sm_90a.
//   - -c, -o, -rdc, -MD, -w and flags for the link are dropped.
//   - -D or -U of a parameter is dropped. Parameters are defined after cuda_runtime.h, so that names such as N and T do
//     not break it.
//   - -E, -run, -optf and a second source are errors.
//   - Of -Xcompiler, -D, -U, -I, -f, -m, -O and -std are kept, warnings and flags for the link are dropped, and the
//     rest is an error. So is -fplugin.
//
// A dollar sign, a backtick or a backslash is an error in a flag that is kept, and in the path of the source or the
// config, and so is a double quote in a path. A path in a flag cannot have a comma or a single quote. As for nvcc, a
// comma in a macro is written with a backslash before it.
package nvccflags

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
)

// A Flag has one value at most, so a list is a Flag for each item.
type Flag struct {
	// Name is nvcc's short one, without the dash. A flag that this package does not know loses only its first dash.
	Name, Value string
}

// Flags are what remains of a command line.
type Flags struct {
	List []Flag
	// suffixed holds the architectures with a suffix, such as sm_90a, that the flags ask for.
	suffixed []devices.Target
}

// Parse reads arguments, whose paths are relative to dir. The error names the flag.
func Parse(args []string, dir string) (*Flags, error) {
	flags := &Flags{}
	for len(args) > 0 {
		written := args[0]
		args = args[1:]
		s, value, isJoined := identify(written)
		if s.hasValue && !isJoined {
			if len(args) == 0 {
				return nil, fmt.Errorf("the flag %q needs a value", written)
			}
			value = args[0]
			args = args[1:]
			written += " " + value
		}
		if err := flags.add(s, value, dir); err != nil {
			return nil, fmt.Errorf("the flag %.200q is refused: %w", written, err)
		}
	}
	return flags, nil
}

// joinedValue matches the flags whose value may follow their one letter directly, as in -Iinclude and -O3.
var joinedValue = regexp.MustCompile(`(?s)^-(?:[DUIL].|[Ot]\d|m\d\d$|l[\w+.-]+$)`)

// identify returns the spec of an argument, and the value that is joined to it. What is no flag has no name.
func identify(arg string) (s spec, value string, isJoined bool) {
	name, value, isJoined := strings.Cut(arg, "=")
	bare, isFlag := strings.CutPrefix(name, "-")
	if !isFlag {
		return spec{}, "", false
	}
	if s, isKnown := specNamed(strings.TrimPrefix(bare, "-")); isKnown {
		return s, value, isJoined
	}
	if joinedValue.MatchString(arg) {
		s, _ := specNamed(arg[1:2])
		return s, arg[2:], true
	}
	return spec{short: bare}, value, isJoined
}

func specNamed(name string) (spec, bool) {
	for _, s := range specs {
		if name != "" && (name == s.short || name == s.long) {
			return s, true
		}
	}
	return spec{}, false
}

var suffixedTarget = regexp.MustCompile(`(?:sm|compute)_\d+[af]\b`)

func (f *Flags) add(s spec, value, dir string) error {
	switch {
	case s.short == "":
		return errors.New("it is no flag; join a value to its flag with =, and name the source under source")
	case strings.Contains(s.short, " "), s.treatment == passed && strings.Contains(value, " -"):
		return errors.New("give each flag, and each value after one, as an item of its own")
	}
	switch s.treatment {
	case dropped:
		return nil
	case refused:
		return errors.New("launchfit chooses what nvcc does; list only the flags that the code needs to compile")
	case architecture:
		for _, name := range suffixedTarget.FindAllString(value, -1) {
			if target, err := devices.ParseTarget(name); err == nil {
				f.suffixed = append(f.suffixed, target)
			}
		}
		return nil
	case macros:
		return f.addMacros(s.short, value)
	case paths:
		return f.addPaths(s.short, value, dir)
	case forwarded:
		return f.addForwarded(s.short, value)
	default:
		f.List = append(f.List, Flag{Name: s.short, Value: value})
		return checkPlain(s.short + value)
	}
}

// Values returns those of the flags with a name, in their order.
func (f *Flags) Values(name string) (values []string) {
	for _, flag := range f.List {
		if flag.Name == name {
			values = append(values, flag.Value)
		}
	}
	return values
}

// DropMacro removes the flags that define or undefine a macro.
func (f *Flags) DropMacro(name string) {
	f.List = slices.DeleteFunc(f.List, func(flag Flag) bool {
		return (flag.Name == "D" || flag.Name == "U") && macroName.FindString(flag.Value) == name
	})
}

// Suffix returns the 'a' or 'f' that the flags ask for on an architecture, or 0.
func (f *Flags) Suffix(cc devices.CC) (suffix byte) {
	for _, target := range f.suffixed {
		const thor = 101 // It is a family of its own, which CUDA 13 renumbers.
		sameFamily := target.CC.Major() == cc.Major() && (target.CC == thor) == (cc == thor)
		switch {
		case target.Suffix == 'a' && target.CC == cc:
			return 'a'
		case target.Suffix == 'f' && sameFamily && target.CC <= cc:
			suffix = 'f'
		}
	}
	return suffix
}

// Args returns the flags as nvcc's arguments.
func (f *Flags) Args() (args []string) {
	for _, flag := range f.List {
		s, _ := specNamed(flag.Name)
		switch {
		case s.treatment == macros:
			args = append(args, "-"+flag.Name, strings.ReplaceAll(flag.Value, ",", `\,`))
		case s.treatment == paths:
			args = append(args, "-"+flag.Name, flag.Value)
		case flag.Value == "":
			args = append(args, "-"+flag.Name)
		default:
			args = append(args, "-"+flag.Name+"="+flag.Value)
		}
	}
	return args
}
