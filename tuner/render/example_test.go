package render_test

import (
	"fmt"
	"log"
	"maps"
	"slices"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

func Example() {
	program, err := input.Read([]string{"../../examples/nano/build.log"}, input.Options{})
	if err != nil {
		log.Fatal(err)
	}
	config, err := tuner.ReadConfig("../../examples/nano/launchfit.toml")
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

	headers, err := render.Headers(result, config.Namespace)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(slices.Sorted(maps.Keys(headers)))
	// Output: [launch_config.h launch_config_sm53.h]
}
