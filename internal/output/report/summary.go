// Package report writes comparisons and timings for people to read: as Markdown, CSV, and
// self-contained HTML pages with SVG charts.
package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A Summary is a cell of a comparison as text. Fields that do not apply are empty.
type Summary struct {
	// Verdict is "ok", "limits" where no block is picked, "fails", or "absent".
	Verdict string
	// Block is the picked block, or a word or a dash in its place.
	Block string
	// Mark qualifies the block that is suggested for a kernel without a rule: "unproven" or "if-divisible".
	Mark       string
	Occupancy  string
	Limiter    string
	MaxThreads string
}

// Summarise returns the text of one cell.
func Summarise(c tuner.Cell) Summary {
	if c.Failure != nil {
		return summariseFailure(c.Failure)
	}
	if c.NotOn {
		return Summary{Verdict: "absent", Block: "not launched"}
	}
	p := c.Pick
	if p == nil {
		return Summary{Verdict: "absent", Block: "no code"}
	}
	if p.Block.IsZero() {
		return Summary{Verdict: "limits", Block: "-", MaxThreads: strconv.Itoa(p.MaxThreads)}
	}
	return Summary{
		Verdict:    "ok",
		Block:      p.Block.String(),
		Mark:       markOf(p),
		Occupancy:  fmt.Sprintf("%.0f%%", 100*p.Occupancy),
		Limiter:    p.Limiter.String(),
		MaxThreads: strconv.Itoa(p.MaxThreads),
	}
}

// markOf returns the doubt about a suggestion. A rule's pick rests on the rule, and has none.
func markOf(p *tuner.Pick) string {
	if p == nil || p.Basis != tuner.Assumed {
		return ""
	}
	switch resize.Verdict(p.Resizable) {
	case resize.Unknown:
		return "unproven"
	case resize.IfDivisible:
		return p.Resizable
	}
	return ""
}

// MarkedBlock returns text such as "256 (unproven)".
func (s Summary) MarkedBlock() string {
	if s.Mark == "" {
		return s.Block
	}
	return s.Block + " (" + s.Mark + ")"
}

func summariseFailure(f *tuner.Failure) Summary {
	s := Summary{Verdict: "fails", Block: "fails"}
	if f.Kernel != nil {
		s.MaxThreads = strconv.Itoa(occupancy.MaxThreads(&f.Device.Arch, f.Kernel).Min)
	} else if f.Name == "" {
		s.Block = "no code" // A failure that names no kernel is that of the whole program.
	}
	return s
}

var abbreviations = strings.NewReplacer("registers", "regs", "shared memory", "smem")

// String returns text such as "32x8 50% (regs) ≤512".
func (s Summary) String() string {
	text := s.MarkedBlock()
	if s.Occupancy != "" {
		text += fmt.Sprintf(" %s (%s)", s.Occupancy, abbreviations.Replace(s.Limiter))
	}
	if s.MaxThreads != "" {
		text += " ≤" + s.MaxThreads
	}
	return text
}

// CommonBlock returns the block that suits every device of a row, with the mark of any of them, or "-".
func CommonBlock(r tuner.Row) string {
	if r.Common.IsZero() {
		return "-"
	}
	common := Summary{Block: r.Common.String()}
	for _, cell := range r.Cells {
		common.Mark = max(common.Mark, markOf(cell.Pick)) // "unproven" is the worse, and sorts last.
	}
	return common.MarkedBlock()
}
