package tuner

import (
	"cmp"
	"math"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
)

// An Estimate is the model's account of one block. See docs/model.md.
type Estimate struct {
	Block occupancy.Dim3 `json:"block"`
	// Total is the estimated time. It is good for ranking one kernel's blocks, and for little else.
	Total float64 `json:"total"`
	// These are the microseconds that each resource would take alone.
	Start   float64 `json:"start"`
	Compute float64 `json:"compute"`
	Cache   float64 `json:"cache"`
	Memory  float64 `json:"memory"`
	Latency float64 `json:"latency"`
	// Refill and Shape multiply the slowest of them.
	Refill float64 `json:"refill"`
	Shape  float64 `json:"shape"`
}

// estimate applies the model to the most demanding of the placement's kernels.
func (at *placement) estimate(shape *config.Shape, launch *occupancy.Launch, r occupancy.Result) cost.Terms {
	if at.model == nil {
		at.prepareModel()
	}
	blocks := r.BlocksPerSM
	if at.likely != nil {
		blocks = max(blocks, occupancy.Evaluate(at.Device(), at.likely, launch).BlocksPerSM)
	}
	return at.model.Estimate(cost.Launch{
		Launch: launch, Tile: &shape.Tile, BlocksPerSM: blocks, Strides: at.Grid != config.Cover,
	})
}

func (at *placement) prepareModel() {
	k := at.mostDemanding()
	at.model = new(cost.Model)
	at.model.Init(cost.Fitted(), at.Device(), k, at.Problem)
	if k.Stage != occupancy.Final {
		// Whether a block launches is judged by the worst resource usage, and its speed by a likely one.
		const likelyRegisters = 32
		at.likely = &occupancy.Kernel{
			Registers:  occupancy.Exactly(max(k.Registers.Min, likelyRegisters)),
			StaticSmem: occupancy.Exactly(k.StaticSmem.Min),
		}
	}
}

// mostDemanding returns the kernel with the most registers. A log may be given beside its binary, so of
// two kernels with the same symbol, one whose PTX was read comes first.
func (at *placement) mostDemanding() *occupancy.Kernel {
	most := at.Kernels[0]
	for _, k := range at.Kernels[1:] {
		onlyOneHasPTX := (k.Behavior == nil) != (most.Behavior == nil)
		isPreferred := k.Registers.Max > most.Registers.Max
		if k.Symbol == most.Symbol && onlyOneHasPTX {
			isPreferred = k.Behavior != nil
		}
		if isPreferred {
			most = k
		}
	}
	return most
}

// modelScore is the logarithm of a launch's estimated time, so that a sum over devices weighs each alike.
func (at *placement) modelScore(shape *config.Shape, launch *occupancy.Launch, r occupancy.Result) float64 {
	terms := at.estimate(shape, launch, r)
	return math.Log(terms.Total())
}

func (at *placement) termsOf(c *allowed) cost.Terms {
	shape := c.shapeAt(at)
	launch, result := at.Launch(shape)
	return at.estimate(shape, &launch, result)
}

func compareScores(a, b ranked) int { return cmp.Compare(a.score, b.score) }

// estimates returns the model's account of the pick and its runners-up.
func (at *placement) estimates(ranking []ranked) []Estimate {
	const shown = 5
	sorted := slices.SortedStableFunc(slices.Values(ranking), compareScores)
	var all []Estimate
	for _, r := range sorted[:min(len(sorted), shown)] {
		t := at.termsOf(r.allowed)
		all = append(all, Estimate{
			Block: r.block(), Total: t.Total(),
			Start: t.Start, Compute: t.Compute, Cache: t.Cache, Memory: t.Memory, Latency: t.Latency,
			Refill: t.Refill, Shape: t.Shape,
		})
	}
	return all
}

// bottleneck names the resource that takes longest.
func bottleneck(t cost.Terms) string {
	times := []float64{t.Start, t.Compute, t.Cache, t.Memory, t.Latency}
	names := []string{"block starts", "compute", "cache", "memory", "latency"}
	longest := 0
	for i, time := range times {
		if time > times[longest] { // Unlike slices.Max, this copes with a NaN.
			longest = i
		}
	}
	return names[longest]
}
