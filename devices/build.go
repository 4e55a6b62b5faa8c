package devices

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Build is a list of architectures, as a build system was given it.
type Build struct {
	// Targets are sorted.
	Targets []Target
	// Variable is the setting that gave the list, or "" for a compiler's flags.
	Variable string
	// Open says why Targets may lack some, as with "native". It is empty if the list is complete.
	Open string
	// Note says what may surprise about the list, and Fix how to undo that. Both may be empty.
	Note, Fix string
}

// assumedToolkit resolves lists such as "all" when the toolkit is not given.
var assumedToolkit = Version{12, 9}

// A dialect is a build system's way to write a list.
type dialect int

const (
	// In a plain list, a number is a cubin. It is also the dialect of FindCUDA's select_compute_arch.
	plainList dialect = iota
	cmakeList
	openCVCubins
	openCVPTX
	torchList
	tensorFlowList
	// In the lists of these Makefiles, every number is a cubin and PTX, or only the highest is.
	allWithPTX
	lastWithPTX
)

// generations holds the names that stand for lists, in lower case. None but those with "tegra" has a Jetson.
var generations = map[dialect]map[string]string{
	plainList: {
		"fermi": "2.0 2.1", "kepler": "3.0 3.5", "kepler+tegra": "3.2", "kepler+tesla": "3.7", "maxwell": "5.0 5.2",
		"maxwell+tegra": "5.3", "pascal": "6.0 6.1", "volta": "7.0", "turing": "7.5", "ampere": "8.0",
	},
	openCVCubins: {
		"fermi": "2.0", "kepler": "3.0 3.5 3.7", "maxwell": "5.0 5.2", "pascal": "6.0 6.1", "volta": "7.0", "turing": "7.5",
		"ampere": "8.0 8.6", "lovelace": "8.9", "hopper": "9.0", "blackwell": "10.0 12.0",
	},
	torchList: {
		"kepler": "3.5+PTX", "kepler+tesla": "3.7", "maxwell": "5.0 5.2+PTX", "maxwell+tegra": "5.3", "pascal": "6.0 6.1+PTX",
		"volta": "7.0+PTX", "volta+tegra": "7.2", "turing": "7.5+PTX", "ampere": "8.0 8.6+PTX", "ampere+tegra": "8.7",
		"ada": "8.9+PTX", "hopper": "9.0+PTX", "blackwell": "10.0 10.3 12.0 12.1+PTX", "blackwell+tegra": "11.0",
	},
}

var (
	listSeparators = regexp.MustCompile(`[\s,;"'\[\]\\]+`)
	compiledFrom   = regexp.MustCompile(`\([\d.]+\)$`) // As in 8.6(8.0).
)

func listItems(list string) []string {
	return strings.Fields(listSeparators.ReplaceAllString(list, " "))
}

func (b *Build) add(t Target, cubin, ptx bool) {
	if t.PTX = false; cubin {
		b.Targets = append(b.Targets, t)
	}
	if t.PTX = true; ptx {
		b.Targets = append(b.Targets, t)
	}
	slices.SortFunc(b.Targets, Target.Compare)
	b.Targets = slices.Compact(b.Targets)
}

// realTarget is ParseTarget for an architecture that exists, or once did.
func realTarget(s string) (Target, error) {
	t, err := ParseTarget(s)
	if err == nil && !slices.Contains([]CC{10, 11, 12, 13, 20, 21}, t.CC) {
		_, err = ArchOf(t.CC)
	}
	if err == nil && (t.Suffix == 'a' && t.CC < 90 || t.Suffix == 'f' && rulesOf(t.CC).TargetFamily == 0) {
		err = fmt.Errorf("there is no target %s", t)
	}
	return t, err
}

