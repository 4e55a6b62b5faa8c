package variants

import (
	"regexp"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/project/measurements"
	"github.com/launchfit/launchfit/internal/reading/ptx"
	"github.com/launchfit/launchfit/occupancy"
)

// A Recipe says what to compile for one device.
type Recipe struct {
	// Rule has the values of the parameters. MaxRegisters is the cap, or 0.
	Rule         *config.Rule
	MaxRegisters int

	Device *devices.Device
	// Target is the cubin's, and Virtual the architecture that the source sees.
	Target  devices.Target
	Virtual devices.CC
	// own holds the input's kernels, for a rule without a source.
	own []*occupancy.Kernel
}

// RecipeFor returns the recipe for the author's own variant of a rule. If an input has the rule's kernels, variants are
// compiled for the same architectures as those. For a rule without a source it must, and have been read with KeepCode.
func RecipeFor(at *plan.Placement) (Recipe, error) {
	d := at.Device()
	r := Recipe{
		Rule:         at.Rule,
		MaxRegisters: at.Caps.Fixed,
		Device:       d,
		Target:       devices.Target{CC: d.CC},
		Virtual:      d.CC,
	}
	if len(at.Kernels) > 0 && at.Kernels[0].Target.CC != 0 {
		k := at.Kernels[0]
		r.Virtual = plan.CodeArch(k)
		if !k.Target.PTX {
			r.Target = k.Target
		}
	}
	if at.Source != nil {
		return r, nil
	}
	r.own = at.Kernels
	for _, k := range r.own {
		switch {
		case k.Behavior == nil:
			return r, at.Errorf(config.CapName, "a cap needs the kernel's PTX, or a source; %s", resize.HowToGetPTX(k))
		case k.Behavior.Source == nil:
			return r, at.Errorf(config.CapName, "the program was read without its code")
		case k.Behavior.Source.Relocatable || k.Stage == occupancy.Unlinked:
			return r, at.Errorf(config.CapName, "separately compiled code gets its registers in the device link; "+
				"give the rule a source that holds all that the kernel calls")
		}
	}
	return r, nil
}

// With returns the recipe of another variant.
func (r Recipe) With(rule *config.Rule, maxRegisters int) Recipe {
	r.Rule = rule
	r.MaxRegisters = maxRegisters
	return r
}

// Params returns the variant as a measurement names it: the rule's values, and any cap under config.CapName.
func (r *Recipe) Params() map[string]int64 {
	params := r.Rule.NamedValues()
	if r.MaxRegisters == 0 {
		return params
	}
	if params == nil {
		params = map[string]int64{}
	}
	params[config.CapName] = int64(r.MaxRegisters)
	return params
}

// FromParams is the reverse of Params. It reports false if the rule does not allow that variant.
func FromParams(r *config.Rule, params map[string]int64) (at *config.Rule, maxRegisters int, ok bool) {
	named := map[string]int64{}
	for name, value := range params {
		if name == config.CapName {
			maxRegisters = int(value)
		} else {
			named[name] = value
		}
	}
	values, hasValues := r.ValuesOf(named)
	allowsCap := maxRegisters == r.Caps.Fixed || r.Caps.Tries(maxRegisters)
	if !hasValues || !allowsCap {
		return nil, 0, false
	}
	at, objection, err := r.At(values)
	return at, maxRegisters, err == nil && !objection.Exists()
}

// String returns "TILE=16 UNROLL=4 max_registers=32", or "" for a variant with neither values nor a cap.
func (r *Recipe) String() string {
	return config.SpellVariant(r.Params())
}

// lineInformation matches what changes in a kernel's PTX when lines above it come or go.
var lineInformation = regexp.MustCompile(`(?m)^\s*\.loc\b.*$`)

// SubjectWithoutCode says what a measurement of a rule's variants is of, if the author's own does not compile.
func SubjectWithoutCode(rule *config.Rule, d *devices.Device) measurements.Subject {
	return measurements.Subject{
		Rule:    rule.Name,
		GPU:     d.Name,
		Arch:    d.CC,
		SMs:     d.VisibleSMs(),
		Code:    "none",
		Problem: rule.Problem,
		Setup:   rule.SetupHash(),
	}
}

// Subject says what a measurement of a rule's variants is of, given the build of the author's own.
func (b *Build) Subject() (measurements.Subject, error) {
	at := b.Place()
	subject := at.Subject()
	if b.Rule.Source != nil {
		return subject, nil
	}
	// A program that adopts the winning cap gets other machine code, which must not make the measurement stale.
	var bodies []string
	for _, k := range b.own {
		module, err := ptx.Parse(slices.Clone(k.Behavior.Source.Text)) // Parse writes to the text.
		if err != nil {
			return subject, err
		}
		if entry := module.Function(k.Symbol); entry != nil {
			_, body := entry.Text()
			bodies = append(bodies, string(lineInformation.ReplaceAll(body, nil)))
		}
	}
	slices.Sort(bodies)
	subject.Code = measurements.Hash(slices.Compact(bodies))
	subject.ResourceUsage = ""
	return subject, nil
}
