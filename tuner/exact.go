package tuner

import (
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// Apply returns the program with the launch bounds that the rules state for kernels of a log.
// It is an error if a rule matches no kernel.
func (c *Config) Apply(p *input.Program) (*input.Program, error) {
	p, _, err := c.bind(p)
	return p, err
}

// A RuleLaunch is the launch of a rule.
type RuleLaunch struct {
	Rule string
	input.Launch
}

// ExactLaunches returns the launches, on one device, of the rules that fix their block, and of
// those that follow such a rule.
func (c *Config) ExactLaunches(p *input.Program, l *input.Loaded) ([]RuleLaunch, error) {
	_, members, err := c.bind(p)
	if err != nil {
		return nil, err
	}
	var launches []RuleLaunch
	for _, j := range ruleJobs(members) {
		for i := range j {
			m := &j[i]
			block, ok := j.exactBlock(m)
			if !ok {
				continue
			}
			if m.leader != nil && m.leader.exact && m.leader.exactBlock() != block {
				return nil, m.source.Get("same_block_as").Errorf("the blocks differ: %s and %s", block, m.leader.exactBlock())
			}
			sh, refusal, err := m.shapeOf(block, new(variables))
			if err != nil {
				return nil, err
			}
			if refusal.expr != nil {
				return nil, m.source.Get(refusal.key).Errorf("the rule's own block, %s, does not meet %s", block, refusal)
			}
			at := newSite(m, l)
			launch, _ := at.launchOf(&sh)
			launches = append(launches, RuleLaunch{m.name, input.Launch{Kernel: m.match, Launch: launch}})
		}
	}
	return launches, nil
}

// exactBlock returns the block that a member's own rule fixes, or else another rule of the job.
func (j job) exactBlock(m *member) (occupancy.Dim3, bool) {
	for _, fixer := range append(job{*m}, j...) {
		if fixer.exact {
			return fixer.exactBlock(), true
		}
	}
	return occupancy.Dim3{}, false
}
