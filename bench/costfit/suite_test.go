package main

import (
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/launchfit/launchfit/internal/analysis/cost"
	"github.com/launchfit/launchfit/internal/basics/testenv"
)

// TestTheDocsGiveTheRecomputedTables also fails when a change to the model moves its picks.
func TestTheDocsGiveTheRecomputedTables(t *testing.T) {
	t.Chdir(testenv.Path(t, "."))
	docs := strings.ReplaceAll(string(testenv.Read(t, "docs/figures.md")), "\r", "")
	for _, dir := range []string{fittingSuite, heldOutSuite} {
		s := testenv.Must(loadSuite(dir))
		scores := testenv.Must(s.score())
		var table strings.Builder
		printScores(&table, s, scores, false)
		if !strings.Contains(docs, table.String()) {
			t.Errorf("docs/figures.md lacks\n%s", &table)
		}
		mean := func(sc score) float64 { return stat.GeometricMean(sc.slowdowns, nil) }
		for _, sc := range scores[:3] {
			if nvidias := scores[len(scores)-1]; mean(sc) >= mean(nvidias) {
				t.Errorf("%s: %s is no faster than %s", dir, sc.name, nvidias.name)
			}
		}
	}
}

func TestTheFittedConstantsBeatThePrior(t *testing.T) {
	t.Chdir(testenv.Path(t, "."))
	s := testenv.Must(loadSuite(fittingSuite))
	unfitted := prior
	unfitted.BlockStart = cost.Fitted().BlockStart
	if fitted, before := loss(s.samples(), cost.Fitted()), loss(s.samples(), &unfitted); fitted >= before {
		t.Errorf("loss %.4f, and %.4f before fitting", fitted, before)
	}
}
