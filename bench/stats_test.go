package bench

import "testing"

// ramp returns n samples that fall by one, down to least.
func ramp(least float64, n int) []float64 {
	samples := make([]float64, n)
	for i := range samples {
		samples[i] = least + float64(n-1-i)
	}
	return samples
}

func TestTheIntervalIsThatOfTheSignTest(t *testing.T) {
	for n, want := range map[int]summary{1: {1, 1, 1}, 5: {3, 1, 5}, 7: {4, 1, 7}, 9: {5, 2, 8}, 25: {13, 8, 18}} {
		if got := summarise(ramp(1, n)); got != want {
			t.Errorf("%d samples: %+v, want %+v", n, got, want)
		}
	}
}

func TestClearlyFaster(t *testing.T) {
	for name, c := range map[string]struct {
		a, b []float64
		want bool
	}{
		"apart":                  {ramp(1, commandRounds), ramp(10, baselineSamples), true},
		"apart, the other way":   {ramp(10, 7), ramp(1, 7), false},
		"apart, with an outlier": {append(ramp(1, 24), 1e6), ramp(30, 25), true},
		"overlapping":            {ramp(1, 25), ramp(3, 25), false},
		"all ties":               {make([]float64, 25), make([]float64, 25), false},
		"too few":                {ramp(1, 2), ramp(10, 2), false},
		"none":                   {nil, ramp(10, 5), false},
	} {
		if got := clearlyFaster(c.a, c.b); got != c.want {
			t.Errorf("%s: %t", name, got)
		}
	}
}
