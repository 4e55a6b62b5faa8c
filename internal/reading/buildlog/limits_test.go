package buildlog

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/reading/code"
)

func TestTooManyJobs(t *testing.T) {
	var text strings.Builder
	for job := range maxJobs + 2 {
		fmt.Fprintf(&text, "#%d Function properties for f\n", job)
	}
	if _, err := Read("log", strings.NewReader(text.String()), nil); err == nil ||
		!strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}

func TestSymbolsAreBounded(t *testing.T) {
	const size = 8 << 20
	line := "ptxas info : Compiling entry function '" + strings.Repeat("k", size) + "' for 'sm_53'\n"
	var lines []io.Reader
	for range code.MaxSymbolBytes/size + 2 {
		lines = append(lines, strings.NewReader(line))
	}
	if _, err := Read("log", io.MultiReader(lines...), nil); err == nil ||
		!strings.Contains(err.Error(), "symbols are over the limit") {
		t.Errorf("got %v", err)
	}
}
