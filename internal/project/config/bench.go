package config

import (
	"math"
	"regexp"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/internal/project/workload"
)

const defaultTolerance = 1e-5

// workload reads a rule's bench table.
func (read *Reader) workload(r *Rule, v tomlfile.Value, dir string) *workload.Workload {
	read.Keep(v.Only("kernel", "reference", "args", "tolerance", "abs_tolerance", "reset", "command", "figure"))
	w := &workload.Workload{
		Kernel:       read.Text(v.Get("kernel")),
		Tolerance:    defaultTolerance,
		AbsTolerance: read.Float(v.Get("abs_tolerance"), 0, math.MaxFloat64),
		Reset:        read.Bool(v.Get("reset")),
		Dir:          dir,
		TimePattern:  read.Text(v.Get("figure")),
	}
	if tolerance := v.Get("tolerance"); tolerance.Exists() {
		w.Tolerance = read.Float(tolerance, 0, 1)
	}
	if reference := v.Get("reference"); reference.Exists() {
		w.Reference = read.Dim(reference, devices.MaxThreadsPerBlock)
	} else if r.Exact {
		w.Reference = r.ExactBlock()
	}
	w.Command = read.command(v.Get("command"))
	for _, item := range v.Get("args").List() {
		w.Args = append(w.Args, read.argument(r, item, dir))
	}

	hasArgs := v.Get("args").Exists()
	hasCommand := len(w.Command) > 0
	switch {
	case hasArgs && hasCommand, !hasArgs && !hasCommand:
		read.Keep(v.Errorf("give either args or command"))
	case hasCommand:
		read.checkTimePattern(w.TimePattern, v.Get("figure"))
	case w.TimePattern != "":
		read.Keep(v.Get("figure").Errorf("a figure is read from a command's output, and cannot go with args"))
	case r.Rank == 0:
		read.Keep(v.Errorf("timing needs the rule's problem, which sets the grid"))
	case w.Reference.IsZero():
		read.Keep(v.Errorf("name a block at which the kernel is correct, as in reference = [256]"))
	}
	return w
}

// command reads a line for the shell, or a list of a program and its arguments.
func (read *Reader) command(v tomlfile.Value) []string {
	var command []string
	for _, item := range v.List() {
		command = append(command, read.Text(item))
	}
	if len(command) > 0 && strings.TrimSpace(command[0]) == "" {
		read.Keep(v.Errorf("the command is empty"))
	}
	if line, isLine := v.Raw().(string); isLine {
		return []string{"sh", "-c", line}
	}
	return command
}

func (read *Reader) checkTimePattern(pattern string, v tomlfile.Value) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		read.Keep(v.Errorf("%w", err))
	} else if pattern != "" && compiled.NumSubexp() == 0 {
		read.Keep(v.Errorf("put the number in brackets, as in 'time: ([0-9.]+)'"))
	}
}
