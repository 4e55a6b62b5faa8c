package render_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

func tuneClusterGrids(t *testing.T, config string) *tuner.Result {
	cubin := testenv.Path(t, "testdata/cuda13/cluster_grid.cubin")
	program := testenv.Must(input.Read([]string{cubin}, input.Options{}))
	options := tuner.Options{Config: testenv.Must(tuner.ParseConfig("launchfit.toml", config))}
	return testenv.Must(tuner.Tune(program, []devices.Device{testenv.Must(devices.Lookup("h100"))}, options))
}

func TestGridsThatCountClusters(t *testing.T) {
	result := tuneClusterGrids(t, `
[kernel.in_fours]
problem = [600]
[kernel.in_blocks]
problem = [600]
block = [64]
[kernel.stacked]
problem = [64, 12]`)
	want := map[string]occupancy.Dim3{"in_fours": {3, 1, 1}, "in_blocks": {12, 1, 1}, "stacked": {2, 3, 1}}
	for _, pick := range result.Picks {
		if pick.Grid != want[pick.Name] {
			t.Errorf("%s has the grid %s, want %s", pick.Name, pick.Grid, want[pick.Name])
		}
	}

	dir := t.TempDir()
	writeHeaders(t, dir, result, "")
	testenv.Write(t, dir, "main.cpp", `#include <cstdio>
#include "launch_config_sm90.h"
using namespace launchfit::sm90;
int main() {
  std::printf("%u %u %u", in_fours::launch(600).grid.x, in_blocks::launch(600).grid.x, stacked::launch(64, 12).grid.y);
}`)
	testenv.Run(t, dir, "g++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "main.cpp", "-o", "main")
	if got := testenv.Run(t, dir, filepath.Join(dir, "main")); got != "3 12 3" {
		t.Errorf("the headers give the grids %s", got)
	}
}

func TestOneRuleForGridsOfBlocksAndOfClusters(t *testing.T) {
	result := tuneClusterGrids(t, "[kernel.both]\nmatch = 'in_*'\nproblem = [600]\nblock = [64]")
	if !strings.Contains(strings.Join(result.Warnings, "\n"), "give each a rule of its own") {
		t.Errorf("the warnings are %q", result.Warnings)
	}
}
