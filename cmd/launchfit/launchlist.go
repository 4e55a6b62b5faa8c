package main

import (
	"errors"
	"slices"

	"github.com/launchfit/launchfit/internal/project/recording"
	"github.com/launchfit/launchfit/occupancy/input"
)

// readLaunchList returns the launches of --launches, or nil if its path is "". It says what those of a recording lack.
// inputs are the paths that the command reads its program from.
func (c *console) readLaunchList(path string, inputs []string) ([]input.Launch, error) {
	switch {
	case path == "":
		return nil, nil
	case path == "-" && slices.Contains(inputs, "-"):
		return nil, errors.New("standard input cannot be both an input and the launches")
	}
	listed, err := input.ReadLaunches(path, c.stdin)
	if err != nil || !recording.Is(path) {
		return listed, err
	}
	r, err := recording.Read(path)
	if err != nil {
		return nil, err
	}
	c.warn(r.Gaps()...)
	return listed, nil
}
