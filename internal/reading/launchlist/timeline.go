package launchlist

import (
	"errors"
	"regexp"
	"strings"

	"github.com/launchfit/launchfit/occupancy"
)

// In the timelines of nvprof and nsys, rows without a block or a grid are copies and the like.

var (
	correlationID = regexp.MustCompile(` \[\d+]$`)
	nvprofLine    = regexp.MustCompile(`\((\d+) (\d+) (\d+)\)\s+\((\d+) (\d+) (\d+)\)\s+(\d+)\s+([\d.]+)([KM]?B)\s+([\d.]+)([KM]?B)\s.*\s\s(\S.*)`)
	nvprofShapes  = regexp.MustCompile(`\(\d+ \d+ \d+\)\s+\(\d+ \d+ \d+\)`)
	nsysUnit      = regexp.MustCompile(`^(stcsmem|dymsmem)(.*)`)
)

func (l *list) nvprof() func(*row) {
	var units *row
	return func(r *row) {
		if r.text("Block X") == "" && r.text("Grid X") == "" {
			if r.isUnits("Name") {
				units = r
			}
			return
		}
		r.need("Name", "Grid X", "Grid Y", "Grid Z", "Block X", "Block Y", "Block Z", "Static SMem", "Dynamic SMem")
		sizeIn := func(column string) size { return r.size(column, r.text(column), r.unit(units, column), 1024) }
		e := Entry{Kernel: correlationID.ReplaceAllString(r.text("Name"), ""), Line: r.line}
		e.Launch.Block, e.Launch.Grid = r.dim("Block "), r.dim("Grid ")
		if r.has("Dynamic SMem") {
			e.setFigures(r.whole("Registers Per Thread", 0), sizeIn("Static SMem"), sizeIn("Dynamic SMem"))
		}
		r.keep(l.record(e))
	}
}

// readNvprofLine reads a line of nvprof's plain text, and passes over any other.
func (l *list) readNvprofLine(number int, line string) error {
	m := nvprofLine.FindStringSubmatch(line)
	if m == nil && nvprofShapes.MatchString(line) {
		return errors.New("this looks like a launch in nvprof's text, but its columns cannot be told apart; export with --csv")
	} else if m == nil {
		return nil
	}
	r := &row{sheet: &sheet{}}
	whole := func(i int) int64 { return r.parseWhole("size", m[i]) }
	e := Entry{Kernel: correlationID.ReplaceAllString(strings.TrimSpace(m[12]), ""), Line: number}
	e.Launch.Grid, e.Launch.Block = occupancy.Dim3{whole(1), whole(2), whole(3)}, occupancy.Dim3{whole(4), whole(5), whole(6)}
	e.setFigures(whole(7), r.size("SSMem", m[8], m[9], 1024), r.size("DSMem", m[10], m[11], 1024))
	r.keep(l.record(e))
	return r.err
}

func (l *list) nsys(s *sheet) func(*row) {
	type column struct{ name, unit string }
	sizes := map[string]column{}
	needed := []string{"Name", "GrdX", "GrdY", "GrdZ", "BlkX", "BlkY", "BlkZ"}
	for _, name := range s.header {
		if m := nsysUnit.FindStringSubmatch(columnKey(name)); m != nil {
			sizes[m[1]], needed = column{name, m[2]}, append(needed, name)
		}
	}
	return func(r *row) {
		if r.text("BlkX") == "" && r.text("GrdX") == "" {
			return
		}
		r.need(needed...)
		sizeIn := func(c column) size { return r.size(c.name, r.text(c.name), c.unit, 1000) }
		e := Entry{Kernel: r.text("Name"), Line: r.line}
		e.Launch.Block, e.Launch.Grid = r.dim("Blk"), r.dim("Grd")
		if len(sizes) == 2 {
			e.setFigures(r.whole("Reg/Trd", 0), sizeIn(sizes["stcsmem"]), sizeIn(sizes["dymsmem"]))
		}
		r.keep(l.record(e))
	}
}
