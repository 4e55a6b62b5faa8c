package devices_test

import (
	"fmt"
	"log"

	"github.com/launchfit/launchfit/devices"
)

func Example() {
	nano, err := devices.Lookup("Jetson Nano")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(nano, "gives a block", nano.RegsPerBlock, "registers")

	// A module that was built for a desktop GPU alone.
	choice := nano.Choose([]devices.Image{{Target: devices.Target{CC: 86}}})
	fmt.Println(choice.Verdict, choice.Error)
	// Output:
	// Jetson Nano 4GB (sm_53) gives a block 32768 registers
	// fails cudaErrorNoKernelImageForDevice
}

func ExampleCover() {
	var gpus []devices.Device
	for _, name := range []string{"orin nano", "2080Ti"} {
		d, err := devices.Lookup(name)
		if err != nil {
			log.Fatal(err)
		}
		gpus = append(gpus, d)
	}
	coverage, err := devices.Cover(gpus, devices.CoverOptions{})
	if err != nil {
		log.Fatal(err)
	}
	words, err := devices.Spell("cmake", coverage.Targets)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(words[0])
	// Output: -DCMAKE_CUDA_ARCHITECTURES=75-real;87
}
