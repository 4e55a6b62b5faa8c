package proof_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/behavior"
)

// A mutation is one way to break a kernel. It makes a mutant for each match of its pattern.
type mutation struct {
	name        string
	pattern     *regexp.Regexp
	replacement string
	// leastRank is the number of axes that a launch needs for the mutant to go wrong, or 0.
	leastRank int
	// isWeaker says whether a mutant's proof is one of the weaker ones that may still hold. It is nil if none may.
	isWeaker func(got, original claim) bool
}

var mutations = []mutation{
	{name: "literal", pattern: regexp.MustCompile(`blockDim\.[xyz]`), replacement: "128u", isWeaker: needsLargerBlock},
	{
		name:        "swapped_size",
		pattern:     regexp.MustCompile(`blockIdx\.x \* blockDim\.x`),
		replacement: "blockIdx.x * blockDim.y",
		leastRank:   2,
	},
	{
		name: "swapped_threads",
		pattern: regexp.MustCompile(`(?s)blockDim\.x \+ threadIdx\.x(.*)` +
			`(blockIdx\.y \* blockDim\.y) \+ threadIdx\.y`),
		replacement: "blockDim.x + threadIdx.y${1}${2} + threadIdx.x",
	},
	{
		name:        "thread_in_value",
		pattern:     regexp.MustCompile(`( out\[[^=;]*\b(?:i|x|k|row)\b[^=;]*\] =) ([^;]+);`),
		replacement: "$1 threadIdx.x + ($2);",
	},
	{
		name:        "no_guard",
		pattern:     regexp.MustCompile(`\b(?:i|x|y|z) <=? (?:n - 1|n|width|height|1000)(\)| &&)`),
		replacement: "true$1",
		isWeaker:    needsDivisor,
	},
	{
		name:        "no_return",
		pattern:     regexp.MustCompile(`\b(?:i|x|y|row) >= (?:n|width|height)\b`),
		replacement: "false",
		isWeaker:    needsDivisor,
	},
	{
		name:        "return_before_barrier",
		pattern:     regexp.MustCompile(`__syncthreads\(\);`),
		replacement: "if (global_x() >= 1000) return; __syncthreads();",
	},
	{name: "no_barrier", pattern: regexp.MustCompile(`__syncthreads\(\);`), replacement: ""},
}

type mutant struct {
	name, source string
	original     sample
	mutation     mutation
}

func (m mutation) apply(s sample) (mutants []mutant) {
	for i, at := range m.pattern.FindAllStringSubmatchIndex(s.source, -1) {
		changed := string(m.pattern.ExpandString(nil, m.replacement, s.source, at))
		source := s.source[:at[0]] + changed + s.source[at[1]:]
		name := fmt.Sprintf("%s_%s_%d", s.name, m.name, i)
		source = strings.Replace(source, s.name+"(", name+"(", 1)
		mutants = append(mutants, mutant{name: name, source: source, original: s, mutation: m})
	}
	return mutants
}

func TestNoMutantKeepsItsVerdict(t *testing.T) {
	const leastKernels = 5
	originals := readSamples(t, "provable/*.cu")
	var mutants []mutant
	for _, m := range mutations {
		kernels := 0
		for _, s := range originals {
			made := m.apply(s)
			mutants = append(mutants, made...)
			kernels += min(len(made), 1)
		}
		t.Logf("%s applies to %d kernels", m.name, kernels)
		if kernels < leastKernels {
			t.Errorf("%s applies to %d kernels, want at least %d", m.name, kernels, leastKernels)
		}
	}
	t.Logf("%d mutants of %d kernels", len(mutants), len(originals))
	source := including("provable/*.cu")
	for _, m := range mutants {
		source += m.source
	}

	for _, flags := range [][]string{{"-arch=sm_53"}, {"-arch=sm_120"}, {"-arch=sm_90", "-G"}} {
		t.Run(strings.Join(flags, ""), func(t *testing.T) {
			t.Parallel()
			all := proveAll(t, compile(t, source, flags...))
			for _, m := range mutants {
				m.check(t, all)
			}
		})
	}
}

func (m mutant) check(t *testing.T, all proofs) {
	got := all.of(t, m.name, max(m.original.truth.rank, m.mutation.leastRank))
	checkExplained(t, m.name, got)
	isWeaker := m.mutation.isWeaker != nil && m.mutation.isWeaker(got, m.original.truth)
	if got.Holds && !isWeaker {
		t.Errorf("this mutant is proven (%v):\n%s", got, m.source)
	}
}

// needsDivisor reports whether the block must divide the problem on an axis where the original's need not.
func needsDivisor(got, original claim) bool {
	for i, axis := range got.Axes {
		if axis.Extent == behavior.ExactExtent && original.Axes[i].Extent != behavior.ExactExtent {
			return true
		}
	}
	return false
}

// needsLargerBlock reports whether small blocks are ruled out. A loop with a literal step still fills its table
// if the block has a thread for each entry.
func needsLargerBlock(got, original claim) bool {
	for i, axis := range got.Axes {
		if axis.MinBlock > original.Axes[i].MinBlock {
			return true
		}
	}
	return false
}
