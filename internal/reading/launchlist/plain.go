package launchlist

import (
	"regexp"
	"slices"

	"github.com/launchfit/launchfit/occupancy"
)

// An optionalColumn is a column of a plain list that has a default.
type optionalColumn struct {
	name string
	// lookalike matches the columnKey of other headers that people write for the column. To ignore such
	// a header would be to judge another launch than the list's.
	lookalike *regexp.Regexp
}

func optional(name, lookalike string) optionalColumn {
	return optionalColumn{name: name, lookalike: regexp.MustCompile(lookalike)}
}

var optionalColumns = []optionalColumn{
	optional("block_y", `^(b|blk|block|threads?)(dim|size)?y$`),
	optional("block_z", `^(b|blk|block|threads?)(dim|size)?z$`),
	optional("grid_x", `^(gx|(grd|grid|blocks)(dim|size)?x?)$`),
	optional("grid_y", `^(g|grd|grid|blocks)(dim|size)?y$`),
	optional("grid_z", `^(g|grd|grid|blocks)(dim|size)?z$`),
	optional("dynamic_smem", `^(d|dyn|dynamic|extern)?(smem|shmem|shm|shared)(mem|memory)?(dyn|dynamic)?`+
		`(size)?(perblock)?(in)?(k?i?b|k?bytes)?$`),
	optional("smem_opt_in", `^(shared(mem|memory)?)?optin$`),
	optional("cooperative", `^(is)?coop(erative)?(launch)?$`),
	optional("cluster_x", `^cluster(dim|size)?x?$`),
	optional("cluster_y", `^cluster(dim|size)y$`),
	optional("cluster_z", `^cluster(dim|size)z$`),
	optional("cluster_opt_in", `^nonportablecluster`),
}

// misnamed returns a header that seems to mean a column that the sheet lacks, and that column.
// Both are empty if there is none.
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
			if s.has(c.name) {
				continue
			}
			if c.lookalike.MatchString(key) || isTypo(key, columnKey(c.name)) {
				return header, c.name
			}
		}
	}
	return "", ""
}

// isTypo reports whether typed is want with one letter, or two side by side, wrong, added or missing.
func isTypo(typed, want string) bool {
	const (
		maxWrongLetters = 2
		longName        = 10
	)
	if typed == "" {
		return false
	}
	// In a short name the last letter must be right, since it tells one axis from another, and block_y
	// from blocks.
	if len(want) < longName && lastByte(typed) != lastByte(want) {
		return false
	}
	// What differs is left once the common start and the common end are removed.
	for typed != "" && want != "" && typed[0] == want[0] {
		typed, want = typed[1:], want[1:]
	}
	for typed != "" && want != "" && lastByte(typed) == lastByte(want) {
		typed, want = typed[:len(typed)-1], want[:len(want)-1]
	}
	return len(typed) <= maxWrongLetters && len(want) <= maxWrongLetters
}

func lastByte(s string) byte { return s[len(s)-1] }

// plainLayout reads a list that a person or their script wrote.
func (l *list) plainLayout(s *sheet) layout {
	misnamedHeader, meant := misnamed(s)
	return func(r *row) {
		if meant != "" {
			r.failf(misnamedHeader,
				"this column would be ignored; call it %[1]s, or if it means something else, add a column %[1]s", meant)
		}
		r.require("kernel", "block_x")
		launch := occupancy.Launch{
			Block:        r.dim3("block_"),
			Grid:         r.dim3("grid_"),
			DynamicSmem:  r.integer("dynamic_smem", 0),
			SmemOptIn:    r.flag("smem_opt_in"),
			Cooperative:  r.flag("cooperative"),
			ClusterOptIn: r.flag("cluster_opt_in"),
		}
		// A 1 for y or z alone is only the default written out, and asks for no cluster.
		hasCluster := r.integer("cluster_x", 0) > 0 || r.integer("cluster_y", 0) > 1 || r.integer("cluster_z", 0) > 1
		if hasCluster {
			launch.Cluster = r.dim3("cluster_")
		}
		r.keep(l.add(Entry{Kernel: r.text("kernel"), Launch: launch, Line: r.line}))
	}
}
