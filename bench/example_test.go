//go:build unix

package bench_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/launchfit/launchfit/bench"
	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

// This times a command, which here only pretends to run a kernel. A rule with args instead needs a
// GPU, a program that was read with KeepCode, and Options.Worker.
func Example() {
	config, err := tuner.ParseConfig("launchfit.toml", `
[kernel.gain]
problem = [1000000]
block = { x = [64, 128, 256] }

[kernel.gain.bench]
command = 'case $LAUNCHFIT_THREADS in 64) echo wrong sum; exit 1;; 128) echo 4.5 ms;; *) echo 9 ms;; esac'
figure = '([0-9.]+) ms'
`)
	if err != nil {
		panic(err)
	}
	gpu, err := devices.Lookup("jetson-nano")
	if err != nil {
		panic(err)
	}
	kernel := occupancy.Kernel{Symbol: "gain", Target: devices.Target{CC: gpu.CC}, Registers: occupancy.Exactly(20)}
	program := input.NewProgram([]occupancy.Kernel{kernel})
	trials, err := tuner.Trials(program, gpu, config)
	if err != nil {
		panic(err)
	}
	dir, err := os.MkdirTemp("", "example")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	options := bench.Options{File: filepath.Join(dir, tuner.MeasurementsName)}
	outcomes, err := bench.Run(context.Background(), trials, options)
	if err != nil {
		panic(err)
	}
	gain := outcomes[0]
	fmt.Printf("%s threads are %g times as fast as 256\n", gain.Winner, gain.Speedup(occupancy.Dim3{256, 1, 1}))
	fmt.Println("64:", gain.Timing(occupancy.Dim3{64, 1, 1}).Rejected)
	// Output:
	// 128 threads are 2 times as fast as 256
	// 64: the command ended with exit status 1: wrong sum
}
