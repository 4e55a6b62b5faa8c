package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

var csvHeader = []string{
	"kernel", "device", "arch", "verdict",
	"block_x", "block_y", "block_z",
	"occupancy", "max_threads", "limiter", "basis", "error",
	"common_x", "common_y", "common_z",
	"resizable", "resizable_reason",
}

// CSV writes a comparison with a record for each kernel and device.
func CSV(out io.Writer, c *tuner.Comparison) error {
	records := [][]string{csvHeader}
	for _, row := range c.Rows {
		for i, cell := range row.Cells {
			records = append(records, csvRecord(row, &c.Devices[i], cell))
		}
	}
	return csv.NewWriter(out).WriteAll(records)
}

func csvRecord(row tuner.Row, d *devices.Device, cell tuner.Cell) []string {
	var block occupancy.Dim3
	var fraction, basis, cudaError, resizable, resizableReason string
	if p := cell.Pick; p != nil {
		block = p.Block
		basis = string(p.Basis)
		resizable = p.Resizable
		resizableReason = p.ResizableReason
		if !block.IsZero() {
			fraction = fmt.Sprintf("%.4g", p.Occupancy)
		}
	} else if cell.Failure != nil {
		cudaError = cell.Failure.Error
	}
	summary := Summarise(cell)
	return slices.Concat(
		[]string{csvText(row.Name), csvText(d.ID), d.CC.String(), summary.Verdict},
		csvAxes(block),
		[]string{fraction, summary.MaxThreads, summary.Limiter, basis, cudaError},
		csvAxes(row.Common),
		[]string{resizable, csvText(resizableReason)},
	)
}

// csvText puts an apostrophe before text that a spreadsheet would run as a formula.
func csvText(s string) string {
	s = words.Printable(s)
	if strings.IndexAny(strings.TrimLeft(s, " "), "=+-@") == 0 {
		return "'" + s
	}
	return s
}

// csvAxes returns a field for each axis. They are empty for a zero Dim3.
func csvAxes(d occupancy.Dim3) []string {
	fields := make([]string, len(d))
	if !d.IsZero() {
		for axis, n := range d {
			fields[axis] = strconv.FormatInt(n, 10)
		}
	}
	return fields
}
