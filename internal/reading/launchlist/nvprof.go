package launchlist

import (
	"errors"
	"regexp"
	"strings"

	"github.com/launchfit/launchfit/occupancy"
)

// correlationID is the number that nvprof appends to a kernel's name, as in "blur(float*) [117]".
var correlationID = regexp.MustCompile(` \[\d+]$`)

// nvprofLayout reads nvprof --print-gpu-trace --csv.
func (l *list) nvprofLayout() layout {
	var units *row
	return func(r *row) {
		if r.text("Block X") == "" && r.text("Grid X") == "" {
			if r.isUnits("Name") {
				units = r
			}
			return // Any other such row is a copy or a memset.
		}
		r.require("Name", "Grid X", "Grid Y", "Grid Z", "Block X", "Block Y", "Block Z", "Static SMem", "Dynamic SMem")
		e := Entry{Kernel: correlationID.ReplaceAllString(r.text("Name"), ""), Line: r.line}
		e.Launch.Block = r.dim3("Block ")
		e.Launch.Grid = r.dim3("Grid ")
		if r.has("Dynamic SMem") {
			sizeIn := func(column string) size {
				return r.parseSize(column, r.text(column), r.unit(units, column), binaryKilo)
			}
			e.setResourceUsage(r.integer("Registers Per Thread", 0), sizeIn("Static SMem"), sizeIn("Dynamic SMem"))
		}
		r.keep(l.addProfiled(e))
	}
}

var (
	// nvprofTextLaunch matches a launch in the text that nvprof prints without --csv:
	//
	//	...  (120 68 1)  (16 16 1)  32  1.0000KB  0B  ...  blur(float*) [117]
	nvprofTextLaunch = regexp.MustCompile(
		`\((?P<gridX>\d+) (?P<gridY>\d+) (?P<gridZ>\d+)\)\s+` +
			`\((?P<blockX>\d+) (?P<blockY>\d+) (?P<blockZ>\d+)\)\s+` +
			`(?P<registers>\d+)\s+` +
			`(?P<static>[\d.]+)(?P<staticUnit>[KM]?B)\s+` +
			`(?P<dynamic>[\d.]+)(?P<dynamicUnit>[KM]?B)\s` +
			`.*\s\s(?P<name>\S.*)`)
	nvprofGridAndBlock = regexp.MustCompile(`\(\d+ \d+ \d+\)\s+\(\d+ \d+ \d+\)`)

	errNvprofColumns = errors.New("this looks like a launch in nvprof's text, " +
		"but its columns cannot be told apart; export with --csv")
)

// readNvprofText reads a launch from a line of nvprof's text, and passes over any other line.
func (l *list) readNvprofText(number int, line string) error {
	match := nvprofTextLaunch.FindStringSubmatch(line)
	if match == nil {
		if nvprofGridAndBlock.MatchString(line) {
			return errNvprofColumns
		}
		return nil
	}
	r := &row{sheet: &sheet{}} // A row without cells lends its parsers, and keeps their first error.
	text := func(group string) string { return match[nvprofTextLaunch.SubexpIndex(group)] }
	integer := func(group string) int64 { return r.parseInteger("size", text(group)) }

	e := Entry{Kernel: correlationID.ReplaceAllString(strings.TrimSpace(text("name")), ""), Line: number}
	e.Launch.Grid = occupancy.Dim3{integer("gridX"), integer("gridY"), integer("gridZ")}
	e.Launch.Block = occupancy.Dim3{integer("blockX"), integer("blockY"), integer("blockZ")}
	registers := integer("registers")
	static := r.parseSize("SSMem", text("static"), text("staticUnit"), binaryKilo)
	dynamic := r.parseSize("DSMem", text("dynamic"), text("dynamicUnit"), binaryKilo)
	e.setResourceUsage(registers, static, dynamic)
	r.keep(l.addProfiled(e))
	return r.err
}
