package launchlist

import (
	"math"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/occupancy"
)

// A size is a number of bytes, give or take slack, which is what rounding has lost.
type size struct{ bytes, slack int64 }

// These keep a number within an int on any host. Nothing this large launches.
const (
	maxSmem      = 1 << 28
	maxRegisters = 1 << 16
)

// maxScaledSize is the bytes up to which a number with a unit is read. A float64 is exact that far.
const maxScaledSize = 1 << 48

// What a tool means by K: Nsight Compute and Nsight Systems the first, and nvprof the second.
const (
	decimalKilo = 1000
	binaryKilo  = 1024
)

func (s size) asRange() occupancy.Range {
	least := max(s.bytes-s.slack, 0)
	most := s.bytes + s.slack
	return occupancy.Range{Min: int(min(least, maxSmem)), Max: int(min(most, maxSmem))}
}

// bytesPerUnit returns the bytes in a unit that is in lower case, or 0 if it is no unit of size.
func bytesPerUnit(unit string, kilo float64) float64 {
	switch unit {
	case "", "b", "byte", "bytes":
		return 1
	case "kb", "kbyte":
		return kilo
	case "mb", "mbyte":
		return kilo * kilo
	case "kib":
		return 1 << 10
	case "mib":
		return 1 << 20
	}
	return 0
}

// parseSize reads a number in a unit such as "KB" or "Kbyte/block". Empty text is 0 bytes.
func (r *row) parseSize(column, text, unit string, kilo float64) size {
	unit, _, _ = strings.Cut(strings.ToLower(unit), "/")
	scale := bytesPerUnit(unit, kilo)
	switch {
	case scale == 0:
		r.failf(column, "%.30q is not a unit of size", unit)
		return size{}
	case text == "":
		return size{}
	case scale == 1:
		// Bytes have no fraction, so a separator before three digits groups them, even in "1.000".
		return size{bytes: r.parseInteger(column, ungroup(text))}
	}
	// A number in a larger unit is below a thousand, so a comma in it is a decimal one.
	text = strings.Replace(text, ",", ".", 1)
	value, err := strconv.ParseFloat(text, 64)
	inRange := value >= 0 && value*scale < maxScaledSize // This is false for NaN.
	if err != nil || !inRange {
		r.failf(column, "%.30q is not a size", text)
		return size{}
	}
	return size{bytes: int64(math.Round(value * scale)), slack: roundingError(text, scale)}
}

// roundingError returns the bytes in half of a number's last decimal place.
func roundingError(text string, scale float64) int64 {
	// A spreadsheet drops trailing zeros, so the text may show fewer decimals than the tool printed. Tools
	// print at least two of a kilobyte, and three of a megabyte.
	printed := 2
	if scale >= 1e6 {
		printed = 3
	}
	_, decimals, _ := strings.Cut(text, ".")
	return int64(scale / 2 / math.Pow10(max(len(decimals), printed)))
}

// setResourceUsage gives an entry the registers and the shared memory that a profiler recorded.
func (e *Entry) setResourceUsage(registers int64, static, dynamic size) {
	e.Profile.Registers = int(min(registers, maxRegisters))
	e.Profile.StaticSmem = static.asRange()
	e.Launch.DynamicSmem = dynamic.bytes
	e.Profile.Slack = dynamic.slack
}
