package ptx

import (
	"bytes"
	"math"
	"strconv"

	"github.com/launchfit/launchfit/occupancy"
)

// mostBytes keeps sums of declared sizes far from overflow. Nothing this large launches.
const mostBytes = 1 << 28

// A variable is a declaration such as ".align 4 .b8 tile[32][33]".
type variable struct {
	name        []byte
	size, align int
}

func parseCount(text []byte) int {
	n, _ := strconv.ParseUint(string(bytes.TrimRight(bytes.TrimSpace(text), "U")), 0, 64) // Too large gives the largest.
	return int(min(n, mostBytes))
}

// splitVariables reads one declaration, which may name several variables of one type.
func splitVariables(text []byte, into []variable) []variable {
	element, lanes, align, pointer := 1, 1, 0, false
	for {
		if text = bytes.TrimSpace(text); len(text) == 0 || text[0] != '.' {
			break
		}
		word := identifier(text[1:])
		text = text[1+len(word):]
		switch {
		case string(word) == "align":
			text = bytes.TrimSpace(text)
			number := identifier(text)
			if text = text[len(number):]; !pointer { // After .ptr, it is the alignment of what is pointed to.
				align = parseCount(number)
			}
		case string(word) == "ptr":
			pointer = true
		case string(word) == "f16x2":
			element = 4
		case len(word) == 2 && word[0] == 'v':
			lanes = max(parseCount(word[1:]), 1)
		case len(word) > 1 && word[1] >= '1' && word[1] <= '9':
			element = min(max(parseCount(word[1:])/8, 1), 16)
		}
	}
	for declarator := range bytes.SplitSeq(text, []byte(",")) {
		name, bounds, _ := bytes.Cut(declarator, []byte("["))
		v := variable{name: bytes.TrimSpace(name), size: element * lanes, align: max(align, element*lanes)}
		for len(bounds) > 0 {
			var count []byte
			count, bounds, _ = bytes.Cut(bounds, []byte("]"))
			v.size = int(min(int64(v.size)*int64(parseCount(count)), mostBytes))
			_, bounds, _ = bytes.Cut(bounds, []byte("["))
		}
		into = append(into, v)
	}
	return into
}

func alignUp(n, align int) int { return min((n+align-1)/align*align, mostBytes) }

// withoutLineComments returns text itself if it has none.
func withoutLineComments(text []byte) []byte {
	if !bytes.Contains(text, []byte("//")) {
		return text
	}
	var clean []byte
	for line := range bytes.Lines(text) {
		line, _, _ = bytes.Cut(line, []byte("//"))
		clean = append(append(clean, line...), '\n')
	}
	return clean
}

func (f *Function) params() []variable {
	list, _, hasList := bytes.Cut(bytes.TrimSpace(withoutLineComments(f.headerText)), []byte(")"))
	if list = bytes.TrimSpace(bytes.TrimPrefix(list, []byte("("))); !hasList || len(list) == 0 {
		return nil
	}
	all := make([]variable, 0, 1+bytes.Count(list, []byte(",")))
	for declaration := range bytes.SplitSeq(list, []byte(",")) {
		all = splitVariables(declaration, all)
	}
	return all
}

// readHeader fills in a kernel's parameters, and what its directives promise.
func readHeader(k *occupancy.Kernel, f *Function) {
	params := f.params()
	k.ParamSizes = make([]int, len(params))
	for i, v := range params {
		k.ParamSizes[i] = v.size
	}
	header := withoutLineComments(f.headerText)
	for directive := range bytes.SplitSeq(header[bytes.IndexByte(header, ')')+1:], []byte(".")) {
		name := identifier(directive)
		d := occupancy.Dim3{1, 1, 1}
		for axis, number := range bytes.SplitN(directive[len(name):], []byte(","), len(d)) {
			d[axis] = int64(max(parseCount(number), 1))
		}
		switch string(name) {
		case "maxntid":
			k.LaunchBounds = int(min(d.Size(), math.MaxInt32))
		case "reqntid":
			k.RequiredBlock = d
		case "maxnreg":
			// The compiler raises a cap below its own least.
			k.Registers.Max = min(k.Registers.Max, max(int(d[0]), 24))
		case "reqnctapercluster":
			k.Cluster = d
		case "blocksareclusters":
			k.GridCountsClusters = true
		case "explicitcluster":
			k.NeedsCluster = true
		case "maxclusterrank":
			k.MaxCluster = int(d[0])
		}
	}
}

// barriersOf counts the barriers up to the highest that a kernel names.
func barriersOf(f *Function) occupancy.Range {
	const all = 16
	count := 0
	for rest := f.text; ; {
		at := bytes.Index(rest, []byte("bar"))
		if at < 1 {
			break
		}
		isInstruction := isSpace(rest[at-1])
		if rest = rest[at+1:]; !isInstruction {
			continue
		}
		instruction, _, _ := bytes.Cut(rest[:min(len(rest), 128)], []byte(";"))
		fields := bytes.FieldsFunc(instruction, func(r rune) bool { return r == ',' || r == ' ' || r == '\t' })
		operand := 1
		switch name := fields[0]; {
		case !bytes.HasPrefix(name, []byte("ar.")) && !bytes.HasPrefix(name, []byte("arrier.")),
			bytes.Contains(name, []byte(".warp")), bytes.Contains(name, []byte(".cluster")):
			continue
		case bytes.Contains(name, []byte(".red")):
			operand = 2
		}
		id, err := 0, strconv.ErrSyntax
		if operand < len(fields) {
			id, err = strconv.Atoi(string(fields[operand]))
		}
		if err != nil {
			return occupancy.Exactly(all) // A barrier chosen at run time reserves every one.
		}
		count = max(count, min(id, all-1)+1)
	}
	return occupancy.Exactly(count)
}
