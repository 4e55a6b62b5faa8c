package buildlog

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// A usage is what a usage line says, or ranges that cover several such lines.
type usage struct {
	registers occupancy.Range
	smem      occupancy.Range // Static shared memory, in bytes.
	barriers  occupancy.Range
	// stack is in bytes, or occupancy.NotShown. Only a linker gives it on this line.
	stack int
}

// unshownBarriers stands for a count that a tool omits. Up to one, barriers limit no GPU.
var unshownBarriers = occupancy.Range{Max: 1}

// unknownUsage is that of a kernel whose usage line has not been found.
var unknownUsage = usage{
	registers: code.AnyRegisters,
	smem:      code.AnyStaticSmem,
	barriers:  unshownBarriers,
	stack:     occupancy.NotShown,
}

// union returns the narrowest usage that covers both.
func (u usage) union(other usage) usage {
	u.registers = span(u.registers, other.registers)
	u.smem = span(u.smem, other.smem)
	u.barriers = span(u.barriers, other.barriers)
	if u.stack != other.stack {
		u.stack = occupancy.NotShown
	}
	return u
}

func span(a, b occupancy.Range) occupancy.Range {
	return occupancy.Range{Min: min(a.Min, b.Min), Max: max(a.Max, b.Max)}
}

// A log that has been through a spreadsheet has semicolons or tabs for its commas.
var restoreCommas = strings.NewReplacer(";", ",", "\t", ",")

// parseUsage reads the fields of a usage line: "40 registers, used 1 barriers, 16 bytes smem".
// The tools omit shared memory that is 0.
func parseUsage(fields string) (usage, error) {
	fields, _, _ = strings.Cut(fields, "(") // nvlink ends the line with "(target: sm_90)".
	fields = restoreCommas.Replace(strings.TrimRight(fields, ";\t"))
	u := usage{barriers: unshownBarriers, stack: occupancy.NotShown}
	for field := range strings.SplitSeq(fields, ",") {
		number, unit, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(field), "used "), " ")
		var err error
		switch {
		case strings.HasPrefix(unit, "register"):
			u.registers, err = parseExact(number)
		case strings.HasPrefix(unit, "barrier"):
			u.barriers, err = parseExact(number)
		case strings.HasPrefix(unit, "bytes smem"):
			u.smem, err = parseExact(number)
		case unit == "stack":
			// nvlink has no number for a recursive kernel's stack, which is no error.
			if stack, err := parseNumber(number); err == nil {
				u.stack = stack
			}
		}
		if err != nil {
			return usage{}, err
		}
	}
	if isCutBeforeSmem(fields) {
		u.smem.Max = max(u.smem.Max, code.AnyStaticSmem.Max)
	}
	return u, nil
}

// lastFieldUnits are the units with which a whole usage line can end if it has neither smem nor cmem.
var lastFieldUnits = []string{"registers", "barriers", "stack size", "lmem", "textures", "surfaces", "samplers"}

// isCutBeforeSmem reports whether a usage line ends in the middle of a field, so that it may have lost
// its shared memory.
func isCutBeforeSmem(fields string) bool {
	if strings.Contains(fields, "smem") || strings.Contains(fields, "cmem") { // cmem is printed after smem.
		return false
	}
	lastField := fields[strings.LastIndexByte(fields, ',')+1:]
	for _, unit := range lastFieldUnits {
		if strings.Contains(lastField, unit) {
			return false
		}
	}
	return true
}

// A frame is what a frame line says. Each number is in bytes, or occupancy.NotShown.
type frame struct{ stack, spillStores, spillLoads int }

func parseFrame(line string) (frame, error) {
	stack, stackErr := numberBefore(line, " bytes stack frame")
	stores, storesErr := numberBefore(line, " bytes spill stores")
	loads, loadsErr := numberBefore(line, " bytes spill loads")
	return frame{stack: stack, spillStores: stores, spillLoads: loads}, cmp.Or(stackErr, storesErr, loadsErr)
}

const digits = "0123456789"

// numberBefore returns the number that precedes label, or occupancy.NotShown if the line lacks label.
func numberBefore(line, label string) (int, error) {
	before, _, ok := strings.Cut(line, label)
	if !ok {
		return occupancy.NotShown, nil
	}
	start := len(strings.TrimRight(before, digits))
	return parseNumber(before[start:])
}

// parseNumber reads "48", or the sum "28+16" of old compilers.
func parseNumber(text string) (int, error) {
	const largest = 1 << 28 // Far above any real number, and within an int on any host.
	sum := 0
	for term := range strings.SplitSeq(text, "+") {
		n, err := strconv.Atoi(term)
		if err != nil || n < 0 || n > largest-sum {
			return 0, fmt.Errorf("%.30q is not a figure that a compiler prints", text)
		}
		sum += n
	}
	return sum, nil
}

// parseExact is parseNumber for a range of one value.
func parseExact(text string) (occupancy.Range, error) {
	n, err := parseNumber(text)
	return occupancy.Exactly(n), err
}
