package input_test

import (
	"fmt"
	"log"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy/input"
)

func Example() {
	program, err := input.Read([]string{"../../examples/nano/build.log"}, input.Options{})
	if err != nil {
		log.Fatal(err)
	}
	launches, err := input.ReadLaunches("../../examples/nano/launches.csv", nil)
	if err != nil {
		log.Fatal(err)
	}
	nano, err := devices.Lookup("jetson-nano")
	if err != nil {
		log.Fatal(err)
	}

	loaded := program.On(nano)
	for _, launch := range launches {
		finding := loaded.Check(launch)
		fmt.Printf("%s at %s: %s, with at most %s threads\n", launch.Kernel, launch.Block, finding.Verdict,
			finding.MaxThreads)
	}
	// Output:
	// gain at 1024: ok, with at most 1024 threads
	// blur at 32x32: ok, with at most 1024 threads
	// median at 32x32: fails, with at most 512 threads
	// transpose at 32x32: ok, with at most 1024 threads
}
