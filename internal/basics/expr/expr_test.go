package expr

import (
	"fmt"
	"strings"
	"testing"
)

func evaluate(source string) string {
	e, err := Number(source, []string{"x", "y"})
	if err != nil && strings.Contains(err.Error(), "found a condition") {
		e, err = Condition(source, []string{"x", "y"})
	}
	if err != nil {
		return err.Error()
	}
	value, err := e.Eval([]int64{32, 0})
	if err != nil {
		return err.Error()
	}
	return fmt.Sprint("=", value)
}

func TestExpressions(t *testing.T) {
	for source, want := range map[string]string{
		"(x + 2) * (y + 2) * sizeof(float)": "=272",
		"-x / 5":                            "=-6",
		"ceil_div(x, 5) + round_up(x, 5)":   "=42",
		"min(x, 7) << 1":                    "=14",
		"pow2(x) && !pow2(y)":               "=1",
		"y != 0 && x / y > 1":               "=0",
		"y == 0 || x % y == 0":              "=1",
		"x +\n1":                            "=33",
		"x / y":                             "division by zero",
		"x % y":                             "division by zero",
		"x * 4611686018427387904":           "overflows",
		"1 << 63":                           "overflows",
		"9223372036854775807 + 1":           "overflows",
		"-9223372036854775807 - 2":          "overflows",
		"99999999999999999999":              "overflows",
		"z":                                 "unknown name z",
		"x +":                               "column 4",
		"1.5":                               "not a whole number",
		"1 << x + 1":                        "add brackets",
		"x ^ 2":                             "no operator",
		"sqrt(x)":                           "unknown function",
		"max(x)":                            "2 arguments",
		"x && y":                            "expected a condition",
		"x.y":                               "expected numbers",
	} {
		if got := evaluate(source); got != want && (want[0] == '=' || !strings.Contains(got, want)) {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func FuzzExpressions(f *testing.F) {
	f.Add("pow2(x) && ceil_div(x, y - 1) << 2 > -sizeof(int)")
	f.Fuzz(func(t *testing.T, source string) {
		if evaluate(source) == "" {
			t.Error("neither a value nor an error")
		}
	})
}
