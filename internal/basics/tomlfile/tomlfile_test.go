package tomlfile

import (
	"strings"
	"testing"
)

func TestRefusals(t *testing.T) {
	deep := strings.Repeat("[", 99)
	for text, want := range map[string]string{
		"\na = " + deep:                            "f:2: values nest deeper",
		`a = ["\"", ` + deep:                       "nest deeper",
		`a = ["""x"""", ` + deep:                   "nest deeper",
		"a = " + strings.Repeat("{a.a.a.a = ", 20): "nest deeper",
		"[" + strings.Repeat("a.", 40) + "a]\n" + strings.Repeat("a.", 40) + "a = 1": "nest deeper",
		"a = [" + strings.Repeat("{},", maxKeys) + "]":                               "keys and tables",
		strings.Repeat("a"+strings.Repeat(".a", 50)+" = 1\n", 5000):                  "keys and tables",
		"a = 1\nb = “x”\n":      "typographic quotes",
		"```toml\na = 1\n```\n": "Markdown fence",
	} {
		if _, err := Parse("f", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v; want %q", text, err, want)
		}
	}
}

func TestLongIsNotDeep(t *testing.T) {
	for _, text := range []string{
		strings.Repeat("[[a.b]]\nc.d = [1.5, {e = [2.5]}] # [[\n", 99),
		"a = [\n" + strings.Repeat("{b = 1.5, c = [[1], [2]]},\n", 99) + "]",
		`a = """` + strings.Repeat("[.\n", 99) + `"""`,
	} {
		if _, err := Parse("f", text); err != nil {
			t.Errorf("%.40q: %v", text, err)
		}
	}
}
