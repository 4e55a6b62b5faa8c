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
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

var csvHeader = []string{
	"kernel", "device", "arch", "verdict",
	"block_x", "block_y", "block_z",
	"occupancy", "max_threads", "limiter", "basis", "error",
	"common_x", "common_y", "common_z",
	"resizable", "resizable_reason",
	"occupancy_at_best", "max_threads_at_best", "registers_min", "registers_max", "failing_block",
}

// CSV writes a matrix with a record for each kernel and device. Where resource usage is not final, occupancy and
// max_threads are what is sure.
func CSV(out io.Writer, m *Matrix) error {
	records := [][]string{csvHeader}
	hasVariants := slices.ContainsFunc(m.Rows, func(row Row) bool {
		p := anyPick(row.Source)
		return p != nil && (p.Params != tuner.Params{} || p.MayCapRegisters)
	})
	if hasVariants {
		records[0] = slices.Concat(csvHeader, []string{"params", "max_registers"})
	}
	for _, row := range m.Rows {
		for i, summary := range row.Cells {
			record := csvRecord(row.Source, &m.Devices[i], row.Source.Cells[i], summary)
			if hasVariants {
				record = append(record, csvVariant(row.Source.Cells[i].Pick)...)
			}
			records = append(records, record)
		}
	}
	return csv.NewWriter(out).WriteAll(records)
}

func csvRecord(row *tuner.Row, d *devices.Device, cell tuner.Cell, summary Summary) []string {
	var block occupancy.Dim3
	var worst, best, limiter, basis, cudaError, resizable, resizableReason string
	if p := cell.Pick; p != nil {
		block = p.Block
		basis = string(p.Basis)
		resizable = p.Resizable
		resizableReason = p.ResizableReason
		if !block.IsZero() {
			worst = fmt.Sprintf("%.4g", p.Occupancy)
			best = fmt.Sprintf("%.4g", summary.Best)
			limiter = p.Limiter.String()
		}
	} else if cell.Failure != nil {
		cudaError = cell.Failure.Error
	}
	known := func(n int) string {
		if !summary.HasLimit {
			return ""
		}
		return strconv.Itoa(n)
	}
	return slices.Concat(
		[]string{csvText(row.Name), csvText(d.ID), d.CC.String(), summary.Verdict},
		csvAxes(block),
		[]string{worst, known(summary.Threads.Min), limiter, basis, cudaError},
		csvAxes(row.Common),
		[]string{resizable, csvText(resizableReason)},
		[]string{best, known(summary.Threads.Max), known(summary.Registers.Min), known(summary.Registers.Max)},
		[]string{summary.FailingBlock},
	)
}

// csvVariant returns the fields params and max_registers of a pick, which may be nil.
func csvVariant(p *tuner.Pick) []string {
	if p == nil {
		return []string{"", ""}
	}
	params := config.SpellVariant(p.Params.Values())
	if p.MaxRegisters == 0 {
		return []string{params, ""}
	}
	return []string{params, strconv.Itoa(p.MaxRegisters)}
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
