package occupancy_test

import (
	"fmt"
	"log"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/occupancy"
)

func Example() {
	nano, err := devices.Lookup("jetson-nano")
	if err != nil {
		log.Fatal(err)
	}
	kernel := occupancy.Kernel{Registers: occupancy.Exactly(68)}

	// Every axis counts, so one that is not used is 1.
	launch := occupancy.Launch{Block: occupancy.Dim3{32, 8, 1}, Grid: occupancy.Dim3{60, 135, 1}}
	r := occupancy.Evaluate(&nano, &kernel, &launch)
	fmt.Printf("%s: %d blocks per SM, limited by %s\n", r.Verdict, r.BlocksPerSM, r.Limiter)

	launch.Block = occupancy.Dim3{32, 32, 1}
	diagnosis := occupancy.Explain(&nano, &kernel, &launch)
	fmt.Println(diagnosis.Error)
	fmt.Println(diagnosis.Reason)
	// Output:
	// ok: 3 blocks per SM, limited by registers
	// cudaErrorLaunchOutOfResources
	// 32x32 threads at 68 registers need 73,728 registers; a block may hold 32,768
}
