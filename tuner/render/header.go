package render

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/cppname"
	"github.com/launchfit/launchfit/internal/basics/parallel"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// defaultNamespace is the outer C++ namespace unless another is given.
const defaultNamespace = "launchfit"

//go:embed common.h.txt
var commonTypes string

// Headers returns launch_config.h and a launch_config_smNN.h for each architecture, by file name.
// An empty namespace stands for "launchfit". It is an error if the result has failures.
func Headers(r *tuner.Result, namespace string) (map[string][]byte, error) {
	namespace = cmp.Or(namespace, defaultNamespace)
	if err := cppname.CheckNamespace(namespace); err != nil {
		return nil, err
	}
	l, err := arrange(r)
	if err != nil {
		return nil, err
	}
	headers := make([]*header, len(l.archs)+1)
	parallel.Each(len(headers), func(i int) {
		headers[i] = &header{page: page{marker: "//"}, layout: l, namespace: namespace}
		if i < len(l.archs) {
			headers[i].writeArch(l.archs[i])
		} else {
			headers[i].writeDispatch()
		}
	})
	files := map[string][]byte{"launch_config.h": headers[len(l.archs)].Bytes()}
	for i, a := range l.archs {
		files[HeaderName(a.cc)] = headers[i].Bytes()
	}
	return files, nil
}

func archNamespace(cc devices.CC) string { return fmt.Sprintf("sm%d", int(cc)) }

// HeaderName returns the name of an architecture's header: "launch_config_sm53.h".
func HeaderName(cc devices.CC) string { return "launch_config_" + archNamespace(cc) + ".h" }

type header struct {
	page
	*layout
	namespace string
}

// macro returns a macro's name that no other namespace's headers use.
func (h *header) macro(suffix string) string {
	if h.namespace == defaultNamespace {
		return "LAUNCHFIT_" + suffix
	}
	return "LAUNCHFIT_" + strings.ToUpper(cppname.Legal(h.namespace)+"_"+cppname.Hash(h.namespace)) + "_" + suffix
}

// inNamespace writes body inside the outer namespace, which C++11 opens one level at a time.
func (h *header) inNamespace(body func()) {
	parts := strings.Split(h.namespace, "::")
	for _, part := range parts {
		h.printf("namespace %s {\n", part)
	}
	body()
	for _, part := range slices.Backward(parts) {
		h.printf("}  // namespace %s\n", part)
	}
}

func (h *header) guarded(suffix string, body func()) {
	h.printf("\n#ifndef %s\n#define %[1]s\n\n", h.macro(suffix))
	body()
	h.printf("\n#endif  // %s\n", h.macro(suffix))
}

func (h *header) writeArch(a *architecture) {
	h.banner()
	h.comment("")
	h.aboutArch(a)
	name := archNamespace(a.cc)
	h.guarded(strings.ToUpper(name)+"_H", func() {
		h.comment("What every architecture's header shares. The kernels follow it.")
		h.printf("#ifndef %s\n#define %[1]s\n\n#include <type_traits>\n\nstruct dim3;\n\n", h.macro("TYPES"))
		h.inNamespace(func() { h.WriteString("\n" + commonTypes) })
		h.printf("\n#endif  // %s\n\n", h.macro("TYPES"))
		h.inNamespace(func() {
			h.printf("namespace %s {\n\n", name)
			for _, e := range h.entries {
				if p := e.picks[a.cc]; p != nil {
					h.writeEntry(e, p)
				}
			}
			h.printf("}  // namespace %s\n", name)
		})
	})
}

// A constant is an int that a kernel's namespace offers.
type constant struct {
	name  string
	value int64
}

func constantsOf(p *tuner.Pick) []constant {
	perAxis := func(prefix string, d occupancy.Dim3) []constant {
		return []constant{{prefix + "_x", d[0]}, {prefix + "_y", d[1]}, {prefix + "_z", d[2]}}
	}
	limit := constant{"max_threads", int64(p.MaxThreads)}
	switch {
	case p.Block.IsZero():
		return []constant{limit}
	case p.Basis == tuner.Assumed && p.Block.Rank() > 1:
		return append(perAxis("required_block", p.Block), limit)
	case p.Basis == tuner.Assumed:
		return []constant{{"suggested_block", p.Block[0]}, limit}
	}
	all := append(perAxis("block", p.Block), constant{"threads", p.Block.Size()}, constant{"dynamic_smem", p.DynamicSmem}, limit)
	return append(all, perAxis("tile", p.Tile)...)
}

func (h *header) writeEntry(e *entry, p *tuner.Pick) {
	h.aboutPick(p)
	h.printf("namespace %s {\n", e.id)
	for _, c := range constantsOf(p) {
		h.printf("constexpr int %s = %d;\n", c.name, c.value)
	}
	if e.ruled {
		h.printf("constexpr int blocks_per_sm = %d;\nconstexpr bool smem_opt_in = %t;\n\n", p.BlocksPerSM, p.SmemOptIn)
		h.printf("inline detail::Plan plan() {\n  return {{block_x, block_y, block_z}, {tile_x, tile_y, tile_z}, {%d, %d, %d}, dynamic_smem, smem_opt_in, blocks_per_sm};\n}\n\n",
			max(p.Cluster[0], 1), max(p.Cluster[1], 1), max(p.Cluster[2], 1))
		h.writeLaunch(p)
	}
	h.printf("}  // namespace %s\n\n", e.id)
}

func (h *header) writeLaunch(p *tuner.Pick) {
	if p.SmemOptIn {
		h.comment("First call cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_smem).")
	}
	if p.GridKind == tuner.Cooperative {
		h.comment("For cudaLaunchCooperativeKernel.")
	}
	parameters, arguments := sizes(p)
	if p.GridKind == tuner.Cover {
		h.printf("inline Launch launch(%s) { return detail::grid_for(plan(), %s); }\n", parameters, arguments)
		return
	}
	h.comment("The kernel must loop over the problem. sm_count is the GPU's cudaDevAttrMultiProcessorCount.")
	h.printf("inline Launch launch(%s, int sm_count) { return detail::resident_grid_for(plan(), %s, sm_count); }\n", parameters, arguments)
}

// sizes returns the parameters by which launch takes a problem, and the arguments that pass it on.
func sizes(p *tuner.Pick) (parameters, arguments string) {
	var declared, passed []string
	for axis, name := range []string{"x", "y", "z"} {
		switch {
		case axis < max(p.Rank, 1):
			declared, passed = append(declared, "Size "+name), append(passed, name)
		case p.GridKind == tuner.Cover:
			declared, passed = append(declared, "Size "+name+" = 1"), append(passed, name)
		default:
			passed = append(passed, "1")
		}
	}
	return strings.Join(declared, ", "), strings.Join(passed, ", ")
}
