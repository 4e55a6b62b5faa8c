package launchlist

import (
	"math"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/occupancy"
)

// A size is a number of bytes, give or take what rounding has lost.
type size struct{ bytes, slack int64 }

// mostBytes keeps a size within an int everywhere. Nothing this large launches.
const mostBytes = 1 << 28

func (s size) bounds() occupancy.Range {
	return occupancy.Range{Min: int(min(max(s.bytes-s.slack, 0), mostBytes)), Max: int(min(s.bytes+s.slack, mostBytes))}
}

// size reads a cell in a unit such as "KB" or "Kbyte/block". kilo is what the tool means by K.
func (r *row) size(column, text, unit string, kilo float64) size {
	unit, _, _ = strings.Cut(strings.ToLower(unit), "/")
	scale, known := map[string]float64{
		"": 1, "b": 1, "byte": 1, "bytes": 1, "kb": kilo, "kbyte": kilo, "kib": 1024,
		"mb": kilo * kilo, "mbyte": kilo * kilo, "mib": 1 << 20,
	}[unit]
	switch {
	case !known:
		r.failf(column, "%.30q is not a unit of size", unit)
		return size{}
	case text == "":
		return size{}
	case scale == 1:
		// Bytes have no fraction, so a separator before three digits groups them.
		if groupedNumber.MatchString(text) {
			text = columnKey(text)
		}
		return size{bytes: r.parseWhole(column, text)}
	}
	// A scaled figure is below a thousand, so a comma in it is a decimal one.
	text = strings.Replace(text, ",", ".", 1)
	value, err := strconv.ParseFloat(text, 64)
	if inRange := value >= 0 && value*scale < 1<<48; err != nil || !inRange {
		r.failf(column, "%.30q is not a size", text)
		return size{}
	}
	// A spreadsheet drops trailing zeros. Tools print two decimals at least, and three of a megabyte.
	_, decimals, _ := strings.Cut(text, ".")
	return size{int64(math.Round(value * scale)), int64(scale / 2 / math.Pow10(max(len(decimals), 2+min(int(scale/1e6), 1))))}
}

func (e *Entry) setFigures(registers int64, static, dynamic size) {
	e.Profile.Registers, e.Profile.StaticSmem = int(min(registers, 1<<16)), static.bounds()
	e.Launch.DynamicSmem, e.Profile.Slack = dynamic.bytes, dynamic.slack
}
