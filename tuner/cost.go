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
	// Total is the estimated time, as a mean over what the model does not know of the kernel. It is good for
	// ranking one kernel's blocks, and for little else.
	Total float64 `json:"total"`
	// These are the microseconds that each resource would take alone, in the usual case.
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
func (at *placement) estimate(shape *config.Shape, launch *occupancy.Launch, r occupancy.Result) cost.Estimate {
	if at.model == nil {
		at.prepareModel()
	}
	blocks := r.BlocksPerSM
	if at.likely != nil {
		blocks = max(blocks, occupancy.Evaluate(at.Device(), at.likely, launch).BlocksPerSM)
	}
	return at.model.Estimate(cost.Launch{
		Launch:      launch,
		Tile:        &shape.Tile,
		BlocksPerSM: blocks,
		Strides:     at.Grid != config.Cover,
		IsCodeBlock: slices.Contains(at.codeBlocks, launch.Block),
	})
}

func (at *placement) prepareModel() {
	k := at.mostDemanding()
	at.model = cost.New(cost.Fitted(), at.Device(), k, at.modelledProblem(k))
	for _, other := range at.Kernels {
		at.model.ShareBlockWith(other)
	}
	if k.Stage != occupancy.Final {
		// Whether a block launches is judged by the worst resource usage, and its speed by a likely one.
		const likelyRegisters = 32
		at.likely = &occupancy.Kernel{
			Registers:  occupancy.Exactly(max(k.Registers.Min, likelyRegisters)),
			StaticSmem: occupancy.Exactly(k.StaticSmem.Min),
		}
	}
	at.anchorModel()
}

// anchorModel gives the model its estimate for the customary block, if the rule's expressions allow that and it
// launches.
func (at *placement) anchorModel() {
	shape, objection, err := at.ShapeOf(at.model.CustomaryBlock(), new(config.Variables))
	if err != nil || objection.Exists() {
		return
	}
	if launch, result := at.Launch(&shape); result.Verdict == occupancy.OK {
		at.model.Anchor(at.estimate(&shape, &launch, result))
	}
}

// modelledProblem returns the rule's problem, or else the largest that the code launches. It returns only a rank
// if some site does not show its own.
func (at *placement) modelledProblem(k *occupancy.Kernel) cost.Problem {
	problem := cost.Problem{Size: at.Problem, Rank: at.blockRank}
	if at.Rank > 0 || (k.Behavior != nil && k.Behavior.FixedGrid && at.Tile == nil) {
		return problem
	}
	for _, site := range at.sites {
		covered := coveredBy(site, at.Rule)
		if covered.IsZero() {
			return cost.Problem{Rank: at.blockRank}
		}
		if covered.Size() > problem.Size.Size() {
			problem.Size = covered
		}
	}
	return problem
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
	estimate := at.estimate(shape, launch, r)
	return at.model.Score(&estimate)
}

func (at *placement) estimateOf(c *allowed) cost.Estimate {
	shape := c.shapeAt(at)
	launch, result := at.Launch(shape)
	return at.estimate(shape, &launch, result)
}

func compareScores(a, b ranked) int { return cmp.Compare(a.score, b.score) }

// estimates returns the model's account of the pick and its runners-up.
func (at *placement) estimates(ranking []ranked) []Estimate {
	const shown = 5
	sorted := slices.Clone(ranking)
	slices.SortStableFunc(sorted[1:], compareScores)
	var all []Estimate
	for _, r := range sorted[:min(len(sorted), shown)] {
		estimate := at.estimateOf(r.allowed)
		t := estimate.Usual
		all = append(all, Estimate{
			Block: r.block(), Total: math.Exp(at.model.Score(&estimate)),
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
