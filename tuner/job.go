package tuner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A member is a rule with the symbols that it matches. A kernel with no rule gets one that allows
// any 1-D block.
type member struct {
	*rule
	symbols []string
	assumed bool
}

// A job is the members that must share one block.
type job []member

// bind matches the rules, and returns the program with the launch bounds that they state.
func (c *Config) bind(p *input.Program) (*input.Program, []member, error) {
	members := make([]member, len(c.rules))
	bounds := map[string]int{}
	for i, r := range c.rules {
		symbols, err := p.Match(r.match)
		if err != nil {
			return nil, nil, r.source.Get("match").Errorf("%w", err)
		}
		members[i] = member{rule: r, symbols: symbols}
		for _, s := range symbols {
			if earlier := bounds[s]; r.launchBounds != occupancy.NotShown && (earlier == 0 || r.launchBounds > 0 && r.launchBounds < earlier) {
				bounds[s] = r.launchBounds
			}
		}
	}
	spareExactKernels(members)
	members = slices.DeleteFunc(members, func(m member) bool { return m.statesBoundsOnly() && !c.isFollowed(m.rule) })
	return p.WithLaunchBounds(bounds), members, nil
}

// spareExactKernels takes kernels whose block a rule fixes out of the wildcard rules that do not.
func spareExactKernels(members []member) {
	fixed := map[string]bool{}
	for _, m := range members {
		for _, s := range m.symbols {
			fixed[s] = fixed[s] || m.exact
		}
	}
	for i, m := range members {
		if !m.exact && strings.Contains(m.match, "*") {
			if free := slices.DeleteFunc(slices.Clone(m.symbols), func(s string) bool { return fixed[s] }); len(free) > 0 {
				members[i].symbols = free
			}
		}
	}
}

// ruleJobs groups members that same_block_as ties together, directly or through others.
func ruleJobs(members []member) []job {
	index := make(map[*rule]int, len(members))
	for i, m := range members {
		index[m.rule] = i
	}
	sets := newPartition(len(members))
	for i, m := range members {
		if m.leader != nil {
			sets.join(i, index[m.leader])
		}
	}
	var jobs []job
	for _, set := range sets.sets() {
		var j job
		for _, i := range set {
			j = append(j, members[i])
		}
		jobs = append(jobs, j)
	}
	return jobs
}

// assumedJobs returns a job for each kernel that no rule matches. Twins share one.
func assumedJobs(p *input.Program, ruled []member) []job {
	seen := map[string]bool{}
	for _, m := range ruled {
		for _, s := range m.symbols {
			seen[s] = true
		}
	}
	var jobs []job
	bySignature := map[string]int{}
	for _, k := range p.Kernels() {
		if seen[k.Symbol] {
			continue
		}
		seen[k.Symbol] = true
		signature := symbol.Stable(symbol.Signature(k.Symbol))
		index, ok := bySignature[signature]
		if !ok {
			index = len(jobs)
			bySignature[signature] = index
			jobs = append(jobs, job{{rule: &rule{name: k.Name, match: signature, grid: Cover}, assumed: true}})
		}
		jobs[index][0].symbols = append(jobs[index][0].symbols, k.Symbol)
	}
	slices.SortFunc(jobs, func(a, b job) int {
		return cmp.Or(cmp.Compare(a[0].name, b[0].name), cmp.Compare(a[0].match, b[0].match))
	})
	return jobs
}

func (c *Config) isFollowed(r *rule) bool {
	return slices.ContainsFunc(c.rules, func(other *rule) bool { return other.leader == r })
}
