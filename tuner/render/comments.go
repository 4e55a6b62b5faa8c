package render

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/analysis/resize"
	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
)

// A commentMarker starts a comment that runs to the end of the line.
type commentMarker string

const (
	cppComment  commentMarker = "//"
	tomlComment commentMarker = "#"
)

// commentWidth is the bytes of text after which a comment is wrapped.
const commentWidth = 100

// comment returns the texts as comment lines, with no final newline. Each text starts a line, and
// is wrapped at spaces. No text can end the comment early or extend it to the line that follows.
func comment(marker commentMarker, texts ...string) string {
	var lines strings.Builder
	lines.Grow(len(texts) * commentWidth)
	for _, text := range texts {
		if !isPrintableASCII(text) {
			text = words.Printable(text)
		}
		if strings.Contains(text, "??") {
			text = strings.ReplaceAll(text, "?", "? ") // The trigraph ??/ is a backslash.
		}
		text = strings.TrimSpace(text)
		if text == "" {
			lines.WriteString(string(marker) + "\n")
		}
		for text != "" {
			var line string
			line, text = cutLine(text)
			if strings.HasSuffix(line, `\`) {
				line += "." // A final backslash would take the next line into the comment.
			}
			lines.WriteString(string(marker) + " ")
			lines.WriteString(line)
			lines.WriteString("\n")
		}
	}
	return strings.TrimSuffix(lines.String(), "\n")
}

// isPrintableASCII is much faster than words.Printable, and true of nearly every comment.
func isPrintableASCII(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

// cutLine splits text at the last space within commentWidth. Text without one stays whole.
func cutLine(text string) (line, rest string) {
	if len(text) <= commentWidth {
		return text, ""
	}
	space := strings.LastIndexByte(text[:commentWidth], ' ')
	if space < 0 {
		return text, ""
	}
	return strings.TrimSpace(text[:space]), strings.TrimSpace(text[space:])
}

// archComment names an architecture's devices, and lists what its picks assume.
func archComment(marker commentMarker, arch *architecture) string {
	title := arch.cc.String()
	isGeneric := len(arch.devices) == 1 && arch.devices[0] == title
	if !isGeneric {
		title += ": " + words.And(arch.devices)
	}
	texts := []string{"Launch configurations for " + title + "."}
	for _, sentence := range arch.assumptions {
		texts = append(texts, "", sentence)
	}
	if arch.hasLibraryKernels {
		texts = append(texts, "", "Thrust's and CUB's kernels choose their own blocks, and are left out.")
	}
	return comment(marker, texts...)
}

// pickComment names a pick's kernels with their resource usage, gives the reason for its block, and says
// whether it is proven.
func pickComment(marker commentMarker, p *tuner.Pick) string {
	kernels := describeKernels(p.Kernels)
	switch {
	case p.Block.IsZero():
		return comment(marker, kernels, "No suggestion: "+p.Reason+".")
	case p.Basis == tuner.Assumed:
		return comment(marker, kernels, describeResizable(p))
	}
	percent := strconv.Itoa(int(math.RoundToEven(100 * p.Occupancy)))
	why := p.Reason
	if p.CodeBlock != "" {
		// The reason changes once the code launches the pick, and the file must not go out of date then.
		why = "picked without a measurement"
	}
	reason := p.Block.String() + ": " + why + ". An SM holds " + words.Count(p.BlocksPerSM, "block") +
		" (" + percent + "% occupancy, limited by " + p.Limiter.String() + ")."
	return comment(marker, kernels, reason, describeResizable(p))
}

// sourcePosition matches the " (blur.cu:12)" of a reason.
var sourcePosition = regexp.MustCompile(` \([^()]+:\d+\)`)

// describeResizable returns the verdict on resizing and its reason. It leaves out positions in the source, so that
// a file does not go out of date when lines move.
func describeResizable(p *tuner.Pick) string {
	if p.Resizable == "" {
		return "Resizable: not judged."
	}
	reason := p.ResizableReason
	if strings.Contains(reason, " (") {
		reason = sourcePosition.ReplaceAllString(reason, "")
	}
	text := "Resizable: " + p.Resizable + " (" + reason + ")."
	if p.Resizable == string(resize.IfDivisible) {
		text += " Launch it only for sizes that it divides."
	}
	return text
}

// describeKernels returns a sentence with some of the kernels' names, and their highest resource usage.
func describeKernels(kernels []*occupancy.Kernel) string {
	const (
		namesShown   = 3
		namesCounted = 100 // Adding to a Set takes linear time.
	)
	var names words.Set
	var registers, smem occupancy.Range
	for _, k := range kernels {
		if len(names) < namesCounted {
			names.Add(symbol.Short(symbol.Stable(k.Name)))
		}
		if k.Registers.Max >= registers.Max {
			registers = k.Registers
		}
		if k.StaticSmem.Max >= smem.Max {
			smem = k.StaticSmem
		}
	}
	subject := words.Some(names, namesShown)
	if smem.Max == 0 {
		return subject + ": " + registers.String() + " registers."
	}
	return subject + ": " + registers.String() + " registers, " + smem.String() + " bytes of static shared memory."
}
