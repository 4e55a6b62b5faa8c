package buildsystem

import (
	"fmt"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// assumedToolkit expands keywords such as "all" when the toolkit is not given.
var assumedToolkit = toolchain.Version{Major: 12, Minor: 9}

// addKeyword handles the words that stand for a toolkit's or a machine's architectures.
// It reports false for any other word.
func (b *builder) addKeyword(word string) bool {
	switch word {
	case "native", "auto":
		b.Gap = Gap{cause: nativeKeyword, word: word}
	case "common":
		b.Gap = Gap{cause: commonKeyword}
	case "off", "false":
		b.addDefault()
	case "all", "all-major":
		b.addAll(word == "all-major")
		b.Note = fmt.Sprintf("%q is taken as CUDA %s expands it", word, b.toolkit)
	default:
		return false
	}
	return true
}

// addAll adds a cubin for each architecture that the toolkit supports, and PTX for the newest major version.
// With majorOnly, it leaves out minor versions such as 8.6, unless one would be the first target of the list.
func (b *builder) addAll(majorOnly bool) {
	var newestMajor toolchain.CC
	for _, a := range b.catalogue {
		if !a.Toolkits.Contains(b.toolkit) {
			continue
		}
		isMajor := a.CC.Minor() == 0
		if isMajor {
			newestMajor = a.CC
		}
		if isMajor || !majorOnly || len(b.Targets) == 0 {
			b.addCubin(toolchain.Target{CC: a.CC})
		}
	}
	if newestMajor != 0 {
		b.addPTX(toolchain.Target{CC: newestMajor})
	}
}

// addDefault adds what nvcc builds when it is given no architecture.
func (b *builder) addDefault() {
	var t toolchain.Target
	switch {
	case b.toolkit.Major < 11:
		t.CC = 30
	case b.toolkit.Major < 13:
		t.CC = 52
	default:
		t.CC = 75
	}
	b.addCubin(t)
	b.addPTX(t)
	b.Note = fmt.Sprintf("with no architecture given, CUDA %s builds for %s", b.toolkit, t)
}
