package buildsystem

import (
	"regexp"
	"slices"
)

var (
	clangArchFlag = regexp.MustCompile(`--(?:offload-arch|cuda-gpu-arch)=((?:sm_\d+[af]?,?)+|native)`)
	clangPTXFlag  = regexp.MustCompile(`--(no-)?cuda-include-ptx=(\w+)`)
)

// addClangFlags adds what clang's flags in a line ask for, and reports whether it has any.
func (b *builder) addClangFlags(line string) (found bool, err error) {
	archFlags := clangArchFlag.FindAllStringSubmatch(line, -1)
	if archFlags == nil {
		return false, nil
	}
	for _, m := range archFlags {
		if err := b.addList(m[1], plainList); err != nil {
			return true, err
		}
	}
	ptxFlags := clangPTXFlag.FindAllStringSubmatch(line, -1)
	if ptxFlags == nil {
		b.Note = "clang is taken to embed no PTX, as from version 19 on; --cuda-include-ptx says otherwise"
	}
	for _, t := range slices.Clone(b.Targets) {
		// The last flag that covers a target decides.
		embedsPTX := false
		for _, m := range ptxFlags {
			if m[2] == "all" || m[2] == t.String() {
				embedsPTX = m[1] != "no-"
			}
		}
		if embedsPTX {
			b.addPTX(t)
		}
	}
	return true, nil
}
