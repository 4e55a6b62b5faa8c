package toolchain

import (
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestForPTX(t *testing.T) {
	for isa, want := range map[string]string{
		"6.5":  "10.2",
		"8.5":  "12.5", // CUDA 12.6 has the same ISA version.
		"8.8":  "12.9",
		"30.1": "34.1", // This is past the table.
	} {
		if got := ForPTX(testenv.Must(ParseVersion(isa))); got.String() != want {
			t.Errorf("PTX %s: got CUDA %s, want %s", isa, got, want)
		}
	}
	if got := ForPTX(Version{}); got.Known() {
		t.Errorf("an unknown ISA version gives CUDA %s", got)
	}
}
