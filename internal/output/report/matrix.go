package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/names"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A Matrix is kernels by devices, as every format of a comparison shows them.
type Matrix struct {
	Devices []devices.Device
	// Rows with a failure come first.
	Rows []Row
}

// A Row is a rule, or a kernel without one, on every device.
type Row struct {
	// Name is whole. In a folded matrix it may stand for several instances.
	Name string
	// Instances is empty unless the row stands for several.
	Instances []string
	Cells     []Summary
	// Common is the block that suits every device, with its mark, or "none". WhyNoCommon explains the latter.
	Common, WhyNoCommon string
	// Assumed is true for a kernel without a rule.
	Assumed bool
	// Source is the first of the comparison's rows that this one stands for.
	Source *tuner.Row

	// launches are what the charts draw for each device. One has no device if there is nothing to draw.
	launches []chartedLaunch
}

// Fails reports whether any cell fails.
func (r *Row) Fails() bool { return slices.ContainsFunc(r.Cells, Summary.Fails) }

// NewMatrix lays out a comparison, with a row for each of its rows. rules are the config's, and own has
// the verdicts on the program's own launches for the same devices. Either may be nil.
func NewMatrix(c *tuner.Comparison, rules []*config.Rule, own []check.Device) *Matrix {
	ruleNamed := map[string]*config.Rule{}
	for _, r := range rules {
		ruleNamed[r.Name] = r
	}
	kernels := make([]names.Kernel, len(c.Rows))
	for i := range c.Rows {
		kernels[i] = kernelOfRow(&c.Rows[i])
	}
	launches := make([]ownLaunches, len(c.Devices))
	for i := range own {
		launches[i] = ownLaunchesOf(&own[i])
	}

	var failingRows, passingRows []Row
	for i, name := range names.Whole(kernels) {
		row := newRow(&c.Rows[i], ruleNamed[c.Rows[i].Name])
		row.Name = cmp.Or(name, names.Unnamed)
		row.addOwnLaunches(launches)
		row.setCommon(c.Devices)
		if row.Fails() {
			failingRows = append(failingRows, row)
		} else {
			passingRows = append(passingRows, row)
		}
	}
	return &Matrix{Devices: c.Devices, Rows: slices.Concat(failingRows, passingRows)}
}

// anyPick returns the first of a row's picks, or nil.
func anyPick(r *tuner.Row) *tuner.Pick {
	for _, cell := range r.Cells {
		if cell.Pick != nil {
			return cell.Pick
		}
	}
	return nil
}

func kernelOfRow(r *tuner.Row) names.Kernel {
	if p := anyPick(r); p != nil && p.Basis == tuner.Assumed {
		return names.Kernel{Name: r.Name, Symbol: p.Kernels[0].Symbol}
	}
	return names.Kernel{Name: r.Name}
}

// newRow takes the config's rule of the row's name, which may be nil.
func newRow(r *tuner.Row, rule *config.Rule) Row {
	row := Row{Source: r}
	if p := anyPick(r); p != nil && p.Basis == tuner.Assumed {
		row.Assumed = true
		rule = nil
	}
	for _, cell := range r.Cells {
		summary := Summarise(cell)
		var launch chartedLaunch
		switch f := cell.Failure; {
		case cell.Pick != nil:
			launch = chartPick(cell.Pick, rule)
		case f != nil && f.Name != "" && f.Name != r.Name:
			// The kernel and its limit are those of another rule, with which this one shares its block.
			summary = Summary{Verdict: verdictFails, Block: "fails with " + f.Name}
		case f != nil && f.Kernel != nil:
			launch = chartLaunch(f.Device, f.Kernel, f.Launch).under(rule)
		}
		row.Cells = append(row.Cells, summary)
		row.launches = append(row.launches, launch)
	}
	return row
}

