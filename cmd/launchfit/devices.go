package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/internal/basics/toolchain"
	"github.com/launchfit/launchfit/internal/basics/words"
	"github.com/launchfit/launchfit/internal/output/termtable"
)

type devicesCommand struct {
	*console
	importPath          string
	archs, toml, detect bool
}

func newDevicesCommand(c *console) *cobra.Command {
	d := &devicesCommand{console: c}
	cmd := &cobra.Command{
		Use:   "devices [NAME]",
		Short: "List the known GPUs, or show the limits of one",
		Example: `  launchfit devices
  launchfit devices "RTX A5000"
  launchfit devices --detect
  deviceQuery | launchfit devices --import - > my-board.toml`,
		ValidArgsFunction: completeDevices,
		RunE:              func(_ *cobra.Command, args []string) error { return d.run(strings.Join(args, " ")) },
	}
	c.addJSONFlag(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&d.archs, "archs", false, "list the architectures instead of the products")
	flags.BoolVar(&d.detect, "detect", false, "show the GPUs of this machine")
	flags.BoolVar(&d.toml, "toml", false, "print the device as a file that -d takes")
	flags.StringVar(&d.importPath, "import", "", "turn deviceQuery's output in `FILE` (- for standard input) into a device file")
	cmd.MarkFlagsMutuallyExclusive("json", "toml")
	cmd.MarkFlagsMutuallyExclusive("archs", "import", "detect")
	return cmd
}

func (d *devicesCommand) run(name string) error {
	if d.detect && name == "" {
		name, d.detect = "native", false
	}
	found, err := d.find(name)
	switch {
	case err != nil:
		return err
	case d.json:
		return d.printJSON(list("devices", found, newDeviceJSON))
	case d.toml || d.importPath != "":
		if len(found) > 1 && name == "" && d.importPath == "" {
			return errors.New("--toml needs the name of one device")
		} else if len(found) > 1 {
			d.warn(fmt.Sprintf("there are %d GPUs, and a device file holds one: this is the first", len(found)))
		}
		d.printf("%s", found[0].TOML())
	case d.archs:
		d.printArchs(found)
	case name == "":
		d.printProducts(found)
	default:
		for _, device := range found {
			d.printDevice(device)
		}
	}
	return nil
}

func (d *devicesCommand) find(name string) ([]devices.Device, error) {
	switch {
	case name != "" && (d.archs || d.detect || d.importPath != ""):
		return nil, errors.New("give a name or a flag that selects devices, not both")
	case name != "":
		return resolve(name, "")
	case d.importPath == "-":
		text, err := textfile.Read("standard input", d.stdin)
		if err != nil {
			return nil, err
		}
		return devices.Parse("standard input", text)
	case d.importPath != "":
		return devices.ReadFile(d.importPath)
	case d.archs:
		return genericDevices(), nil
	}
	return devices.Products(), nil
}

func (d *devicesCommand) printProducts(all []devices.Device) {
	table := termtable.New(termtable.Text("DEVICE"), termtable.Text("ARCH"), termtable.Number("SMS"), termtable.Figure("GB/S"), termtable.Extra("PRODUCT"))
	for _, device := range all {
		table.Add(device.ID, device.CC, device.SMs, nonZero(int(device.Bandwidth+0.5)), device.Name)
	}
	d.printTable(table)
}

func (d *devicesCommand) printArchs(all []devices.Device) {
	table := termtable.New(termtable.Text("ARCH"), termtable.Text("FAMILY"), termtable.Number("REGS/BLOCK"), termtable.Number("SMEM/BLOCK"),
		termtable.Figure("THREADS/SM"), termtable.Figure("BLOCKS/SM"), termtable.Extra("TOOLKITS"))
	for _, a := range all {
		table.Add(a.CC, family(a), words.Number(a.RegsPerBlock), words.Number(a.SmemPerBlockOptIn), a.MaxThreadsPerSM, a.MaxBlocksPerSM, toolkitSpan(a))
	}
	d.printTable(table)
}

// toolkitSpan returns the CUDA releases that can build for a device.
func toolkitSpan(d devices.Device) string {
	return toolchain.Span{First: toolchain.Version(d.FirstToolkit), Last: toolchain.Version(d.LastToolkit)}.String()
}

func family(d devices.Device) string {
	if d.Tegra() {
		return d.Family + " (Tegra)"
	}
	return d.Family
}

func (d *devicesCommand) printDevice(device devices.Device) {
	d.printf("%s\n", words.Printable(device.String()))
	row := func(wanted bool, label, format string, args ...any) {
		if wanted {
			d.printf("  %-20s%s\n", label, fmt.Sprintf(format, args...))
		}
	}
	n := words.Number[int]
	row(true, "compute capability", "%s, %s", device.CC.Dotted(), family(device))
	row(true, "nvcc flag", "-gencode arch=compute_%d,code=%s", int(device.CC), device.CC)
	row(true, "toolkits", "%s", toolkitSpan(device))
	row(device.CUDA.Known(), "CUDA on the device", "%s", device.CUDA)
	row(device.SMs > 0 && device.DefaultSMs == 0, "SMs", "%d", device.SMs)
	row(device.DefaultSMs > 0, "SMs", "%d, of which the default power mode shows %d", device.SMs, device.DefaultSMs)
	row(device.Bandwidth > 0, "bandwidth", "%g GB/s", device.Bandwidth)
	row(device.L2 > 0, "L2 cache", "%s bytes", n(device.L2))
	row(true, "an SM holds", "%s threads, %d blocks", n(device.MaxThreadsPerSM), device.MaxBlocksPerSM)
	row(true, "registers", "%s per block, %s per SM", n(device.RegsPerBlock), n(device.RegsPerSM))
	row(true, "shared memory", "%s bytes per block, %s per SM", n(device.SmemPerBlock), n(device.SmemPerSM))
	row(device.SmemPerBlockOptIn > device.SmemPerBlock, "with the opt-in", "%s bytes per block", n(device.SmemPerBlockOptIn))
	row(device.MaxCluster > 0, "clusters", "up to %d blocks", device.MaxCluster)
	row(!device.CooperativeLaunch, "cooperative launch", "no")
	row(device.Evidence != "", "evidence", "%s", device.Evidence)
	if device.Name == device.CC.String() {
		var ids []string
		for _, p := range slices.DeleteFunc(devices.Products(), func(p devices.Device) bool { return p.CC != device.CC }) {
			ids = append(ids, p.ID)
		}
		row(len(ids) > 0, "products", "%s", words.Some(ids, 3))
	}
}

type deviceJSON struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	CC   string `json:"cc"`
	devices.Arch
	Tegra      bool             `json:"tegra"`
	Class      *string          `json:"class"`
	SMs        *int             `json:"sm_count"`
	DefaultSMs *int             `json:"default_sm_count"`
	Bandwidth  *float64         `json:"bandwidth"`
	L2         *int             `json:"l2"`
	CUDA       *devices.Version `json:"cuda"`
	Evidence   *string          `json:"evidence"`
}

func newDeviceJSON(d devices.Device) deviceJSON {
	return deviceJSON{
		ID: d.ID, Name: d.Name, CC: d.CC.Dotted(), Arch: d.Arch, Tegra: d.Tegra(), Class: orNull(d.Class), SMs: orNull(d.SMs),
		DefaultSMs: orNull(d.VisibleSMs()), Bandwidth: orNull(d.Bandwidth), L2: orNull(d.L2), CUDA: orNull(d.CUDA), Evidence: orNull(d.Evidence),
	}
}
