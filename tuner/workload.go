package tuner

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/expr"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/occupancy"
)

// A Workload says how to run a rule's kernel for timing: with Args, or by a Command.
type Workload struct {
	// Kernel chooses among several kernels that the rule matches. It may be empty.
	Kernel string
	// Reference is a block at which the kernel is known to be correct. A command needs none.
	Reference occupancy.Dim3
	Args      []Argument
	// Two floats agree if they differ by at most Tolerance times the larger, plus AbsTolerance.
	Tolerance, AbsTolerance float64
	// Reset restores the buffers before every timed launch.
	Reset bool

	// Command is a program with its arguments, which runs in Dir.
	Command []string
	Dir     string `json:"-"`
	// Figure is a pattern whose first group is the time that the command prints. It may be empty.
	Figure string
}

// An Argument is a scalar, or a buffer in the GPU's memory.
type Argument struct {
	// Type is "float", "double", or an integer such as "int32" or "uint8".
	Type string
	// Count is a buffer's elements. It is 0 for a scalar, and for a buffer that has its File's size.
	Count int64
	// Bits is a scalar's value, as the GPU holds it.
	Bits uint64
	// Random fills a buffer from Min up to, but without, Max. If they are equal, it uses every bit.
	Random   bool
	Min, Max float64
	// File holds a buffer's raw content. With neither it nor Random, a buffer is zero.
	File string
	// Unchecked leaves a buffer out of the comparison with the reference.
	Unchecked bool
}

// IsBuffer reports whether the kernel gets a pointer.
func (a *Argument) IsBuffer() bool { return a.Count > 0 || a.File != "" }

// IsFloat reports whether the type is float or double.
func (a *Argument) IsFloat() bool { return a.Type == "float" || a.Type == "double" }

// ElementSize returns the bytes of the type.
func (a *Argument) ElementSize() int { return elementSizes[a.Type] }

var (
	elementSizes = map[string]int{
		"int8": 1, "uint8": 1, "int16": 2, "uint16": 2, "int32": 4, "uint32": 4, "int64": 8, "uint64": 8, "float": 4, "double": 8,
	}
	typeAliases = map[string]string{"int": "int32", "unsigned": "uint32", "size_t": "uint64", "bool": "uint8", "float32": "float", "float64": "double"}
)

const defaultTolerance = 1e-5

func (read *ruleReader) workload(r *rule, v tomlfile.Value, dir string) *Workload {
	read.Keep(v.Only("kernel", "reference", "args", "tolerance", "abs_tolerance", "reset", "command", "figure"))
	w := &Workload{
		Kernel: read.Text(v.Get("kernel")), Tolerance: defaultTolerance, AbsTolerance: read.Float(v.Get("abs_tolerance"), 0, math.MaxFloat64),
		Reset: read.Bool(v.Get("reset")), Dir: dir, Figure: read.Text(v.Get("figure")),
	}
	if tolerance := v.Get("tolerance"); tolerance.Exists() {
		w.Tolerance = read.Float(tolerance, 0, 1)
	}
	if reference := v.Get("reference"); reference.Exists() {
		w.Reference, _ = read.dim(reference, 1024)
	} else if r.exact {
		w.Reference = r.exactBlock()
	}
	for _, item := range v.Get("command").List() {
		w.Command = append(w.Command, read.Text(item))
	}
	if _, isLine := v.Get("command").Raw().(string); isLine {
		w.Command = []string{"sh", "-c", w.Command[0]}
	}
	for _, item := range v.Get("args").List() {
		w.Args = append(w.Args, read.argument(r, item, dir))
	}
	switch pattern, err := regexp.Compile(w.Figure); {
	case v.Get("args").Exists() == (len(w.Command) > 0):
		read.Keep(v.Errorf("give either args or command"))
	case len(w.Command) > 0 && strings.TrimSpace(read.Text(v.Get("command").List()[0])) == "":
		read.Keep(v.Get("command").Errorf("the command is empty"))
	case len(w.Command) == 0 && w.Figure != "":
		read.Keep(v.Get("figure").Errorf("a figure is read from a command's output, and cannot go with args"))
	case r.rank == 0 && len(w.Command) == 0:
		read.Keep(v.Errorf("timing needs the rule's problem, which sets the grid"))
	case w.Reference.IsZero() && len(w.Command) == 0:
		read.Keep(v.Errorf("name a block at which the kernel is correct, as in reference = [256]"))
	case err != nil:
		read.Keep(v.Get("figure").Errorf("%w", err))
	case w.Figure != "" && pattern.NumSubexp() == 0:
		read.Keep(v.Get("figure").Errorf("put the number in brackets, as in 'time: ([0-9.]+)'"))
	}
	return w
}

