package tuner_test

import (
	"fmt"
	"log"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
)

func Example() {
	program, err := input.Read([]string{"../examples/nano/build.log"}, input.Options{})
	if err != nil {
		log.Fatal(err)
	}
	config, err := tuner.ParseConfig("launchfit.toml", `
		devices = ["jetson-nano"]

		[kernel.median]
		problem = [1920, 1080]
		block = { x = [32], y = [16, 32] }
	`)
	if err != nil {
		log.Fatal(err)
	}
	targets, err := config.Devices(devices.Resolve)
	if err != nil {
		log.Fatal(err)
	}

	result, err := tuner.Tune(program, targets, tuner.Options{Config: config})
	if err != nil {
		log.Fatal(err)
	}
	// A rule that cannot be met is no error.
	for _, failure := range result.Failures {
		fmt.Println(failure.Headline())
	}
	for _, pick := range result.Picks {
		if pick.Basis != tuner.Assumed {
			fmt.Printf("%s on %s: block %s, grid %s\n", pick.Name, pick.Device, pick.Block, pick.Grid)
		}
	}
	// Output: median on Jetson Nano 4GB (sm_53): block 32x16, grid 60x68
}
