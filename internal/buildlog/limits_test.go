package buildlog

import (
	"fmt"
	"strings"
	"testing"
)

func TestTooManyJobs(t *testing.T) {
	var text strings.Builder
	for job := range maxJobs + 2 {
		fmt.Fprintf(&text, "#%d Function properties for f\n", job)
	}
	if _, err := Read("log", strings.NewReader(text.String()), nil); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("got %v", err)
	}
}
