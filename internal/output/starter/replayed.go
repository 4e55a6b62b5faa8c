package starter

import (
	"fmt"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/behavior"
	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
)

// A Replayed is the launch of a snapshot, with the rule that stands for it. That is the rule which init would write,
// until [Replayed.Adopt] replaces it.
type Replayed struct {
	usage *usage
	rule  *Rule
}

// ForReplay is FromRecording with a rule of its own for the launch of each snapshot, where a rule can single out its
// kernel. That is not so if other kernels have the same symbol. The config is for gpu, the architecture that is
// measured: the code may load there from PTX alone, and some of it may load nowhere else. It is also for the device
// that the program was shown, if all the code loads there.
func ForReplay(p *input.Program, r *recording.Recording, gpu devices.Arch) (*Config, map[*recording.Kernel]*Replayed) {
	bySymbol := map[string][]*recording.Kernel{}
	for _, k := range r.Kernels {
		bySymbol[k.Symbol] = append(bySymbol[k.Symbol], k)
	}
	all := map[*recording.Kernel]*Replayed{}
	families := launchedFamilies(p, r)
	for _, f := range families {
		for _, member := range f.members {
			recorded := bySymbol[member.symbol]
			if len(recorded) == 1 && recorded[0].Snapshot != nil && member.hasOneSource() {
				member.setApart(recorded[0].Snapshot)
				all[recorded[0]] = member.replayed
			}
		}
	}
	targets, names := []devices.Device{devices.Generic(gpu)}, []string{gpu.CC.String()}
	// A device of the user's own file is not found, and has no name that a config can give.
	shown, err := devices.Lookup(r.As)
	if err == nil && shown.String() == r.As && shown.CC != gpu.CC && p.On(shown).Missing == 0 {
		targets = append(targets, shown)
		names = append(names, shown.ID)
	}
	return forFamilies(p, families, targets, names), all
}

// Unlisted returns the launch of a snapshot whose rule is in no config. compiled is the kernel in its own code.
func Unlisted(k *recording.Kernel, compiled []*occupancy.Kernel) *Replayed {
	member := &kernel{symbol: k.Symbol, name: compiled[0].Name, compiled: compiled}
	for _, site := range recordedSites(k) {
		member.sites = append(member.sites, &site)
	}
	member.setApart(k.Snapshot)
	name := symbol.WithoutTemplates(symbol.Stable(member.name), "") + "_" + cppname.Hash(k.Symbol+k.Code)
	member.replayed.rule = &Rule{name: cppname.Legal(name), match: k.Symbol}
	return member.replayed
}

// hasOneSource reports whether the kernel's code is the same in all the files that have it.
func (k *kernel) hasOneSource() bool {
	for _, a := range k.compiled {
		for _, b := range k.compiled {
			if a.Source != b.Source && a.Target == b.Target && a.CodeHash != b.CodeHash {
				return false
			}
		}
	}
	return true
}

// setApart makes a usage of a snapshot's launch and of the sites that differ from it only in their grids.
func (k *kernel) setApart(s *recording.Snapshot) {
	own := s.Config.Site(k.symbol)
	u := &usage{kernel: k, setup: k.setupOf(&own), grid: statable(own.Grid)}
	var others []*code.Site
	for _, site := range k.sites {
		if k.setupOf(site) == u.setup && occupancy.Dim3(site.Grid).Rank() <= u.rank() {
			u.sites = append(u.sites, site)
		} else {
			others = append(others, site)
		}
	}
	k.sites = others
	k.replayed = &Replayed{usage: u}
}

// Name returns the name of the rule.
func (r *Replayed) Name() string { return r.rule.name }

// OtherGrids returns the grids, besides the snapshot's, of the launches that the rule stands for.
func (r *Replayed) OtherGrids() []occupancy.Dim3 {
	var grids []occupancy.Dim3
	for _, site := range r.usage.sites {
		if site.Grid != r.usage.grid {
			grids = append(grids, site.Grid)
		}
	}
	return grids
}

