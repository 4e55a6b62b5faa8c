package termtable

import "testing"

func TestElidedInstancesOfATemplateStayApart(t *testing.T) {
	for name, want := range map[string]string{
		"sgm::cost::aggregate_paths<unsigned, 64>":  "…aggregate_paths<…ned, 64>",
		"sgm::cost::aggregate_paths<unsigned, 128>": "…aggregate_paths<…ed, 128>",
		"sgm::cost::census_transform":               "…cost::census_transform",
	} {
		if got := elide(name, 26); got != want {
			t.Errorf("%s became %s", name, got)
		}
	}
}
