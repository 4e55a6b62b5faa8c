package testenv

import (
	"os"
	"testing"
)

// NeedGPU skips the test if err says that the machine has no GPU, unless LAUNCHFIT_REQUIRE_GPU is set.
func NeedGPU(t testing.TB, err error) {
	t.Helper()
	if err == nil {
		return
	}
	if os.Getenv("LAUNCHFIT_REQUIRE_GPU") != "" {
		t.Fatal(err)
	}
	t.Skip(err)
}
