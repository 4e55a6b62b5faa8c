package tuner_test

import (
	"math"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

const benchTable = "[kernel.scale]\nproblem = [1000]\n[kernel.scale.bench]\n"

// scaleKernel is scale(float*, int), for a Jetson Nano.
func scaleKernel() occupancy.Kernel {
	k := kernel("_Z5scalePfi", 53, 20)
	k.ParamSizes, k.CodeHash = []int{8, 4}, "first"
	return k
}

func trialsFor(k occupancy.Kernel, config string) ([]tuner.Trial, error) {
	c, err := tuner.ParseConfig(filepath.Join("project", "launchfit.toml"), config)
	if err != nil {
		return nil, err
	}
	return tuner.Trials(input.NewProgram([]occupancy.Kernel{k}), lookup("nano")[0], c)
}

func TestArgumentsAreRead(t *testing.T) {
	k := kernel("scale", 53, 20)
	k.ParamSizes = []int{8, 8, 8, 4, 8, 2}
	trials, err := trialsFor(k, benchTable+`reference = [96]
args = [
  { type = "float", count = "problem_x * 2", fill = "random" },
  { type = "int", count = 7, fill = "random", min = -1, max = 9, compare = false },
  { type = "uint8_t", file = "in.raw" },
  { type = "float", value = 2 },
  { type = "double", value = 0.5 },
  { type = "int16", value = -1 },
]`)
	if err != nil {
		t.Fatal(err)
	}
	want := []tuner.Argument{
		{Type: "float", Count: 2000, Random: true, Max: 1},
		{Type: "int32", Count: 7, Random: true, Min: -1, Max: 9, Unchecked: true},
		{Type: "uint8", File: filepath.Join("project", "in.raw")},
		{Type: "float", Bits: uint64(math.Float32bits(2)), Max: 1},
		{Type: "double", Bits: math.Float64bits(0.5), Max: 1},
		{Type: "int16", Bits: math.MaxUint64},
	}
	got := trials[0]
	if !reflect.DeepEqual(got.Workload.Args, want) ||
		got.Reference.Block != (dim{96, 1, 1}) || got.Reference.Grid != (dim{11, 1, 1}) {
		t.Errorf("%+v at %+v", got.Workload.Args, got.Reference)
	}
}

func TestBadBenchTablesNameFileLineAndCause(t *testing.T) {
	args := func(list string) string { return "reference = [256]\nargs = [" + list + "]" }
	const buffer, scalar = "{type = 'float', count = 9}", "{type = 'int', value = 9}"
	for table, want := range map[string]string{
		"":                                   "give either args or command",
		"command = 'make'\nargs = []":        "give either args or command",
		"comand = 'make'":                    ":4: kernel.scale.bench.comand: unknown key; did you mean command?",
		"command = ' '":                      ":4: kernel.scale.bench.command: the command is empty",
		"command = ['make', 3]":              "expected a string",
		"command = 'make'\nfigure = '('":     ":5: kernel.scale.bench.figure: error parsing regexp",
		"command = 'make'\nfigure = '[0-9]'": "put the number in brackets",
		"figure = '(.)'\n" + args(buffer):    ":4: kernel.scale.bench.figure: a figure is read from a command's output",
		"tolerance = 2\n" + args(buffer):     "2 is not from 0 to 1",
		"args = []":                          "name a block at which the kernel is correct",

		args("{type = 'half', count = 9}"):                          `the type "half" is not double`,
		args("{type = 'int'}"):                                      "give either a value",
		args("{type = 'int', value = 1, count = 1}"):                "give either a value",
		args("{type = 'int', count = 'problem_x - 1000'}"):          "0 is no count of elements",
		args("{type = 'int', count = '1 / (problem_x - 1000)'}"):    "division by zero",
		args("{type = 'int', count = 'threads'}"):                   "threads",
		args("{type = 'uint8', value = 256}"):                       "256 does not fit uint8",
		args("{type = 'int', value = 1.5}"):                         "expected a whole number",
		args("{type = 'int', count = 1, fill = 'ones'}"):            `filled with "zero" or "random"`,
		args("{type = 'int', file = 'a', fill = 'zero'}"):           "a buffer that has no file",
		args("{type = 'int', count = 1, max = 5}"):                  `min and max go with fill = "random"`,
		args("{type = 'int', count = 1, fill = 'random', min = 5}"): "max must be the larger",

		args(buffer):                 "args has 1 argument, and scale(float*, int) takes 2",
		args(buffer + ", " + buffer): "argument 2 is a buffer",
		args("{type = 'size_t', value = 1}, " + scalar):                  "argument 1 is a scalar uint64",
		"reference = [1024, 2]\nargs = [" + buffer + ", " + scalar + "]": "the reference block does not launch",
	} {
		_, err := trialsFor(scaleKernel(), benchTable+table)
		if err == nil || !strings.Contains(err.Error(), "launchfit.toml:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v; want %q", table, err, want)
		}
	}
	_, err := trialsFor(scaleKernel(), "[kernel.scale.bench]\n"+args(buffer))
	if err == nil || !strings.Contains(err.Error(), "needs the rule's problem") {
		t.Errorf("with no problem: %v", err)
	}
}

func FuzzBenchTable(f *testing.F) {
	f.Add("reference = [256]\nreset = true\n" +
		"args = [{type = 'float', count = 'problem_x', fill = 'random', min = -1.5}, " +
		"{type = 'int', value = 'problem_x'}]")
	f.Add("command = ['make', 'run']\nfigure = 'time: ([0-9.]+)'")
	f.Fuzz(func(t *testing.T, table string) {
		trials, err := trialsFor(scaleKernel(), benchTable+table)
		if err != nil {
			return
		}
		for _, trial := range trials {
			w := trial.Workload
			if len(trial.Launches) == 0 || (len(w.Command) > 0) == (len(w.Args) > 0) {
				t.Errorf("%d launches of %+v", len(trial.Launches), w)
			}
			for _, a := range w.Args {
				if a.ElementSize() == 0 || a.Count*int64(a.ElementSize()) < 0 || a.Max < a.Min {
					t.Errorf("%+v", a)
				}
			}
		}
	})
}
