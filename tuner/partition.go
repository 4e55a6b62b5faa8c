package tuner

import "slices"

// A partition is a union-find structure over 0 to n-1.
type partition []int

func newPartition(n int) partition {
	p := make(partition, n)
	for i := range p {
		p[i] = i
	}
	return p
}

func (p partition) root(i int) int {
	for p[i] != i {
		p[i], i = p[p[i]], p[i]
	}
	return i
}

func (p partition) join(a, b int) {
	a, b = p.root(a), p.root(b)
	p[max(a, b)] = min(a, b)
}

// sets returns the sets in the order of their first elements.
func (p partition) sets() [][]int {
	sets := make([][]int, len(p))
	for i := range p {
		sets[p.root(i)] = append(sets[p.root(i)], i)
	}
	return slices.DeleteFunc(sets, func(set []int) bool { return set == nil })
}
