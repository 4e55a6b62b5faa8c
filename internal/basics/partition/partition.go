// Package partition is a union-find structure.
package partition

import "slices"

// A Partition divides the numbers from 0 to n-1 into sets. It holds the parent of each.
type Partition []int

// New returns a partition in which each number is on its own.
func New(n int) Partition {
	p := make(Partition, n)
	for i := range p {
		p[i] = i
	}
	return p
}

func (p Partition) root(i int) int {
	for p[i] != i {
		p[i] = p[p[i]] // This halves the path for the next search.
		i = p[i]
	}
	return i
}

// Join merges the sets of a and b.
func (p Partition) Join(a, b int) {
	a, b = p.root(a), p.root(b)
	p[max(a, b)] = min(a, b)
}

// Sets returns the sets in the order of their first elements.
func (p Partition) Sets() [][]int {
	sets := make([][]int, len(p))
	for i := range p {
		root := p.root(i)
		sets[root] = append(sets[root], i)
	}
	return slices.DeleteFunc(sets, func(set []int) bool { return set == nil })
}
