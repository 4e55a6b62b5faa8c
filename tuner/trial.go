package tuner

import (
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Trial is a rule that is ready to be timed on one device.
type Trial struct {
	// Subject says what is timed. It has no timings yet.
	Subject  Measurement
	Workload Workload
	Grid     GridKind
	Kernel   *occupancy.Kernel
	// Code is the cubin or PTX that holds the kernel. It is nil unless the program was read with KeepCode.
	Code []byte

	// Launches are those worth timing, in the model's order. The first is the model's pick.
	Launches []occupancy.Launch
	// Variants holds the build of the kernel that each of Launches runs. If it is nil, they all run Code.
	Variants []Variant
	// VariantCode holds the cubin or PTX of each variant, by its [Variant.Code].
	VariantCode map[string][]byte
	// Reference is the launch of Code whose output every candidate must match.
	Reference occupancy.Launch
	// MaxOccupancy is the block that cudaOccupancyMaxPotentialBlockSize leads to, 32 wide in 2-D and
	// 3-D, and Flat that of 256 threads. Each is among Launches, or zero if the rule does not allow it.
	MaxOccupancy, Flat occupancy.Dim3
}

// Candidate returns the identity of Launches[i].
func (t *Trial) Candidate(i int) Candidate {
	c := Candidate{Block: t.Launches[i].Block}
	if t.Variants != nil {
		c.Variant = t.Variants[i]
	}
	return c
}

// Trials returns a trial for each rule that has a bench table, but for those with a source or max_registers. Their
// variants are too many to prepare, so the command launchfit bench searches them.
func Trials(p *input.Program, d devices.Device, c *Config) ([]Trial, error) {
	matched, err := plan.New(c.file(), p)
	if err != nil {
		return nil, err
	}
	loaded := matched.Program.On(d)
	var trials []Trial
	for _, group := range matched.Groups {
		group = slices.DeleteFunc(slices.Clone(group), func(b plan.Binding) bool { return !b.AppliesOn(&d) })
		hasBenchTable := slices.ContainsFunc(group, func(b plan.Binding) bool { return b.Workload != nil })
		if !hasBenchTable || group[0].HasVariants() {
			continue
		}
		ofGroup, err := trialsOf(group, matched.Program, loaded)
		if err != nil {
			return nil, err
		}
		trials = append(trials, ofGroup...)
	}
	return trials, nil
}

func trialsOf(group plan.Group, p *input.Program, loaded *input.Loaded) ([]Trial, error) {
	placements := make([]placement, len(group))
	sharing := make([]*placement, len(group))
	for i := range group {
		placements[i] = placement{Placement: group[i].On(loaded), index: i}
		sharing[i] = &placements[i]
		if !placements[i].Loads() {
			return nil, &FailureError{Failure: noCode(&placements[i])}
		}
	}
	s, err := newSearch(group, placements)
	if err != nil {
		return nil, err
	}
	var trials []Trial
	for _, at := range sharing {
		if at.Workload == nil {
			continue
		}
		t := Trial{
			Subject: at.subject(), Workload: workloadOf(at.Workload), Grid: GridKind(at.Grid), Kernel: at.Kernels[0],
		}
		if len(t.Workload.Command) == 0 {
			if err := t.prepareKernel(p, at); err != nil {
				return nil, at.Errorf("bench", "%w", err)
			}
		}
		if err := t.listLaunches(s, at, sharing); err != nil {
			return nil, err
		}
		trials = append(trials, t)
	}
	return trials, nil
}

// listLaunches sets the launches to time, and the two blocks that the winner is compared with.
func (t *Trial) listLaunches(s *search, at *placement, sharing []*placement) error {
	ranking, err := s.rankProven(sharing)
	if err != nil {
		return err
	}
	if len(ranking) == 0 {
		failure, err := s.explainFailure(sharing)
		if err != nil {
			return err
		}
		return &FailureError{Failure: failure}
	}

	maxOccupancy := at.maxOccupancyBlock()
	flat := usualBlock(256, at.Rank)
	blocks := slices.Collect(s.axes.worthTiming())
	for _, block := range append([]occupancy.Dim3{t.Workload.Reference, maxOccupancy, flat}, at.CodeBlocks...) {
		if s.axes.has(block) {
			blocks = append(blocks, block)
		}
	}
	candidates, err := s.list(slices.Values(blocks))
	if err != nil {
		return err
	}
	worthTiming := s.score(candidates, sharing, byModel)

	// Where no usual block launches or divides the problem, the ranking holds every odd one that does.
	const mostOfRanking = 512
	slices.SortStableFunc(ranking, compareScores)
	worthTiming = append(worthTiming, ranking[:min(len(ranking), mostOfRanking)]...)
	slices.SortStableFunc(worthTiming, compareScores)
	listed := map[Candidate]bool{}
	for _, r := range slices.Concat(ranking[:1], worthTiming) {
		if !listed[r.candidate()] {
			listed[r.candidate()] = true
			launch, _ := at.Launch(r.shapeAt(at))
			t.Launches = append(t.Launches, launch)
		}
	}
	if listed[Candidate{Block: maxOccupancy}] {
		t.MaxOccupancy = maxOccupancy
	}
	if listed[Candidate{Block: flat}] {
		t.Flat = flat
	}
	return nil
}

// usualBlock lays out threads as people do: in one row, or in rows of one warp.
func usualBlock(threads int64, rank int) occupancy.Dim3 {
	if rank < 2 {
		return occupancy.Dim3{threads, 1, 1}
	}
	return occupancy.Dim3{devices.WarpSize, threads / devices.WarpSize, 1}
}

// maxOccupancyBlock returns the largest block of those with the highest occupancy.
func (at *placement) maxOccupancyBlock() (best occupancy.Dim3) {
	highest := 0.0
	for warps := int64(at.MaxThreads() / devices.WarpSize); warps > 0; warps-- {
		shape, objection, err := at.ShapeOf(usualBlock(warps*devices.WarpSize, at.Rank), new(config.Variables))
		if err != nil || objection.Exists() {
			continue
		}
		if _, r := at.Launch(&shape); r.Occupancy > highest {
			best = shape.Block
			highest = r.Occupancy
		}
	}
	return best
}
