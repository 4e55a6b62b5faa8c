package main

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/analysis/check"
	"github.com/launchfit/launchfit/internal/reading/code"
	"github.com/launchfit/launchfit/occupancy"
)

func TestAPlaceCountsOnceAsTheWorstOfItsConfigurations(t *testing.T) {
	var d check.Device
	add := func(source string, address uint64, verdict occupancy.Verdict, gap check.Gap) {
		l := &check.Launch{Site: &code.Site{Source: source, Address: address}, Gap: gap}
		l.Verdict = verdict
		d.Found = append(d.Found, l)
	}
	add("a.o", 0x10, occupancy.OK, check.NoGap)
	add("a.o", 0x10, occupancy.Fails, check.NoGap)
	add("a.o", 0x20, occupancy.Unknown, check.OpenSize)
	add("a.o", 0x20, occupancy.OK, check.NoGap)
	add("b.o", 0x10, occupancy.OK, check.NoGap)
	add("b.o", 0x10, occupancy.OK, check.NoGap)
	const want = "3 launch sites judged: 1 failing, 0 unknown, 1 ok, 1 decided at run time"
	if got := siteSummary(d); got != want {
		t.Errorf("got %q", got)
	}
	if got := countPlaces(sitesOf(d.Found)); got != 3 {
		t.Errorf("got %d places", got)
	}
}

func TestOnlyAnOpenSiteSuggestsRecording(t *testing.T) {
	for gap, isSuggested := range map[check.Gap]bool{check.NoGap: false, check.OpenSize: true} {
		var notes bytes.Buffer
		c := &console{out: bufio.NewWriter(io.Discard), stderr: &notes}
		site := &check.Launch{Site: &code.Site{}, Gap: gap}
		c.suggestRecording(&check.Report{Devices: []check.Device{{Found: []*check.Launch{site}}}})
		if strings.Contains(notes.String(), "launchfit record --as") != isSuggested {
			t.Errorf("with the gap %d, the notes are %q", gap, &notes)
		}
	}
}