func (read *ruleReader) argument(r *rule, v tomlfile.Value, dir string) Argument {
	read.Keep(v.Only("type", "value", "count", "fill", "min", "max", "file", "compare"))
	a := Argument{Type: read.Text(v.Get("type")), File: read.Text(v.Get("file"))}
	if a.Type = cmp.Or(typeAliases[a.Type], strings.TrimSuffix(a.Type, "_t")); a.ElementSize() == 0 {
		read.Keep(v.Errorf("the type %q is not %s", a.Type, words.Or(slices.Sorted(maps.Keys(elementSizes)))))
		return a
	}
	if a.File != "" && !filepath.IsAbs(a.File) {
		a.File = filepath.Join(dir, a.File)
	}
	if count := v.Get("count"); count.Exists() {
		if a.Count = read.ofProblem(r, count); a.Count < 1 || a.Count > maxProblem {
			read.Keep(count.Errorf("%d is no count of elements", a.Count))
		}
	}
	if value := v.Get("value"); value.Exists() == a.IsBuffer() {
		read.Keep(v.Errorf("give either a value, for a scalar, or a count or a file, for a buffer"))
	} else if value.Exists() {
		a.Bits = read.scalar(r, &a, value)
	}
	a.Unchecked = v.Get("compare").Exists() && !read.Bool(v.Get("compare"))
	read.fill(&a, v)
	return a
}

func (read *ruleReader) fill(a *Argument, v tomlfile.Value) {
	fill := read.Text(v.Get("fill"))
	if a.Random = fill == "random"; fill != "" && (fill != "zero" && !a.Random || a.File != "" || !a.IsBuffer()) {
		read.Keep(v.Get("fill").Errorf(`a buffer that has no file is filled with "zero" or "random"`))
	}
	if a.IsFloat() {
		a.Max = 1
	}
	if !v.Get("min").Exists() && !v.Get("max").Exists() {
		return
	}
	least, most := a.bounds()
	a.Min = read.Float(v.Get("min"), least, most)
	if v.Get("max").Exists() {
		a.Max = read.Float(v.Get("max"), least, most+1)
	}
	if !a.Random || a.Max <= a.Min {
		read.Keep(v.Errorf(`min and max go with fill = "random", and max must be the larger`))
	}
}

// bounds returns the least and the largest value of the type.
func (a *Argument) bounds() (least, most float64) {
	values := math.Exp2(float64(8 * a.ElementSize()))
	switch {
	case a.IsFloat():
		return -math.MaxFloat32, math.MaxFloat32
	case a.Type[0] == 'u':
		return 0, values - 1
	}
	return -values / 2, values/2 - 1
}

func (read *ruleReader) scalar(r *rule, a *Argument, v tomlfile.Value) uint64 {
	x, isFraction := v.Raw().(float64)
	var n int64
	if !isFraction || !a.IsFloat() {
		n = read.ofProblem(r, v)
		x = float64(n)
	}
	switch least, most := a.bounds(); {
	case a.Type == "double":
		return math.Float64bits(x)
	case x < least || x > most:
		read.Keep(v.Errorf("%v does not fit %s", x, a.Type))
	case a.Type == "float":
		return uint64(math.Float32bits(float32(x)))
	}
	return uint64(n)
}

// ofProblem reads a whole number, or an expression in the problem's sizes.
func (read *ruleReader) ofProblem(r *rule, v tomlfile.Value) int64 {
	source, isText := v.Raw().(string)
	if !isText {
		return read.Int(v, math.MinInt64, math.MaxInt64)
	}
	e, err := expr.Number(source, conditionVariables[len(sizeVariables):])
	var n int64
	if err == nil {
		if n, err = e.Eval(r.problem[:]); err != nil {
			err = fmt.Errorf("%q: %w", source, err)
		}
	}
	if err != nil {
		read.Keep(v.Errorf("%w", err))
	}
	return n
}
