package devices

import (
	"reflect"
	"strings"
	"testing"
)

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"jetson-nano": "jetson-nano-4gb", "Jetson_Nano": "jetson-nano-4gb", "NVIDIA Tegra X1": "jetson-nano-4gb",
		"Jetson Nano 2GB (Maxwell)": "jetson-nano-2gb", "NVIDIA Jetson Nano Developer Kit": "jetson-nano-4gb",
		"RTX A5000": "rtx-a5000", "2080Ti": "geforce-rtx-2080-ti", "rtx2080ti 22G": "geforce-rtx-2080-ti",
		"NVIDIA GeForce RTX 2070 with Max-Q Design": "geforce-rtx-2070", "NVIDIA 3090": "geforce-rtx-3090",
		"NVIDIA DGX Spark (GB10)": "dgx-spark", "v100": "tesla-v100-sxm2-16gb", "xavier": "jetson-xavier-nx",
		"750": "geforce-gtx-750", "NVIDIA H100 80GB HBM3": "h100-sxm", "orin nano": "jetson-orin-nano-8gb",
		"sm_53": "sm_53", "5.3": "sm_53", "53": "sm_53", "SM120": "sm_120", "sm_90a": "sm_90", "compute_80": "sm_80",
		"agx-orin@14": "jetson-agx-orin-64gb@14",
	} {
		if d, err := Lookup(name); err != nil || d.ID != want {
			t.Errorf("Lookup(%q) = %s, %v; want %s", name, d.ID, err, want)
		}
	}
}

func TestLookupRefuses(t *testing.T) {
	for name, want := range map[string]string{
		"sm_84": "sm_86, sm_80", "8.4": "sm_86", "titan x": "titan-x-pascal (sm_61)", "RTX 6000": "different architectures",
		"jetson": "different architectures", "jetson axvier nx": "jetson-xavier-nx", "RTX 3000": "unknown device",
		"": "unknown device", "nano@0": "SM count", "nano@99999999999999999999": "SM count",
	} {
		if _, err := Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Lookup(%q): %v; want an error with %q", name, err, want)
		}
	}
}

func TestEveryCatalogueNameFindsItsArchitecture(t *testing.T) {
	for _, p := range products() {
		if d, err := Lookup(p.ID); err != nil || d.ID != p.ID {
			t.Errorf("Lookup(%q) = %s, %v", p.ID, d.ID, err)
		}
		for _, name := range append(append([]string{p.Name}, p.Aliases...), p.DriverNames...) {
			if d, err := Lookup(name); err != nil || d.CC != p.CC {
				t.Errorf("Lookup(%q) = %s, %v; want %s", name, d, err, p.CC)
			}
		}
	}
}

func TestArchitecturesAreConsistent(t *testing.T) {
	for _, a := range Archs() {
		changed := a
		if err := changed.reconcile(); err != nil || !reflect.DeepEqual(a, changed) || a.RegAllocUnit&(a.RegAllocUnit-1) != 0 || a.SmemAllocUnit&(a.SmemAllocUnit-1) != 0 {
			t.Errorf("%s has contradictory limits: %v", a.CC, err)
		}
	}
}

func TestAMIGSliceHasNoKnownSMCount(t *testing.T) {
	if d, err := Lookup("NVIDIA A100-SXM4-40GB MIG 1g.5gb"); err != nil || d.CC != 80 || d.SMs != 0 {
		t.Errorf("got %+v, %v", d, err)
	}
}
