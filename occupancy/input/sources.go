package input

import (
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// sources are the PTX kernels that a compiled kernel may come from. They are all for one architecture.
type sources struct {
	kernels []*occupancy.Kernel
	// ownArch is true if that is the architecture that the kernel was compiled from.
	ownArch bool
	// someMissing is true if the program has more kernels with this symbol than there is PTX for, so that the
	// kernel may come from none of them.
	someMissing bool
}

// nearestSources returns the candidates whose architecture is nearest to that which k was compiled from.
func nearestSources(k *occupancy.Kernel, candidates []*occupancy.Kernel) sources {
	var nearest []*occupancy.Kernel
	least := 0
	for _, c := range candidates {
		paramsAreKnown := k.ParamSizes != nil && c.ParamSizes != nil
		if paramsAreKnown && !slices.Equal(k.ParamSizes, c.ParamSizes) {
			continue // It is another kernel.
		}
		distance := code.SourceDistance(code.CompiledFrom(k), c.Target)
		if nearest == nil || distance < least {
			nearest = []*occupancy.Kernel{c}
			least = distance
		} else if distance == least {
			nearest = append(nearest, c)
		}
	}
	return sources{kernels: nearest, ownArch: nearest != nil && least == 0}
}

// A sourceIndex finds the PTX of kernels whose own module lacks it. That PTX is in a file of its own, or in an
// input of a device link. Only a name ties it to a kernel, and static kernels of two files can have the same.
type sourceIndex struct {
	// byName holds the PTX kernels under their symbols, and under their stable names.
	byName map[string][]*occupancy.Kernel
	// versions counts the different compiled kernels that go by each of those names.
	versions map[string]int
}

// maxSources bounds the PTX kernels that are kept for one name, and so the time on a name in thousands of files.
const maxSources = 256

func newSourceIndex(modules []code.Module) *sourceIndex {
	x := &sourceIndex{byName: map[string][]*occupancy.Kernel{}, versions: map[string]int{}}
	for i := range modules {
		if m := &modules[i]; m.Host == nil || m.Relocatable {
			forKernels(m, isPTX, x.add)
		}
	}
	if len(x.byName) > 0 {
		x.countVersions(modules)
	}
	return x
}

func (x *sourceIndex) add(k *occupancy.Kernel) {
	for _, name := range namesOf(k) {
		if len(x.byName[name]) < maxSources {
			x.byName[name] = append(x.byName[name], k)
		} else {
			x.versions[name] = maxSources + 1 // The kernel that is left out may be the one.
		}
	}
}

// namesOf returns a kernel's symbol, and then its stable name if the symbol differs from one run of nvcc to the next.
func namesOf(k *occupancy.Kernel) []string {
	if strings.HasPrefix(k.Symbol, "__nv_static_") || strings.Contains(k.Symbol, "_GLOBAL__N_") {
		return []string{k.Symbol, symbol.Stable(symbol.Signature(k.Symbol))}
	}
	return []string{k.Symbol}
}

// A versionGroup is kernels of one name of which no two are forms of the same kernel. One kernel does appear for
// several targets, before and after its device link, and in both a log and a binary.
type versionGroup struct {
	name              string
	unlinked, fromLog bool
	// A group is either those for one target, or one from each module of a host file.
	target devices.Target
	host   *code.Host
}

// countVersions counts the different kernels of each name that has PTX. Equal code counts once, as a template
// does that two files instantiate.
func (x *sourceIndex) countVersions(modules []code.Module) {
	type version struct {
		group versionGroup
		hash  string
	}
	counts := map[versionGroup]int{}
	seen := map[version]bool{}
	count := func(group versionGroup, hash string) {
		v := version{group: group, hash: hash}
		if hash == "" || !seen[v] {
			seen[v] = true
			counts[group]++
			x.versions[group.name] = max(x.versions[group.name], counts[group])
		}
	}
	for i := range modules {
		m := &modules[i]
		inModule := map[string]bool{}
		forKernels(m, isCubin, func(k *occupancy.Kernel) {
			for _, name := range namesOf(k) {
				if x.byName[name] == nil {
					continue
				}
				group := versionGroup{name: name, unlinked: k.Stage == occupancy.Unlinked, fromLog: isFromLog(k)}
				if m.Host != nil && !inModule[name] {
					inModule[name] = true
					ofHost := group
					ofHost.host = m.Host
					count(ofHost, k.CodeHash)
				}
				group.target = k.Target
				count(group, k.CodeHash)
			}
		})
	}
}

func isFromLog(k *occupancy.Kernel) bool { return code.BoundsInDoubt(k) }

// sourcesOf returns the PTX kernels that a compiled kernel may come from.
func (x *sourceIndex) sourcesOf(k *occupancy.Kernel) sources {
	if len(x.byName) == 0 {
		return sources{}
	}
	for _, name := range namesOf(k) {
		found := nearestSources(k, x.byName[name])
		if len(found.kernels) == 0 {
			continue
		}
		available := len(found.kernels)
		if k.CodeHash != "" {
			available = countDistinct(found.kernels) // The same PTX may have been given twice.
		}
		found.someMissing = available < x.versions[name]
		return found
	}
	return sources{}
}

func countDistinct(kernels []*occupancy.Kernel) int {
	hashes := map[string]bool{}
	for _, k := range kernels {
		hashes[k.CodeHash] = true
	}
	return len(hashes)
}

// kernelFilter returns a test for the kernels with some symbols, and for their PTX. It is nil for nil.
func kernelFilter(symbols []string) func(*occupancy.Kernel) bool {
	if symbols == nil {
		return nil
	}
	wanted := map[string]bool{}
	for _, s := range symbols {
		for _, name := range namesOf(&occupancy.Kernel{Symbol: s}) {
			wanted[name] = true
		}
	}
	return func(k *occupancy.Kernel) bool {
		return slices.ContainsFunc(namesOf(k), func(name string) bool { return wanted[name] })
	}
}
