package report

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"strings"

	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// variantOf returns "TILE=16 UNROLL=4 max_registers=32", or "" for a pick with neither values nor a cap.
func variantOf(p *tuner.Pick) string {
	named := map[string]int64{config.CapName: int64(p.MaxRegisters)}
	maps.Copy(named, p.Params.Values())
	return config.SpellVariant(named)
}

// Remark returns what stands in brackets after the block, or "". Only a rule has a Variant, and it has no Mark.
func (s Summary) Remark() string { return cmp.Or(s.Mark, s.Variant) }

// MarkedBlock returns text such as "256 (unproven)" or "16x16 (TILE=16)".
func (s Summary) MarkedBlock() string {
	if s.Remark() == "" {
		return s.Block
	}
	return s.Block + " (" + s.Remark() + ")"
}

// Occupancy returns "50%", "25-100%", or "" if there is no block that launches.
func (s Summary) Occupancy() string {
	if s.Best == 0 {
		return ""
	}
	return rangeText(occupancy.Range{Min: percent(s.Worst), Max: percent(s.Best)}) + "%"
}

// MaxThreads returns "512", "256-1024", or "" if the limit is not known.
func (s Summary) MaxThreads() string {
	if !s.HasLimit {
		return ""
	}
	return rangeText(s.Threads)
}

// RegistersText returns "56", "16-40", "≤255", or "" if there is no kernel.
func (s Summary) RegistersText() string {
	if !s.HasLimit {
		return ""
	}
	if s.Registers.Min == 0 && s.Registers.Max > 0 {
		return fmt.Sprint("≤", s.Registers.Max)
	}
	return rangeText(s.Registers)
}

// Outcome is MarkedBlock, after the program's own launch if that fails: "32x32 fails; 256 (unproven)".
func (s Summary) Outcome() string {
	switch {
	case s.FailingBlock == "":
		return s.MarkedBlock()
	case s.Verdict != verdictOK:
		return s.FailingBlock + " fails"
	}
	return s.FailingBlock + " fails; " + s.MarkedBlock()
}

var abbreviations = strings.NewReplacer("registers", "regs", "shared memory", "smem")

// CellLegend explains the text of a Summary.
const CellLegend = "Each cell: block, occupancy (its limiting resource), most threads in a block."

// String returns text such as "32x8 50% (regs) ≤512".
func (s Summary) String() string {
	text := s.Outcome()
	if s.Occupancy() != "" {
		text += fmt.Sprintf(" %s (%s)", s.Occupancy(), abbreviations.Replace(s.Limiter))
	}
	if s.HasLimit {
		text += " ≤" + s.MaxThreads()
	}
	return text
}

// percent rounds as the %.0f of the other tables does.
func percent(share float64) int { return int(math.RoundToEven(100 * share)) }

func rangeText(r occupancy.Range) string {
	if r.Exact() {
		return fmt.Sprint(r.Min)
	}
	return fmt.Sprintf("%d-%d", r.Min, r.Max)
}
