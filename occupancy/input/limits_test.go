package input

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/code"
)

func TestTooManyDifferentKernels(t *testing.T) {
	var log strings.Builder
	for i := range maxDistinct + 1 {
		fmt.Fprintf(&log, "Compiling entry function 'k%d' for 'sm_53'\nUsed 8 registers\n", i)
	}
	_, err := Read([]string{"-"}, Options{Stdin: strings.NewReader(log.String())})
	if err == nil || !strings.HasPrefix(err.Error(), "standard input: the inputs have more than the limit") {
		t.Errorf("got %v", err)
	}
}

func TestReadingStopsOnceAllFilesTogetherAreOverALimit(t *testing.T) {
	const size = 4 << 20
	dir := t.TempDir()
	testenv.Write(t, dir, "build.log", "Compiling entry function '"+strings.Repeat("k", size)+
		"' for 'sm_53'\nUsed 8 registers\n")
	_, err := Read(append(slices.Repeat([]string{dir}, code.MaxSymbolBytes/size+1), "never reached"), Options{})
	if err == nil || !strings.Contains(err.Error(), "build.log: with the other files") {
		t.Errorf("got %v", err)
	}
}

func TestAHugeFileIsReadAlone(t *testing.T) {
	defer admit(testenv.Write(t, t.TempDir(), "build.log", strings.Repeat(" ", maxInFlight+1)))()
	if inFlight.TryAcquire(1) {
		t.Error("there is room for another")
	}
}
