// Package launchlist reads lists of kernel launches: plain CSV, and what profilers export.
package launchlist

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/launchfit/launchfit/devices"
	"github.com/launchfit/launchfit/internal/basics/textfile"
	"github.com/launchfit/launchfit/occupancy"
)

// maxLaunches is the most launches that a list may hold, once a profile's repeats are folded.
const maxLaunches = 250_000

// maxName and maxNames bound one kernel's name and all of a list's, in bytes.
const maxName, maxNames = 1 << 20, 128 << 20

// An Entry is one launch of a list.
type Entry struct {
	// Kernel is the kernel's name as the list spells it.
	Kernel string
	Launch occupancy.Launch
	// Line is where the list first gives the launch, or 0.
	Line int
	// Count is how many launches of a profile were folded into this one.
	Count int
	// Profile is zero for a plain list.
	Profile Profile
}

// A Profile is what a profiler recorded beside a launch.
type Profile struct {
	Recorded bool
	// CC is the GPU that was profiled, or 0 if the export does not say.
	CC devices.CC
	// Registers is 0 if the export lacks the kernel's figures. Then it lacks DynamicSmem too.
	Registers  int
	StaticSmem occupancy.Range
	// Slack is by how much the export's rounding may have changed DynamicSmem.
	Slack int64
	// SmemIsTotal says that DynamicSmem includes the static part.
	SmemIsTotal bool
}

type list struct {
	entries []Entry
	folded  map[Entry]int
	names   int // The bytes of the entries' names.
	// withSmem and withoutSmem say which kinds of launch Nsight Compute's export has had.
	withSmem, withoutSmem bool
	// finish is called after the last row, by a layout that spreads a launch over several.
	finish func() error
}

const expectedLayouts = `no header row that launchfit knows. It expects the columns
  kernel and block_x, for a plain list;
  Kernel Name with Block Size or Metric Name, from ncu --csv;
  Name, Grid X and Block X, from nvprof --print-gpu-trace --csv;
  Name, GrdX and BlkX, from nsys stats --report cuda_gpu_trace --format csv;
or a PyTorch trace in JSON`

// Read parses a list, whose kind it tells by its content.
func Read(file string, r io.Reader) ([]Entry, error) {
	buffered := bufio.NewReader(r)
	if head, _ := buffered.Peek(2); bytes.Equal(head, []byte{0x1f, 0x8b}) { // A read error comes back at the next read.
		unzipped, err := gzip.NewReader(buffered)
		if err != nil {
			return nil, textfile.FileError(file, err)
		}
		buffered = bufio.NewReader(unzipped)
	}
	text := bufio.NewReader(textfile.Decode(buffered))
	head, _ := text.Peek(256)
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) || !textfile.IsText(head) {
		return nil, &textfile.Error{File: file, Err: errors.New("the file is not text; export a workbook or a profiler's report as CSV")}
	}
	l := list{folded: map[Entry]int{}}
	var err error
	if start := strings.Join(strings.Fields(string(head)), ""); strings.HasPrefix(start, "{") || strings.HasPrefix(start, "[{") {
		if err = l.readTrace(text); err != nil {
			err = textfile.FileError(file, err)
		}
	} else {
		err = l.readTable(file, text)
	}
	if err == nil && len(l.entries) == 0 {
		err = &textfile.Error{File: file, Err: errors.New("the list has no kernel launches")}
	}
	return l.entries, err
}

func (l *list) readTable(file string, r io.Reader) error {
	found, err := readSheet(file, r, l.readNvprofLine, func(s *sheet) func(*row) {
		switch {
		case s.has("kernel", "block_x"):
			return l.plain(s)
		case s.has("Kernel Name", "Metric Name", "Metric Value"):
			return l.nsightDetails()
		case s.has("Kernel Name", "Block Size"), s.has("Kernel Name", "launch__block_size"):
			return l.nsightRaw()
		case s.has("Name", "Grid X", "Block X"):
			return l.nvprof()
		case s.has("Name", "GrdX", "BlkX"):
			return l.nsys(s)
		}
		return nil
	})
	if err == nil && l.finish != nil {
		if err = l.finish(); err != nil {
			return textfile.FileError(file, err)
		}
	}
	if err == nil && !found && len(l.entries) == 0 {
		return &textfile.Error{File: file, Err: errors.New(expectedLayouts)}
	}
	return err
}

func (l *list) add(e Entry) error {
	if len(l.entries) == maxLaunches {
		return fmt.Errorf("the list has more than the limit of %d launches", maxLaunches)
	}
	if l.names += len(e.Kernel); len(e.Kernel) > maxName || l.names > maxNames {
		return fmt.Errorf("the kernels' names are over the limit of %d MiB each, or %d MiB in all", maxName>>20, maxNames>>20)
	}
	e.Kernel, e.Count = strings.Clone(e.Kernel), 1
	l.entries = append(l.entries, e)
	return nil
}

// record adds a profiled launch, or counts it if it repeats an earlier one.
func (l *list) record(e Entry) error {
	// The launch ran, so the program had made the opt-ins that it needed.
	const defaultSmem, portableCluster = 48 << 10, 8
	e.Launch.SmemOptIn = e.Launch.DynamicSmem+e.Profile.Slack+int64(e.Profile.StaticSmem.Max) > defaultSmem
	e.Launch.ClusterOptIn = e.Launch.Cluster.Size() > portableCluster
	e.Profile.Recorded = true

	key := e
	key.Line = 0
	if at, seen := l.folded[key]; seen {
		l.entries[at].Count++
		return nil
	}
	if err := l.add(e); err != nil {
		return err
	}
	key.Kernel = l.entries[len(l.entries)-1].Kernel
	l.folded[key] = len(l.entries) - 1
	return nil
}