// Adopt makes one of the rules that r has returned the config's.
func (r *Replayed) Adopt(rule *Rule) { *r.rule = *rule }

// Abandon gives a kernel that cannot be replayed the rule that init would write. Its snapshot's grid may be a rare
// one, since a launch that changes no memory never replaces an earlier one.
func (r *Replayed) Abandon() {
	if len(r.OtherGrids()) == 0 {
		return
	}
	u := *r.usage
	for _, grid := range r.OtherGrids() {
		u.openGridWhereNot(grid)
	}
	rule := u.rule()
	rule.name, rule.match = r.rule.name, r.rule.match
	r.Adopt(rule)
}

// named gives a new rule the name and the kernel of the one that it may replace.
func (r *Replayed) named(rule *Rule) *Rule {
	rule.name = r.rule.name
	rule.match = r.rule.match
	return r.usage.finish(rule)
}

// Fixed returns the rule that keeps the program's block. obstacle is a clause that says why.
func (r *Replayed) Fixed(obstacle string) *Rule { return r.named(r.usage.fixedRule(obstacle)) }

// Forms returns the rules under which other blocks are worth trying, the likeliest first. One that no proof covers
// lists only the program's block as verified. If there is none, obstacle is a clause that says why.
func (r *Replayed) Forms() (forms []*Rule, obstacle string) {
	u := r.usage
	switch {
	case !u.compiled[0].RequiredBlock.IsZero():
		return nil, "the kernel was compiled for this block"
	case !u.cluster.IsZero():
		return nil, "the launch has clusters, which a rule cannot state"
	case u.problem(u.block, u.rank()) == nil:
		return nil, "a rule cannot state its grid"
	}
	if proven, _ := u.freeRule(); proven != nil {
		return []*Rule{r.named(proven)}, ""
	}
	scaled := r.unproven(false)
	kept := r.unproven(true)
	// Where blockIdx is never multiplied by blockDim, more blocks could only be right by repeating each other's work.
	if u.shows(func(p *behavior.Profile) bool { return p.FixedGrid && p.ShapeBound == "" }) {
		return []*Rule{kept, scaled}, ""
	}
	return []*Rule{scaled, kept}, ""
}

// unproven returns the rule of a form that no proof covers.
func (r *Replayed) unproven(keepsGrid bool) *Rule {
	u := r.usage
	rule := &Rule{codeBlocks: []occupancy.Dim3{u.block}}
	if keepsGrid {
		rule.set("problem", array(u.problem(occupancy.Dim3{1, 1, 1}, u.rank())), "The code's grid, which is kept.")
		rule.set("tile", array(slices.Repeat([]int64{1}, u.rank())), "")
	} else {
		rule.set("problem", array(u.problem(u.block, u.rank())), "The code's grid times its block.")
	}
	u.setLaunchKeys(rule)
	smem := slices.IndexFunc(rule.keys, func(k key) bool { return k.name == "dynamic_smem" })
	if u.dynamicSmem > 0 && !u.ignoresDynamicSmem() {
		growing := fmt.Sprintf(`"max(%d, ceil_div(%[1]d * threads, %d))"`, u.dynamicSmem, u.block.Size())
		rule.keys[smem].value = growing
		rule.keys[smem].remark = "The code's bytes, and in proportion more for a larger block."
	}
	return r.named(rule.WithVerified([]occupancy.Dim3{u.block}))
}

// Renamed returns a copy of the rule, for a config in which its name is taken.
func (r *Rule) Renamed() *Rule {
	renamed := *r
	renamed.name = cppname.Legal(r.name + "_replayed")
	return &renamed
}

func (k key) isVerified() bool { return k.name == "verified" }

// WithVerified returns a copy of the rule that allows only the given blocks. evidence takes the place of its comments.
func (r *Rule) WithVerified(blocks []occupancy.Dim3, evidence ...string) *Rule {
	listed := *r
	listed.keys = slices.DeleteFunc(slices.Clone(r.keys), key.isVerified)
	listed.set("verified", blockArray(blocks), "")
	listed.notes = evidence
	return &listed
}
