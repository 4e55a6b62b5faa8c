package cost

import "github.com/launchfit/launchfit/internal/behavior"

// What the model does not know of a kernel, it tries in several ways. A scenario is one of each: a length of its
// threads, a layout of its accesses, and a size of its problem.

// A length is one guess at how much of the work that the code leaves open a thread really does.
type length struct {
	// skippable and looped scale those parts of a count.
	skippable, looped float64
	// elementsPerSM is the fewest elements that a grid-stride loop is taken to go over when grid is "cover". The
	// rule's problem may then count the grid's threads, and not the loop's elements.
	elementsPerSM float64
	chance        float64
}

// The lengths of a kernel's threads.
const (
	usualLength = iota
	shortLength
	longLength
	lengthCount
)

// These are the most ways to walk memory, and sizes of a problem, that are weighed for one kernel.
const (
	maxLayouts = 2
	maxSizes   = 2
)

func (c *Constants) lengths() [lengthCount]length {
	all := 1 + c.ShortOdds + c.LongOdds
	return [lengthCount]length{
		usualLength: {skippable: 1, looped: 1, elementsPerSM: largeThreadsPerSM, chance: 1 / all},
		shortLength: {skippable: c.ShortBranch, looped: c.ShortLoop, chance: c.ShortOdds / all},
		longLength:  {skippable: 1, looped: c.LongLoop, elementsPerSM: 8 * largeThreadsPerSM, chance: c.LongOdds / all},
	}
}

// An amount is a count for each length of thread.
type amount [lengthCount]float64

// amountOf returns a count of the profile at each length.
func (m *Model) amountOf(count float64, doubt behavior.Doubt) (a amount) {
	for i, l := range &m.lengths {
		a[i] = count * (1 + (l.skippable-1)*doubt.Skippable + (l.looped-1)*doubt.Looped)
	}
	return a
}

func (a *amount) add(other *amount, factor float64) {
	for i := range a {
		a[i] += other[i] * factor
	}
}

// A layout is one way in which the kernel may walk memory. PTX shows which it has, and a log does not.
type layout struct {
	accesses []behavior.Access
	// counts holds the Count of each of them.
	counts []amount
	chance float64
}

func (m *Model) addLayout(accesses []behavior.Access, chance float64) {
	counts := make([]amount, len(accesses))
	for i := range accesses {
		counts[i] = m.amountOf(accesses[i].Count, accesses[i].Doubt)
	}
	m.layouts = append(m.layouts, layout{accesses: accesses, counts: counts, chance: chance})
}

// A problemSize is one guess at the size of a problem.
type problemSize struct {
	// threads is 0 if the size is known.
	threads float64
	chance  float64
}

// listScenarios sets the model's sizes and chances.
func (m *Model) listScenarios() {
	m.sizes = []problemSize{{chance: 1}}
	if m.problem[0] == 0 {
		odds := m.constants.SmallOdds
		m.sizes = []problemSize{
			{threads: largeThreadsPerSM * m.sms, chance: 1 / (1 + odds)},
			{threads: smallThreadsPerSM * m.sms, chance: odds / (1 + odds)},
		}
	}
	for _, size := range m.sizes {
		for _, layout := range m.layouts {
			for _, length := range m.lengths {
				m.chances = append(m.chances, size.chance*layout.chance*length.chance)
			}
		}
	}
}
