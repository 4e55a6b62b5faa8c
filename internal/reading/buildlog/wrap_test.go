package buildlog

import (
	"errors"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/occupancy"
)

const (
	entryLine = "ptxas info    : Compiling entry function '_Z1kv' for 'sm_100'\n"
	usageLine = "ptxas info    : Used 8 registers, used 1 barriers, 4224 bytes smem\n"
)

func TestWrappedLinesAreRefused(t *testing.T) {
	const whole = entryLine + usageLine
	for _, rest := range []string{
		"1kv' for", " for 'sm", "'sm_100'", "0'\n", ", used 1", ", 4224", "24 bytes", "smem",
	} {
		text := strings.Replace(whole, rest, "\n"+rest, 1)
		_, err := Read("log", strings.NewReader(text), nil)
		if err == nil || !errors.Is(err, errWrapped) && rest != "0'\n" {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func TestLogFromSpreadsheet(t *testing.T) {
	for _, separator := range []string{";", "\t"} {
		log, err := Read("log", strings.NewReader(entryLine+strings.ReplaceAll(usageLine, ",", separator)), nil)
		if err != nil || log.Modules[0].Images[0].Kernels[0].StaticSmem != occupancy.Exactly(4224) {
			t.Errorf("%q: got %+v, %v", separator, log, err)
		}
	}
}
