package devices

import (
	"regexp"
	"slices"
	"strings"
)

// Quotes, brackets and CMake's semicolons vary so much that flags are found by pattern, not by
// splitting the line as a shell would.
const codeList = `((?:\\?["'\[])*(?:sm|compute|lto)_\d+[af]?(?:\\?,\s*(?:sm|compute|lto)_\d+[af]?)*)`

var (
	gencodeFlag = regexp.MustCompile(`arch=compute_\d+([af]?)[\\"'\s]*,[\\"'\s]*code=` + codeList + `|code=` + codeList + `[\\"'\]\s]*,[\\"'\s]*arch=compute_\d+([af]?)`)
	anyGencode  = regexp.MustCompile(`-gencode|--generate-code|(?:-arch|--gpu-architecture|-code)[= ]\S*\$`)
	archFlag    = regexp.MustCompile(`(?:^|[\s;"'=(,])(?:-arch|--gpu-architecture)[= ;]+["']?((?:sm|compute|lto)_\d+[af]?|all-major|all|native)\b`)
	codeFlag    = regexp.MustCompile(`(?:^|[\s;"'])(?:-code|--gpu-code)[= ;]+` + codeList)

	clangArchFlag = regexp.MustCompile(`--(?:offload-arch|cuda-gpu-arch)=((?:sm_\d+[af]?,?)+|native)`)
	clangPTXFlag  = regexp.MustCompile(`--(no-)?cuda-include-ptx=(\w+)`)
)

// addFlags adds what the nvcc or clang flags in a line ask for, and reports whether it has any.
func (b *Build) addFlags(line string, toolkit Version) (found bool, err error) {
	addCodes := func(list, virtualSuffix string) {
		for _, item := range listItems(list) {
			if found = true; strings.HasPrefix(item, "lto_") {
				b.Open = "code=lto_ leaves the architecture to the link"
				continue
			}
			t, bad := realTarget(item)
			if bad != nil {
				err = bad
				return
			}
			if t.Suffix == 0 && virtualSuffix != "" {
				t.Suffix = virtualSuffix[0]
			}
			b.add(t, !t.PTX, t.PTX)
		}
	}
	gencodes := gencodeFlag.FindAllStringSubmatch(line, -1)
	for _, m := range gencodes {
		addCodes(m[2]+m[3], m[1]+m[4])
	}
	if len(anyGencode.FindAllString(line, -1)) > len(gencodes) {
		found, b.Open = true, "some of the flags hold a variable, or are in a form that launchfit does not read"
	}
	codes := codeFlag.FindAllStringSubmatch(line, -1)
	for _, m := range codes {
		addCodes(m[1], "")
	}
	// nvcc takes the last -arch, and with -code that only names the source of the code.
	if all := archFlag.FindAllStringSubmatch(line, -1); all != nil && codes == nil {
		value := all[len(all)-1][1]
		if number, isCubin := strings.CutPrefix(value, "sm_"); isCubin && !strings.Contains(line, "-cubin ") {
			value += ",compute_" + number + ",compute_" + strings.TrimRight(number, "af")
		}
		if found = true; !b.addKeyword(value, toolkit) {
			addCodes(value, "")
		}
	}
	if err == nil && clangArchFlag.MatchString(line) {
		return true, b.addClangFlags(line)
	}
	return found, err
}

func (b *Build) addClangFlags(line string) error {
	for _, m := range clangArchFlag.FindAllStringSubmatch(line, -1) {
		if err := b.addList(m[1], plainList, Version{}); err != nil {
			return err
		}
	}
	choices := clangPTXFlag.FindAllStringSubmatch(line, -1)
	if choices == nil {
		b.Note = "clang is taken to embed no PTX, as from version 19 on; --cuda-include-ptx says otherwise"
	}
	for _, t := range slices.Clone(b.Targets) {
		included := false
		for _, m := range choices {
			if m[2] == "all" || m[2] == t.String() {
				included = m[1] == ""
			}
		}
		b.add(t, false, included)
	}
	return nil
}
