package ptx_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
	"github.com/launchfit/launchfit/internal/reading/ptx"
)

func TestNewLaunchBoundsReplaceThoseOfOneKernel(t *testing.T) {
	const text = `.version 8.0
.target sm_90
.entry before() .maxntid 32 { ret; }
.entry bare { ret; }
.entry bounded(.param .u32 n) // .maxntid 7 {
.maxntid 256,
	1, 1 /* .minnctapersm 9 */
.explicitcluster
.pragma "nounroll";
.minnctapersm 4 .maxnreg 64 // The last.
{ ret; }
`
	for name, want := range map[string]string{
		"bare":    "[{maxntid [1024 1 1]}]",
		"bounded": "[{explicitcluster []} {maxntid [1024 1 1]}]",
	} {
		edited := testenv.Must(testenv.Must(ptx.Parse([]byte(text))).Function(name).WithLaunchBounds(1024))
		m := testenv.Must(ptx.Parse(edited))
		if got := fmt.Sprint(m.Function(name).Directives()); got != want {
			t.Errorf("%s has %s, want %s", name, got, want)
		}
		if got := fmt.Sprint(m.Function("before").Directives()); got != "[{maxntid [32]}]" {
			t.Errorf("another kernel has %s", got)
		}
		if bytes.Count(edited, []byte("\n")) != bytes.Count([]byte(text), []byte("\n")) {
			t.Errorf("the lines have moved:\n%s", edited)
		}
	}
}
