// Package detect finds the GPUs of this machine.
package detect

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/gpu/cuda"
)

// A machine is the three ways to learn of GPUs, best first.
type machine struct {
	driver func() ([]devices.Report, error)
	root   fs.FS
	smi    func() string
}

// Devices returns this machine's GPUs. It asks the driver, and failing that a Jetson's device tree
// or nvidia-smi.
func Devices() ([]devices.Device, error) { return machine{askDriver, os.DirFS("/"), askSMI}.devices() }

func askDriver() ([]devices.Report, error) {
	gpus, err := cuda.GPUs()
	reports := make([]devices.Report, len(gpus))
	for i := 0; err == nil && i < len(gpus); i++ {
		reports[i], err = gpus[i].Report()
	}
	return reports, err
}

func askSMI() string {
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, "nvidia-smi", "--query-gpu=compute_cap,name", "--format=csv,noheader").Output() // No output is no GPU.
	return string(out)
}

func (m machine) devices() ([]devices.Device, error) {
	module, isJetson := m.jetson()
	reports, driverErr := m.driver()
	switch {
	case driverErr != nil && isJetson:
		return []devices.Device{module}, nil
	case driverErr != nil:
		if found := parseSMI(m.smi()); len(found) > 0 {
			return found, nil
		}
		return nil, driverErr
	}
	var found []devices.Device
	for _, r := range reports {
		d, err := r.Device()
		if err != nil {
			return nil, err
		}
		// The driver calls every module of a family by one name.
		if isJetson && module.CC == d.CC && module.Class != "" {
			d.ID, d.Name, d.Bandwidth = module.ID, module.Name, module.Bandwidth
		}
		found = append(found, d)
	}
	return found, nil
}

var l4tRelease = regexp.MustCompile(`^# R(\d+) .*?REVISION: (\d+)`)

// jetPackCUDA gives the CUDA version of each L4T release, newest first.
var jetPackCUDA = []struct{ l4t, cuda devices.Version }{
	{version(39, 0), version(13, 2)}, {version(38, 0), version(13, 0)}, {version(36, 4), version(12, 6)}, {version(36, 0), version(12, 2)},
	{version(34, 0), version(11, 4)}, {version(32, 4), version(10, 2)}, {version(32, 0), version(10, 0)},
}

func version(major, minor int) devices.Version { return devices.Version{Major: major, Minor: minor} }

func (m machine) jetson() (devices.Device, bool) {
	// Either file may be missing, as in a container.
	compatible, _ := fs.ReadFile(m.root, "proc/device-tree/compatible")
	release, _ := fs.ReadFile(m.root, "etc/nv_tegra_release")
	d, ok := devices.FromDeviceTree(string(compatible))
	if found := l4tRelease.FindSubmatch(release); found != nil {
		major, _ := strconv.Atoi(string(found[1]))
		minor, _ := strconv.Atoi(string(found[2]))
		for _, r := range jetPackCUDA {
			if version(major, minor).Compare(r.l4t) >= 0 {
				d.CUDA = r.cuda
				break
			}
		}
	}
	return d, ok
}

func parseSMI(out string) []devices.Device {
	var found []devices.Device
	for line := range strings.Lines(out) {
		capability, name, _ := strings.Cut(line, ",")
		target, err := devices.ParseTarget(capability)
		d, notListed := devices.Lookup(name)
		if notListed != nil || err == nil && d.CC != target.CC {
			d, notListed = devices.Report{Name: strings.TrimSpace(name), CC: target.CC}.Device()
			notListed = cmp.Or(err, notListed)
		}
		if notListed == nil {
			found = append(found, d)
		}
	}
	return found
}
