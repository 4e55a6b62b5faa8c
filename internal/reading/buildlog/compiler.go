package buildlog

import (
	"regexp"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// compilerOutput collects what ptxas and the device linkers print.
type compilerOutput struct {
	tally   *code.Tally
	records []*record
	streams map[streamKey]*stream
	// separateAt is the number of records before the last sign of separate compilation, or -1.
	separateAt int
	// unit describes the translation unit that ptxas is reporting on.
	unit         struct{ kernels, functions bool }
	unknownStack map[string]bool
	targets      map[string]devices.Target
}

func newCompilerOutput(tally *code.Tally) compilerOutput {
	return compilerOutput{tally: tally, separateAt: -1, streams: map[streamKey]*stream{}, unknownStack: map[string]bool{}, targets: map[string]devices.Target{}}
}

// A record is one report of a kernel.
type record struct {
	*occupancy.Kernel
	linked bool
}

// A streamKey tells apart output that cannot be confused, however its lines are mixed.
type streamKey struct {
	job    string // The prefix that MSBuild or docker gives each job's lines.
	linker bool
	target devices.Target // nvlink repeats it on every line.
}

const quotes = "'‘’`\"“”"

var (
	jobPrefix  = regexp.MustCompile(`^\W{0,8}?(\d+>|#\d+ )`)
	linkTarget = regexp.MustCompile(`\(target:\s*(\w+)\)`)
	// A log that has been through a spreadsheet has these for its commas.
	otherSeparators = strings.NewReplacer(";", ",", "\t", ",")
)

// readLine reports whether the line was the compiler's. Build tools put all kinds of text before
// and after the compiler's own, so a line is recognised by a phrase inside it.
func (c *compilerOutput) readLine(line string) (bool, error) {
	if prefix, rest, ok := strings.Cut(line, "Compiling entry function "); ok {
		return true, c.readEntry(prefix, rest)
	}
	if prefix, rest, ok := strings.Cut(line, "Function properties for "); ok {
		c.readProperties(prefix, strings.TrimSpace(rest))
		return true, nil
	}
	if strings.Contains(line, " bytes gmem") {
		c.endUnit()
		return true, nil
	}
	if strings.Contains(line, " bytes stack frame,") {
		return true, c.readStack(line)
	}
	if at := strings.Index(line, " register"); at >= 0 {
		// "Used 48 registers" is ptxas's, and "used 48 registers" a linker's.
		before := strings.TrimRight(line[:at], "0123456789")
		if prefix, ok := strings.CutSuffix(before, "sed "); ok && len(before) < at && fromTool(prefix) {
			return true, c.readUsage(prefix, line[len(before):])
		}
	}
	return false, nil
}

func (c *compilerOutput) noteSeparate() { c.separateAt = len(c.records) }

// endUnit notes a unit with device functions and no kernel, which only separate compilation keeps.
func (c *compilerOutput) endUnit() {
	if c.unit.functions && !c.unit.kernels {
		c.noteSeparate()
	}
	c.unit.kernels, c.unit.functions = false, false
}

// fromTool reports whether the text before "sed N registers" is a tool's and not prose.
func fromTool(prefix string) bool {
	return strings.HasSuffix(prefix, "U") || strings.HasSuffix(prefix, "u") && strings.Contains(prefix, "info")
}

func (c *compilerOutput) stream(prefix, rest string, linker bool) *stream {
	key := streamKey{linker: linker}
	if strings.ContainsAny(prefix, ">#") {
		if m := jobPrefix.FindStringSubmatch(prefix); m != nil {
			key.job = m[1]
		}
	}
	if linker {
		if m := linkTarget.FindStringSubmatch(rest); m != nil {
			key.target, _ = c.parseTarget(m[1]) // An unreadable target is an unknown one.
		}
	}
	if c.streams[key] == nil {
		c.streams[key] = &stream{target: key.target, announced: map[string][]*record{}}
	}
	return c.streams[key]
}

func (c *compilerOutput) add(symbol string, target devices.Target, linked bool) *record {
	r := &record{newKernel(symbol, target), linked}
	r.loseFigures()
	if c.unit.kernels = true; !linked && strings.HasPrefix(symbol, "__nv_static_") {
		c.noteSeparate()
	}
	c.records = append(c.records, r)
	c.tally.Add(symbol)
	return r
}

func (c *compilerOutput) readEntry(prefix, rest string) error {
	var target devices.Target
	if at := strings.LastIndex(rest, " for "); at >= 0 && strings.Contains(rest[at:], "sm_") {
		var err error
		if target, err = c.parseTarget(quoted(rest[at+len(" for "):])); err != nil {
			return err
		}
		rest = rest[:at]
	}
	c.stream(prefix, rest, false).announce(c.add(quoted(rest), target, false))
	return nil
}

// parseTarget remembers its answers, since a log repeats a few targets on many lines.
func (c *compilerOutput) parseTarget(name string) (target devices.Target, err error) {
	if target, ok := c.targets[name]; ok {
		return target, nil
	}
	if target, err = devices.ParseTarget(name); err == nil {
		c.targets[name] = target
	}
	return target, err
}

// quoted returns what stands between the first and the last quote of s.
func quoted(s string) string {
	s = strings.TrimLeft(strings.TrimSpace(s), quotes)
	if end := strings.LastIndexAny(s, quotes); end >= 0 {
		return s[:end]
	}
	return s
}

func (c *compilerOutput) readProperties(prefix, rest string) {
	if strings.TrimLeft(rest, quotes) == rest {
		if at := strings.Index(rest, " ["); at >= 0 && strings.HasSuffix(rest, "proj]") {
			rest = rest[:at] // MSBuild names the project.
		}
		s := c.stream(prefix, rest, false)
		s.describe(rest)
		// In a mixed log, a kernel may have been announced before this unit began.
		c.unit.functions, c.unit.kernels = true, c.unit.kernels || s.stray == ""
		return
	}
	s := c.stream(prefix, rest, true)
	r := c.add(quoted(rest), s.target, true)
	s.announce(r)
	s.describe(r.Symbol)
}

func (c *compilerOutput) readStack(line string) error {
	var f frame
	for _, field := range []struct {
		label string
		value *int
	}{{" bytes stack frame", &f.stack}, {" bytes spill stores", &f.spillStores}, {" bytes spill loads", &f.spillLoads}} {
		*field.value = occupancy.NotShown
		if before, _, ok := strings.Cut(line, field.label); ok {
			var err error
			if *field.value, err = figure(before[len(strings.TrimRight(before, "0123456789")):]); err != nil {
				return err
			}
		}
	}
	c.stream(line, "", false).setFrame(f)
	return nil
}

func (c *compilerOutput) readUsage(prefix, fields string) error {
	linker := strings.HasSuffix(prefix, "u")
	s := c.stream(prefix, fields, linker)
	fields, _, _ = strings.Cut(fields, "(")
	u := usage{barriers: unshownBarriers, stack: occupancy.NotShown}
	fields = otherSeparators.Replace(strings.TrimRight(fields, ";\t"))
	for field := range strings.SplitSeq(fields, ",") {
		value, unit, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(field), "used "), " ")
		var into *occupancy.Range
		switch {
		case strings.HasPrefix(unit, "register"):
			into = &u.registers
		case strings.HasPrefix(unit, "barrier"):
			into = &u.barriers
		case strings.HasPrefix(unit, "bytes smem"):
			into = &u.smem
		case unit != "stack":
			continue
		}
		n, err := figure(value)
		switch {
		case into == nil && err == nil:
			u.stack = n
		case into == nil: // nvlink has no figure for a recursive kernel's stack.
		case err != nil:
			return err
		default:
			*into = occupancy.Exactly(n)
		}
	}
	if cutShort(fields) {
		u.smem.Max = max(u.smem.Max, anyUsage.smem.Max)
	}
	if symbol, orphan := s.use(u); orphan {
		c.add(symbol, s.target, linker).setFigures(u, s.lastFrame)
	}
	return nil
}

// cutShort reports whether a line of figures ends, before its shared memory, in the middle of a field.
func cutShort(fields string) bool {
	if strings.Contains(fields, "smem") || strings.Contains(fields, "cmem") {
		return false
	}
	last := fields[strings.LastIndexByte(fields, ',')+1:]
	for _, whole := range []string{"registers", "barriers", "stack size", "lmem", "textures", "surfaces", "samplers"} {
		if strings.Contains(last, whole) {
			return false
		}
	}
	return true
}

func (c *compilerOutput) markStackUnknown(line string) {
	_, rest, _ := strings.Cut(line, "entry function ")
	c.unknownStack[quoted(rest)] = true
}
