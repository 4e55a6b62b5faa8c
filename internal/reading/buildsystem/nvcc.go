package buildsystem

import (
	"cmp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/toolchain"
)

// Quotes, brackets and CMake's semicolons vary so much that flags are found by pattern, not by
// splitting the line as a shell would.
const (
	nvccTarget = `(?:sm|compute|lto)_\d+[af]?`
	// codeList captures the value of code=, such as [sm_70,compute_70].
	codeList = `((?:\\?["'\[])*` + nvccTarget + `(?:\\?,\s*` + nvccTarget + `)*)`
	// gencodeArch captures the virtual architecture.
	gencodeArch = `arch=((?:compute|lto)_\d+[af]?)`
	// withVariable matches a value up to a variable in it.
	withVariable = `[^\s;]*\$`
)

var (
	// gencodeFlag matches the value of -gencode, whose two parts may come in either order.
	gencodeFlag = newPattern(gencodeArch+`[\\"'\s]*,[\\"'\s]*code=`+codeList+
		`|code=`+codeList+`[\\"'\]\s]*,[\\"'\s]*`+gencodeArch, "arch=")
	archFlag = newPattern(`(?:^|[\s;"'=(,])(?:-arch|--gpu-architecture)[= ;]+["']?`+
		`(`+withVariable+`|(?:`+nvccTarget+`|all-major|all|native)\b)`, "-arch")
	codeFlag = newPattern(`(?:^|[\s;"'])(?:-code|--gpu-code)[= ;]+`+codeList,
		"-code ", "-code=", "-code;")
	codeWithVariable    = newPattern(`(?:^|[\s;"'])(?:-code|--gpu-code)[= ;]+`+withVariable, "$")
	gencodeWithVariable = newPattern(`,code=`+withVariable, "$")
	// outputFlag captures the kind of a file that holds one image, and no fat binary.
	outputFlag = newPattern(`(?:^|[\s;"'])--?(cubin|ptx)(?:[\s;"']|$)`, "-cubin", "-ptx")
	// preprocessFlag makes nvcc stop before it compiles anything.
	preprocessFlag = newPattern(
		`\s(?:-E|-M|-MM|--preprocess|--generate-(?:nonsystem-)?dependencies)(?:\s|$)`,
		" -E", " -M", "--preprocess", "dependencies")
)

// addNvccFlags adds what nvcc's flags in a line ask for, and reports whether it has any.
// If several flags are wrong, the error is that of the last to be read.
func (b *builder) addNvccFlags(line string) (found bool, err error) {
	b.output = outputOf(line)
	gencodes := gencodeFlag.FindAllStringSubmatch(line, -1)
	for _, m := range gencodes {
		// Only one of the two orders has matched, so one group of each pair is empty.
		virtual := m[1] + m[4]
		list := m[2] + m[3]
		err = cmp.Or(b.addCodeList(virtual, list), err)
	}
	hasUnreadCode := codeWithVariable.MatchString(line)
	allGencodes := strings.Count(line, "-gencode") + strings.Count(line, "--generate-code")
	hasUnreadGencode := gencodeWithVariable.MatchString(line) || allGencodes > len(gencodes)
	hasUnread := hasUnreadCode || hasUnreadGencode

	// nvcc takes the last -arch. Beside -code, it only names the virtual architecture and embeds nothing.
	arch, afterArch := lastArchFlag(line)
	mayBeOverruled := strings.Contains(afterArch+" ", " "+unreadText+" ")
	codes := codeFlag.FindAllStringSubmatch(line, -1)
	for _, m := range codes {
		err = cmp.Or(b.addCodeList(arch, m[1]), err)
	}
	switch {
	case strings.HasSuffix(arch, "$"), mayBeOverruled:
		hasUnread = true
	case arch != "" && len(codes) == 0 && !hasUnreadCode:
		b.arch = archOption{value: arch, others: slices.Clone(b.Targets)}
		err = cmp.Or(b.addArchFlag(arch), err)
	}
	if hasUnread {
		b.Gap = Gap{cause: unreadFlags}
	}
	found = hasUnread || arch != "" || len(gencodes)+len(codes) > 0
	return found, err
}

// lastArchFlag returns the value of a line's last -arch, and the text after it. Both are "" if there is none.
func lastArchFlag(line string) (value, after string) {
	flags := archFlag.FindAllStringSubmatchIndex(line, -1)
	if flags == nil {
		return "", ""
	}
	last := flags[len(flags)-1]
	return line[last[2]:last[3]], line[last[3]:]
}

func outputOf(command string) output {
	switch m := outputFlag.FindStringSubmatch(command); {
	case m == nil:
		return fatBinary
	case m[1] == "cubin":
		return cubinOnly
	}
	return ptxOnly
}

// addArchFlag adds what -arch=value builds when there is no -code.
func (b *builder) addArchFlag(value string) error {
	if b.addKeyword(value) {
		return nil
	}
	kind, number, _ := strings.Cut(value, "_")
	virtual := "compute_" + number
	if kind == "lto" || b.output != fatBinary {
		return b.addCodeList(virtual, value)
	}
	// -arch=sm_90a is short for sm_90a, compute_90a and compute_90, and -arch=compute_90a for the last two.
	plainVirtual := strings.TrimRight(virtual, "af")
	return b.addCodeList(plainVirtual, value+","+virtual+","+plainVirtual)
}

// addCodeList adds the targets of a -code or a code=, which are compiled from a virtual architecture such as
// compute_100f. That may be "".
func (b *builder) addCodeList(virtual, list string) error {
	source, _ := toolchain.ParseTarget(virtual) // It is zero if there is none.
	if b.output == ptxOnly && source.PTX {
		list = virtual
	}
	for _, item := range listItems(list) {
		if strings.HasPrefix(item, "lto_") {
			b.Gap = Gap{cause: linkTimeTarget}
			continue
		}
		t, err := b.catalogue.parseTarget(item)
		if err != nil {
			return err
		}
		// Code that is compiled from PTX with a suffix is bound as that PTX is, whatever its own name says.
		t.Suffix = cmp.Or(t.Suffix, source.Suffix)
		b.add(t)
	}
	return nil
}