// setCommon finds the block for all the devices, or the reason that there is none.
func (r *Row) setCommon(targets []devices.Device) {
	const mostNamed = 2
	common := Summary{Block: r.Source.Common.String()}
	var withoutCode, failsOn, mayFailOn []string
	keepsOwnBlock := true
	for i, cell := range r.Cells {
		common.Mark = max(common.Mark, cell.Mark)          // "unproven" is the worse, and sorts last.
		common.Variant = max(common.Variant, cell.Variant) // With a common block, all picks have the same.
		switch {
		case cell.Block == noCode:
			withoutCode = append(withoutCode, targets[i].Name)
		case cell.Mark == inCodeMayFail || strings.HasPrefix(cell.Block, mayFail):
			mayFailOn = append(mayFailOn, targets[i].Name)
		case cell.Fails():
			failsOn = append(failsOn, targets[i].Name)
		}
		keepsOwnBlock = keepsOwnBlock && cell.Mark == inCode && cell.Block == r.Cells[0].Block
	}

	r.Common = "none"
	pick := anyPick(r.Source)
	switch {
	case !r.Source.Common.IsZero():
		r.Common = common.MarkedBlock()
	case keepsOwnBlock:
		r.Common = r.Cells[0].MarkedBlock()
	case len(withoutCode) > 0:
		r.WhyNoCommon = "no code for " + words.Some(withoutCode, mostNamed)
	case len(failsOn) > 0:
		r.WhyNoCommon = "fails on " + words.Some(failsOn, mostNamed)
	case len(mayFailOn) > 0:
		r.WhyNoCommon = "may fail on " + words.Some(mayFailOn, mostNamed)
	case pick == nil:
		r.WhyNoCommon = "never launched"
	case pick.Block.IsZero():
		r.WhyNoCommon = pick.Reason
	case common.Variant != "":
		r.WhyNoCommon = "the GPUs get different variants or blocks"
	default:
		r.WhyNoCommon = "no block suits every GPU"
	}
}

// CommonText returns Common with its reason, as in "none: no code for Tesla T4".
func (r *Row) CommonText() string {
	if r.WhyNoCommon == "" {
		return r.Common
	}
	return r.Common + ": " + r.WhyNoCommon
}

// Folded returns the matrix with one row for a template's instances whose cells read the same.
func (m *Matrix) Folded() *Matrix {
	return m.foldedBy(func(r *Row) string { return words.And(append(words.Strings(r.Cells), r.CommonText())) })
}

// foldedBy is Folded for the rows that have the same content.
func (m *Matrix) foldedBy(content func(*Row) string) *Matrix {
	folded := &Matrix{Devices: m.Devices}
	for _, group := range names.Fold(m.names(), func(i int) string { return content(&m.Rows[i]) }) {
		row := m.Rows[group.Rows[0]]
		row.Name = group.Label
		if len(group.Instances) > 1 {
			row.Instances = group.Instances
		}
		folded.Rows = append(folded.Rows, row)
	}
	return folded
}

func (m *Matrix) names() []string {
	whole := make([]string, len(m.Rows))
	for i := range m.Rows {
		whole[i] = m.Rows[i].Name
	}
	return whole
}

// launchMatrix returns the matrix of one launch that is given by its numbers.
func launchMatrix(targets []devices.Device, k *occupancy.Kernel, l occupancy.Launch) *Matrix {
	row := Row{Name: k.Name, Source: &tuner.Row{Common: l.Block}}
	for i := range targets {
		d := &targets[i]
		limit := occupancy.MaxThreads(&d.Arch, k)
		summary := Summary{Verdict: verdictOK, Block: l.Block.String()}
		if r := occupancy.Evaluate(d, k, &l); r.Verdict == occupancy.OK {
			summary.setLimit(d, []*occupancy.Kernel{k}, limit)
			summary.setOccupancy(d, []*occupancy.Kernel{k}, l)
		} else {
			if r.Limiter == occupancy.SharedMemory && r.BlocksPerSM == 0 {
				limit = occupancy.Range{}
			}
			failure := tuner.Failure{Device: d, Name: k.Name, Kernel: k, Launch: l, ThreadLimit: limit}
			summary = summariseFailure(&failure)
			row.Source.Common = occupancy.Dim3{}
		}
		row.Cells = append(row.Cells, summary)
		row.launches = append(row.launches, chartLaunch(d, k, l))
	}
	row.setCommon(targets)
	return &Matrix{Devices: targets, Rows: []Row{row}}
}
