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
	return template.Must(template.New("").Funcs(template.FuncMap{
		"short": symbol.Short, "count": words.Count[int], "series": func(i int) int { return i % colours },
	}).ParseFS(files, "*"))
})

func execute(name string, data any) ([]byte, error) {
	var b bytes.Buffer
	err := templates().ExecuteTemplate(&b, name, data)
	return b.Bytes(), err
}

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

type pageRow struct {
	Name, Common         string
	Fails, Assumed, Open bool
	Cells                []Summary
	Charts               []template.HTML

	subjects []subject
}

// Comparison returns a page with the failures, the matrix, and charts for each kernel.
func Comparison(c *tuner.Comparison) ([]byte, error) { return comparison(c, occupancy.Carveout{}) }

func comparison(c *tuner.Comparison, carveout occupancy.Carveout) ([]byte, error) {
	p := comparePage{Title: "Launch configurations", Devices: c.Devices, Notes: slices.Clone(c.Warnings)}
	for _, f := range c.Failures {
		p.Failures = append(p.Failures, pageFailure{f.Headline(), f.Diagnosis})
	}
	for _, r := range c.Rows {
		row := pageRow{Name: r.Name, Common: CommonBlock(r), Fails: r.Fails()}
		for i, cell := range r.Cells {
			row.Cells = append(row.Cells, Summarise(cell))
			if pick := cell.Pick; pick != nil {
				p.Notes.Add(slices.Concat(pick.Assumptions, pick.Caveats)...)
				row.Assumed = pick.Basis == tuner.Assumed
				row.subjects = append(row.subjects, pickSubject(i, pick, carveout))
			} else if f := cell.Failure; f != nil && f.Kernel != nil {
				row.subjects = append(row.subjects, newSubject(i, f.Device, f.Kernel, f.Launch))
			}
		}
		p.Rows = append(p.Rows, row)
	}
	return p.render()
}

// pickSubject charts the kernel that fares worst at the pick, or at its largest block if it has none.
func pickSubject(series int, p *tuner.Pick, carveout occupancy.Carveout) subject {
	launch := occupancy.Launch{Block: p.Block, DynamicSmem: p.DynamicSmem, SmemOptIn: p.SmemOptIn, Carveout: carveout}
	if p.Block.IsZero() {
		launch.Block = occupancy.Dim3{int64(p.MaxThreads), 1, 1}
	}
	worst := newSubject(series, p.Device, p.Kernels[0], launch)
	for _, k := range p.Kernels[1:] {
		if s := newSubject(series, p.Device, k, launch); s.share() < worst.share() {
			worst = s
		}
	}
	return worst
}

// Occupancy returns the same page for one launch that is given by its numbers.
func Occupancy(targets []devices.Device, k *occupancy.Kernel, l occupancy.Launch) ([]byte, error) {
	c := &tuner.Comparison{Result: &tuner.Result{Devices: targets}, Rows: []tuner.Row{{Name: k.Name, Common: l.Block}}}
	row := &c.Rows[0]
	for i := range targets {
		d := &targets[i]
		r := occupancy.Evaluate(d, k, &l)
		if r.Verdict != occupancy.OK {
			f := tuner.Failure{Device: d, Name: k.Name, Kernel: k, Launch: l, Diagnosis: occupancy.Explain(d, k, &l)}
			c.Failures, row.Cells, row.Common = append(c.Failures, f), append(row.Cells, tuner.Cell{Failure: &f}), occupancy.Dim3{}
			continue
		}
		row.Cells = append(row.Cells, tuner.Cell{Pick: &tuner.Pick{
			Device: d, Kernels: []*occupancy.Kernel{k}, Block: l.Block, DynamicSmem: l.DynamicSmem, SmemOptIn: l.SmemOptIn,
			MaxThreads: occupancy.MaxThreads(&d.Arch, k).Min, Occupancy: r.Occupancy, Limiter: r.Limiter,
		}})
	}
	return comparison(c, l.Carveout)
}

func (p *comparePage) render() ([]byte, error) {
	const openRows = 8
	mostSmem := 0
	for _, row := range p.Rows {
		for _, s := range row.subjects {
			if mostSmem = max(mostSmem, s.device.SmemPerBlock); s.launch.SmemOptIn {
				mostSmem = max(mostSmem, s.device.SmemPerBlockOptIn)
			}
		}
	}
	p.Axes = newAxes(mostSmem)
	parallel.Each(len(p.Rows), func(i int) {
		row := &p.Rows[i]
		row.Open = i < openRows
		for _, a := range p.Axes {
			row.Charts = append(row.Charts, a.chart(row.subjects))
		}
	})
	return execute("compare.html", p)
}
