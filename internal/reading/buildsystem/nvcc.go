package buildsystem

import (
	"cmp"
	"regexp"
	"strings"
)

// Quotes, brackets and CMake's semicolons vary so much that flags are found by pattern, not by
// splitting the line as a shell would.
const (
	nvccTarget = `(?:sm|compute|lto)_\d+[af]?`
	// codeList captures the value of code=, such as [sm_70,compute_70].
	codeList = `((?:\\?["'\[])*` + nvccTarget + `(?:\\?,\s*` + nvccTarget + `)*)`
	// gencodeArch captures the suffix of the virtual architecture.
	gencodeArch = `arch=compute_\d+([af]?)`
)

var (
	// gencodeFlag matches the value of -gencode, whose two parts may come in either order.
	gencodeFlag = regexp.MustCompile(gencodeArch + `[\\"'\s]*,[\\"'\s]*code=` + codeList +
		`|code=` + codeList + `[\\"'\]\s]*,[\\"'\s]*` + gencodeArch)
	// anyGencode matches -gencode whatever its value is, and -arch or -code with a variable in theirs.
	anyGencode = regexp.MustCompile(`-gencode|--generate-code|(?:-arch|--gpu-architecture|-code)[= ]\S*\$`)
	archFlag   = regexp.MustCompile(`(?:^|[\s;"'=(,])(?:-arch|--gpu-architecture)[= ;]+["']?` +
		`(` + nvccTarget + `|all-major|all|native)\b`)
	codeFlag = regexp.MustCompile(`(?:^|[\s;"'])(?:-code|--gpu-code)[= ;]+` + codeList)

	cudaSource = regexp.MustCompile(`\.cu["']?(?:\s|$)|\s-x[ =]cu\b`)
)

// addNvccFlags adds what nvcc's flags in a line ask for, and reports whether it has any.
// If several flags are wrong, the error is that of the last to be read.
func (b *builder) addNvccFlags(line string) (found bool, err error) {
	gencodes := gencodeFlag.FindAllStringSubmatch(line, -1)
	for _, m := range gencodes {
		// Only one of the two orders has matched, so one group of each pair is empty.
		list := m[2] + m[3]
		virtualSuffix := m[1] + m[4]
		err = cmp.Or(b.addCodeList(list, virtualSuffix), err)
	}
	hasUnread := len(anyGencode.FindAllString(line, -1)) > len(gencodes)
	if hasUnread {
		b.Gap = Gap{cause: unreadFlags}
	}
	codes := codeFlag.FindAllStringSubmatch(line, -1)
	for _, m := range codes {
		err = cmp.Or(b.addCodeList(m[1], ""), err)
	}
	// nvcc takes the last -arch. Beside -code, it only names the virtual architecture and embeds nothing.
	archs := archFlag.FindAllStringSubmatch(line, -1)
	if len(archs) > 0 && len(codes) == 0 {
		cubinOnly := strings.Contains(line, "-cubin ")
		err = cmp.Or(b.addArchFlag(archs[len(archs)-1][1], cubinOnly), err)
	}
	found = hasUnread || len(gencodes)+len(codes)+len(archs) > 0
	return found, err
}

// addArchFlag adds what -arch=value builds when there is no -code.
func (b *builder) addArchFlag(value string, cubinOnly bool) error {
	if b.addKeyword(value) {
		return nil
	}
	if number, isReal := strings.CutPrefix(value, "sm_"); isReal && !cubinOnly {
		// -arch=sm_90a is short for sm_90a, compute_90a and compute_90.
		value += ",compute_" + number + ",compute_" + strings.TrimRight(number, "af")
	}
	return b.addCodeList(value, "")
}

// addCodeList adds the targets of a -code or a code=. One without a suffix takes that of the virtual
// architecture, which may be "".
func (b *builder) addCodeList(list, virtualSuffix string) error {
	for _, item := range listItems(list) {
		if strings.HasPrefix(item, "lto_") {
			b.Gap = Gap{cause: linkTimeTarget}
			continue
		}
		t, err := b.catalogue.parseTarget(item)
		if err != nil {
			return err
		}
		if t.Suffix == 0 && virtualSuffix != "" {
			t.Suffix = virtualSuffix[0]
		}
		b.add(t)
	}
	return nil
}

// usesNvccDefault reports whether an nvcc command that shows no architecture is certain to compile for the
// default one. A variable, a response file or an options file may hold more flags.
func usesNvccDefault(command string) bool {
	if strings.ContainsAny(command, "$@") {
		return false
	}
	hasOptionsFile := strings.Contains(command, "-optf") || strings.Contains(command, "--options-file")
	return !hasOptionsFile && cudaSource.MatchString(command)
}
