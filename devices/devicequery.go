package devices

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/textfile"
)

// Which lines deviceQuery prints depends on the age of its source, so all but the first are optional.
var (
	queryCC        = regexp.MustCompile(`(?i)(?:capability\s+major/minor\s+version\s+number:|with\s+compute\s+capability)\s*(\d\d?\.\d)`)
	queryName      = regexp.MustCompile(`(?i)device \d+: ?["“”](.*?)["“”]`)
	queryDriver    = regexp.MustCompile(`(?i)cuda driver version(?: ?/ ?runtime version)? ?:? ?(\d\d?\.\d)`)
	querySMs       = regexp.MustCompile(`(?i)\( ?(\d+) ?\) multiprocessors`)
	queryFigure    = regexp.MustCompile(`([A-Za-z][A-Za-z0-9 ]+): ?(\d[\d,]*)`)
	queryCooperate = regexp.MustCompile(`(?i)supports cooperative kernel launch: ?(yes|no)`)
)

var queryLimits = map[string]string{
	"total amount of shared memory per block":       "smem_per_block",
	"total shared memory per multiprocessor":        "smem_per_sm",
	"total number of registers available per block": "regs_per_block",
	"total number of registers available per sm":    "regs_per_sm",
	"maximum number of threads per multiprocessor":  "max_threads_per_sm",
	"maximum number of blocks per multiprocessor":   "max_blocks_per_sm",
}

// maxQueried is far above the GPUs of one machine.
const maxQueried = 256

func isDeviceQuery(text string) bool { return queryCC.MatchString(text) }

// A Report is what a GPU says about itself. Zero values are figures that it did not give.
type Report struct {
	Name string
	CC   CC
	CUDA Version
	SMs  int
	L2   int
	// Limits holds figures under the keys of a device file, such as "regs_per_block".
	Limits            map[string]int
	CooperativeLaunch *bool
}

// Device completes a report from the catalogue. What the GPU said wins.
func (r Report) Device() (Device, error) {
	a := nearestArch(r.CC)
	if r.CC < a.CC {
		return Device{}, fmt.Errorf("compute capability %s is older than launchfit knows (%s)", r.CC.Dotted(), a.CC.Dotted())
	}
	a.Provisional = a.Provisional || a.CC != r.CC
	a.CC = r.CC
	d := Generic(a)
	if r.Name != "" {
		d.ID, d.Name = r.Name, r.Name
	}
	// Jetsons misreport their memory clock and bus width, so bandwidth comes from the catalogue only.
	if known, err := Lookup(r.Name); err == nil && known.CC == r.CC {
		d.Bandwidth = known.Bandwidth
	}
	if r.SMs > MaxSMs {
		return Device{}, fmt.Errorf("%d SMs are more than the limit of %d", r.SMs, MaxSMs)
	}
	d.SMs, d.L2 = r.SMs, r.L2
	if r.CUDA.Known() {
		d.CUDA = r.CUDA
	}
	if r.CooperativeLaunch != nil {
		d.CooperativeLaunch = *r.CooperativeLaunch
	}
	for _, l := range d.limits() {
		if n, ok := r.Limits[l.key]; ok {
			if int64(n) < l.least || int64(n) > l.most {
				return Device{}, fmt.Errorf("%s is %d, which is not from %d to %d", l.key, n, l.least, l.most)
			}
			*l.field = n
		}
	}
	return d, d.reconcile()
}

func parseDeviceQuery(file, text string) ([]Device, error) {
	reports, firstLines := []*Report{{}}, []int{1}
	err := textfile.Lines(file, strings.NewReader(text), func(number int, line string) error {
		line = strings.Join(strings.Fields(line), " ")
		r := reports[len(reports)-1]
		if m := queryName.FindStringSubmatch(line); m != nil {
			if len(reports) == maxQueried && r.CC != 0 {
				return fmt.Errorf("the file has more than the limit of %d devices", maxQueried)
			}
			if r.CC != 0 {
				r = &Report{}
				reports, firstLines = append(reports, r), append(firstLines, 0)
			}
			r.Name, firstLines[len(reports)-1] = m[1], number
		}
		return r.readQueryLine(line)
	})
	if err != nil {
		return nil, err
	}
	var found []Device
	for i, r := range reports {
		d, err := r.Device()
		if r.CC == 0 {
			err = errors.New(`the device has no line "CUDA Capability Major/Minor version number"`)
		}
		if err != nil {
			return nil, &textfile.Error{File: file, Line: firstLines[i], Err: err}
		}
		found = append(found, d)
	}
	return found, nil
}

func (r *Report) readQueryLine(line string) error {
	if m := queryCC.FindStringSubmatch(line); m != nil {
		return r.CC.UnmarshalText([]byte(m[1]))
	}
	if m := queryDriver.FindStringSubmatch(line); m != nil {
		return r.CUDA.UnmarshalText([]byte(m[1]))
	}
	if m := querySMs.FindStringSubmatch(line); m != nil {
		r.SMs = number(m[1])
	}
	if m := queryCooperate.FindStringSubmatch(line); m != nil {
		r.CooperativeLaunch = new(strings.EqualFold(m[1], "yes"))
	}
	m := queryFigure.FindStringSubmatch(line)
	if m == nil {
		return nil
	}
	label := strings.ToLower(m[1])
	key, isLimit := queryLimits[label]
	if !isLimit && label != "l2 cache size" {
		return nil
	}
	n, err := strconv.ParseInt(strings.ReplaceAll(m[2], ",", ""), 10, 32)
	switch {
	case err != nil:
		return fmt.Errorf("%s: %.20s is too large", m[1], m[2])
	case !isLimit:
		r.L2 = int(n)
	case r.Limits == nil:
		r.Limits = map[string]int{key: int(n)}
	default:
		r.Limits[key] = int(n)
	}
	return nil
}
