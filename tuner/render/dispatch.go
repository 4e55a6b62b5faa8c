package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/internal/generated"
)

//go:embed dispatch.h.txt
var dispatchHelpers string

const dispatchManual = `//
// Launch configurations for every architecture, chosen by the code that is compiled or loaded.
//
// In device code, %[1]s::KERNEL::block_x and the other constants follow __CUDA_ARCH__. Host
// code must not use them, since it is compiled once for all GPUs. It asks instead:
//
//   %[1]s::Launch l = %[1]s::KERNEL::launch(kernel, width, height);
//   if (l.status == %[1]s::Status::ok) kernel<<<l.grid, l.block, l.dynamic_smem>>>(...);
//   else if (l.status != %[1]s::Status::empty) fail(%[1]s::describe(l.status));
//
// Outside nvcc, include <cuda_runtime.h> before this file to get launch.
`

// deviceMacros make host code that uses a constant of one GPU warn. nvcc hides kernels' bodies from
// the host compiler, so those do not.
const deviceMacros = `
#if defined(__CUDA_ARCH__)
#define %[1]s __CUDA_ARCH__
#define %[2]s
#elif defined(_MSC_VER)
#define %[1]s 0
#define %[2]s __declspec(deprecated("this differs between GPUs: in host code, use launch()"))
#else
#define %[1]s 0
#define %[2]s __attribute__((deprecated("this differs between GPUs: in host code, use launch()")))
#endif
`

// A choice is an architecture's pick, and the values of __CUDA_ARCH__ / 10 that select it.
type choice struct {
	namespace string
	pick      *tuner.Pick
	selectors []devices.CC
}

// choices returns an entry's picks. The last is the smallest, which stands in where none is selected.
func (h *header) choices(e *entry) []choice {
	var all []choice
	claimed := map[devices.CC]bool{0: true}
	for _, a := range h.archs {
		p := e.picks[a.cc]
		if p == nil {
			continue
		}
		c := choice{namespace: archNamespace(a.cc) + "::" + e.id, pick: p}
		// Architectures that could claim the same code were given the same block.
		claim := func(cc devices.CC) {
			if !claimed[cc] {
				claimed[cc], c.selectors = true, append(c.selectors, cc)
			}
		}
		for _, k := range p.Kernels {
			claim(generated.CodeArch(k))
		}
		if claim(a.cc); len(c.selectors) > 0 {
			slices.Sort(c.selectors)
			all = append(all, c)
		}
	}
	smallest := 0
	for i, c := range all {
		if cmp.Or(cmp.Compare(c.pick.Block.Size(), all[smallest].pick.Block.Size()), cmp.Compare(c.pick.MaxThreads, all[smallest].pick.MaxThreads)) < 0 {
			smallest = i
		}
	}
	fallback := all[smallest]
	return append(slices.Delete(all, smallest, smallest+1), fallback)
}

// anyOf joins a format for each selector.
func (c choice) anyOf(format, separator string) string {
	parts := make([]string, len(c.selectors))
	for i, cc := range c.selectors {
		parts[i] = fmt.Sprintf(format, int(cc))
	}
	return strings.Join(parts, separator)
}

func (h *header) writeDispatch() {
	h.banner()
	h.printf(dispatchManual, h.namespace)
	h.guarded("H", func() {
		for _, a := range h.archs {
			h.printf("#include %q\n", HeaderName(a.cc))
		}
		h.printf(deviceMacros, h.macro("ARCH"), h.macro("DEVICE_ONLY"))
		h.printf("\n#if defined(__CUDACC__) || defined(CUDART_VERSION)\n#define %s\n\n#include <vector>\n\n", h.macro("RUNTIME"))
		h.inNamespace(func() { h.WriteString(dispatchHelpers) })
		h.printf("\n#endif\n\n")
		h.inNamespace(func() {
			for _, e := range h.entries {
				choices := h.choices(e)
				h.printf("\nnamespace %s {\n", e.id)
				h.writeDeviceConstants(choices)
				if e.ruled {
					h.writeHostLaunch(choices)
				}
				h.printf("}  // namespace %s\n", e.id)
			}
			h.WriteString("\n")
		})
	})
}

func (h *header) writeDeviceConstants(choices []choice) {
	fallback := choices[len(choices)-1]
	constants := constantsOf(fallback.pick)
	differs := map[string]bool{}
	for _, c := range choices {
		theirs := constantsOf(c.pick)
		constants = slices.DeleteFunc(constants, func(ours constant) bool {
			differs[ours.name] = differs[ours.name] || !slices.Contains(theirs, ours)
			return !slices.ContainsFunc(theirs, func(other constant) bool { return other.name == ours.name })
		})
	}
	if slices.ContainsFunc(constants, func(c constant) bool { return differs[c.name] }) {
		directive := "#if"
		for _, c := range choices[:len(choices)-1] {
			h.printf("%s %s\nnamespace chosen = %s;\n", directive, c.anyOf(h.macro("ARCH")+" == %d0", " || "), c.namespace)
			directive = "#elif"
		}
		h.printf("#else\nnamespace chosen = %s;\n#endif\n", fallback.namespace)
	} else {
		h.printf("namespace chosen = %s;\n", fallback.namespace)
	}
	for _, c := range constants {
		if differs[c.name] {
			h.WriteString(h.macro("DEVICE_ONLY") + " ")
		}
		h.printf("constexpr int %s = chosen::%[1]s;\n", c.name)
	}
}

func (h *header) writeHostLaunch(choices []choice) {
	h.printf("\n#ifdef %s\ninline bool plan_for(int arch, detail::Plan* plan) {\n  switch (arch) {\n", h.macro("RUNTIME"))
	for _, c := range slices.SortedFunc(slices.Values(choices), func(a, b choice) int { return cmp.Compare(a.selectors[0], b.selectors[0]) }) {
		h.printf("    %s *plan = %s::plan(); return true;\n", c.anyOf("case %d:", " "), c.namespace)
	}
	p := choices[0].pick
	parameters, arguments := sizes(p)
	h.printf("    default: return false;\n  }\n}\n\ntemplate <typename Kernel>\nLaunch launch(Kernel* kernel, %s) {\n", parameters)
	h.printf("  return detail::launch(kernel, plan_for, /*resident=*/%t, %s);\n}\n#endif\n", p.GridKind != tuner.Cover, arguments)
}