// addList adds the targets that a list means in a dialect.
func (b *Build) addList(list string, d dialect, toolkit Version) error {
	items := listItems(strings.ToLower(list))
	// With only dotted entries, TensorFlow gives PTX to the one that sorts last as text.
	dottedOnly := !strings.Contains(list, "_")
	for _, item := range items {
		if strings.HasPrefix(item, "all") && d != cmakeList && b.Variable != "" {
			b.Open = fmt.Sprintf("%q does not mean to %s what it means to nvcc", item, b.Variable)
			continue
		}
		if b.addKeyword(item, toolkit) {
			continue
		}
		item, withPTX := strings.CutSuffix(item, "+ptx")
		if expansion, ok := generations[d][item]; ok {
			if withPTX && !strings.HasSuffix(expansion, "+PTX") {
				expansion += "+PTX"
			}
			if err := b.addList(expansion, plainList, toolkit); err != nil {
				return err
			}
			continue
		}
		item, isReal := strings.CutSuffix(item, "-real")
		item, isVirtual := strings.CutSuffix(item, "-virtual")
		t, err := realTarget(compiledFrom.ReplaceAllString(item, ""))
		if err != nil {
			return err
		}
		cubin, ptx := !t.PTX && !isVirtual, t.PTX || isVirtual || withPTX
		switch d {
		case cmakeList:
			ptx = !isReal
		case allWithPTX:
			ptx = true
		case openCVCubins, openCVPTX:
			t.Suffix, cubin, ptx = 0, d == openCVCubins, d == openCVPTX
		case tensorFlowList:
			cubin, ptx = true, t.PTX || strings.Contains(item, ".") && (!dottedOnly || item == slices.Max(items))
		}
		b.add(t, cubin, ptx)
	}
	if d == lastWithPTX && len(b.Targets) > 0 {
		b.add(b.Targets[len(b.Targets)-1], true, true)
	}
	return nil
}

// addKeyword handles the words that stand for a toolkit's or a machine's architectures.
func (b *Build) addKeyword(word string, toolkit Version) bool {
	switch word {
	case "native", "auto":
		b.Open = fmt.Sprintf("%q stands for the GPUs of the machine that builds", word)
	case "common":
		b.Open = `"Common" stands for a list that depends on the versions of CMake and CUDA`
	case "off", "false":
		b.addDefault(toolkit)
	case "all", "all-major":
		toolkit = cmp.Or(toolkit, assumedToolkit)
		var lastMajor Target
		for _, a := range archs() {
			if first := len(b.Targets) == 0; a.buildsWith(toolkit) && (word == "all" || a.CC.Minor() == 0 || first) {
				b.add(Target{CC: a.CC}, true, false)
				if a.CC.Minor() == 0 {
					lastMajor.CC = a.CC
				}
			}
		}
		b.add(lastMajor, false, lastMajor.CC != 0)
		b.Note = fmt.Sprintf("%q is taken as CUDA %s expands it", word, toolkit)
	default:
		return false
	}
	return true
}

// addDefault adds what nvcc builds when it is given no architecture.
func (b *Build) addDefault(toolkit Version) {
	toolkit = cmp.Or(toolkit, assumedToolkit)
	t := Target{CC: 75}
	if toolkit.Major < 11 {
		t.CC = 30
	} else if toolkit.Major < 13 {
		t.CC = 52
	}
	b.add(t, true, true)
	b.Note = fmt.Sprintf("with no architecture given, CUDA %s builds for %s", toolkit, t)
}

// FirstToolkit returns the oldest CUDA release that knows all of the targets.
func (b *Build) FirstToolkit() (first Version) {
	for _, t := range b.Targets {
		if a := findArch(t.CC); a != nil && a.FirstToolkit.Compare(first) > 0 {
			first = a.FirstToolkit
		}
	}
	return first
}

// buildsWith reports whether a toolkit can build for the architecture.
func (a *Arch) buildsWith(toolkit Version) bool {
	return toolkit.Compare(a.FirstToolkit) >= 0 && (!a.LastToolkit.Known() || toolkit.Compare(a.LastToolkit) <= 0)
}
