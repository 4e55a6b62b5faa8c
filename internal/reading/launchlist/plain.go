package launchlist

import (
	"regexp"
	"slices"

	"github.com/launchfit/launchfit/occupancy"
)

// optionalColumns gives, for each column that has a default, the keys of other headers that people
// write for it. To ignore such a column would be to judge another launch than the list's.
var optionalColumns = []struct {
	name      string
	lookalike *regexp.Regexp
}{
	{"block_y", regexp.MustCompile(`^(b|blk|block|threads?)(dim|size)?y$`)},
	{"block_z", regexp.MustCompile(`^(b|blk|block|threads?)(dim|size)?z$`)},
	{"grid_x", regexp.MustCompile(`^(gx|(grd|grid|blocks)(dim|size)?x?)$`)},
	{"grid_y", regexp.MustCompile(`^(g|grd|grid|blocks)(dim|size)?y$`)},
	{"grid_z", regexp.MustCompile(`^(g|grd|grid|blocks)(dim|size)?z$`)},
	{"dynamic_smem", regexp.MustCompile(`^(d|dyn|dynamic|extern)?(smem|shmem|shm|shared)(mem|memory)?(dyn|dynamic)?(size)?(perblock)?(in)?(k?i?b|k?bytes)?$`)},
	{"smem_opt_in", regexp.MustCompile(`^(shared(mem|memory)?)?optin$`)},
	{"cooperative", regexp.MustCompile(`^(is)?coop(erative)?(launch)?$`)},
	{"cluster_x", regexp.MustCompile(`^cluster(dim|size)?x?$`)},
	{"cluster_y", regexp.MustCompile(`^cluster(dim|size)y$`)},
	{"cluster_z", regexp.MustCompile(`^cluster(dim|size)z$`)},
	{"cluster_opt_in", regexp.MustCompile(`^nonportablecluster`)},
}

// misnamed returns a header that seems to mean a column that the sheet lacks, and that column.
func misnamed(s *sheet) (header, column string) {
	known := []string{"kernel", "blockx"}
	for _, c := range optionalColumns {
		known = append(known, columnKey(c.name))
	}
	for _, header := range s.header {
		key := columnKey(header)
		if slices.Contains(known, key) {
			continue
		}
		for _, c := range optionalColumns {
			if !s.has(c.name) && (c.lookalike.MatchString(key) || isTypo(key, columnKey(c.name))) {
				return header, c.name
			}
		}
	}
	return "", ""
}

// isTypo reports whether typed is want with a letter or two, side by side, wrong before its last.
// The last letter tells one axis from another, and block_y from blocks.
func isTypo(typed, want string) bool {
	if typed == "" || typed[len(typed)-1] != want[len(want)-1] && len(want) < 10 {
		return false
	}
	for typed != "" && want != "" && typed[0] == want[0] {
		typed, want = typed[1:], want[1:]
	}
	for typed != "" && want != "" && typed[len(typed)-1] == want[len(want)-1] {
		typed, want = typed[:len(typed)-1], want[:len(want)-1]
	}
	return len(typed) <= 2 && len(want) <= 2
}

// plain reads a list that a person or their script wrote.
func (l *list) plain(s *sheet) func(*row) {
	header, meant := misnamed(s)
	return func(r *row) {
		if meant != "" {
			r.failf(header, "this column would be ignored; call it %[1]s, or if it means something else, add a column %[1]s", meant)
		}
		r.need("kernel", "block_x")
		launch := occupancy.Launch{
			Block: r.dim("block_"), Grid: r.dim("grid_"), DynamicSmem: r.whole("dynamic_smem", 0),
			SmemOptIn: r.flag("smem_opt_in"), Cooperative: r.flag("cooperative"), ClusterOptIn: r.flag("cluster_opt_in"),
		}
		if r.whole("cluster_x", 0) > 0 || r.whole("cluster_y", 0) > 1 || r.whole("cluster_z", 0) > 1 {
			launch.Cluster = r.dim("cluster_")
		}
		r.keep(l.add(Entry{Kernel: r.text("kernel"), Launch: launch, Line: r.line}))
	}
}
