package check

import (
	"cmp"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/analysis/plan"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// FewRegisters is how many more registers per thread a launch must bear, or it is listed among a device's Margins.
// Registers are allocated in steps of 8, so this is one step.
const FewRegisters = 8

// A Margin is a passing launch that at most FewRegisters more registers per thread would break.
type Margin struct {
	Device *devices.Device
	// Kernel is the instance with the most registers, and Instances counts those of its template that are at risk.
	Kernel    *occupancy.Kernel
	Instances int
	Block     occupancy.Dim3
	// MaxRegisters is the most registers per thread at which the block launches.
	MaxRegisters int
}

// BreaksWith returns the fewest further registers per thread that make the launch fail.
func (m *Margin) BreaksWith() int { return m.MaxRegisters - m.Kernel.Registers.Max + 1 }

// margins returns the launches that the device's own toolkit might break, the nearest to breaking first.
func (d *Device) margins() []*Margin {
	type key struct {
		template string
		block    occupancy.Dim3
	}
	var all []*Margin
	byKey := map[key]*Margin{}
	counted := map[key]bool{} // Here the key's template is the symbol of an instance.
	for _, l := range slices.Concat(d.Launches, d.Found) {
		blockPasses := l.Verdict == occupancy.OK || l.Gap != NoGap && BlockIsKnown(l.Site)
		if !blockPasses {
			continue
		}
		block := l.Given.Block
		for _, k := range l.kernels {
			m := &Margin{Device: &d.Device, Kernel: k, Block: block}
			m.MaxRegisters = occupancy.MaxRegisters(&d.Device.Arch, int(min(block.Size(), devices.MaxThreadsPerBlock)))
			instance := key{template: k.Symbol, block: block}
			if !m.isNarrow() || counted[instance] {
				continue
			}
			counted[instance] = true
			template := key{template: TemplateOf(k), block: block}
			if byKey[template] == nil {
				byKey[template] = m
				all = append(all, m)
			}
			folded := byKey[template]
			folded.Instances++
			if k.Registers.Max > folded.Kernel.Registers.Max {
				folded.Kernel = k
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *Margin) int { return cmp.Compare(a.BreaksWith(), b.BreaksWith()) })
	return all
}

func (m *Margin) isNarrow() bool {
	k := m.Kernel
	// Under launch bounds, every toolkit keeps to the registers with which the block launches.
	isBounded := k.LaunchBounds > 0 && !k.BorrowedBounds || !k.RequiredBlock.IsZero()
	takesAnyCount := m.MaxRegisters >= m.Device.MaxRegsPerThread
	if isBounded || takesAnyCount || !k.Registers.Exact() {
		return false
	}
	return m.BreaksWith() >= 1 && m.BreaksWith() <= FewRegisters
}

// TemplateOf returns the name that all instances of a kernel's template share, or else the kernel's own.
func TemplateOf(k *occupancy.Kernel) string { return symbol.WithoutTemplates(k.Name, "<...>") }

// A Limit is a kernel whose launches are not all known, and to which the device allows fewer than 1,024 threads.
type Limit struct {
	Device *devices.Device
	// Kernel is the instance that allows the fewest threads, and Instances counts the limited ones of its template.
	Kernel     *occupancy.Kernel
	Instances  int
	MaxThreads int
	// Site is one of Kernel's open sites. It is nil if no site names the kernel.
	Site *Launch
}

// limitsOfOpenSites returns the limited kernels among those whose block or shared memory is open at some site.
func (d *Device) limitsOfOpenSites() []*Limit {
	judged := d.judgedSymbols()
	var limits []*Limit
	for _, l := range d.Found {
		isOpen := l.Gap == OpenSize && (!BlockIsKnown(l.Site) || l.Site.DynamicSmem == code.AtRunTime)
		if isOpen && l.MaxThreads.Max < devices.MaxThreadsPerBlock && !judged[l.Site.Symbol] {
			limits = append(limits, &Limit{Device: &d.Device, Kernel: l.Kernel, MaxThreads: l.MaxThreads.Max, Site: l})
		}
	}
	return foldLimits(limits)
}

// limitsWithoutSites returns the kernels that their registers limit, of those that have no launch to judge.
// Another program may launch them, or this one through a pointer, a graph or the driver API.
func (d *Device) limitsWithoutSites(p *plan.Plan) []*Limit {
	judged := d.judgedSymbols()
	for _, l := range d.Found {
		judged[l.Site.Symbol] = true
	}
	var limits []*Limit
	for _, k := range d.Kernels {
		allowed := occupancy.MaxThreads(&d.Device.Arch, k).Max
		// An author who wrote launch bounds knows that limit, so only a lower one is news.
		expected := devices.MaxThreadsPerBlock
		if k.LaunchBounds > 0 {
			expected = min(expected, k.LaunchBounds)
		}
		if allowed < expected && k.RequiredBlock.IsZero() && !judged[k.Symbol] && !p.NotOn(k.Symbol, &d.Device) {
			limits = append(limits, &Limit{Device: &d.Device, Kernel: k, MaxThreads: allowed})
		}
	}
	return foldLimits(limits)
}

// judgedSymbols returns the kernels whose launch a rule or a list gives.
func (d *Device) judgedSymbols() map[string]bool {
	judged := map[string]bool{}
	for _, l := range d.Launches {
		for _, k := range l.kernels {
			judged[k.Symbol] = true
		}
	}
	return judged
}

// compareLimits puts the limits that registers set before those of launch bounds, which the author knows.
func compareLimits(a, b *Limit) int {
	rank := func(l *Limit) int {
		if l.MaxThreads == l.Kernel.LaunchBounds {
			return devices.MaxThreadsPerBlock + l.MaxThreads
		}
		return l.MaxThreads
	}
	return cmp.Compare(rank(a), rank(b))
}

// foldLimits keeps the tightest limit of each template, and sorts them. It leaves out Thrust's and CUB's kernels,
// which choose blocks that suit them.
func foldLimits(limits []*Limit) []*Limit {
	slices.SortStableFunc(limits, compareLimits)
	var folded []*Limit
	byTemplate := map[string]*Limit{}
	counted := map[string]bool{}
	for _, limit := range limits {
		k := limit.Kernel
		if counted[k.Symbol] || symbol.IsLibrary(k.Name) {
			continue
		}
		counted[k.Symbol] = true
		template := TemplateOf(k)
		if byTemplate[template] == nil {
			byTemplate[template] = limit
			folded = append(folded, limit)
		}
		byTemplate[template].Instances++
	}
	return folded
}

// LocalMemory returns the most bytes per thread, among the launch's kernels, of spill stores and of stack. Either is
// occupancy.NotShown if the input does not show it.
func (l *Launch) LocalMemory() (spillStores, stack int) {
	spillStores = occupancy.NotShown
	stack = occupancy.NotShown
	for _, k := range l.kernels {
		spillStores = max(spillStores, k.SpillStores)
		stack = max(stack, k.Stack)
	}
	return spillStores, stack
}
