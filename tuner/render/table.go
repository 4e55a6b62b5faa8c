package render

import (
	"math"
	"strconv"
	"strings"

	"github.com/launchfit/launchfit/internal/basics/symbol"
	"github.com/launchfit/launchfit/internal/basics/tomlfile"
	"github.com/launchfit/launchfit/occupancy"
	"github.com/launchfit/launchfit/tuner"
	"github.com/launchfit/launchfit/tuner/internal/generated"
)

// TableName is the usual name of the file that TOML returns.
const TableName = "launch_config.toml"

// TOML returns the picks as a table with a section for each architecture and kernel.
// It is an error if the result has failures.
func TOML(r *tuner.Result) ([]byte, error) {
	l, err := arrange(r)
	if err != nil {
		return nil, err
	}
	t := page{marker: "#"}
	t.banner()
	t.printf("version = %d\n", generated.TableVersion)
	ruleNames := map[string]bool{}
	for _, e := range l.entries {
		ruleNames[e.identity] = ruleNames[e.identity] || e.ruled
	}
	for _, a := range l.archs {
		t.WriteString("\n")
		t.aboutArch(a)
		t.printf("[%s]\n", a.cc)
		for _, e := range l.entries {
			key := e.id
			if e.ruled {
				key = e.identity
			}
			for !e.ruled && ruleNames[key] {
				key += "_"
			}
			if p := e.picks[a.cc]; p != nil {
				t.WriteString("\n")
				t.aboutPick(p)
				t.printf("[%s.%s]\n", a.cc, tomlfile.Key(key))
				t.writeRow(p)
			}
		}
	}
	return t.Bytes(), nil
}

func (p *page) writeRow(pick *tuner.Pick) {
	dim := func(key string, d occupancy.Dim3) {
		if !d.IsZero() {
			p.printf("%s = [%d, %d, %d]\n", key, d[0], d[1], d[2])
		}
	}
	if pick.Basis == tuner.Assumed {
		p.printf("kernel = %s\n", tomlfile.Quote(symbol.Stable(pick.Name)))
		dim("suggested_block", pick.Block)
	} else {
		dim("block", pick.Block)
		dim("grid", pick.Grid)
		if pick.Tile != pick.Block {
			dim("tile", pick.Tile)
		}
		dim("cluster", pick.Cluster)
		if pick.GridKind != tuner.Cover {
			p.printf("grid_kind = %q\nblocks_per_sm = %d\n", pick.GridKind, pick.BlocksPerSM)
		}
		p.printf("dynamic_smem = %d\n", pick.DynamicSmem)
		if pick.SmemOptIn {
			p.WriteString("smem_opt_in = true\n")
		}
	}
	p.printf("max_threads = %d\n", pick.MaxThreads)
	if !pick.Block.IsZero() {
		share := strconv.FormatFloat(math.Round(pick.Occupancy*1e4)/1e4, 'f', -1, 64)
		if !strings.Contains(share, ".") {
			share += ".0"
		}
		p.printf("occupancy = %s\n", share)
	}
	p.printf("basis = %q\n", pick.Basis)
}
