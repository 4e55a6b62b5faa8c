package main

import (
	"bytes"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/launchfit/launchfit/internal/basics/testenv"
)

func TestPrintedFlagsBuildWhatCheckAccepts(t *testing.T) {
	const targets = "nano,xavier,gtx-970,a100,4090,agx-orin,thor,5090"
	var flags bytes.Buffer
	if run([]string{"flags", "-d", targets, "--cuda", "12.9", "--shortest"}, nil, &flags, io.Discard) != 0 {
		t.Fatal("flags failed")
	}
	dir := t.TempDir()
	testenv.Nvcc(t, dir, append(strings.Fields(flags.String()), "-c", testenv.Path(t, "testdata/kernels/zoo.cu"))...)
	images := runJSON(t, "check", filepath.Join(dir, "zoo.o"), "-d", targets, "--cuda", "12.9").Images
	if bad := failing(images); len(images) != 8 || len(bad) > 0 {
		t.Errorf("%s: %+v", &flags, bad)
	}
}
