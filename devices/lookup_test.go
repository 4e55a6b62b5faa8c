package devices

import (
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestLookup(t *testing.T) {
	for name, want := range map[string]string{
		"jetson-nano": "jetson-nano-4gb", "Jetson_Nano": "jetson-nano-4gb", "NVIDIA Tegra X1": "jetson-nano-4gb",
		"Jetson Nano 2GB (Maxwell)": "jetson-nano-2gb", "NVIDIA Jetson Nano Developer Kit": "jetson-nano-4gb",
		"RTX A5000": "rtx-a5000", "2080Ti": "geforce-rtx-2080-ti", "rtx2080ti 22G": "geforce-rtx-2080-ti",
		"NVIDIA GeForce RTX 2070 with Max-Q Design": "geforce-rtx-2070-laptop", "NVIDIA 3090": "geforce-rtx-3090",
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
		"sm_84":            "sm_86, sm_80",
		"8.4":              "sm_86",
		"titan x":          "titan-x-pascal (sm_61)",
		"RTX 6000":         "different architectures",
		"jetson":           "different architectures",
		"jetson axvier nx": "jetson-xavier-nx",
		"RTX 3000":         "different architectures",
		"":                 "unknown device", "nano@0": "SM count", "nano@99999999999999999999": "SM count",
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
			wasSoldWithSeveralChips := !shareArch(named(name)) && slices.Contains(p.DriverNames, name)
			if d, err := Lookup(name); !wasSoldWithSeveralChips && (err != nil || d.CC != p.CC) {
				t.Errorf("Lookup(%q) = %s, %v; want %s", name, d, err, p.CC)
			}
		}
	}
}

func TestArchitecturesAreConsistent(t *testing.T) {
	for _, a := range Archs() {
		changed := a
		if err := changed.reconcile(); err != nil || !reflect.DeepEqual(a, changed) ||
			a.RegAllocUnit&(a.RegAllocUnit-1) != 0 || a.SmemAllocUnit&(a.SmemAllocUnit-1) != 0 {
			t.Errorf("%s has contradictory limits: %v", a.CC, err)
		}
	}
}

func TestNamesKeepTheWordsThatChangeTheProduct(t *testing.T) {
	for name, want := range map[string]string{
		"RTX 8000":                           "quadro-rtx-8000",
		"Quadro RTX A4000":                   "rtx-a4000",
		"Tesla A100":                         "a100-pcie-40gb",
		"Quadro K1200":                       "quadro-k1200",
		"M2000":                              "quadro-m2000",
		"M2000M":                             "quadro-m2000m",
		"680":                                "geforce-gtx-680",
		"gtx780m":                            "geforce-gtx-780m",
		"GTX 860M (Maxwell)":                 "geforce-gtx-860m-gm107",
		"GT 730 Kepler":                      "geforce-gt-730-gk208",
		"Titan X (Maxwell)":                  "geforce-gtx-titan-x",
		"GTX TitanX":                         "geforce-gtx-titan-x",
		"GTX Titan X (Pascal)":               "titan-x-pascal",
		"RTX 3050 Ti":                        "geforce-rtx-3050-ti-laptop",
		"RTX 3080 Max-Q":                     "geforce-rtx-3080-laptop",
		"RTX 3080 (notebook, 150 W)":         "geforce-rtx-3080-laptop",
		"RTX 3080 (Founders Edition)":        "geforce-rtx-3080",
		"RTX PRO 6000 Blackwell Max-Q":       "rtx-pro-6000-max-q",
		"NVIDIA RTX A2000 8GB Laptop GPU":    "rtx-a2000-laptop",
		"Quadro P2000 4GB":                   "quadro-p2000",
		"NVIDIA Corporation GV100 [TITAN V]": "titan-v",
		"NVIDIA Jetson AGX Xavier [16GB]":    "jetson-agx-xavier",
		"NVIDIA Jetson Orin NX (16GB ram)":   "jetson-orin-nx-16gb",
		"Hopper":                             "sm_90",
	} {
		if d, err := Lookup(name); err != nil || d.ID != want {
			t.Errorf("Lookup(%q) = %s, %v; want %s", name, d.ID, err, want)
		}
	}
}

func TestNamesOfOtherProductsAreRefused(t *testing.T) {
	for name, want := range map[string]string{
		"Quadro 4000":        "compute capability 2.0 is older than launchfit knows (3.0)",
		"Quadro 6000 6GB":    "compute capability 2.0 is older",
		"GTX 560 Ti":         "compute capability 2.1 is older",
		"Quadro 3000":        "the nearest are quadro-rtx-3000",
		"Quadro 4000 Mobile": "unknown device",
		"GeForce 8000":       "unknown device",
		"RTX 5880":           "the nearest are rtx-5880-ada",
		"GTX 780 (Mobile)":   "unknown device",
		"GTX 960 Max-Q":      "unknown device",
		"RTX 3060 (Super)":   "unknown device",
		"RTX 3090 (Turing)":  "unknown device",
		"Jetson Nano 8GB":    "the nearest are jetson-orin-nano-8gb",
		"Developer Kit":      "unknown device",
		"TitanX":             "geforce-gtx-titan-x (sm_52) and titan-x-pascal (sm_61)",
		"GeForce GT 730":     "geforce-gt-730-gk208 (sm_35) and the older GeForce GT 730 (sm_21)",
		"GTX 860M":           "geforce-gtx-860m-gk104 (sm_30) and geforce-gtx-860m-gm107 (sm_50)",
		"Blackwell":          "sm_100",
		"MIG 1g.10gb":        "name the GPU too",
	} {
		if _, err := Lookup(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Lookup(%q): %v; want an error with %q", name, err, want)
		}
	}
}

func TestEveryTooOldNameIsRefused(t *testing.T) {
	for _, p := range namedProducts() {
		if d, err := Lookup(p.names()[0]); p.isTooOld() && err == nil {
			t.Errorf("%s is taken for %s", p.label(), d)
		}
	}
}

func TestMIGProfiles(t *testing.T) {
	for _, c := range []struct {
		name string
		cc   CC
		sms  int
	}{
		{name: "A100 MIG 1g.5gb", cc: 80, sms: 14},
		{name: "NVIDIA A100-SXM4-40GB MIG 7g.40gb", cc: 80, sms: 98},
		{name: "NVIDIA-A100-SXM4-80GB-MIG-3g.40gb", cc: 80, sms: 42},
		{name: "a100_2g.10gb", cc: 80, sms: 28},
		{name: "NVIDIA H100 80GB HBM3 MIG 3g.40gb", cc: 90, sms: 60},
		{name: "H200 MIG 1g.18gb+me", cc: 90, sms: 16},
		{name: "A100 MIG 1g.5gb@7", cc: 80, sms: 7},
		{name: "A100 MIG 1c.3g.20gb", cc: 80, sms: 0},
		{name: "GH200 MIG 1g.12gb", cc: 90, sms: 0},
	} {
		d, err := Lookup(c.name)
		if err != nil || d.CC != c.cc || d.SMs != c.sms || d.Bandwidth != 0 {
			t.Errorf("%s: got %s with %d SMs and %g GB/s, %v", c.name, d.CC, d.SMs, d.Bandwidth, err)
		}
	}
	for _, table := range migTables() {
		for _, id := range table.Products {
			if d, err := Lookup(id); err != nil || d.ID != id {
				t.Errorf("mig.toml names %s, which is no product", id)
			}
		}
	}
}
