package report

import (
	"encoding/csv"
	"io"
	"slices"
	"strconv"

	"github.com/launchfit/launchfit/internal/reading/code"
)

var launchListHeader = []string{
	"kernel",
	"block_x", "block_y", "block_z",
	"grid_x", "grid_y", "grid_z",
	"dynamic_smem", "smem_opt_in", "cooperative",
	"cluster_x", "cluster_y", "cluster_z",
	"function", "file", "line",
}

// Omitted counts what a launch list could not say.
type Omitted struct {
	// Sites counts those that have no row, and Smem the rows whose dynamic shared memory is left empty.
	Sites, Smem int
}

// LaunchList writes sites as the CSV that --launches reads. A grid axis or a size of shared memory that is known
// only at run time is an empty cell. A list cannot leave a kernel, a block or a cluster open, so such sites are
// left out.
func LaunchList(out io.Writer, sites []code.Site) (Omitted, error) {
	var omitted Omitted
	records := [][]string{launchListHeader}
	for _, site := range sites {
		isOpen := site.Symbol == "" || slices.Min(site.Block[:]) < 0 || slices.Min(site.Cluster[:]) < 0
		if isOpen || site.HasPlaceholder() {
			omitted.Sites++
			continue
		}
		if site.DynamicSmem == code.AtRunTime {
			omitted.Smem++
		}
		records = append(records, launchListRecord(site))
	}
	return omitted, csv.NewWriter(out).WriteAll(records)
}

func launchListRecord(site code.Site) []string {
	line := ""
	if site.Line > 0 {
		line = strconv.Itoa(site.Line)
	}
	return slices.Concat(
		[]string{csvText(site.Symbol)},
		csvAxes(site.Block),
		[]string{csvKnown(site.Grid[0]), csvKnown(site.Grid[1]), csvKnown(site.Grid[2])},
		[]string{csvKnown(site.DynamicSmem), csvOptIn(site.SmemOptIn), strconv.FormatBool(site.Cooperative)},
		csvAxes(site.Cluster),
		[]string{csvText(site.Function), csvText(site.File), line},
	)
}

func csvKnown(n int64) string {
	if n == code.AtRunTime {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

// csvOptIn is empty where the host code does not show the opt-in.
func csvOptIn(optIn code.OptIn) string {
	if optIn == code.MayOptIn {
		return ""
	}
	return strconv.FormatBool(optIn == code.OptsIn)
}
