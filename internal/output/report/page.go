package report

import (
	"bytes"
	"embed"
	"html/template"
	"slices"
	"sync"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// colours is how many series the style sheet has.
const colours = 8

//go:embed *.html *.css *.js
var files embed.FS

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"short":  symbol.Short,
		"count":  words.Count[int],
		"series": func(i int) int { return i % colours },
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(files, "*"))
})

func execute(name string, data any) ([]byte, error) {
	var b bytes.Buffer
	err := templates().ExecuteTemplate(&b, name, data)
	return b.Bytes(), err
}

// A comparePage is the data of compare.html.
type comparePage struct {
	Title    string
	Devices  []devices.Device
	Failures []pageFailure
	Rows     []pageRow
	Axes     []*axis
	Notes    words.Set
}

type pageFailure struct {
	Headline string
	occupancy.Diagnosis
}

// A pageRow is one kernel or rule, with a cell for each device.
type pageRow struct {
	Name string
	// Common is the block that suits every device.
	Common string
	Fails  bool
	// Assumed is true for a kernel without a rule.
	Assumed bool
	// Open is true if its charts are shown when the page loads.
	Open   bool
	Cells  []Summary
	Charts []template.HTML

	// launches are what the charts draw.
	launches []chartedLaunch
}

// Comparison returns a page with the failures, the matrix, and charts for each kernel.
func Comparison(c *tuner.Comparison) ([]byte, error) { return comparison(c, occupancy.Carveout{}) }

func comparison(c *tuner.Comparison, carveout occupancy.Carveout) ([]byte, error) {
	page := comparePage{
		Title:   "Launch configurations",
		Devices: c.Devices,
		Notes:   slices.Concat(c.Warnings, c.Advisories),
	}
	for _, f := range c.Failures {
		page.Failures = append(page.Failures, pageFailure{Headline: f.Headline(), Diagnosis: f.Diagnosis})
	}
	for _, r := range c.Rows {
		row := pageRow{Name: r.Name, Common: CommonBlock(r), Fails: r.Fails()}
		for i, cell := range r.Cells {
			row.Cells = append(row.Cells, Summarise(cell))
			if pick := cell.Pick; pick != nil {
				page.Notes.Add(pick.Assumptions...)
				page.Notes.Add(pick.Caveats...)
				row.Assumed = pick.Basis == tuner.Assumed
				row.launches = append(row.launches, worstLaunch(i, pick, carveout))
			} else if f := cell.Failure; f != nil && f.Kernel != nil {
				row.launches = append(row.launches, newChartedLaunch(i, f.Device, f.Kernel, f.Launch))
			}
		}
		page.Rows = append(page.Rows, row)
	}
	page.drawCharts()
	return execute("compare.html", &page)
}

// worstLaunch returns the launch of the pick's kernel with the lowest occupancy. Where no block is
// picked, it has the largest one that launches.
func worstLaunch(series int, p *tuner.Pick, carveout occupancy.Carveout) chartedLaunch {
	launch := occupancy.Launch{Block: p.Block, DynamicSmem: p.DynamicSmem, SmemOptIn: p.SmemOptIn, Carveout: carveout}
	if p.Block.IsZero() {
		launch.Block = occupancy.Dim3{int64(p.MaxThreads), 1, 1}
	}
	worst := newChartedLaunch(series, p.Device, p.Kernels[0], launch)
	for _, k := range p.Kernels[1:] {
		if l := newChartedLaunch(series, p.Device, k, launch); l.occupancy() < worst.occupancy() {
			worst = l
		}
	}
	return worst
}

// Occupancy returns the same page for one launch that is given by its numbers.
func Occupancy(targets []devices.Device, k *occupancy.Kernel, l occupancy.Launch) ([]byte, error) {
	result := &tuner.Result{Devices: targets}
	row := tuner.Row{Name: k.Name, Common: l.Block}
	for i := range targets {
		cell := evaluateCell(&targets[i], k, l)
		row.Cells = append(row.Cells, cell)
		if cell.Failure != nil {
			result.Failures = append(result.Failures, *cell.Failure)
			row.Common = occupancy.Dim3{}
		}
	}
	return comparison(&tuner.Comparison{Result: result, Rows: []tuner.Row{row}}, l.Carveout)
}

// evaluateCell presents a launch as a pick if it is sure to succeed, and otherwise as a failure.
func evaluateCell(d *devices.Device, k *occupancy.Kernel, l occupancy.Launch) tuner.Cell {
	r := occupancy.Evaluate(d, k, &l)
	if r.Verdict != occupancy.OK {
		return tuner.Cell{Failure: &tuner.Failure{
			Device:    d,
			Name:      k.Name,
			Kernel:    k,
			Launch:    l,
			Diagnosis: occupancy.Explain(d, k, &l),
		}}
	}
	return tuner.Cell{Pick: &tuner.Pick{
		Device:      d,
		Kernels:     []*occupancy.Kernel{k},
		Block:       l.Block,
		DynamicSmem: l.DynamicSmem,
		SmemOptIn:   l.SmemOptIn,
		MaxThreads:  occupancy.MaxThreads(&d.Arch, k).Min,
		Occupancy:   r.Occupancy,
		Limiter:     r.Limiter,
	}}
}

// drawCharts fills in the page's axes, and each row's chart for each of them.
func (p *comparePage) drawCharts() {
	const openRows = 8
	smemLimit := 0
	for _, row := range p.Rows {
		for _, l := range row.launches {
			smemLimit = max(smemLimit, l.device.SmemPerBlock)
			if l.launch.SmemOptIn {
				smemLimit = max(smemLimit, l.device.SmemPerBlockOptIn)
			}
		}
	}
	p.Axes = []*axis{threadsAxis(), registersAxis(), smemAxis(smemLimit)}
	parallel.Each(len(p.Rows), func(i int) {
		row := &p.Rows[i]
		row.Open = i < openRows
		for _, a := range p.Axes {
			row.Charts = append(row.Charts, a.chart(row.launches))
		}
	})
}
