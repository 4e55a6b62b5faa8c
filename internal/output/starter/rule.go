package starter

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/project/config"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

// A Rule is one table of the config.
type Rule struct {
	name string
	// match is the pattern for its kernels.
	match string
	// suffix tells its name from those of the same kernels' other rules.
	suffix string
	// commentedOut is true if the rule cannot stand until the user has filled it in.
	commentedOut bool
	// isReplayed is true if bench may change the keys. The rule's name must then not depend on them.
	isReplayed bool
	keys       []key
	// codeBlocks are those of the launches that a free rule stands for. They are no part of its meaning.
	codeBlocks []occupancy.Dim3
	// places and notes become comments above the table.
	places, notes words.Set
}

// A key is one line of a rule.
type key struct {
	// value is TOML. Any text of the user's in it is already quoted.
	name, value string
	remark      string
	// isGap is true if the user must fill the key in. It is then commented out.
	isGap bool
}

func (r *Rule) set(name, value, remark string) {
	r.keys = append(r.keys, key{name: name, value: value, remark: remark})
}

func (r *Rule) leaveGap(name, value, remark string) {
	r.keys = append(r.keys, key{name: name, value: value, remark: remark, isGap: true})
}

func (r *Rule) isIncomplete() bool {
	return r.commentedOut || slices.ContainsFunc(r.keys, func(k key) bool { return k.isGap })
}

// meaning returns the same text for rules that allow the same launches.
func (r *Rule) meaning() string {
	var text strings.Builder
	for _, k := range r.keys {
		if k.isGap {
			text.WriteString("# ")
		}
		fmt.Fprintf(&text, "%s = %s\n", k.name, k.value)
	}
	return text.String()
}

// Parse reads the rule as tune would, so that what is written is what was proven or verified.
func (r *Rule) Parse() (*config.Rule, error) {
	file, err := config.Parse("the proposed rule", "[kernel.k]\n"+r.meaning())
	if err != nil {
		return nil, err
	}
	parsed := file.Rules()[0]
	parsed.Name = r.name
	parsed.Match = r.match
	return parsed, nil
}

// absorb adds the comments and the code's blocks of another rule with the same meaning.
func (r *Rule) absorb(other *Rule) {
	for _, block := range other.codeBlocks {
		if !slices.Contains(r.codeBlocks, block) {
			r.codeBlocks = append(r.codeBlocks, block)
		}
	}
	r.places.Add(other.places...)
	r.notes.Add(other.notes...)
}

// addPlaces records where the sites are. It leaves out addresses, which change with every build.
func (r *Rule) addPlaces(sites []*code.Site) {
	const mostPlaces = 100 // Adding to a words.Set takes time in proportion to its size.
	for _, site := range sites {
		switch {
		case len(r.places) >= mostPlaces:
		case site.File != "":
			r.places.Add(fmt.Sprintf("%s:%d", filepath.Base(site.File), site.Line))
		case site.Function != "":
			r.places.Add(symbol.Short(site.Function))
		}
	}
}

// Lines returns the rule as TOML. Names of kernels, files and functions may hold any text, so every comment is made
// printable, and cannot end its line.
func (r *Rule) Lines() []string {
	const mostNamed = 3
	var lines []string
	if len(r.places) > 0 {
		places := slices.Sorted(slices.Values(r.places))
		lines = append(lines, comment("Launched from "+words.Some(places, mostNamed)+"."))
	}
	for _, note := range r.notes[:min(len(r.notes), 2*mostNamed)] {
		lines = append(lines, comment(note))
	}

	add := func(line string, commentedOut bool) {
		if commentedOut {
			line = "# " + line
		}
		lines = append(lines, line)
	}
	add("[kernel."+r.name+"]", r.commentedOut)
	if r.match != r.name {
		add("match = "+tomlfile.Quote(r.match), r.commentedOut)
	}
	keys := r.keys
	if len(r.codeBlocks) > 0 {
		keys = append(slices.Clip(keys), key{name: "code_blocks", value: blockArray(r.codeBlocks)})
	}
	for _, k := range keys {
		line := k.name + " = " + k.value
		if k.remark != "" {
			line += "  " + comment(k.remark)
		}
		for part := range strings.SplitSeq(line, "\n") {
			add(part, r.commentedOut || k.isGap)
		}
	}
	return lines
}

func comment(text string) string { return "# " + words.Printable(text) }

// array returns sizes as TOML: "[32, 8]".
func array(sizes []int64) string {
	items := make([]string, len(sizes))
	for i, n := range sizes {
		items[i] = strconv.FormatInt(n, 10)
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// blockArray returns blocks as TOML: "[[32, 8]]" for one, and rows of them for several.
func blockArray(blocks []occupancy.Dim3) string {
	const blocksPerLine = 8
	var items []string
	for _, block := range blocks {
		items = append(items, array(block[:block.Rank()]))
	}
	if len(items) == 1 {
		return "[" + items[0] + "]"
	}
	text := "[\n"
	for ofLine := range slices.Chunk(items, blocksPerLine) {
		text += "  " + strings.Join(ofLine, ", ") + ",\n"
	}
	return text + "]"
}
