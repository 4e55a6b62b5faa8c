package hostcode

import (
	"debug/elf"
	"regexp"
	"strings"
)

// Many programs read their input with libstdc++'s streams, in the very function that launches. Any call on a stream
// may write all that has been handed out, such as its buffer. The effects here say what else it writes.

const ofChar = "IcSt11char_traitsIcE"

// A streamClass is a kind of stream that a program makes.
type streamClass struct {
	// prefix starts the symbols of its member functions.
	prefix     string
	bytesOnX86 int
	bytesOnArm int
}

var streamClasses = []streamClass{
	{prefix: "_ZNSt14basic_ifstream" + ofChar + "E", bytesOnX86: 520, bytesOnArm: 528},
	{prefix: "_ZNSt14basic_ofstream" + ofChar + "E", bytesOnX86: 512, bytesOnArm: 520},
	{prefix: "_ZNSt13basic_fstream" + ofChar + "E", bytesOnX86: 528, bytesOnArm: 536},
	{prefix: "_ZNSt7__cxx1119basic_istringstream" + ofChar + "SaIcEE", bytesOnX86: 384, bytesOnArm: 384},
	{prefix: "_ZNSt7__cxx1119basic_ostringstream" + ofChar + "SaIcEE", bytesOnX86: 376, bytesOnArm: 376},
	{prefix: "_ZNSt7__cxx1118basic_stringstream" + ofChar + "SaIcEE", bytesOnX86: 392, bytesOnArm: 392},
}

var (
	// changesOnlyItself matches the members of a streamClass that at most read their other arguments.
	changesOnlyItself = regexp.MustCompile(`^(C1E(v|PKc|RK|St13_Ios)|D1Ev$|4openE|5closeEv$|7is_openEv$)`)
	// changesOnlyState matches the tests and changes of a stream's state, which its constructor has handed out.
	changesOnlyState = regexp.MustCompile(
		`^_ZNK?St9basic_ios` + ofChar + `E(3eofE|4failE|4goodE|3badE|cvbE|ntE|5clearE|8setstateE)`)

	// extractsNumber matches operator>> for a number, and the function that it is inlined to. Its group is the type.
	extractsNumber = regexp.MustCompile(`^_ZNSi(?:rsER|10_M_extractI|3getER)([cbstijflmxyde])(?:EERSiRT_)?$`)
	extractsChars  = regexp.MustCompile(`^_ZNSi(4readEPcl|7getlineEPclc?)$`)
	extractsString = regexp.MustCompile(
		`^_ZSt(7getline|rs)` + ofChar + `SaIcEERSt13basic_istream.*__cxx1112basic_string`)
	onlyMoves = regexp.MustCompile(`^_ZNSi(3getEv|4peekEv|6ignoreE.*|5seekgE.*|5tellgEv)$`)
)

// bytesOfType has the sizes of the built-in types, by their letters in a symbol.
var bytesOfType = map[string]int{
	"c": 1, "b": 1, "s": 2, "t": 2, "i": 4, "j": 4, "f": 4, "l": 8, "m": 8, "x": 8, "y": 8, "d": 8, "e": 16,
}

// streamEffect returns the effect of one of libstdc++'s functions that make a stream or read from one.
func streamEffect(name string, processor elf.Machine) (e effect, isKnown bool) {
	if !strings.HasPrefix(name, "_ZNS") && !strings.HasPrefix(name, "_ZNKS") && !strings.HasPrefix(name, "_ZS") {
		return nil, false
	}
	for _, class := range streamClasses {
		if member, ok := strings.CutPrefix(name, class.prefix); ok {
			bytes := class.bytesOnX86
			if processor == elf.EM_AARCH64 {
				bytes = class.bytesOnArm
			}
			return effect{{argument: 0, bytes: bytes, later: true}}, changesOnlyItself.MatchString(member)
		}
	}

	// An istream starts with its count of extracted characters, which an inlined constructor does not hand out.
	istream := write{argument: 0, bytes: 16, later: true}
	if match := extractsNumber.FindStringSubmatch(name); match != nil {
		return effect{istream, {argument: 1, bytes: bytesOfType[match[1]]}}, true
	}
	switch {
	case extractsChars.MatchString(name):
		return effect{istream, {argument: 1, sizeIn: 2}}, true
	case extractsString.MatchString(name):
		return effect{istream, {argument: 1, bytes: stringBytes, later: true}}, true
	case onlyMoves.MatchString(name):
		return effect{istream}, true
	}
	return effect{}, changesOnlyState.MatchString(name)
}
