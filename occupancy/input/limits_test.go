package input

import (
	"fmt"
	"strings"
	"testing"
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
