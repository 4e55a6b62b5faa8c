package buildlog

import (
	"regexp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// dumpOutput collects what cuobjdump prints.
type dumpOutput struct {
	sections []*section
	tally    *code.Tally
	member   string
	// function is the name on the line before the figures.
	function string
	// inHeader is set from a section's title to its "Resource usage:".
	inHeader bool
}

// A section is cuobjdump's account of one image.
type section struct {
	code.Image
	member, identifier string
	relocatable        bool
	// listed marks an entry of -lelf or -lptx, which come in no useful order.
	listed bool
}

var (
	dumpTitle    = regexp.MustCompile(`Fatbin (\w+) code:`)
	dumpMember   = regexp.MustCompile(`(?:^|\s)member .*:([^:]+):\s*$`)
	dumpListing  = regexp.MustCompile(`(ELF|PTX) file\s+\d+: .*\b(sm_\d+[af]?)\.(?:cubin|ptx)`)
	dumpVersion  = regexp.MustCompile(`code version = \[(\d\d?),(\d\d?)]`)
	dumpFunction = regexp.MustCompile(`(?:^|[\s>])Function (.*\S):\s*$`)
)

// readLine reports whether the line was cuobjdump's.
func (d *dumpOutput) readLine(line string) (bool, error) {
	switch {
	case strings.Contains(line, "REG:") && d.function != "":
		return true, d.readFigures(line)
	case strings.Contains(line, "Function "):
		if m := dumpFunction.FindStringSubmatch(line); m != nil {
			d.function = m[1]
			return true, nil
		}
	case strings.Contains(line, "Fatbin "):
		if m := dumpTitle.FindStringSubmatch(line); m != nil {
			// Link-time IR is no image: the driver loads only what a linker makes of it.
			if d.inHeader = m[1] == "elf" || m[1] == "ptx"; d.inHeader {
				d.open(devices.Target{PTX: m[1] == "ptx"})
			}
			return true, nil
		}
	case strings.Contains(line, "Resource usage:"):
		if !d.inHeader {
			d.open(devices.Target{}) // A bare cubin has no header.
		}
		d.inHeader, d.last().Unlisted = false, false
		return true, nil
	case strings.Contains(line, "member "):
		if m := dumpMember.FindStringSubmatch(line); m != nil {
			d.member, d.inHeader = m[1], false
			return true, nil
		}
	case strings.Contains(line, " file "):
		if m := dumpListing.FindStringSubmatch(line); m != nil {
			target, err := devices.ParseTarget(m[2])
			target.PTX = m[1] == "PTX"
			d.open(target).listed = true
			return true, err
		}
	}
	if d.inHeader {
		return d.last().readHeader(line)
	}
	return false, nil
}

func (d *dumpOutput) open(target devices.Target) *section {
	s := &section{member: d.member}
	s.Target, s.Unlisted = target, true
	d.sections = append(d.sections, s)
	return s
}

func (d *dumpOutput) last() *section { return d.sections[len(d.sections)-1] }

func (s *section) readHeader(line string) (bool, error) {
	if _, arch, ok := strings.Cut(line, "arch = "); ok {
		target, err := devices.ParseTarget(arch)
		s.Target.CC, s.Target.Suffix = target.CC, target.Suffix
		return true, err
	}
	if _, identifier, ok := strings.Cut(line, "identifier = "); ok {
		s.identifier = identifier
		return true, nil
	}
	if m := dumpVersion.FindStringSubmatch(line); m != nil && s.Target.PTX {
		isa, err := devices.ParseVersion(m[1] + "." + m[2])
		s.Toolkit = code.ToolkitForPTX(isa)
		return true, err
	}
	if strings.Contains(line, "ptxasOptions = ") {
		s.relocatable = strings.Contains(line, "--compile-only")
		return true, nil
	}
	return false, nil
}

func (d *dumpOutput) readFigures(line string) error {
	name := d.function
	d.function = ""
	// Only kernels have a parameter bank. A line that is cut before it is kept, to be safe.
	if !strings.Contains(line, "CONSTANT[0]") && strings.Contains(line, "TEXTURE:") {
		return nil
	}
	if len(d.sections) == 0 || d.last().Target.PTX || d.last().listed {
		d.open(devices.Target{})
	}
	s := d.last()
	k := newKernel(name, s.Target)
	k.Registers, k.StaticSmem, k.Barriers = code.AnyRegisters, code.AnyStaticSmem, unshownBarriers
	for field := range strings.FieldsSeq(line) {
		label, value, _ := strings.Cut(field, ":")
		if label != "REG" && label != "SHARED" && label != "STACK" || value == "UNKNOWN" {
			continue
		}
		n, err := figure(value)
		switch {
		case err != nil:
			return err
		case label == "REG":
			k.Registers = occupancy.Exactly(n)
		case label == "SHARED" && strings.HasSuffix(line, field): // The line is cut, perhaps inside the number.
		case label == "SHARED":
			k.StaticSmem = occupancy.Exactly(n)
		default:
			k.Stack = n
		}
	}
	if !k.Registers.Exact() || !k.StaticSmem.Exact() {
		k.Stage = occupancy.Garbled
	}
	s.Kernels, s.Unlisted = append(s.Kernels, k), false
	d.tally.Add(name)
	return nil
}

// modules groups the sections, since cuobjdump does not mark where a fat binary ends.
func (d *dumpOutput) modules() []code.Module {
	var groups [][]*section
	var listing []*section
	for _, s := range d.sections {
		switch last := len(groups) - 1; {
		case s.listed:
			if !slices.ContainsFunc(listing, func(other *section) bool { return other.Target == s.Target }) {
				listing = append(listing, s)
			}
		case last >= 0 && s.belongsWith(groups[last]):
			groups[last] = append(groups[last], s)
		default:
			groups = append(groups, []*section{s})
		}
	}
	if len(groups) == 0 && len(listing) > 0 {
		groups = append(groups, listing)
	}
	modules := make([]code.Module, len(groups))
	for i, group := range groups {
		modules[i] = moduleOf(group)
	}
	return modules
}

func (s *section) belongsWith(group []*section) bool {
	for _, other := range group {
		differs := other.member != s.member || other.identifier != s.identifier
		if differs || other.Target == s.Target || other.Target.CC == 0 {
			return false
		}
	}
	for _, other := range group {
		if len(other.Kernels) > 0 && len(s.Kernels) > 0 {
			symbols := map[string]bool{}
			for _, k := range other.Kernels {
				symbols[k.Symbol] = true
			}
			return slices.ContainsFunc(s.Kernels, func(k *occupancy.Kernel) bool { return symbols[k.Symbol] })
		}
	}
	return true
}

func moduleOf(group []*section) code.Module {
	// -lelf alone shows no PTX, even where there is some.
	m := code.Module{MayHidePTX: group[0].listed}
	if group[0].member != "" {
		m.Source = "(" + group[0].member + ")"
	}
	var toolkit devices.Version
	unlinked := false
	for _, s := range group {
		if s.Target.PTX {
			toolkit, m.MayHidePTX = s.Toolkit, false
		}
		// Linked code counts the reserved memory, so a smaller figure gives unlinked code away.
		unlinked = unlinked || s.relocatable || s.Target.CC >= 90 && slices.ContainsFunc(s.Kernels, func(k *occupancy.Kernel) bool {
			return k.StaticSmem.Min > 0 && k.StaticSmem.Min < code.ReservedSmem
		})
	}
	for _, s := range group {
		s.Toolkit = toolkit
		for _, k := range s.Kernels {
			if unlinked {
				code.MarkUnlinked(k)
			} else if k.StaticSmem.Exact() {
				k.StaticSmem = occupancy.Exactly(code.OwnSmem(k.StaticSmem.Min, s.Target.CC))
			}
		}
		m.Images = append(m.Images, s.Image)
	}
	return m
}
