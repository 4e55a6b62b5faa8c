package bench

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A summary is a median with its 95% interval. With under six samples the interval is their range.
type summary struct{ median, low, high float64 }

func summarise(samples []float64) summary {
	sorted := slices.Sorted(slices.Values(samples))
	// The number of samples below the true median is binomial, whatever their distribution.
	below, outside := distuv.Binomial{N: float64(len(sorted)), P: 0.5}, 0
	for below.CDF(float64(outside+1)) <= 0.025 {
		outside++
	}
	return summary{stat.Quantile(0.5, stat.Empirical, sorted, nil), sorted[outside], sorted[len(sorted)-1-outside]}
}

// clearlyFaster is a one-sided Mann-Whitney test at 1%. It goes by ranks, so that a few samples that
// something else disturbed do not matter.
func clearlyFaster(a, b []float64) bool {
	wins := 0.0
	for _, x := range a {
		for _, y := range b {
			if x < y {
				wins++
			} else if x == y {
				wins += 0.5
			}
		}
	}
	n, m := float64(len(a)), float64(len(b))
	return distuv.Normal{Mu: n * m / 2, Sigma: math.Sqrt(n * m * (n + m + 1) / 12)}.Survival(wins) < 0.01
}
