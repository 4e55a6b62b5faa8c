package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/occupancy/input"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/render"
)

// largeProgram returns 10,000 kernels for 8 devices, and a config with a 2-D rule for each kernel.
func largeProgram() (program *input.Program, targets []devices.Device, config string) {
	for _, name := range []string{"nano", "tx2", "xavier", "t4", "a100", "3090", "agx-orin", "h100"} {
		targets = append(targets, testenv.Must(devices.Lookup(name)))
	}
	var kernels []occupancy.Kernel
	var rules strings.Builder
	for i := range 10_000 {
		for _, d := range targets {
			kernels = append(kernels, occupancy.Kernel{
				Symbol:     fmt.Sprintf("_Z11kernel%05dPf", i),
				Target:     devices.Target{CC: d.CC},
				Registers:  occupancy.Exactly(16 + i%100),
				StaticSmem: occupancy.Exactly(i % 97 * 64),
			})
		}
		fmt.Fprintf(&rules, "[kernel.kernel%05d]\nproblem = [%d, 1080]\n", i, 1000+i)
	}
	return input.NewProgram(kernels), targets, rules.String()
}

func BenchmarkRender(b *testing.B) {
	program, targets, rules := largeProgram()
	for name, text := range map[string]string{"no rules": "", "a 2-D rule each": rules} {
		config := testenv.Must(tuner.ParseConfig("launchfit.toml", text))
		result := testenv.Must(tuner.Tune(program, targets, tuner.Options{Config: config}))
		b.Run("headers/"+name, func(b *testing.B) {
			for b.Loop() {
				testenv.Must(render.Headers(result, ""))
			}
		})
		b.Run("table/"+name, func(b *testing.B) {
			for b.Loop() {
				testenv.Must(render.TOML(result))
			}
		})
	}
	b.Run("starter", func(b *testing.B) {
		for b.Loop() {
			render.Starter(program, targets, nil)
		}
	})
}
