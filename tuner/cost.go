package tuner

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/launchfit/launchfit/internal/analysis/cost"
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

// estimate applies the model to the site's most demanding kernel.
func (s *site) estimate(sh *shape, launch *occupancy.Launch, r occupancy.Result) cost.Terms {
	blocks := r.BlocksPerSM
	if s.model == nil {
		s.model = new(cost.Model)
		k := s.mostDemanding()
		s.model.Init(cost.Fitted(), s.device(), k, s.member.problem)
		if k.Stage != occupancy.Final {
			// Safety counts on the worst figures, and speed on likely ones.
			const likelyRegisters = 32
			s.likely = &occupancy.Kernel{Registers: occupancy.Exactly(max(k.Registers.Min, likelyRegisters)), StaticSmem: occupancy.Exactly(k.StaticSmem.Min)}
		}
	}
	if s.likely != nil {
		blocks = max(blocks, occupancy.Evaluate(s.device(), s.likely, launch).BlocksPerSM)
	}
	return s.model.Estimate(cost.Launch{Launch: launch, Tile: &sh.tile, BlocksPerSM: blocks, Strides: s.member.grid != Cover})
}

// mostDemanding returns the kernel with the most registers. A log may stand beside its binary, so a
// twin whose PTX was read comes first.
func (s *site) mostDemanding() *occupancy.Kernel {
	most := s.kernels[0]
	for _, k := range s.kernels[1:] {
		if k.Symbol == most.Symbol && (k.Behavior == nil) != (most.Behavior == nil) {
			if k.Behavior != nil {
				most = k
			}
		} else if k.Registers.Max > most.Registers.Max {
			most = k
		}
	}
	return most
}

// score ranks a launch: the logarithm of its estimated time, so that sums over devices weigh each alike.
func score(at *site, sh *shape, launch *occupancy.Launch, r occupancy.Result) float64 {
	terms := at.estimate(sh, launch, r)
	return math.Log(terms.Total())
}

func (s *search) termsOf(c candidate, at *site) cost.Terms {
	sh := s.shapeAt(c, at)
	launch, result := at.launchOf(sh)
	return at.estimate(sh, &launch, result)
}

// explain returns the estimates of the pick and its runners-up.
func (s *search) explain(at *site, ranking []ranked) []Estimate {
	const shown = 5
	sorted := slices.SortedStableFunc(slices.Values(ranking), func(a, b ranked) int { return cmp.Compare(a.score, b.score) })
	var all []Estimate
	for _, r := range sorted[:min(len(sorted), shown)] {
		t := s.termsOf(r.candidate, at)
		all = append(all, Estimate{r.candidate[0].block, t.Total(), t.Start, t.Compute, t.Cache, t.Memory, t.Latency, t.Refill, t.Shape})
	}
	return all
}

// bottleneck words a pick by the resource that takes longest.
func bottleneck(t cost.Terms, candidates int) string {
	times := []float64{t.Start, t.Compute, t.Cache, t.Memory, t.Latency}
	names := []string{"block starts", "compute", "cache", "memory", "latency"}
	longest := 0
	for i, time := range times {
		if time > times[longest] { // Unlike slices.Max, this copes with a NaN.
			longest = i
		}
	}
	return fmt.Sprintf("best of %d; bound by %s", candidates, names[longest])
}
