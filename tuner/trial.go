package tuner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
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

// Trials returns a trial for each rule that has a bench table.
func Trials(p *input.Program, d devices.Device, c *Config) ([]Trial, error) {
	p, members, err := c.bind(p)
	if err != nil {
		return nil, err
	}
	loaded := p.On(d)
	var trials []Trial
	for _, j := range ruleJobs(members) {
		if !slices.ContainsFunc(j, func(m member) bool { return m.workload != nil }) {
			continue
		}
		sites, group := make([]site, len(j)), make([]*site, len(j))
		for i := range j {
			if sites[i], group[i] = newSite(&j[i], loaded), &sites[i]; sites[i].missing != nil || len(sites[i].kernels) == 0 {
				return nil, &FailureError{noCode(&sites[i])}
			}
		}
		s, err := newSearch(j, sites)
		if err != nil {
			return nil, err
		}
		for _, at := range group {
			if at.member.workload == nil {
				continue
			}
			trial, err := s.trial(p, at, group)
			if err != nil {
				return nil, err
			}
			trials = append(trials, trial)
		}
	}
	return trials, nil
}

func (s *search) trial(p *input.Program, at *site, group []*site) (Trial, error) {
	m := at.member
	t := Trial{Subject: at.subject(), Workload: *m.workload, Grid: m.grid, Kernel: at.kernels[0]}
	if len(t.Workload.Command) == 0 {
		if err := t.prepareKernel(p, at); err != nil {
			return t, m.source.Get("bench").Errorf("%w", err)
		}
	}
	ranking, err := s.rank(group)
	if err != nil {
		return t, err
	}
	if len(ranking) == 0 {
		failure, err := s.explainFailure(group)
		if err != nil {
			return t, err
		}
		return t, &FailureError{failure}
	}
	t.MaxOccupancy, t.Flat = at.maxOccupancyBlock(), shaped(256, m.rank)
	more := slices.Concat(slices.Collect(s.axes.worthTiming()), slices.DeleteFunc([]occupancy.Dim3{t.Workload.Reference, t.MaxOccupancy, t.Flat},
		func(block occupancy.Dim3) bool { return !s.axes.has(block) }))
	candidates, err := s.list(slices.Values(more))
	if err != nil {
		return t, err
	}
	others := s.launchable(candidates, group, false)
	slices.SortStableFunc(others, func(a, b ranked) int { return cmp.Compare(a.score, b.score) })
	seen := map[occupancy.Dim3]bool{}
	for _, r := range slices.Concat(ranking[:1], others, ranking[1:min(len(ranking), 512)]) {
		if launch, _ := at.launchOf(s.shapeAt(r.candidate, at)); !seen[launch.Block] {
			seen[launch.Block], t.Launches = true, append(t.Launches, launch)
		}
	}
	for _, baseline := range []*occupancy.Dim3{&t.MaxOccupancy, &t.Flat} {
		if !seen[*baseline] {
			*baseline = occupancy.Dim3{}
		}
	}
	return t, nil
}

// prepareKernel finds the one kernel to launch, and its reference launch.
func (t *Trial) prepareKernel(p *input.Program, at *site) error {
	kernels := at.kernels
	if name := t.Workload.Kernel; name != "" {
		symbols, err := p.Match(name)
		if err != nil {
			return err
		}
		kernels = slices.DeleteFunc(slices.Clone(kernels), func(k *occupancy.Kernel) bool { return !slices.Contains(symbols, k.Symbol) })
	}
	var names words.Set
	for _, k := range kernels {
		names.Add(symbol.Short(k.Name))
	}
	switch {
	case len(kernels) == 0:
		return errors.New("its kernel is not one that the rule matches")
	case slices.ContainsFunc(kernels, func(k *occupancy.Kernel) bool { return k.Symbol != kernels[0].Symbol }):
		return fmt.Errorf(`the rule matches %s; say which to time with kernel = "..."`, words.Some(names, 3))
	case kernels[0].Stage == occupancy.Unlinked:
		return errors.New("the kernel is not linked yet; pass the linked executable or library")
	}
	t.Kernel, t.Code = kernels[0], at.loaded.CodeOf(kernels[0])
	if err := checkArguments(t.Kernel, t.Workload.Args); err != nil {
		return err
	}
	// The reference need not meet the rule's conditions: it may be what the program uses today.
	unconditional := *at.member.rule
	unconditional.require = nil
	sh, _, err := unconditional.shapeOf(t.Workload.Reference, new(variables))
	if err != nil {
		return err
	}
	sh.tile = occupancy.Dim3{max(sh.tile[0], 1), max(sh.tile[1], 1), max(sh.tile[2], 1)}
	t.Reference, _ = at.launchOf(&sh)
	if occupancy.Evaluate(at.device(), t.Kernel, &t.Reference).Verdict == occupancy.Fails {
		return fmt.Errorf("the reference block does not launch: %s", occupancy.Explain(at.device(), t.Kernel, &t.Reference).Reason)
	}
	return nil
}

func checkArguments(k *occupancy.Kernel, args []Argument) error {
	const pointerSize = 8
	switch {
	case k.ParamSizes == nil:
		return errors.New("a log has no code to run; pass the binary")
	case len(args) != len(k.ParamSizes):
		return fmt.Errorf("args has %s, and %s takes %d", words.Count(len(args), "argument"), symbol.Signature(k.Symbol), len(k.ParamSizes))
	}
	pointers := symbol.PointerParams(k.Symbol)
	for i, a := range args {
		size, kind := a.ElementSize(), "a scalar "+a.Type
		if a.IsBuffer() {
			size, kind = pointerSize, "a buffer"
		}
		if size != k.ParamSizes[i] || len(pointers) == len(args) && pointers[i] != a.IsBuffer() {
			return fmt.Errorf("argument %d is %s, which does not suit that parameter of %s (%s); for a struct or a texture, use command",
				i+1, kind, symbol.Signature(k.Symbol), words.Count(k.ParamSizes[i], "byte"))
		}
	}
	return nil
}

// shaped lays out threads as people do: in a row, or in rows of one warp.
func shaped(threads int64, rank int) occupancy.Dim3 {
	if rank < 2 {
		return occupancy.Dim3{threads, 1, 1}
	}
	return occupancy.Dim3{devices.WarpSize, threads / devices.WarpSize, 1}
}

// maxOccupancyBlock returns the largest block of those with the highest occupancy.
func (s *site) maxOccupancyBlock() (best occupancy.Dim3) {
	highest := 0.0
	for threads := int64(s.maxThreads() / devices.WarpSize * devices.WarpSize); threads > 0; threads -= devices.WarpSize {
		sh, refusal, err := s.member.shapeOf(shaped(threads, s.member.rank), new(variables))
		if err != nil || refusal.expr != nil {
			continue
		}
		if _, r := s.launchOf(&sh); r.Occupancy > highest {
			best, highest = sh.block, r.Occupancy
		}
	}
	return best
}
